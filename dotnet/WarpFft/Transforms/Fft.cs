using System.Numerics;
using WarpFft.Interop;

namespace WarpFft;

/// <summary>
/// One-call Fourier transforms, with SciPy's conventions. Plans are cached, and spans are not copied. For repeated work
/// and for device buffers, see <see cref="FftPlan"/>.
/// </summary>
/// <remarks>
/// An input is never modified, unless a complex transform is given the same memory as its destination. Every transform
/// can throw the exceptions of <see cref="FftPlan.ForDouble(long, long, FftOptions)"/>.
/// </remarks>
/// <example>
/// <code>
/// double[] samples = [5, 7, 9, 15];
/// Complex[] bins = Fft.ForwardReal(samples); // 36, -4 + 8i, -8
/// double[] restored = Fft.InverseReal(bins, samples.Length);
/// </code>
/// </example>
public static partial class Fft
{
    /// <summary>Computes the DFT, X[k] = sum of x[n] exp(-2 pi i k n / N), scaled by the norm.</summary>
    /// <param name="input">The complex samples.</param>
    /// <param name="options">The device, the scaling and the engine, or null for the defaults.</param>
    /// <returns>The bins.</returns>
    /// <exception cref="ArgumentException">The input is empty.</exception>
    public static Complex[] Forward(ReadOnlySpan<Complex> input, FftOptions? options = null) =>
        FftProblem.Row(NativeFamily.Complex, input.Length, nameof(input))
            .Run<Complex, Complex>(NativeAction.Forward, input, options);

    /// <inheritdoc cref="Forward(ReadOnlySpan{Complex}, FftOptions)"/>
    public static ComplexF[] Forward(ReadOnlySpan<ComplexF> input, FftOptions? options = null) =>
        FftProblem.Row(NativeFamily.Complex, input.Length, nameof(input))
            .Run<ComplexF, ComplexF>(NativeAction.Forward, input, options);

    /// <summary>Computes the DFT, X[k] = sum of x[n] exp(-2 pi i k n / N), scaled by the norm.</summary>
    /// <param name="input">The complex samples.</param>
    /// <param name="destination">Receives the bins. It may be the input.</param>
    /// <param name="options">The device, the scaling and the engine, or null for the defaults.</param>
    /// <exception cref="ArgumentException">
    /// An array is empty or has the wrong length, or the input and the destination partly overlap.
    /// </exception>
    public static void Forward(ReadOnlySpan<Complex> input, Span<Complex> destination, FftOptions? options = null) =>
        FftProblem.Row(NativeFamily.Complex, input.Length, nameof(input))
            .Run(NativeAction.Forward, input, destination, options);

    /// <inheritdoc cref="Forward(ReadOnlySpan{Complex}, Span{Complex}, FftOptions)"/>
    public static void Forward(ReadOnlySpan<ComplexF> input, Span<ComplexF> destination, FftOptions? options = null) =>
        FftProblem.Row(NativeFamily.Complex, input.Length, nameof(input))
            .Run(NativeAction.Forward, input, destination, options);

    /// <summary>Computes the forward transform of each row of complex samples.</summary>
    /// <param name="input">One or more contiguous rows of complex samples.</param>
    /// <param name="length">The number of samples in a row.</param>
    /// <param name="destination">Receives the bins of each row. It may be the input.</param>
    /// <param name="options">The device, the scaling and the engine, or null for the defaults.</param>
    /// <exception cref="ArgumentException">
    /// The input is not whole rows, the destination has the wrong length, or the input and the destination partly
    /// overlap.
    /// </exception>
    public static void ForwardRows(
        ReadOnlySpan<Complex> input, int length, Span<Complex> destination, FftOptions? options = null) =>
        FftProblem.Rows(NativeFamily.Complex, length).Run(NativeAction.Forward, input, destination, options);

    /// <inheritdoc cref="ForwardRows(ReadOnlySpan{Complex}, int, Span{Complex}, FftOptions)"/>
    public static void ForwardRows(
        ReadOnlySpan<ComplexF> input, int length, Span<ComplexF> destination, FftOptions? options = null) =>
        FftProblem.Rows(NativeFamily.Complex, length).Run(NativeAction.Forward, input, destination, options);

    /// <summary>
    /// Computes the inverse DFT, x[n] = sum of X[k] exp(2 pi i k n / N), scaled by the norm: 1/N by default.
    /// </summary>
    /// <param name="input">The bins.</param>
    /// <param name="options">The device, the scaling and the engine, or null for the defaults.</param>
    /// <returns>The complex samples.</returns>
    /// <exception cref="ArgumentException">The input is empty.</exception>
    public static Complex[] Inverse(ReadOnlySpan<Complex> input, FftOptions? options = null) =>
        FftProblem.Row(NativeFamily.Complex, input.Length, nameof(input))
            .Run<Complex, Complex>(NativeAction.Inverse, input, options);

    /// <inheritdoc cref="Inverse(ReadOnlySpan{Complex}, FftOptions)"/>
    public static ComplexF[] Inverse(ReadOnlySpan<ComplexF> input, FftOptions? options = null) =>
        FftProblem.Row(NativeFamily.Complex, input.Length, nameof(input))
            .Run<ComplexF, ComplexF>(NativeAction.Inverse, input, options);

    /// <summary>
    /// Computes the inverse DFT, x[n] = sum of X[k] exp(2 pi i k n / N), scaled by the norm: 1/N by default.
    /// </summary>
    /// <param name="input">The bins.</param>
    /// <param name="destination">Receives the complex samples. It may be the input.</param>
    /// <param name="options">The device, the scaling and the engine, or null for the defaults.</param>
    /// <exception cref="ArgumentException">
    /// An array is empty or has the wrong length, or the input and the destination partly overlap.
    /// </exception>
    public static void Inverse(ReadOnlySpan<Complex> input, Span<Complex> destination, FftOptions? options = null) =>
        FftProblem.Row(NativeFamily.Complex, input.Length, nameof(input))
            .Run(NativeAction.Inverse, input, destination, options);

    /// <inheritdoc cref="Inverse(ReadOnlySpan{Complex}, Span{Complex}, FftOptions)"/>
    public static void Inverse(ReadOnlySpan<ComplexF> input, Span<ComplexF> destination, FftOptions? options = null) =>
        FftProblem.Row(NativeFamily.Complex, input.Length, nameof(input))
            .Run(NativeAction.Inverse, input, destination, options);

    /// <summary>Computes the inverse transform of each row of bins.</summary>
    /// <param name="input">One or more contiguous rows of bins.</param>
    /// <param name="length">The number of samples in a row.</param>
    /// <param name="destination">Receives the complex samples of each row. It may be the input.</param>
    /// <param name="options">The device, the scaling and the engine, or null for the defaults.</param>
    /// <exception cref="ArgumentException">
    /// The input is not whole rows, the destination has the wrong length, or the input and the destination partly
    /// overlap.
    /// </exception>
    public static void InverseRows(
        ReadOnlySpan<Complex> input, int length, Span<Complex> destination, FftOptions? options = null) =>
        FftProblem.Rows(NativeFamily.Complex, length).Run(NativeAction.Inverse, input, destination, options);

    /// <inheritdoc cref="InverseRows(ReadOnlySpan{Complex}, int, Span{Complex}, FftOptions)"/>
    public static void InverseRows(
        ReadOnlySpan<ComplexF> input, int length, Span<ComplexF> destination, FftOptions? options = null) =>
        FftProblem.Rows(NativeFamily.Complex, length).Run(NativeAction.Inverse, input, destination, options);

    /// <summary>Computes the N/2 + 1 bins of N real samples, from DC upwards, as SciPy's <c>rfft</c>.</summary>
    /// <param name="input">The real samples.</param>
    /// <param name="options">The device, the scaling and the engine, or null for the defaults.</param>
    /// <returns>The bins.</returns>
    /// <exception cref="ArgumentException">The input is empty.</exception>
    public static Complex[] ForwardReal(ReadOnlySpan<double> input, FftOptions? options = null) =>
        FftProblem.Row(NativeFamily.Real, input.Length, nameof(input))
            .Run<double, Complex>(NativeAction.Forward, input, options);

    /// <inheritdoc cref="ForwardReal(ReadOnlySpan{double}, FftOptions)"/>
    public static ComplexF[] ForwardReal(ReadOnlySpan<float> input, FftOptions? options = null) =>
        FftProblem.Row(NativeFamily.Real, input.Length, nameof(input))
            .Run<float, ComplexF>(NativeAction.Forward, input, options);

    /// <summary>Computes the N/2 + 1 bins of N real samples, from DC upwards, as SciPy's <c>rfft</c>.</summary>
    /// <param name="input">The real samples.</param>
    /// <param name="destination">Receives the bins.</param>
    /// <param name="options">The device, the scaling and the engine, or null for the defaults.</param>
    /// <exception cref="ArgumentException">
    /// An array is empty or has the wrong length, or the input and the destination overlap.
    /// </exception>
    public static void ForwardReal(ReadOnlySpan<double> input, Span<Complex> destination, FftOptions? options = null) =>
        FftProblem.Row(NativeFamily.Real, input.Length, nameof(input))
            .Run(NativeAction.Forward, input, destination, options);

    /// <inheritdoc cref="ForwardReal(ReadOnlySpan{double}, Span{Complex}, FftOptions)"/>
    public static void ForwardReal(ReadOnlySpan<float> input, Span<ComplexF> destination, FftOptions? options = null) =>
        FftProblem.Row(NativeFamily.Real, input.Length, nameof(input))
            .Run(NativeAction.Forward, input, destination, options);

    /// <summary>Computes the forward transform of each row of real samples.</summary>
    /// <param name="input">One or more contiguous rows of real samples.</param>
    /// <param name="length">The number of samples in a row, which has <c>length / 2 + 1</c> bins.</param>
    /// <param name="destination">Receives the bins of each row.</param>
    /// <param name="options">The device, the scaling and the engine, or null for the defaults.</param>
    /// <exception cref="ArgumentException">
    /// The input is not whole rows, the destination has the wrong length, or the input and the destination overlap.
    /// </exception>
    public static void ForwardRealRows(
        ReadOnlySpan<double> input, int length, Span<Complex> destination, FftOptions? options = null) =>
        FftProblem.Rows(NativeFamily.Real, length).Run(NativeAction.Forward, input, destination, options);

    /// <inheritdoc cref="ForwardRealRows(ReadOnlySpan{double}, int, Span{Complex}, FftOptions)"/>
    public static void ForwardRealRows(
        ReadOnlySpan<float> input, int length, Span<ComplexF> destination, FftOptions? options = null) =>
        FftProblem.Rows(NativeFamily.Real, length).Run(NativeAction.Forward, input, destination, options);

    /// <summary>
    /// Computes N real samples from their N/2 + 1 bins, as SciPy's <c>irfft</c>. The imaginary parts of the DC and
    /// Nyquist bins are ignored.
    /// </summary>
    /// <param name="input">The bins.</param>
    /// <param name="length">The number of samples, N.</param>
    /// <param name="options">The device, the scaling and the engine, or null for the defaults.</param>
    /// <returns>The real samples.</returns>
    /// <exception cref="ArgumentException">The length is below 1, or the input does not have N/2 + 1 bins.</exception>
    public static double[] InverseReal(ReadOnlySpan<Complex> input, int length, FftOptions? options = null) =>
        FftProblem.Rows(NativeFamily.Real, length, batch: 1).Run<Complex, double>(NativeAction.Inverse, input, options);

    /// <inheritdoc cref="InverseReal(ReadOnlySpan{Complex}, int, FftOptions)"/>
    public static float[] InverseReal(ReadOnlySpan<ComplexF> input, int length, FftOptions? options = null) =>
        FftProblem.Rows(NativeFamily.Real, length, batch: 1).Run<ComplexF, float>(NativeAction.Inverse, input, options);

    /// <summary>
    /// Computes N real samples from their N/2 + 1 bins, as SciPy's <c>irfft</c>. The imaginary parts of the DC and
    /// Nyquist bins are ignored.
    /// </summary>
    /// <param name="input">The bins.</param>
    /// <param name="destination">Receives the real samples. Its length is N.</param>
    /// <param name="options">The device, the scaling and the engine, or null for the defaults.</param>
    /// <exception cref="ArgumentException">
    /// An array is empty or has the wrong length, or the input and the destination overlap.
    /// </exception>
    public static void InverseReal(ReadOnlySpan<Complex> input, Span<double> destination, FftOptions? options = null) =>
        FftProblem.Row(NativeFamily.Real, destination.Length, nameof(destination))
            .Run(NativeAction.Inverse, input, destination, options);

    /// <inheritdoc cref="InverseReal(ReadOnlySpan{Complex}, Span{double}, FftOptions)"/>
    public static void InverseReal(ReadOnlySpan<ComplexF> input, Span<float> destination, FftOptions? options = null) =>
        FftProblem.Row(NativeFamily.Real, destination.Length, nameof(destination))
            .Run(NativeAction.Inverse, input, destination, options);

    /// <summary>Computes the inverse transform of each row of bins.</summary>
    /// <param name="input">One or more contiguous rows of bins.</param>
    /// <param name="length">The number of samples in a row, which has <c>length / 2 + 1</c> bins.</param>
    /// <param name="destination">Receives the real samples of each row.</param>
    /// <param name="options">The device, the scaling and the engine, or null for the defaults.</param>
    /// <exception cref="ArgumentException">
    /// The input is not whole rows, the destination has the wrong length, or the input and the destination overlap.
    /// </exception>
    public static void InverseRealRows(
        ReadOnlySpan<Complex> input, int length, Span<double> destination, FftOptions? options = null) =>
        FftProblem.Rows(NativeFamily.Real, length).Run(NativeAction.Inverse, input, destination, options);

    /// <inheritdoc cref="InverseRealRows(ReadOnlySpan{Complex}, int, Span{double}, FftOptions)"/>
    public static void InverseRealRows(
        ReadOnlySpan<ComplexF> input, int length, Span<float> destination, FftOptions? options = null) =>
        FftProblem.Rows(NativeFamily.Real, length).Run(NativeAction.Inverse, input, destination, options);
}
