using System.Text.Json.Nodes;
using WarpFft.Tool.Data;

namespace WarpFft.Tests.Tool;

/// <summary>The command must give the library's results, which other tests hold to SciPy's.</summary>
public class FilterCommandTests : ToolTest
{
    private const double Rate = 8000;

    private static readonly Dictionary<string, IirFilter> s_filters = new()
    {
        ["--lowpass 500"] = FilterDesign.Butterworth(FilterBand.LowPass(500, Rate), order: 4),
        ["--highpass 500 --order 3"] = FilterDesign.Butterworth(FilterBand.HighPass(500, Rate), order: 3),
        ["--bandpass 300:900"] = FilterDesign.Butterworth(FilterBand.BandPass(300, 900, Rate), order: 4),
        ["--bandstop 300:900 --order 2"] = FilterDesign.Butterworth(FilterBand.BandStop(300, 900, Rate), order: 2),
        ["--notch 50"] = FilterDesign.Notch(50, Rate, quality: 30),
    };

    public static TheoryData<string> Flags => [.. s_filters.Keys];

    [Theory]
    [MemberData(nameof(Flags))]
    public void EachFlagRunsItsFilterDownTheColumns(string flags)
    {
        double[] samples = Fingerprint.Noise(2 * 100, 1);
        var options = new IirOptions { Channels = 2, IsInterleaved = true };
        string[] command = ["filter", Npy([100, 2], samples), "--axis", "0", "--rate", "8000", .. flags.Split(' ')];
        Assert.Equal(s_filters[flags].Apply(samples, options), Numbers(Json(command)["values"]));
        AssertClose(
            s_filters[flags].ApplyZeroPhase(samples, options), Numbers(Json([.. command, "--zero-phase"])["values"]));
    }

    [Fact]
    [Trait("Slow", "yes")]
    public void ALongComplexRecordingIsFilteredAcrossItsBlocks()
    {
        double[] samples = Fingerprint.Noise(2 * 1_100_001, 1);
        string[] flags = ["--raw", "cf64", "--rate", "8000", "--lowpass", "500", "-o", TempPath("out.npy")];
        RunOk(["filter", RawDoubles(samples), .. flags]);
        NumericArray result = Load(TempPath("out.npy"));
        double[] expected =
            s_filters["--lowpass 500"].Apply(samples, new IirOptions { Channels = 2, IsInterleaved = true });
        Assert.True(result.IsComplex && expected.AsSpan().SequenceEqual(result.Numbers));

        RunOk(["filter", RawDoubles(samples), .. flags, "--zero-phase"]);
        AssertClose(
            s_filters["--lowpass 500"].ApplyZeroPhase(samples, new IirOptions { Channels = 2, IsInterleaved = true }),
            Load(TempPath("out.npy")).Numbers);
    }

    [Fact]
    public void ATableKeepsItsTimesAndItsColumnsName()
    {
        string table = Csv("time (s),level", 200, row => $"{5 + (row / 100.0)},7");
        JsonNode json = Json("filter", table, "--lowpass", "10", "--zero-phase");
        Assert.Equal((5, "level", "cpu"), ((double)json["firstTime"]!, (string?)json["name"], (string?)json["device"]));
        AssertClose([.. Enumerable.Repeat(7.0, 200)], Numbers(json["values"]));
    }

    [Theory]
    [InlineData("--lowpass 100", 1, "Give --rate")]
    [InlineData("--rate 200 --lowpass 100", 1, "below the Nyquist frequency of 100")]
    [InlineData("--rate 8000 --lowpass 100 --order 40", 1, "from 1 to 32")]
    [InlineData("--rate 8000 --lowpass 100 --zero-phase", 1, "at least 16, but has 10")]
    [InlineData("--rate 8000 --bandpass 900:300", 2, "the lower first")]
    [InlineData("--rate 8000", 2, "exactly one of")]
    [InlineData("--rate 8000 --lowpass 100 --highpass 10", 2, "exactly one of")]
    [InlineData("--rate 8000 --notch 50 --order 2", 2, "always has order 2")]
    public void ABadFilterIsRefusedAndWritesNothing(string flags, int exitCode, string cause)
    {
        (int exit, _, string messages) =
            Run(["filter", Npy([10], new double[10]), "-o", TempPath("out.npy"), .. flags.Split(' ')]);
        Assert.Equal(exitCode, exit);
        Assert.Contains(cause, messages);
        Assert.False(File.Exists(TempPath("out.npy")));
    }
}
