using System.Runtime.CompilerServices;

namespace WarpFft;

/// <summary>
/// Registration, template matching and deconvolution of images and volumes, with the results of scikit-image. Pixels
/// keep their own scale. Doubles are computed in double precision, and the other types in single. For repeated work,
/// use an <see cref="ImagePlan"/>.
/// </summary>
/// <example>
/// <code>
/// ImageShift shift = Imaging.Register(reference, moved, new RegistrationOptions { UpsampleFactor = 20 });
/// float[,] aligned = Imaging.Shift(moved, shift);
/// </code>
/// </example>
public static partial class Imaging
{
    /// <summary>
    /// Finds the shift that moves each frame onto a reference, as scikit-image's <c>phase_cross_correlation</c>.
    /// Crops of a smooth scene, whose edges would mislead that function, are first tapered.
    /// </summary>
    /// <typeparam name="TPixel">The type of a pixel: byte, ushort, float or double.</typeparam>
    /// <param name="reference">One image of the shape.</param>
    /// <param name="images">One or more whole images, one after another.</param>
    /// <param name="shape">The size and the row stride of an image.</param>
    /// <param name="options">The refinement, the whitening and the device, or null for the defaults.</param>
    /// <returns>The shift of each frame.</returns>
    /// <exception cref="ArgumentException">
    /// The images differ in size, the reference is flat or not finite, or the refinement is too fine.
    /// </exception>
    public static ImageShift[] Register<TPixel>(
        ReadOnlySpan<TPixel> reference,
        ReadOnlySpan<TPixel> images,
        ImageShape shape,
        RegistrationOptions? options = null)
        where TPixel : unmanaged =>
        typeof(TPixel) == typeof(double)
            ? ImagingCall<TPixel, double>.Register(reference, images, shape, options)
            : ImagingCall<TPixel, float>.Register(reference, images, shape, options);

    /// <summary>
    /// Finds the shift that moves an image onto a reference, as scikit-image's <c>phase_cross_correlation</c>.
    /// Crops of a smooth scene, whose edges would mislead that function, are first tapered.
    /// </summary>
    /// <typeparam name="TPixel">The type of a pixel: byte, ushort, float or double.</typeparam>
    /// <param name="reference">The image that stays in place.</param>
    /// <param name="image">An image of the same size.</param>
    /// <param name="options">The refinement, the whitening and the device, or null for the defaults.</param>
    /// <returns>The shift.</returns>
    /// <exception cref="ArgumentException">
    /// The images differ in size, the reference is flat or not finite, or the refinement is too fine.
    /// </exception>
    public static ImageShift Register<TPixel>(
        TPixel[,] reference, TPixel[,] image, RegistrationOptions? options = null)
        where TPixel : unmanaged =>
        typeof(TPixel) == typeof(double)
            ? ImagingCall<TPixel, double>.Register(reference, image, options)
            : ImagingCall<TPixel, float>.Register(reference, image, options);

    /// <summary>
    /// Moves pixels by any fraction, as SciPy's <c>fourier_shift</c>. What leaves at one edge returns at the other.
    /// </summary>
    /// <typeparam name="TPixel">The type of a pixel: byte, ushort, float or double.</typeparam>
    /// <param name="images">One or more whole images, one after another.</param>
    /// <param name="shape">The size and the row stride of an image.</param>
    /// <param name="shifts">One shift for each image.</param>
    /// <param name="options">The device, or null for the defaults.</param>
    /// <returns>The moved images.</returns>
    /// <exception cref="ArgumentException">An array is null or empty, or a length does not fit the shape.</exception>
    public static float[] Shift<TPixel>(
        ReadOnlySpan<TPixel> images,
        ImageShape shape,
        ReadOnlySpan<ImageShift> shifts,
        ExecutionOptions? options = null)
        where TPixel : unmanaged =>
        ImagingCall<TPixel, float>.Shift(images, shape, shifts, options);

    /// <summary>
    /// Moves pixels by any fraction, as SciPy's <c>fourier_shift</c>. What leaves at one edge returns at the other. It
    /// computes in double precision.
    /// </summary>
    /// <param name="images">One or more whole images, one after another.</param>
    /// <param name="shape">The size and the row stride of an image.</param>
    /// <param name="shifts">One shift for each image.</param>
    /// <param name="options">The device, or null for the defaults.</param>
    /// <returns>The moved images.</returns>
    /// <exception cref="ArgumentException">An array is null or empty, or a length does not fit the shape.</exception>
    [OverloadResolutionPriority(1)]
    public static double[] Shift(
        ReadOnlySpan<double> images,
        ImageShape shape,
        ReadOnlySpan<ImageShift> shifts,
        ExecutionOptions? options = null) =>
        ImagingCall<double, double>.Shift(images, shape, shifts, options);

    /// <summary>
    /// Moves pixels by any fraction, as SciPy's <c>fourier_shift</c>. What leaves at one edge returns at the other.
    /// </summary>
    /// <typeparam name="TPixel">The type of a pixel: byte, ushort, float or double.</typeparam>
    /// <param name="image">The pixels.</param>
    /// <param name="shift">The distance to move.</param>
    /// <param name="options">The device, or null for the defaults.</param>
    /// <returns>The moved image.</returns>
    /// <exception cref="ArgumentException">An array is null or empty, or a length does not fit the shape.</exception>
    public static float[,] Shift<TPixel>(TPixel[,] image, ImageShift shift, ExecutionOptions? options = null)
        where TPixel : unmanaged =>
        ImagingCall<TPixel, float>.Shift(image, shift, options);

    /// <summary>
    /// Moves pixels by any fraction, as SciPy's <c>fourier_shift</c>. What leaves at one edge returns at the other. It
    /// computes in double precision.
    /// </summary>
    /// <param name="image">The pixels.</param>
    /// <param name="shift">The distance to move.</param>
    /// <param name="options">The device, or null for the defaults.</param>
    /// <returns>The moved image.</returns>
    /// <exception cref="ArgumentException">An array is null or empty, or a length does not fit the shape.</exception>
    [OverloadResolutionPriority(1)]
    public static double[,] Shift(double[,] image, ImageShift shift, ExecutionOptions? options = null) =>
        ImagingCall<double, double>.Shift(image, shift, options);
}
