using WarpFft.Tool.Data;

namespace WarpFft.Tests.Tool;

/// <summary>The <c>fft</c>, <c>ifft</c>, <c>dct</c> and <c>dst</c> commands.</summary>
public class TransformCommandTests : ToolTest
{
    [Fact]
    public void WithNoOutputFileTheResultIsCsv() => Assert.Equal(
        "bin,real,imaginary\n0,9,0\n1,-1,2\n2,-2,0\n",
        RunOk("fft", Npy([4], [5, 7, 9, 15]), "--norm", "forward").Replace(",-0\n", ",0\n"));

    [Theory]
    [InlineData(Target.Cpu, "double", 1e-15)]
    [InlineData(Target.Cpu, "single", 1e-6)]
    [InlineData(Target.Gpu, "double", 1e-15)]
    [InlineData(Target.Gpu, "single", 1e-6)]
    public void FramesOfARecordingRoundTrip(Target target, string precision, double tolerance)
    {
        string path = SharedData.File("audio/voice-note.wav");
        string bins = TempPath("bins.npy");
        string[] flags = ["--device", target.GetDevice().ToString(), "--precision", precision];
        RunOk(["fft", path, "--frame", "1000", "-o", bins, .. flags]);
        RunOk(["ifft", bins, "--length", "1000", "-o", TempPath("back.npy"), .. flags]);
        double[] samples = [.. Load(path).Numbers, .. new double[68000 - 67257]];
        Assert.Equal([68, 501], Load(bins).Shape);
        double error = new Oracle(1000).Error(Kind.Real64, isInverse: false, samples, Load(bins).Numbers);
        Assert.InRange(error, 0, tolerance);
        AssertClose(samples, Load(TempPath("back.npy")).Numbers, tolerance);
        Assert.Contains("--length (1000 or 1001)", RunError("ifft", bins));
    }

    [Fact]
    public void EachRowIsPaddedToWholeFrames() => AssertClose(
        [3, 0, -1, 0, 3, 0, 3, 0, 9, 0, -1, 0, 6, 0, 6, 0],
        Numbers(Json("fft", Npy([2, 3], [1, 2, 3, 4, 5, 6]), "--frame", "2")["values"]));

    [Fact]
    public void TheInverseOfRealValuesIsComplex()
    {
        RunOk("ifft", Npy([2, 2], [6, 2, 1, 1]), "-o", TempPath("out.npy"));
        NumericArray result = Load(TempPath("out.npy"));
        Assert.True(result.IsComplex);
        Assert.Equal([4, 0, 2, 0, 1, 0, 0, 0], result.Numbers);
    }

    [Theory]
    [InlineData("bins.npy", 5, 7, 9, 15)]
    [InlineData("bins.csv", 5, 7, 9, 15)]
    [InlineData("bins.npy", 1, 0, 0, 0)]
    [InlineData("bins.npy", 3, 3, 3, 3)]
    [InlineData("bins.npy", 1, -2, 4, -3)]
    public void AHalfSpectrumNeedsItsLength(string name, params int[] values)
    {
        double[] samples = Array.ConvertAll(values, value => (double)value);
        RunOk("fft", Npy([4], samples), "-o", TempPath(name));
        Assert.Matches(@"--length \(4 or 5\).*--complex", RunError("ifft", TempPath(name)));
        AssertClose(samples, Numbers(Json("ifft", TempPath(name), "--length", "4")["values"]));
        Assert.Equal(6, Numbers(Json("ifft", TempPath(name), "--complex")["values"]).Length);
    }

    [Fact]
    public void IfftOfFftRoundTripsOrAsksForAFlag()
    {
        var random = new Random(16);
        for (int trial = 0; trial < 60; trial++)
        {
            int[] shape = [random.Next(1, 4), random.Next(1, 5), random.Next(3, 12)];
            double[] real = Fingerprint.Noise(shape[0] * shape[1] * shape[2], trial);
            string[] dims = ["--dims", $"{random.Next(1, 4)}"];
            string bins = TempPath("bins.npy");
            RunOk(["fft", Npy(shape, real), "-o", bins, .. dims]);
            Assert.Contains("--complex", RunError(["ifft", bins, .. dims]));

            // The full spectrum of a real signal has a real bin 0 too, and still needs no flag.
            double[] complex = trial % 2 == 0
                ? Fingerprint.Noise(2 * real.Length, trial)
                : [.. real.SelectMany(value => new[] { value, 0 })];
            RunOk(["fft", Npy(shape, complex, isComplex: true), "-o", bins, .. dims]);
            AssertClose(complex, Numbers(Json(["ifft", bins, .. dims])["values"]));
        }
    }

    [Fact]
    public void DimsTransformsTheLastAxesOfEachItem()
    {
        string bins = TempPath("bins.npy");
        RunOk("fft", Npy([2, 2, 2], [1, 2, 3, 5, 1, 1, 1, 1]), "--dims", "2", "-o", bins);
        Assert.Equal([11, 0, -3, 0, -5, 0, 1, 0, 4, 0, 0, 0, 0, 0, 0, 0], Load(bins).Numbers);
        Assert.Equal([1, 2, 3, 5, 1, 1, 1, 1], Numbers(Json("ifft", bins, "--dims", "2", "--length", "2")["values"]));
    }

    /// <summary>The expected values are SciPy's.</summary>
    [Theory]
    [InlineData(new[] { 14.0, -5.196152422706632, 1.0 }, "dct")]
    [InlineData(new[] { 3.9142135623730954, -2.121320343559643, 1.085786437626905 }, "dct --type 1 --norm ortho")]
    [InlineData(new[] { 1.4106836025229588, -0.33333333333333326, 0.25598306414370764 }, "dst --inverse")]
    public void CosineAndSineTransformsTakeATypeAndANorm(double[] expected, string command) =>
        AssertClose(expected, Numbers(Json([.. command.Split(' '), Npy([3], [1, 2, 4])])["values"]), 1e-15);

    /// <summary>The expected values are those of SciPy's dctn.</summary>
    [Fact]
    public void CosineTransformsTakeSeveralAxes() => AssertClose(
        [96.0, -31.176914536239792, 6.0, -28.2842712474619, 7.348469228349534, -1.414213562373095],
        Numbers(Json("dct", Npy([2, 3], [1, 2, 4, 3, 5, 9]), "--dims", "2")["values"]),
        1e-15);
}
