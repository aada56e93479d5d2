using System.Numerics;

namespace WarpFft;

// Convolution and correlation over any number of axes.
public static partial class Signal
{
    /// <summary>Convolves arrays of up to 6 axes with a filter that has as many.</summary>
    /// <param name="images">The options' channels, one whole array after another.</param>
    /// <param name="shape">The size and the row stride of an array.</param>
    /// <param name="filter">The filter's taps.</param>
    /// <param name="filterShape">The size and the row stride of the filter.</param>
    /// <param name="options">The mode, the edges, the channels and the device, or null for the defaults.</param>
    /// <returns>The result of each array, with no gaps. The mode gives its dimensions.</returns>
    /// <exception cref="ArgumentException">
    /// A length does not fit its shape, or the shapes or the options contradict each other.
    /// </exception>
    public static double[] Convolve(
        ReadOnlySpan<double> images,
        ImageShape shape,
        ReadOnlySpan<double> filter,
        ImageShape filterShape,
        ConvolutionOptions? options = null) =>
        ArrayConvolution.RunOnce(isCorrelation: false, images, shape, filter, filterShape, options);

    /// <inheritdoc cref="Convolve(ReadOnlySpan{double}, ImageShape, ReadOnlySpan{double}, ImageShape,
    /// ConvolutionOptions)"/>
    public static float[] Convolve(
        ReadOnlySpan<float> images,
        ImageShape shape,
        ReadOnlySpan<float> filter,
        ImageShape filterShape,
        ConvolutionOptions? options = null) =>
        ArrayConvolution.RunOnce(isCorrelation: false, images, shape, filter, filterShape, options);

    /// <inheritdoc cref="Convolve(ReadOnlySpan{double}, ImageShape, ReadOnlySpan{double}, ImageShape,
    /// ConvolutionOptions)"/>
    public static Complex[] Convolve(
        ReadOnlySpan<Complex> images,
        ImageShape shape,
        ReadOnlySpan<Complex> filter,
        ImageShape filterShape,
        ConvolutionOptions? options = null) =>
        ArrayConvolution.RunOnce(isCorrelation: false, images, shape, filter, filterShape, options);

    /// <inheritdoc cref="Convolve(ReadOnlySpan{double}, ImageShape, ReadOnlySpan{double}, ImageShape,
    /// ConvolutionOptions)"/>
    public static ComplexF[] Convolve(
        ReadOnlySpan<ComplexF> images,
        ImageShape shape,
        ReadOnlySpan<ComplexF> filter,
        ImageShape filterShape,
        ConvolutionOptions? options = null) =>
        ArrayConvolution.RunOnce(isCorrelation: false, images, shape, filter, filterShape, options);

    /// <inheritdoc cref="Convolve(ReadOnlySpan{double}, ImageShape, ReadOnlySpan{double}, ImageShape,
    /// ConvolutionOptions)"/>
    public static float[] Convolve(
        ReadOnlySpan<byte> images,
        ImageShape shape,
        ReadOnlySpan<float> filter,
        ImageShape filterShape,
        ConvolutionOptions? options = null) =>
        ArrayConvolution.RunOnce(isCorrelation: false, images, shape, filter, filterShape, options);

    /// <inheritdoc cref="Convolve(ReadOnlySpan{double}, ImageShape, ReadOnlySpan{double}, ImageShape,
    /// ConvolutionOptions)"/>
    public static float[] Convolve(
        ReadOnlySpan<ushort> images,
        ImageShape shape,
        ReadOnlySpan<float> filter,
        ImageShape filterShape,
        ConvolutionOptions? options = null) =>
        ArrayConvolution.RunOnce(isCorrelation: false, images, shape, filter, filterShape, options);

    /// <summary>Cross-correlates arrays of up to 6 axes with a pattern that has as many.</summary>
    /// <param name="images">The options' channels, one whole array after another.</param>
    /// <param name="shape">The size and the row stride of an array.</param>
    /// <param name="filter">The filter's taps.</param>
    /// <param name="filterShape">The size and the row stride of the filter.</param>
    /// <param name="options">The mode, the edges, the channels and the device, or null for the defaults.</param>
    /// <returns>The result of each array, with no gaps. The mode gives its dimensions.</returns>
    /// <exception cref="ArgumentException">
    /// A length does not fit its shape, or the shapes or the options contradict each other.
    /// </exception>
    public static double[] Correlate(
        ReadOnlySpan<double> images,
        ImageShape shape,
        ReadOnlySpan<double> filter,
        ImageShape filterShape,
        ConvolutionOptions? options = null) =>
        ArrayConvolution.RunOnce(isCorrelation: true, images, shape, filter, filterShape, options);

    /// <inheritdoc cref="Correlate(ReadOnlySpan{double}, ImageShape, ReadOnlySpan{double}, ImageShape,
    /// ConvolutionOptions)"/>
    public static float[] Correlate(
        ReadOnlySpan<float> images,
        ImageShape shape,
        ReadOnlySpan<float> filter,
        ImageShape filterShape,
        ConvolutionOptions? options = null) =>
        ArrayConvolution.RunOnce(isCorrelation: true, images, shape, filter, filterShape, options);

    /// <inheritdoc cref="Correlate(ReadOnlySpan{double}, ImageShape, ReadOnlySpan{double}, ImageShape,
    /// ConvolutionOptions)"/>
    public static Complex[] Correlate(
        ReadOnlySpan<Complex> images,
        ImageShape shape,
        ReadOnlySpan<Complex> filter,
        ImageShape filterShape,
        ConvolutionOptions? options = null) =>
        ArrayConvolution.RunOnce(isCorrelation: true, images, shape, filter, filterShape, options);

    /// <inheritdoc cref="Correlate(ReadOnlySpan{double}, ImageShape, ReadOnlySpan{double}, ImageShape,
    /// ConvolutionOptions)"/>
    public static ComplexF[] Correlate(
        ReadOnlySpan<ComplexF> images,
        ImageShape shape,
        ReadOnlySpan<ComplexF> filter,
        ImageShape filterShape,
        ConvolutionOptions? options = null) =>
        ArrayConvolution.RunOnce(isCorrelation: true, images, shape, filter, filterShape, options);

    /// <inheritdoc cref="Correlate(ReadOnlySpan{double}, ImageShape, ReadOnlySpan{double}, ImageShape,
    /// ConvolutionOptions)"/>
    public static float[] Correlate(
        ReadOnlySpan<byte> images,
        ImageShape shape,
        ReadOnlySpan<float> filter,
        ImageShape filterShape,
        ConvolutionOptions? options = null) =>
        ArrayConvolution.RunOnce(isCorrelation: true, images, shape, filter, filterShape, options);

    /// <inheritdoc cref="Correlate(ReadOnlySpan{double}, ImageShape, ReadOnlySpan{double}, ImageShape,
    /// ConvolutionOptions)"/>
    public static float[] Correlate(
        ReadOnlySpan<ushort> images,
        ImageShape shape,
        ReadOnlySpan<float> filter,
        ImageShape filterShape,
        ConvolutionOptions? options = null) =>
        ArrayConvolution.RunOnce(isCorrelation: true, images, shape, filter, filterShape, options);
}
