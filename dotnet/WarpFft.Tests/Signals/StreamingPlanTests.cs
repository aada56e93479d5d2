namespace WarpFft.Tests.Signals;

/// <summary>Streaming plans fed blocks of any size, against one call on the whole signal.</summary>
public class StreamingPlanTests
{
    private const int Length = 6000;

    public static MatrixTheoryData<Target, int, bool> Layouts => new([Target.Cpu, Target.Gpu], [1, 3], [false, true]);

    [Theory]
    [MemberData(nameof(Layouts))]
    public void StreamedSpectrogramFramesMatchOneCall(Target target, int channels, bool isInterleaved)
    {
        var options = new SpectralOptions
        {
            Device = target.GetDevice(),
            Channels = channels,
            Segment = 101,
            Overlap = 60,
            TransformLength = 128,
            SampleRate = 8000,
        };
        double[] signal = Fingerprint.Noise(channels * Length, 1);
        Spectrogram<double> whole = Signal.Spectrogram(signal, options);
        using var plan = StreamingPlan.ForDouble.Spectrogram(
            options, new StreamingOptions { BlockLength = 200, IsInterleaved = isInterleaved });
        plan.Write(signal.AsSpan(0, 50 * channels), []);
        plan.Reset();
        foreach (double[] block in Blocks.Split(signal, channels, isInterleaved))
        {
            double[] results = new double[plan.GetMaxDestinationLength(block.Length / channels)];
            int first = (int)plan.FrameCount;
            int frames = plan.Write(block, results);
            for (int index = 0; index < channels * frames; index++)
            {
                double[] expected = whole.GetFrame(first + (index % frames), index / frames).ToArray();
                Assert.InRange(
                    Fixture.Distance(expected, results.AsSpan(index * plan.BinCount, plan.BinCount).ToArray()),
                    0,
                    1e-14);
            }
        }

        Assert.Equal(whole.Times, Enumerable.Range(0, (int)plan.FrameCount).Select(frame => plan.GetTime(frame)));
        Assert.Equal(whole.Frequencies, plan.GetFrequencies());
    }

    [Theory]
    [MemberData(nameof(Layouts))]
    public void StreamedWelchMatchesOneCall(Target target, int channels, bool isInterleaved)
    {
        var options = new SpectralOptions { Device = target.GetDevice(), Channels = channels };
        double[] signal = Fingerprint.Noise(channels * Length, 1);
        double[] expected = Signal.Welch(signal, options).Values;
        using var doubles =
            StreamingPlan.ForDouble.Welch(options, new StreamingOptions { IsInterleaved = isInterleaved });
        using var singles = StreamingPlan.ForSingle.Welch(
            options, new StreamingOptions { BlockLength = 1, IsInterleaved = isInterleaved });
        doubles.Write(signal);
        doubles.Reset();
        Assert.Contains("256 samples", Assert.Throws<InvalidOperationException>(doubles.GetSpectrum).Message);
        foreach (double[] block in Blocks.Split(signal, channels, isInterleaved))
        {
            doubles.Write(block);
            singles.Write(Array.ConvertAll(block, sample => (float)sample));
        }

        Assert.InRange(Fixture.Distance(expected, doubles.GetSpectrum().Values), 0, 1e-14);
        Assert.InRange(
            Fixture.Distance(expected, Array.ConvertAll(singles.GetSpectrum().Values, power => (double)power)),
            0,
            1e-6);
    }

    [Theory]
    [MemberData(nameof(Layouts))]
    public void AFilterInPlaceGivesTheStartOfTheFullConvolution(Target target, int channels, bool isInterleaved)
    {
        double[] signal = Fingerprint.Noise(channels * Length, 1);
        foreach ((int count, int blockLength) in new[] { (1, 64), (40, 1024), (700, 50) })
        {
            double[] taps = Fingerprint.Noise(count, 3);
            double Definition(int index) =>
                Enumerable.Range(0, Math.Min(count, (index % Length) + 1)).Sum(k => taps[k] * signal[index - k]);
            using var plan = StreamingPlan.ForDouble.Fir(
                taps,
                new SignalOptions { Device = target.GetDevice(), Channels = channels },
                new StreamingOptions { BlockLength = blockLength, IsInterleaved = isInterleaved });
            double[] nans = [.. Enumerable.Repeat(double.NaN, 90 * channels)];
            plan.Write(nans, nans);
            plan.Reset();
            double[][] blocks = Blocks.Split(signal, channels, isInterleaved);
            Array.ForEach(blocks, block => plan.Write(block, block));
            double[][] expected =
                Blocks.Split([.. Enumerable.Range(0, signal.Length).Select(Definition)], channels, isInterleaved);
            Assert.InRange(
                Fixture.Distance([.. expected.SelectMany(block => block)], [.. blocks.SelectMany(block => block)]),
                0,
                1e-14);
        }
    }

    [Fact]
    public void StreamedComplexFramesMatchOneCall()
    {
        ComplexF[] signal =
            [.. Fingerprint.Noise(2000, 1).Chunk(2).Select(parts => new ComplexF((float)parts[0], (float)parts[1]))];
        using var plan = StreamingPlan.ForComplexF.ComplexSpectrogram();
        var frames = new ComplexF[plan.GetMaxDestinationLength(signal.Length)];
        Assert.Equal(
            Signal.ComplexSpectrogram(signal).Values, frames[..(plan.Write(signal, frames) * plan.BinCount)]);
    }

    [Theory]
    [MemberData(nameof(Targets.Devices), MemberType = typeof(Targets))]
    public void WritingABlockAllocatesNoManagedMemory(Target target)
    {
        var options = new SpectralOptions { Device = target.GetDevice(), Channels = 2 };
        using var spectrogram = StreamingPlan.ForSingle.Spectrogram(options);
        using var welch = StreamingPlan.ForSingle.Welch(options);
        using var filter = StreamingPlan.ForSingle.Fir([1, 2, 3], options);
        float[] block = new float[5000];
        float[] results = new float[spectrogram.GetMaxDestinationLength(2500)];
        long Allocated()
        {
            long before = GC.GetAllocatedBytesForCurrentThread();
            for (int length = 5000; length >= 0; length -= 250)
            {
                spectrogram.Write(block.AsSpan(0, length), results);
                welch.Write(block.AsSpan(0, length));
                welch.CopyTo(results.AsSpan(0, 2 * welch.BinCount));
                filter.Write(block.AsSpan(0, length), block.AsSpan(0, length));
            }

            return GC.GetAllocatedBytesForCurrentThread() - before;
        }

        Allocated();
        Assert.Equal(0, Allocated());
    }

    [Fact]
    public void ARejectedBlockIsNotConsumed()
    {
        var plan =
            StreamingPlan.ForSingle.Spectrogram(new SpectralOptions { Segment = 8, Overlap = 0, Channels = 2 });
        float[] block = new float[32];
        Assert.Contains(
            "at least 20 values", Assert.Throws<ArgumentException>(() => plan.Write(block, new float[19])).Message);
        Assert.Contains(
            "2 channels of equal length",
            Assert.Throws<ArgumentException>(() => plan.Write(block.AsSpan(1), new float[20])).Message);
        Assert.Contains("overlap", Assert.Throws<ArgumentException>(() => plan.Write(block, block)).Message);
        Assert.Equal(2, plan.Write(block, new float[20]));
        plan.Dispose();
        Assert.Throws<ObjectDisposedException>(() => plan.Write([], []));
    }
}
