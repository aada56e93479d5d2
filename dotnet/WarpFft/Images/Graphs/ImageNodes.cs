namespace WarpFft;

/// <summary>
/// The steps that the graphs of <see cref="Imaging"/> share. They use only the public API of pipelines.
/// </summary>
internal static class ImageNodes
{
    /// <summary>The coordinates in an <see cref="ImageShift"/> or a <see cref="TemplateMatch"/>.</summary>
    public const int Coordinates = 3;

    public static int[] AllAxes(this ArrayNode node) => [.. Enumerable.Range(0, node.Dimensions.Length)];

    /// <summary>The count of elements between neighbours along each axis.</summary>
    public static long[] Strides(this ArrayNode node) =>
        [.. node.AllAxes().Select(axis => node.Dimensions.Skip(axis + 1).Aggregate(1L, (a, b) => a * b))];

    /// <summary>The distance from 1 to the next larger number of a real type.</summary>
    public static double Epsilon<TReal>() => Math.Pow(2, typeof(TReal) == typeof(float) ? -23 : -52);

    /// <summary>The smallest positive number of a real type that has its full precision.</summary>
    public static double SmallestNormal<TReal>() => Math.Pow(2, typeof(TReal) == typeof(float) ? -126 : -1022);

    /// <summary>The least length of a fast transform that holds that many samples.</summary>
    public static long FastLength(long samples) =>
        samples == 1 ? 1 : 2 * Fft.NextFastLength((samples + 1) / 2, real: true);

    /// <summary>The half spectrum over all axes.</summary>
    public static ArrayNode Spectrum(this ArrayNode image) => image.ForwardReal(image.AllAxes());

    /// <summary>Multiplies an image's half spectrum by gains, which is a circular convolution.</summary>
    public static ArrayNode Filter(this ArrayNode image, ArrayNode gains) =>
        (image.Spectrum() * gains).InverseReal(image.Dimensions.Last(), image.AllAxes());

    /// <summary>Appends zeros along each axis.</summary>
    public static ArrayNode PadTo(this ArrayNode image, long[] lengths) =>
        image.AllAxes().Aggregate(image, (node, axis) => node.Pad(axis, 0, lengths[axis] - node.Dimensions[axis]));

    /// <summary>Keeps the first elements along each axis.</summary>
    public static ArrayNode Crop(this ArrayNode image, long[] counts) =>
        image.AllAxes().Aggregate(image, (node, axis) => node.Slice(axis, 0, counts[axis]));

    /// <summary>Reshapes a vector so that it broadcasts along one axis of an array.</summary>
    public static ArrayNode Along(this ArrayNode vector, int axis, int rank) =>
        vector.Reshape([-1, .. Enumerable.Repeat(1L, rank - 1 - axis)]);

    /// <summary>
    /// The frequencies of an FFT's bins in cycles per sample, as doubles. That of the Nyquist bin is -1/2.
    /// </summary>
    public static ArrayNode Frequencies(this PipelineBuilder builder, long length) =>
        (((builder.Range(length) + (length / 2)) % length) - (length / 2)).Cast<double>() / length;

    /// <summary>exp(2 pi i cycles), for a phase in cycles that has double precision.</summary>
    public static ArrayNode Phasor<TReal>(ArrayNode cycles)
        where TReal : unmanaged
    {
        ArrayNode phase = cycles * (2 * Math.PI);
        return ArrayNode.FromParts(phase.Cos().Cast<TReal>(), phase.Sin().Cast<TReal>());
    }

    /// <summary>
    /// Finds the highest element. Returns its coordinates as doubles, and what another array has there.
    /// </summary>
    public static (ArrayNode Position, ArrayNode Value) FindPeak(
        PipelineBuilder builder, ArrayNode heights, ArrayNode values)
    {
        int[] sizes = Array.ConvertAll(heights.Dimensions, size => (int)size);
        int[] strides = Array.ConvertAll(heights.Strides(), stride => (int)stride);
        ArrayNode index = heights.Reshape(-1).ArgMax();
        ArrayNode position = index / builder.Constant(strides) % builder.Constant(sizes);
        return (position.Cast<double>(), values.Reshape(-1).Take(index));
    }

    /// <summary>Three coordinates and a value, as doubles. All four are NaN if the value is.</summary>
    public static ArrayNode ToRecord(PipelineBuilder builder, ArrayNode position, ArrayNode value)
    {
        ArrayNode coordinates = position.Pad(0, Coordinates - position.Dimensions[0], 1);
        return coordinates + (value.Reshape(1).Cast<double>() * builder.Constant<double>([0, 0, 0, 1]));
    }
}
