namespace WarpFft;

/// <summary>
/// Finds and removes the jump between an image's opposite edges. A transform takes the image as periodic, so two crops
/// of a smooth scene share that jump, and its correlation at a shift of 0 can outweigh the scene's.
/// </summary>
internal static class EdgeTaper
{
    /// <summary>The most lines at each edge whose steps the jump is compared with.</summary>
    private const int MaxEdgeLines = 8;

    /// <summary>A shorter axis would keep too little of an image inside its taper.</summary>
    private const int MinLength = 8;

    /// <summary>The least ratio of a reference's squared jump to a squared step. Noise has a ratio of 1.</summary>
    private const double MinReferenceRatio = 8;

    /// <summary>The least share of a reference's jump in the squared steps along the whole axis.</summary>
    private const double MinReferenceShare = 1.0 / 32;

    /// <summary>The least ratio in a frame. It is lower, so that frames like the reference reach it.</summary>
    private const double MinFrameRatio = 4;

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
        ArrayNode Test(int axis) =>
            HasJump<double>(builder, image, axis, Math.Max(MinReferenceRatio, MinReferenceShare * sizes[axis]));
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

    /// <summary>
    /// Whether the squared step from the last line to the first is over that many times the mean of those beside it.
    /// </summary>
    private static ArrayNode HasJump<TReal>(PipelineBuilder builder, ArrayNode image, int axis, double ratio)
        where TReal : unmanaged
    {
        int lines = (int)Math.Min(MaxEdgeLines, image.Dimensions[axis] / 2);
        int count = (2 * lines) - 1;
        ArrayNode seam = image.Roll(axis, lines);
        ArrayNode steps = (seam.Slice(axis, 1, count) - seam.Slice(axis, 0, count)).AbsSquared();
        float[] weights = [.. Enumerable.Repeat((float)(-ratio / (count - 1)), count)];
        weights[lines - 1] = 1;
        ArrayNode terms = steps * builder.Constant(weights).Cast<TReal>().Along(axis, image.Dimensions.Length);
        return terms.Sum(image.AllAxes()).Reshape(1) > 0;
    }
}
