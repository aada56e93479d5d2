using System.Runtime.CompilerServices;

namespace WarpFft;

// Deconvolution.
public static partial class Imaging
{
    internal const int DefaultIterations = 50;

    /// <summary>
    /// Undoes a blur by iteration, as scikit-image's <c>richardson_lucy</c> with <c>clip=False</c>. For progress and
    /// cancellation, use the <c>RunAsync</c> of its plan.
    /// </summary>
    /// <typeparam name="TPixel">The type of a pixel: byte, ushort, float or double.</typeparam>
    /// <param name="images">One or more whole images, one after another.</param>
    /// <param name="shape">The size and the row stride of an image.</param>
    /// <param name="psf">The point spread function.</param>
    /// <param name="psfShape">The size and the row stride of the point spread function.</param>
    /// <param name="iterations">The number of iterations. More give a sharper result with more noise.</param>
    /// <param name="options">The device, or null for the defaults.</param>
    /// <returns>The sharpened images.</returns>
    /// <exception cref="ArgumentException">
    /// A length does not fit its shape, the iterations are below 1, or the sum of the point spread function is not
    /// finite and above 0.
    /// </exception>
    public static float[] RichardsonLucy<TPixel>(
        ReadOnlySpan<TPixel> images,
        ImageShape shape,
        ReadOnlySpan<float> psf,
        ImageShape psfShape,
        int iterations = DefaultIterations,
        ExecutionOptions? options = null)
        where TPixel : unmanaged =>
        ImagingCall<TPixel, float>.RichardsonLucy(images, shape, psf, psfShape, iterations, options);

    /// <summary>
    /// Undoes a blur by iteration, as scikit-image's <c>richardson_lucy</c> with <c>clip=False</c>. For progress and
    /// cancellation, use the <c>RunAsync</c> of its plan. It computes in double precision.
    /// </summary>
    /// <param name="images">One or more whole images, one after another.</param>
    /// <param name="shape">The size and the row stride of an image.</param>
    /// <param name="psf">The point spread function.</param>
    /// <param name="psfShape">The size and the row stride of the point spread function.</param>
    /// <param name="iterations">The number of iterations. More give a sharper result with more noise.</param>
    /// <param name="options">The device, or null for the defaults.</param>
    /// <returns>The sharpened images.</returns>
    /// <exception cref="ArgumentException">
    /// A length does not fit its shape, the iterations are below 1, or the sum of the point spread function is not
    /// finite and above 0.
    /// </exception>
    [OverloadResolutionPriority(1)]
    public static double[] RichardsonLucy(
        ReadOnlySpan<double> images,
        ImageShape shape,
        ReadOnlySpan<double> psf,
        ImageShape psfShape,
        int iterations = DefaultIterations,
        ExecutionOptions? options = null) =>
        ImagingCall<double, double>.RichardsonLucy(images, shape, psf, psfShape, iterations, options);

    /// <summary>
    /// Undoes a blur by iteration, as scikit-image's <c>richardson_lucy</c> with <c>clip=False</c>. For progress and
    /// cancellation, use the <c>RunAsync</c> of its plan.
    /// </summary>
    /// <typeparam name="TPixel">The type of a pixel: byte, ushort, float or double.</typeparam>
    /// <param name="image">The pixels.</param>
    /// <param name="psf">The point spread function.</param>
    /// <param name="iterations">The number of iterations. More give a sharper result with more noise.</param>
    /// <param name="options">The device, or null for the defaults.</param>
    /// <returns>The sharpened image.</returns>
    /// <exception cref="ArgumentException">
    /// A length does not fit its shape, the iterations are below 1, or the sum of the point spread function is not
    /// finite and above 0.
    /// </exception>
    public static float[,] RichardsonLucy<TPixel>(
        TPixel[,] image, float[,] psf, int iterations = DefaultIterations, ExecutionOptions? options = null)
        where TPixel : unmanaged =>
        ImagingCall<TPixel, float>.RichardsonLucy(image, psf, iterations, options);

    /// <summary>
    /// Undoes a blur by iteration, as scikit-image's <c>richardson_lucy</c> with <c>clip=False</c>. For progress and
    /// cancellation, use the <c>RunAsync</c> of its plan. It computes in double precision.
    /// </summary>
    /// <param name="image">The pixels.</param>
    /// <param name="psf">The point spread function.</param>
    /// <param name="iterations">The number of iterations. More give a sharper result with more noise.</param>
    /// <param name="options">The device, or null for the defaults.</param>
    /// <returns>The sharpened image.</returns>
    /// <exception cref="ArgumentException">
    /// A length does not fit its shape, the iterations are below 1, or the sum of the point spread function is not
    /// finite and above 0.
    /// </exception>
    [OverloadResolutionPriority(1)]
    public static double[,] RichardsonLucy(
        double[,] image, double[,] psf, int iterations = DefaultIterations, ExecutionOptions? options = null) =>
        ImagingCall<double, double>.RichardsonLucy(image, psf, iterations, options);

    /// <summary>Undoes a circular blur in one step, as scikit-image's <c>wiener</c> with <c>clip=False</c>.</summary>
    /// <typeparam name="TPixel">The type of a pixel: byte, ushort, float or double.</typeparam>
    /// <param name="images">One or more whole images, one after another.</param>
    /// <param name="shape">The size and the row stride of an image.</param>
    /// <param name="psf">The point spread function.</param>
    /// <param name="psfShape">The size and the row stride of the point spread function.</param>
    /// <param name="balance">The weight, above 0, of smoothness against sharpness. Start from 0.01 to 0.1.</param>
    /// <param name="options">The device, or null for the defaults.</param>
    /// <returns>The sharpened images.</returns>
    /// <exception cref="ArgumentException">
    /// A length does not fit its shape, the balance is not above 0, or the point spread function is larger than the
    /// image or has a sum that is not finite and above 0.
    /// </exception>
    public static float[] Wiener<TPixel>(
        ReadOnlySpan<TPixel> images,
        ImageShape shape,
        ReadOnlySpan<float> psf,
        ImageShape psfShape,
        double balance,
        ExecutionOptions? options = null)
        where TPixel : unmanaged =>
        ImagingCall<TPixel, float>.Wiener(images, shape, psf, psfShape, balance, options);

    /// <summary>
    /// Undoes a circular blur in one step, as scikit-image's <c>wiener</c> with <c>clip=False</c>. It computes in
    /// double precision.
    /// </summary>
    /// <param name="images">One or more whole images, one after another.</param>
    /// <param name="shape">The size and the row stride of an image.</param>
    /// <param name="psf">The point spread function.</param>
    /// <param name="psfShape">The size and the row stride of the point spread function.</param>
    /// <param name="balance">The weight, above 0, of smoothness against sharpness. Start from 0.01 to 0.1.</param>
    /// <param name="options">The device, or null for the defaults.</param>
    /// <returns>The sharpened images.</returns>
    /// <exception cref="ArgumentException">
    /// A length does not fit its shape, the balance is not above 0, or the point spread function is larger than the
    /// image or has a sum that is not finite and above 0.
    /// </exception>
    [OverloadResolutionPriority(1)]
    public static double[] Wiener(
        ReadOnlySpan<double> images,
        ImageShape shape,
        ReadOnlySpan<double> psf,
        ImageShape psfShape,
        double balance,
        ExecutionOptions? options = null) =>
        ImagingCall<double, double>.Wiener(images, shape, psf, psfShape, balance, options);

    /// <summary>Undoes a circular blur in one step, as scikit-image's <c>wiener</c> with <c>clip=False</c>.</summary>
    /// <typeparam name="TPixel">The type of a pixel: byte, ushort, float or double.</typeparam>
    /// <param name="image">The pixels.</param>
    /// <param name="psf">The point spread function.</param>
    /// <param name="balance">The weight, above 0, of smoothness against sharpness. Start from 0.01 to 0.1.</param>
    /// <param name="options">The device, or null for the defaults.</param>
    /// <returns>The sharpened image.</returns>
    /// <exception cref="ArgumentException">
    /// A length does not fit its shape, the balance is not above 0, or the point spread function is larger than the
    /// image or has a sum that is not finite and above 0.
    /// </exception>
    public static float[,] Wiener<TPixel>(
        TPixel[,] image, float[,] psf, double balance, ExecutionOptions? options = null)
        where TPixel : unmanaged =>
        ImagingCall<TPixel, float>.Wiener(image, psf, balance, options);

    /// <summary>
    /// Undoes a circular blur in one step, as scikit-image's <c>wiener</c> with <c>clip=False</c>. It computes in
    /// double precision.
    /// </summary>
    /// <param name="image">The pixels.</param>
    /// <param name="psf">The point spread function.</param>
    /// <param name="balance">The weight, above 0, of smoothness against sharpness. Start from 0.01 to 0.1.</param>
    /// <param name="options">The device, or null for the defaults.</param>
    /// <returns>The sharpened image.</returns>
    /// <exception cref="ArgumentException">
    /// A length does not fit its shape, the balance is not above 0, or the point spread function is larger than the
    /// image or has a sum that is not finite and above 0.
    /// </exception>
    [OverloadResolutionPriority(1)]
    public static double[,] Wiener(double[,] image, double[,] psf, double balance, ExecutionOptions? options = null) =>
        ImagingCall<double, double>.Wiener(image, psf, balance, options);
}
