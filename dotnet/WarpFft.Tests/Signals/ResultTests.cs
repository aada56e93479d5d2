namespace WarpFft.Tests.Signals;

/// <summary><c>Shift</c> and <c>ToDecibels</c> on spectra and spectrograms.</summary>
public class ResultTests
{
    private const int Rate = 1000;

    [Theory]
    [InlineData(10)]
    [InlineData(5)]
    public void ShiftKeepsEachChannelAndFrameWithItsFrequencies(int segment)
    {
        var options = new SpectralOptions
        {
            SampleRate = Rate,
            Channels = 2,
            Segment = segment,
            Overlap = 0,
            Window = Window.Rectangular,
        };
        Complex[] carriers = [.. Carrier(200, 3 * segment), .. Carrier(-400, 3 * segment)];
        Spectrum<double> spectrum = Signal.Welch(carriers, options).Shift();
        Spectrogram<double> spectrogram = Signal.Spectrogram(carriers, options).Shift();
        Assert.Equal(Fft.Shift(Fft.FftFreq(segment, 1.0 / Rate)), spectrum.Frequencies);
        Assert.Equal(spectrum.Frequencies, spectrogram.Frequencies);
        Assert.All([(0, 200), (1, -400)], ((int Channel, int Frequency) carrier) =>
        {
            Assert.Equal(carrier.Frequency, Peak(spectrum.Frequencies, spectrum.GetChannel(carrier.Channel)), 1e-9);
            Assert.Equal(
                carrier.Frequency, Peak(spectrogram.Frequencies, spectrogram.GetFrame(2, carrier.Channel)), 1e-9);
        });
        Assert.Equal(spectrum.Values, spectrum.Shift().Values);
    }

    [Fact]
    public void ShiftOnlyCopiesAOneSidedSpectrum()
    {
        Spectrum<double> spectrum = Signal.Welch(Fingerprint.Noise(100, 1));
        Spectrum<double> shifted = spectrum.Shift();
        Assert.Equal(spectrum.Frequencies, shifted.Frequencies);
        Assert.Equal(spectrum.Values, shifted.Values);
        Assert.NotSame(spectrum.Values, shifted.Values);
    }

    /// <summary>A carrier of amplitude 10 is at 20 dB, whether it is measured as an amplitude or as a power.</summary>
    [Fact]
    public void ToDecibelsDistinguishesAmplitudesFromPowers()
    {
        static SpectralOptions Options(SpectrogramMode mode = SpectrogramMode.Power) =>
            new()
            {
                SampleRate = Rate,
                Segment = 10,
                Window = Window.Rectangular,
                Scaling = SpectralScaling.Spectrum,
                Mode = mode,
            };
        Complex[] carrier = [.. Carrier(200, 10).Select(value => 10 * value)];
        ComplexF[] single = [.. carrier.Select(value => new ComplexF((float)value.Real, (float)value.Imaginary))];
        double[] levels =
        [
            Signal.AmplitudeSpectrum(carrier, Options()).ToDecibels().Values[2],
            Signal.Periodogram(single, Options()).ToDecibels().Values[2],
            Signal.Welch(carrier, Options(SpectrogramMode.Decibels)).Shift().ToDecibels().Values[7],
            Signal.CrossSpectralDensity(carrier, carrier, Options()).ToDecibels().Values[2],
            Signal.CrossSpectralDensity(single, single, Options()).ToDecibels().Values[2],
            Signal.ComplexSpectrogram(single, Options()).ToDecibels().Values[2],
            Signal.Stft(carrier, Options()).ToDecibels().GetFrame(1)[2],
            .. Enum.GetValues<SpectrogramMode>()
                .Select(mode => Signal.Spectrogram(carrier, Options(mode)).ToDecibels().ToDecibels().Values[2]),
        ];
        Assert.All(levels, level => Assert.Equal(20, level, 1e-5));
    }

    [Fact]
    public void SilenceHasTheSameDecibelFloorInEveryResult()
    {
        var options = new SpectralOptions { Mode = SpectrogramMode.Decibels };
        Assert.Equal(Signal.Spectrogram(new float[8], options).Values, Signal.Welch(new float[8]).ToDecibels().Values);
        Assert.Equal(
            Signal.Spectrogram(new double[8], options).Values[0],
            Signal.Welch(new double[8]).ToDecibels().Values[0],
            1e-9);
    }

    private static IEnumerable<Complex> Carrier(double frequency, int length) =>
        Enumerable.Range(0, length).Select(i => Complex.FromPolarCoordinates(1, Math.Tau * frequency * i / Rate));

    private static double Peak(double[] frequencies, Span<double> values) =>
        frequencies[values.IndexOf(values.ToArray().Max())];
}
