using static WarpFft.ImageNodes;

namespace WarpFft;

/// <summary>The correlation coefficient of a template with each window of an image.</summary>
/// <typeparam name="TReal">The type of the transforms and of the scores.</typeparam>
internal static class TemplateGraph<TReal>
    where TReal : unmanaged
{
    /// <summary>The number of terms that one step of a sliding sum adds.</summary>
    private const int FanIn = 8;

    private const int ByteCentre = 128;

    /// <summary>The squares of more centred bytes could overflow an <see cref="int"/>.</summary>
    private const int MaxByteWindow = int.MaxValue / (ByteCentre * ByteCentre);

    /// <summary>
    /// A window counts as flat unless its deviations are this many times the transforms' rounding error.
    /// </summary>
    private const double MinSignalToRounding = 1000;

    /// <summary>
    /// A window is flat if the sum of its squared deviations is within this many epsilons of its sum of squares.
    /// </summary>
    private const double SumEpsilons = 64;

    /// <summary>The score at each place where the template lies inside the image.</summary>
    public static ArrayNode Scores(PipelineBuilder builder, ArrayNode image, ArrayNode template)
    {
        long[] window = template.Dimensions;
        long pixels = window.Aggregate((a, b) => a * b);

        // The windows' sums are exact integers for bytes. Other images are standardised, and summed as doubles.
        bool isExact = image.ElementType == typeof(byte) && pixels <= MaxByteWindow;
        image = isExact ? image : Standardise(image);
        ArrayNode Centre(ArrayNode values) => isExact ? values.Cast<int>() - ByteCentre : values;
        long[] places = [.. image.Dimensions.Zip(window, (size, taps) => size - taps + 1)];
        (ArrayNode sums, ArrayNode squares) = WindowSums(builder, image, Centre, window, places);
        ArrayNode squaredDeviations = squares - (sums.AbsSquared() * (1.0 / pixels));

        // Unless whole numbers are all equal, their squared deviations add up to at least 1/2.
        ArrayNode flatLimit = isExact
            ? 0.25
            : (SumEpsilons * Epsilon<double>() * squares) + Math.Pow(MinSignalToRounding * Epsilon<TReal>(), 2);

        long[] lengths = Array.ConvertAll(image.Dimensions, FastLength);
        ArrayNode gains = (Standardise(template) / Math.Sqrt(pixels)).Cast<TReal>().PadTo(lengths).Spectrum();
        ArrayNode products = Centre(image).Cast<TReal>().PadTo(lengths).Filter(gains.Conjugate());

        // A pipeline stores a costly node before it pads it. So the windows are not summed in the transform's kernel.
        ArrayNode weights =
            ArrayNode.Where(squaredDeviations <= flatLimit, 0, 1 / squaredDeviations.Cast<TReal>().Sqrt());

        // Adding 0 turns the -0 of a flat window into 0.
        return ((products * weights.PadTo(lengths)) + 0).Clamp(-1, 1).Crop(places);
    }

    /// <summary>The fields of a <see cref="TemplateMatch"/>.</summary>
    public static ArrayNode Best(PipelineBuilder builder, ArrayNode image, ArrayNode template)
    {
        ArrayNode scores = Scores(builder, image, template);
        (ArrayNode position, ArrayNode score) = FindPeak(builder, scores, scores);
        return ToRecord(builder, position, score);
    }

    /// <summary>Doubles with a mean of 0 and an RMS of 1, or zeros for a constant image.</summary>
    private static ArrayNode Standardise(ArrayNode image)
    {
        int[] axes = image.AllAxes();
        ArrayNode centred = image.Cast<double>() - image.Cast<double>().Mean(axes);
        return centred * (1 / ArrayNode.Maximum(centred.AbsSquared().Mean(axes), SmallestNormal<double>()).Sqrt());
    }

    /// <summary>
    /// The sums of each window's pixels and of their squares, as doubles. The image is summed as one long row, so that
    /// every step reads memory in order. The sums that run over the end of a row are then cropped.
    /// </summary>
    private static (ArrayNode Sums, ArrayNode Squares) WindowSums(
        PipelineBuilder builder, ArrayNode image, Func<ArrayNode, ArrayNode> centre, long[] window, long[] places)
    {
        long[] strides = image.Strides();
        long reach = image.AllAxes().Sum(axis => (window[axis] - 1) * strides[axis]);

        // Row 0 has the pixels, and row 1 their squares.
        ArrayNode Powers(ArrayNode pixels) =>
            centre(pixels) * ArrayNode.Where(builder.Range(2).Reshape(2, 1, 1) > 0, centre(pixels), 1);
        ArrayNode line = image.Reshape(1, -1).Pad(1, 0, reach, PadMode.Edge);
        ArrayNode moments = SlidingSums(line, window[0], strides[0], Powers);
        foreach (int axis in image.AllAxes().Skip(1))
        {
            moments = SlidingSums(moments, window[axis], strides[axis]);
        }

        ArrayNode Moment(int row) => moments.Slice(0, row, 1).Reshape(image.Dimensions).Crop(places).Cast<double>();
        return (Moment(0), Moment(1));
    }

    /// <summary>
    /// At each position of a matrix's rows, the sum of <paramref name="count"/> elements that are
    /// <paramref name="step"/> apart. A long sum adds short ones, which neighbouring positions share. Any
    /// <paramref name="term"/> is applied to the elements as they are added, so that its results are never stored.
    /// </summary>
    private static ArrayNode SlidingSums(ArrayNode rows, long count, long step, Func<ArrayNode, ArrayNode>? term = null)
    {
        long positions = rows.Dimensions[1] - ((count - 1) * step);
        if (count <= FanIn)
        {
            // Frame k has the k-th term of every sum.
            ArrayNode frames = rows.Frames(positions, step);
            return (term?.Invoke(frames) ?? frames).Sum(1).Reshape(-1, positions);
        }

        long rest = count % FanIn;
        ArrayNode shortSums = SlidingSums(rows, FanIn, step, term);
        ArrayNode sums = SlidingSums(shortSums, count / FanIn, step * FanIn).Slice(1, 0, positions);
        return rest == 0
            ? sums
            : sums + SlidingSums(rows, rest, step, term).Slice(1, (count - rest) * step, positions);
    }
}
