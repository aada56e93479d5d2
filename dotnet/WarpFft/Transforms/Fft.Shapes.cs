using System.Numerics;
using WarpFft.Interop;

namespace WarpFft;

// Transforms of any rank.
public static partial class Fft
{
    /// <summary>Computes the forward transform of each array of complex samples in the input.</summary>
    /// <param name="input">One or more whole arrays, or one array that the shape's layout describes.</param>
    /// <param name="shape">The dimensions of the samples, and the axes to transform.</param>
    /// <param name="options">The device, the scaling and the engine, or null for the defaults.</param>
    /// <returns>The bins of each array.</returns>
    /// <exception cref="ArgumentException">The shape is not valid, or the input does not fit it.</exception>
    public static Complex[] Forward(ReadOnlySpan<Complex> input, FftShape shape, FftOptions? options = null) =>
        FftProblem.Arrays(NativeFamily.Complex, shape).Run<Complex, Complex>(NativeAction.Forward, input, options);

    /// <inheritdoc cref="Forward(ReadOnlySpan{Complex}, FftShape, FftOptions)"/>
    public static ComplexF[] Forward(ReadOnlySpan<ComplexF> input, FftShape shape, FftOptions? options = null) =>
        FftProblem.Arrays(NativeFamily.Complex, shape).Run<ComplexF, ComplexF>(NativeAction.Forward, input, options);

    /// <summary>Computes the forward transform of each array of complex samples in the input.</summary>
    /// <param name="input">One or more whole arrays, or one array that the shape's layout describes.</param>
    /// <param name="shape">The dimensions of the samples, and the axes to transform.</param>
    /// <param name="destination">Receives the bins of each array.</param>
    /// <param name="options">The device, the scaling and the engine, or null for the defaults.</param>
    /// <exception cref="ArgumentException">
    /// The shape is not valid, a length does not fit it, or the input and the destination partly overlap.
    /// </exception>
    public static void Forward(
        ReadOnlySpan<Complex> input, FftShape shape, Span<Complex> destination, FftOptions? options = null) =>
        FftProblem.Arrays(NativeFamily.Complex, shape).Run(NativeAction.Forward, input, destination, options);

    /// <inheritdoc cref="Forward(ReadOnlySpan{Complex}, FftShape, Span{Complex}, FftOptions)"/>
    public static void Forward(
        ReadOnlySpan<ComplexF> input, FftShape shape, Span<ComplexF> destination, FftOptions? options = null) =>
        FftProblem.Arrays(NativeFamily.Complex, shape).Run(NativeAction.Forward, input, destination, options);

    /// <summary>Computes the forward transform of a 2-D array of complex samples.</summary>
    /// <param name="input">The complex samples.</param>
    /// <param name="options">The device, the scaling and the engine, or null for the defaults.</param>
    /// <returns>The bins.</returns>
    /// <exception cref="ArgumentException">The input is null or empty.</exception>
    public static Complex[,] Forward(Complex[,] input, FftOptions? options = null) =>
        FftProblem.Matrix(NativeFamily.Complex, input).Run<Complex, Complex>(NativeAction.Forward, input, options);

    /// <inheritdoc cref="Forward(Complex[,], FftOptions)"/>
    public static ComplexF[,] Forward(ComplexF[,] input, FftOptions? options = null) =>
        FftProblem.Matrix(NativeFamily.Complex, input).Run<ComplexF, ComplexF>(NativeAction.Forward, input, options);

    /// <summary>Computes the inverse transform of each array of bins in the input.</summary>
    /// <param name="input">One or more whole arrays, or one array that the shape's layout describes.</param>
    /// <param name="shape">The dimensions of the samples, and the axes to transform.</param>
    /// <param name="options">The device, the scaling and the engine, or null for the defaults.</param>
    /// <returns>The complex samples of each array.</returns>
    /// <exception cref="ArgumentException">The shape is not valid, or the input does not fit it.</exception>
    public static Complex[] Inverse(ReadOnlySpan<Complex> input, FftShape shape, FftOptions? options = null) =>
        FftProblem.Arrays(NativeFamily.Complex, shape).Run<Complex, Complex>(NativeAction.Inverse, input, options);

    /// <inheritdoc cref="Inverse(ReadOnlySpan{Complex}, FftShape, FftOptions)"/>
    public static ComplexF[] Inverse(ReadOnlySpan<ComplexF> input, FftShape shape, FftOptions? options = null) =>
        FftProblem.Arrays(NativeFamily.Complex, shape).Run<ComplexF, ComplexF>(NativeAction.Inverse, input, options);

    /// <summary>Computes the inverse transform of each array of bins in the input.</summary>
    /// <param name="input">One or more whole arrays, or one array that the shape's layout describes.</param>
    /// <param name="shape">The dimensions of the samples, and the axes to transform.</param>
    /// <param name="destination">Receives the complex samples of each array.</param>
    /// <param name="options">The device, the scaling and the engine, or null for the defaults.</param>
    /// <exception cref="ArgumentException">
    /// The shape is not valid, a length does not fit it, or the input and the destination partly overlap.
    /// </exception>
    public static void Inverse(
        ReadOnlySpan<Complex> input, FftShape shape, Span<Complex> destination, FftOptions? options = null) =>
        FftProblem.Arrays(NativeFamily.Complex, shape).Run(NativeAction.Inverse, input, destination, options);

    /// <inheritdoc cref="Inverse(ReadOnlySpan{Complex}, FftShape, Span{Complex}, FftOptions)"/>
    public static void Inverse(
        ReadOnlySpan<ComplexF> input, FftShape shape, Span<ComplexF> destination, FftOptions? options = null) =>
        FftProblem.Arrays(NativeFamily.Complex, shape).Run(NativeAction.Inverse, input, destination, options);

    /// <summary>Computes the inverse transform of a 2-D array of bins.</summary>
    /// <param name="input">The bins.</param>
    /// <param name="options">The device, the scaling and the engine, or null for the defaults.</param>
    /// <returns>The complex samples.</returns>
    /// <exception cref="ArgumentException">The input is null or empty.</exception>
    public static Complex[,] Inverse(Complex[,] input, FftOptions? options = null) =>
        FftProblem.Matrix(NativeFamily.Complex, input).Run<Complex, Complex>(NativeAction.Inverse, input, options);

    /// <inheritdoc cref="Inverse(Complex[,], FftOptions)"/>
    public static ComplexF[,] Inverse(ComplexF[,] input, FftOptions? options = null) =>
        FftProblem.Matrix(NativeFamily.Complex, input).Run<ComplexF, ComplexF>(NativeAction.Inverse, input, options);

    /// <summary>
    /// Computes the forward transform of each array of real samples in the input. N real samples have N/2 + 1 bins
    /// along the last axis.
    /// </summary>
    /// <param name="input">One or more whole arrays, or one array that the shape's layout describes.</param>
    /// <param name="shape">The dimensions of the samples, and the axes to transform.</param>
    /// <param name="options">The device, the scaling and the engine, or null for the defaults.</param>
    /// <returns>The bins of each array.</returns>
    /// <exception cref="ArgumentException">The shape is not valid, or the input does not fit it.</exception>
    public static Complex[] ForwardReal(ReadOnlySpan<double> input, FftShape shape, FftOptions? options = null) =>
        FftProblem.Arrays(NativeFamily.Real, shape).Run<double, Complex>(NativeAction.Forward, input, options);

    /// <inheritdoc cref="ForwardReal(ReadOnlySpan{double}, FftShape, FftOptions)"/>
    public static ComplexF[] ForwardReal(ReadOnlySpan<float> input, FftShape shape, FftOptions? options = null) =>
        FftProblem.Arrays(NativeFamily.Real, shape).Run<float, ComplexF>(NativeAction.Forward, input, options);

    /// <summary>
    /// Computes the forward transform of each array of real samples in the input. N real samples have N/2 + 1 bins
    /// along the last axis.
    /// </summary>
    /// <param name="input">One or more whole arrays, or one array that the shape's layout describes.</param>
    /// <param name="shape">The dimensions of the samples, and the axes to transform.</param>
    /// <param name="destination">Receives the bins of each array.</param>
    /// <param name="options">The device, the scaling and the engine, or null for the defaults.</param>
    /// <exception cref="ArgumentException">
    /// The shape is not valid, a length does not fit it, or the input and the destination overlap.
    /// </exception>
    public static void ForwardReal(
        ReadOnlySpan<double> input, FftShape shape, Span<Complex> destination, FftOptions? options = null) =>
        FftProblem.Arrays(NativeFamily.Real, shape).Run(NativeAction.Forward, input, destination, options);

    /// <inheritdoc cref="ForwardReal(ReadOnlySpan{double}, FftShape, Span{Complex}, FftOptions)"/>
    public static void ForwardReal(
        ReadOnlySpan<float> input, FftShape shape, Span<ComplexF> destination, FftOptions? options = null) =>
        FftProblem.Arrays(NativeFamily.Real, shape).Run(NativeAction.Forward, input, destination, options);

    /// <summary>
    /// Computes the forward transform of a 2-D array of real samples. A row of N real samples has N/2 + 1 bins.
    /// </summary>
    /// <param name="input">The real samples.</param>
    /// <param name="options">The device, the scaling and the engine, or null for the defaults.</param>
    /// <returns>The bins.</returns>
    /// <exception cref="ArgumentException">The input is null or empty.</exception>
    public static Complex[,] ForwardReal(double[,] input, FftOptions? options = null) =>
        FftProblem.Matrix(NativeFamily.Real, input).Run<double, Complex>(NativeAction.Forward, input, options);

    /// <inheritdoc cref="ForwardReal(double[,], FftOptions)"/>
    public static ComplexF[,] ForwardReal(float[,] input, FftOptions? options = null) =>
        FftProblem.Matrix(NativeFamily.Real, input).Run<float, ComplexF>(NativeAction.Forward, input, options);

    /// <summary>
    /// Computes the inverse transform of each array of bins in the input. N real samples have N/2 + 1 bins along the
    /// last axis.
    /// </summary>
    /// <param name="input">One or more whole arrays, or one array that the shape's layout describes.</param>
    /// <param name="shape">The dimensions of the samples, and the axes to transform.</param>
    /// <param name="options">The device, the scaling and the engine, or null for the defaults.</param>
    /// <returns>The real samples of each array.</returns>
    /// <exception cref="ArgumentException">The shape is not valid, or the input does not fit it.</exception>
    public static double[] InverseReal(ReadOnlySpan<Complex> input, FftShape shape, FftOptions? options = null) =>
        FftProblem.Arrays(NativeFamily.Real, shape).Run<Complex, double>(NativeAction.Inverse, input, options);

    /// <inheritdoc cref="InverseReal(ReadOnlySpan{Complex}, FftShape, FftOptions)"/>
    public static float[] InverseReal(ReadOnlySpan<ComplexF> input, FftShape shape, FftOptions? options = null) =>
        FftProblem.Arrays(NativeFamily.Real, shape).Run<ComplexF, float>(NativeAction.Inverse, input, options);

    /// <summary>
    /// Computes the inverse transform of each array of bins in the input. N real samples have N/2 + 1 bins along the
    /// last axis.
    /// </summary>
    /// <param name="input">One or more whole arrays, or one array that the shape's layout describes.</param>
    /// <param name="shape">The dimensions of the samples, and the axes to transform.</param>
    /// <param name="destination">Receives the real samples of each array.</param>
    /// <param name="options">The device, the scaling and the engine, or null for the defaults.</param>
    /// <exception cref="ArgumentException">
    /// The shape is not valid, a length does not fit it, or the input and the destination overlap.
    /// </exception>
    public static void InverseReal(
        ReadOnlySpan<Complex> input, FftShape shape, Span<double> destination, FftOptions? options = null) =>
        FftProblem.Arrays(NativeFamily.Real, shape).Run(NativeAction.Inverse, input, destination, options);

    /// <inheritdoc cref="InverseReal(ReadOnlySpan{Complex}, FftShape, Span{double}, FftOptions)"/>
    public static void InverseReal(
        ReadOnlySpan<ComplexF> input, FftShape shape, Span<float> destination, FftOptions? options = null) =>
        FftProblem.Arrays(NativeFamily.Real, shape).Run(NativeAction.Inverse, input, destination, options);

    /// <summary>
    /// Computes the inverse transform of a 2-D array of bins. A row of N real samples has N/2 + 1 bins.
    /// </summary>
    /// <param name="input">The bins.</param>
    /// <param name="length">The number of samples in a row, N.</param>
    /// <param name="options">The device, the scaling and the engine, or null for the defaults.</param>
    /// <returns>The real samples.</returns>
    /// <exception cref="ArgumentException">
    /// The input is null or empty, or its rows do not have N/2 + 1 bins.
    /// </exception>
    public static double[,] InverseReal(Complex[,] input, int length, FftOptions? options = null) =>
        FftProblem.Matrix(NativeFamily.Real, input, length: length)
            .Run<Complex, double>(NativeAction.Inverse, input, options);

    /// <inheritdoc cref="InverseReal(Complex[,], int, FftOptions)"/>
    public static float[,] InverseReal(ComplexF[,] input, int length, FftOptions? options = null) =>
        FftProblem.Matrix(NativeFamily.Real, input, length: length)
            .Run<ComplexF, float>(NativeAction.Inverse, input, options);
}
