using System.Text.Json.Nodes;
using WarpFft.Tool.Data;

namespace WarpFft.Tests.Tool;

/// <summary>The <c>--axis</c> and <c>--column</c> flags, and the axis that a command takes without them.</summary>
public class AxisTests : ToolTest
{
    private const int Length = 800;

    /// <summary>Samples x channels, with sines of 1/8 and 1/4 cycle per sample.</summary>
    private static readonly double[] s_stereo =
        [.. Enumerable.Range(0, Length).SelectMany(n => new[] { double.SinPi(n / 4.0), double.SinPi(n / 2.0) })];

    [Theory]
    [InlineData("fft")]
    [InlineData("ifft")]
    [InlineData("dct")]
    [InlineData("dst")]
    [InlineData("dwt")]
    [InlineData("denoise")]
    [InlineData("convolve")]
    public void ATallArrayNeedsAnAxisAndKeepsItsLayout(string command)
    {
        string[] rest = command == "convolve" ? [Npy([3], [1, 2, 4])] : [];
        string tall = Npy([Length, 2], s_stereo);
        Assert.Matches("--axis 0.*--axis -1", RunError([command, tall, .. rest]));
        Assert.Equal(Length, (int)Json([command, tall, .. rest, "--axis", "-1"])["shape"]![0]!);

        JsonNode rows = Json([command, Npy([2, Length], Transpose(s_stereo, Length, 2)), .. rest]);
        double[] expected = Transpose(Numbers(rows["values"]), 2, (int)rows["shape"]![1]!);
        foreach (string flags in new[] { "--axis 0", "--axis -2", "--column all" })
        {
            JsonNode columns = Json([command, tall, .. rest, .. flags.Split(' ')]);
            Assert.Equal(Numbers(rows["shape"]).Reverse(), Numbers(columns["shape"]));
            AssertClose(expected, Numbers(columns["values"]));
        }
    }

    [Theory]
    [InlineData(200, 2, 0)]
    [InlineData(201, 2, 1)]
    [InlineData(801, 8, 1)]
    [InlineData(1000, 9, 0)]
    public void OnlyALongFirstAxisWithAShortLastAxisIsAmbiguous(int rows, int columns, int exit) =>
        Assert.Equal(exit, Run("fft", Npy([rows, columns], new double[rows * columns])).Exit);

    /// <summary>The expected values are the defining sum of the DFT.</summary>
    [Fact]
    public void AnyAxisIsTransformedAndTheShapeIsKept()
    {
        var random = new Random(4);
        for (int trial = 0; trial < 60; trial++)
        {
            int[] shape = [.. Enumerable.Range(0, random.Next(1, 5)).Select(_ => random.Next(1, 6))];
            int axis = random.Next(shape.Length);
            int length = shape[axis];
            int stride = shape[(axis + 1)..].Aggregate(1, (product, size) => product * size);
            double[] numbers = Fingerprint.Noise(shape.Aggregate(2, (product, size) => product * size), trial);
            IEnumerable<double> GetBin(int index)
            {
                int bin = index / stride % length;
                Complex sum = 0;
                for (int n = 0; n < length; n++)
                {
                    int source = 2 * (index + ((n - bin) * stride));
                    sum += new Complex(numbers[source], numbers[source + 1])
                        * Complex.FromPolarCoordinates(1, -Math.Tau * n * bin / length);
                }

                return [sum.Real, sum.Imaginary];
            }

            string given = $"{(trial % 2 == 0 ? axis : axis - shape.Length)}";
            RunOk("fft", Npy(shape, numbers, isComplex: true), "--axis", given, "-o", TempPath("out.npy"));
            NumericArray result = Load(TempPath("out.npy"));
            Assert.Equal(shape, result.Shape);
            AssertClose([.. Enumerable.Range(0, result.Count).SelectMany(GetBin)], result.Numbers);
        }
    }

    /// <summary>The expected values are those of <c>numpy.fft.rfftn(x, axes=(0, 1))</c>.</summary>
    [Fact]
    public void AxisNamesTheLastOfSeveralTransformedAxes() => AssertClose(
        [11, 0, 4, 0, -3, 0, 0, 0, -5, 0, 0, 0, 1, 0, 0, 0],
        Numbers(Json("fft", Npy([2, 2, 2], [1, 1, 2, 1, 3, 1, 5, 1]), "--dims", "2", "--axis", "1")["values"]));

    [Fact]
    public void FramesReplaceTheAxisThatTheyAreCutFrom() => Assert.Equal(
        [8, 51, 2], Numbers(Json("fft", Npy([Length, 2], s_stereo), "--frame", "100", "--axis", "0")["shape"]));

    [Theory]
    [InlineData("spectrum")]
    [InlineData("psd")]
    [InlineData("spectrogram")]
    public void ASpectrumUsesTheLongAxisAsTime(string command)
    {
        double[] Analyze(params string[] arguments)
        {
            RunOk([command, .. arguments, "-o", TempPath("out.npy")]);
            return Load(TempPath("out.npy")).Numbers;
        }

        double[] channels = Transpose(s_stereo, Length, 2);
        double[] first = Analyze(Npy([Length], channels[..Length]));
        double[] second = Analyze(Npy([Length], channels[Length..]));
        string table = Csv("a,b", Length, n => $"{s_stereo[2 * n]},{s_stereo[(2 * n) + 1]}");
        foreach (string path in new[] { Npy([Length, 2], s_stereo), Npy([2, Length], channels), table })
        {
            AssertClose(first, Analyze(path));
            AssertClose(second, Analyze(path, "--column", "2"));
            AssertClose([.. first, .. second], Analyze(path, "--column", "ALL"));
            RunOk(command, path, "--column", "all", "-o", TempPath("out.csv"));
            AssertClose([.. first, .. second], Load(TempPath("out.csv")).Numbers);
        }

        Assert.Equal(2, (int)Json(command, Npy([Length, 2], s_stereo), "--axis", "1")["samples"]!);
    }

    [Fact]
    public void EveryColumnGetsItsOwnPeaksAndItsOwnLine()
    {
        string path = Csv("time (s),left,right", Length, n => $"{n / 800.0},{s_stereo[2 * n]},{s_stereo[(2 * n) + 1]}");
        Assert.Equal(
            ["left 100", "right 200"],
            Json("spectrum", path, "--column", "all")["channels"]!.AsArray()
                .Select(channel => $"{channel!["name"]} {(double)channel["peaks"]![0]!["frequency"]!:G9}"));
        string text = RunOk("spectrum", path, "--column", "all", "--plot", TempPath("plot.svg"));
        Assert.Matches(@"(?s)^left:.* 100\.0 Hz.*right:.* 200\.0 Hz", text);
        Assert.Matches("(?s)>left<.*>right<", File.ReadAllText(TempPath("plot.svg")));
    }

    [Fact]
    public void AFilteredTableKeepsAllItsColumns()
    {
        string path = Csv("time (s),left (V),right (V)", 8, n => $"{2 + (n / 4.0)},{n * n % 5},{n % 3}");
        RunOk("convolve", path, Npy([1], [2]), "--column", "all", "-o", TempPath("out.csv"));
        Assert.Equal("time (s),left (V),right (V)", File.ReadLines(TempPath("out.csv")).First());
        SignalArray result = Open(File.ReadAllBytes(TempPath("out.csv")), new() { AllColumns = true });
        Assert.Equal((2, 4), (result.Time!.Start, result.Time.Rate));
        AssertClose([0, 2, 8, 8, 2, 0, 2, 8, 0, 2, 4, 0, 2, 4, 0, 2], result.ToArray().Numbers);
    }

    [Fact]
    public void ATallArrayIsWrittenAsTheChannelsOfAWav()
    {
        RunOk(
            "convolve",
            Npy([Length, 2], s_stereo),
            Npy([1], [1]),
            "--axis",
            "0",
            "--rate",
            "8000",
            "-o",
            TempPath("out.wav"));
        Assert.Equal([2, Length], Load(TempPath("out.wav")).Shape);
        AssertClose(Transpose(s_stereo, Length, 2), Load(TempPath("out.wav")).Numbers, 1e-7);
        Assert.Contains("across its 2 channels", RunError("fft", TempPath("out.wav"), "--axis", "0"));
    }

    [Theory]
    [InlineData(0, 1)]
    [InlineData(1, 2)]
    [InlineData(2, 3)]
    [InlineData(3, 1)]
    public void TheDefaultChannelIsTheFirstThatVaries(int constantChannels, int expected)
    {
        // Each channel that varies does so later than the next one, and past the first block of the scan.
        double[] samples = new double[3 * 100_000];
        for (int channel = constantChannels; channel < 3; channel++)
        {
            samples[(3 * (99_999 - (30_000 * channel))) + channel] = 1;
        }

        Assert.Equal(expected, (int)Json("psd", RawDoubles(samples), "--raw", "f64", "--channels", "3")["column"]!);
    }

    [Fact]
    public void ATableOfNumbersHasNumPysAxes()
    {
        string path = Text("1 2\n7 4\n");
        AssertClose([8, 0, 6, 0, -6, 0, -2, 0], Numbers(Json("fft", path, "--axis", "0")["values"]));
        AssertClose([3, 0, -1, 0, 11, 0, 3, 0], Numbers(Json("fft", path, "--axis", "1")["values"]));
    }

    /// <summary>Transposes a matrix whose elements are one or more numbers each.</summary>
    private static double[] Transpose(double[] numbers, int rows, int columns)
    {
        double[][] elements = [.. numbers.Chunk(numbers.Length / rows / columns)];
        double[] GetElement(int index) => elements[(index % rows * columns) + (index / rows)];
        return [.. Enumerable.Range(0, elements.Length).SelectMany(GetElement)];
    }
}
