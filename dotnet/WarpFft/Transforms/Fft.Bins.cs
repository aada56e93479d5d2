using WarpFft.Interop;

namespace WarpFft;

// What goes with a transform: the frequencies of its bins, their order, and a good length.
public static partial class Fft
{
    /// <summary>The frequency of each bin of a complex transform: 0, the positive ones, then the negative ones.</summary>
    /// <param name="length">The count of samples.</param>
    /// <param name="spacing">The time between samples: 1 over the sample rate.</param>
    /// <exception cref="ArgumentOutOfRangeException">The length is out of range, or the spacing is 0 or not finite.</exception>
    public static double[] FftFreq(int length, double spacing = 1) =>
        Frequencies(length, length, spacing, (length + 1) / 2);

    /// <summary>The frequency of each of the <c>length / 2 + 1</c> bins of a real transform.</summary>
    /// <inheritdoc cref="FftFreq"/>
    public static double[] RealFftFreq(int length, double spacing = 1) =>
        Frequencies(length, (length / 2) + 1, spacing, length);

    /// <summary>The bins with frequency 0 moved to the middle, at position N/2, as SciPy's <c>fftshift</c>.</summary>
    public static T[] Shift<T>(ReadOnlySpan<T> input)
    {
        var result = new T[input.Length];
        Shift(input, result.AsSpan());
        return result;
    }

    /// <inheritdoc cref="Shift{T}(ReadOnlySpan{T})"/>
    public static T[] Shift<T>(T[] input) => Shift(new ReadOnlySpan<T>(Require.NotNull(input, nameof(input))));

    /// <summary>Moves frequency 0 to the middle. The destination may be the input.</summary>
    /// <exception cref="ArgumentException">The lengths differ, or the two overlap in part.</exception>
    public static void Shift<T>(ReadOnlySpan<T> input, Span<T> destination) => Rotate(input, input.Length / 2, destination);

    /// <summary>Undoes <see cref="Shift{T}(ReadOnlySpan{T})"/>, which for an odd length is not its own inverse.</summary>
    public static T[] InverseShift<T>(ReadOnlySpan<T> input)
    {
        var result = new T[input.Length];
        InverseShift(input, result.AsSpan());
        return result;
    }

    /// <inheritdoc cref="InverseShift{T}(ReadOnlySpan{T})"/>
    public static T[] InverseShift<T>(T[] input) => InverseShift(new ReadOnlySpan<T>(Require.NotNull(input, nameof(input))));

    /// <summary>Moves frequency 0 from the middle back to the start. The destination may be the input.</summary>
    /// <exception cref="ArgumentException">The lengths differ, or the two overlap in part.</exception>
    public static void InverseShift<T>(ReadOnlySpan<T> input, Span<T> destination) =>
        Rotate(input, input.Length - (input.Length / 2), destination);

    /// <summary>
    /// The least length from <paramref name="length"/> up with no prime factor above 11, or above 5 for
    /// <paramref name="real"/> samples, as SciPy's <c>next_fast_len</c>.
    /// </summary>
    /// <exception cref="ArgumentOutOfRangeException">The length is not from 1 to 2^29.</exception>
    public static long NextFastLength(long length, bool real = false)
    {
        Require.InRange(length, 1, Job.MaxLength, nameof(length));
        NativeLoader.Ensure();
        NativeMethods.warpfft_next_fast_length((ulong)length, real ? 1u : 0u, out ulong fast).Check();
        return (long)fast;
    }

    /// <inheritdoc cref="NextFastLength(long, bool)"/>
    public static int NextFastLength(int length, bool real = false) => (int)NextFastLength((long)length, real);

    private static double[] Frequencies(int length, int bins, double spacing, int firstNegative)
    {
        Require.InRange(length, 1, Job.MaxLength, nameof(length));
        if (spacing == 0 || double.IsNaN(spacing) || double.IsInfinity(spacing))
        {
            throw new ArgumentOutOfRangeException(nameof(spacing), $"The spacing must be finite and not 0, but is {spacing}.");
        }

        double step = 1 / (length * spacing);
        double[] frequencies = new double[bins];
        for (int bin = 0; bin < frequencies.Length; bin++)
        {
            frequencies[bin] = (bin < firstNegative ? bin : bin - length) * step;
        }

        return frequencies;
    }

    /// <summary>Moves every value <paramref name="places"/> on, wrapping round.</summary>
    private static void Rotate<T>(ReadOnlySpan<T> input, int places, Span<T> destination)
    {
        Require.Length(destination.Length, input.Length, nameof(destination));
        if (input.Overlaps(destination, out int offset) && offset != 0)
        {
            throw new ArgumentException("The input and the destination must be apart or exactly the same memory.", nameof(destination));
        }

        input.CopyTo(destination);
        destination.Reverse();
        destination.Slice(0, places).Reverse();
        destination.Slice(places).Reverse();
    }
}
