using System.Numerics;

namespace WarpFft;

// Operations whose result is a signal.
public static partial class Signal
{
    /// <summary>y[n] = sum filter[k] signal[n - k], as SciPy's <c>fftconvolve</c>. A long signal goes by overlap-save.</summary>
    /// <exception cref="ArgumentException">The signal or the filter is empty.</exception>
    public static double[] Convolve(ReadOnlySpan<double> signal, ReadOnlySpan<double> filter, ConvolutionOptions? options = null) =>
        OneCall.Double.Filter(SignalOperation.Convolution, signal, filter, options);

    /// <inheritdoc cref="Convolve(ReadOnlySpan{double}, ReadOnlySpan{double}, ConvolutionOptions)"/>
    public static float[] Convolve(ReadOnlySpan<float> signal, ReadOnlySpan<float> filter, ConvolutionOptions? options = null) =>
        OneCall.Single.Filter(SignalOperation.Convolution, signal, filter, options);

    /// <inheritdoc cref="Convolve(ReadOnlySpan{double}, ReadOnlySpan{double}, ConvolutionOptions)"/>
    public static Complex[] Convolve(ReadOnlySpan<Complex> signal, ReadOnlySpan<Complex> filter, ConvolutionOptions? options = null) =>
        OneCall.Complex.Filter(SignalOperation.Convolution, signal, filter, options);

    /// <inheritdoc cref="Convolve(ReadOnlySpan{double}, ReadOnlySpan{double}, ConvolutionOptions)"/>
    public static ComplexF[] Convolve(ReadOnlySpan<ComplexF> signal, ReadOnlySpan<ComplexF> filter, ConvolutionOptions? options = null) =>
        OneCall.ComplexF.Filter(SignalOperation.Convolution, signal, filter, options);

    /// <summary>The 2-D convolution. Several channels are images one below another.</summary>
    /// <exception cref="ArgumentException">Either is empty, or in valid mode neither is as large as the other along both axes.</exception>
    public static double[,] Convolve(double[,] image, double[,] filter, ConvolutionOptions? options = null) =>
        OneCall.Double.Filter(SignalOperation.Convolution, image, filter, options);

    /// <inheritdoc cref="Convolve(double[,], double[,], ConvolutionOptions)"/>
    public static float[,] Convolve(float[,] image, float[,] filter, ConvolutionOptions? options = null) =>
        OneCall.Single.Filter(SignalOperation.Convolution, image, filter, options);

    /// <inheritdoc cref="Convolve(double[,], double[,], ConvolutionOptions)"/>
    public static Complex[,] Convolve(Complex[,] image, Complex[,] filter, ConvolutionOptions? options = null) =>
        OneCall.Complex.Filter(SignalOperation.Convolution, image, filter, options);

    /// <inheritdoc cref="Convolve(double[,], double[,], ConvolutionOptions)"/>
    public static ComplexF[,] Convolve(ComplexF[,] image, ComplexF[,] filter, ConvolutionOptions? options = null) =>
        OneCall.ComplexF.Filter(SignalOperation.Convolution, image, filter, options);

    /// <summary>y[lag] = sum signal[k + lag] conj(filter[k]), as SciPy's <c>correlate</c>. The full result starts at lag 1 - taps.</summary>
    /// <exception cref="ArgumentException">The signal or the filter is empty.</exception>
    public static double[] Correlate(ReadOnlySpan<double> signal, ReadOnlySpan<double> filter, ConvolutionOptions? options = null) =>
        OneCall.Double.Filter(SignalOperation.Correlation, signal, filter, options);

    /// <inheritdoc cref="Correlate(ReadOnlySpan{double}, ReadOnlySpan{double}, ConvolutionOptions)"/>
    public static float[] Correlate(ReadOnlySpan<float> signal, ReadOnlySpan<float> filter, ConvolutionOptions? options = null) =>
        OneCall.Single.Filter(SignalOperation.Correlation, signal, filter, options);

    /// <inheritdoc cref="Correlate(ReadOnlySpan{double}, ReadOnlySpan{double}, ConvolutionOptions)"/>
    public static Complex[] Correlate(ReadOnlySpan<Complex> signal, ReadOnlySpan<Complex> filter, ConvolutionOptions? options = null) =>
        OneCall.Complex.Filter(SignalOperation.Correlation, signal, filter, options);

    /// <inheritdoc cref="Correlate(ReadOnlySpan{double}, ReadOnlySpan{double}, ConvolutionOptions)"/>
    public static ComplexF[] Correlate(ReadOnlySpan<ComplexF> signal, ReadOnlySpan<ComplexF> filter, ConvolutionOptions? options = null) =>
        OneCall.ComplexF.Filter(SignalOperation.Correlation, signal, filter, options);

    /// <summary>The 2-D correlation. Several channels are images one below another.</summary>
    /// <exception cref="ArgumentException">Either is empty, or in valid mode neither is as large as the other along both axes.</exception>
    public static double[,] Correlate(double[,] image, double[,] filter, ConvolutionOptions? options = null) =>
        OneCall.Double.Filter(SignalOperation.Correlation, image, filter, options);

    /// <inheritdoc cref="Correlate(double[,], double[,], ConvolutionOptions)"/>
    public static float[,] Correlate(float[,] image, float[,] filter, ConvolutionOptions? options = null) =>
        OneCall.Single.Filter(SignalOperation.Correlation, image, filter, options);

    /// <inheritdoc cref="Correlate(double[,], double[,], ConvolutionOptions)"/>
    public static Complex[,] Correlate(Complex[,] image, Complex[,] filter, ConvolutionOptions? options = null) =>
        OneCall.Complex.Filter(SignalOperation.Correlation, image, filter, options);

    /// <inheritdoc cref="Correlate(double[,], double[,], ConvolutionOptions)"/>
    public static ComplexF[,] Correlate(ComplexF[,] image, ComplexF[,] filter, ConvolutionOptions? options = null) =>
        OneCall.ComplexF.Filter(SignalOperation.Correlation, image, filter, options);

    /// <summary>The analytic signal, as SciPy's <c>hilbert</c>: the signal plus i times its Hilbert transform.</summary>
    /// <exception cref="ArgumentException">The signal is empty.</exception>
    public static Complex[] Hilbert(ReadOnlySpan<double> signal, SignalOptions? options = null) =>
        OneCall.Double.Hilbert(signal, options);

    /// <inheritdoc cref="Hilbert(ReadOnlySpan{double}, SignalOptions)"/>
    public static ComplexF[] Hilbert(ReadOnlySpan<float> signal, SignalOptions? options = null) =>
        OneCall.Single.Hilbert(signal, options);

    /// <summary>The same period in <paramref name="newLength"/> samples, by cutting or padding its spectrum, as SciPy's <c>resample</c>.</summary>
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
