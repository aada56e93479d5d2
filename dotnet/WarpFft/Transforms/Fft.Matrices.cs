using System.Numerics;
using WarpFft.Interop;

namespace WarpFft;

// Transforms from one 2-D array into another.
public static partial class Fft
{
    /// <summary>Computes the forward transform of a 2-D array of complex samples.</summary>
    /// <param name="input">The complex samples.</param>
    /// <param name="destination">Receives the bins, and must have exactly their dimensions.</param>
    /// <param name="options">The device, the scaling and the engine, or null for the defaults.</param>
    /// <exception cref="ArgumentException">An array is null or empty, or the dimensions do not fit.</exception>
    public static void Forward(Complex[,] input, Complex[,] destination, FftOptions? options = null) =>
        FftProblem.Matrix(NativeFamily.Complex, input).Run(NativeAction.Forward, input, destination, options);

    /// <inheritdoc cref="Forward(Complex[,], Complex[,], FftOptions)"/>
    public static void Forward(ComplexF[,] input, ComplexF[,] destination, FftOptions? options = null) =>
        FftProblem.Matrix(NativeFamily.Complex, input).Run(NativeAction.Forward, input, destination, options);

    /// <summary>Computes the inverse transform of a 2-D array of bins.</summary>
    /// <param name="input">The bins.</param>
    /// <param name="destination">Receives the complex samples, and must have exactly their dimensions.</param>
    /// <param name="options">The device, the scaling and the engine, or null for the defaults.</param>
    /// <exception cref="ArgumentException">An array is null or empty, or the dimensions do not fit.</exception>
    public static void Inverse(Complex[,] input, Complex[,] destination, FftOptions? options = null) =>
        FftProblem.Matrix(NativeFamily.Complex, input).Run(NativeAction.Inverse, input, destination, options);

    /// <inheritdoc cref="Inverse(Complex[,], Complex[,], FftOptions)"/>
    public static void Inverse(ComplexF[,] input, ComplexF[,] destination, FftOptions? options = null) =>
        FftProblem.Matrix(NativeFamily.Complex, input).Run(NativeAction.Inverse, input, destination, options);

    /// <summary>Computes the forward transform of a 2-D array of real samples. A row of N has N/2 + 1 bins.</summary>
    /// <param name="input">The real samples.</param>
    /// <param name="destination">Receives the bins, and must have exactly their dimensions.</param>
    /// <param name="options">The device, the scaling and the engine, or null for the defaults.</param>
    /// <exception cref="ArgumentException">An array is null or empty, or the dimensions do not fit.</exception>
    public static void ForwardReal(double[,] input, Complex[,] destination, FftOptions? options = null) =>
        FftProblem.Matrix(NativeFamily.Real, input).Run(NativeAction.Forward, input, destination, options);

    /// <inheritdoc cref="ForwardReal(double[,], Complex[,], FftOptions)"/>
    public static void ForwardReal(float[,] input, ComplexF[,] destination, FftOptions? options = null) =>
        FftProblem.Matrix(NativeFamily.Real, input).Run(NativeAction.Forward, input, destination, options);

    /// <summary>
    /// Computes the inverse transform of a 2-D array of bins. A row of N real samples has N/2 + 1 bins.
    /// </summary>
    /// <param name="input">The bins.</param>
    /// <param name="destination">Receives the real samples, and must have exactly their dimensions.</param>
    /// <param name="options">The device, the scaling and the engine, or null for the defaults.</param>
    /// <exception cref="ArgumentException">An array is null or empty, or the dimensions do not fit.</exception>
    public static void InverseReal(Complex[,] input, double[,] destination, FftOptions? options = null) =>
        FftProblem.Matrix(
            NativeFamily.Real, input, length: Require.NotNull(destination, nameof(destination)).GetLength(1))
            .Run(NativeAction.Inverse, input, destination, options);

    /// <inheritdoc cref="InverseReal(Complex[,], double[,], FftOptions)"/>
    public static void InverseReal(ComplexF[,] input, float[,] destination, FftOptions? options = null) =>
        FftProblem.Matrix(
            NativeFamily.Real, input, length: Require.NotNull(destination, nameof(destination)).GetLength(1))
            .Run(NativeAction.Inverse, input, destination, options);
}
