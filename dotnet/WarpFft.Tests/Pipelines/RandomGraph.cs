using static WarpFft.Tests.Pipelines.NaiveArray;

namespace WarpFft.Tests.Pipelines;

/// <summary>A seeded, valid graph of mixed types and shapes, with the naive value of every node.</summary>
internal sealed class RandomGraph
{
    private const int MaxVolume = 600;
    private const double MaxValue = 1e4;

    private static readonly int[] s_counts = [1, 2, 3, 4, 5, 7, 9, 11, 17];

    /// <summary>Lengths of lines that the CPU gives a tile each. It gathers the elements of shorter lines.</summary>
    private static readonly int[] s_longCounts = [48, 64, 67, 101];

    private readonly Random _random;
    private readonly bool _hasLongLines;

    public RandomGraph(int seed)
    {
        _random = new Random(seed);
        _hasLongLines = seed % 5 == 0;
        Items = _random.Next(1, 5);
        for (int count = _random.Next(1, 4); count > 0; count--)
        {
            AddInput();
        }

        for (int attempts = _random.Next(10, 40); attempts > 0; attempts--)
        {
            // Recent nodes are preferred, so that chains grow long.
            NaiveArray x = Nodes[^Math.Min(Nodes.Count, 1 + (_random.Next(3) * _random.Next(3)))];
            if (Derive(x) is { Largest: < MaxValue } node && node.Items[0].Length <= MaxVolume
                && node.Error <= 1e-3 * node.Largest)
            {
                Nodes.Add(node);
            }
        }
    }

    public PipelineBuilder Builder { get; } = new();

    public int Items { get; }

    /// <summary>Each input, with the array that a run passes and whether its items are contiguous.</summary>
    public List<(NaiveArray Input, Array Array, bool IsContiguous)> Inputs { get; } = [];

    public List<NaiveArray> Nodes { get; } = [];

    private static int Modulo(int index, int period) => ((index % period) + period) % period;

    private static Complex Extended(Complex[] line, int index, PadMode mode)
    {
        Complex[] period = mode switch
        {
            PadMode.Reflect => [.. line, .. line.Skip(1).SkipLast(1).Reverse()],
            PadMode.Symmetric => [.. line, .. Enumerable.Reverse(line)],
            _ => line,
        };
        return mode switch
        {
            PadMode.Zero => line.ElementAtOrDefault(index),
            PadMode.Edge => line[Math.Clamp(index, 0, line.Length - 1)],
            _ => period[Modulo(index, period.Length)],
        };
    }

    private static Complex Sum(IEnumerable<Complex> terms) => terms.Aggregate(Complex.Zero, Complex.Add);

    private T Pick<T>(params T[] choices) => choices[_random.Next(choices.Length)];

    private Complex[] SmallIntegers(int count, Elements elements) =>
    [
        .. Enumerable.Range(0, count).Select(_ => new Complex(
            _random.Next(elements == Elements.Byte ? 0 : -4, 5), elements.IsComplex ? _random.Next(-4, 5) : 0)),
    ];

    private void AddInput()
    {
        Elements elements =
            Pick(Elements.Byte, Elements.Short, Elements.Int, Elements.Float, Elements.Double, Elements.ComplexF);
        int[] dimensions = Inputs.Count > 0 && _random.Next(2) == 0 ? Inputs[0].Input.Dimensions
            : _hasLongLines ? [Pick(s_counts[..5]), Pick(s_longCounts)]
            : [.. Enumerable.Range(0, _random.Next(1, 4)).Select(axis => Pick(axis == 0 ? s_counts : s_counts[..6]))];

        // The first input is contiguous, so that it tells the count of items.
        bool isContiguous = Inputs.Count == 0 || _random.Next(2) == 0;
        int[] rowMajor = [.. dimensions.Select((_, axis) => dimensions[(axis + 1)..].Aggregate(1, (a, b) => a * b))];
        int[] strides = isContiguous ? rowMajor : [.. dimensions.Select(_ => _random.Next(1, 20))];
        int offset = isContiguous ? 0 : _random.Next(1, 5);
        int distance = isContiguous ? rowMajor[0] * dimensions[0] : _random.Next(1, 50);
        int Position(int item, int[] at) => offset + (item * distance) + at.Zip(strides, (a, b) => a * b).Sum();

        Complex[] values = SmallIntegers(Position(Items - 1, [.. dimensions.Select(count => count - 1)]) + 1, elements);
        var layout = new FftLayout { Offset = offset, Distance = distance, Strides = [.. strides] };
        ArrayNode node = elements.Input(Builder, layout, [.. dimensions]);
        NaiveArray input = Define(node, Items, 0, 0, (item, at) => values[Position(item, at)]);
        Inputs.Add((input, elements.ToArray(values), isContiguous));
        Nodes.Add(input);
    }

    private NaiveArray Constant(Elements elements, int[] dimensions)
    {
        Complex[] values = SmallIntegers(dimensions.Aggregate(1, (a, b) => a * b), elements);
        ArrayNode node = elements.Constant(Builder, values, [.. dimensions]);
        return new NaiveArray(node, [.. Enumerable.Repeat(values, Items)], 0);
    }

    /// <summary>A node of the same type that broadcasts to x: an earlier one, or else a new constant.</summary>
    private NaiveArray Partner(NaiveArray x)
    {
        bool Broadcasts(NaiveArray node) => node.Rank <= x.Rank
            && node.Dimensions.Zip(x.Dimensions[^node.Rank..]).All(two => two.First == 1 || two.First == two.Second);
        NaiveArray[] earlier = [.. Nodes.Where(node => node.Elements == x.Elements && Broadcasts(node))];
        return _random.Next(3) > 0
            ? Pick(earlier)
            : Constant(x.Elements, [.. x.Dimensions[_random.Next(x.Rank)..].Select(count => Pick(1, count, count))]);
    }

    private NaiveArray? Derive(NaiveArray x) => _random.Next(10) switch
    {
        < 3 => View(x, _random.Next(x.Rank)),
        _ when !x.Elements.IsFloating && x.Elements != Elements.Int => Cast(x),
        3 => Cast(x),
        4 or 5 => Arithmetic(x, Partner(x)),
        6 => x.Error == 0 && !x.Elements.IsComplex ? Choice(x, _random.Next(x.Rank)) : null,
        7 => Sums(x, _random.Next(x.Rank)),
        8 => x.Elements.IsFloating ? Function(x) : null,
        _ => x.Elements.IsFloating ? Transform(x, _random.Next(x.Rank)) : null,
    };

    private NaiveArray View(NaiveArray x, int axis)
    {
        int count = x.Dimensions[axis];
        int start = _random.Next(count);
        int step = _random.Next(1, 4);
        PadMode mode = Pick(Enum.GetValues<PadMode>());
        int last = x.Rank - 1;
        NaiveArray Moved(ArrayNode node, Func<int, int[], Complex> element) => Define(node, Items, x.Error, 0, element);
        NaiveArray Along(ArrayNode node, Func<int, int> index, PadMode outside = PadMode.Wrap) =>
            Moved(node, (item, at) => Extended(x.Line(item, at, axis), index(at[axis]), outside));
        switch (_random.Next(9))
        {
            case 0:
                int taken = ((count - 1 - start) / step) + 1;
                return Along(x.Node.Slice(axis, start, taken, step), i => start + (i * step));
            case 1:
                return Along(x.Node.Flip(axis - x.Rank), i => count - 1 - i);
            case 2:
                return Along(x.Node.Roll(axis, start - 3), i => i - start + 3);
            case 3:
                return Along(x.Node.Pad(axis, 2 * step, start, mode), i => i - (2 * step), mode);
            case 4:
                int[] order = [.. Enumerable.Range(0, x.Rank)];
                _random.Shuffle(order);
                return Moved(x.Node.Transpose(order), (item, at) =>
                    x.At(item, [.. Enumerable.Range(0, x.Rank).Select(each => at[Array.IndexOf(order, each)])]));
            case 5:
                long[] dimensions = Pick<long[]>([-1], [-1, count], [count, 1, -1]);
                return new NaiveArray(x.Node.Reshape(dimensions), x.Items, x.Error);
            case 6 when x.Rank < 4:
                return Moved(x.Node.Frames(_random.Next(x.Dimensions[last]) + 1, step), (item, at) =>
                    x.At(item, [.. at[..last], (at[last] * step) + at[^1]]));
            case 7:
                NaiveArray indices = Constant(Elements.Int, [step + 1]);
                return Moved(x.Node.Take(indices.Node), (item, at) =>
                    Extended(x.Line(item, at, last), (int)indices.At(item, at).Real, PadMode.Edge));
            default:
                NaiveArray head = Constant(x.Elements, With(x.Dimensions, axis, step));
                return Moved(ArrayNode.Concatenate(axis, head.Node, x.Node), (item, at) =>
                    at[axis] < step ? head.At(item, at) : x.At(item, With(at, axis, at[axis] - step)));
        }
    }

    private NaiveArray Cast(NaiveArray x)
    {
        Elements target = x.Elements.IsComplex ? Pick(Elements.ComplexF, Elements.Complex)
            : x.Error == 0 ? Pick(Elements.Float, Elements.Double, Elements.Int, Elements.Short)
            : Pick(Elements.Float, Elements.Double, Elements.ComplexF);
        return Define(target.Cast(x.Node), Items, x.Error, 0, x.At);
    }

    private NaiveArray Arithmetic(NaiveArray x, NaiveArray y)
    {
        NaiveArray Combined(ArrayNode node, double error, Func<Complex, Complex, Complex> combine) =>
            Define(node, Items, error, 0, (item, at) => combine(x.At(item, at), y.At(item, at)));
        return _random.Next(3) switch
        {
            0 => Combined(x.Node + y.Node, x.Error + y.Error, Complex.Add),
            1 => Combined(y.Node - x.Node, x.Error + y.Error, (a, b) => b - a),
            _ => Combined(x.Node * y.Node, (x.Error * (y.Largest + y.Error)) + (y.Error * x.Largest), Complex.Multiply),
        };
    }

    /// <summary>An operation that a rounding error could change by a whole step, on exact real values.</summary>
    private NaiveArray Choice(NaiveArray x, int axis)
    {
        double[] Line(int item, int[] at) => [.. x.Line(item, at, axis).Select(value => value.Real)];
        NaiveArray Exact(ArrayNode node, Func<int, int[], Complex> element) => Define(node, Items, 0, 0, element);
        return _random.Next(4) switch
        {
            0 => Exact(x.Node.Max(axis), (item, at) => Line(item, at).Max()),
            1 => Exact(x.Node.ArgMin(axis), (item, at) => Array.IndexOf(Line(item, at), Line(item, at).Min())),
            2 => Exact(x.Node.Clamp(-2, 3), (item, at) => Math.Clamp(x.At(item, at).Real, -2, 3)),
            _ => Exact(ArrayNode.Where(x.Node > 1, -x.Node, 5), (item, at) =>
                x.At(item, at).Real > 1 ? -x.At(item, at) : 5),
        };
    }

    private NaiveArray? Sums(NaiveArray x, int axis)
    {
        int last = x.Rank - 1;
        NaiveArray Summed(ArrayNode node, int weight, Func<int, int[], IEnumerable<Complex>> terms) =>
            Define(node, Items, weight * x.Error, x.Error == 0 ? 0 : 4 * weight * x.Largest, (item, at) =>
                Sum(terms(item, at)));
        switch (_random.Next(3))
        {
            case 0:
                return Summed(x.Node.Sum(axis), x.Dimensions[axis], (item, at) => x.Line(item, at, axis));
            case 1 when x.Rank > 1:
                int hop = _random.Next(1, 5);
                return Summed(x.Node.OverlapAdd(hop), x.Dimensions[^2], (item, at) =>
                    Enumerable.Range(0, x.Dimensions[^2]).Select(frame =>
                        x.Line(item, [.. at[..^1], frame, 0], last).ElementAtOrDefault(at[^1] - (frame * hop))));
            case 2:
                NaiveArray matrix = Constant(x.Elements, [x.Dimensions[last], Pick(1, 2, 5)]);
                return Summed(x.Node.MatMul(matrix.Node), 6 * x.Dimensions[last], (item, at) =>
                    x.Line(item, at, last).Zip(matrix.Line(item, [0, at[last]], 0), Complex.Multiply));
            default:
                return null;
        }
    }

    /// <summary>A function whose slope is at most 1.</summary>
    private NaiveArray Function(NaiveArray x)
    {
        NaiveArray Mapped(ArrayNode node, Func<Complex, Complex> function) =>
            Define(node, Items, x.Error, 1 + x.Largest, (item, at) => function(x.At(item, at)));
        return _random.Next(5) switch
        {
            0 => Mapped(x.Node.Real().Sin(), z => Math.Sin(z.Real)),
            1 => Mapped((x.Node.Abs() + 1).Log(), z => Math.Log(z.Magnitude + 1)),
            2 => Mapped(ArrayNode.Polar(1, x.Node.Real()), z => Complex.FromPolarCoordinates(1, z.Real)),
            3 => Mapped((x.Node.Abs() + 1).Pow(-0.7), z => Math.Pow(z.Magnitude + 1, -0.7)),
            _ => Mapped(x.Node.Conjugate() / 3, z => Complex.Conjugate(z) / 3),
        };
    }

    private NaiveArray Transform(NaiveArray x, int axis)
    {
        int count = x.Dimensions[axis];
        NaiveArray Linear(ArrayNode node, Func<int, int, Complex> weight) =>
            Define(node, Items, 2 * count * x.Error, 8 * count * x.Largest, (item, at) =>
                Sum(x.Line(item, at, axis).Select((value, n) => value * weight(n, at[axis]))));
        Complex Twiddle(int n, int k) => Complex.FromPolarCoordinates(1, -2 * Math.PI * (n * k % count) / count);
        return _random.Next(x.Elements.IsComplex ? 2 : 4) switch
        {
            0 => Linear(x.Node.Forward(axis), Twiddle),
            1 => Linear(x.Node.Inverse(axis), (n, k) => Complex.Conjugate(Twiddle(n, k)) / count),
            2 => Linear(x.Node.ForwardReal(axis), Twiddle),
            _ => Linear(x.Node.Dct(2, axis), (n, k) =>
                2 * double.CosPi(k * ((2 * n) + 1) % (4 * count) / (2.0 * count))),
        };
    }
}
