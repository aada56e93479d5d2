using System.Numerics;
using System.Runtime.CompilerServices;

namespace WarpFft;

// Polyphase resampling.
public static partial class Signal
{
    /// <summary>
    /// Changes the sample rate by a polyphase filter, as SciPy's <c>resample_poly</c>. The result has no delay, and the
    /// signal counts as zero beyond its ends.
    /// </summary>
    /// <param name="signal">The samples of every channel. A <see cref="short"/> is divided by 32,768.</param>
    /// <param name="up">The new rate, or the numerator of the ratio.</param>
    /// <param name="down">The old rate, or the denominator of the ratio.</param>
    /// <param name="options">The channels and the device, or null for the defaults.</param>
    /// <returns>The resampled channels, each with N up / down samples, rounded up.</returns>
    /// <exception cref="ArgumentException">
    /// The signal is empty, a factor is below 1, or in lowest terms a factor is above 400,000.
    /// </exception>
    public static double[] ResamplePoly(ReadOnlySpan<double> signal, int up, int down, SignalOptions? options = null) =>
        OneCall.Double.ResamplePoly(signal, up, down, options);

    /// <inheritdoc cref="ResamplePoly(ReadOnlySpan{double}, int, int, SignalOptions)"/>
    public static float[] ResamplePoly(ReadOnlySpan<float> signal, int up, int down, SignalOptions? options = null) =>
        OneCall.Single.ResamplePoly(signal, up, down, options);

    /// <inheritdoc cref="ResamplePoly(ReadOnlySpan{double}, int, int, SignalOptions)"/>
    [OverloadResolutionPriority(-1)]
    public static float[] ResamplePoly(ReadOnlySpan<short> signal, int up, int down, SignalOptions? options = null) =>
        OneCall.Single.ResamplePoly(signal, up, down, options);

    /// <inheritdoc cref="ResamplePoly(ReadOnlySpan{double}, int, int, SignalOptions)"/>
    public static Complex[] ResamplePoly(
        ReadOnlySpan<Complex> signal, int up, int down, SignalOptions? options = null) =>
        OneCall.Complex.ResamplePoly(signal, up, down, options);

    /// <inheritdoc cref="ResamplePoly(ReadOnlySpan{double}, int, int, SignalOptions)"/>
    public static ComplexF[] ResamplePoly(
        ReadOnlySpan<ComplexF> signal, int up, int down, SignalOptions? options = null) =>
        OneCall.ComplexF.ResamplePoly(signal, up, down, options);

    /// <summary>Changes the sample rate by a polyphase filter on the thread pool.</summary>
    /// <param name="signal">The samples of every channel. A <see cref="short"/> is divided by 32,768.</param>
    /// <param name="up">The new rate, or the numerator of the ratio.</param>
    /// <param name="down">The old rate, or the denominator of the ratio.</param>
    /// <param name="options">The channels and the device, or null for the defaults.</param>
    /// <param name="progress">Receives the fraction that is done, which rises and ends at 1.</param>
    /// <param name="cancellationToken">Stops the call after the chunk of work in progress.</param>
    /// <returns>A task whose result is the resampled channels, each with N up / down samples, rounded up.</returns>
    /// <exception cref="ArgumentException">
    /// The signal is empty, a factor is below 1, or in lowest terms a factor is above 400,000.
    /// </exception>
    /// <exception cref="OperationCanceledException">The call was cancelled.</exception>
    public static Task<double[]> ResamplePolyAsync(
        ReadOnlyMemory<double> signal,
        int up,
        int down,
        SignalOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.Double.ResamplePolyAsync(signal, up, down, options, progress, cancellationToken);

    /// <inheritdoc cref="ResamplePolyAsync(ReadOnlyMemory{double}, int, int, SignalOptions, IProgress{double},
    ///     CancellationToken)"/>
    public static Task<float[]> ResamplePolyAsync(
        ReadOnlyMemory<float> signal,
        int up,
        int down,
        SignalOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.Single.ResamplePolyAsync(signal, up, down, options, progress, cancellationToken);

    /// <inheritdoc cref="ResamplePolyAsync(ReadOnlyMemory{double}, int, int, SignalOptions, IProgress{double},
    ///     CancellationToken)"/>
    public static Task<float[]> ResamplePolyAsync(
        ReadOnlyMemory<short> signal,
        int up,
        int down,
        SignalOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.Single.ResamplePolyAsync(signal, up, down, options, progress, cancellationToken);

    /// <inheritdoc cref="ResamplePolyAsync(ReadOnlyMemory{double}, int, int, SignalOptions, IProgress{double},
    ///     CancellationToken)"/>
    public static Task<Complex[]> ResamplePolyAsync(
        ReadOnlyMemory<Complex> signal,
        int up,
        int down,
        SignalOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.Complex.ResamplePolyAsync(signal, up, down, options, progress, cancellationToken);

    /// <inheritdoc cref="ResamplePolyAsync(ReadOnlyMemory{double}, int, int, SignalOptions, IProgress{double},
    ///     CancellationToken)"/>
    public static Task<ComplexF[]> ResamplePolyAsync(
        ReadOnlyMemory<ComplexF> signal,
        int up,
        int down,
        SignalOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.ComplexF.ResamplePolyAsync(signal, up, down, options, progress, cancellationToken);
}
