using System.Globalization;
using WarpFft.Tests.Signals;
using WarpFft.Tool.Data;

namespace WarpFft.Tests.Tool;

/// <summary>The <c>psd</c>, <c>spectrogram</c> and <c>convolve</c> commands.</summary>
public class SignalCommandTests : ToolTest
{
    public static MatrixTheoryData<Target, string> Precisions => new([Target.Cpu, Target.Gpu], ["double", "single"]);

    [Theory]
    [MemberData(nameof(Precisions))]
    public void TheOutputFilesMatchSciPy(Target target, string precision)
    {
        string output = TempPath("result.npy");
        string[] common =
            ["--device", target.GetDevice().IsGpu ? "gpu" : "cpu", "--precision", precision, "-o", output];
        IEnumerable<SciPyCase> spectra = SciPyCase.All
            .Where(testCase => testCase.Operation is "welch" or "power" or "decibels" or "magnitude")
            .Where(testCase => testCase is { Channels: 1, Length: < 20_000, Symmetric: false })
            .Where(testCase => testCase.Window?[0].GetString() != "own");
        IEnumerable<SciPyCase> filters = SciPyCase.All
            .Where(testCase => testCase is { Operation: "convolve" or "correlate", Length: 100 or 41 or 4 });
        Assert.True(spectra.Count() > 4 && filters.Count() > 4);
        foreach (SciPyCase testCase in spectra.Concat(filters))
        {
            string[] arguments =
                testCase.Filter.Length > 0 ? GetFilterArguments(testCase) : GetSpectrumArguments(testCase);
            RunOk([.. arguments, .. common]);
            Fingerprint.Verify(testCase.Values, Load(output).Numbers, precision == "double" ? 1e-12 : 1e-5, "the file");
        }
    }

    [Fact]
    public void ASpectrogramIsFramesByBinsAndItsTableHasBothAxes()
    {
        string flags = "--segment 4 --overlap 0 --window Boxcar --rate 4 --scaling spectrum --mode magnitude";
        string[] arguments = ["spectrogram", Npy([8], [1, 1, 1, 1, 2, -2, 2, -2]), .. flags.Split(' ')];
        Assert.Equal(
            "time,frequency,magnitude\n0.5,0,0\n0.5,1,0\n0.5,2,0\n1.5,0,0\n1.5,1,0\n1.5,2,2\n", RunOk(arguments));
        Assert.Equal([2, 3], Numbers(Json(arguments)["shape"]));
    }

    [Fact]
    public void EachChannelOfAWavFilterTakesItsOwnChannel()
    {
        string stereo = SharedData.File("wav/test-8000Hz-le-2ch-1byteu.wav");
        RunOk("convolve", stereo, stereo, "-o", TempPath("both.npy"));
        double[] right = Load(stereo).Row(1).Numbers;
        NumericArray result = Load(TempPath("both.npy"));
        Assert.Equal([2, 1599], result.Shape);
        Assert.Equal(Enumerable.Range(0, 800).Sum(n => right[n] * right[799 - n]), result.Row(1).Numbers[799], 1e-10);
    }

    [Fact]
    public void AFilterWithMoreAxesThanTheSignalIsRejected() =>
        Assert.Contains("does not fit", RunError("convolve", Npy([8], new double[8]), Npy([2, 2], new double[4])));

    private static string[] Flag(string name, object? value) =>
        value is null ? [] : [name, Convert.ToString(value, CultureInfo.InvariantCulture)!];

    private string[] GetFilterArguments(SciPyCase testCase) =>
    [
        "convolve",
        Noise(
            testCase.Rows is int rows
                ? [testCase.Channels, rows, testCase.Length]
                : [testCase.Channels, testCase.Length],
            testCase.Complex,
            1),
        Noise(testCase.Filter, testCase.Complex, 3),
        .. Flag("--mode", testCase.Mode),
        .. Flag("--correlate", testCase.Operation == "correlate"),
    ];

    private string[] GetSpectrumArguments(SciPyCase testCase) =>
    [
        testCase.Operation == "welch" ? "psd" : "spectrogram",
        Noise([testCase.Length], testCase.Complex, 1),
        .. Flag("--mode", testCase.Operation == "welch" ? null : testCase.Operation),
        .. Flag("--segment", testCase.Segment),
        .. Flag("--overlap", testCase.Overlap),
        .. Flag("--nfft", testCase.Transform),
        .. Flag("--rate", testCase.Rate),
        .. Flag("--scaling", testCase.Scaling),
        .. Flag("--detrend", testCase.Detrend == false ? "none" : null),
        .. Flag("--window", testCase.Window is null ? null : string.Join(':', testCase.Window)),
    ];

    private string Noise(int[] shape, bool isComplex, int seed)
    {
        int count = shape.Aggregate(isComplex ? 2 : 1, (product, size) => product * size);
        return Npy(shape, Fingerprint.Noise(count, seed), isComplex);
    }
}
