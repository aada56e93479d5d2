using System.Text.Json.Nodes;
using WarpFft.Tool.Data;

namespace WarpFft.Tests.Tool;

public class CommandTests : ToolTest
{
    [Theory]
    [InlineData("double")]
    [InlineData("Single")]
    public void TheSungNotePeaksAtBin302(string precision)
    {
        string path = SharedData.File("audio/voice-note.wav");
        Assert.Contains("215.5", Results("spectrum", path, "--precision", precision).Split('\n')[1]);
        JsonNode json = JsonNode.Parse(Results("spectrum", path, "--json", "--precision", precision))!;
        Assert.Equal((67257, 48000), ((int)json["samples"]!, (int)json["rate"]!));
        Assert.Equal(302, (int)json["peaks"]![0]!["bin"]!);
        Assert.Equal(302 * 48000.0 / 67257, (double)json["peaks"]![0]!["frequency"]!, 0.05);
    }

    [Fact]
    public void SinesReadTheirAmplitudesAndTheMeanIsRemoved()
    {
        double[] table = [.. Enumerable.Range(0, 100).SelectMany(n => new[] { 0.1, 50 + (10 * double.SinPi(n * 0.14)) + (3 * double.CosPi(n)) })];
        string path = Npy([100, 2], table), output = Scratch("spectrum.CSV");
        Assert.Equal([(70, 10), (500, 3)], Peaks(path, "--column", "2", "--rate", "1000", "-o", output));
        Assert.Equal(["frequency,amplitude", "0,0"], File.ReadLines(output).Take(2));
        Assert.Empty(Peaks(path));
    }

    [Fact]
    public void AComplexSignalKeepsTheSignOfItsFrequency() =>
        Assert.Equal([(-0.25, 2)], Peaks(Npy([4], [2, 0, 0, -2, -2, 0, 0, 2], isComplex: true)));

    [Fact]
    public void WithNoOutputFileTheResultIsCsv() =>
        Assert.Equal("bin,real,imaginary\n0,9,0\n1,-1,2\n2,-2,0\n", Results("fft", Npy([4], [5, 7, 9, 15]), "--norm", "forward").Replace(",-0\n", ",0\n"));

    [Theory]
    [InlineData(Target.Cpu, "double", 1e-15)]
    [InlineData(Target.Cpu, "single", 1e-6)]
    [InlineData(Target.Gpu, "double", 1e-15)]
    [InlineData(Target.Gpu, "single", 1e-6)]
    public void FramesOfARecordingComeBackFromTheirSpectra(Target target, string precision, double tolerance)
    {
        string path = SharedData.File("audio/voice-note.wav"), bins = Scratch("bins.npy"), back = Scratch("back.npy");
        string[] flags = ["--device", target.GetDevice().ToString(), "--precision", precision];
        Results(["fft", path, "--frame", "1000", "-o", bins, .. flags]);
        Results(["ifft", bins, "--length", "1000", "-o", back, .. flags]);
        double[] samples = [.. Load(path).Numbers, .. new double[68000 - 67257]];
        Assert.Equal([68, 501], Load(bins).Shape);
        Assert.InRange(new Oracle(1000).Error(Kind.Real64, false, samples, Load(bins).Numbers), 0, tolerance);
        Assert.InRange(Rig.Distance(samples, Load(back).Numbers), 0, tolerance);
    }

    [Fact]
    public void WithNoLengthTheInverseIsComplex()
    {
        string output = Scratch("out.npy");
        Results("ifft", Npy([2, 2], [6, 2, 1, 1]), "-o", output);
        NumericArray result = Load(output);
        Assert.True(result.IsComplex);
        Assert.Equal([4, 0, 2, 0, 1, 0, 0, 0], result.Numbers);
    }

    [Fact]
    public void DimsTransformsTheLastAxesOfEachItem()
    {
        string bins = Scratch("bins.npy"), back = Scratch("back.npy");
        Results("fft", Npy([2, 2, 2], [1, 2, 3, 5, 1, 1, 1, 1]), "--dims", "2", "-o", bins);
        Results("ifft", bins, "--dims", "2", "--length", "2", "-o", back);
        Assert.Equal([11, 0, -3, 0, -5, 0, 1, 0, 4, 0, 0, 0, 0, 0, 0, 0], Load(bins).Numbers);
        Assert.Equal([1, 2, 3, 5, 1, 1, 1, 1], Load(back).Numbers);
    }

    /// <summary>The values are SciPy's.</summary>
    [Theory]
    [InlineData(new[] { 14.0, -5.196152422706632, 1.0 }, "dct")]
    [InlineData(new[] { 3.9142135623730954, -2.121320343559643, 1.085786437626905 }, "dct", "--type", "1", "--norm", "ortho")]
    [InlineData(new[] { 1.4106836025229588, -0.33333333333333326, 0.25598306414370764 }, "dst", "--inverse")]
    public void CosinesAndSinesTakeATypeAndANorm(double[] expected, params string[] arguments)
    {
        string output = Scratch("out.npy");
        Results([.. arguments, Npy([3], [1, 2, 4]), "-o", output]);
        Assert.InRange(Rig.Distance(expected, Load(output).Numbers), 0, 1e-15);
    }

    /// <summary>The values are those of SciPy's dctn.</summary>
    [Fact]
    public void CosinesTakeSeveralAxes()
    {
        string output = Scratch("out.npy");
        Results("dct", Npy([2, 3], [1, 2, 4, 3, 5, 9]), "--dims", "2", "-o", output);
        Assert.InRange(Rig.Distance([96.0, -31.176914536239792, 6.0, -28.2842712474619, 7.348469228349534, -1.414213562373095], Load(output).Numbers), 0, 1e-15);
    }

    [Theory]
    [InlineData(1, "--dims 2 needs as many dimensions", "dst", "--dims", "2")]
    [InlineData(2, "--type takes", "dct", "--type", "5")]
    [InlineData(1, "--dims 2 needs as many dimensions", "fft", "--dims", "2")]
    [InlineData(2, "--device takes", "fft", "--device", "tpu")]
    [InlineData(2, "--precision takes", "fft", "--precision", "half")]
    [InlineData(2, "--norm takes", "ifft", "--norm", "1")]
    [InlineData(2, "--frame takes", "fft", "--frame", "0")]
    [InlineData(2, "--length takes", "ifft", "--length", "-8")]
    [InlineData(2, "--rate takes", "spectrum", "--rate", "44,1")]
    [InlineData(2, "--rate takes", "spectrum", "--rate", "NaN")]
    [InlineData(2, "--bogus", "fft", "--bogus")]
    [InlineData(1, "GPU 99 is not available", "fft", "--device", "gpu:99")]
    [InlineData(1, "come from 6 or 7 samples", "ifft", "--length", "8")]
    [InlineData(1, "the limit is", "fft", "--frame", "2000000000")]
    [InlineData(1, @"no column '\x1b[2J'", "spectrum", "--column", "\u001b[2J")]
    public void AFailedRunSaysWhyAndLeavesTheOldOutput(int exit, string cause, params string[] arguments)
    {
        string output = Scratch("kept.csv");
        File.WriteAllText(output, "kept");
        (int actual, string results, string messages) = Run([.. arguments, Npy([4], [5, 7, 9, 15]), "-o", output]);
        Assert.Equal((exit, "", "kept"), (actual, results, File.ReadAllText(output)));
        Assert.Contains(cause, messages);
    }

    [Fact]
    public void WrongPathsAndCommandsAreNamed()
    {
        string input = Npy([1], [1]);
        Assert.Equal((2, 2, 2), (Run().Exit, Run("fft").Exit, Run("fft", input, "-o", "out.txt").Exit));
        Assert.Contains("absent.wav", Run("fft", Scratch("absent.wav")).Messages);
        Assert.Contains("does not exist", Run("fft", input, "-o", Scratch("absent/out.npy")).Messages);
        Assert.Contains("spectrum", Results("--help"));
    }

    [Fact]
    public void DevicesAndDoctorCoverEveryDevice()
    {
        JsonNode json = JsonNode.Parse(Results("devices", "--json"))!;
        Assert.Equal(Device.Gpus.Select(gpu => gpu.Info.Uuid), json["gpus"]!.AsArray().Select(gpu => (string?)gpu!["uuid"]));
        Assert.Equal(Device.Cpu.Info.Name, (string?)json["cpu"]!["name"]);
        string devices = Results("devices"), doctor = Results("doctor");
        Assert.All(Device.Gpus.Append(Device.Cpu), device =>
        {
            Assert.Contains(device.Info.Name, devices);
            Assert.Contains($"Self-test on {device}: passed", doctor);
        });
    }

    private static IEnumerable<(double, double)> Peaks(params string[] arguments) =>
        JsonNode.Parse(Results(["spectrum", "--json", .. arguments]))!["peaks"]!.AsArray()
            .Select(peak => ((double)peak!["frequency"]!, Math.Round((double)peak["amplitude"]!, 9)));
}
