using WarpFft.Interop;

namespace WarpFft;

// The one-call wavelet transforms.
public sealed partial class Wavelet
{
    /// <summary>Computes the multi-level transform of each channel, as PyWavelets' <c>wavedec</c>.</summary>
    /// <param name="signal">The samples of each channel, one channel after another.</param>
    /// <param name="wavelet">The wavelet, or its name.</param>
    /// <param name="options">The mode, the levels, the channels and the device, or null for the defaults.</param>
    /// <returns>The coefficients.</returns>
    /// <exception cref="ArgumentException">
    /// The input is empty or not whole channels, or does not suit the mode or the levels.
    /// </exception>
    public static Decomposition<double> Decompose(
        ReadOnlySpan<double> signal, Wavelet wavelet, WaveletOptions? options = null) =>
        DecomposeSignal(signal, wavelet, options);

    /// <inheritdoc cref="Decompose(ReadOnlySpan{double}, Wavelet, WaveletOptions)"/>
    public static Decomposition<float> Decompose(
        ReadOnlySpan<float> signal, Wavelet wavelet, WaveletOptions? options = null) =>
        DecomposeSignal(signal, wavelet, options);

    /// <summary>Computes the multi-level transform of an image, as PyWavelets' <c>wavedec2</c>.</summary>
    /// <param name="image">The pixels. Several channels are stacked vertically.</param>
    /// <param name="wavelet">The wavelet, or its name.</param>
    /// <param name="options">The mode, the levels, the channels and the device, or null for the defaults.</param>
    /// <returns>The coefficients.</returns>
    /// <exception cref="ArgumentException">
    /// The input is empty or not whole channels, or does not suit the mode or the levels.
    /// </exception>
    public static ImageDecomposition<double> Decompose(
        double[,] image, Wavelet wavelet, WaveletOptions? options = null) =>
        DecomposeImage(image, wavelet, options);

    /// <inheritdoc cref="Decompose(double[,], Wavelet, WaveletOptions)"/>
    public static ImageDecomposition<float> Decompose(
        float[,] image, Wavelet wavelet, WaveletOptions? options = null) =>
        DecomposeImage(image, wavelet, options);

    /// <summary>Computes the multi-level transform of each channel on the thread pool.</summary>
    /// <param name="signal">The samples of each channel, one channel after another.</param>
    /// <param name="wavelet">The wavelet, or its name.</param>
    /// <param name="options">The mode, the levels, the channels and the device, or null for the defaults.</param>
    /// <param name="progress">Receives the fraction that is done, which rises and ends at 1.</param>
    /// <param name="cancellationToken">Stops the call after the chunk of work in progress.</param>
    /// <returns>A task whose result is the coefficients. Do not change the signal until it ends.</returns>
    /// <exception cref="ArgumentException">
    /// The input is empty or not whole channels, or does not suit the mode or the levels.
    /// </exception>
    /// <exception cref="OperationCanceledException">The call was cancelled.</exception>
    public static Task<Decomposition<double>> DecomposeAsync(
        ReadOnlyMemory<double> signal,
        Wavelet wavelet,
        WaveletOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        DecomposeSignalAsync(signal, wavelet, options, progress, cancellationToken);

    /// <inheritdoc cref="DecomposeAsync(ReadOnlyMemory{double}, Wavelet, WaveletOptions, IProgress{double},
    ///     CancellationToken)"/>
    public static Task<Decomposition<float>> DecomposeAsync(
        ReadOnlyMemory<float> signal,
        Wavelet wavelet,
        WaveletOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        DecomposeSignalAsync(signal, wavelet, options, progress, cancellationToken);

    /// <summary>Decomposes each channel, thresholds its details, and reconstructs it.</summary>
    /// <param name="signal">The samples of each channel, one channel after another.</param>
    /// <param name="wavelet">The wavelet, or its name.</param>
    /// <param name="thresholding">The thresholding rule, or null for soft BayesShrink.</param>
    /// <param name="options">The mode, the levels, the channels and the device, or null for the defaults.</param>
    /// <returns>The denoised channels.</returns>
    /// <exception cref="ArgumentException">
    /// The input is empty or not whole channels, or does not suit the mode or the levels.
    /// </exception>
    public static double[] Denoise(
        ReadOnlySpan<double> signal,
        Wavelet wavelet,
        Thresholding? thresholding = null,
        WaveletOptions? options = null) =>
        DenoiseSignal(signal, wavelet, thresholding, options);

    /// <inheritdoc cref="Denoise(ReadOnlySpan{double}, Wavelet, Thresholding, WaveletOptions)"/>
    public static float[] Denoise(
        ReadOnlySpan<float> signal,
        Wavelet wavelet,
        Thresholding? thresholding = null,
        WaveletOptions? options = null) =>
        DenoiseSignal(signal, wavelet, thresholding, options);

    /// <summary>Decomposes an image, thresholds its details, and reconstructs it.</summary>
    /// <param name="image">The pixels. Several channels are stacked vertically.</param>
    /// <param name="wavelet">The wavelet, or its name.</param>
    /// <param name="thresholding">The thresholding rule, or null for soft BayesShrink.</param>
    /// <param name="options">The mode, the levels, the channels and the device, or null for the defaults.</param>
    /// <returns>The denoised image.</returns>
    /// <exception cref="ArgumentException">
    /// The input is empty or not whole channels, or does not suit the mode or the levels.
    /// </exception>
    public static double[,] Denoise(
        double[,] image, Wavelet wavelet, Thresholding? thresholding = null, WaveletOptions? options = null) =>
        DenoiseImage(image, wavelet, thresholding, options);

    /// <inheritdoc cref="Denoise(double[,], Wavelet, Thresholding, WaveletOptions)"/>
    public static float[,] Denoise(
        float[,] image, Wavelet wavelet, Thresholding? thresholding = null, WaveletOptions? options = null) =>
        DenoiseImage(image, wavelet, thresholding, options);

    /// <summary>Denoises each channel on the thread pool.</summary>
    /// <param name="signal">The samples of each channel, one channel after another.</param>
    /// <param name="wavelet">The wavelet, or its name.</param>
    /// <param name="thresholding">The thresholding rule, or null for soft BayesShrink.</param>
    /// <param name="options">The mode, the levels, the channels and the device, or null for the defaults.</param>
    /// <param name="progress">Receives the fraction that is done, which rises and ends at 1.</param>
    /// <param name="cancellationToken">Stops the call after the chunk of work in progress.</param>
    /// <returns>A task whose result is the denoised channels. Do not change the signal until it ends.</returns>
    /// <exception cref="ArgumentException">
    /// The input is empty or not whole channels, or does not suit the mode or the levels.
    /// </exception>
    /// <exception cref="OperationCanceledException">The call was cancelled.</exception>
    public static Task<double[]> DenoiseAsync(
        ReadOnlyMemory<double> signal,
        Wavelet wavelet,
        Thresholding? thresholding = null,
        WaveletOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        DenoiseSignalAsync(signal, wavelet, thresholding, options, progress, cancellationToken);

    /// <inheritdoc cref="DenoiseAsync(ReadOnlyMemory{double}, Wavelet, Thresholding, WaveletOptions,
    ///     IProgress{double}, CancellationToken)"/>
    public static Task<float[]> DenoiseAsync(
        ReadOnlyMemory<float> signal,
        Wavelet wavelet,
        Thresholding? thresholding = null,
        WaveletOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        DenoiseSignalAsync(signal, wavelet, thresholding, options, progress, cancellationToken);

    /// <summary>Thresholds any values, as PyWavelets' <c>threshold</c>.</summary>
    /// <param name="values">The values, which are not changed.</param>
    /// <param name="threshold">The magnitude below which a value becomes 0.</param>
    /// <param name="mode">What happens to the other values.</param>
    /// <returns>The thresholded values.</returns>
    /// <exception cref="ArgumentException">There are no values, or the threshold is negative or NaN.</exception>
    public static double[] Threshold(
        ReadOnlySpan<double> values, double threshold, ThresholdMode mode = ThresholdMode.Soft) =>
        ThresholdValues(values, Thresholding.Fixed(threshold, mode));

    /// <inheritdoc cref="Threshold(ReadOnlySpan{double}, double, ThresholdMode)"/>
    public static float[] Threshold(
        ReadOnlySpan<float> values, double threshold, ThresholdMode mode = ThresholdMode.Soft) =>
        ThresholdValues(values, Thresholding.Fixed(threshold, mode));

    private static Decomposition<T> DecomposeSignal<T>(
        ReadOnlySpan<T> signal, Wavelet wavelet, WaveletOptions? options, IntPtr progressState = default)
        where T : unmanaged
    {
        using WaveletPlan<T> plan = PlanSignal(signal, wavelet, options);
        var decomposition = new Decomposition<T>(plan.Layout, wavelet, options);
        plan.Run(
            new PlanCall { action = NativeAction.Forward, progress = progressState }, signal, decomposition.Values);
        return decomposition;
    }

    private static Task<Decomposition<T>> DecomposeSignalAsync<T>(
        ReadOnlyMemory<T> signal,
        Wavelet wavelet,
        WaveletOptions? options,
        IProgress<double>? progress,
        CancellationToken cancellationToken)
        where T : unmanaged
    {
        Decomposition<T> Work(WaveletOptions? copy, IntPtr state) => DecomposeSignal(signal.Span, wavelet, copy, state);
        return AsyncCall.RunFunction(Work, options, [signal.Pin], progress, cancellationToken);
    }

    private static unsafe ImageDecomposition<T> DecomposeImage<T>(T[,] image, Wavelet wavelet, WaveletOptions? options)
        where T : unmanaged
    {
        using WaveletPlan<T> plan = PlanImage(image, wavelet, options);
        var decomposition = new ImageDecomposition<T>(plan.Layout, wavelet, options);
        fixed (T* pixels = image)
        {
            plan.Forward(new ReadOnlySpan<T>(pixels, image.Length), decomposition.Values);
        }

        return decomposition;
    }

    private static T[] DenoiseSignal<T>(
        ReadOnlySpan<T> signal,
        Wavelet wavelet,
        Thresholding? thresholding,
        WaveletOptions? options,
        IntPtr progressState = default)
        where T : unmanaged
    {
        using WaveletPlan<T> plan = PlanSignal(signal, wavelet, options);
        var result = new T[signal.Length];
        plan.Run(
            Thresholding.ToCall(thresholding, NativeAction.Denoise) with { progress = progressState }, signal, result);
        return result;
    }

    private static Task<T[]> DenoiseSignalAsync<T>(
        ReadOnlyMemory<T> signal,
        Wavelet wavelet,
        Thresholding? thresholding,
        WaveletOptions? options,
        IProgress<double>? progress,
        CancellationToken cancellationToken)
        where T : unmanaged
    {
        T[] Work(WaveletOptions? copy, IntPtr state) => DenoiseSignal(signal.Span, wavelet, thresholding, copy, state);
        return AsyncCall.RunFunction(Work, options, [signal.Pin], progress, cancellationToken);
    }

    private static unsafe T[,] DenoiseImage<T>(
        T[,] image, Wavelet wavelet, Thresholding? thresholding, WaveletOptions? options)
        where T : unmanaged
    {
        using WaveletPlan<T> plan = PlanImage(image, wavelet, options);
        var result = new T[image.GetLength(0), image.GetLength(1)];
        fixed (T* pixels = image, resultStart = result)
        {
            plan.Denoise(
                new ReadOnlySpan<T>(pixels, image.Length), new Span<T>(resultStart, result.Length), thresholding);
        }

        return result;
    }

    /// <summary>Uses a plan with no levels, whose native Threshold action applies to the signal itself.</summary>
    private static T[] ThresholdValues<T>(ReadOnlySpan<T> values, Thresholding thresholding)
        where T : unmanaged
    {
        var options = new WaveletOptions { Levels = 0, Device = Device.Cpu };
        using WaveletPlan<T> plan = PlanSignal(values, "haar", options, nameof(values));
        var result = new T[values.Length];
        plan.Run(Thresholding.ToCall(thresholding, NativeAction.Threshold), values, result);
        return result;
    }

    private static WaveletPlan<T> PlanSignal<T>(
        ReadOnlySpan<T> signal, Wavelet wavelet, WaveletOptions? options, string parameter = "signal")
        where T : unmanaged
    {
        int length = Require.ChannelLength(signal.Length, options?.Channels ?? 1, parameter);
        return new(rows: null, length, wavelet, options, NativeUsage.OneCall, ParameterNames.SizedBy(parameter));
    }

    private static WaveletPlan<T> PlanImage<T>(T[,] image, Wavelet wavelet, WaveletOptions? options)
        where T : unmanaged
    {
        Require.NotNull(image, nameof(image));
        int rows = Require.ChannelLength(image.GetLength(0), options?.Channels ?? 1, nameof(image), "rows");
        return new(
            rows, image.GetLength(1), wavelet, options, NativeUsage.OneCall, ParameterNames.SizedBy(nameof(image)));
    }
}
