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
    public void TheFilesHoldWhatSciPyGives(Target target, string precision)
    {
        string output = Scratch("result.npy");
        string[] common =
            ["--device", target.GetDevice().IsGpu ? "gpu" : "cpu", "--precision", precision, "-o", output];
        IEnumerable<SciPyCase> spectra = SciPyCase.All
            .Where(each => each.Operation is "welch" or "power" or "decibels" or "magnitude")
            .Where(each => each is { Channels: 1, Length: < 20_000, Symmetric: false })
            .Where(each => each.Window?[0].GetString() != "own");
        IEnumerable<SciPyCase> filters = SciPyCase.All
            .Where(each => each is { Operation: "convolve" or "correlate", Length: 100 or 41 or 4 });
        Assert.True(spectra.Count() > 4 && filters.Count() > 4);
        foreach (SciPyCase each in spectra.Concat(filters))
        {
            Results([.. each.Filter.Length > 0 ? GetFilterArguments(each) : GetSpectrumArguments(each), .. common]);
            Fingerprint.Verify(each.Values, Load(output).Numbers, precision == "double" ? 1e-12 : 1e-5, "the file");
        }
    }

    [Fact]
    public void ASpectrogramIsFramesByBinsAndItsTableHasBothAxes()
    {
        string flags = "--segment 4 --overlap 0 --window Boxcar --rate 4 --scaling spectrum --mode magnitude";
        string[] arguments = ["spectrogram", Npy([8], [1, 1, 1, 1, 2, -2, 2, -2]), .. flags.Split(' ')];
        Assert.Equal(
            "time,frequency,magnitude\n0.5,0,0\n0.5,1,0\n0.5,2,0\n1.5,0,0\n1.5,1,0\n1.5,2,2\n", Results(arguments));
        Assert.Equal([2, 3], Numbers(Json(arguments)["shape"]));
    }

    [Fact]
    public void EachChannelOfAWavFilterTakesItsOwnChannel()
    {
        string stereo = SharedData.File("wav/test-8000Hz-le-2ch-1byteu.wav");
        Results("convolve", stereo, stereo, "-o", Scratch("both.npy"));
        double[] right = Load(stereo).Row(1).Numbers;
        NumericArray result = Load(Scratch("both.npy"));
        Assert.Equal([2, 1599], result.Shape);
        Assert.Equal(Enumerable.Range(0, 800).Sum(n => right[n] * right[799 - n]), result.Row(1).Numbers[799], 1e-10);
    }

    [Fact]
    public void AFilterWithMoreAxesThanTheSignalIsRefused() =>
        Assert.Contains("does not fit", Refusal("convolve", Npy([8], new double[8]), Npy([2, 2], new double[4])));

    private static string[] Flag(string name, object? value) =>
        value is null ? [] : [name, Convert.ToString(value, CultureInfo.InvariantCulture)!];

    private string[] GetFilterArguments(SciPyCase each) =>
    [
        "convolve",
        Noise(
            each.Rows is int rows ? [each.Channels, rows, each.Length] : [each.Channels, each.Length], each.Complex, 1),
        Noise(each.Filter, each.Complex, 3),
        .. Flag("--mode", each.Mode),
        .. Flag("--correlate", each.Operation == "correlate"),
    ];

    private string[] GetSpectrumArguments(SciPyCase each) =>
    [
        each.Operation == "welch" ? "psd" : "spectrogram",
        Noise([each.Length], each.Complex, 1),
        .. Flag("--mode", each.Operation == "welch" ? null : each.Operation),
        .. Flag("--segment", each.Segment),
        .. Flag("--overlap", each.Overlap),
        .. Flag("--nfft", each.Transform),
        .. Flag("--rate", each.Rate),
        .. Flag("--scaling", each.Scaling),
        .. Flag("--detrend", each.Detrend == false ? "none" : null),
        .. Flag("--window", each.Window is null ? null : string.Join(':', each.Window)),
    ];

    private string Noise(int[] shape, bool isComplex, int seed)
    {
        int count = shape.Aggregate(isComplex ? 2 : 1, (product, size) => product * size);
        return Npy(shape, Fingerprint.Noise(count, seed), isComplex);
    }
}
