using System.Globalization;
using System.Text.Json;

namespace WarpFft.Tests.Pipelines;

/// <summary>Compares each operation with the results that <c>numpy_cases.py</c> has recorded.</summary>
[Trait("Sanitize", "yes")]
public class NumPyTests
{
    [Theory]
    [MemberData(nameof(TestDevices.All), MemberType = typeof(TestDevices))]
    public void EachOperationAgreesWithNumPy(TestDevice testDevice) => testDevice.Run(device =>
    {
        Record[] records =
        [
            .. File.ReadLines(Path.Combine(AppContext.BaseDirectory, "Pipelines", "numpy-cases.jsonl"))
                .Select(line => JsonSerializer.Deserialize<Record>(line, JsonSerializerOptions.Web)!),
        ];
        var arrays = records.Where(record => record.Inputs is null).ToDictionary(record => record.Name);
        Record[] cases = [.. records.Where(record => record.Inputs is not null)];
        Assert.True(cases.Length > 300);
        string[] faults =
            [.. cases.SelectMany(each => Check(device, each, [.. each.Inputs!.Select(name => arrays[name])]))];
        Assert.True(faults.Length == 0, string.Join('\n', faults));
    });

    private static IEnumerable<string> Check(Device device, Record expected, Record[] inputs)
    {
        var builder = new PipelineBuilder();
        ArrayNode[] nodes =
            [.. inputs.Select(input => input.Elements.Input(builder, new FftLayout(), input.Dimensions))];
        ArrayNode output = Apply(expected.Name, nodes[0], nodes[^1]);
        Assert.Equal(expected.Elements.Type, output.ElementType);
        Assert.Equal(expected.Dimensions, output.Dimensions);

        Complex[] wanted = expected.Parse();
        Array result = expected.Elements.ToArray(new Complex[wanted.Length]);
        var arrays = new PipelineArrays();
        Array.ForEach(inputs, input => input.Elements.Add(arrays, input.Elements.ToArray(input.Parse())));
        expected.Elements.Add(arrays, result);
        using Pipeline pipeline = builder.Build([output], new ExecutionOptions { Device = device });
        pipeline.Run(arrays);

        Complex[] actual = expected.Elements.FromArray(result);
        double largest = wanted.Max(value => value.Magnitude);
        string Operands(int index) =>
            string.Join(", ", inputs.Select(input => input.Parse().ElementAtOrDefault(index)));
        return Enumerable.Range(0, wanted.Length)
            .Where(index => !Agrees(expected, wanted[index], actual[index], largest))
            .Select(index =>
                $"{expected.Name} of {string.Join(", ", expected.Inputs!)} at {index}, ({Operands(index)}): "
                + $"{actual[index]}, but NumPy has {wanted[index]}");
    }

    private static bool Agrees(Record record, Complex wanted, Complex actual, double largest)
    {
        Elements elements = record.Elements;
        if (elements.IsComplex && !Complex.IsFinite(wanted))
        {
            // Which parts of such a result are infinite and which are NaN differs between C libraries too. For an
            // infinite base, NumPy's repeated multiplication gives NaN where the limit of a negative power is 0.
            return !Complex.IsFinite(actual) || (record.Name == "Pow" && Complex.IsNaN(wanted) && actual == 0);
        }

        bool choosesAZero = record.Name is "Minimum" or "Maximum" or "Clamp" or "Max" or "Min";
        if (!elements.IsComplex && record.IsElementwise && wanted.Real == 0 && !choosesAZero)
        {
            return actual.Real == 0 && double.IsNegative(actual.Real) == double.IsNegative(wanted.Real);
        }

        if (!elements.IsFloating || !double.IsFinite(wanted.Real))
        {
            return wanted.Equals(actual);
        }

        double relative = elements.IsSingle ? 1e-5 : 1e-12;
        double subnormalStep = elements.IsSingle ? float.Epsilon : double.Epsilon;
        double size = record.IsElementwise ? wanted.Magnitude : largest;
        return (wanted - actual).Magnitude <= (relative * size) + subnormalStep;
    }

    private static ArrayNode Apply(string name, ArrayNode x, ArrayNode y) => name.Split('-') switch
    {
        ["Negate"] => -x,
        ["Abs"] => x.Abs(),
        ["AbsSquared"] => x.AbsSquared(),
        ["Sqrt"] => x.Sqrt(),
        ["Exp"] => x.Exp(),
        ["Log"] => x.Log(),
        ["Log10"] => x.Log10(),
        ["Sin"] => x.Sin(),
        ["Cos"] => x.Cos(),
        ["Floor"] => x.Floor(),
        ["Real"] => x.Real(),
        ["Imaginary"] => x.Imaginary(),
        ["Phase"] => x.Phase(),
        ["Conjugate"] => x.Conjugate(),
        ["Square"] => x.Pow(2),
        ["Cast", "byte"] => x.Cast<byte>(),
        ["Cast", "sbyte"] => x.Cast<sbyte>(),
        ["Cast", "short"] => x.Cast<short>(),
        ["Cast", "ushort"] => x.Cast<ushort>(),
        ["Cast", "int"] => x.Cast<int>(),
        ["Cast", "Half"] => x.Cast<Half>(),
        ["Cast", "float"] => x.Cast<float>(),
        ["Cast", "double"] => x.Cast<double>(),
        ["Cast", "ComplexF"] => x.Cast<ComplexF>(),
        ["Add"] => x + y,
        ["Subtract"] => x - y,
        ["Multiply"] => x * y,
        ["Divide"] => x / y,
        ["Remainder"] => x % y,
        ["Pow"] => x.Pow(y),
        ["Minimum"] => ArrayNode.Minimum(x, y),
        ["Maximum"] => ArrayNode.Maximum(x, y),
        ["Clamp"] => x.Clamp(y, 2),
        ["FromParts"] => ArrayNode.FromParts(x, y),
        ["Polar"] => ArrayNode.Polar(x, y),
        ["Equal"] => x.EqualTo(y),
        ["Less"] => x < y,
        ["LessOrEqual"] => x <= y,
        ["Greater"] => x > y,
        ["GreaterOrEqual"] => x >= y,
        ["Where"] => ArrayNode.Where(((x < y) | (x > 2)) & !y.EqualTo(1), x, 7),
        ["Reshape"] => x.Reshape(2, -1, 3).Transpose(1, 0, 2),
        ["Transpose"] => x.Transpose(-1, 0, 1),
        ["Slice"] => x.Slice(1, 1, 2, 2).Slice(-1, 4, 2, -3),
        ["Flip"] => x.Flip(0, 2),
        ["Pad", var mode] =>
            x.Slice(0, 0, 1).Pad(0, 1, 1, Enum.Parse<PadMode>(mode)).Pad(2, 11, 9, Enum.Parse<PadMode>(mode)),
        ["Roll"] => x.Roll(2, -7),
        ["Shift"] => x.Shift(1, 2),
        ["InverseShift"] => x.InverseShift(1, 2),
        ["Frames"] => x.Frames(2, 2),
        ["Concatenate"] => ArrayNode.Concatenate(1, x, x.Slice(1, 0, 1), -x),
        ["Forward"] => x.Forward(0, 2),
        ["Inverse"] => x.Inverse(1),
        ["ForwardReal"] => x.ForwardReal(2, 1),
        ["InverseReal"] => x.InverseReal(7, 0, 2),
        ["InverseReal", "padded"] => x.InverseReal(10, 1),
        ["Dct", [var type]] => x.Dct(type - '0', 0, 2),
        ["InverseDct", [var type]] => x.InverseDct(type - '0', 0, 2),
        ["Dst", [var type]] => x.Dst(type - '0', 0, 2),
        ["InverseDst", [var type]] => x.InverseDst(type - '0', 0, 2),
        ["Sum"] => x.Sum(0, 2),
        ["Sum", "long"] => x.Sum(-1),
        ["Mean"] => x - x.Mean(1),
        ["Max"] => x.Max(-1),
        ["Min"] => x.Min(-1),
        ["ArgMax"] => x.ArgMax(-1),
        ["ArgMax", "apart"] => x.ArgMax(2, 0),
        ["ArgMin"] => x.ArgMin(-1),
        ["MatMul"] => x.MatMul(y),
        ["Take"] => x.Take(y),
        ["Interpolate", var mode] => x.Interpolate(y, Enum.Parse<PadMode>(mode)),
        ["OverlapAdd"] => x.OverlapAdd(2),
        ["OverlapAdd", "gaps"] => x.OverlapAdd(7),
        _ => throw new ArgumentException($"There is no operation {name}.", nameof(name)),
    };

    /// <summary>An input array or, with <paramref name="Inputs"/>, the result of an operation.</summary>
    private sealed record Record(
        string Name, string[]? Inputs, bool IsElementwise, string Type, long[] Dimensions, string Values)
    {
        public Elements Elements => Elements.Named(Type);

        public Complex[] Parse()
        {
            IEnumerable<double> numbers = Values.Replace("inf", "Infinity").Split(' ')
                .Select(text => double.Parse(text, CultureInfo.InvariantCulture));
            IEnumerable<Complex> values = Elements.IsComplex
                ? numbers.Chunk(2).Select(parts => new Complex(parts[0], parts[1]))
                : numbers.Select(number => new Complex(number, 0));
            return [.. values.Select(Elements.Round)];
        }
    }
}
