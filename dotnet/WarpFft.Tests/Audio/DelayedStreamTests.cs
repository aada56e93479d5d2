namespace WarpFft.Tests.Audio;

/// <summary>Streams of mel features and of resampled signals, against one call on the whole signal.</summary>
public class DelayedStreamTests
{
    [Theory]
    [MemberData(nameof(TestDevices.All), MemberType = typeof(TestDevices))]
    public void AResamplerGivesTheSamplesOfOneCall(TestDevice testDevice) => testDevice.Run(device =>
    {
        foreach ((int up, int down, int length, int channels) in
            new[] { (1, 1, 300, 2), (160, 441, 6000, 2), (3, 1, 700, 1), (1, 50, 5000, 3), (2, 3, 4, 2) })
        {
            double[] signal = Fingerprint.Noise(channels * length, 1);
            var options = new SignalOptions { Device = device, Channels = channels };
            double[] expected = Signal.ResamplePoly(signal, up, down, options);
            foreach (bool isInterleaved in (bool[])[false, true])
            {
                options.IsInterleaved = isInterleaved;
                using StreamingResampler<double> stream =
                    StreamingPlan.ForDouble.ResamplePoly(up, down, options, new StreamingOptions { BlockLength = 500 });
                Assert.Equal(expected, Feed(stream, signal, isInterleaved, frameLength: 1, isInterleaved));
            }
        }
    });

    [Theory]
    [InlineData(16_000, 48_000, 30)]
    [InlineData(48_000, 16_000, 10)]
    [InlineData(16_000, 44_100, 27)]
    [InlineData(8_000, 8_000, 0)]
    public void AResamplersFirstSampleComesAfterItsDelay(int up, int down, int delay)
    {
        using StreamingResampler<float> stream = StreamingPlan.ForSingle.ResamplePoly(up, down);
        float[] output = new float[stream.GetMaxDestinationLength(delay)];
        Assert.Equal(delay, stream.Delay);
        Assert.Equal(0, stream.Write(new float[delay], output));
        Assert.NotEqual(0, stream.Write([1], output));
    }

    /// <summary>
    /// A stream leaves out the floor below the maximum, and Whisper's is not filled up to a whole clip.
    /// </summary>
    [Theory]
    [MemberData(nameof(TestDevices.All), MemberType = typeof(TestDevices))]
    public void AMelStreamGivesTheFramesOfOneCallWithoutItsFloor(TestDevice testDevice) => testDevice.Run(device =>
    {
        IEnumerable<AudioCase> cases = AudioCase.All.Where(each =>
            each is { Preset: not null, IsVoice: false, Length: < 10_000, Signal: not "silence" });
        Sweep.Run(cases.Where((_, index) => !device.IsGpu || index % 7 == 0), testCase =>
        {
            MelOptions options = testCase.GetMelOptions(device);
            bool isInterleaved = testCase.Length % 2 == 0;
            var blocks = new StreamingOptions { BlockLength = 700, IsInterleaved = isInterleaved };
            using StreamingMel<double> stream = testCase.Operation == "mel"
                ? StreamingPlan.ForDouble.MelSpectrogram(options, blocks)
                : StreamingPlan.ForDouble.Mfcc(options, blocks);
            double[] signal = testCase.GetSamples();
            double[] streamed = Feed(stream, signal, isInterleaved, stream.FeatureCount, isOutputInterleaved: false);

            options.Device = Device.Cpu;
            options.DynamicRange = null;
            options.Layout = MelLayout.FramesByFeatures;
            MelFeatures<double> whole =
                testCase.Operation == "mel" ? Signal.MelSpectrogram(signal, options) : Signal.Mfcc(signal, options);
            int frames = options.ClipLength is null ? whole.FrameCount : (testCase.Length + 159) / 160;
            double[] expected =
            [
                .. Enumerable.Range(0, testCase.Channels)
                    .SelectMany(channel => whole.GetClip(channel)[..(frames * whole.FeatureCount)].ToArray()),
            ];
            Assert.Equal(expected.Length, streamed.Length);
            Assert.InRange(expected.Length == 0 ? 0 : Fixture.Distance(expected, streamed), 0, 1e-12);
        });
    });

    /// <summary>Random framings, fed one sample at a time, so that every frame comes as early as it can.</summary>
    [Fact]
    public void AMelStreamOfAnyFramingGivesTheFramesOfOneCall()
    {
        var random = new Random(3);
        Sweep.Run(Enumerable.Range(0, 400).Select(_ => random.Next()), seed =>
        {
            var pick = new Random(seed);
            MelOptions options = pick.Next(2) == 0 ? MelOptions.Kaldi(1000) : MelOptions.Librosa(1000);
            options.TransformLength = pick.Next(4, 24);
            options.Segment = pick.Next(3, options.TransformLength.Value + 1);
            options.Hop = pick.Next(1, 30);
            options.Padding = (MelPadding)pick.Next(4);
            options.Window = Window.Hamming;
            options.Mels = 2;
            options.Level = MelLevel.Linear;
            options.Layout = MelLayout.FramesByFeatures;
            double[] signal = Fingerprint.Noise(pick.Next(1, 120), 2);

            using StreamingMel<double> stream =
                StreamingPlan.ForDouble.MelSpectrogram(options, new StreamingOptions { BlockLength = 1 });
            double[] output = new double[stream.GetMaxDestinationLength(1)];
            List<double> streamed = [];
            foreach (double sample in signal)
            {
                streamed.AddRange(Take(output, 2 * stream.Write([sample], output)));
            }

            streamed.AddRange(Take(output, 2 * stream.Flush(output)));
            Assert.Equal(
                Signal.MelSpectrogram(signal, options).Values, streamed, (a, b) => Math.Abs(a - b) <= 1e-12 * a);
        });
    }

    [Fact]
    public void AShortDestinationLeavesTheStreamAsItWas()
    {
        float[] signal = Fingerprint.Noise(300, 1).As<float>();
        using StreamingResampler<float> stream = StreamingPlan.ForSingle.ResamplePoly(2, 1);
        float[] output = new float[600];
        Assert.Contains(
            "at least 580 values",
            Assert.Throws<ArgumentException>(() => stream.Write(signal, output.AsSpan(0, 579))).Message);
        Assert.Equal(580, stream.Write(signal, output));
        Assert.Throws<ArgumentException>(() => stream.Flush(output.AsSpan(581)));
        Assert.Equal(20, stream.Flush(output.AsSpan(580)));
        Assert.Equal(Signal.ResamplePoly(signal, 2, 1), output);
        Assert.Equal(0, stream.Flush([]));
    }

    [Fact]
    public void AFailedWriteCanBeRepeated() => MockDriver.Run(mock =>
    {
        double[] signal = Fingerprint.Noise(900, 1);
        using StreamingResampler<double> stream = StreamingPlan.ForDouble.ResamplePoly(
            3, 2, new SignalOptions { Device = Device.Gpu(0) }, new StreamingOptions { BlockLength = 100 });
        double[] output = new double[1350];
        int written = stream.Write(signal.AsSpan(0, 50), output);
        mock.Fail("launch", Fault.Unknown, skip: 3, failures: 1);
        Assert.Throws<DriverException>(() => stream.Write(signal.AsSpan(50), output.AsSpan(written)));
        written += stream.Write(signal.AsSpan(50), output.AsSpan(written));
        stream.Flush(output.AsSpan(written));
        Assert.InRange(
            Fixture.Distance(
                Signal.ResamplePoly(signal, 3, 2, new SignalOptions { Device = Device.Cpu }), output), 0, 1e-14);
    });

    [Fact]
    public void WritingABlockAllocatesNoManagedMemory()
    {
        var options = new SignalOptions { Channels = 2, IsInterleaved = true };
        using StreamingResampler<float> resampler = StreamingPlan.ForSingle.ResamplePoly(160, 441, options);
        using StreamingMel<float> mel = StreamingPlan.ForSingle.Mfcc(MelOptions.Librosa(22_050));
        using StreamingFir<float> reverb = StreamingPlan.ForSingle.Fir(new float[50_000], options);
        float[] block = new float[5000];
        short[] pcm = new short[5000];
        float[] output = new float[5000];
        long Allocated()
        {
            long before = GC.GetAllocatedBytesForCurrentThread();
            for (int length = 5000; length >= 0; length -= 250)
            {
                resampler.Write(block.AsSpan(0, length), output);
                resampler.Write(pcm.AsSpan(0, length), output);
                mel.Write(block.AsSpan(0, length), output);
                reverb.Write(block.AsSpan(0, length), block.AsSpan(0, length));
                reverb.Write(pcm.AsSpan(0, length), output.AsSpan(0, length));
            }

            mel.Flush(output);
            return GC.GetAllocatedBytesForCurrentThread() - before;
        }

        Allocated();
        Assert.Equal(0, Allocated());
    }

    private static double[] Take(double[] values, int count) => values[..count];

    /// <summary>Feeds a signal twice, since a flush must reset the stream, and returns the second output.</summary>
    private static double[] Feed(
        DelayedStreamingPlan<double> stream,
        double[] signal,
        bool isInterleaved,
        int frameLength,
        bool isOutputInterleaved)
    {
        int channels = stream.Channels;
        List<double[]> outputs = [];
        for (int round = 0; round < 2; round++)
        {
            outputs.Clear();
            foreach (double[] block in Blocks.Split(signal, channels, isInterleaved))
            {
                double[] output = new double[stream.GetMaxDestinationLength(block.Length / channels)];
                outputs.Add(Take(output, channels * frameLength * stream.Write(block, output)));
            }

            double[] rest = new double[stream.GetMaxDestinationLength(0)];
            outputs.Add(Take(rest, channels * frameLength * stream.Flush(rest)));
        }

        return Blocks.Join(outputs, channels, isOutputInterleaved);
    }
}
