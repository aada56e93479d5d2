using System.Numerics;

namespace WarpFft;

// Transforms of any rank. An input holds one or more whole arrays of the shape, or one that a layout describes.
public static partial class Fft
{
    /// <summary>The forward transform of each array of complex samples in the input.</summary>
    /// <exception cref="ArgumentException">The shape is not valid, or the input does not fit it.</exception>
    public static Complex[] Forward(ReadOnlySpan<Complex> input, FftShape shape, FftOptions? options = null) =>
        new Job(Family.Complex, shape).Run<Complex, Complex>(Direction.Forward, input, Job.AnyCount, options);

    /// <inheritdoc cref="Forward(ReadOnlySpan{Complex}, FftShape, FftOptions)"/>
    public static ComplexF[] Forward(ReadOnlySpan<ComplexF> input, FftShape shape, FftOptions? options = null) =>
        new Job(Family.Complex, shape).Run<ComplexF, ComplexF>(Direction.Forward, input, Job.AnyCount, options);

    /// <summary>The forward transform of each array of complex samples in the input.</summary>
    /// <exception cref="ArgumentException">The shape is not valid, a length does not fit it, or the two overlap in part.</exception>
    public static void Forward(ReadOnlySpan<Complex> input, FftShape shape, Span<Complex> destination, FftOptions? options = null) =>
        new Job(Family.Complex, shape).Run(Direction.Forward, input, destination, Job.AnyCount, options);

    /// <inheritdoc cref="Forward(ReadOnlySpan{Complex}, FftShape, Span{Complex}, FftOptions)"/>
    public static void Forward(ReadOnlySpan<ComplexF> input, FftShape shape, Span<ComplexF> destination, FftOptions? options = null) =>
        new Job(Family.Complex, shape).Run(Direction.Forward, input, destination, Job.AnyCount, options);

    /// <summary>The 2-D forward transform.</summary>
    /// <exception cref="ArgumentException">The input is empty.</exception>
    public static Complex[,] Forward(Complex[,] input, FftOptions? options = null) =>
        Job.OfGrid(Family.Complex, input).Run<Complex, Complex>(Direction.Forward, input, options);

    /// <inheritdoc cref="Forward(Complex[,], FftOptions)"/>
    public static ComplexF[,] Forward(ComplexF[,] input, FftOptions? options = null) =>
        Job.OfGrid(Family.Complex, input).Run<ComplexF, ComplexF>(Direction.Forward, input, options);

    /// <summary>The inverse transform of each array of bins in the input.</summary>
    /// <exception cref="ArgumentException">The shape is not valid, or the input does not fit it.</exception>
    public static Complex[] Inverse(ReadOnlySpan<Complex> input, FftShape shape, FftOptions? options = null) =>
        new Job(Family.Complex, shape).Run<Complex, Complex>(Direction.Inverse, input, Job.AnyCount, options);

    /// <inheritdoc cref="Inverse(ReadOnlySpan{Complex}, FftShape, FftOptions)"/>
    public static ComplexF[] Inverse(ReadOnlySpan<ComplexF> input, FftShape shape, FftOptions? options = null) =>
        new Job(Family.Complex, shape).Run<ComplexF, ComplexF>(Direction.Inverse, input, Job.AnyCount, options);

    /// <summary>The inverse transform of each array of bins in the input.</summary>
    /// <exception cref="ArgumentException">The shape is not valid, a length does not fit it, or the two overlap in part.</exception>
    public static void Inverse(ReadOnlySpan<Complex> input, FftShape shape, Span<Complex> destination, FftOptions? options = null) =>
        new Job(Family.Complex, shape).Run(Direction.Inverse, input, destination, Job.AnyCount, options);

    /// <inheritdoc cref="Inverse(ReadOnlySpan{Complex}, FftShape, Span{Complex}, FftOptions)"/>
    public static void Inverse(ReadOnlySpan<ComplexF> input, FftShape shape, Span<ComplexF> destination, FftOptions? options = null) =>
        new Job(Family.Complex, shape).Run(Direction.Inverse, input, destination, Job.AnyCount, options);

    /// <summary>The 2-D inverse transform.</summary>
    /// <exception cref="ArgumentException">The input is empty.</exception>
    public static Complex[,] Inverse(Complex[,] input, FftOptions? options = null) =>
        Job.OfGrid(Family.Complex, input).Run<Complex, Complex>(Direction.Inverse, input, options);

    /// <inheritdoc cref="Inverse(Complex[,], FftOptions)"/>
    public static ComplexF[,] Inverse(ComplexF[,] input, FftOptions? options = null) =>
        Job.OfGrid(Family.Complex, input).Run<ComplexF, ComplexF>(Direction.Inverse, input, options);

    /// <summary>The bins of each array of real samples: N/2 + 1 of them along the last axis.</summary>
    /// <exception cref="ArgumentException">The shape is not valid, or the input does not fit it.</exception>
    public static Complex[] ForwardReal(ReadOnlySpan<double> input, FftShape shape, FftOptions? options = null) =>
        new Job(Family.Real, shape).Run<double, Complex>(Direction.Forward, input, Job.AnyCount, options);

    /// <inheritdoc cref="ForwardReal(ReadOnlySpan{double}, FftShape, FftOptions)"/>
    public static ComplexF[] ForwardReal(ReadOnlySpan<float> input, FftShape shape, FftOptions? options = null) =>
        new Job(Family.Real, shape).Run<float, ComplexF>(Direction.Forward, input, Job.AnyCount, options);

    /// <summary>The bins of each array of real samples: N/2 + 1 of them along the last axis.</summary>
    /// <exception cref="ArgumentException">The shape is not valid, a length does not fit it, or the two overlap in part.</exception>
    public static void ForwardReal(ReadOnlySpan<double> input, FftShape shape, Span<Complex> destination, FftOptions? options = null) =>
        new Job(Family.Real, shape).Run(Direction.Forward, input, destination, Job.AnyCount, options);

    /// <inheritdoc cref="ForwardReal(ReadOnlySpan{double}, FftShape, Span{Complex}, FftOptions)"/>
    public static void ForwardReal(ReadOnlySpan<float> input, FftShape shape, Span<ComplexF> destination, FftOptions? options = null) =>
        new Job(Family.Real, shape).Run(Direction.Forward, input, destination, Job.AnyCount, options);

    /// <summary>The 2-D transform of real samples. A row of N has N/2 + 1 bins.</summary>
    /// <exception cref="ArgumentException">The input is empty.</exception>
    public static Complex[,] ForwardReal(double[,] input, FftOptions? options = null) =>
        Job.OfGrid(Family.Real, input).Run<double, Complex>(Direction.Forward, input, options);

    /// <inheritdoc cref="ForwardReal(double[,], FftOptions)"/>
    public static ComplexF[,] ForwardReal(float[,] input, FftOptions? options = null) =>
        Job.OfGrid(Family.Real, input).Run<float, ComplexF>(Direction.Forward, input, options);

    /// <summary>The real samples, of this shape, that have each array of bins in the input.</summary>
    /// <exception cref="ArgumentException">The shape is not valid, or the input does not fit it.</exception>
    public static double[] InverseReal(ReadOnlySpan<Complex> input, FftShape shape, FftOptions? options = null) =>
        new Job(Family.Real, shape).Run<Complex, double>(Direction.Inverse, input, Job.AnyCount, options);

    /// <inheritdoc cref="InverseReal(ReadOnlySpan{Complex}, FftShape, FftOptions)"/>
    public static float[] InverseReal(ReadOnlySpan<ComplexF> input, FftShape shape, FftOptions? options = null) =>
        new Job(Family.Real, shape).Run<ComplexF, float>(Direction.Inverse, input, Job.AnyCount, options);

    /// <summary>The real samples, of this shape, that have each array of bins in the input.</summary>
    /// <exception cref="ArgumentException">The shape is not valid, a length does not fit it, or the two overlap in part.</exception>
    public static void InverseReal(ReadOnlySpan<Complex> input, FftShape shape, Span<double> destination, FftOptions? options = null) =>
        new Job(Family.Real, shape).Run(Direction.Inverse, input, destination, Job.AnyCount, options);

    /// <inheritdoc cref="InverseReal(ReadOnlySpan{Complex}, FftShape, Span{double}, FftOptions)"/>
    public static void InverseReal(ReadOnlySpan<ComplexF> input, FftShape shape, Span<float> destination, FftOptions? options = null) =>
        new Job(Family.Real, shape).Run(Direction.Inverse, input, destination, Job.AnyCount, options);

    /// <summary>The 2-D real inverse, with rows of <paramref name="length"/> samples.</summary>
    /// <exception cref="ArgumentException">The input is empty, or its rows do not have <c>length / 2 + 1</c> bins.</exception>
    public static double[,] InverseReal(Complex[,] input, int length, FftOptions? options = null) =>
        new Job(Family.Real, new FftShape(Require.NotNull(input, nameof(input)).GetLength(0), length)).Run<Complex, double>(Direction.Inverse, input, options);

    /// <inheritdoc cref="InverseReal(Complex[,], int, FftOptions)"/>
    public static float[,] InverseReal(ComplexF[,] input, int length, FftOptions? options = null) =>
        new Job(Family.Real, new FftShape(Require.NotNull(input, nameof(input)).GetLength(0), length)).Run<ComplexF, float>(Direction.Inverse, input, options);
}
