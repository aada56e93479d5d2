using System.Numerics;
using WarpFft.Interop;

namespace WarpFft;

// Operations whose result is a signal.
public static partial class Signal
{
    /// <summary>
    /// Computes a convolution, y[n] = sum of filter[k] signal[n - k], as SciPy's <c>fftconvolve</c>. A long signal is
    /// filtered by overlap-save.
    /// </summary>
    /// <param name="signal">The samples of every channel.</param>
    /// <param name="filter">The filter's taps.</param>
    /// <param name="options">The mode, the channels and the device, or null for the defaults.</param>
    /// <returns>The convolution of each channel.</returns>
    /// <exception cref="ArgumentException">The signal or the filter is empty.</exception>
    public static double[] Convolve(
        ReadOnlySpan<double> signal, ReadOnlySpan<double> filter, ConvolutionOptions? options = null) =>
        OneCall.Double.Filter(NativeSignalOperation.Convolution, signal, filter, options);

    /// <inheritdoc cref="Convolve(ReadOnlySpan{double}, ReadOnlySpan{double}, ConvolutionOptions)"/>
    public static float[] Convolve(
        ReadOnlySpan<float> signal, ReadOnlySpan<float> filter, ConvolutionOptions? options = null) =>
        OneCall.Single.Filter(NativeSignalOperation.Convolution, signal, filter, options);

    /// <inheritdoc cref="Convolve(ReadOnlySpan{double}, ReadOnlySpan{double}, ConvolutionOptions)"/>
    public static Complex[] Convolve(
        ReadOnlySpan<Complex> signal, ReadOnlySpan<Complex> filter, ConvolutionOptions? options = null) =>
        OneCall.Complex.Filter(NativeSignalOperation.Convolution, signal, filter, options);

    /// <inheritdoc cref="Convolve(ReadOnlySpan{double}, ReadOnlySpan{double}, ConvolutionOptions)"/>
    public static ComplexF[] Convolve(
        ReadOnlySpan<ComplexF> signal, ReadOnlySpan<ComplexF> filter, ConvolutionOptions? options = null) =>
        OneCall.ComplexF.Filter(NativeSignalOperation.Convolution, signal, filter, options);

    /// <summary>Computes the 2-D convolution of an image with a filter.</summary>
    /// <param name="image">
    /// The pixels. Several channels are stacked vertically or, if interleaved, alternate along each row.
    /// </param>
    /// <param name="filter">The filter's taps.</param>
    /// <param name="options">The mode, the channels and the device, or null for the defaults.</param>
    /// <returns>The convolution of each channel, in the image's layout.</returns>
    /// <exception cref="ArgumentException">
    /// An array is null or empty, or in valid mode neither is as large as the other along both axes.
    /// </exception>
    public static double[,] Convolve(double[,] image, double[,] filter, ConvolutionOptions? options = null) =>
        OneCall.Double.Filter(NativeSignalOperation.Convolution, image, filter, options);

    /// <inheritdoc cref="Convolve(double[,], double[,], ConvolutionOptions)"/>
    public static float[,] Convolve(float[,] image, float[,] filter, ConvolutionOptions? options = null) =>
        OneCall.Single.Filter(NativeSignalOperation.Convolution, image, filter, options);

    /// <inheritdoc cref="Convolve(double[,], double[,], ConvolutionOptions)"/>
    public static Complex[,] Convolve(Complex[,] image, Complex[,] filter, ConvolutionOptions? options = null) =>
        OneCall.Complex.Filter(NativeSignalOperation.Convolution, image, filter, options);

    /// <inheritdoc cref="Convolve(double[,], double[,], ConvolutionOptions)"/>
    public static ComplexF[,] Convolve(ComplexF[,] image, ComplexF[,] filter, ConvolutionOptions? options = null) =>
        OneCall.ComplexF.Filter(NativeSignalOperation.Convolution, image, filter, options);

    /// <summary>
    /// Computes a cross-correlation, y[lag] = sum of signal[k + lag] conj(filter[k]), as SciPy's <c>correlate</c>. The
    /// full result starts at lag 1 - taps.
    /// </summary>
    /// <param name="signal">The samples of every channel.</param>
    /// <param name="filter">The filter's taps.</param>
    /// <param name="options">The mode, the channels and the device, or null for the defaults.</param>
    /// <returns>The correlation of each channel.</returns>
    /// <exception cref="ArgumentException">The signal or the filter is empty.</exception>
    public static double[] Correlate(
        ReadOnlySpan<double> signal, ReadOnlySpan<double> filter, ConvolutionOptions? options = null) =>
        OneCall.Double.Filter(NativeSignalOperation.Correlation, signal, filter, options);

    /// <inheritdoc cref="Correlate(ReadOnlySpan{double}, ReadOnlySpan{double}, ConvolutionOptions)"/>
    public static float[] Correlate(
        ReadOnlySpan<float> signal, ReadOnlySpan<float> filter, ConvolutionOptions? options = null) =>
        OneCall.Single.Filter(NativeSignalOperation.Correlation, signal, filter, options);

    /// <inheritdoc cref="Correlate(ReadOnlySpan{double}, ReadOnlySpan{double}, ConvolutionOptions)"/>
    public static Complex[] Correlate(
        ReadOnlySpan<Complex> signal, ReadOnlySpan<Complex> filter, ConvolutionOptions? options = null) =>
        OneCall.Complex.Filter(NativeSignalOperation.Correlation, signal, filter, options);

    /// <inheritdoc cref="Correlate(ReadOnlySpan{double}, ReadOnlySpan{double}, ConvolutionOptions)"/>
    public static ComplexF[] Correlate(
        ReadOnlySpan<ComplexF> signal, ReadOnlySpan<ComplexF> filter, ConvolutionOptions? options = null) =>
        OneCall.ComplexF.Filter(NativeSignalOperation.Correlation, signal, filter, options);

    /// <summary>Computes the 2-D correlation of an image with a filter.</summary>
    /// <param name="image">
    /// The pixels. Several channels are stacked vertically or, if interleaved, alternate along each row.
    /// </param>
    /// <param name="filter">The filter's taps.</param>
    /// <param name="options">The mode, the channels and the device, or null for the defaults.</param>
    /// <returns>The correlation of each channel, in the image's layout.</returns>
    /// <exception cref="ArgumentException">
    /// An array is null or empty, or in valid mode neither is as large as the other along both axes.
    /// </exception>
    public static double[,] Correlate(double[,] image, double[,] filter, ConvolutionOptions? options = null) =>
        OneCall.Double.Filter(NativeSignalOperation.Correlation, image, filter, options);

    /// <inheritdoc cref="Correlate(double[,], double[,], ConvolutionOptions)"/>
    public static float[,] Correlate(float[,] image, float[,] filter, ConvolutionOptions? options = null) =>
        OneCall.Single.Filter(NativeSignalOperation.Correlation, image, filter, options);

    /// <inheritdoc cref="Correlate(double[,], double[,], ConvolutionOptions)"/>
    public static Complex[,] Correlate(Complex[,] image, Complex[,] filter, ConvolutionOptions? options = null) =>
        OneCall.Complex.Filter(NativeSignalOperation.Correlation, image, filter, options);

    /// <inheritdoc cref="Correlate(double[,], double[,], ConvolutionOptions)"/>
    public static ComplexF[,] Correlate(ComplexF[,] image, ComplexF[,] filter, ConvolutionOptions? options = null) =>
        OneCall.ComplexF.Filter(NativeSignalOperation.Correlation, image, filter, options);

    /// <summary>
    /// Computes the analytic signal, as SciPy's <c>hilbert</c>: the signal plus i times its Hilbert transform.
    /// </summary>
    /// <param name="signal">The samples of every channel.</param>
    /// <param name="options">The channels and the device, or null for the defaults.</param>
    /// <returns>The analytic signal of each channel.</returns>
    /// <exception cref="ArgumentException">The signal is empty.</exception>
    public static Complex[] Hilbert(ReadOnlySpan<double> signal, SignalOptions? options = null) =>
        OneCall.Double.Hilbert(signal, options);

    /// <inheritdoc cref="Hilbert(ReadOnlySpan{double}, SignalOptions)"/>
    public static ComplexF[] Hilbert(ReadOnlySpan<float> signal, SignalOptions? options = null) =>
        OneCall.Single.Hilbert(signal, options);

    /// <summary>
    /// Computes a resampled signal by truncating or zero-padding its spectrum, as SciPy's <c>resample</c>. The signal
    /// is treated as periodic.
    /// </summary>
    /// <param name="signal">The samples of every channel.</param>
    /// <param name="newLength">The number of samples in each channel of the result.</param>
    /// <param name="options">The channels and the device, or null for the defaults.</param>
    /// <returns>The resampled channels.</returns>
    /// <exception cref="ArgumentException">The signal is empty, or the new length is below 1.</exception>
    public static double[] Resample(ReadOnlySpan<double> signal, int newLength, SignalOptions? options = null) =>
        OneCall.Double.Resample(signal, newLength, options);

    /// <inheritdoc cref="Resample(ReadOnlySpan{double}, int, SignalOptions)"/>
    public static float[] Resample(ReadOnlySpan<float> signal, int newLength, SignalOptions? options = null) =>
        OneCall.Single.Resample(signal, newLength, options);

    /// <inheritdoc cref="Resample(ReadOnlySpan{double}, int, SignalOptions)"/>
    public static Complex[] Resample(ReadOnlySpan<Complex> signal, int newLength, SignalOptions? options = null) =>
        OneCall.Complex.Resample(signal, newLength, options);

    /// <inheritdoc cref="Resample(ReadOnlySpan{double}, int, SignalOptions)"/>
    public static ComplexF[] Resample(ReadOnlySpan<ComplexF> signal, int newLength, SignalOptions? options = null) =>
        OneCall.ComplexF.Resample(signal, newLength, options);
}
