namespace WarpFft.Tests.Audio;

/// <summary>Streaming filters that are long enough to be partitioned.</summary>
public class PartitionedTests
{
    private static readonly StreamingOptions s_shortBlocks = new() { BlockLength = 16 };

    /// <summary>
    /// With these blocks, the levels start at taps 128, 1,024, 8,192 and 32,768. The signal is a few impulses, so the
    /// expected output is a sum of delayed copies of the filter.
    /// </summary>
    [Theory]
    [InlineData(513, 1, false)]
    [InlineData(2176, 2, true)]
    [InlineData(2177, 3, false)]
    [InlineData(20_000, 2, true)]
    [InlineData(150_001, 2, false)]
    public void EveryTapActsAtItsOwnDelay(int tapCount, int channels, bool isInterleaved)
    {
        int length = tapCount + 9000;
        double[] taps = Fingerprint.Noise(tapCount, 3);
        double[] signal = new double[channels * length];
        double[] expected = new double[signal.Length];
        var random = new Random(tapCount);
        for (int impulse = 0; impulse < 12; impulse++)
        {
            int channel = impulse % channels;
            int position = impulse == 0 ? 0 : random.Next(12_000) % length;
            double height = random.NextDouble();
            signal[(channel * length) + position] += height;
            for (int tap = 0; tap < Math.Min(tapCount, length - position); tap++)
            {
                expected[(channel * length) + position + tap] += height * taps[tap];
            }
        }

        var options = new SignalOptions { Device = Device.Cpu, Channels = channels, IsInterleaved = isInterleaved };
        using StreamingFir<double> doubles = StreamingPlan.ForDouble.Fir(taps, options, s_shortBlocks);
        using StreamingFir<float> singles = StreamingPlan.ForSingle.Fir(taps.As<float>(), options, s_shortBlocks);
        Assert.Contains($"{tapCount - 128} later taps", doubles.Recipe);
        Assert.InRange(Fixture.Distance(expected, Filter(doubles, signal, isInterleaved)), 0, 1e-14);
        Assert.InRange(
            Fixture.Distance(expected, Filter(singles, signal.As<float>(), isInterleaved).ToDoubles()), 0, 1e-6);
    }

    [Fact]
    public void ComplexSamplesGiveTheDefinition()
    {
        Complex[] taps = Fingerprint.Noise(2 * 2500, 3).As<Complex>();
        Complex[] signal = Fingerprint.Noise(2 * 2 * 3000, 1).As<Complex>();
        Complex Definition(int index) => Enumerable.Range(0, Math.Min(taps.Length, (index % 3000) + 1))
            .Aggregate(Complex.Zero, (sum, tap) => sum + (taps[tap] * signal[index - tap]));
        using StreamingFir<Complex> filter =
            StreamingPlan.ForComplex.Fir(taps, new SignalOptions { Channels = 2, IsInterleaved = true }, s_shortBlocks);
        Complex[] expected = [.. Enumerable.Range(0, signal.Length).Select(Definition)];
        Assert.InRange(Fixture.Distance(expected.ToDoubles(), Filter(filter, signal, true).ToDoubles()), 0, 1e-14);
    }

    [Theory]
    [InlineData(double.NaN)]
    [InlineData(double.NegativeInfinity)]
    public void AMissingSampleSpoilsOnlyTheOutputsThatItsTapsCover(double missing)
    {
        double[] taps = Fingerprint.Noise(3000, 3);
        double[] signal = Fingerprint.Noise(2 * 9000, 1);
        var options = new SignalOptions { Channels = 2 };
        using StreamingFir<double> filter = StreamingPlan.ForDouble.Fir(taps, options, s_shortBlocks);
        double[] expected = Filter(filter, signal, isInterleaved: false);
        signal[1234] = missing;
        expected.AsSpan(1234, taps.Length).Fill(double.NaN);
        Assert.InRange(Fixture.Distance(expected, Filter(filter, signal, isInterleaved: false)), 0, 1e-14);

        taps[^1] = missing;
        using StreamingFir<double> spoilt = StreamingPlan.ForDouble.Fir(taps, options, s_shortBlocks);
        Assert.All(Filter(spoilt, signal, isInterleaved: false), output => Assert.True(double.IsNaN(output)));
    }

    [Fact]
    public void ANamedGpuKeepsTheWholeFilter() => MockDriver.Run(_ =>
    {
        using StreamingFir<float> filter =
            StreamingPlan.ForSingle.Fir(new float[600], new SignalOptions { Device = Device.Gpu(0) }, s_shortBlocks);
        Assert.DoesNotContain("partitioned", filter.Recipe);
    });

    /// <summary>
    /// Filters a signal in place, in blocks of many sizes, after a reset in the middle of other work.
    /// </summary>
    private static T[] Filter<T>(StreamingFir<T> filter, T[] signal, bool isInterleaved)
        where T : unmanaged
    {
        filter.Write(signal.AsSpan(0, 1111 * filter.Channels), new T[1111 * filter.Channels]);
        filter.Reset();
        T[][] blocks = Blocks.Split(signal, filter.Channels, isInterleaved);
        Array.ForEach(blocks, block => filter.Write(block, block));
        return Blocks.Join(blocks, filter.Channels, isInterleaved);
    }
}
