namespace WarpFft;

// Moving the DC bin to the middle of a spectrum, and back.
public static partial class Fft
{
    /// <summary>Moves the DC bin of one spectrum to the middle, at position N/2, as SciPy's <c>fftshift</c>.</summary>
    /// <remarks>
    /// For several spectra in one array, use <see cref="ShiftRows"/>. For the result of a <see cref="Signal"/> method,
    /// use <see cref="Spectrum{T}.Shift"/> or <see cref="Spectrogram{T}.Shift"/>.
    /// </remarks>
    /// <typeparam name="T">The type of a bin.</typeparam>
    /// <param name="input">The bins, which are not changed.</param>
    /// <returns>A new array of the same shape.</returns>
    public static T[] Shift<T>(ReadOnlySpan<T> input)
    {
        var result = new T[input.Length];
        Shift(input, result.AsSpan());
        return result;
    }

    /// <inheritdoc cref="Shift{T}(ReadOnlySpan{T})"/>
    public static T[] Shift<T>(T[] input) => Shift(new ReadOnlySpan<T>(Require.NotNull(input, nameof(input))));

    /// <summary>Moves the DC bin of one spectrum to the middle, as SciPy's <c>fftshift</c>.</summary>
    /// <typeparam name="T">The type of a bin.</typeparam>
    /// <param name="input">The bins.</param>
    /// <param name="destination">Receives the bins, and must be as long as the input. It may be the input.</param>
    /// <exception cref="ArgumentException">
    /// The lengths differ, or the input and the destination partly overlap.
    /// </exception>
    public static void Shift<T>(ReadOnlySpan<T> input, Span<T> destination) =>
        RotateRows(input, input.Length, input.Length / 2, destination);

    /// <summary>
    /// Moves the DC bin from the middle back to the start, as SciPy's <c>ifftshift</c>. For an odd length this differs
    /// from a second shift.
    /// </summary>
    /// <typeparam name="T">The type of a bin.</typeparam>
    /// <param name="input">The bins, which are not changed.</param>
    /// <returns>A new array of the same shape.</returns>
    public static T[] InverseShift<T>(ReadOnlySpan<T> input)
    {
        var result = new T[input.Length];
        InverseShift(input, result.AsSpan());
        return result;
    }

    /// <inheritdoc cref="InverseShift{T}(ReadOnlySpan{T})"/>
    public static T[] InverseShift<T>(T[] input) =>
        InverseShift(new ReadOnlySpan<T>(Require.NotNull(input, nameof(input))));

    /// <summary>Moves the DC bin from the middle back to the start, as SciPy's <c>ifftshift</c>.</summary>
    /// <typeparam name="T">The type of a bin.</typeparam>
    /// <param name="input">The bins.</param>
    /// <param name="destination">Receives the bins, and must be as long as the input. It may be the input.</param>
    /// <exception cref="ArgumentException">
    /// The lengths differ, or the input and the destination partly overlap.
    /// </exception>
    public static void InverseShift<T>(ReadOnlySpan<T> input, Span<T> destination) =>
        RotateRows(input, input.Length, input.Length - (input.Length / 2), destination);

    /// <summary>Moves the DC bin of a 2-D transform to the middle of both axes, as SciPy's <c>fftshift</c>.</summary>
    /// <typeparam name="T">The type of a bin.</typeparam>
    /// <param name="input">The bins, which are not changed.</param>
    /// <returns>A new array of the same shape.</returns>
    /// <exception cref="ArgumentNullException">The input is null.</exception>
    public static T[,] Shift<T>(T[,] input) =>
        Rotate(Require.NotNull(input, nameof(input)), input.GetLength(0) / 2, input.GetLength(1) / 2);

    /// <summary>Undoes <see cref="Shift{T}(T[,])"/>, as SciPy's <c>ifftshift</c>.</summary>
    /// <inheritdoc cref="Shift{T}(T[,])" path="/*[not(self::summary)]"/>
    public static T[,] InverseShift<T>(T[,] input) =>
        Rotate(Require.NotNull(input, nameof(input)), (input.GetLength(0) + 1) / 2, (input.GetLength(1) + 1) / 2);

    /// <summary>Moves the DC bin to the middle of each row, as SciPy's <c>fftshift</c> along the last axis.</summary>
    /// <typeparam name="T">The type of a bin.</typeparam>
    /// <param name="input">Whole rows of bins.</param>
    /// <param name="length">The number of bins in a row.</param>
    /// <param name="destination">Receives the bins, and must be as long as the input. It may be the input.</param>
    /// <exception cref="ArgumentException">
    /// The input is not whole rows, the lengths differ, or the input and the destination partly overlap.
    /// </exception>
    public static void ShiftRows<T>(ReadOnlySpan<T> input, int length, Span<T> destination) =>
        RotateRows(input, CheckRows(input.Length, length), length / 2, destination);

    /// <summary>Undoes <see cref="ShiftRows"/>.</summary>
    /// <inheritdoc cref="ShiftRows" path="/*[not(self::summary)]"/>
    public static void InverseShiftRows<T>(ReadOnlySpan<T> input, int length, Span<T> destination) =>
        RotateRows(input, CheckRows(input.Length, length), length - (length / 2), destination);

    /// <summary>Rotates each row to the right by <paramref name="shift"/> positions.</summary>
    internal static void RotateRows<T>(ReadOnlySpan<T> input, int length, int shift, Span<T> destination)
    {
        Require.Length(destination.Length, input.Length, nameof(destination));
        if (input.Overlaps(destination, out int offset) && offset != 0)
        {
            throw new ArgumentException(
                "The input and the destination must be apart or exactly the same memory.", nameof(destination));
        }

        input.CopyTo(destination);
        for (int start = 0; start < destination.Length; start += length)
        {
            Span<T> row = destination.Slice(start, length);
            row.Reverse();
            row.Slice(0, shift).Reverse();
            row.Slice(shift).Reverse();
        }
    }

    /// <summary>Checks that the input is whole rows, and returns the length of a row.</summary>
    private static int CheckRows(int inputLength, int length)
    {
        Require.InRange(length, 1, int.MaxValue, nameof(length));
        return inputLength % length == 0
            ? length
            : throw new ArgumentException(
                $"The input must hold whole rows of {length} values, but holds {inputLength}.", nameof(length));
    }

    /// <summary>Returns a copy that is rotated down and to the right.</summary>
    private static T[,] Rotate<T>(T[,] input, int down, int right)
    {
        int rows = input.GetLength(0);
        int columns = input.GetLength(1);
        var result = new T[rows, columns];
        for (int row = 0; row < rows; row++)
        {
            // Array.Copy counts the elements of a 2-D array in row-major order.
            int from = input.GetLowerBound(0) + (row * columns);
            int to = (row + down) % rows * columns;
            Array.Copy(input, from, result, to + right, columns - right);
            Array.Copy(input, from + columns - right, result, to, right);
        }

        return result;
    }
}
