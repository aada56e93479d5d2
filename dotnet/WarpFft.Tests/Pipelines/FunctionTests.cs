namespace WarpFft.Tests.Pipelines;

/// <summary>Compares the real functions with .NET's, on seeded arguments of every size.</summary>
public class FunctionTests
{
    private const int Count = 20_000;

    private static readonly Function[] s_functions =
    [
        new("Sin", (x, _) => x.Sin(), (x, _) => Math.Sin(x), IsBounded: true),
        new("Cos", (x, _) => x.Cos(), (x, _) => Math.Cos(x), IsBounded: true),
        new("Exp", (_, y) => y.Exp(), (_, y) => Math.Exp(y)),
        new("Log", (x, _) => x.Abs().Log(), (x, _) => Math.Log(Math.Abs(x))),
        new("Log10", (_, y) => y.Abs().Log10(), (_, y) => Math.Log10(Math.Abs(y))),
        new("Pow", (_, y) => y.Abs().Pow(y / 8), (_, y) => Math.Pow(Math.Abs(y), y / 8)),
        new("Phase", (_, y) => ArrayNode.FromParts(y, -y.Floor()).Phase(), (_, y) => Math.Atan2(-Math.Floor(y), y)),
        new("Abs", (x, y) => ArrayNode.FromParts(x, y).Abs(), double.Hypot),
    ];

    [Theory]
    [MemberData(nameof(TestDevices.All), MemberType = typeof(TestDevices))]
    public void EachFunctionIsWithinAFewRoundingErrorsAndHasTheCpusBits(TestDevice testDevice) =>
        testDevice.Run(device => Assert.All(s_functions, function =>
        {
            Check<float>(device, function, maxExponent: 127, epsilon: Math.ScaleB(1, -23));
            Check<double>(device, function, maxExponent: 1023, epsilon: Math.ScaleB(1, -52));
        }));

    [Theory]
    [MemberData(nameof(TestDevices.All), MemberType = typeof(TestDevices))]
    public void EveryHalfConvertsAsInDotNet(TestDevice testDevice) => testDevice.Run(device =>
    {
        Half[] halves = [.. Enumerable.Range(0, 1 << 16).Select(bits => BitConverter.UInt16BitsToHalf((ushort)bits))];
        var builder = new PipelineBuilder();
        ArrayNode wide = builder.Input<Half>().Cast<float>();
        using Pipeline pipeline = builder.Build([wide, (wide * 1.5).Cast<Half>()], new() { Device = device });
        float[] floats = new float[halves.Length];
        var scaled = new Half[halves.Length];
        pipeline.Run(new PipelineArrays().Add(halves).Add(floats).Add(scaled));
        Assert.Equal(halves.Select(half => (float)half), floats);
        Assert.Equal(floats.Select(value => (Half)(1.5f * value)), scaled);
    });

    [Fact]
    public void TheDecimalLogarithmOfAPowerOfTenIsWhole()
    {
        var builder = new PipelineBuilder();
        ArrayNode power = builder.Input<double>();
        using Pipeline pipeline = builder.Build([power.Log10(), power.Cast<float>().Log10()]);
        int[] exponents = [.. Enumerable.Range(0, 23)];
        double[] doubles = [.. exponents.Select(exponent => (double)BigInteger.Pow(10, exponent))];
        float[] floats = new float[doubles.Length];
        pipeline.Run(new PipelineArrays().Add(doubles).Add(doubles).Add(floats));
        Assert.Equal(exponents.Select(exponent => (double)exponent), doubles);
        Assert.Equal(exponents.Select(exponent => (float)exponent), floats);
    }

    private static void Check<T>(Device device, Function function, int maxExponent, double epsilon)
        where T : unmanaged, IFloatingPointIeee754<T>
    {
        var random = new Random(1);
        T[] Arguments(int minExponent, int endExponent) =>
        [
            .. Enumerable.Range(0, Count).Select(_ =>
                T.CreateChecked(Math.ScaleB((2 * random.NextDouble()) - 1, random.Next(minExponent, endExponent)))),
        ];
        T[] anySize = Arguments(-20, maxExponent + 1);
        T[] moderate = Arguments(-3, 7);
        var builder = new PipelineBuilder();
        ArrayNode output = function.Node(builder.Input<T>(), builder.Input<T>());
        T[] RunOn(Device target)
        {
            using var pipeline = builder.Build<T, T, T>(output, new ExecutionOptions { Device = target });
            var results = new T[Count];
            pipeline.Run(anySize, moderate, results);
            return results;
        }

        T[] actual = RunOn(device);
        Assert.True(actual.SequenceEqual(RunOn(Device.Cpu)));
        for (int index = 0; index < Count; index++)
        {
            double expected =
                function.Definition(double.CreateChecked(anySize[index]), double.CreateChecked(moderate[index]));
            double size = function.IsBounded ? 1 : Math.Abs(expected);
            Assert.Equal(expected, double.CreateChecked(actual[index]), 4 * epsilon * size);
        }
    }

    /// <summary>
    /// A function of an argument of any size and a moderate one. The error of a bounded function is absolute.
    /// </summary>
    private sealed record Function(
        string Name,
        Func<ArrayNode, ArrayNode, ArrayNode> Node,
        Func<double, double, double> Definition,
        bool IsBounded = false);
}
