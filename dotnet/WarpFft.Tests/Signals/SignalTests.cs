using CsCheck;

namespace WarpFft.Tests.Signals;

/// <summary>
/// The one-call methods of <see cref="Signal"/>, on values that can be worked out by hand and on invalid arguments.
/// </summary>
public class SignalTests
{
    private static readonly double[] s_sine =
        [.. Enumerable.Range(0, 1024).Select(n => 10 * Math.Sin(2 * Math.PI * n / 16))];

    [Fact]
    public void HannIsPeriodicUnlessAskedOtherwise()
    {
        Assert.Equal([0, 0.5, 1, 0.5], Window.Hann.GetWeights(4));
        Assert.InRange(Fixture.Distance([0, 0.75, 0.75, 0], Window.Hann.Symmetric.GetWeights(4)), 0, 1e-15);
    }

    [Theory]
    [MemberData(nameof(Targets.Devices), MemberType = typeof(Targets))]
    public void ASineOfAmplitudeTenHasAPowerOfFiftyUnderAnyWindow(Target target)
    {
        foreach (Window window in new[] { Window.Rectangular, Window.Hann, Window.FlatTop })
        {
            var options = new SpectralOptions { Device = target.GetDevice(), Window = window, SampleRate = 160 };
            Spectrum<double> density = Signal.Welch(s_sine, options);
            Spectrum<double> amplitudes = Signal.AmplitudeSpectrum(s_sine, options);
            Assert.Equal(50, density.Values.Sum() * density.Frequencies[1], 1e-10);
            Assert.Equal((10, 10), (amplitudes.Frequencies[64], Math.Round(amplitudes.Values[64], 10)));
            options.Scaling = SpectralScaling.Spectrum;
            Assert.Equal(50, Signal.Welch(s_sine, options).Values[16], 1e-10);
            Assert.Equal(
                50, Signal.Periodogram(Array.ConvertAll(s_sine, sample => (float)sample), options).Values[64], 1e-4);
            Assert.Equal(50, Signal.CrossSpectralDensity(s_sine, s_sine, options).Values[16].Real, 1e-10);
            Assert.Equal(1, Signal.Coherence(s_sine, s_sine, options).Values[16], 1e-10);
        }
    }

    [Theory]
    [MemberData(nameof(Targets.Devices), MemberType = typeof(Targets))]
    public void SmallInputsGiveTheirKnownResults(Target target)
    {
        ConvolutionOptions Options(ConvolutionMode mode, int channels = 1) =>
            new() { Device = target.GetDevice(), Mode = mode, Channels = channels };
        static double[] Round(IEnumerable<double> values) => [.. values.Select(value => Math.Round(value, 10))];
        double[] x = [1, 2, 3];
        double[] h = [1, 10];
        Assert.Equal([1, 12, 23, 30], Round(Signal.Convolve(x, h, Options(ConvolutionMode.Full))));
        Assert.Equal([31, 12, 23], Round(Signal.Convolve(x, h, Options(ConvolutionMode.Circular))));
        Assert.Equal([21, 32, 13], Round(Signal.Correlate(x, h, Options(ConvolutionMode.Circular))));
        double[,] image = Signal.Correlate(
            new double[,] { { 1, 2, 3 }, { 4, 5, 6 }, { 0, 0, 0 }, { 1, 1, 2 } },
            new double[,] { { 1, 0 }, { 0, 10 } },
            Options(ConvolutionMode.Valid, 2));
        Assert.Equal(2, image.GetLength(0));
        Assert.Equal([51, 62, 10, 20], Round(image.Cast<double>()));
        Assert.Equal(
            [0, 1, 0, -1],
            Round(Signal.Hilbert(new double[] { 1, 0, -1, 0 }, Options(default)).Select(value => value.Imaginary)));
        Assert.Equal([1, 0, -1, 0], Round(Signal.Resample(new double[] { 1, -1 }, 4, Options(default))));
    }

    [Fact]
    public void AnyInvertibleStftRoundTrips() =>
        Gen.Select(Gen.Int[1, 400], Gen.Int[1, 70], Gen.Int[1, 70], Gen.Int[0, 9]).Sample(
            (length, segment, hop, padding) =>
            {
                double[] signal = Fingerprint.Noise(2 * length, segment);
                var options = new SpectralOptions
                {
                    Window = Window.Hamming,
                    Segment = segment,
                    Overlap = Math.Max(0, segment - hop),
                    TransformLength = segment + padding,
                    Channels = 2,
                };
                double[] back = Signal.InverseStftReal(Signal.Stft(signal, options).Values, length, options);
                return Fixture.Distance(signal, back) < 1e-13;
            },
            seed: "0000000000007",
            threads: 1);

    [Theory]
    [MemberData(nameof(TestDevices.All), MemberType = typeof(TestDevices))]
    public void ANaNStaysInItsFramesAndItsChannelAndSilenceIsFinite(TestDevice testDevice) =>
        testDevice.Run(device =>
        {
            float[] signal = new float[2 * 3000];
            signal[100] = float.NaN;
            var options = new SpectralOptions
            {
                Device = device,
                Channels = 2,
                Segment = 64,
                Overlap = 0,
                Mode = SpectrogramMode.Decibels,
            };
            Spectrogram<float> levels = Signal.Spectrogram(signal, options);
            Assert.All(levels.GetFrame(1).ToArray(), level => Assert.True(float.IsNaN(level)));
            Assert.All(
                levels.Values.Take(33).Concat(levels.Values.Skip(66)), level => Assert.Equal(-897.069, level, 1e-3));
            Assert.Equal(new float[33], Signal.Welch(signal, options).GetChannel(1).ToArray());
            Assert.Equal(
                new float[3001],
                Signal.Convolve(signal, [1, 2], new ConvolutionOptions { Device = device, Channels = 2 })[3001..]);
        });

    [Fact]
    public void TheDefaultSegmentShrinksToAShortSignal() =>
        Assert.Equal(51, Signal.Welch(s_sine.AsSpan(0, 100)).Values.Length);

    [Fact]
    public void InvalidArgumentsAreRejectedWithTheirCause()
    {
        using var plan = SignalPlan.ForDouble.Welch(1024);
        (Action Call, string Cause)[] invalidCalls =
        [
            (
                () => Signal.Welch(s_sine, new() { Segment = 64, Overlap = 64 }),
                "overlap must be below the segment's 64 samples"),
            (
                () => Signal.Stft(s_sine, new() { Segment = 64, TransformLength = 63 }),
                "not be shorter than the window's 64 samples"),
            (() => Signal.Convolve(s_sine, []), "filter is empty"),
            (() => Signal.Convolve(new float[2, 2], new float[0, 3]), "filter is empty"),
            (() => StreamingPlan.ForDouble.Fir([]), "filter is empty"),
            (() => SignalPlan.ForDouble.InverseStft(1024, new() { Overlap = 0 }), "hop of 256 cannot be inverted"),
            (
                () => SignalPlan.ForDouble.InverseStft(1024, new() { Detrend = true }),
                "detrended STFT cannot be inverted"),
            (() => Signal.InverseStftReal(new Complex[129], 1024), "must hold 1161 values"),
            (() => Signal.Welch(Array.Empty<double>()), "signal is empty"),
            (() => Signal.Spectrogram(s_sine, new() { Segment = 2000 }), "longer than the signal's 1024 samples"),
            (() => Signal.Welch(s_sine, new() { Channels = 3 }), "3 channels of equal length"),
            (() => Signal.Welch(s_sine, new() { SampleRate = double.NaN }), "sample rate"),
            (
                () => Signal.Welch(s_sine, new() { Window = Window.FromWeights([1, 1]), Segment = 4 }),
                "2 weights, but the segment has 4"),
            (() => Signal.Welch(s_sine, new() { Window = Window.FromWeights([0, 0]) }), "all zero"),
            (() => Signal.Stft(s_sine, new() { Window = Window.FromWeights([1, -1]) }), "sum to zero"),
            (() => Signal.Coherence(s_sine, s_sine.AsSpan(1)), "must hold 1024 values"),
            (
                () => Signal.Convolve(new float[2, 5], new float[3, 3], new() { Mode = ConvolutionMode.Valid }),
                "along every axis"),
            (() => Signal.Resample(s_sine, 0), "resampled signal is empty"),
            (() => Signal.Resample(s_sine, int.MaxValue), "the most is 536870912"),
            (() => SignalPlan.ForDouble.Periodogram(1L << 40), "1 to 268435456 samples"),
            (() => SignalPlan.ForDouble.Stft(long.MaxValue), "at most"),
            (() => SignalPlan.ForComplex.Hilbert(8), "real samples"),
            (() => Window.Tukey(2), "alpha"),
            (() => Window.Kaiser(double.NaN), "beta"),
            (() => Window.Gaussian(0), "deviation"),
            (() => Window.FromWeights([double.PositiveInfinity]), "finite"),
            (() => plan.Run(s_sine.AsSpan(1), new double[129]), "whole channels of 1024 values"),
            (() => plan.Run(s_sine, new double[128]), "must hold 129 values"),
            (() => plan.Run(s_sine, s_sine.AsSpan(0, 129)), "overlap"),
        ];
        Assert.All(invalidCalls, invalid =>
            Assert.Contains(invalid.Cause, Assert.ThrowsAny<ArgumentException>(invalid.Call).Message));
    }
}
