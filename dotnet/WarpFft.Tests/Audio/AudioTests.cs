namespace WarpFft.Tests.Audio;

/// <summary>The shapes, the edge cases and the errors of the audio and measurement jobs.</summary>
public class AudioTests
{
    private static readonly float[] s_second = Fingerprint.Noise(16_000, 1).As<float>();

    [Fact]
    public void EachPresetHasItsLibrarysShape()
    {
        MelOptions stereo = MelOptions.Whisper(16_000, mels: 128);
        stereo.Channels = 2;
        Assert.Equal([1, 80, 3000], Signal.MelSpectrogram(s_second, MelOptions.Whisper(16_000)).Shape);
        Assert.Equal([4, 128, 3000], Signal.MelSpectrogram(new float[2 * 480_001], stereo).Shape);
        Assert.Equal([1, 20, 32], Signal.Mfcc(s_second, MelOptions.Librosa(16_000)).Shape);
        Assert.Equal([1, 40, 81], Signal.Mfcc(s_second, MelOptions.Torchaudio(16_000)).Shape);
        MelFeatures<float> fbank = Signal.MelSpectrogram(s_second, MelOptions.Kaldi(16_000));
        Assert.Equal([1, 98, 23], fbank.Shape);
        Assert.Equal((98, 23), (fbank.FrameCount, fbank.FeatureCount));
        Assert.Equal([1, 0, 23], Signal.MelSpectrogram(s_second.AsSpan(0, 399), MelOptions.Kaldi(16_000)).Shape);

        using MelPlan<float> plan = SignalPlan.ForSingle.MelSpectrogram(1_000_000, MelOptions.Whisper(16_000));
        Assert.Equal((3, 3000, 80, 720_000), (plan.ClipCount, plan.FrameCount, plan.FeatureCount, plan.OutputLength));
    }

    [Fact]
    public void ANewClipLengthCompilesNothing() => MockDriver.Run(mock =>
    {
        MelOptions options = MelOptions.Torchaudio(16_000);
        options.Device = Device.Gpu(0);
        options.Channels = 2;
        Signal.Mfcc(s_second.AsSpan(0, 4000), options);
        long modules = mock["compile"];
        Assert.NotEqual(0, modules);
        foreach (int length in (int[])[1, 333, 2001, 5000])
        {
            Signal.Mfcc(s_second.AsSpan(0, 2 * length), options);
            SignalPlan.ForSingle.Mfcc(length, options).Dispose();
        }

        Assert.Equal(modules, mock["compile"]);
    });

    [Theory]
    [MemberData(nameof(TestDevices.All), MemberType = typeof(TestDevices))]
    public void AMissingSampleSpoilsOnlyWhatDependsOnIt(TestDevice testDevice) => testDevice.Run(device =>
    {
        foreach (float missing in (float[])[float.NaN, float.PositiveInfinity])
        {
            float[] samples = s_second[..3000];
            samples[1500] = missing;
            MelOptions options = MelOptions.Torchaudio(16_000);
            options.Device = device;
            options.Level = MelLevel.Decibels;
            options.Layout = MelLayout.FramesByFeatures;
            IEnumerable<float[]> frames = Signal.MelSpectrogram(samples, options).Values.Chunk(options.Mels);
            Assert.Equal(
                Enumerable.Range(0, 16).Select(frame => frame is 7 or 8 ? options.Mels : 0),
                frames.Select(frame => frame.Count(level => !float.IsFinite(level))));

            // The filter of a halved rate reaches 20 samples to each side.
            Assert.Equal(
                Enumerable.Range(0, 1500).Select(index => Math.Abs((2 * index) - 1500) <= 20),
                Signal.ResamplePoly(samples, 1, 2, options).Select(float.IsNaN));
            var convolution = new ConvolutionOptions { Device = device };
            Assert.Equal(
                Enumerable.Range(0, 3002).Select(index => index is >= 1500 and <= 1502),
                Signal.Convolve(samples, [1, 0, 2], convolution).Select(float.IsNaN));
        }
    });

    [Theory]
    [MemberData(nameof(TestDevices.All), MemberType = typeof(TestDevices))]
    public void AShortFilterIsSummedDirectly(TestDevice testDevice) => testDevice.Run(device =>
    {
        var random = new Random(5);
        for (int round = 0; round < 30; round++)
        {
            // Small whole numbers make every direct sum exact, as a transform's results are not.
            double[] Integers(int count) => [.. Enumerable.Range(0, count).Select(_ => (double)random.Next(-99, 100))];
            double[] taps = Integers(random.Next(1, device.IsGpu ? 5 : 25));
            double[] signal = Integers(random.Next(1, round % 2 == 0 ? 40 : 5000));
            double Full(int n) => taps.Select((tap, k) => tap * signal.ElementAtOrDefault(n - k)).Sum();
            var mode = (ConvolutionMode)(round % 3);
            (int first, int count) = mode switch
            {
                ConvolutionMode.Full => (0, signal.Length + taps.Length - 1),
                ConvolutionMode.Same => ((taps.Length - 1) / 2, signal.Length),
                _ => (Math.Min(signal.Length, taps.Length) - 1, Math.Abs(signal.Length - taps.Length) + 1),
            };
            var options = new ConvolutionOptions { Device = device, Mode = mode };
            double[] expected = [.. Enumerable.Range(first, count).Select(Full)];
            Assert.Equal(expected, Signal.Convolve(signal, taps, options));
            Assert.Equal(expected, Signal.Correlate(signal, [.. taps.Reverse()], options));
        }
    });

    /// <summary>A small budget divides a call into many chunks, slices and groups of stored frames.</summary>
    [Theory]
    [MemberData(nameof(TestDevices.Gpus), MemberType = typeof(TestDevices))]
    [Trait("Slow", "yes")]
    public void AMemoryBudgetChangesNoResult(TestDevice testDevice) => testDevice.Run(device =>
    {
        double[] signal = Fingerprint.Noise(3 * 50_001, 1);
        MelOptions options = MelOptions.Kaldi(16_000);
        options.Channels = 3;
        options.ClipLength = 20_000;
        options.DynamicRange = 30;
        var spectral = new SpectralOptions { Channels = 3 };
        double[][] Results(Device where, long? budget)
        {
            options.Device = spectral.Device = where;
            options.MemoryBudget = spectral.MemoryBudget = budget;
            return
            [
                Signal.Mfcc(signal, options).Values,
                Signal.ResamplePoly(signal, 7, 3, spectral),
                Signal.TransferFunction(signal.AsSpan(7, 50_001), signal, spectral).Gain.Values.ToDoubles(),
            ];
        }

        Assert.Equal(Results(Device.Cpu, null), Results(device, 2 << 20), (a, b) => Fixture.Distance(a, b) < 1e-12);
    });

    [Fact]
    public void TheCountOfThreadsChangesNoBit()
    {
        float[] signal = Fingerprint.Noise(3 * 200_000, 1).As<float>();
        float[][] Results(int? threads)
        {
            MelOptions options = MelOptions.Librosa(22_050);
            options.Device = Device.Cpu;
            options.MaxThreads = threads;
            var spectral = new SpectralOptions { Device = Device.Cpu, MaxThreads = threads, Channels = 3 };
            return
            [
                Signal.Mfcc(signal, options).Values,
                Signal.ResamplePoly(signal, 160, 441, options),
                Signal.TransferFunction(signal.AsSpan(5, 200_000), signal, spectral).Coherence.Values,
            ];
        }

        Assert.Equal(Results(1), Results(null));
    }

    [Theory]
    [MemberData(nameof(TestDevices.All), MemberType = typeof(TestDevices))]
    public void AGainIsFoundAtAnyScaleAndIsNanWithoutAReference(TestDevice testDevice) => testDevice.Run(device =>
    {
        var options = new SpectralOptions { Device = device, Channels = 2, Segment = 64 };
        float[] reference = [.. s_second[..1000].Select(sample => sample * 1e-25f)];
        float[] responses = [.. reference.Select(sample => sample * -1e30f), .. new float[1000]];
        TransferFunction<float, ComplexF> result = Signal.TransferFunction(reference, responses, options);
        Assert.All(result.Gain.GetChannel(0).ToArray(), gain => Assert.InRange((gain / 1e30f + 1).Magnitude, 0, 1e-5));
        Assert.All(result.Coherence.GetChannel(0).ToArray(), coherence => Assert.Equal(1, coherence, 1e-5));
        Assert.All(result.Gain.GetChannel(1).ToArray(), gain => Assert.Equal(0, gain.Magnitude));
        Assert.Equal(600, result.Gain.ToDecibels().Values[5], 1e-3);
        Assert.All(
            Signal.TransferFunction(new float[1000], responses, options).Gain.Values,
            gain => Assert.True(float.IsNaN(gain.Real)));
    });

    [Theory]
    [MemberData(nameof(TestDevices.All), MemberType = typeof(TestDevices))]
    public void ASampleAfterTheLastFrameChangesNoQuotient(TestDevice testDevice) => testDevice.Run(device =>
    {
        var options = new SpectralOptions { Device = device, Segment = 64 };
        float[] x = s_second[..1000];
        float[] y = s_second[1000..2000];
        float[] coherence = Signal.Coherence(x, y, options).Values;
        ComplexF[] gain = Signal.TransferFunction(x, y, options).Gain.Values;
        x[^1] = float.MaxValue;
        Assert.Equal(coherence, Signal.Coherence(x, y, options).Values);
        Assert.Equal(gain, Signal.TransferFunction(x, y, options).Gain.Values);
    });

    /// <summary>The chirp's phase reaches 10^11 cycles, which a plain product would hold to only five digits.</summary>
    [Fact]
    public void AZoomOfALongToneKeepsItsAccuracy()
    {
        const int Length = 1 << 20;
        Complex[] tone =
            [.. Enumerable.Range(0, Length).Select(n => Complex.FromPolarCoordinates(1, Math.Tau * (n % 8) / 8))];
        Spectrum<Complex> zoom = Signal.ZoomFft(tone, low: 1, high: 3.4, sampleRate: 8, bins: 3);
        Assert.Equal([1, 1.8, 2.6], zoom.Frequencies, (a, b) => Math.Abs(a - b) < 1e-15);
        Assert.InRange((zoom.Values[0] - Length).Magnitude, 0, 1e-13 * Length);
    }

    [Fact]
    public void AWrongValueGetsAnErrorWithTheAllowedOnes()
    {
        static Action Changed(Action<MelOptions> change) => () =>
        {
            MelOptions options = MelOptions.Librosa(16_000);
            change(options);
            Signal.Mfcc(s_second, options);
        };

        (string Parameter, string Text, Action Call)[] calls =
        [
            ("sampleRate", "16000 samples a second", () => MelOptions.Whisper(44_100)),
            ("sampleRate", "above 0", () => MelOptions.Librosa(0)),
            ("sampleRate", "from 2 to", () => MelOptions.Torchaudio(-8000)),
            ("sampleRate", "from 100 to 1000000", () => MelOptions.Kaldi(0)),
            ("options", "Nyquist frequency of 8000 Hz", Changed(options => options.MaxFrequency = 8001)),
            ("options", "not empty", Changed(options => options.MinFrequency = 8000)),
            ("options", "not empty", Changed(options => options.MinFrequency = double.NaN)),
            ("options", "from 1 to 2048", Changed(options => options.Segment = 2049)),
            ("options", "from 2 to 32768", Changed(options => options.TransformLength = 32_769)),
            ("options", "from 1 to 1024", Changed(options => options.Mels = int.MaxValue)),
            ("options", "from 1 to 128", Changed(options => options.Coefficients = 129)),
            ("options", "from 2048 to", Changed(options => options.ClipLength = 100)),
            ("options", "floor", Changed(options => options.Floor = 0)),
            ("options", "dynamic range", Changed(options => options.DynamicRange = -1)),
            ("options", "padding", Changed(options => options.Padding = (MelPadding)9)),
            ("options", "null", () => Signal.Mfcc(s_second, null!)),
            ("signal", "empty", () => Signal.Mfcc(Array.Empty<float>(), MelOptions.Kaldi(16_000))),
            ("length", "400 samples make one", () => SignalPlan.ForSingle.Mfcc(399, MelOptions.Kaldi(16_000))),
            ("length", "Use a stream", () => SignalPlan.ForSingle.Mfcc(1L << 30, MelOptions.Kaldi(16_000))),
            ("up", "from 1 to", () => Signal.ResamplePoly(s_second, 0, 1)),
            ("down", "from 1 to", () => StreamingPlan.ForSingle.ResamplePoly(1, -44_100)),
            ("down", "from 1 to 400000", () => Signal.ResamplePoly(s_second, 48_000, int.MaxValue)),
            ("high", "band is empty", () => Signal.ZoomFft(s_second, 2, 2, 8, 10)),
            ("high", "from -8 to 8", () => Signal.ZoomFft(s_second, 2, 9, 8, 10)),
            ("sampleRate", "above 0", () => Signal.ZoomFft(s_second, 1, 2, 0, 10)),
            ("bins", "from 1 to", () => Signal.ZoomFft(s_second, 1, 2, 8, int.MaxValue)),
            ("responses", "16000 values", () => Signal.TransferFunction(s_second, s_second.AsSpan(1))),
        ];
        Assert.All(calls, call =>
        {
            ArgumentException error = Assert.ThrowsAny<ArgumentException>(call.Call);
            Assert.Contains(call.Text, error.Message);
            Assert.Equal(call.Parameter, error.ParamName);
        });
        Assert.Contains(
            "real samples",
            Assert.Throws<ArgumentException>(() => SignalPlan.ForComplex.Mfcc(999, MelOptions.Kaldi(16_000))).Message);
    }
}
