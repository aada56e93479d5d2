using System.Text.Json.Nodes;
using WarpFft.Tests.Images;
using WarpFft.Tool.Data;

namespace WarpFft.Tests.Tool;

/// <summary>The image commands must give the library's results, which other tests hold to scikit-image's.</summary>
public class ImageCommandTests : ToolTest
{
    private static readonly ImageShape s_shape = new(21, 30);
    private static readonly double[] s_scene = ReferenceTests.Pixels(21 * 30, 1);

    private string Scene => Npy([21, 30], s_scene);

    [Fact]
    public void OneImageHasAShiftAndAStackIsAligned()
    {
        double[] frames =
            Imaging.Shift([.. s_scene, .. s_scene, .. s_scene], s_shape, [new(3, -5), new(0, 0), new(-1, 2)]);
        string moved = Npy([21, 30], Imaging.Shift(s_scene, s_shape, [new(1.25, -4)]));
        Assert.Equal([-1.25, 4], Numbers(Json("register", Scene, moved, "--upsample", "4")["shift"]));
        Assert.StartsWith(
            "rows,columns,confidence\n-1,4,0.9", RunOk("register", Scene, moved, "--normalization", "none"));

        frames[s_scene.Length] = double.NaN;
        JsonNode json = Json("register", Scene, Npy([3, 21, 30], frames), "-o", TempPath("aligned.tif"));
        Assert.Equal([-3, 5, double.NaN, double.NaN, 1, -2], Numbers(json["shifts"]));
        Assert.Contains("NaN", json["warnings"]!.ToString());
        NumericArray aligned = Load(TempPath("aligned.tif"));
        Assert.Equal([3, 21, 30], aligned.Shape);
        AssertClose([.. s_scene, .. s_scene], [.. aligned.Numbers[..630], .. aligned.Numbers[^630..]]);
    }

    [Fact]
    public void ATemplateHasABestPlaceAndAMapOfScores()
    {
        double[] template = [.. s_scene.Chunk(30).Skip(7).Take(4).SelectMany(row => row.Skip(11).Take(5))];
        JsonNode json = Json("match", Scene, Npy([4, 5], template), "-o", TempPath("scores.npy"));
        Assert.Equal((7, 11), ((int)json["row"]!, (int)json["column"]!));
        Assert.Equal(1, (double)json["score"]!, 1e-12);
        AssertClose(Imaging.MatchTemplate(s_scene, s_shape, template, new(4, 5)), Load(TempPath("scores.npy")).Numbers);
        Assert.Matches(
            "^frame,row,column,score\n0,7,11,.*\n1,7,11,",
            RunOk("match", Npy([2, 21, 30], [.. s_scene, .. s_scene]), Npy([4, 5], template), "--precision", "single"));
    }

    [Theory]
    [InlineData(new[] { 6 })]
    [InlineData(new[] { 2, 3 })]
    [InlineData(new[] { 2, 3, 1 })]
    public void ThePatternsAxesAreTheLastOfTheInput(int[] dimensions)
    {
        int[] all = [3, 7, 30];
        double[] pattern = [1, 2, 3, 4, 5, 6];
        var shape = new ImageShape(all[^dimensions.Length..]);
        string[] files = [Npy(all, s_scene), Npy(dimensions, pattern)];
        AssertClose(
            Imaging.RichardsonLucy(s_scene, shape, pattern, new(dimensions), iterations: 3),
            Numbers(Json(["deconvolve", .. files, "--iterations", "3"])["values"]));
        var options = new ConvolutionOptions { Channels = s_scene.Length / shape.PixelCount };
        AssertClose(
            Signal.Correlate(s_scene, shape, pattern, new(dimensions), options),
            Numbers(Json(["convolve", .. files, "--correlate"])["values"]));
    }

    [Fact]
    public void ADeconvolvedTableKeepsItsTimesAndItsName()
    {
        string table = Csv("time (s),counts", 20, row => $"{5 + (row / 10.0)},{row % 7}");
        Assert.StartsWith("time (s),counts\n5,", RunOk("deconvolve", table, Text("1\n2\n1\n", "psf.csv")));
    }

    [Fact]
    public void APngKeepsBytesAndStretchesOtherRangesAndATiffKeepsEveryValue()
    {
        NumericArray Save(double gain, string name, out string warnings)
        {
            string filter = Npy([2, 1], [gain, 0]);
            warnings = Json("convolve", Scene, filter, "--mode", "same", "-o", TempPath(name))["warnings"]!.ToString();
            return Load(TempPath(name));
        }

        Assert.Equal(s_scene, Save(1, "same.png", out string warnings).Numbers);
        Assert.Equal("[]", warnings);
        Assert.Equal(s_scene.Select(pixel => 257 * (255 - pixel)), Save(-2, "negative.png", out warnings).Numbers);
        Assert.Contains("black is -510", warnings);
        Assert.Equal(s_scene.Select(pixel => 10 * pixel), Save(10, "deep.png", out _).Numbers);
        Assert.Equal(255, Save(1.02, "ringing.png", out warnings).Numbers.Max());
        Assert.Contains("clips", warnings);
        NumericArray huge = Save(-1e100, "huge.tif", out _);
        Assert.Equal([21, 30], huge.Shape);
        AssertClose([.. s_scene.Select(pixel => -1e100 * pixel)], huge.Numbers);
    }

    [Theory]
    [InlineData("register", new[] { 21, 30 }, new[] { 30, 21 }, "out.tif", "21 x 30 and the moved one is 30 x 21")]
    [InlineData("match", new[] { 21, 30 }, new[] { 22, 2 }, "out.tif", "no larger")]
    [InlineData("match", new[] { 21, 30 }, new[] { 1, 1 }, "out.tif", "flat")]
    [InlineData("deconvolve", new[] { 21, 30 }, new[] { 2, 2, 2 }, "out.tif", "no more axes than")]
    [InlineData("deconvolve", new[] { 3, 7, 30 }, new[] { 2, 2 }, "out.png", "Write .tif")]
    [InlineData("convolve", new[] { 630 }, new[] { 2 }, "out.png", "2 or 3 axes")]
    public void ABadRequestIsRefusedAndWritesNothing(
        string command, int[] first, int[] second, string output, string cause)
    {
        string pattern = Npy(second, s_scene[..second.Aggregate((a, b) => a * b)]);
        Assert.Contains(cause, RunError(command, Npy(first, s_scene), pattern, "-o", TempPath(output)));
        Assert.False(File.Exists(TempPath(output)));
    }
}
