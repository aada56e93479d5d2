namespace WarpFft;

/// <summary>
/// Finds and removes the jump between an image's opposite edges. A transform takes the image as periodic, so two crops
/// of a smooth scene share that jump, and its correlation at a shift of 0 can outweigh the scene's. The seam is where
/// the last line along an axis meets the first.
/// </summary>
internal static class EdgeTaper
{
    /// <summary>The number of differences on each side of the seam that those across it are compared with.</summary>
    private const int SideDifferences = 7;

    /// <summary>A shorter axis would keep too little of an image inside its taper.</summary>
    private const int MinLength = 12;

    /// <summary>
    /// A jump at the end of a single line is often no larger than the signal's own steps, and yet spoils its high
    /// frequencies. Differences of this order show it. An image averages first differences over its whole edge.
    /// </summary>
    private const int SignalOrder = 4;

    /// <summary>The least ratio of squared differences across the seam to those beside it, in a reference.</summary>
    private const double MinReferenceRatio = 8;

    /// <summary>The least ratio in a frame. It is lower, so that frames like the reference reach it.</summary>
    private const double MinFrameRatio = 3;

    /// <summary>In an image, the least share of the jump in the squared differences along the whole axis.</summary>
    private const double MinImageShare = 1.0 / 32;

    /// <summary>The axes along which the jump of a reference is large enough to matter.</summary>
    public static int[] FindAxes<TPixel>(TPixel[] reference, long[] sizes)
        where TPixel : unmanaged
    {
        var builder = new PipelineBuilder();
        ArrayNode image = builder.Input<TPixel>(sizes).Cast<double>();
        int[] axes = [.. image.AllAxes().Where(axis => sizes[axis] >= MinLength)];
        if (axes.Length == 0)
        {
            return axes;
        }

        image /= image.Abs().Max(image.AllAxes());
        double minShare = IsSignal(sizes) ? 0 : MinImageShare;
        ArrayNode Test(int axis) =>
            HasJump<double>(builder, image, axis, Math.Max(MinReferenceRatio, minShare * sizes[axis]));
        using Pipeline<TPixel, bool> tests = builder.Build<TPixel, bool>(
            ArrayNode.Concatenate(0, [.. axes.Select(Test)]),
            new ExecutionOptions { Device = Device.Cpu, MaxThreads = 1 });
        bool[] hasJump = new bool[axes.Length];
        tests.Run(reference, hasJump);
        return [.. axes.Where((_, index) => hasJump[index])];
    }

    /// <summary>Whether a frame jumps along all those axes too. A circular shift of the reference does not.</summary>
    public static ArrayNode IsNeeded<TReal>(PipelineBuilder builder, ArrayNode frame, int[] axes)
        where TReal : unmanaged =>
        axes.Select(axis => HasJump<TReal>(builder, frame, axis, MinFrameRatio)).Aggregate((a, b) => a & b);

    /// <summary>The image times a Hann window along each of the axes.</summary>
    public static ArrayNode Apply<TReal>(PipelineBuilder builder, ArrayNode image, int[] axes)
        where TReal : unmanaged
    {
        long[] sizes = image.Dimensions;
        ArrayNode Hann(int axis) =>
            ((builder.Range(sizes[axis]).Cast<TReal>() + 0.5) * (Math.PI / sizes[axis])).Sin().AbsSquared();
        return axes.Aggregate(image, (node, axis) => node * Hann(axis).Along(axis, sizes.Length));
    }

    private static bool IsSignal(long[] sizes) => sizes.Count(size => size > 1) == 1;

    /// <summary>
    /// Whether the mean squared difference across the seam is over <paramref name="ratio"/> times the one beside it.
    /// </summary>
    private static ArrayNode HasJump<TReal>(PipelineBuilder builder, ArrayNode image, int axis, double ratio)
        where TReal : unmanaged
    {
        long[] sizes = image.Dimensions;
        int order = IsSignal(sizes) ? SignalOrder : 1;
        int side = (int)Math.Min(SideDifferences, (sizes[axis] / 2) - order);
        ArrayNode differences = image.Roll(axis, side + order);
        for (int count = (2 * (side + order)) - 1; count >= (2 * side) + order; count--)
        {
            differences = differences.Slice(axis, 1, count) - differences.Slice(axis, 0, count);
        }

        // One weighted sum gives the mean across the seam, less the ratio times the mean beside it.
        IEnumerable<double> beside = Enumerable.Repeat(-ratio / (2 * side), side);
        double[] weights = [.. beside, .. Enumerable.Repeat(1.0 / order, order), .. beside];
        ArrayNode terms = differences.AbsSquared() * builder.Constant(weights).Cast<TReal>().Along(axis, sizes.Length);
        return terms.Sum(image.AllAxes()).Reshape(1) > 0;
    }
}
