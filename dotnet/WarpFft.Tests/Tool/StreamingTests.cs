using System.Runtime.InteropServices;
using WarpFft.Tool.Cli;
using WarpFft.Tool.Data;
using WarpFft.Tool.Formats.Raw;

namespace WarpFft.Tests.Tool;

/// <summary>Raw samples, and recordings longer than a block.</summary>
public class StreamingTests : ToolTest
{
    private const int Length = 1_200_003;

    public static MatrixTheoryData<string, bool> Modes => new(["full", "same", "valid", "circular"], [false, true]);

    [Theory]
    [InlineData("u8", "00c0", false, -1, 0.5)]
    [InlineData("CU8", "00c0", true, -1, 0.5)]
    [InlineData("cs8", "8040", true, -1, 0.5)]
    [InlineData("int16", "00800040", false, -1, 0.5)]
    [InlineData("cs16be", "80004000", true, -1, 0.5)]
    [InlineData("s24le", "000080000040", false, -1, 0.5)]
    [InlineData("complex64", "000040400000003f", true, 3, 0.5)]
    [InlineData("f64be", "40080000000000003fe0000000000000", false, 3, 0.5)]
    public void RawSamplesHaveTheStatedType(string type, string hex, bool isComplex, double first, double second)
    {
        NumericArray samples = Open(Convert.FromHexString(hex), new() { Raw = RawType.Parse(type) }, Assert.Fail).ToArray();
        Assert.Equal(isComplex, samples.IsComplex);
        Assert.Equal([first, second], samples.Numbers);
    }

    [Fact]
    public void RawChannelsAreInterleavedAndASpareByteGetsAWarning()
    {
        (_, string results, string messages) = Pipe([64, 32, 192, 32, 1], "fft", "-", "--raw", "s8", "--channels", "2", "--column", "1");
        Assert.Equal("bin,real,imaginary\n0,0,0\n1,1,0\n", results.Replace(",-0\n", ",0\n"));
        Assert.Contains("last 1 bytes", messages);
        Assert.Equal((2, 2), (Run("fft", "-", "--raw", "f8").Exit, Run("fft", "-", "--channels", "2").Exit));
    }

    /// <summary>Against the defining sum, at both ends and across the blocks.</summary>
    [Theory]
    [MemberData(nameof(Modes))]
    public void ALongConvolutionIsTheSumOfProducts(string mode, bool isCorrelation)
    {
        double[] samples = Fingerprint.Noise(2 * Length, 1), taps = Fingerprint.Noise(6, 2);
        Results(["convolve", Raw(samples), Npy([6], taps), "--raw", "f64", "--channels", "2", "--mode", mode, "-o", Scratch("out.npy"), .. isCorrelation ? ["--correlate"] : (string[])[]]);
        NumericArray result = Load(Scratch("out.npy"));
        (int length, int shift) = mode switch { "full" => (Length + 5, 0), "same" => (Length, 2), "valid" => (Length - 5, 5), _ => (Length, isCorrelation ? 5 : 0) };
        Assert.Equal([2, length], result.Shape);
        double[] expected = new double[2 * length];
        for (int index = 0; index < expected.Length * 6; index++)
        {
            int at = (index / 6 % length) + shift - (index % 6);
            at = mode == "circular" ? (at + Length) % Length : at;
            expected[index / 6] += at is < 0 or >= Length ? 0 : samples[(2 * at) + (index / 6 / length)] * taps[isCorrelation ? 5 - (index % 6) : index % 6];
        }

        Assert.InRange(Rig.Distance(expected, result.Numbers), 0, 1e-14);
    }

    [Theory]
    [MemberData(nameof(Targets.Devices), MemberType = typeof(Targets))]
    public void FramesOfALongRecordingAreThoseOfOneCall(Target target)
    {
        double[] samples = Fingerprint.Noise(2 * Length, 1);
        string[] arguments = [Raw(samples), "--raw", "f64", "--segment", "1000", "--overlap", "301", "--device", $"{target.GetDevice()}", "-o", Scratch("out.npy")];
        var options = new SpectralOptions { Segment = 1000, Overlap = 301, Device = Device.Cpu };
        Results(["psd", .. arguments]);
        Assert.InRange(Rig.Distance(Signal.Welch(samples, options).Values, Load(Scratch("out.npy")).Numbers), 0, 1e-13);
        Results(["spectrogram", .. arguments]);
        Assert.InRange(Rig.Distance(Signal.Spectrogram(samples, options).Values, Load(Scratch("out.npy")).Numbers), 0, 1e-13);
    }

    [Theory]
    [InlineData("psd")]
    [InlineData("spectrogram")]
    [InlineData("convolve")]
    public void MemoryDoesNotGrowWithTheRecording(string command)
    {
        long Allocated(int samples)
        {
            string[] arguments = [command, Silence(samples), .. command == "convolve" ? [Npy([2], [1, 1])] : (string[])[], "--raw", "u8", "--device", "cpu", "--precision", "single"];
            long before = GC.GetAllocatedBytesForCurrentThread();
            Results([.. arguments, "-o", Scratch("out.npy")]);
            return GC.GetAllocatedBytesForCurrentThread() - before;
        }

        Assert.InRange(Allocated(16_000_000) - Allocated(4_000_000), long.MinValue, 12_000_000);
    }

    [Fact]
    public void ASizePastTheLimitIsRefusedBeforeItIsRead()
    {
        long before = GC.GetAllocatedBytesForCurrentThread();
        Assert.Contains("the limit is 536870912", Refusal("spectrum", Silence(NumericArray.MaxValues + 1), "--raw", "u8"));
        Assert.Contains("the limit is 536870912", Refusal("solve", Text("%%MatrixMarket matrix coordinate real general\n90000 90000 1\n1 1 1\n")));
        Assert.InRange(GC.GetAllocatedBytesForCurrentThread() - before, 0, 1 << 24);
    }

    [Theory]
    [InlineData(true)]
    [InlineData(false)]
    public void OnlyAScreenGetsAProgressBar(bool isScreen)
    {
        using StringWriter messages = new();
        Assert.Equal(0, Application.Run(["psd", Silence(3_000_000), "--raw", "u8"], new Terminal(TextWriter.Null, messages) { ShowsMessages = isScreen, Patience = TimeSpan.Zero }));
        Assert.Equal(isScreen, messages.ToString().Contains("#] 100%\r"));
    }

    private string Raw(double[] samples)
    {
        File.WriteAllBytes(Scratch("samples.raw"), MemoryMarshal.AsBytes(samples.AsSpan()));
        return Scratch("samples.raw");
    }

    private string Silence(long bytes)
    {
        using FileStream file = File.Create(Scratch("silence.raw"));
        file.SetLength(bytes);
        return file.Name;
    }
}
