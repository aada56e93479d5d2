using System.Text.Json.Nodes;
using System.Xml.Linq;

namespace WarpFft.Tests.Tool;

/// <summary>Peaks, plots, JSON and WAV files, and users' text in them.</summary>
public class OutputTests : ToolTest
{
    private static readonly string[] s_computing = ["spectrum", "psd", "spectrogram", "convolve", "fft", "ifft", "dct", "dst", "dwt", "denoise", "solve"];

    [Theory]
    [InlineData(100.3, false)]
    [InlineData(57.55, false)]
    [InlineData(-311.41, true)]
    public void AToneBetweenBinsReadsItsFrequencyAndAmplitude(double frequency, bool isComplex)
    {
        double[] tone = [.. Enumerable.Range(0, 1000).SelectMany(n =>
            new[] { 3 * Math.Cos((Math.Tau * frequency * n / 1000) + 1), 3 * Math.Sin((Math.Tau * frequency * n / 1000) + 1) }.Take(isComplex ? 2 : 1))];
        JsonNode peak = Json("spectrum", Npy([1000], tone, isComplex), "--rate", "1000")["peaks"]![0]!;
        Assert.Equal(frequency, (double)peak["frequency"]!, 0.002);
        Assert.Equal(3, (double)peak["sineAmplitude"]!, 0.02);
    }

    [Fact]
    public void TheTerminalGetsATableAndAChart()
    {
        string text = Results("spectrum", Tone("level"));
        Assert.Matches(@"Frequency +Amplitude.*\r?\n +125\.0 Hz +2 +2 +8 ms", text);
        Assert.Matches(@" 0 dB \| +:", text);
    }

    [Theory]
    [InlineData("spectrum", "Frequency (Hz)", "Amplitude (mV)")]
    [InlineData("psd", "Frequency (Hz)", "Power spectral density (mV²/Hz)")]
    [InlineData("spectrogram", "Time (ms)", "Frequency (Hz)", "Level (dB re 1 mV²/Hz)")]
    [InlineData("dwt", "Time (ms)", "cA6 (mV)", "cD1 (mV)")]
    [InlineData("denoise", "Time (ms)", "Denoised (mV)")]
    public void APlotHasLabelledAxes(string command, params string[] labels)
    {
        Results(command, Tone("level (mV)"), "--plot", Scratch("plot.svg"));
        Assert.Subset(Texts(Scratch("plot.svg")).ToHashSet(), labels.ToHashSet());
        Assert.All(["7\n7\n7\n7\n", "3\n", "1e-300\n-1e-300\n0\n"], flat => Results(command, Text(flat), "--plot", Scratch("plot.svg")));
    }

    [Theory]
    [InlineData("=1+1", "'=1+1")]
    [InlineData("@SUM(A1)x", "'@SUM(A1)x")]
    [InlineData("a;=1+1", "a;=1+1")]
    [InlineData("<script>alert</script>", "<script>alert</script>")]
    [InlineData("[red]a&b_{c}[/]x", "[red]a&b_{c}[/]x")]
    [InlineData("\u001b[2Jx\u202E", @"\x1b[2Jx\u202e")]
    public void AColumnsNameStaysText(string name, string cell)
    {
        (int exit, string results, string messages) = Run("denoise", Tone($"\"{name}\""), "--plot", Scratch("plot.svg"), "-o", Scratch("out.csv"));
        string shown = cell.TrimStart('\''), header = File.ReadLines(Scratch("out.csv")).First();
        Assert.Equal((0, ""), (exit, results));
        Assert.Equal(cell[0] == '\'' || cell.Contains(';') ? $"time (s),\"{cell}\"" : $"time (s),{cell}", header);
        Assert.Contains($"'{shown}'", messages);
        Assert.Contains(Texts(Scratch("plot.svg")), text => text.Replace("\u2060", "").Contains(shown));
        Assert.DoesNotContain(XDocument.Load(Scratch("plot.svg")).Descendants(), element => element.Name.LocalName == "script");
    }

    [Fact]
    public void EveryCommandThatComputesReadsStandardInputAndGivesJson() => Assert.All(s_computing, command =>
    {
        string path = command == "solve" ? Text("0,2,4\n4,1,14\n") : Tone("level");
        string[] rest = command == "convolve" ? [Npy([2], [1, 1]), "--json"] : ["--json"];
        (int exit, string results, _) = Pipe(File.ReadAllBytes(path), [command, "-", .. rest]);
        Assert.Equal((0, Results([command, path, .. rest])), (exit, results));

        JsonNode printed = JsonNode.Parse(results)!, saved = JsonNode.Parse(Results([command, path, .. rest, "-o", Scratch("out.npy")]))!;
        Assert.Equal((Scratch("out.npy"), null), ((string?)saved["output"], saved["values"]));
        Assert.Equal(Load(Scratch("out.npy")).Shape, saved["shape"]!.AsArray().Select(size => (int)size!));
        Assert.Equal(command == "spectrum" ? [double.NaN] : Load(Scratch("out.npy")).Numbers, Numbers(printed["values"]));
    });

    [Fact]
    public void JsonHasNullForWhatIsNotFiniteAndDoctorHasItToo()
    {
        JsonNode json = Json("fft", Npy([2], [1, double.NaN]));
        Assert.Null(json["values"]![0]![0]);
        Assert.Contains("Sample 2 is NaN", (string?)json["warnings"]![0]);
        Assert.True((bool)Json("doctor")["tests"]![0]!["passed"]!);
    }

    [Fact]
    public void TheExampleInEachHelpWorks() => Assert.All([.. s_computing, "devices", "doctor"], command =>
    {
        File.Copy(Tone("CH1"), Scratch("scope.csv"), overwrite: true);
        File.Copy(Npy([513], new double[513]), Scratch("bins.npy"), overwrite: true);
        Results("convolve", Text(string.Concat(Enumerable.Repeat("1\n-1\n", 1000))), Text("1\n2\n", "taps.csv"), "--rate", "8000", "-o", Scratch("take.wav"));
        Text("abcdefgh", "radio.iq");
        Text("%%MatrixMarket matrix array real general\n1 1\n2\n", "a.mtx");
        Text("4\n", "b.csv");
        string[] example = Results(command, "--help").Split("Example:")[1].Trim().Split(' ');
        Assert.Equal(["warpfft", command], example[..2]);
        Results([.. example[1..].Select(word => Path.GetExtension(word) is [_, >= 'a', ..] ? Scratch(word) : word)]);
    });

    /// <summary>The bytes are those of <c>scipy.io.wavfile.write</c>.</summary>
    [Fact]
    public void AWavIsWrittenAsSciPyWritesIt()
    {
        Results("convolve", Npy([2, 2], [1, 0.5, -1, 2]), Npy([1], [1]), "--rate", "8000", "-o", Scratch("out.wav"));
        Assert.Equal("524946464200000057415645666d74201200000003000200401f000000fa000008002000000066616374040000000200000064617461100000000000803f000080bf0000003f00000040", Convert.ToHexStringLower(File.ReadAllBytes(Scratch("out.wav"))));
    }

    [Fact]
    public void AFailureAfterTheResultLeavesEveryFileAsItWas()
    {
        string table = Text("kept", "out.csv"), sound = Text("kept", "out.wav"), input = Tone("level");
        Assert.Contains("does not exist", Refusal("psd", input, "-o", table, "--plot", Scratch("absent/plot.svg")));
        Assert.Contains("Give --rate", Refusal("denoise", Npy([2], [1, 2]), "-o", sound));
        Assert.Equal(("kept", "kept", 4), (File.ReadAllText(table), File.ReadAllText(sound), Directory.GetFiles(Scratch("")).Length));
    }

    private static IEnumerable<string> Texts(string path) => XDocument.Load(path).Descendants().Where(element => element.Name.LocalName == "text").Select(element => element.Value);

    private string Tone(string name) => Text($"time (s),{name}\n{string.Concat(Enumerable.Range(0, 512).Select(n => $"{n / 1000.0},{2 * double.SinPi(n / 4.0)}\n"))}");
}
