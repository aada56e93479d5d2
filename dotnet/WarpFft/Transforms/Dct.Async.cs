using WarpFft.Interop;

namespace WarpFft;

// Transforms that are planned and run on the thread pool.
public static partial class Dct
{
    /// <summary>Computes the DCT of one row on the thread pool.</summary>
    /// <param name="input">The samples. Do not change them until the task ends.</param>
    /// <param name="type">The type of the transform, from 1 to 4.</param>
    /// <param name="options">The device, the scaling and the engine, or null for the defaults.</param>
    /// <param name="progress">Receives the fraction that is done, which rises and ends at 1.</param>
    /// <param name="cancellationToken">Stops the call after the chunk of work in progress.</param>
    /// <returns>A task whose result is the coefficients.</returns>
    /// <exception cref="ArgumentException">The type is not from 1 to 4, or a length does not fit.</exception>
    /// <exception cref="OperationCanceledException">The call was cancelled.</exception>
    public static Task<double[]> ForwardAsync(
        ReadOnlyMemory<double> input,
        int type = 2,
        FftOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        FftProblem.Row(NativeFamily.Cosine, input.Length, nameof(input), type)
            .RunAsync<double, double>(NativeAction.Forward, input, options, progress, cancellationToken);

    /// <inheritdoc cref="ForwardAsync(ReadOnlyMemory{double}, int, FftOptions, IProgress{double}, CancellationToken)"/>
    public static Task<float[]> ForwardAsync(
        ReadOnlyMemory<float> input,
        int type = 2,
        FftOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        FftProblem.Row(NativeFamily.Cosine, input.Length, nameof(input), type)
            .RunAsync<float, float>(NativeAction.Forward, input, options, progress, cancellationToken);

    /// <summary>Computes the DCT of each array in the input on the thread pool.</summary>
    /// <param name="input">One or more whole arrays of samples.</param>
    /// <param name="shape">The dimensions of one array, and the axes to transform.</param>
    /// <param name="destination">Receives the coefficients. It may be the input.</param>
    /// <param name="type">The type of the transform, from 1 to 4.</param>
    /// <param name="options">The device, the scaling and the engine, or null for the defaults.</param>
    /// <param name="progress">Receives the fraction that is done, which rises and ends at 1.</param>
    /// <param name="cancellationToken">Stops the call after the chunk of work in progress.</param>
    /// <returns>A task that ends when the call no longer uses either memory.</returns>
    /// <exception cref="ArgumentException">The type is not from 1 to 4, or a length does not fit.</exception>
    /// <exception cref="OperationCanceledException">The call was cancelled.</exception>
    public static Task ForwardAsync(
        ReadOnlyMemory<double> input,
        FftShape shape,
        Memory<double> destination,
        int type = 2,
        FftOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        FftProblem.Arrays(NativeFamily.Cosine, shape, type)
            .RunAsync(NativeAction.Forward, input, destination, options, progress, cancellationToken);

    /// <inheritdoc cref="ForwardAsync(ReadOnlyMemory{double}, FftShape, Memory{double}, int, FftOptions,
    ///     IProgress{double}, CancellationToken)"/>
    public static Task ForwardAsync(
        ReadOnlyMemory<float> input,
        FftShape shape,
        Memory<float> destination,
        int type = 2,
        FftOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        FftProblem.Arrays(NativeFamily.Cosine, shape, type)
            .RunAsync(NativeAction.Forward, input, destination, options, progress, cancellationToken);

    /// <summary>Computes the inverse DCT of one row on the thread pool.</summary>
    /// <param name="input">The coefficients. Do not change them until the task ends.</param>
    /// <param name="type">The type of the transform, from 1 to 4.</param>
    /// <param name="options">The device, the scaling and the engine, or null for the defaults.</param>
    /// <param name="progress">Receives the fraction that is done, which rises and ends at 1.</param>
    /// <param name="cancellationToken">Stops the call after the chunk of work in progress.</param>
    /// <returns>A task whose result is the samples.</returns>
    /// <exception cref="ArgumentException">The type is not from 1 to 4, or a length does not fit.</exception>
    /// <exception cref="OperationCanceledException">The call was cancelled.</exception>
    public static Task<double[]> InverseAsync(
        ReadOnlyMemory<double> input,
        int type = 2,
        FftOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        FftProblem.Row(NativeFamily.Cosine, input.Length, nameof(input), type)
            .RunAsync<double, double>(NativeAction.Inverse, input, options, progress, cancellationToken);

    /// <inheritdoc cref="InverseAsync(ReadOnlyMemory{double}, int, FftOptions, IProgress{double}, CancellationToken)"/>
    public static Task<float[]> InverseAsync(
        ReadOnlyMemory<float> input,
        int type = 2,
        FftOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        FftProblem.Row(NativeFamily.Cosine, input.Length, nameof(input), type)
            .RunAsync<float, float>(NativeAction.Inverse, input, options, progress, cancellationToken);

    /// <summary>Computes the inverse DCT of each array in the input on the thread pool.</summary>
    /// <param name="input">One or more whole arrays of coefficients.</param>
    /// <param name="shape">The dimensions of one array, and the axes to transform.</param>
    /// <param name="destination">Receives the samples. It may be the input.</param>
    /// <param name="type">The type of the transform, from 1 to 4.</param>
    /// <param name="options">The device, the scaling and the engine, or null for the defaults.</param>
    /// <param name="progress">Receives the fraction that is done, which rises and ends at 1.</param>
    /// <param name="cancellationToken">Stops the call after the chunk of work in progress.</param>
    /// <returns>A task that ends when the call no longer uses either memory.</returns>
    /// <exception cref="ArgumentException">The type is not from 1 to 4, or a length does not fit.</exception>
    /// <exception cref="OperationCanceledException">The call was cancelled.</exception>
    public static Task InverseAsync(
        ReadOnlyMemory<double> input,
        FftShape shape,
        Memory<double> destination,
        int type = 2,
        FftOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        FftProblem.Arrays(NativeFamily.Cosine, shape, type)
            .RunAsync(NativeAction.Inverse, input, destination, options, progress, cancellationToken);

    /// <inheritdoc cref="InverseAsync(ReadOnlyMemory{double}, FftShape, Memory{double}, int, FftOptions,
    ///     IProgress{double}, CancellationToken)"/>
    public static Task InverseAsync(
        ReadOnlyMemory<float> input,
        FftShape shape,
        Memory<float> destination,
        int type = 2,
        FftOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        FftProblem.Arrays(NativeFamily.Cosine, shape, type)
            .RunAsync(NativeAction.Inverse, input, destination, options, progress, cancellationToken);
}
