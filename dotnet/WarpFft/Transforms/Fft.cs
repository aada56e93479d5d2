using System.Numerics;

namespace WarpFft;

/// <summary>
/// Fourier transforms in one call, with SciPy's conventions. Plans are cached, and spans are read and written
/// where they lie. For repeated work and for device buffers, see <see cref="FftPlan"/>.
/// </summary>
/// <remarks>
/// An input is never modified, unless a complex transform is given the same memory as its destination. Every
/// transform can throw what <see cref="FftPlan.ForDouble(long, long, FftOptions)"/> does.
/// </remarks>
public static partial class Fft
{
    /// <summary>X[k] = sum of x[n] exp(-2 pi i k n / N), scaled by the norm.</summary>
    /// <exception cref="ArgumentException">The input is empty.</exception>
    public static Complex[] Forward(ReadOnlySpan<Complex> input, FftOptions? options = null) =>
        Job.OfRow(Family.Complex, input.Length, nameof(input)).Run<Complex, Complex>(Direction.Forward, input, 1, options);

    /// <inheritdoc cref="Forward(ReadOnlySpan{Complex}, FftOptions)"/>
    public static ComplexF[] Forward(ReadOnlySpan<ComplexF> input, FftOptions? options = null) =>
        Job.OfRow(Family.Complex, input.Length, nameof(input)).Run<ComplexF, ComplexF>(Direction.Forward, input, 1, options);

    /// <summary>X[k] = sum of x[n] exp(-2 pi i k n / N), scaled by the norm.</summary>
    /// <exception cref="ArgumentException">The input is empty, the destination has the wrong length, or they overlap in part.</exception>
    public static void Forward(ReadOnlySpan<Complex> input, Span<Complex> destination, FftOptions? options = null) =>
        Job.OfRow(Family.Complex, input.Length, nameof(input)).Run(Direction.Forward, input, destination, 1, options);

    /// <inheritdoc cref="Forward(ReadOnlySpan{Complex}, Span{Complex}, FftOptions)"/>
    public static void Forward(ReadOnlySpan<ComplexF> input, Span<ComplexF> destination, FftOptions? options = null) =>
        Job.OfRow(Family.Complex, input.Length, nameof(input)).Run(Direction.Forward, input, destination, 1, options);

    /// <summary>The forward transform of each row of <paramref name="length"/> complex values. Rows lie end to end.</summary>
    /// <exception cref="ArgumentException">The input is not whole rows, the destination has the wrong length, or they overlap in part.</exception>
    public static void ForwardRows(ReadOnlySpan<Complex> input, int length, Span<Complex> destination, FftOptions? options = null) =>
        new Job(Family.Complex, length).Run(Direction.Forward, input, destination, Job.AnyCount, options);

    /// <inheritdoc cref="ForwardRows(ReadOnlySpan{Complex}, int, Span{Complex}, FftOptions)"/>
    public static void ForwardRows(ReadOnlySpan<ComplexF> input, int length, Span<ComplexF> destination, FftOptions? options = null) =>
        new Job(Family.Complex, length).Run(Direction.Forward, input, destination, Job.AnyCount, options);

    /// <summary>x[n] = sum of X[k] exp(2 pi i k n / N), scaled by the norm: 1/N unless set.</summary>
    /// <exception cref="ArgumentException">The input is empty.</exception>
    public static Complex[] Inverse(ReadOnlySpan<Complex> input, FftOptions? options = null) =>
        Job.OfRow(Family.Complex, input.Length, nameof(input)).Run<Complex, Complex>(Direction.Inverse, input, 1, options);

    /// <inheritdoc cref="Inverse(ReadOnlySpan{Complex}, FftOptions)"/>
    public static ComplexF[] Inverse(ReadOnlySpan<ComplexF> input, FftOptions? options = null) =>
        Job.OfRow(Family.Complex, input.Length, nameof(input)).Run<ComplexF, ComplexF>(Direction.Inverse, input, 1, options);

    /// <summary>x[n] = sum of X[k] exp(2 pi i k n / N), scaled by the norm: 1/N unless set.</summary>
    /// <exception cref="ArgumentException">The input is empty, the destination has the wrong length, or they overlap in part.</exception>
    public static void Inverse(ReadOnlySpan<Complex> input, Span<Complex> destination, FftOptions? options = null) =>
        Job.OfRow(Family.Complex, input.Length, nameof(input)).Run(Direction.Inverse, input, destination, 1, options);

    /// <inheritdoc cref="Inverse(ReadOnlySpan{Complex}, Span{Complex}, FftOptions)"/>
    public static void Inverse(ReadOnlySpan<ComplexF> input, Span<ComplexF> destination, FftOptions? options = null) =>
        Job.OfRow(Family.Complex, input.Length, nameof(input)).Run(Direction.Inverse, input, destination, 1, options);

    /// <summary>The inverse transform of each row of <paramref name="length"/> complex values. Rows lie end to end.</summary>
    /// <exception cref="ArgumentException">The input is not whole rows, the destination has the wrong length, or they overlap in part.</exception>
    public static void InverseRows(ReadOnlySpan<Complex> input, int length, Span<Complex> destination, FftOptions? options = null) =>
        new Job(Family.Complex, length).Run(Direction.Inverse, input, destination, Job.AnyCount, options);

    /// <inheritdoc cref="InverseRows(ReadOnlySpan{Complex}, int, Span{Complex}, FftOptions)"/>
    public static void InverseRows(ReadOnlySpan<ComplexF> input, int length, Span<ComplexF> destination, FftOptions? options = null) =>
        new Job(Family.Complex, length).Run(Direction.Inverse, input, destination, Job.AnyCount, options);

    /// <summary>The N/2 + 1 bins of N real samples, from frequency 0 up.</summary>
    /// <exception cref="ArgumentException">The input is empty.</exception>
    public static Complex[] ForwardReal(ReadOnlySpan<double> input, FftOptions? options = null) =>
        Job.OfRow(Family.Real, input.Length, nameof(input)).Run<double, Complex>(Direction.Forward, input, 1, options);

    /// <inheritdoc cref="ForwardReal(ReadOnlySpan{double}, FftOptions)"/>
    public static ComplexF[] ForwardReal(ReadOnlySpan<float> input, FftOptions? options = null) =>
        Job.OfRow(Family.Real, input.Length, nameof(input)).Run<float, ComplexF>(Direction.Forward, input, 1, options);

    /// <summary>The N/2 + 1 bins of N real samples, from frequency 0 up.</summary>
    /// <exception cref="ArgumentException">The input is empty, the destination has the wrong length, or they overlap in part.</exception>
    public static void ForwardReal(ReadOnlySpan<double> input, Span<Complex> destination, FftOptions? options = null) =>
        Job.OfRow(Family.Real, input.Length, nameof(input)).Run(Direction.Forward, input, destination, 1, options);

    /// <inheritdoc cref="ForwardReal(ReadOnlySpan{double}, Span{Complex}, FftOptions)"/>
    public static void ForwardReal(ReadOnlySpan<float> input, Span<ComplexF> destination, FftOptions? options = null) =>
        Job.OfRow(Family.Real, input.Length, nameof(input)).Run(Direction.Forward, input, destination, 1, options);

    /// <summary>The forward transform of each row of <paramref name="length"/> real values. Rows lie end to end.</summary>
    /// <exception cref="ArgumentException">The input is not whole rows, the destination has the wrong length, or they overlap in part.</exception>
    public static void ForwardRealRows(ReadOnlySpan<double> input, int length, Span<Complex> destination, FftOptions? options = null) =>
        new Job(Family.Real, length).Run(Direction.Forward, input, destination, Job.AnyCount, options);

    /// <inheritdoc cref="ForwardRealRows(ReadOnlySpan{double}, int, Span{Complex}, FftOptions)"/>
    public static void ForwardRealRows(ReadOnlySpan<float> input, int length, Span<ComplexF> destination, FftOptions? options = null) =>
        new Job(Family.Real, length).Run(Direction.Forward, input, destination, Job.AnyCount, options);

    /// <summary>
    /// The <paramref name="length"/> real samples that have these <c>length / 2 + 1</c> bins. The imaginary parts of
    /// the zero and Nyquist bins are ignored.
    /// </summary>
    /// <exception cref="ArgumentException">The input does not have that many bins.</exception>
    public static double[] InverseReal(ReadOnlySpan<Complex> input, int length, FftOptions? options = null) =>
        new Job(Family.Real, length).Run<Complex, double>(Direction.Inverse, input, 1, options);

    /// <inheritdoc cref="InverseReal(ReadOnlySpan{Complex}, int, FftOptions)"/>
    public static float[] InverseReal(ReadOnlySpan<ComplexF> input, int length, FftOptions? options = null) =>
        new Job(Family.Real, length).Run<ComplexF, float>(Direction.Inverse, input, 1, options);

    /// <summary>Fills the destination with the N real samples that have these N/2 + 1 bins.</summary>
    /// <exception cref="ArgumentException">The destination is empty, the input does not have that many bins, or they overlap.</exception>
    public static void InverseReal(ReadOnlySpan<Complex> input, Span<double> destination, FftOptions? options = null) =>
        Job.OfRow(Family.Real, destination.Length, nameof(destination)).Run(Direction.Inverse, input, destination, 1, options);

    /// <inheritdoc cref="InverseReal(ReadOnlySpan{Complex}, Span{double}, FftOptions)"/>
    public static void InverseReal(ReadOnlySpan<ComplexF> input, Span<float> destination, FftOptions? options = null) =>
        Job.OfRow(Family.Real, destination.Length, nameof(destination)).Run(Direction.Inverse, input, destination, 1, options);

    /// <summary>Turns each row of <c>length / 2 + 1</c> bins into <paramref name="length"/> real samples.</summary>
    /// <exception cref="ArgumentException">The input is not whole rows, the destination has the wrong length, or they overlap.</exception>
    public static void InverseRealRows(ReadOnlySpan<Complex> input, int length, Span<double> destination, FftOptions? options = null) =>
        new Job(Family.Real, length).Run(Direction.Inverse, input, destination, Job.AnyCount, options);

    /// <inheritdoc cref="InverseRealRows(ReadOnlySpan{Complex}, int, Span{double}, FftOptions)"/>
    public static void InverseRealRows(ReadOnlySpan<ComplexF> input, int length, Span<float> destination, FftOptions? options = null) =>
        new Job(Family.Real, length).Run(Direction.Inverse, input, destination, Job.AnyCount, options);
}
