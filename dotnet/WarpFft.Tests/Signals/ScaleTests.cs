namespace WarpFft.Tests.Signals;

/// <summary>Very small and very large signals, and large DC offsets.</summary>
[Trait("Sanitize", "yes")]
public class ScaleTests
{
    private const int Segment = 256;
    private const int Bin = 19;

    [Theory]
    [MemberData(nameof(TestDevices.All), MemberType = typeof(TestDevices))]
    public void AToneHasTheRightAmplitudeAndDecibelsAtAnyScale(TestDevice testDevice) =>
        testDevice.Run(device =>
        {
            SpectralOptions Options(SpectrogramMode mode) =>
                new() { Device = device, Window = Window.Rectangular, Scaling = SpectralScaling.Spectrum, Mode = mode };
            SpectralOptions magnitudes = Options(SpectrogramMode.Magnitude);
            SpectralOptions levels = Options(SpectrogramMode.Decibels);
            foreach (double amplitude in (double[])[1e-37, 1e-23, 1, 1e20, 3e38])
            {
                float[] tone = ToSingle(Tone(amplitude));
                Assert.Equal(1, Signal.AmplitudeSpectrum(tone, magnitudes).Values[Bin] / amplitude, 2e-5);
                Assert.Equal(0.5, Signal.Spectrogram(tone, magnitudes).Values[Bin] / amplitude, 2e-5);
                Assert.Equal(MeanSquareLevel(amplitude), Signal.Spectrogram(tone, levels).Values[Bin], 3e-4);
            }

            foreach (double amplitude in (double[])[1e-305, 1e-170, 1, 1e160, 1.7e308])
            {
                double[] tone = Tone(amplitude);
                Assert.Equal(1, Signal.AmplitudeSpectrum(tone, magnitudes).Values[Bin] / amplitude, 1e-13);
                Assert.Equal(0.5, Signal.Spectrogram(tone, magnitudes).Values[Bin] / amplitude, 1e-13);
                Assert.Equal(MeanSquareLevel(amplitude), Signal.Spectrogram(tone, levels).Values[Bin], 1e-11);
            }

            // The scale factor of a long frame must not make a small signal underflow.
            if (testDevice != TestDevice.MockGpu)
            {
                float[] cycle = ToSingle(Tone(2e-38));
                float[] tone = [.. Enumerable.Repeat(cycle, 4096).SelectMany(samples => samples)];
                Assert.Equal(1, Signal.AmplitudeSpectrum(tone, magnitudes).Values[Bin * 4096] / 2e-38, 1e-2);
            }

            // As a density at this sample rate, the bin's magnitude is far above float.MaxValue.
            levels.Scaling = SpectralScaling.Density;
            levels.SampleRate = 1e-6;
            double expected = MeanSquareLevel(1e38) + (10 * Math.Log10(Segment / 1e-6));
            Assert.Equal(expected, Signal.Spectrogram(ToSingle(Tone(1e38)), levels).Values[Bin], 3e-4);
        });

    [Theory]
    [MemberData(nameof(TestDevices.All), MemberType = typeof(TestDevices))]
    public void CoherenceDoesNotDependOnEitherScale(TestDevice testDevice) => testDevice.Run(device =>
    {
        var options = new SpectralOptions { Device = device, Segment = 16 };
        double[] x = Fingerprint.Noise(1000, 1);
        double[] y = [.. Fingerprint.Noise(1000, 2).Zip(x, (noise, shared) => noise + shared)];
        double[] expected = Signal.Coherence(x, y, new() { Device = Device.Cpu, Segment = 16 }).Values;
        foreach ((int first, int second) in ((int, int)[])[(-75, -75), (70, 70), (-110, 120)])
        {
            float[] singles = Signal.Coherence(ToSingle(Scaled(x, first)), ToSingle(Scaled(y, second)), options).Values;
            Assert.InRange(Fixture.Distance(expected, ToDouble(singles)), 0, 1e-5);
            Assert.InRange(
                Fixture.Distance(
                    expected, Signal.Coherence(Scaled(x, 8 * first), Scaled(y, 8 * second), options).Values),
                0,
                1e-13);
        }
    });

    /// <summary>
    /// The longest frame takes several kernels on a GPU. The noise is integer-valued, so adding the offset is exact.
    /// </summary>
    [Theory]
    [MemberData(nameof(TestDevices.All), MemberType = typeof(TestDevices))]
    public void AnOffsetDoesNotChangeADetrendedSpectrum(TestDevice testDevice) => testDevice.Run(device =>
    {
        foreach ((int segment, int padded) in ((int, int)[])[(256, 256), (101, 128), (60_000, 60_000)])
        {
            SpectralOptions On(Device target) =>
                new() { Device = target, Segment = segment, TransformLength = padded, Window = Window.Hann };
            double[] noise = [.. Fingerprint.Noise(2 * segment, 1).Select(value => Math.Round(16 * value))];
            double[] expected = Signal.Spectrogram(noise, On(Device.Cpu)).Values[..4];
            float[] singles = Signal.Spectrogram(ToSingle([.. noise.Select(value => value + 2e6)]), On(device)).Values;
            Assert.InRange(Fixture.Distance(expected, ToDouble(singles[..4])), 0, 1e-4);

            Complex[] pairs = [.. noise.Chunk(2).Select(pair => new Complex(pair[0], pair[1]))];
            expected = Signal.Spectrogram(pairs, On(Device.Cpu)).Values[..4];
            double[] doubles =
                Signal.Spectrogram([.. pairs.Select(pair => pair + new Complex(1e15, -3e14))], On(device)).Values;
            Assert.InRange(Fixture.Distance(expected, doubles[..4]), 0, 1e-12);
        }
    });

    /// <summary>
    /// At any position, the spike must not be mistaken for the frame's DC offset. Once the mean is removed, bin 0 is 0.
    /// </summary>
    [Theory]
    [MemberData(nameof(TestDevices.All), MemberType = typeof(TestDevices))]
    public void ASpikeKeepsItsFlatSpectrum(TestDevice testDevice) => testDevice.Run(device =>
    {
        const int Length = 250;
        float[] spikes = new float[Length * Length];
        for (int channel = 0; channel < Length; channel++)
        {
            spikes[channel * (Length + 1)] = 0.7f;
        }

        Spectrum<float> spectra =
            Signal.AmplitudeSpectrum(spikes, new() { Device = device, Channels = Length, Detrend = true });
        const double Height = 2 * 0.7 / Length;
        Assert.All(Enumerable.Range(0, Length), channel =>
        {
            Assert.InRange(spectra.GetChannel(channel)[0], 0, 1e-6 * Height);
            Assert.Equal(Height, spectra.GetChannel(channel)[1], 2e-6 * Height);
        });
    });

    [Theory]
    [MemberData(nameof(TestDevices.All), MemberType = typeof(TestDevices))]
    public void ConstantChannelsHaveNoCoherence(TestDevice testDevice) => testDevice.Run(device =>
    {
        var options = new SpectralOptions { Device = device, Segment = 100 };
        double[] x = [.. Enumerable.Repeat(0.1, 1000)];
        double[] y = [.. Enumerable.Repeat(1234.567, 1000)];
        Assert.All(Signal.Coherence(x, y, options).Values, value => Assert.True(double.IsNaN(value)));
        Assert.All(Signal.Coherence(ToSingle(x), ToSingle(Fingerprint.Noise(1000, 1)), options).Values, value =>
            Assert.True(float.IsNaN(value)));
    });

    private static double[] Tone(double amplitude) =>
    [
        .. Enumerable.Range(0, Segment)
            .Select(i => amplitude * Math.Cos((Math.Tau * (Bin * i % Segment) / Segment) + 1)),
    ];

    private static double MeanSquareLevel(double amplitude) => (20 * Math.Log10(amplitude)) - (10 * Math.Log10(2));

    private static double[] Scaled(double[] values, int exponent) =>
        Array.ConvertAll(values, value => Math.ScaleB(value, exponent));

    private static float[] ToSingle(double[] values) => Array.ConvertAll(values, value => (float)value);

    private static double[] ToDouble(float[] values) => Array.ConvertAll(values, value => (double)value);
}
