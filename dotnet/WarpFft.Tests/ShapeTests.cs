using CsCheck;

namespace WarpFft.Tests;

/// <summary>
/// Ranks, axes, padding and layouts for the FFT, DCT and DST. The fixture also checks that no input changes.
/// </summary>
public class ShapeTests
{
    private static readonly Dictionary<string, ShapeCase> s_named = new()
    {
        ["an image"] = new(Family.Real, new FftShape(36, 50), Batch: 3),
        ["a volume with prime dimensions"] = new(Family.Real, new FftShape(17, 5, 47)),
        ["rank five"] = new(Family.Real, new FftShape(3, 2, 4, 5, 6), Norm: FftNorm.Ortho),
        ["columns"] = new(Family.Complex, new FftShape(127, 33) { Axes = [0] }, Batch: 2),
        ["half spectrum along the first axis"] = new(Family.Real, new FftShape(12, 3, 7) { Axes = [-1, 0] }),
        ["interleaved channels"] =
            new(Family.Real, new FftShape(100) { Samples = new() { Strides = [3], Distance = 1 } }, Batch: 3),
        ["a region of an image"] =
            new(Family.Real, new FftShape(16, 20) { Samples = new() { Offset = 131, Strides = [64, 1] } }),
        ["transposed bins"] = new(Family.Complex, new FftShape(6, 40) { Bins = new() { Strides = [1, 6] } }),
        ["padded and truncated"] = new(Family.Real, new FftShape(20, 30) { Lengths = [32, 25] }, Batch: 2),
        ["low bins only"] = new(Family.Real, new FftShape(200) { BinCounts = [9] }, Batch: 5),
        ["DCT of 8 x 8 blocks"] = new(Family.Cosine, new FftShape(4, 8, 5, 8) { Axes = [1, 3] }, Norm: FftNorm.Ortho),
        ["DST of a prime length"] = new(Family.Sine, new FftShape(211), Batch: 3, Type: 4),
    };

    private static readonly Dictionary<string, ShapeCase> s_large = new()
    {
        ["a video frame"] = new(Family.Real, new FftShape(1080, 1920)),
        ["long columns"] = new(Family.Real, new FftShape(40000, 10)),
        ["long prime columns"] = new(Family.Complex, new FftShape(20011, 6) { Axes = [0] }),
        ["a cube"] = new(Family.Complex, new FftShape(64, 64, 64), Batch: 2),
        ["many small planes"] = new(Family.Complex, new FftShape(24, 40), Batch: 1001),
        ["many real planes"] = new(Family.Real, new FftShape(64, 64), Batch: 301),
        ["many planes of prime lengths"] = new(Family.Real, new FftShape(37, 47), Batch: 301),
        ["many small cubes"] = new(Family.Complex, new FftShape(6, 10, 12), Batch: 1001),
        ["a volume of small planes"] = new(Family.Real, new FftShape(600, 30, 32)),
        ["many DCT blocks"] = new(Family.Cosine, new FftShape(8, 8), Batch: 10001),
        ["long padded stereo"] = new(
            Family.Real,
            new FftShape(70001) { Lengths = [100000], Samples = new() { Strides = [2], Distance = 1 } },
            Batch: 2),
        ["long DCT type 1"] = new(Family.Cosine, new FftShape(65536), Type: 1),
        ["long DCT type 2"] = new(Family.Cosine, new FftShape(100000), Batch: 2),
        ["long DST type 1"] = new(Family.Sine, new FftShape(65535), Type: 1),
        ["long DST type 3"] = new(Family.Sine, new FftShape(70001), Type: 3),
        ["long DST type 4"] = new(Family.Sine, new FftShape(131072), Type: 4),
    };

    public static MatrixTheoryData<Target, string> Named => new([Target.Cpu, Target.Gpu], s_named.Keys);

    public static TheoryData<string> Large => [.. s_large.Keys];

    [Theory]
    [MemberData(nameof(Named))]
    [Trait("Sanitize", "yes")]
    public void AShapeMatchesTheDefinition(Target target, string name)
    {
        Check(target, s_named[name], isDouble: true, MemoryKind.DeviceBuffers, MemoryKind.Spans);
        Check(target, s_named[name], isDouble: false, MemoryKind.DeviceBuffers, MemoryKind.Pinned);
    }

    [Theory]
    [MemberData(nameof(Targets.Devices), MemberType = typeof(Targets))]
    public void ARandomShapeMatchesTheDefinition(Target target)
    {
        var random = new PCG(1, 11);
        T Draw<T>(Gen<T> generator) => generator.Generate(random, null, out _);
        FftLayout? Layout(long[] counts)
        {
            long[] strides = new long[counts.Length];
            long step = Draw(Gen.Long[1, 2]);
            foreach (int index in Draw(Gen.Shuffle(Enumerable.Range(0, counts.Length).ToArray())))
            {
                strides[index] = step;
                step = (step * counts[index]) + Draw(Gen.Long[0, 2]);
            }

            return Draw(Gen.Bool)
                ? new FftLayout { Offset = Draw(Gen.Long[0, 5]), Strides = strides, Distance = step }
                : null;
        }

        for (int count = target == Target.Cpu ? 300 : 30; count > 0; count--)
        {
            long[] dimensions = Draw(Gen.Long[2, 19].Array[1, 3]);
            int[] shuffled = Draw(Gen.Shuffle(Enumerable.Range(0, dimensions.Length).ToArray()));
            int[] axes = shuffled[..Draw(Gen.Int[1, dimensions.Length])];
            long[]? Counts() => Draw(Gen.Int[0, 2]) == 0 ? Draw(Gen.Long[2, 19].Array[axes.Length]) : null;
            var shape = new FftShape(dimensions)
            {
                Axes = axes,
                Lengths = Counts(),
                BinCounts = Counts(),
                Samples = Layout(dimensions),
                Bins = Layout([.. dimensions.Select(_ => 19L)]),
            };
            var problem = new ShapeCase(
                Draw(Gen.Enum<Family>()), shape, Draw(Gen.Int[1, 3]), Draw(Gen.Int[1, 4]), Draw(Gen.Enum<FftNorm>()));
            Check(target, problem, Draw(Gen.Bool), Draw(Gen.Enum<MemoryKind>()));
        }
    }

    [Theory]
    [MemberData(nameof(Large))]
    [Trait("Sanitize", "yes")]
    public void AShapeTooLargeForTheDefinitionIsTheSameOnBothDevices(string name)
    {
        ShapeCase problem = s_large[name];
        using Fixture gpu = Fixture.Create(problem, isDouble: true, Target.Gpu.Options());
        using Fixture cpu = Fixture.Create(problem, isDouble: true, Target.Cpu.Options());
        foreach (bool isInverse in (bool[])[false, true])
        {
            double[] input = Kind.Real64.Noise(problem.ScalarCount(isInverse));
            int count = problem.ScalarCount(!isInverse);
            Assert.InRange(
                Fixture.Distance(
                    cpu.Run(isInverse, input, MemoryKind.Spans, count),
                    gpu.Run(isInverse, input, MemoryKind.DeviceBuffers, count)),
                0,
                3e-15);
        }
    }

    [Theory]
    [MemberData(nameof(Targets.Devices), MemberType = typeof(Targets))]
    public void OverlappingFramesAreReadFromOneSignal(Target target) => Assert.Equal(
        [3, -1, 5, -1, 8, -2],
        Fft.ForwardReal(
            [1.0, 2, 3, 5], new FftShape(3, 2) { Axes = [1], Samples = new() { Strides = [1, 1] } }, target.Options()));

    [Theory]
    [MemberData(nameof(Targets.Devices), MemberType = typeof(Targets))]
    public void ARectangularArrayKeepsItsRows(Target target)
    {
        FftOptions options = target.Options();
        double[,] image = { { 1, 2, 3, 4 }, { 0, 0, 0, 8 } };
        Complex[,] bins = Fft.ForwardReal(image, options);
        Assert.Equal(new Complex[,] { { 18, new(-2, 10), -10 }, { 2, new(-2, -6), 6 } }, bins);
        Assert.Equal(image, Fft.InverseReal(bins, 4, options));
        Complex[,] square = { { 1, 2 }, { 3, 5 } };
        Assert.Equal(new Complex[,] { { 11, -3 }, { -5, 1 } }, Fft.Forward(square, options));
        Assert.Equal(square, Fft.Inverse(Fft.Forward(square, options), options));
        Assert.Equal(
            new double[,] { { 11, -3 }, { -5, 1 } }, Dct.Forward(new double[,] { { 1, 2 }, { 3, 5 } }, 1, options));
    }

    [Theory]
    [MemberData(nameof(Targets.Devices), MemberType = typeof(Targets))]
    public void APlanReportsItsSizesAndBoundsItsScratch(Target target)
    {
        using var image = FftPlan.ForDouble(new FftShape(30, 40) { Lengths = [64] }, 2, target.Options());
        Assert.Equal([30, 33], image.BinDimensions);
        Assert.Equal((1200, 990), (image.Length, image.BinCount));
        Assert.NotEmpty(image.Recipe);
        Assert.EndsWith(image.Recipe, image.ToString());

        using FftPlan<Complex, Complex> few = FftPlan.ForComplex(1 << 20, 2, target.Options());
        using FftPlan<Complex, Complex> many = FftPlan.ForComplex(1 << 20, 1 << 20, target.Options());
        Assert.InRange(few.ScratchBytes, target == Target.Gpu ? 1 : 0, 2 * 16 << 20);
        Assert.InRange(many.ScratchBytes, few.ScratchBytes, 1 << 30);
    }

    internal static void Check(Target target, ShapeCase problem, bool isDouble, params MemoryKind[] memoryKinds)
    {
        using var fixture = Fixture.Create(problem, isDouble, target.Options());
        foreach (bool isInverse in (bool[])[false, true])
        {
            double[] input = Kind.Real32.Noise(problem.ScalarCount(isInverse));
            double[] expected = problem.Reference(isInverse, input);
            foreach (MemoryKind memory in memoryKinds)
            {
                double error = Fixture.Distance(expected, fixture.Run(isInverse, input, memory, expected.Length));
                Assert.True(
                    error < (isDouble ? 4e-15 : 1e-6),
                    $"{problem}, inverse: {isInverse}, {memory}: the error is {error:G3}.");
            }
        }
    }
}
