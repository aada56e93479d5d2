using System.Globalization;

namespace WarpFft;

/// <summary>
/// Creates the image plans for one type of pixel. Get a planner from <see cref="ImagePlan.ForByte"/> or one of the
/// properties beside it. Each plan computes what the <see cref="Imaging"/> method of the same name does, and copies the
/// reference, template or point spread function that it is given.
/// </summary>
/// <typeparam name="TPixel">The type of a pixel.</typeparam>
/// <typeparam name="TReal">The type of the arithmetic and of a result's pixels.</typeparam>
public sealed class ImagePlanner<TPixel, TReal>
    where TPixel : unmanaged
    where TReal : unmanaged
{
    private const int MaxImageUpsampling = 1000;
    private const int MaxVolumeUpsampling = 200;

    internal ImagePlanner()
    {
    }

    /// <summary>Creates a plan that registers frames to one reference.</summary>
    /// <param name="reference">One image of the shape.</param>
    /// <param name="shape">The size and the row stride of an image.</param>
    /// <param name="options">The refinement, the whitening and the device, or null for the defaults.</param>
    /// <returns>The plan, which the caller disposes.</returns>
    /// <exception cref="ArgumentException">
    /// The images differ in size, the reference is flat or not finite, or the refinement is too fine.
    /// </exception>
    /// <exception cref="DeviceUnavailableException">The options name a GPU that cannot be used.</exception>
    /// <exception cref="DeviceOutOfMemoryException">The device has too little free memory.</exception>
    public ImagePlan<TPixel, ImageShift> Register(
        ReadOnlySpan<TPixel> reference, ImageShape shape, RegistrationOptions? options = null)
    {
        (PipelineBuilder builder, ArrayNode frame) = Begin(shape);
        options ??= new();
        int maxFactor = shape.Rank == 3 ? MaxVolumeUpsampling : MaxImageUpsampling;
        Require.InRange(options.UpsampleFactor, 1, maxFactor, nameof(options), "upsample factor");
        TPixel[] pixels = PackPattern(reference, shape, nameof(reference));
        int[] jumpAxes = options.IsWhitened ? EdgeTaper.FindAxes(pixels, frame.Dimensions) : [];
        ArrayNode constant = builder.Constant(pixels, frame.Dimensions);
        ArrayNode shift = RegistrationGraph<TReal>.Register(builder, constant, frame, jumpAxes, options);
        return new(builder.Build([shift], options), shape, new ImageShape(1));
    }

    /// <summary>Creates a plan that moves images by fractions of a pixel.</summary>
    /// <param name="shape">The size and the row stride of an image.</param>
    /// <param name="options">The device, or null for the defaults.</param>
    /// <returns>The plan, which the caller disposes.</returns>
    /// <exception cref="ArgumentException">The shape is null or has more than 3 axes.</exception>
    /// <exception cref="DeviceUnavailableException">The options name a GPU that cannot be used.</exception>
    /// <exception cref="DeviceOutOfMemoryException">The device has too little free memory.</exception>
    public ShiftPlan<TPixel, TReal> Shift(ImageShape shape, ExecutionOptions? options = null)
    {
        (PipelineBuilder builder, ArrayNode image) = Begin(shape);
        ArrayNode moved =
            RegistrationGraph<TReal>.Shift(builder, image, builder.Input<double>(ImageNodes.Coordinates + 1));
        return new(builder.Build([moved], options), shape, ImageShape.Of(moved.Dimensions, nameof(shape)));
    }

    /// <summary>Creates a plan for the map of a template's scores.</summary>
    /// <param name="shape">The size and the row stride of an image.</param>
    /// <param name="template">The pattern to look for.</param>
    /// <param name="templateShape">The size and the row stride of the template.</param>
    /// <param name="options">The device, or null for the defaults.</param>
    /// <returns>The plan, which the caller disposes.</returns>
    /// <exception cref="ArgumentException">
    /// A length does not fit its shape, or the template is larger than the image, flat or not finite.
    /// </exception>
    /// <exception cref="DeviceUnavailableException">The options name a GPU that cannot be used.</exception>
    /// <exception cref="DeviceOutOfMemoryException">The device has too little free memory.</exception>
    public ImagePlan<TPixel, TReal> MatchTemplate(
        ImageShape shape, ReadOnlySpan<TPixel> template, ImageShape templateShape, ExecutionOptions? options = null)
    {
        (PipelineBuilder builder, ArrayNode image) = Begin(shape);
        ArrayNode scores =
            TemplateGraph<TReal>.Scores(builder, image, AddTemplate(builder, shape, template, templateShape));
        return new(builder.Build([scores], options), shape, ImageShape.Of(scores.Dimensions, nameof(shape)));
    }

    /// <summary>Creates a plan for the best place of a template in each image.</summary>
    /// <inheritdoc cref="MatchTemplate"/>
    public ImagePlan<TPixel, TemplateMatch> FindTemplate(
        ImageShape shape, ReadOnlySpan<TPixel> template, ImageShape templateShape, ExecutionOptions? options = null)
    {
        (PipelineBuilder builder, ArrayNode image) = Begin(shape);
        ArrayNode best =
            TemplateGraph<TReal>.Best(builder, image, AddTemplate(builder, shape, template, templateShape));
        return new(builder.Build([best], options), shape, new ImageShape(1));
    }

    /// <summary>Creates a plan for Richardson-Lucy deconvolution.</summary>
    /// <param name="shape">The size and the row stride of an image.</param>
    /// <param name="psf">The point spread function.</param>
    /// <param name="psfShape">The size and the row stride of the point spread function.</param>
    /// <param name="iterations">The number of iterations. More give a sharper result with more noise.</param>
    /// <param name="options">The device, or null for the defaults.</param>
    /// <returns>The plan, which the caller disposes.</returns>
    /// <exception cref="ArgumentException">
    /// A length does not fit its shape, the iterations are below 1, or the sum of the point spread function is not
    /// finite and above 0.
    /// </exception>
    /// <exception cref="DeviceUnavailableException">The options name a GPU that cannot be used.</exception>
    /// <exception cref="DeviceOutOfMemoryException">The device has too little free memory.</exception>
    public ImagePlan<TPixel, TReal> RichardsonLucy(
        ImageShape shape,
        ReadOnlySpan<TReal> psf,
        ImageShape psfShape,
        int iterations = Imaging.DefaultIterations,
        ExecutionOptions? options = null)
    {
        Require.InRange(iterations, 1, int.MaxValue, nameof(iterations));
        (PipelineBuilder builder, ArrayNode image) = Begin(shape);
        ArrayNode next = DeconvolutionGraph<TReal>.Step(
            image,
            level: builder.Input<TReal>(),
            estimate: builder.Input<TReal>(shape.GetDimensions()),
            AddPsf(builder, shape, psf, psfShape));

        // Each iteration is a call of the step, by which Auto weighs the start-up of a GPU.
        ExecutionOptions stepOptions = ExecutionOptions.Copy(options) ?? new();
        stepOptions.ExpectedCalls = options?.ExpectedCalls is int calls
            ? (int)Math.Min(int.MaxValue, (long)calls * iterations)
            : null;
        Pipeline step = builder.Build([next], stepOptions);
        try
        {
            (builder, image) = Begin(shape);
            Pipeline start = builder.Build(DeconvolutionGraph<TReal>.Start(image), options);
            bool isAuto = stepOptions.Device == Device.Auto && stepOptions.Devices is null;
            return new RichardsonLucyPlan<TPixel, TReal>(start, step, shape, iterations, canUseCpu: isAuto);
        }
        catch
        {
            step.Dispose();
            throw;
        }
    }

    /// <summary>Creates a plan for Wiener deconvolution.</summary>
    /// <param name="shape">The size and the row stride of an image.</param>
    /// <param name="psf">The point spread function.</param>
    /// <param name="psfShape">The size and the row stride of the point spread function.</param>
    /// <param name="balance">The weight, above 0, of smoothness against sharpness. Start from 0.01 to 0.1.</param>
    /// <param name="options">The device, or null for the defaults.</param>
    /// <returns>The plan, which the caller disposes.</returns>
    /// <exception cref="ArgumentException">
    /// A length does not fit its shape, the balance is not above 0, or the point spread function is larger than the
    /// image or has a sum that is not finite and above 0.
    /// </exception>
    /// <exception cref="DeviceUnavailableException">The options name a GPU that cannot be used.</exception>
    /// <exception cref="DeviceOutOfMemoryException">The device has too little free memory.</exception>
    public ImagePlan<TPixel, TReal> Wiener(
        ImageShape shape,
        ReadOnlySpan<TReal> psf,
        ImageShape psfShape,
        double balance,
        ExecutionOptions? options = null)
    {
        Require.Positive(balance, nameof(balance), "balance");
        (PipelineBuilder builder, ArrayNode image) = Begin(shape);
        ArrayNode blur = AddPsf(builder, shape, psf, psfShape);
        RequireInside(psfShape, shape, "point spread function", nameof(psf));
        ArrayNode sharp = DeconvolutionGraph<TReal>.Wiener(builder, image, blur, balance);
        return new(builder.Build([sharp], options), shape, ImageShape.Of(sharp.Dimensions, nameof(shape)));
    }

    /// <summary>Creates a plan for the convolution of images with a filter that has as many axes.</summary>
    /// <param name="shape">The size and the row stride of an image.</param>
    /// <param name="filter">The filter's taps, which are copied.</param>
    /// <param name="filterShape">The size and the row stride of the filter.</param>
    /// <param name="options">The mode, the edges and the device, or null for the defaults.</param>
    /// <returns>The plan, which the caller disposes.</returns>
    /// <exception cref="ArgumentException">
    /// The length of the filter does not fit its shape, or the shapes or the options contradict each other.
    /// </exception>
    /// <exception cref="DeviceUnavailableException">The options name a GPU that cannot be used.</exception>
    /// <exception cref="DeviceOutOfMemoryException">The device has too little free memory.</exception>
    public SignalPlan<TPixel, TReal> Convolve(
        ImageShape shape, ReadOnlySpan<TReal> filter, ImageShape filterShape, ConvolutionOptions? options = null) =>
        ArrayConvolution.Repeated(isCorrelation: false).CreatePlan<TPixel, TReal>(shape, filter, filterShape, options);

    /// <summary>Creates a plan for the cross-correlation of images with a pattern that has as many axes.</summary>
    /// <inheritdoc cref="Convolve"/>
    public SignalPlan<TPixel, TReal> Correlate(
        ImageShape shape, ReadOnlySpan<TReal> filter, ImageShape filterShape, ConvolutionOptions? options = null) =>
        ArrayConvolution.Repeated(isCorrelation: true).CreatePlan<TPixel, TReal>(shape, filter, filterShape, options);

    /// <summary>Starts a graph whose first input is an image.</summary>
    private static (PipelineBuilder Builder, ArrayNode Image) Begin(ImageShape shape)
    {
        Require.InRange(
            Require.NotNull(shape, nameof(shape)).Rank, 1, ImageNodes.Coordinates, nameof(shape), "number of axes");
        var builder = new PipelineBuilder();
        return (builder, shape.AddInput<TPixel>(builder));
    }

    private static ConstantNode AddTemplate(
        PipelineBuilder builder, ImageShape shape, ReadOnlySpan<TPixel> template, ImageShape templateShape)
    {
        RequireInside(Require.NotNull(templateShape, nameof(templateShape)), shape, "template", nameof(template));
        return builder.Constant(PackPattern(template, templateShape, nameof(template)), templateShape.GetDimensions());
    }

    private static TPixel[] PackPattern(ReadOnlySpan<TPixel> pattern, ImageShape shape, string parameter)
    {
        TPixel[] pixels = PackFinite(pattern, shape, parameter);
        return Array.TrueForAll(pixels, pixel => ToDouble(pixel) == ToDouble(pixels[0]))
            ? throw new ArgumentException(
                $"The {parameter} is flat: every pixel is {pixels[0]}, so it has no correlation with anything.",
                parameter)
            : pixels;
    }

    private static ConstantNode AddPsf(
        PipelineBuilder builder, ImageShape shape, ReadOnlySpan<TReal> psf, ImageShape psfShape)
    {
        int rank = Require.NotNull(psfShape, nameof(psfShape)).Rank;
        Require.InRange(rank, shape.Rank, shape.Rank, nameof(psfShape), "number of the point spread function's axes");
        TReal[] taps = PackFinite(psf, psfShape, nameof(psf));
        double sum = taps.Sum(ToDouble);

        // Taps that cancel leave a sum that is only their rounding.
        return sum > ImageNodes.Epsilon<TReal>() * taps.Sum(tap => Math.Abs(ToDouble(tap)))
            ? builder.Constant(taps, psfShape.GetDimensions())
            : throw new ArgumentException(
                $"The point spread function must have a sum above 0, but its sum is {sum}.", nameof(psf));
    }

    private static void RequireInside(ImageShape inner, ImageShape outer, string noun, string parameter)
    {
        if (inner.Rank != outer.Rank || inner.Dimensions.Where((size, axis) => size > outer.Dimensions[axis]).Any())
        {
            throw new ArgumentException(
                $"The {noun} must have the image's axes and be no larger along any, but it is {inner} and the image " +
                $"is {outer}.",
                parameter);
        }
    }

    private static T[] PackFinite<T>(ReadOnlySpan<T> pixels, ImageShape shape, string parameter)
    {
        T[] packed = shape.Pack(pixels, parameter);
        int index = packed switch
        {
            float[] singles => Array.FindIndex(singles, pixel => float.IsNaN(pixel) || float.IsInfinity(pixel)),
            double[] doubles => Array.FindIndex(doubles, pixel => double.IsNaN(pixel) || double.IsInfinity(pixel)),
            _ => -1,
        };
        return index < 0
            ? packed
            : throw new ArgumentException(
                $"Every pixel of the {parameter} must be finite, but the one at index {index} is {packed[index]}.",
                parameter);
    }

    private static double ToDouble<T>(T pixel) => Convert.ToDouble(pixel, CultureInfo.InvariantCulture);
}
