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

    /// <summary>The fields of an <see cref="ImageShift"/> that moves the frame onto the reference.</summary>
    public static ArrayNode Register(
        PipelineBuilder builder, ArrayNode reference, ArrayNode frame, RegistrationOptions options)
    {
        int[] axes = frame.AllAxes();
        long[] sizes = frame.Dimensions;
        double pixels = sizes.Aggregate(1.0, (product, size) => product * size);

        // One scale for both images keeps the products of their bins within range.
        ArrayNode scale = 1 / ArrayNode.Maximum(reference.Cast<TReal>().Abs().Max(axes), SmallestNormal<TReal>());
        reference = reference.Cast<TReal>() * scale;
        frame = frame.Cast<TReal>() * scale;

        // Without whitening, the means add an offset to the correlation, which would leave no digits for its peak. So
        // they are taken out, and the peak is that of |correlation + offset|^2 - offset^2.
        Func<ArrayNode, ArrayNode> height = correlation => correlation.AbsSquared();
        ArrayNode Energy(ArrayNode image) => image.AbsSquared().Sum(axes);
        if (!options.IsWhitened)
        {
            ArrayNode offset = (reference.Mean(axes) * frame.Mean(axes) * pixels).Reshape(1);
            height = correlation => correlation.AbsSquared() + (2 * offset * correlation.Real());
            reference -= reference.Mean(axes);
            frame -= frame.Mean(axes);
        }

        // The refinement sums over the whole spectrum. The correlation alone needs only half of it.
        bool isRefined = options.UpsampleFactor > 1;
        ArrayNode Transform(ArrayNode image) => isRefined ? image.Forward(axes) : image.Spectrum();
        ArrayNode cross = Transform(reference) * Transform(frame).Conjugate();
        ArrayNode noise = Math.Pow(NoiseEpsilons * Epsilon<TReal>(), 2) * ArrayNode.Maximum(Energy(reference), 1);
        ArrayNode Whiten(ArrayNode products) => products * (1 / ArrayNode.Maximum(products.Abs(), noise));
        cross = options.IsWhitened ? Whiten(cross) : cross;

        ArrayNode correlations = cross.InverseReal(sizes.Last(), axes);
        (ArrayNode shift, ArrayNode peak) = FindPeak(builder, height(correlations), correlations);
        ArrayNode periods = builder.Constant(Array.ConvertAll(sizes, size => (double)size));
        shift = ArrayNode.Where(2 * shift > periods, shift - periods, shift);
        if (isRefined)
        {
            (shift, peak) = Refine(builder, cross, shift, options.UpsampleFactor, height);
        }

        // This is the peak of a frame that equals the reference. With whitening, it is the share of bins above the
        // noise.
        ArrayNode perfectPeak = options.IsWhitened
            ? Whiten(reference.Forward(axes).AbsSquared()).Mean(axes)
            : ArrayNode.Maximum(Energy(reference).Sqrt() * Energy(frame).Sqrt(), SmallestNormal<TReal>());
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
    /// Evaluates the correlation on a fine grid, 1.5 pixels wide, round a whole shift. That inverse DFT is one matrix
    /// product for each axis.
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
