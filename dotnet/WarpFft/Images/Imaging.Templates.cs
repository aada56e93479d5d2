using System.Runtime.CompilerServices;

namespace WarpFft;

// Template matching.
public static partial class Imaging
{
    /// <summary>
    /// Computes the correlation coefficient of a template at each place where it fits, as scikit-image's
    /// <c>match_template</c>. A flat window scores 0.
    /// </summary>
    /// <typeparam name="TPixel">The type of a pixel: byte, ushort, float or double.</typeparam>
    /// <param name="images">One or more whole images, one after another.</param>
    /// <param name="shape">The size and the row stride of an image.</param>
    /// <param name="template">The pattern to look for.</param>
    /// <param name="templateShape">The size and the row stride of the template.</param>
    /// <param name="options">The device, or null for the defaults.</param>
    /// <returns>
    /// The scores of each image, by the position of the template's first pixel. N pixels and a template of K give N - K
    /// + 1 along each axis.
    /// </returns>
    /// <exception cref="ArgumentException">
    /// A length does not fit its shape, or the template is larger than the image, flat or not finite.
    /// </exception>
    public static float[] MatchTemplate<TPixel>(
        ReadOnlySpan<TPixel> images,
        ImageShape shape,
        ReadOnlySpan<TPixel> template,
        ImageShape templateShape,
        ExecutionOptions? options = null)
        where TPixel : unmanaged =>
        ImagingCall<TPixel, float>.MatchTemplate(images, shape, template, templateShape, options);

    /// <summary>
    /// Computes the correlation coefficient of a template at each place where it fits, as scikit-image's
    /// <c>match_template</c>. A flat window scores 0. It computes in double precision.
    /// </summary>
    /// <param name="images">One or more whole images, one after another.</param>
    /// <param name="shape">The size and the row stride of an image.</param>
    /// <param name="template">The pattern to look for.</param>
    /// <param name="templateShape">The size and the row stride of the template.</param>
    /// <param name="options">The device, or null for the defaults.</param>
    /// <returns>
    /// The scores of each image, by the position of the template's first pixel. N pixels and a template of K give N - K
    /// + 1 along each axis.
    /// </returns>
    /// <exception cref="ArgumentException">
    /// A length does not fit its shape, or the template is larger than the image, flat or not finite.
    /// </exception>
    [OverloadResolutionPriority(1)]
    public static double[] MatchTemplate(
        ReadOnlySpan<double> images,
        ImageShape shape,
        ReadOnlySpan<double> template,
        ImageShape templateShape,
        ExecutionOptions? options = null) =>
        ImagingCall<double, double>.MatchTemplate(images, shape, template, templateShape, options);

    /// <summary>
    /// Computes the correlation coefficient of a template at each place where it fits, as scikit-image's
    /// <c>match_template</c>. A flat window scores 0.
    /// </summary>
    /// <typeparam name="TPixel">The type of a pixel: byte, ushort, float or double.</typeparam>
    /// <param name="image">The pixels.</param>
    /// <param name="template">The pattern to look for.</param>
    /// <param name="options">The device, or null for the defaults.</param>
    /// <returns>The scores, by the position of the template's top left corner.</returns>
    /// <exception cref="ArgumentException">
    /// A length does not fit its shape, or the template is larger than the image, flat or not finite.
    /// </exception>
    public static float[,] MatchTemplate<TPixel>(
        TPixel[,] image, TPixel[,] template, ExecutionOptions? options = null)
        where TPixel : unmanaged =>
        ImagingCall<TPixel, float>.MatchTemplate(image, template, options);

    /// <summary>
    /// Computes the correlation coefficient of a template at each place where it fits, as scikit-image's
    /// <c>match_template</c>. A flat window scores 0. It computes in double precision.
    /// </summary>
    /// <param name="image">The pixels.</param>
    /// <param name="template">The pattern to look for.</param>
    /// <param name="options">The device, or null for the defaults.</param>
    /// <returns>The scores, by the position of the template's top left corner.</returns>
    /// <exception cref="ArgumentException">
    /// A length does not fit its shape, or the template is larger than the image, flat or not finite.
    /// </exception>
    [OverloadResolutionPriority(1)]
    public static double[,] MatchTemplate(double[,] image, double[,] template, ExecutionOptions? options = null) =>
        ImagingCall<double, double>.MatchTemplate(image, template, options);

    /// <summary>
    /// Finds the best place of a template in each image. Only that place leaves the device, and not the map of scores.
    /// </summary>
    /// <typeparam name="TPixel">The type of a pixel: byte, ushort, float or double.</typeparam>
    /// <param name="images">One or more whole images, one after another.</param>
    /// <param name="shape">The size and the row stride of an image.</param>
    /// <param name="template">The pattern to look for.</param>
    /// <param name="templateShape">The size and the row stride of the template.</param>
    /// <param name="options">The device, or null for the defaults.</param>
    /// <returns>The best match in each image.</returns>
    /// <exception cref="ArgumentException">
    /// A length does not fit its shape, or the template is larger than the image, flat or not finite.
    /// </exception>
    public static TemplateMatch[] FindTemplate<TPixel>(
        ReadOnlySpan<TPixel> images,
        ImageShape shape,
        ReadOnlySpan<TPixel> template,
        ImageShape templateShape,
        ExecutionOptions? options = null)
        where TPixel : unmanaged =>
        typeof(TPixel) == typeof(double)
            ? ImagingCall<TPixel, double>.FindTemplate(images, shape, template, templateShape, options)
            : ImagingCall<TPixel, float>.FindTemplate(images, shape, template, templateShape, options);

    /// <summary>
    /// Finds the best place of a template in an image. Only that place leaves the device, and not the map of scores.
    /// </summary>
    /// <typeparam name="TPixel">The type of a pixel: byte, ushort, float or double.</typeparam>
    /// <param name="image">The pixels.</param>
    /// <param name="template">The pattern to look for.</param>
    /// <param name="options">The device, or null for the defaults.</param>
    /// <returns>The best match.</returns>
    /// <exception cref="ArgumentException">
    /// A length does not fit its shape, or the template is larger than the image, flat or not finite.
    /// </exception>
    public static TemplateMatch FindTemplate<TPixel>(
        TPixel[,] image, TPixel[,] template, ExecutionOptions? options = null)
        where TPixel : unmanaged =>
        typeof(TPixel) == typeof(double)
            ? ImagingCall<TPixel, double>.FindTemplate(image, template, options)
            : ImagingCall<TPixel, float>.FindTemplate(image, template, options);
}
