using static WarpFft.ImageNodes;

namespace WarpFft;

/// <summary>Registration by the peak of the cross-correlation, and the shift that undoes a displacement.</summary>
/// <typeparam name="TReal">The type of the arithmetic.</typeparam>
internal static class RegistrationGraph<TReal>
    where TReal : unmanaged
{
    /// <summary>
    /// Whitening does not amplify bins below this many epsilons of the spectrum's RMS, which are rounding.
    /// </summary>
    private const double NoiseEpsilons = 100;

    /// <summary>
    /// The fields of an <see cref="ImageShift"/> that moves the frame onto the reference. The reference jumps between
    /// its opposite edges along <paramref name="jumpAxes"/>.
    /// </summary>
    public static ArrayNode Register(
        PipelineBuilder builder, ArrayNode reference, ArrayNode frame, int[] jumpAxes, RegistrationOptions options)
    {
        int[] axes = frame.AllAxes();
        long[] sizes = frame.Dimensions;

        // One scale for both images keeps the products of their bins within range.
        ArrayNode scale = 1 / ArrayNode.Maximum(reference.Cast<TReal>().Abs().Max(axes), SmallestNormal<TReal>());
        reference = reference.Cast<TReal>() * scale;
        frame = frame.Cast<TReal>() * scale;

        // The refinement sums over the whole spectrum. The correlation alone needs only half of it.
        bool isRefined = options.UpsampleFactor > 1;
        ArrayNode Transform(ArrayNode image) => isRefined ? image.Forward(axes) : image.Spectrum();
        (ArrayNode cross, Func<ArrayNode, ArrayNode> height, ArrayNode perfectPeak) = options.IsWhitened
            ? Whitened(builder, reference, frame, jumpAxes, Transform)
            : Unwhitened(reference, frame, Transform);

        ArrayNode correlations = cross.InverseReal(sizes.Last(), axes);
        (ArrayNode shift, ArrayNode peak) = FindPeak(builder, height(correlations), correlations);
        ArrayNode periods = builder.Constant(Array.ConvertAll(sizes, size => (double)size));
        shift = ArrayNode.Where(2 * shift > periods, shift - periods, shift);
        if (isRefined)
        {
            (shift, peak) = Refine(builder, cross, shift, options.UpsampleFactor, height);
        }

        return ToRecord(builder, shift, ArrayNode.Minimum(peak.Abs() / perfectPeak, 1));
    }

    /// <summary>The image, moved circularly by the fields of an <see cref="ImageShift"/>.</summary>
    public static ArrayNode Shift(PipelineBuilder builder, ArrayNode image, ArrayNode shift)
    {
        long[] sizes = image.Dimensions;
        int rank = sizes.Length;
        ArrayNode Delay(int axis, double nyquist)
        {
            ArrayNode frequencies = builder.Frequencies(sizes[axis]);
            frequencies = ArrayNode.Where(frequencies.EqualTo(-0.5), nyquist, frequencies)
                .Slice(0, 0, axis == rank - 1 ? (sizes[axis] / 2) + 1 : sizes[axis]);
            return Phasor<TReal>(-frequencies * shift.Slice(0, Coordinates - rank + axis, 1)).Along(axis, rank);
        }

        // A Nyquist bin is both a positive and a negative frequency, and the mean of both keeps the image real.
        ArrayNode Gains(double nyquist) =>
            image.AllAxes().Select(axis => Delay(axis, nyquist)).Aggregate((a, b) => a * b);
        return image.Cast<TReal>().Filter((Gains(-0.5) + Gains(0.5)) * 0.5);
    }

    /// <summary>
    /// The spectrum of the correlation, the function of the correlation that is highest at the shift, and the peak for
    /// a frame that equals the reference.
    /// </summary>
    private static (ArrayNode Cross, Func<ArrayNode, ArrayNode> Height, ArrayNode PerfectPeak) Whitened(
        PipelineBuilder builder,
        ArrayNode reference,
        ArrayNode frame,
        int[] jumpAxes,
        Func<ArrayNode, ArrayNode> transform)
    {
        int[] axes = frame.AllAxes();
        ArrayNode noise = NoiseEpsilons * Epsilon<TReal>() * Norm(reference);

        // The images are scaled, so the squares stay in range. Abs would spend instructions on scaling them again.
        ArrayNode Whiten(ArrayNode bins, ArrayNode floor) =>
            bins * (1 / ArrayNode.Maximum(bins.AbsSquared().Sqrt(), floor));
        (ArrayNode Gains, ArrayNode PerfectPeak) WhitenReference(ArrayNode image, ArrayNode floor)
        {
            ArrayNode magnitudes = image.Forward(axes).Abs();
            ArrayNode weights = Whiten(magnitudes, floor) * Whiten(magnitudes, noise);
            return (Whiten(transform(image), floor), weights.Mean(axes));
        }

        (ArrayNode gains, ArrayNode perfectPeak) = WhitenReference(reference, noise);
        if (jumpAxes.Length > 0)
        {
            ArrayNode Taper(ArrayNode image) => EdgeTaper.Apply<TReal>(builder, image - reference.Mean(axes), jumpAxes);

            // The bins of a smooth scene that are below the spectrum's RMS hold mostly noise and the taper's leakage.
            (ArrayNode taperedGains, ArrayNode taperedPeak) =
                WhitenReference(Taper(reference), ArrayNode.Maximum(Norm(Taper(reference)), noise));
            ArrayNode isTapered = EdgeTaper.IsNeeded<TReal>(builder, frame, jumpAxes);
            frame = ArrayNode.Where(isTapered, Taper(frame), frame);
            gains = ArrayNode.Where(isTapered, taperedGains, gains);
            perfectPeak = ArrayNode.Where(isTapered, taperedPeak, perfectPeak);
        }

        ArrayNode cross = gains * Whiten(transform(frame), noise).Conjugate();
        return (cross, correlation => correlation.AbsSquared(), perfectPeak);
    }

    /// <summary>
    /// Returns what <see cref="Whitened"/> does, for the plain correlation. The images' means add an offset to it,
    /// which would leave no digits for its peak. So the means are subtracted, and the peak is that of
    /// |correlation + offset|^2 - offset^2.
    /// </summary>
    private static (ArrayNode Cross, Func<ArrayNode, ArrayNode> Height, ArrayNode PerfectPeak) Unwhitened(
        ArrayNode reference, ArrayNode frame, Func<ArrayNode, ArrayNode> transform)
    {
        int[] axes = frame.AllAxes();
        ArrayNode offset = (reference.Sum(axes) * frame.Mean(axes)).Reshape(1);
        reference -= reference.Mean(axes);
        frame -= frame.Mean(axes);
        return (
            transform(reference) * transform(frame).Conjugate(),
            correlation => correlation.AbsSquared() + (2 * offset * correlation.Real()),
            ArrayNode.Maximum(Norm(reference) * Norm(frame), SmallestNormal<TReal>()));
    }

    /// <summary>The L2 norm of an image, which is also the RMS of its spectrum.</summary>
    private static ArrayNode Norm(ArrayNode image) => image.AbsSquared().Sum(image.AllAxes()).Sqrt();

    /// <summary>
    /// Evaluates the correlation on a fine grid, 1.5 pixels wide, around an integer shift. That inverse DFT is one
    /// matrix product for each axis.
    /// </summary>
    private static (ArrayNode Shift, ArrayNode Peak) Refine(
        PipelineBuilder builder, ArrayNode cross, ArrayNode shift, int factor, Func<ArrayNode, ArrayNode> height)
    {
        int[] axes = cross.AllAxes();
        long[] sizes = cross.Dimensions;
        long[] points = Array.ConvertAll(sizes, size => size == 1 ? 1 : ((3L * factor) + 1) / 2);
        double[] centres = Array.ConvertAll(points, count => Math.Floor(count / 2.0));

        ArrayNode grid = cross;
        for (int axis = axes.Length - 1; axis >= 0; axis--)
        {
            ArrayNode frequencies = builder.Frequencies(sizes[axis]);
            ArrayNode offsets = (builder.Range(points[axis]).Cast<double>() - centres[axis]) / factor;
            ArrayNode matrix = Phasor<TReal>(frequencies.Reshape(-1, 1) * offsets) * (1.0 / sizes[axis]);
            grid = (grid * Phasor<TReal>(frequencies * shift.Slice(0, axis, 1))).MatMul(matrix);
            grid = grid.Transpose([axes.Length - 1, .. axes.Take(axes.Length - 1)]);
        }

        (ArrayNode point, ArrayNode peak) = FindPeak(builder, height(grid), grid);
        return (shift + ((point - builder.Constant(centres)) / factor), peak);
    }
}
