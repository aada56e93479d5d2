namespace WarpFft.Tests.Audio;

/// <summary>Interleaved channels and 16-bit samples give the results of contiguous channels of floats.</summary>
public class SampleFormatTests
{
    private const int Channels = 3;
    private const int Length = 2501;

    private static readonly short[] s_pcm =
        Array.ConvertAll(Fingerprint.Noise(Channels * Length, 1), number => (short)((65535 * number) - 16384));

    private static readonly float[] s_samples = Array.ConvertAll(s_pcm, sample => sample / 32768f);

    [Theory]
    [MemberData(nameof(TestDevices.All), MemberType = typeof(TestDevices))]
    [Trait("Sanitize", "yes")]
    public void EveryPlanTakesEveryFormat(TestDevice testDevice) => testDevice.Run(device =>
    {
        SignalPlanner<float, float, ComplexF> planner = SignalPlan.ForSingle;
        float[] taps = Fingerprint.Noise(70, 3).As<float>();
        SpectralOptions Spectral(bool isInterleaved) => new() { Device = device, IsInterleaved = isInterleaved };
        ConvolutionOptions Convolution(bool isInterleaved) => new() { Device = device, IsInterleaved = isInterleaved };
        MelOptions Mel(bool isInterleaved)
        {
            MelOptions options = MelOptions.Torchaudio(16_000);
            options.Device = device;
            options.IsInterleaved = isInterleaved;
            return options;
        }

        Verify(isInterleaved => planner.Stft(Length, Spectral(isInterleaved)), outputsSamples: false);
        Verify(isInterleaved => planner.Welch(Length, Spectral(isInterleaved)), outputsSamples: false);
        Verify(isInterleaved => planner.Mfcc(Length, Mel(isInterleaved)), outputsSamples: false);
        Verify(isInterleaved => planner.ZoomFft(Length, 1, 2, 8, 50, Spectral(isInterleaved)), outputsSamples: false);
        Verify(isInterleaved => planner.Convolve(Length, taps, Convolution(isInterleaved)), outputsSamples: true);
        Verify(isInterleaved => planner.Correlate(Length, [1, 2], Convolution(isInterleaved)), outputsSamples: true);
        Verify(isInterleaved => planner.Hilbert(Length, Spectral(isInterleaved)), outputsSamples: true);
        Verify(isInterleaved => planner.Resample(Length, 1000, Spectral(isInterleaved)), outputsSamples: true);
        Verify(isInterleaved => planner.ResamplePoly(Length, 2, 3, Spectral(isInterleaved)), outputsSamples: true);
    });

    [Theory]
    [MemberData(nameof(TestDevices.All), MemberType = typeof(TestDevices))]
    public void OperationsOnTwoSignalsAndTheInverseStftTakeInterleavedChannels(TestDevice testDevice) =>
        testDevice.Run(device =>
        {
            var planar = new SpectralOptions { Device = device, Channels = Channels };
            var interleaved = new SpectralOptions { Device = device, Channels = Channels, IsInterleaved = true };
            Complex[] x = Fingerprint.Noise(2 * Channels * Length, 1).As<Complex>();
            Complex[] y = Fingerprint.Noise(2 * Channels * Length, 2).As<Complex>();
            Assert.Equal(
                Signal.Coherence(x, y, planar).Values,
                Signal.Coherence(x.Transpose(Channels), y.Transpose(Channels), interleaved).Values);

            Complex[] stft = Signal.Stft(x, planar).Values;
            Assert.Equal(
                Signal.InverseStft(stft, Length, planar).Transpose(Channels),
                Signal.InverseStft(stft, Length, interleaved));

            ComplexF[] gain = Signal.TransferFunction(s_samples.AsSpan(0, Length), s_samples, planar).Gain.Values;
            Assert.Equal(
                gain,
                Signal.TransferFunction(s_pcm.AsSpan(0, Length), s_pcm.Transpose(Channels), interleaved).Gain.Values);
            using var plan = SignalPlan.ForSingle.TransferFunction(Length, interleaved);
            using DeviceBuffer<short> reference = device.Upload(s_pcm[..Length]);
            using DeviceBuffer<short> responses = device.Upload(s_pcm.Transpose(Channels));
            using DeviceBuffer<ComplexF> gainBuffer = device.AllocateNans<ComplexF>(gain.Length);
            using DeviceBuffer<float> coherenceBuffer = device.AllocateNans<float>(gain.Length);
            plan.Run(reference, responses, gainBuffer, coherenceBuffer);
            Assert.Equal(gain, gainBuffer.Download());
        });

    /// <summary>The converted copies of these channels are too large to be made at once.</summary>
    [Theory]
    [MemberData(nameof(Targets.Devices), MemberType = typeof(Targets))]
    public void LongInterleavedChannelsAreConvertedInParts(Target target)
    {
        const int LongLength = 9_000_001;
        Device device = target.GetDevice();
        float[] planar = Fingerprint.Noise(2 * LongLength, 1).As<float>();
        float[] interleaved = planar.Transpose(2);
        var options = new SpectralOptions { Device = device, Channels = 2 };
        double[] power = Signal.Welch(planar, options).Values.ToDoubles();
        float[] resampled = Signal.ResamplePoly(planar, 1, 2, options).Transpose(2);

        options.IsInterleaved = true;
        using var welch = SignalPlan.ForSingle.Welch(LongLength, options);
        using var resampler = SignalPlan.ForSingle.ResamplePoly(LongLength, 1, 2, options);
        using DeviceBuffer<float> input = device.Upload(interleaved);
        Assert.InRange(Fixture.Distance(power, RunOnBuffers(welch, input, 2).ToDoubles()), 0, 1e-6);
        Assert.True(resampled.AsSpan().SequenceEqual(RunOnBuffers(resampler, input, 2)));
        Assert.True(resampled.AsSpan().SequenceEqual(Signal.ResamplePoly(interleaved, 1, 2, options)));
    }

    [Fact]
    public void SeveralDevicesShareInterleavedChannels() => MockDriver.Run(_ =>
    {
        var options = new SignalOptions { Devices = [Device.Cpu, Device.Gpu(0)], Channels = Channels };
        double[] expected = Signal.ResamplePoly(s_samples, 3, 2, options).Transpose(Channels).ToDoubles();
        options.IsInterleaved = true;
        Assert.InRange(
            Fixture.Distance(
                expected, Signal.ResamplePoly(s_pcm.Transpose(Channels), 3, 2, options).ToDoubles()), 0, 1e-6);
    });

    [Fact]
    public void TheColoursOfAnImageMayAlternateAlongItsRows()
    {
        double[,] image = { { 1, 10, 2, 20 }, { 3, 30, 4, 40 } };
        double[,] expected = { { 1, 10, 3, 30, 2, 20 }, { 3, 30, 7, 70, 4, 40 } };
        double[,] actual = Signal.Convolve(
            image, new double[,] { { 1, 1 } }, new ConvolutionOptions { Channels = 2, IsInterleaved = true });
        Assert.Equal(6, actual.GetLength(1));
        Assert.Equal(expected.Cast<double>(), actual.Cast<double>(), (a, b) => Math.Abs(a - b) < 1e-12);
    }

    [Fact]
    public async Task OneCallsAndStreamsTakeShorts()
    {
        CancellationToken token = TestContext.Current.CancellationToken;
        MelOptions mel = MelOptions.Kaldi(16_000);
        float[] fbank = Signal.MelSpectrogram(s_samples, mel).Values;
        Assert.Equal(fbank, Signal.MelSpectrogram(s_pcm, mel).Values);
        Assert.Equal(fbank, (await Signal.MelSpectrogramAsync(s_pcm, mel, cancellationToken: token)).Values);
        Assert.Equal(
            Signal.ZoomFft(s_samples, 0, 1, 8, 9).Values,
            (await Signal.ZoomFftAsync(s_pcm, 0, 1, 8, 9, cancellationToken: token)).Values);

        using StreamingMel<float> stream = StreamingPlan.ForSingle.MelSpectrogram(mel);
        float[] output = new float[s_pcm.Length];
        Assert.Equal(fbank.Length, stream.Write(s_pcm, output) * stream.FeatureCount);
        Assert.Equal(fbank, output[..fbank.Length]);
        using StreamingFir<float> identity = StreamingPlan.ForSingle.Fir([1]);
        identity.Write(s_pcm, output);
        Assert.Equal(s_samples, output);
    }

    [Fact]
    public void ALiteralIsNotTakenForShorts()
    {
        Assert.Equal([1, 2, 3], Signal.ResamplePoly([1, 2, 3], 1, 1));
        Assert.Equal([1, 2], new IirFilter(new double[,] { { 1, 0, 0, 1, 0, 0 } }).Apply([1, 2]));
    }

    private static void Verify<TOutput>(Func<bool, SignalPlan<float, TOutput>> create, bool outputsSamples)
        where TOutput : unmanaged
    {
        using SignalPlan<float, TOutput> plain = create(false);
        var planarResult = new TOutput[Channels * plain.OutputLength];
        plain.Run(s_samples, planarResult);
        foreach (bool isInterleaved in (bool[])[false, true])
        {
            T[] Arrange<T>(T[] planar) => isInterleaved ? planar.Transpose(Channels) : planar;
            TOutput[] expected = outputsSamples ? Arrange(planarResult) : planarResult;
            using SignalPlan<float, TOutput> plan = create(isInterleaved);
            var fromFloats = new TOutput[expected.Length];
            var fromShorts = new TOutput[expected.Length];
            plan.Run(Arrange(s_samples), fromFloats);
            plan.Run(Arrange(s_pcm), fromShorts);

            using DeviceBuffer<float> floats = plan.Device.Upload(Arrange(s_samples));
            using DeviceBuffer<short> shorts = plan.Device.Upload(Arrange(s_pcm));
            using DeviceBuffer<TOutput> output = plan.Device.AllocateNans<TOutput>(expected.Length);
            plan.Run(shorts, output);
            TOutput[][] results = [fromFloats, fromShorts, RunOnBuffers(plan, floats, Channels), output.Download()];
            foreach (TOutput[] actual in results)
            {
                Assert.InRange(Fixture.Distance(expected.ToDoubles(), actual.ToDoubles()), 0, 1e-6);
            }
        }
    }

    private static TOutput[] RunOnBuffers<TOutput>(
        SignalPlan<float, TOutput> plan, DeviceBuffer<float> input, int channels)
        where TOutput : unmanaged
    {
        using DeviceBuffer<TOutput> output = plan.Device.AllocateNans<TOutput>(channels * plan.OutputLength);
        plan.Run(input, output);
        return output.Download();
    }
}
