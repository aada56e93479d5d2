using System.Collections.Concurrent;

namespace WarpFft.Tests;

/// <summary>The accuracy bound, length by length, in both precisions and both directions.</summary>
[Trait("Slow", "yes")]
public class AccuracyTests
{
    private const int Slices = 8;

    private static readonly ParallelOptions s_everyCore = new() { MaxDegreeOfParallelism = Environment.ProcessorCount };

    private static readonly int[] s_longLengths =
    [
        4099, 5005, 6144, 6561, 8191, 8192, 10000, 12288, 12289, 14520, 16384, 16807, 20014, 24000, 28561, 32768,
        44100, 48000, 58080, 65536, 65537, 67257, 78125, 131072,
    ];

    public static MatrixTheoryData<Target, int> Sweeps => new([Target.Cpu, Target.Gpu], Enumerable.Range(0, Slices));

    [Theory]
    [MemberData(nameof(Sweeps))]
    public void EveryShortLengthAndASampleOfLongOnes(Target target, int slice)
    {
        IEnumerable<int> lengths = Enumerable.Range(1, target == Target.Gpu ? 4096 : 2048).Concat(s_longLengths);
        CheckAll(target, lengths.Where((_, index) => (index + (index / Slices)) % Slices == slice).Reverse());
    }

    [Theory]
    [InlineData(Target.CuFft, new[] { 1, 2, 3, 16, 127, 1000, 1001, 4099, 44100 })]
    public void ThePeerIsRightToo(Target target, int[] lengths) => CheckAll(target, lengths);

    [Theory]
    [InlineData(1)]
    [InlineData(12)]
    [InlineData(97)]
    public void TheOracleAgreesWithTheDefinition(int length)
    {
        WideComplex[] points =
        [
            .. Kind.Complex64.Noise(2 * length)
                .Chunk(2)
                .Select(pair => new WideComplex(new Wide(pair[0]), new Wide(pair[1]))),
        ];
        WideComplex[] roots = WideComplex.HalfStepRoots(length);
        WideComplex[] bins = new Oracle(length).Forward(points);
        Assert.Equal(Math.Cos(Math.PI / length), roots[1].Real.High, 1e-15);
        Assert.Equal(-Math.Sin(Math.PI / length), roots[1].Imaginary.High, 1e-15);
        for (int k = 0; k < length; k++)
        {
            WideComplex rest = points.Select((point, n) => point * roots[2 * (n * k % length)])
                .Aggregate(-bins[k], (sum, term) => sum + term);
            Assert.InRange(Math.Abs(rest.Real.High) + Math.Abs(rest.Imaginary.High), 0, 1e-25);
        }
    }

    private static void CheckAll(Target target, IEnumerable<int> lengths)
    {
        target.GetDevice();
        Parallel.ForEach(Partitioner.Create(lengths, EnumerablePartitionerOptions.NoBuffering), s_everyCore, length =>
        {
            var oracle = new Oracle(length);
            // Compiling is what takes the time. So in the run of lengths with a large factor, the precisions take
            // turns, and so does the real inverse. The complex one, which differs only in a sign, is left to the
            // others.
            bool isThinned = target == Target.Gpu && length is > 256 and <= 4096 && !Targets.IsSmooth(length);
            Kind[] kinds = !isThinned ? Enum.GetValues<Kind>()
                : length / 2 % 2 == 0 ? [Kind.Real32, Kind.Complex64]
                : [Kind.Real64, Kind.Complex32];
            foreach (Kind kind in kinds)
            {
                // Short rows come many at a time, so that the error is an average.
                Accuracy.Check(
                    target,
                    kind,
                    length,
                    Math.Max(1, 512 / length),
                    oracle,
                    isForwardOnly: isThinned && !(kind.IsReal() && length % 16 < 4));
            }
        });
    }
}
