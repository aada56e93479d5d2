namespace WarpFft.Tests;

/// <summary>
/// Signs, scaling and edge cases that users of FFT packages often report as bugs. Literal values are from SciPy.
/// </summary>
public class ConventionTests
{
    public static MatrixTheoryData<Target, Kind, FftNorm> Norms =>
        new(Enum.GetValues<Target>(), Enum.GetValues<Kind>(), Enum.GetValues<FftNorm>());

    [Theory]
    [MemberData(nameof(Norms))]
    public void TheSignAndTheScaleMatchSciPy(Target target, Kind kind, FftNorm norm)
    {
        double[] samples = kind.IsReal() ? [5, 7, 9, 15] : [5, 0, 7, 0, 9, 0, 15, 0];
        double[] unscaled = kind.IsReal() ? [36, 0, -4, 8, -8, 0] : [36, 0, -4, 8, -8, 0, -4, -8];
        double scale = norm switch { FftNorm.Backward => 1, FftNorm.Ortho => 0.5, _ => 0.25 };
        using var fixture = Fixture.Create(kind, 4, 1, target.Options(norm));
        double[] bins = fixture.Forward(samples);
        Assert.InRange(
            Fixture.Distance([.. unscaled.Select(number => number * scale)], bins), 0, target.ErrorBound(kind, 4));
        Assert.InRange(Fixture.Distance(samples, fixture.Inverse(bins)), 0, target.ErrorBound(kind, 4));
    }

    [Theory]
    [MemberData(nameof(Targets.All), MemberType = typeof(Targets))]
    public void AnOddRealRoundTripKeepsItsLength(Target target)
    {
        double[] samples = [1, -2, 3.5, 0.25, 7];
        Complex[] bins = Fft.ForwardReal(samples, target.Options());
        Complex[] expected =
            [9.75, new(-0.4887287570313159, 6.6492065767058435), new(-1.8862712429686843, 8.381000948591508)];
        Assert.Equal(expected, bins, (a, b) => (a - b).Magnitude < 1e-14);
        Assert.Equal(samples, Fft.InverseReal(bins, 5, target.Options()), (a, b) => Math.Abs(a - b) < 1e-14);
        Assert.Contains(
            "must hold 4 values",
            Assert.Throws<ArgumentException>(() => Fft.InverseReal(bins, 6, target.Options())).Message);
    }

    [Theory]
    [MemberData(nameof(Targets.All), MemberType = typeof(Targets))]
    public void ImaginaryPartsAtZeroAndNyquistAreIgnored(Target target)
    {
        Complex[] bins = [new(1, 9), new(2, -1), new(3, 4)];
        Assert.Equal([2, 0, 0, -1], Fft.InverseReal(bins, 4, target.Options()), (a, b) => Math.Abs(a - b) < 1e-15);
        foreach ((Kind kind, int length) in new[] { (Kind.Real64, 1000), (Kind.Real32, 1024), (Kind.Real64, 105) })
        {
            using var fixture = Fixture.Create(kind, length, 1, target.Options());
            double[] clean = kind.Noise(kind.ScalarCount(length, ofBins: true));
            double[] dirty = [.. clean];
            foreach (int index in length % 2 == 0 ? [1, length + 1] : new[] { 1 })
            {
                clean[index] = 0;
                dirty[index] = double.NaN;
            }

            Assert.Equal(fixture.Inverse(clean), fixture.Inverse(dirty));
        }
    }

    [Theory]
    [MemberData(nameof(Targets.AllKinds), MemberType = typeof(Targets))]
    public void ANanStaysInItsRow(Target target, Kind kind)
    {
        foreach ((int length, bool isInverse) in
            new[] { (16, false), (16, true), (105, false), (105, true), (1000, false) })
        {
            using var fixture = Fixture.Create(kind, length, 4, target.Options());
            double[] input = kind.Noise(4 * kind.ScalarCount(length, isInverse));
            input[kind.ScalarCount(length, isInverse) + 2] = double.NaN;
            IEnumerable<double[]> rows = fixture.Run(isInverse, input).Chunk(kind.ScalarCount(length, !isInverse));
            Assert.Equal([false, true, false, false], rows.Select(row => row.Any(double.IsNaN)));
        }
    }

    [Fact]
    public void RowsBeyond2To31ElementsAreTransformed()
    {
        const int Length = 1024;
        const long Rows = (1L << 21) + 5;
        Device gpu = Target.Gpu.GetDevice();
        Assert.SkipWhen(gpu.Info.FreeMemory < 20L << 30, "The GPU has less than 20 GiB free.");
        using var plan = FftPlan.ForSingle(Length, Rows, Target.Gpu.Options());
        using DeviceBuffer<float> samples = gpu.Allocate<float>(Length * Rows);
        using DeviceBuffer<ComplexF> bins = gpu.Allocate<ComplexF>(plan.BinCount * Rows);

        // An impulse has a flat spectrum.
        samples.CopyFrom([3f], (Rows - 1) * Length);
        plan.Forward(samples, bins);
        var lastRows = new ComplexF[2 * plan.BinCount];
        bins.CopyTo(bins.Length - lastRows.Length, lastRows);
        Assert.Equal(lastRows.Select((_, index) => (ComplexF)(index < plan.BinCount ? 0f : 3f)), lastRows);
    }
}
