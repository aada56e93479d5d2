using System.Collections.Concurrent;

namespace WarpFft.Tests;

/// <summary>Checks the error bound at each length, in both precisions and both directions.</summary>
[Trait("Slow", "yes")]
public class AccuracyTests
{
    private const int Shards = 8;

    private static readonly ParallelOptions s_allCores = new() { MaxDegreeOfParallelism = Environment.ProcessorCount };

    private static readonly int[] s_longLengths =
    [
        4099, 5005, 6144, 6561, 8191, 8192, 10000, 12288, 12289, 14520, 16384, 16807, 20014, 24000, 28561, 32768,
        44100, 48000, 58080, 65536, 65537, 67257, 78125, 131072,
    ];

    public static MatrixTheoryData<Target, int> TargetsAndShards =>
        new([Target.Cpu, Target.Gpu], Enumerable.Range(0, Shards));

    [Theory]
    [MemberData(nameof(TargetsAndShards))]
    public void AllShortLengthsAndSomeLongOnesMeetTheErrorBound(Target target, int shard)
    {
        IEnumerable<int> lengths = Enumerable.Range(1, target == Target.Gpu ? 4096 : 2048).Concat(s_longLengths);
        CheckAll(target, lengths.Where((_, index) => (index + (index / Shards)) % Shards == shard).Reverse());
    }

    [Theory]
    [InlineData(Target.CuFft, new[] { 1, 2, 3, 16, 127, 1000, 1001, 4099, 44100 })]
    public void TheCuFftEngineMeetsItsErrorBound(Target target, int[] lengths) => CheckAll(target, lengths);

    [Theory]
    [InlineData(1)]
    [InlineData(12)]
    [InlineData(97)]
    public void TheOracleAgreesWithTheDefinition(int length)
    {
        ComplexDoubleDouble[] points =
        [
            .. Kind.Complex64.Noise(2 * length)
                .Chunk(2)
                .Select(pair => new ComplexDoubleDouble(new DoubleDouble(pair[0]), new DoubleDouble(pair[1]))),
        ];
        ComplexDoubleDouble[] roots = ComplexDoubleDouble.HalfStepRoots(length);
        ComplexDoubleDouble[] bins = new Oracle(length).Forward(points);
        Assert.Equal(Math.Cos(Math.PI / length), roots[1].Real.High, 1e-15);
        Assert.Equal(-Math.Sin(Math.PI / length), roots[1].Imaginary.High, 1e-15);
        for (int k = 0; k < length; k++)
        {
            ComplexDoubleDouble residual = points.Select((point, n) => point * roots[2 * (n * k % length)])
                .Aggregate(-bins[k], (sum, term) => sum + term);
            Assert.InRange(Math.Abs(residual.Real.High) + Math.Abs(residual.Imaginary.High), 0, 1e-25);
        }
    }

    private static void CheckAll(Target target, IEnumerable<int> lengths)
    {
        target.GetDevice();
        Parallel.ForEach(Partitioner.Create(lengths, EnumerablePartitionerOptions.NoBuffering), s_allCores, length =>
        {
            var oracle = new Oracle(length);
            // Kernel compilation dominates the time. So among consecutive lengths with a large prime factor, the
            // precisions alternate and only some lengths check the real inverse. The complex inverse differs from the
            // forward transform only in a sign, and is checked at the other lengths.
            bool isSampled = target == Target.Gpu && length is > 256 and <= 4096 && !Targets.IsSmooth(length);
            Kind[] kinds = !isSampled ? Enum.GetValues<Kind>()
                : length / 2 % 2 == 0 ? [Kind.Real32, Kind.Complex64]
                : [Kind.Real64, Kind.Complex32];
            foreach (Kind kind in kinds)
            {
                // Short lengths get many rows, so that the measured error is an average.
                Accuracy.Check(
                    target,
                    kind,
                    length,
                    Math.Max(1, 512 / length),
                    oracle,
                    isForwardOnly: isSampled && !(kind.IsReal() && length % 16 < 4));
            }
        });
    }
}
