namespace WarpFft.Tests;

/// <summary>
/// Sizes too large for a reference implementation. The input is a sum of scaled and delayed impulses, so its bins are
/// known by linearity and the shift theorem. Only evenly spaced windows of the bins, and of the inverse's samples, are
/// checked.
/// </summary>
public class HugeTests
{
    private const int WindowLength = 512;

    [Theory]
    [InlineData(Target.Cpu, 1 << 22, 1)]
    [InlineData(Target.Cpu, 1_000_003, 2)]
    [InlineData(Target.Gpu, 1 << 28, 1)]
    [InlineData(Target.Gpu, 100_000_000, 1)]
    [InlineData(Target.Gpu, 14_348_907, 3)]
    [InlineData(Target.Gpu, 16_777_259, 2)]
    [InlineData(Target.Gpu, 2000, 1_100_000)]
    [InlineData(Target.Gpu, 1 << 18, 8300)]
    public void ImpulsesGiveRootsOfUnityAndRoundTrip(Target target, long length, long rows)
    {
        FftOptions options = target.Options();
        Assert.SkipWhen(
            target == Target.Gpu && options.Device.Info.FreeMemory < (24 * length * rows) + (8L << 30),
            "The GPU has too little memory.");
        Check(
            FftPlan.ForComplexF(length, rows, options),
            value => new ComplexF((float)value, 0),
            ToComplex,
            ToComplex,
            1e-5);
        Check(FftPlan.ForDouble(length, rows, options), value => value, value => value, value => value, 2e-14);
    }

    [Fact]
    public void TheCuFftEngineNamesTheLimitsOfALargeBatch()
    {
        using var plan = FftPlan.ForComplexF(131, 1 << 24, Target.CuFft.Options());
        string message = Assert.Throws<UnsupportedTransformException>(() => plan.ScratchBytes).Message;
        Assert.Contains("16777216 transforms of 131 points", message);
        Assert.Contains("prime factor above 127", message);
    }

    private static Complex ToComplex(ComplexF value) => new(value.Real, value.Imaginary);

    private static void Check<TSample, TBin>(
        FftPlan<TSample, TBin> plan,
        Func<double, TSample> sample,
        Func<TSample, Complex> sampleToComplex,
        Func<TBin, Complex> binToComplex,
        double tolerance)
        where TSample : unmanaged
        where TBin : unmanaged
    {
        using FftPlan<TSample, TBin> owned = plan;
        long length = plan.Length;
        long[] rows = [.. new[] { 0, plan.Batch / 2, plan.Batch - 1 }.Distinct()];
        (long Delay, double Amplitude)[] Impulses(long row) =>
            [(0, 1), (1 + (row % 97), -2), ((length / 3) + 1, 0.5), (length - 1, 1.25)];
        using DeviceBuffer<TSample> samples = plan.Device.Allocate<TSample>(length * plan.Batch);
        using DeviceBuffer<TBin> bins = plan.Device.Allocate<TBin>(plan.BinCount * plan.Batch);
        void WriteImpulses(double factor)
        {
            foreach (long row in rows)
            {
                Array.ForEach(Impulses(row), impulse =>
                    samples.CopyFrom([sample(factor * impulse.Amplitude)], (row * length) + impulse.Delay));
            }
        }

        void Expect<T>(
            DeviceBuffer<T> buffer, long count, Func<T, Complex> toComplex, Func<long, long, Complex> expected)
            where T : unmanaged
        {
            var window = new T[WindowLength];
            foreach ((long row, long start) in rows.SelectMany(row =>
                Enumerable.Range(0, 31).Select(step => (row, (count - WindowLength) * step / 30))))
            {
                buffer.CopyTo((row * count) + start, window);
                Assert.InRange(
                    window.Select((value, i) => (toComplex(value) - expected(row, start + i)).Magnitude).Sum()
                        / WindowLength,
                    0,
                    tolerance);
            }
        }

        WriteImpulses(1);
        plan.Forward(samples, bins);
        Complex Bin(long row, long k) => Impulses(row)
            .Select(impulse =>
                Complex.FromPolarCoordinates(impulse.Amplitude, -2 * Math.PI * (k * impulse.Delay % length) / length))
            .Aggregate(Complex.Zero, Complex.Add);
        Expect(bins, plan.BinCount, binToComplex, Bin);
        WriteImpulses(1e6);
        plan.Inverse(bins, samples);
        Expect(
            samples,
            length,
            sampleToComplex,
            (row, n) => Impulses(row).Sum(impulse => impulse.Delay == n ? impulse.Amplitude : 0));
    }
}
