using System.Runtime.InteropServices;
using System.Text.Json.Nodes;
using System.Xml.Linq;
using WarpFft.Tests.Audio;
using WarpFft.Tool.Data;

namespace WarpFft.Tests.Tool;

/// <summary>
/// <c>mel</c>, <c>mfcc</c> and <c>resample</c> must give the results of the library's one calls, which other tests hold
/// to each preset's reference and to SciPy.
/// </summary>
public class AudioCommandTests : ToolTest
{
    public static TheoryData<string, string> Presets => new()
    {
        { "mel", "librosa" },
        { "mel", "whisper" },
        { "mel", "torchaudio" },
        { "mel", "kaldi" },
        { "mfcc", "librosa" },
        { "mfcc", "torchaudio" },
        { "mfcc", "kaldi" },
    };

    [Theory]
    [MemberData(nameof(Presets))]
    public void EachPresetGivesFramesByFeatures(string command, string preset)
    {
        AssertFeatures(command, preset, length: 4001, "double", 1e-12);
        AssertFeatures(command, preset, length: 400, "single", 1e-5);
    }

    /// <summary>The signal has several blocks, and two of Whisper's clips.</summary>
    [Theory]
    [Trait("Slow", "yes")]
    [MemberData(nameof(Presets))]
    public void ALongRecordingGivesTheFeaturesOfOneCall(string command, string preset) =>
        AssertFeatures(command, preset, length: 600_001, "double", 1e-12);

    [Fact]
    public void StereoIsMixedAndResampledForWhisperAndTheReportSaysSo()
    {
        double[] samples = Fingerprint.Noise(2 * 4410, 1);
        string[] command =
        [
            "mel", RawDoubles(samples), "--raw", "f64", "--channels", "2", "--rate", "44100", "--preset", "whisper",
            "--mels", "128",
        ];
        MelOptions options = MelOptions.Whisper(16_000, mels: 128);
        options.Layout = MelLayout.FramesByFeatures;
        double[] Expected(Func<double[], double> mix) =>
            Signal.MelSpectrogram(Signal.ResamplePoly([.. samples.Chunk(2).Select(mix)], 160, 441), options).Values;

        JsonNode json = Json(command);
        AssertClose(Expected(pair => pair.Average()), Numbers(json["values"]));
        Assert.Matches("mixed to mono(?s:.*)from 44100 Hz to 16000 Hz", json["warnings"]!.ToString());
        AssertClose(Expected(pair => pair[1]), Numbers(Json([.. command, "--column", "2"])["values"]));
    }

    [Fact]
    public void AVoiceNoteGivesTheFeaturesOfTransformers()
    {
        AudioCase reference = AudioCase.All.First(each => each is { IsVoice: true, Preset: "whisper" });
        string plot = TempPath("mel.svg");
        string voice = SharedData.File("audio/voice-note.wav");
        RunOk("mel", voice, "--preset", "whisper", "-o", TempPath("mel.npy"), "--plot", plot);
        double[] frames = Load(TempPath("mel.npy")).Numbers;
        double[] melsByFrames = frames.Transpose(rows: 3000);
        Fingerprint.Verify(reference.Values, melsByFrames, 1e-5, "features");
        Assert.Contains("Mel filter (0 to 8000 Hz)", XDocument.Load(plot).Root!.Value);
    }

    [Fact]
    public void AnArrayOfShortsHasTheFeaturesOfItsRecording()
    {
        short[] pcm = Array.ConvertAll(Fingerprint.Noise(800, 1), number => (short)(30_000 * number));
        byte[] header = [.. "{'descr':'<i2','fortran_order':False,'shape':(800,)} \n"u8];
        byte[] samples = [.. MemoryMarshal.AsBytes(pcm.AsSpan())];
        File.WriteAllBytes(
            TempPath("pcm.npy"), [0x93, .. "NUMPY"u8, 1, 0, (byte)header.Length, 0, .. header, .. samples]);
        File.WriteAllBytes(TempPath("pcm.s16"), samples);
        string[] flags = ["--rate", "16000", "--preset", "kaldi", "--mels", "40", "--coefficients", "40"];
        Assert.Equal(
            Numbers(Json(["mfcc", TempPath("pcm.s16"), .. flags])["values"]),
            Numbers(Json(["mfcc", TempPath("pcm.npy"), .. flags])["values"]));
    }

    [Fact]
    public void AMissingSampleSpoilsOnlyItsFrames()
    {
        double[] samples = Fingerprint.Noise(8000, 1);
        samples[0] = double.NaN;
        double[] values = Numbers(Json("mfcc", Npy([8000], samples), "--rate", "16000")["values"]);
        Assert.Equal([0, 1, 2], values.Index().Where(each => double.IsNaN(each.Item)).Select(
            each => each.Index / 20).Distinct());
    }

    [Fact]
    public void FeaturesInCsvHaveTheFramesTimesAndReadBack()
    {
        string input = Npy([800], Fingerprint.Noise(800, 1));
        string[] command = ["mfcc", input, "--rate", "16000", "--preset", "kaldi", "--coefficients", "5"];
        RunOk([.. command, "-o", TempPath("mfcc.csv")]);
        string[] lines = File.ReadAllLines(TempPath("mfcc.csv"));
        Assert.Equal("time (s),index,value", lines[0]);
        Assert.StartsWith("0.0225,0,", lines[6]);
        NumericArray table = Load(TempPath("mfcc.csv"));
        Assert.Equal([3, 5], table.Shape);
        Assert.Equal(Numbers(Json(command)["values"]), table.Numbers);
    }

    [Theory]
    [InlineData("48000", "16000", 1, 3, 1001)]
    [InlineData("44100", "48000", 160, 147, 1001)]
    [InlineData("0.3", "12.5", 125, 3, 7)]
    [InlineData("1", "0.142857", 1, 7, 50)]
    [InlineData("8000", "8000", 1, 1, 1)]
    public void EachChannelIsResampled(string rate, string newRate, int up, int down, int length) =>
        AssertResampled(rate, newRate, up, down, length);

    [Fact]
    [Trait("Slow", "yes")]
    public void ALongRecordingIsResampledAcrossItsBlocks() => AssertResampled("44100", "48000", 160, 147, 600_001);

    [Fact]
    public void AResampledWavHasTheNewRate()
    {
        RunOk("resample", Npy([90], new double[90]), "--rate", "48000", "--to", "16000", "-o", TempPath("out.wav"));
        SignalArray result = Open(File.ReadAllBytes(TempPath("out.wav")));
        Assert.Equal((30, 16_000), (result.Length, result.Time!.Rate));
    }

    [Theory]
    [InlineData("mel", 1, "Give --rate")]
    [InlineData("mel --rate 16000 --preset kaldi", 1, "A frame has 400 samples, but the signal has only 10")]
    [InlineData("mel --rate 16000.5 --preset kaldi", 1, "a whole number of samples")]
    [InlineData("mel --rate 16000 --mels 2000", 1, "from 1 to 1024")]
    [InlineData("mfcc --rate 16000 --coefficients 129", 1, "from 1 to 128")]
    [InlineData("mfcc --rate 16000 --preset whisper", 2, "librosa")]
    [InlineData("resample --to 100", 1, "Give --rate")]
    [InlineData("resample --rate 100", 2, "--to")]
    [InlineData("resample --rate 100 --to 0", 2, "--to")]
    [InlineData("resample --rate 1000001 --to 1000000", 1, "400,000. The rate 1000001 would do")]
    [InlineData("resample --rate 0.5 --to 1e300", 1, "400,000")]
    public void ABadRequestIsRefusedAndWritesNothing(string arguments, int exitCode, string cause)
    {
        (int exit, _, string messages) =
            Run([.. arguments.Split(' '), Npy([10], new double[10]), "-o", TempPath("out.npy")]);
        Assert.Contains(cause, messages);
        Assert.Equal(exitCode, exit);
        Assert.False(File.Exists(TempPath("out.npy")));
    }

    /// <summary>The signal fades by 120 dB, so that the limit on the dynamic range matters.</summary>
    private void AssertFeatures(string command, string preset, int length, string precision, double tolerance)
    {
        const int Rate = 16_000;
        double[] samples =
            [.. Fingerprint.Noise(length, 1).Select((x, index) => x * Math.Pow(1e-6, (double)index / length))];
        var testCase = new AudioCase("", "", 1, false, []) { Preset = preset, Rate = Rate };
        MelOptions options = testCase.GetMelOptions(Device.Cpu);
        options.Layout = MelLayout.FramesByFeatures;
        MelFeatures<double> expected =
            command == "mel" ? Signal.MelSpectrogram(samples, options) : Signal.Mfcc(samples, options);
        string[] flags = ["--rate", $"{Rate}", "--preset", preset, "--precision", precision, "-o", TempPath("out.npy")];
        RunOk([command, Npy([length], samples), .. flags]);
        NumericArray result = Load(TempPath("out.npy"));
        Assert.Equal([expected.Values.Length / expected.FeatureCount, expected.FeatureCount], result.Shape);
        AssertClose(expected.Values, result.Numbers, tolerance);
    }

    /// <summary>Resamples two complex channels, whose four parts are as many real channels for the one call.</summary>
    private void AssertResampled(string rate, string newRate, int up, int down, int length)
    {
        double[] samples = Fingerprint.Noise(4 * length, 1);
        string input = Npy([length, 2], samples, isComplex: true);
        RunOk("resample", input, "--axis", "0", "--rate", rate, "--to", newRate, "-o", TempPath("out.npy"));
        AssertClose(
            Signal.ResamplePoly(samples, up, down, new SignalOptions { Channels = 4, IsInterleaved = true }),
            Load(TempPath("out.npy")).Numbers);
    }
}
