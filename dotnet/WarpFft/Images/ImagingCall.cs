namespace WarpFft;

/// <summary>
/// The implementation of <see cref="Imaging"/>: each method makes a plan, and runs it once into a new array.
/// </summary>
internal static class ImagingCall<TPixel, TReal>
    where TPixel : unmanaged
    where TReal : unmanaged
{
    private static ImagePlanner<TPixel, TReal> Planner => default(TPixel) is byte or ushort or float or double
        ? new()
        : throw new ArgumentException(
            $"A pixel must be a byte, a ushort, a float or a double, but is {typeof(TPixel).Name}.");

    public static ImageShift[] Register(
        ReadOnlySpan<TPixel> reference, ReadOnlySpan<TPixel> images, ImageShape shape, RegistrationOptions? options) =>
        Run(Planner.Register(reference, shape, ForOneCall(options)), images);

    public static ImageShift Register(TPixel[,] reference, TPixel[,] image, RegistrationOptions? options)
    {
        var shape = ImageShape.Of(reference, nameof(reference));
        var imageShape = ImageShape.Of(image, nameof(image));
        return shape.Dimensions.SequenceEqual(imageShape.Dimensions)
            ? Run(Planner.Register(Flatten(reference), shape, ForOneCall(options)), image)[0, 0]
            : throw new ArgumentException(
                $"The image must have the size of the reference, {shape}, but is {imageShape}.", nameof(image));
    }

    public static TReal[] Shift(
        ReadOnlySpan<TPixel> images, ImageShape shape, ReadOnlySpan<ImageShift> shifts, ExecutionOptions? options)
    {
        using ShiftPlan<TPixel, TReal> plan = Planner.Shift(shape, ForOneCall(options));
        var result = new TReal[shape.CountImages(images.Length, nameof(images)) * plan.OutputLength];
        plan.Run(images, shifts, result);
        return result;
    }

    public static TReal[,] Shift(TPixel[,] image, ImageShift shift, ExecutionOptions? options)
    {
        using ShiftPlan<TPixel, TReal> plan = Planner.Shift(ImageShape.Of(image, nameof(image)), ForOneCall(options));
        var result = new TReal[image.GetLength(0), image.GetLength(1)];
        plan.Run(image, new[] { shift }, result);
        return result;
    }

    public static TReal[] MatchTemplate(
        ReadOnlySpan<TPixel> images,
        ImageShape shape,
        ReadOnlySpan<TPixel> template,
        ImageShape templateShape,
        ExecutionOptions? options) =>
        Run(Planner.MatchTemplate(shape, template, templateShape, ForOneCall(options)), images);

    public static TReal[,] MatchTemplate(TPixel[,] image, TPixel[,] template, ExecutionOptions? options)
    {
        var shape = ImageShape.Of(image, nameof(image));
        var templateShape = ImageShape.Of(template, nameof(template));
        return Run(Planner.MatchTemplate(shape, Flatten(template), templateShape, ForOneCall(options)), image);
    }

    public static TemplateMatch[] FindTemplate(
        ReadOnlySpan<TPixel> images,
        ImageShape shape,
        ReadOnlySpan<TPixel> template,
        ImageShape templateShape,
        ExecutionOptions? options) =>
        Run(Planner.FindTemplate(shape, template, templateShape, ForOneCall(options)), images);

    public static TemplateMatch FindTemplate(TPixel[,] image, TPixel[,] template, ExecutionOptions? options)
    {
        var shape = ImageShape.Of(image, nameof(image));
        var templateShape = ImageShape.Of(template, nameof(template));
        return Run(Planner.FindTemplate(shape, Flatten(template), templateShape, ForOneCall(options)), image)[0, 0];
    }

    public static TReal[] RichardsonLucy(
        ReadOnlySpan<TPixel> images,
        ImageShape shape,
        ReadOnlySpan<TReal> psf,
        ImageShape psfShape,
        int iterations,
        ExecutionOptions? options) =>
        Run(Planner.RichardsonLucy(shape, psf, psfShape, iterations, ForOneCall(options)), images);

    public static TReal[,] RichardsonLucy(TPixel[,] image, TReal[,] psf, int iterations, ExecutionOptions? options)
    {
        var shape = ImageShape.Of(image, nameof(image));
        var psfShape = ImageShape.Of(psf, nameof(psf));
        return Run(Planner.RichardsonLucy(shape, Flatten(psf), psfShape, iterations, ForOneCall(options)), image);
    }

    public static TReal[] Wiener(
        ReadOnlySpan<TPixel> images,
        ImageShape shape,
        ReadOnlySpan<TReal> psf,
        ImageShape psfShape,
        double balance,
        ExecutionOptions? options) =>
        Run(Planner.Wiener(shape, psf, psfShape, balance, ForOneCall(options)), images);

    public static TReal[,] Wiener(TPixel[,] image, TReal[,] psf, double balance, ExecutionOptions? options)
    {
        var shape = ImageShape.Of(image, nameof(image));
        var psfShape = ImageShape.Of(psf, nameof(psf));
        return Run(Planner.Wiener(shape, Flatten(psf), psfShape, balance, ForOneCall(options)), image);
    }

    /// <summary>Tells Auto that the plan runs once, since by default it expects a plan to be reused.</summary>
    private static TOptions ForOneCall<TOptions>(TOptions? options)
        where TOptions : ExecutionOptions, new()
    {
        TOptions copy = ExecutionOptions.Copy(options) ?? new();
        copy.ExpectedCalls ??= 1;
        return copy;
    }

    private static T[] Flatten<T>(T[,] array)
        where T : unmanaged
    {
        var values = new T[array.Length];
        Buffer.BlockCopy(array, 0, values, 0, Buffer.ByteLength(array));
        return values;
    }

    private static TResult[] Run<TResult>(ImagePlan<TPixel, TResult> plan, ReadOnlySpan<TPixel> images)
        where TResult : unmanaged
    {
        using (plan)
        {
            var result = new TResult[plan.Shape.CountImages(images.Length, nameof(images)) * plan.OutputLength];
            plan.Run(images, result);
            return result;
        }
    }

    private static TResult[,] Run<TResult>(ImagePlan<TPixel, TResult> plan, TPixel[,] image)
        where TResult : unmanaged
    {
        using (plan)
        {
            var result = new TResult[plan.OutputLength / plan.ResultShape.Columns, plan.ResultShape.Columns];
            plan.Run(image, result);
            return result;
        }
    }
}
