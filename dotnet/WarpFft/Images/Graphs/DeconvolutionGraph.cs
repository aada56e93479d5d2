using static WarpFft.ImageNodes;

namespace WarpFft;

/// <summary>Wiener's filter, and the steps of the Richardson-Lucy iteration.</summary>
/// <typeparam name="TReal">The type of the arithmetic.</typeparam>
internal static class DeconvolutionGraph<TReal>
    where TReal : unmanaged
{
    /// <summary>The image that best explains a circularly blurred one, with a penalty on its Laplacian.</summary>
    public static ArrayNode Wiener(PipelineBuilder builder, ArrayNode image, ArrayNode psf, double balance)
    {
        long[] sizes = image.Dimensions;
        ArrayNode transfer = TransferFunction(psf.Cast<double>(), sizes, centreOf: taps => taps / 2);
        ArrayNode SecondDifference(int axis) =>
            (2 * (Math.PI * builder.Frequencies(sizes[axis])).Sin()).AbsSquared()
                .Slice(0, 0, transfer.Dimensions[axis])
                .Along(axis, sizes.Length);
        ArrayNode laplacian = image.AllAxes().Select(SecondDifference).Aggregate((a, b) => a + b);
        ArrayNode gains = transfer.Conjugate() / (transfer.AbsSquared() + (balance * laplacian.AbsSquared()));
        return image.Cast<TReal>().Filter(
            ArrayNode.FromParts(gains.Real().Cast<TReal>(), gains.Imaginary().Cast<TReal>()));
    }

    /// <summary>
    /// The image's largest magnitude, and a first estimate that has that level everywhere. The later estimates do not
    /// depend on the level.
    /// </summary>
    public static ArrayNode[] Start(ArrayNode image)
    {
        ArrayNode level = image.Cast<TReal>().Abs().Max(image.AllAxes());
        long[] sizes = image.Dimensions;
        ArrayNode Spread(ArrayNode node, int axis) => node.Pad(axis, 0, sizes[axis] - 1, PadMode.Edge);
        return [level, image.AllAxes().Aggregate(level, Spread)];
    }

    /// <summary>The next estimate. The image is zero beyond its edges, and so are its negative pixels.</summary>
    public static ArrayNode Step(ArrayNode image, ArrayNode level, ArrayNode estimate, ArrayNode psf)
    {
        long[] lengths =
            [.. image.Dimensions.Zip(psf.Dimensions, (size, taps) => FastLength(Math.Max(taps, size + (taps / 2))))];
        ArrayNode transfer = TransferFunction(psf / psf.Sum(psf.AllAxes()), lengths, centreOf: taps => (taps - 1) / 2);
        ArrayNode blurred = estimate.PadTo(lengths).Filter(transfer);

        // In a dark region, the blurred estimate is only the transforms' rounding, which must not become a divisor.
        ArrayNode rounding = ArrayNode.Maximum(level * Epsilon<TReal>(), SmallestNormal<TReal>());
        ArrayNode divisor = ArrayNode.Where(blurred.Abs() < rounding, rounding, blurred);
        ArrayNode ratios = ArrayNode.Maximum(image.Cast<TReal>(), 0).PadTo(lengths) / divisor;
        return estimate * ratios.Filter(transfer.Conjugate()).Crop(image.Dimensions);
    }

    /// <summary>The half spectrum of a point spread function whose centre has been moved to the origin.</summary>
    private static ArrayNode TransferFunction(ArrayNode psf, long[] lengths, Func<long, long> centreOf) =>
        psf.AllAxes()
            .Aggregate(psf.PadTo(lengths), (node, axis) => node.Roll(axis, -centreOf(psf.Dimensions[axis])))
            .Spectrum();
}
