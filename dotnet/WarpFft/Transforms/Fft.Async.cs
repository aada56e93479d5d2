using System.Numerics;
using WarpFft.Interop;

namespace WarpFft;

// Transforms that are planned and run on the thread pool.
public static partial class Fft
{
    /// <summary>Computes the forward transform of complex samples on the thread pool.</summary>
    /// <param name="input">The complex samples. Do not change them until the task ends.</param>
    /// <param name="options">The device, the scaling and the engine, or null for the defaults.</param>
    /// <param name="progress">Receives the fraction that is done, which rises and ends at 1.</param>
    /// <param name="cancellationToken">Stops the call after the chunk of work in progress.</param>
    /// <returns>A task whose result is the bins.</returns>
    /// <exception cref="ArgumentException">The input is empty.</exception>
    /// <exception cref="OperationCanceledException">The call was cancelled.</exception>
    public static Task<Complex[]> ForwardAsync(
        ReadOnlyMemory<Complex> input,
        FftOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        FftProblem.Row(NativeFamily.Complex, input.Length, nameof(input))
            .RunAsync<Complex, Complex>(NativeAction.Forward, input, options, progress, cancellationToken);

    /// <inheritdoc cref="ForwardAsync(ReadOnlyMemory{Complex}, FftOptions, IProgress{double}, CancellationToken)"/>
    public static Task<ComplexF[]> ForwardAsync(
        ReadOnlyMemory<ComplexF> input,
        FftOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        FftProblem.Row(NativeFamily.Complex, input.Length, nameof(input))
            .RunAsync<ComplexF, ComplexF>(NativeAction.Forward, input, options, progress, cancellationToken);

    /// <summary>Computes the forward transform of each row of complex samples on the thread pool.</summary>
    /// <param name="input">One or more contiguous rows of complex samples.</param>
    /// <param name="length">The number of samples in a row.</param>
    /// <param name="destination">Receives the bins of each row. It may be the input.</param>
    /// <param name="options">The device, the scaling and the engine, or null for the defaults.</param>
    /// <param name="progress">Receives the fraction that is done, which rises and ends at 1.</param>
    /// <param name="cancellationToken">Stops the call after the chunk of work in progress.</param>
    /// <returns>A task that ends when the call no longer uses either memory.</returns>
    /// <exception cref="ArgumentException">
    /// The input is not whole rows, the destination has the wrong length, or the input and the destination partly
    /// overlap.
    /// </exception>
    /// <exception cref="OperationCanceledException">The call was cancelled.</exception>
    public static Task ForwardRowsAsync(
        ReadOnlyMemory<Complex> input,
        int length,
        Memory<Complex> destination,
        FftOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        FftProblem.Rows(NativeFamily.Complex, length)
            .RunAsync(NativeAction.Forward, input, destination, options, progress, cancellationToken);

    /// <inheritdoc cref="ForwardRowsAsync(ReadOnlyMemory{Complex}, int, Memory{Complex}, FftOptions,
    ///     IProgress{double}, CancellationToken)"/>
    public static Task ForwardRowsAsync(
        ReadOnlyMemory<ComplexF> input,
        int length,
        Memory<ComplexF> destination,
        FftOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        FftProblem.Rows(NativeFamily.Complex, length)
            .RunAsync(NativeAction.Forward, input, destination, options, progress, cancellationToken);

    /// <summary>Computes the inverse transform of bins on the thread pool.</summary>
    /// <param name="input">The bins. Do not change them until the task ends.</param>
    /// <param name="options">The device, the scaling and the engine, or null for the defaults.</param>
    /// <param name="progress">Receives the fraction that is done, which rises and ends at 1.</param>
    /// <param name="cancellationToken">Stops the call after the chunk of work in progress.</param>
    /// <returns>A task whose result is the complex samples.</returns>
    /// <exception cref="ArgumentException">The input is empty.</exception>
    /// <exception cref="OperationCanceledException">The call was cancelled.</exception>
    public static Task<Complex[]> InverseAsync(
        ReadOnlyMemory<Complex> input,
        FftOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        FftProblem.Row(NativeFamily.Complex, input.Length, nameof(input))
            .RunAsync<Complex, Complex>(NativeAction.Inverse, input, options, progress, cancellationToken);

    /// <inheritdoc cref="InverseAsync(ReadOnlyMemory{Complex}, FftOptions, IProgress{double}, CancellationToken)"/>
    public static Task<ComplexF[]> InverseAsync(
        ReadOnlyMemory<ComplexF> input,
        FftOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        FftProblem.Row(NativeFamily.Complex, input.Length, nameof(input))
            .RunAsync<ComplexF, ComplexF>(NativeAction.Inverse, input, options, progress, cancellationToken);

    /// <summary>Computes the inverse transform of each row of bins on the thread pool.</summary>
    /// <param name="input">One or more contiguous rows of bins.</param>
    /// <param name="length">The number of samples in a row.</param>
    /// <param name="destination">Receives the complex samples of each row. It may be the input.</param>
    /// <param name="options">The device, the scaling and the engine, or null for the defaults.</param>
    /// <param name="progress">Receives the fraction that is done, which rises and ends at 1.</param>
    /// <param name="cancellationToken">Stops the call after the chunk of work in progress.</param>
    /// <returns>A task that ends when the call no longer uses either memory.</returns>
    /// <exception cref="ArgumentException">
    /// The input is not whole rows, the destination has the wrong length, or the input and the destination partly
    /// overlap.
    /// </exception>
    /// <exception cref="OperationCanceledException">The call was cancelled.</exception>
    public static Task InverseRowsAsync(
        ReadOnlyMemory<Complex> input,
        int length,
        Memory<Complex> destination,
        FftOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        FftProblem.Rows(NativeFamily.Complex, length)
            .RunAsync(NativeAction.Inverse, input, destination, options, progress, cancellationToken);

    /// <inheritdoc cref="InverseRowsAsync(ReadOnlyMemory{Complex}, int, Memory{Complex}, FftOptions,
    ///     IProgress{double}, CancellationToken)"/>
    public static Task InverseRowsAsync(
        ReadOnlyMemory<ComplexF> input,
        int length,
        Memory<ComplexF> destination,
        FftOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        FftProblem.Rows(NativeFamily.Complex, length)
            .RunAsync(NativeAction.Inverse, input, destination, options, progress, cancellationToken);

    /// <summary>Computes the forward transform of real samples on the thread pool.</summary>
    /// <param name="input">The real samples. Do not change them until the task ends.</param>
    /// <param name="options">The device, the scaling and the engine, or null for the defaults.</param>
    /// <param name="progress">Receives the fraction that is done, which rises and ends at 1.</param>
    /// <param name="cancellationToken">Stops the call after the chunk of work in progress.</param>
    /// <returns>A task whose result is the bins.</returns>
    /// <exception cref="ArgumentException">The input is empty.</exception>
    /// <exception cref="OperationCanceledException">The call was cancelled.</exception>
    public static Task<Complex[]> ForwardRealAsync(
        ReadOnlyMemory<double> input,
        FftOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        FftProblem.Row(NativeFamily.Real, input.Length, nameof(input))
            .RunAsync<double, Complex>(NativeAction.Forward, input, options, progress, cancellationToken);

    /// <inheritdoc cref="ForwardRealAsync(ReadOnlyMemory{double}, FftOptions, IProgress{double}, CancellationToken)"/>
    public static Task<ComplexF[]> ForwardRealAsync(
        ReadOnlyMemory<float> input,
        FftOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        FftProblem.Row(NativeFamily.Real, input.Length, nameof(input))
            .RunAsync<float, ComplexF>(NativeAction.Forward, input, options, progress, cancellationToken);

    /// <summary>Computes the forward transform of each row of real samples on the thread pool.</summary>
    /// <param name="input">One or more contiguous rows of real samples.</param>
    /// <param name="length">The number of samples in a row, which has <c>length / 2 + 1</c> bins.</param>
    /// <param name="destination">Receives the bins of each row.</param>
    /// <param name="options">The device, the scaling and the engine, or null for the defaults.</param>
    /// <param name="progress">Receives the fraction that is done, which rises and ends at 1.</param>
    /// <param name="cancellationToken">Stops the call after the chunk of work in progress.</param>
    /// <returns>A task that ends when the call no longer uses either memory.</returns>
    /// <exception cref="ArgumentException">
    /// The input is not whole rows, the destination has the wrong length, or the input and the destination overlap.
    /// </exception>
    /// <exception cref="OperationCanceledException">The call was cancelled.</exception>
    public static Task ForwardRealRowsAsync(
        ReadOnlyMemory<double> input,
        int length,
        Memory<Complex> destination,
        FftOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        FftProblem.Rows(NativeFamily.Real, length)
            .RunAsync(NativeAction.Forward, input, destination, options, progress, cancellationToken);

    /// <inheritdoc cref="ForwardRealRowsAsync(ReadOnlyMemory{double}, int, Memory{Complex}, FftOptions,
    ///     IProgress{double}, CancellationToken)"/>
    public static Task ForwardRealRowsAsync(
        ReadOnlyMemory<float> input,
        int length,
        Memory<ComplexF> destination,
        FftOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        FftProblem.Rows(NativeFamily.Real, length)
            .RunAsync(NativeAction.Forward, input, destination, options, progress, cancellationToken);

    /// <summary>Computes the inverse transform of bins on the thread pool.</summary>
    /// <param name="input">The bins. Do not change them until the task ends.</param>
    /// <param name="length">The number of samples, N.</param>
    /// <param name="options">The device, the scaling and the engine, or null for the defaults.</param>
    /// <param name="progress">Receives the fraction that is done, which rises and ends at 1.</param>
    /// <param name="cancellationToken">Stops the call after the chunk of work in progress.</param>
    /// <returns>A task whose result is the real samples.</returns>
    /// <exception cref="ArgumentException">The length is below 1, or the input does not have N/2 + 1 bins.</exception>
    /// <exception cref="OperationCanceledException">The call was cancelled.</exception>
    public static Task<double[]> InverseRealAsync(
        ReadOnlyMemory<Complex> input,
        int length,
        FftOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        FftProblem.Rows(NativeFamily.Real, length, batch: 1)
            .RunAsync<Complex, double>(NativeAction.Inverse, input, options, progress, cancellationToken);

    /// <inheritdoc cref="InverseRealAsync(ReadOnlyMemory{Complex}, int, FftOptions, IProgress{double},
    ///     CancellationToken)"/>
    public static Task<float[]> InverseRealAsync(
        ReadOnlyMemory<ComplexF> input,
        int length,
        FftOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        FftProblem.Rows(NativeFamily.Real, length, batch: 1)
            .RunAsync<ComplexF, float>(NativeAction.Inverse, input, options, progress, cancellationToken);

    /// <summary>Computes the inverse transform of each row of bins on the thread pool.</summary>
    /// <param name="input">One or more contiguous rows of bins.</param>
    /// <param name="length">The number of samples in a row, which has <c>length / 2 + 1</c> bins.</param>
    /// <param name="destination">Receives the real samples of each row.</param>
    /// <param name="options">The device, the scaling and the engine, or null for the defaults.</param>
    /// <param name="progress">Receives the fraction that is done, which rises and ends at 1.</param>
    /// <param name="cancellationToken">Stops the call after the chunk of work in progress.</param>
    /// <returns>A task that ends when the call no longer uses either memory.</returns>
    /// <exception cref="ArgumentException">
    /// The input is not whole rows, the destination has the wrong length, or the input and the destination overlap.
    /// </exception>
    /// <exception cref="OperationCanceledException">The call was cancelled.</exception>
    public static Task InverseRealRowsAsync(
        ReadOnlyMemory<Complex> input,
        int length,
        Memory<double> destination,
        FftOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        FftProblem.Rows(NativeFamily.Real, length)
            .RunAsync(NativeAction.Inverse, input, destination, options, progress, cancellationToken);

    /// <inheritdoc cref="InverseRealRowsAsync(ReadOnlyMemory{Complex}, int, Memory{double}, FftOptions,
    ///     IProgress{double}, CancellationToken)"/>
    public static Task InverseRealRowsAsync(
        ReadOnlyMemory<ComplexF> input,
        int length,
        Memory<float> destination,
        FftOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        FftProblem.Rows(NativeFamily.Real, length)
            .RunAsync(NativeAction.Inverse, input, destination, options, progress, cancellationToken);
}
