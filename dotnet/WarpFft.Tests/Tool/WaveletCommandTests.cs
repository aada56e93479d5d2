using System.Text.Json.Nodes;

namespace WarpFft.Tests.Tool;

/// <summary>The <c>dwt</c> and <c>denoise</c> commands. The expected values are PyWavelets'.</summary>
public class WaveletCommandTests : ToolTest
{
    private const string Samples = "3\n7\n1\n1\n-2\n5\n4\n6\n2\n";

    [Theory]
    [MemberData(nameof(Targets.Devices), MemberType = typeof(Targets))]
    public void CoefficientsAreInTheOrderOfWavedec(Target target)
    {
        string[] flags =
            ["--wavelet", "DB2", "--mode", "periodization", "--levels", "2", "--device", $"{target.GetDevice()}"];
        JsonNode json = Json(["dwt", Text(Samples), .. flags]);
        double[] expected =
        [
            7.477563509461, 2.714423788647, 7.582531754731, 2.514342088719, 3.014342088719, -0.424038105677,
            4.441400563792, 0.672431604126, 2.569608079644, 2.509548911213, -1.00060100335,
        ];
        AssertClose(expected, Numbers(json["values"]));
        Assert.Equal(
            ["cA2 0", "cD2 3", "cD1 6"], json["bands"]!.AsArray().Select(band => $"{band!["name"]} {band["start"]}"));
    }

    [Fact]
    public void AnImageHasThreeDetailsAndACsvNamesEachBand()
    {
        AssertClose(
            [6.5, -3.5, -2.5, 1.5],
            Numbers(Json("dwt", Text("1 2\n3 7\n"), "--wavelet", "haar", "--dims", "2")["values"]));
        Assert.StartsWith(
            "band,index,value\ncA1,0,7.07", RunOk("dwt", Text(Samples), "--wavelet", "haar", "--levels", "1"));
    }

    [Theory]
    [InlineData(new[] { 4.414213562373, 5.585786437627, 1, 1, -0.585786437627, 3.585786437627, 5, 5, 2 })]
    [InlineData(new[] { 3, 7, 1, 1, -2, 5, 5, 5, 2.0 }, "--hard")]
    public void DenoisingThresholdsTheDetails(double[] expected, params string[] flags)
    {
        JsonNode json =
            Json(["denoise", Text(Samples), "--wavelet", "haar", "--levels", "1", "--threshold", "2", .. flags]);
        AssertClose(expected, Numbers(json["values"]));
    }

    [Theory]
    [InlineData(12, 300, 1)]
    [InlineData(1, 300, 5)]
    [InlineData(60, 300, 3)]
    public void DenoisingAnImageReportsTheLevelsThatItUsed(int rows, int columns, int levels)
    {
        var random = new Random(8);
        string image = Npy([rows, columns], [.. Enumerable.Range(0, rows * columns).Select(_ => random.NextDouble())]);
        JsonNode byDefault = Json("denoise", image, "--dims", "2");
        JsonNode asked = Json("denoise", image, "--dims", "2", "--levels", $"{levels}");
        Assert.Equal((levels, "[]"), ((int)byDefault["levels"]!, byDefault["warnings"]!.ToJsonString()));
        Assert.Equal(Numbers(asked["values"]), Numbers(byDefault["values"]));
    }
}
