namespace WarpFft;

public sealed partial class Wavelet
{
    /// <summary>The multi-level transform of each channel, as PyWavelets' <c>wavedec</c>.</summary>
    /// <exception cref="ArgumentException">The signal is empty or not whole channels, or does not suit the mode or the levels.</exception>
    public static Decomposition<double> Decompose(ReadOnlySpan<double> signal, Wavelet wavelet, WaveletOptions? options = null) => Decomposed(signal, wavelet, options);

    /// <inheritdoc cref="Decompose(ReadOnlySpan{double}, Wavelet, WaveletOptions)"/>
    public static Decomposition<float> Decompose(ReadOnlySpan<float> signal, Wavelet wavelet, WaveletOptions? options = null) => Decomposed(signal, wavelet, options);

    /// <summary>The multi-level transform of an image, as PyWavelets' <c>wavedec2</c>. Several channels lie one below another.</summary>
    /// <inheritdoc cref="Decompose(ReadOnlySpan{double}, Wavelet, WaveletOptions)" path="/exception"/>
    public static ImageDecomposition<double> Decompose(double[,] image, Wavelet wavelet, WaveletOptions? options = null) => Decomposed(image, wavelet, options);

    /// <inheritdoc cref="Decompose(double[,], Wavelet, WaveletOptions)"/>
    public static ImageDecomposition<float> Decompose(float[,] image, Wavelet wavelet, WaveletOptions? options = null) => Decomposed(image, wavelet, options);

    /// <summary>Decomposes each channel, thresholds its details and reconstructs it. The thresholding is soft BayesShrink unless given.</summary>
    /// <inheritdoc cref="Decompose(ReadOnlySpan{double}, Wavelet, WaveletOptions)" path="/exception"/>
    public static double[] Denoise(ReadOnlySpan<double> signal, Wavelet wavelet, Thresholding? thresholding = null, WaveletOptions? options = null) =>
        Denoised(signal, wavelet, thresholding, options);

    /// <inheritdoc cref="Denoise(ReadOnlySpan{double}, Wavelet, Thresholding, WaveletOptions)"/>
    public static float[] Denoise(ReadOnlySpan<float> signal, Wavelet wavelet, Thresholding? thresholding = null, WaveletOptions? options = null) =>
        Denoised(signal, wavelet, thresholding, options);

    /// <inheritdoc cref="Denoise(ReadOnlySpan{double}, Wavelet, Thresholding, WaveletOptions)"/>
    public static double[,] Denoise(double[,] image, Wavelet wavelet, Thresholding? thresholding = null, WaveletOptions? options = null) =>
        Denoised(image, wavelet, thresholding, options);

    /// <inheritdoc cref="Denoise(ReadOnlySpan{double}, Wavelet, Thresholding, WaveletOptions)"/>
    public static float[,] Denoise(float[,] image, Wavelet wavelet, Thresholding? thresholding = null, WaveletOptions? options = null) =>
        Denoised(image, wavelet, thresholding, options);

    /// <summary>Thresholds any values, as PyWavelets' <c>threshold</c>.</summary>
    /// <exception cref="ArgumentException">There are none, or the threshold is not 0 or more.</exception>
    public static double[] Threshold(ReadOnlySpan<double> values, double threshold, ThresholdMode mode = ThresholdMode.Soft) => Thresholded(values, threshold, mode);

    /// <inheritdoc cref="Threshold(ReadOnlySpan{double}, double, ThresholdMode)"/>
    public static float[] Threshold(ReadOnlySpan<float> values, double threshold, ThresholdMode mode = ThresholdMode.Soft) => Thresholded(values, threshold, mode);

    private static Decomposition<T> Decomposed<T>(ReadOnlySpan<T> signal, Wavelet wavelet, WaveletOptions? options)
        where T : unmanaged
    {
        using var plan = WaveletPlan<T>.Once(signal, wavelet, options);
        return new(plan, signal, wavelet, options);
    }

    private static unsafe ImageDecomposition<T> Decomposed<T>(T[,] image, Wavelet wavelet, WaveletOptions? options)
        where T : unmanaged
    {
        using var plan = WaveletPlan<T>.Once(image, wavelet, options);
        fixed (T* pixels = image)
        {
            return new(plan, new ReadOnlySpan<T>(pixels, image.Length), wavelet, options);
        }
    }

    private static T[] Denoised<T>(ReadOnlySpan<T> signal, Wavelet wavelet, Thresholding? thresholding, WaveletOptions? options)
        where T : unmanaged
    {
        using var plan = WaveletPlan<T>.Once(signal, wavelet, options);
        var result = new T[signal.Length];
        plan.Denoise(signal, result, thresholding);
        return result;
    }

    private static unsafe T[,] Denoised<T>(T[,] image, Wavelet wavelet, Thresholding? thresholding, WaveletOptions? options)
        where T : unmanaged
    {
        using var plan = WaveletPlan<T>.Once(image, wavelet, options);
        var result = new T[image.GetLength(0), image.GetLength(1)];
        fixed (T* from = image, to = result)
        {
            plan.Denoise(new ReadOnlySpan<T>(from, image.Length), new Span<T>(to, result.Length), thresholding);
        }

        return result;
    }

    /// <summary>With no levels, the native library thresholds the signal itself.</summary>
    private static T[] Thresholded<T>(ReadOnlySpan<T> values, double threshold, ThresholdMode mode)
        where T : unmanaged
    {
        using var plan = WaveletPlan<T>.Once(values, "haar", new WaveletOptions { Levels = 0, Device = Device.Cpu });
        var result = new T[values.Length];
        plan.Shrink(values, result, Thresholding.Fixed(threshold, mode));
        return result;
    }
}
