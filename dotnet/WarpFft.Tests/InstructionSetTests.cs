using System.Runtime.Intrinsics.X86;

namespace WarpFft.Tests;

/// <summary>
/// The CPU engine under each value of <c>WARPFFT_CPU</c> that the processor supports. The library reads that once, so
/// each test has a process of its own.
/// </summary>
public class InstructionSetTests
{
    /// <summary>Rows on both sides of the cache's size, with even and odd sides for the four-step algorithm.</summary>
    private static readonly int[] s_longLengths = [6561, 16384, 16807, 44100, 48000, 78125, 117649, 131072, 201600];

    private static readonly ShapeCase[] s_columnShapes =
    [
        new(Family.Complex, new FftShape(60, 21), Batch: 2),
        new(Family.Complex, new FftShape(7, 5, 3)),
        new(Family.Real, new FftShape(64, 140), Norm: FftNorm.Ortho),
        new(Family.Real, new FftShape(20, 30) { Lengths = [49, 40], BinCounts = [31, 21] }),
        new(Family.Complex, new FftShape(12, 9) { Axes = [0], Samples = new() { Offset = 5, Strides = [20, 1] } }),
        new(Family.Cosine, new FftShape(3, 420)),
    ];

    public static TheoryData<string> InstructionSets => ["avx512", "avx2", "portable"];

    [Theory]
    [MemberData(nameof(InstructionSets))]
    [Trait("Slow", "yes")]
    public void EveryLengthWithFactorsUpToSevenMeetsTheErrorBound(string instructionSet) => With(instructionSet, () =>
    {
        IEnumerable<int> shortLengths = Enumerable.Range(1, 4096).Where(length => Targets.IsSmooth(length, 7));
        Parallel.ForEach(s_longLengths.Concat(shortLengths), length =>
        {
            var oracle = new Oracle(length);
            foreach (Kind kind in Enum.GetValues<Kind>())
            {
                Accuracy.Check(Target.Cpu, kind, length, Math.Max(1, 512 / length), oracle);
            }
        });
    });

    [Theory]
    [MemberData(nameof(InstructionSets))]
    public void ColumnsMatchTheDefinition(string instructionSet) => With(instructionSet, () =>
        Assert.All(s_columnShapes, shape =>
        {
            ShapeTests.Check(Target.Cpu, shape, isDouble: false, MemoryKind.Spans);
            ShapeTests.Check(Target.Cpu, shape, isDouble: true, MemoryKind.Spans);
        }));

    [Theory]
    [MemberData(nameof(InstructionSets))]
    public void TheCountOfThreadsChangesNoBit(string instructionSet)
    {
        Assert.SkipWhen(Environment.ProcessorCount == 1, "A plan has no more threads than the machine has cores.");
        With(instructionSet, CompareThreadCounts);
    }

    [Theory]
    [InlineData("avx512", "AVX-512", "AVX-512")]
    [InlineData(" AVX2 ", "AVX2", "AVX2")]
    [InlineData("portable", "portable code", "RustFFT")]
    public void TheReportAndTheRecipeNameWhatIsInUse(string instructionSet, string name, string algorithm) =>
        With(instructionSet, () =>
        {
            Assert.Contains($"CPU: x64 CPU with {name},", Diagnostics.Report());
            using var plan = FftPlan.ForComplexF(new FftShape(256, 1024), 1, Target.Cpu.Options());
            Assert.All(plan.Recipe.Split("; then "), sweep => Assert.EndsWith(algorithm, sweep));
        });

    [Fact]
    public void AnUnknownInstructionSetIsRefusedWithTheAllowedValues() => With("sse9", () =>
    {
        const string Message = "WARPFFT_CPU must be avx512, avx2 or portable, but is \"sse9\".";
        Assert.Equal(Message, Assert.Throws<DeviceUnavailableException>(() => Fft.ForwardReal(new double[4])).Message);
        Assert.Contains(Message, Diagnostics.Report());
    });

    private static void CompareThreadCounts()
    {
        ShapeCase[] shapes =
        [
            new(Family.Complex, new FftShape(151200)),
            new(Family.Real, new FftShape(2 * 151200)),
            new(Family.Real, new FftShape(117649)),
            new(Family.Cosine, new FftShape(1 << 18)),
            new(Family.Real, new FftShape(450, 700)),
            new(Family.Complex, new FftShape(4096, 27) { Axes = [0] }),
        ];
        Assert.All(shapes, shape =>
        {
            double[] RoundTrip(bool isDouble, int threads)
            {
                var options = new FftOptions { Device = Device.Cpu, MaxThreads = threads };
                using var fixture = Fixture.Create(shape, isDouble, options);
                double[] bins = fixture.Forward(Kind.Real32.Noise(shape.ScalarCount(ofBins: false)));
                return [.. bins, .. fixture.Inverse(bins)];
            }

            foreach (bool isDouble in (bool[])[false, true])
            {
                Assert.True(RoundTrip(isDouble, threads: 1).AsSpan().SequenceEqual(RoundTrip(isDouble, threads: 5)));
            }
        });
    }

    private static void With(string instructionSet, Action body)
    {
        bool isSupported = instructionSet.Trim().ToUpperInvariant() switch
        {
            "AVX512" => Avx512DQ.VL.IsSupported && Avx512BW.IsSupported,
            "AVX2" => Avx2.IsSupported && Fma.IsSupported,
            _ => true,
        };
        Assert.SkipUnless(isSupported, $"The processor does not have {instructionSet}.");
        ChildProcess.Run(body, instructionSet: instructionSet);
    }
}
