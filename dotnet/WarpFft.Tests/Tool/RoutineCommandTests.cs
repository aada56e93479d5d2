using System.Text;
using System.Text.Json.Nodes;
using WarpFft.Tool.Data;

namespace WarpFft.Tests.Tool;

/// <summary><c>dwt</c> and <c>denoise</c>, with PyWavelets' values, and <c>solve</c>.</summary>
public class RoutineCommandTests : ToolTest
{
    private const string Samples = "3\n7\n1\n1\n-2\n5\n4\n6\n2\n", Banner = "%%MatrixMarket matrix ";

    /// <summary>Each is a matrix and its product with (1, 2).</summary>
    public static TheoryData<string, string> Systems => new()
    {
        { $"{Banner}array real general\n% by columns\n2 2\n0\n4\n2\n1\n", "4\n6\n" },
        { $"{Banner}array real symmetric\n2 2\n1\n3\n5.0D-1\n", "7,4\n" },
        { $"{Banner}coordinate integer general\r\n\r\n2 2 3\r\n1 2 2\r\n2 1 4\r\n2 2 1\r\n", $"{Banner}array real general\n2 1\n4\n6\n" },
        { $"{Banner}coordinate real symmetric\n2 2 2\n2 1 3\n2 2 1\n", "b\n6\n5\n" },
        { $"{Banner}Coordinate Pattern Skew-Symmetric\n2 2 1\n2 1\n", "-2\n1\n" },
        { "x;y\n0,5;2\n4;1\n", "4.5\n6\n" },
    };

    [Theory]
    [MemberData(nameof(Targets.Devices), MemberType = typeof(Targets))]
    public void CoefficientsAreInWavedecsOrder(Target target)
    {
        JsonNode json = Json("dwt", Text(Samples), "--wavelet", "DB2", "--mode", "periodization", "--levels", "2", "--device", $"{target.GetDevice()}");
        Assert.InRange(Rig.Distance([7.477563509461, 2.714423788647, 7.582531754731, 2.514342088719, 3.014342088719, -0.424038105677, 4.441400563792, 0.672431604126, 2.569608079644, 2.509548911213, -1.00060100335], Numbers(json["values"])), 0, 1e-12);
        Assert.Equal(["cA2 0", "cD2 3", "cD1 6"], json["bands"]!.AsArray().Select(band => $"{band!["name"]} {band["start"]}"));
        Assert.InRange(Rig.Distance([6.5, -3.5, -2.5, 1.5], Numbers(Json("dwt", Text("1 2\n3 7\n"), "--wavelet", "haar", "--dims", "2")["values"])), 0, 1e-12);
        Assert.StartsWith("band,index,value\ncA1,0,7.07", Results("dwt", Text(Samples), "--wavelet", "haar", "--levels", "1"));
    }

    [Theory]
    [InlineData(new[] { 4.414213562373, 5.585786437627, 1, 1, -0.585786437627, 3.585786437627, 5, 5, 2 })]
    [InlineData(new[] { 3, 7, 1, 1, -2, 5, 5, 5, 2.0 }, "--hard")]
    public void DenoisingThresholdsTheDetails(double[] expected, params string[] flags) =>
        Assert.InRange(Rig.Distance(expected, Numbers(Json(["denoise", Text(Samples), "--wavelet", "haar", "--levels", "1", "--threshold", "2", .. flags])["values"])), 0, 1e-12);

    [Fact]
    public void AnUnknownWaveletListsNearNames() => Assert.Contains("sym4", Refusal("dwt", Text(Samples), "--wavelet", "sim4"));

    [Theory]
    [MemberData(nameof(Systems))]
    public void EveryFormOfMatrixSolves(string matrix, string side) => Assert.Equal([1, 2], Numbers(Json("solve", Text(matrix, "a.mtx"), Text(side))["values"]));

    [Theory]
    [MemberData(nameof(Targets.Devices), MemberType = typeof(Targets))]
    public void APublishedMatrixSolvesAndItsResidualIsPrinted(Target target)
    {
        string path = SharedData.File("mtx/west0067.mtx"), side = Npy([67], [.. Load(path).Numbers.Chunk(67).Select(row => row.Sum())]);
        JsonNode json = Json("solve", path, side, "--device", $"{target.GetDevice()}");
        Assert.All(Numbers(json["values"]), value => Assert.Equal(1, value, 1e-12));
        Assert.InRange((double)json["backwardError"]!, double.Epsilon, 67 * Math.ScaleB(1, -53));
        Assert.Matches(@"residual \|A X - B\|: \S+E-1\d", Run("solve", path, side).Messages);
    }

    [Fact]
    public void ASingularSystemOfABatchIsNamedAndTheRestAreSolved()
    {
        JsonNode json = Json("solve", Npy([3, 1, 2], [2, 6, 0, 1, 4, 2]));
        Assert.Equal([3, double.NaN, 0.5], Numbers(json["values"]));
        Assert.Equal("""[{"index":1,"status":"singular"}]""", json["failures"]!.ToJsonString());
    }

    [Theory]
    [InlineData("1 2\n2 4\n", "is singular")]
    [InlineData("1 2 3\n4 5 6\n", "A is 2 x 3 and B is 2 x 1")]
    [InlineData("1 0 0\n0 1 0\n0 0 1\n", "A is 3 x 3 and B is 2 x 1")]
    [InlineData($"{Banner}coordinate complex general\n1 1 1\n1 1 1 0\n", "real, integer or pattern")]
    [InlineData($"{Banner}coordinate real general\n2 2 9\n1 1 1\n", "promises 9 entries, and 1 are present")]
    [InlineData($"{Banner}coordinate real general\n2 2 1\n3 1 1\n", "Line 3 has 3 where")]
    [InlineData($"{Banner}array real general\n20000 20000\n1\n", "promises 400000000 entries")]
    public void WhatCannotBeSolvedSaysWhy(string matrix, string cause) => Assert.Contains(cause, Refusal("solve", Text(matrix, "a.mtx"), Text("1\n2\n")));

    [Theory]
    [MemberData(nameof(Systems))]
    public void ADamagedMatrixIsSolvedOrRefusedAndNothingElse(string matrix, string side)
    {
        string path = Text(side);
        Assert.All(Mutations.Of(Encoding.UTF8.GetBytes(matrix), new Random(9), 400), damaged =>
            Assert.DoesNotMatch(Mutations.Leaks, Pipe(damaged, "solve", "-", path).Messages));
    }
}
