namespace WarpFft.Tests.Support;

/// <summary>The kind of transform: a DFT of complex or real samples, a DCT or a DST.</summary>
internal enum Family
{
    Complex,
    Real,
    Cosine,
    Sine,
}

/// <summary>
/// A batch of any shape and transform family, with a reference transform computed from the definition. Arrays hold
/// scalars, as in <see cref="Fixture"/>.
/// </summary>
internal sealed record ShapeCase(
    Family Family, FftShape Shape, int Batch = 1, int Type = 2, FftNorm Norm = FftNorm.Backward)
{
    private int Rank => Shape.Dimensions.Count;

    private int[] Axes =>
    [
        .. Shape.Axes?.Select(axis => (axis + Rank) % Rank)
            ?? Enumerable.Range(0, Rank).TakeLast(Shape.Lengths?.Count ?? Rank),
    ];

    private int[] Lengths => OverrideAxes(Shape.Lengths, [.. Shape.Dimensions.Select(count => (int)count)]);

    private int[] FullBinCounts =>
        [.. Lengths.Select((count, index) => Family == Family.Real && index == Axes[^1] ? (count / 2) + 1 : count)];

    /// <summary>Returns the number of scalars that the samples or the bins span in memory, gaps included.</summary>
    public int ScalarCount(bool ofBins) =>
        ScalarsPerValue(ofBins) * (Indices(ofBins, Batch - 1, touchedOnly: false).Max(position => position.Memory) + 1);

    /// <summary>Returns the expected output, with NaN wherever nothing is written.</summary>
    public double[] Reference(bool isInverse, double[] input)
    {
        double[] output = [.. Enumerable.Repeat(double.NaN, ScalarCount(!isInverse))];
        int[] lengths = Lengths;
        for (int item = 0; item < Batch; item++)
        {
            var values = new Complex[lengths.Aggregate(1, (product, count) => product * count)];
            foreach ((int dense, int memory) in Indices(isInverse, item, touchedOnly: true))
            {
                values[dense] = ScalarsPerValue(isInverse) == 1
                    ? input[memory]
                    : new Complex(input[2 * memory], input[(2 * memory) + 1]);
            }

            foreach (int axis in Axes)
            {
                int length = lengths[axis];
                int stride = lengths[(axis + 1)..].Aggregate(1, (product, count) => product * count);
                // Each bin of a half spectrum, except DC and Nyquist, also stands for its conjugate.
                bool isHalf = Family == Family.Real && isInverse && axis == Axes[^1];
                Complex[] matrix = [.. from k in Enumerable.Range(0, length)
                                       from n in Enumerable.Range(0, length)
                                       select Entry(isInverse, length, k, n) * (isHalf && 2 * n % length != 0 ? 2 : 1)];
                Complex[] before = [.. values];
                for (int i = 0; i < values.Length; i++)
                {
                    int k = i / stride % length;
                    values[i] = 0;
                    for (int n = 0; n < length; n++)
                    {
                        values[i] += matrix[(k * length) + n] * before[i + ((n - k) * stride)];
                    }
                }
            }

            int scalars = ScalarsPerValue(!isInverse);
            foreach ((int dense, int memory) in Indices(!isInverse, item, touchedOnly: true))
            {
                output[(scalars * memory) + scalars - 1] = values[dense].Imaginary;
                output[scalars * memory] = values[dense].Real;
            }
        }

        return output;
    }

    public override string ToString() =>
        $"{Family} {Type} {Norm} {string.Join('x', Shape.Dimensions)}@{Batch}, axes {string.Join(',', Axes)}, "
        + $"lengths {string.Join('x', Lengths)}";

    private int ScalarsPerValue(bool ofBins) => Family == Family.Complex || (Family == Family.Real && ofBins) ? 2 : 1;

    private int[] OverrideAxes(IReadOnlyList<long>? given, int[] counts) =>
    [
        .. counts.Select((count, index) =>
            given is not null && Axes.Contains(index) ? (int)given[Array.IndexOf(Axes, index)] : count),
    ];

    /// <summary>Returns each value's index in the dense, padded array and its index in memory.</summary>
    private IEnumerable<(int Dense, int Memory)> Indices(bool ofBins, int item, bool touchedOnly)
    {
        int[] lengths = Lengths;
        int[] whole = ofBins ? FullBinCounts : lengths;
        int[] counts = ofBins
            ? OverrideAxes(Shape.BinCounts, whole)
            : [.. Shape.Dimensions.Select(count => (int)count)];
        FftLayout? layout = ofBins ? Shape.Bins : Shape.Samples;
        int[] strides =
        [
            .. counts.Select((_, index) =>
                (int?)layout?.Strides?[index]
                ?? counts[(index + 1)..].Aggregate(1, (product, count) => product * count)),
        ];
        long distance = layout?.Distance ?? counts.Zip(strides, (count, stride) => count * stride).Max();
        IEnumerable<(int Dense, int Memory)> indices = [(0, (int)((layout?.Offset ?? 0) + (item * distance)))];
        foreach (int index in Enumerable.Range(0, Rank))
        {
            int count = touchedOnly ? Math.Min(counts[index], whole[index]) : counts[index];
            indices = indices.SelectMany(position =>
                Enumerable.Range(0, count)
                    .Select(i => ((position.Dense * lengths[index]) + i, position.Memory + (i * strides[index]))));
        }

        return indices;
    }

    /// <summary>The weight of input n in output k, by the formulas in SciPy's manual.</summary>
    private Complex Entry(bool isInverse, int length, int k, int n)
    {
        bool isSine = Family == Family.Sine;
        bool isFourier = Family is Family.Complex or Family.Real;
        int type = isInverse && (Type is 2 or 3) ? 5 - Type : Type;
        int period = isFourier ? length : 2 * (type != 1 ? length : isSine ? length + 1 : length - 1);
        double scale = Norm == FftNorm.Ortho ? 1 / Math.Sqrt(period)
            : isInverse == (Norm == FftNorm.Backward) ? 1.0 / period
            : 1;
        if (isFourier)
        {
            (double sine, double cosine) = double.SinCosPi(2.0 * (k * n % length) / length);
            return scale * new Complex(cosine, isInverse ? sine : -sine);
        }

        int Doubled(int index, bool isShifted) => (2 * index) + (isShifted ? 1 : isSine ? 2 : 0);
        bool IsEdge(int doubled) => doubled % period == 0;
        int row = Doubled(k, type > 2);
        int column = Doubled(n, type % 2 == 0);
        double angle = row * column % (4 * period) / (2.0 * period);
        double root = Norm == FftNorm.Ortho ? Math.Sqrt(2) : 1;
        return scale * (isSine ? double.SinPi(angle) : double.CosPi(angle)) * (IsEdge(column) ? root : 2)
            / (IsEdge(row) ? root : 1);
    }
}
