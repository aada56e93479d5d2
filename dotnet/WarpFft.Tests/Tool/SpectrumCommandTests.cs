using System.Text.Json.Nodes;

namespace WarpFft.Tests.Tool;

/// <summary>The peaks of <c>spectrum</c>. The expected values are those of the sines that each test adds up.</summary>
public class SpectrumCommandTests : ToolTest
{
    private const int Length = 1000;

    public static TheoryData<string> Windows =>
    [
        "rectangular", "hann", "hamming", "blackman", "blackmanharris", "flattop", "bartlett", "tukey:0.25", "kaiser:6",
    ];

    [Theory]
    [InlineData("double")]
    [InlineData("Single")]
    public void TheSungNotePeaksAtBin302(string precision)
    {
        string path = SharedData.File("audio/voice-note.wav");
        Assert.Contains("215.5", RunOk("spectrum", path, "--precision", precision).Split('\n')[1]);
        JsonNode json = Json("spectrum", path, "--precision", precision);
        Assert.Equal((67257, 48000), ((int)json["samples"]!, (int)json["rate"]!));
        Assert.Equal(302, (int)json["peaks"]![0]!["bin"]!);
        Assert.Equal(302 * 48000.0 / 67257, (double)json["peaks"]![0]!["frequency"]!, 0.05);
    }

    [Fact]
    public void SineAmplitudesAreMeasuredAndTheMeanIsRemoved()
    {
        string path = Signal(n => 50 + (10 * double.SinPi(n * 0.14)) + (3 * double.CosPi(n)));
        AssertPeaks([(70, 10), (500, 3)], 1e-9, path, "-o", TempPath("spectrum.CSV"));
        Assert.Equal(["frequency,amplitude", "0,0"], File.ReadLines(TempPath("spectrum.CSV")).Take(2));
        AssertPeaks([(0, 50), (70, 10), (500, 3)], 1e-9, path, "--detrend", "none");
        AssertPeaks([], 0, Signal(_ => 0.1));
    }

    [Theory]
    [MemberData(nameof(Windows))]
    public void PeaksAreRankedBySineAmplitudeAndExcludeSideLobes(string window) => AssertPeaks(
        [(140.5, 1), (290, 0.8), (401.25, 0.01)],
        0.02,
        Signal(n => 5 + Sine(140.5, n) + (0.8 * Sine(290, n)) + (0.01 * Sine(401.25, n))),
        "--window",
        window);

    [Theory]
    [MemberData(nameof(Windows))]
    public void TheFrequencyAndAmplitudeOfAnySingleSineAreMeasured(string window)
    {
        var random = new Random(9);
        for (int trial = 0; trial < 20; trial++)
        {
            bool isComplex = trial % 2 == 0;
            double frequency = isComplex ? (random.NextDouble() * 990) - 495 : 50 + (random.NextDouble() * 400);
            double phase = random.NextDouble() * Math.Tau;
            IEnumerable<double> GetSample(int n) => isComplex
                ? [3 * Sine(frequency, n, phase), 3 * Sine(frequency, n, phase - (Math.PI / 2))]
                : [3 * Sine(frequency, n, phase)];
            string path = Npy([Length], [.. Enumerable.Range(0, Length).SelectMany(GetSample)], isComplex);
            AssertPeaks([(frequency, 3)], isComplex ? 1e-4 : 0.006, path, "--window", window);
        }
    }

    [Fact]
    public void TheSideLobesOfABurstAreNotPeaks()
    {
        foreach (int samples in new[] { 100, 333, 500, 800 })
        {
            JsonNode json = Json("spectrum", Signal(n => n < samples ? Sine(200.3, n) : 0), "--rate", $"{Length}");
            Assert.Equal(200.3, (double)Assert.Single(json["peaks"]!.AsArray())!["frequency"]!, 0.5);
        }
    }

    [Fact]
    public void NoiseOnTheSkirtOfASineIsNotAPeak()
    {
        double[] noise = Fingerprint.Noise(Length, 3);
        JsonNode json = Json("spectrum", Signal(n => Sine(200.5, n) + (0.02 * noise[n])), "--rate", $"{Length}");
        Assert.Single(json["peaks"]!.AsArray(), peak => Math.Abs((double)peak!["frequency"]! - 200.5) < 100);
    }

    [Theory]
    [InlineData(200, 203, 0.001)]
    [InlineData(200.5, 215, 0.05)]
    [InlineData(200.5, 204.5, 0.5)]
    public void AWeakSineBesideAStrongOneIsStillListed(double strong, double weak, double amplitude) =>
        AssertPeaks([(strong, 1), (weak, amplitude)], 0.08, Signal(n => Sine(strong, n) + (amplitude * Sine(weak, n))));

    [Fact]
    public void SidebandsAreNotSideLobes()
    {
        string path = Signal(n => Sine(200.5, n) * (1 + (0.2 * Sine(5, n))));
        JsonArray peaks = Json("spectrum", path, "--rate", $"{Length}")["peaks"]!.AsArray();
        Assert.Equal(
            [195.5, 200.5, 205.5], peaks.Select(peak => Math.Round(2 * (double)peak!["frequency"]!) / 2).Order());
    }

    [Fact]
    public void AComplexSignalKeepsTheSignOfItsFrequency() =>
        AssertPeaks([(-250, 2)], 1e-9, Npy([4], [2, 0, 0, -2, -2, 0, 0, 2], isComplex: true));

    [Fact]
    public void TheCarrierOfAnIqRecordingIsKeptAtTheCenter()
    {
        string path = RawDoubles([.. Enumerable.Range(0, 1024).SelectMany(n =>
            new[] { 1 + (0.5 * double.CosPi(n / 4.0)), -0.5 * double.SinPi(n / 4.0) })]);
        AssertPeaks([(0, 1), (-125, 0.5)], 1e-9, path, "--raw", "cf64");
        string[] flags = [path, "--raw", "cf64", "--rate", "1000", "--center", "433.92e6"];
        Assert.Matches(@"433\.9200000\d* MHz +1 +1.*\s+433\.9198750\d* MHz +0\.5", RunOk(["spectrum", .. flags]));
        foreach (string command in new[] { "psd", "spectrogram" })
        {
            JsonNode json = Json([command, .. flags, "--scaling", "spectrum", "--window", "hann"]);
            Assert.Equal(
                (433.92e6, 433.92e6 - 125), (Numbers(json["frequencies"])[0], Numbers(json["frequencies"])[224]));
            Assert.Equal(1, Numbers(json["values"])[0], 1e-12);
            Assert.Equal(0.25, Numbers(json["values"])[224], 1e-12);
        }
    }

    [Fact]
    public void FromAndToSelectTimesOnTheFilesOwnAxis()
    {
        string path =
            Csv("time (s),level", 300, n => $"{10 + (n / 100.0)},{double.SinPi(2 * (5 + (n / 100 * 10)) * n / 100.0)}");
        JsonNode json = Json("spectrum", path, "--from", "11", "--to", "12");
        Assert.Equal(100, (int)json["samples"]!);
        Assert.Equal(15, (double)Assert.Single(json["peaks"]!.AsArray())!["frequency"]!, 1e-6);
        Assert.Equal(
            25, (double)Json("spectrum", path, "--from", "12", "--to", "99")["peaks"]![0]!["frequency"]!, 1e-6);
        Assert.Equal(11.25, (double)Json("spectrogram", path, "--from", "11", "--segment", "50")["firstTime"]!, 1e-9);
        Assert.Contains("runs from 10 to 13 s", RunError("psd", path, "--from", "1"));
        Assert.Contains("runs from 10 to 13 s", RunError("psd", path, "--from", "13"));
    }

    [Fact]
    public void TheTerminalGetsATableAndAChart()
    {
        string[] arguments = ["spectrum", Signal(n => 2 * Sine(125, n)), "--rate", $"{Length}"];
        Assert.Matches(@"Frequency +Amplitude.*\r?\n +125\.0 Hz +2 +2 +8 ms", RunOk(arguments));

        // 125 Hz is 20.8 columns along the linear axis, and 49.7 along the logarithmic one from 1 to 500 Hz.
        Assert.Matches(
            @" 0 dB \| {20}:\r?\n(?s:.*) 60 +110 +160 +210 +260 Hz", RunOk([.. arguments, "--range", "60:260"]));
        Assert.Matches(@" 0 dB \| {49}:\r?\n", RunOk([.. arguments, "--log"]));
    }

    /// <summary>A cosine of amplitude 1, at a rate of <see cref="Length"/> Hz.</summary>
    private static double Sine(double frequency, int n, double phase = 1) =>
        Math.Cos((Math.Tau * frequency * n / Length) + phase);

    /// <summary>The tolerance is in hertz for frequencies, and relative for amplitudes.</summary>
    private static void AssertPeaks(
        (double Frequency, double Amplitude)[] expected, double tolerance, params string[] arguments)
    {
        JsonArray peaks = Json(["spectrum", .. arguments, "--rate", $"{Length}"])["peaks"]!.AsArray();
        Assert.True(expected.Length == peaks.Count, peaks.ToJsonString());
        foreach (((double frequency, double amplitude), JsonNode? peak) in expected.Zip(peaks))
        {
            Assert.Equal(frequency, (double)peak!["frequency"]!, tolerance);
            Assert.Equal(amplitude, (double)peak["sineAmplitude"]!, tolerance * amplitude);
        }
    }

    private string Signal(Func<int, double> getSample) =>
        Npy([Length], [.. Enumerable.Range(0, Length).Select(getSample)]);
}
