using System.Globalization;
using WarpFft.Tool.Cli;
using WarpFft.Tool.Data;

namespace WarpFft.Tests.Tool;

/// <summary>Recordings that are longer than one block.</summary>
[Trait("Slow", "yes")]
public class StreamingTests : ToolTest
{
    private const int Length = 1_200_003;
    private const int Taps = 6;

    public static MatrixTheoryData<string, bool> Modes => new(["full", "same", "valid", "circular"], [false, true]);

    /// <summary>The expected values are the defining sum, at both ends and across the blocks.</summary>
    [Theory]
    [MemberData(nameof(Modes))]
    public void ALongConvolutionIsTheSumOfProducts(string mode, bool isCorrelation)
    {
        double[] samples = Fingerprint.Noise(2 * Length, 1);
        double[] taps = Fingerprint.Noise(Taps, 2);
        string[] flags = ["--raw", "f64", "--channels", "2", "--mode", mode, "--correlate", $"{isCorrelation}"];
        RunOk(["convolve", RawDoubles(samples), Npy([Taps], taps), .. flags, "-o", TempPath("out.npy")]);
        (int length, int shift) = mode switch
        {
            "full" => (Length + Taps - 1, 0),
            "same" => (Length, (Taps - 1) / 2),
            "valid" => (Length - Taps + 1, Taps - 1),
            _ => (Length, isCorrelation ? Taps - 1 : 0),
        };
        double[] expected = new double[2 * length];
        for (int index = 0; index < expected.Length; index++)
        {
            (int channel, int position) = Math.DivRem(index, length);
            for (int tap = 0; tap < Taps; tap++)
            {
                int source = mode == "circular" ? (position + shift - tap + Length) % Length : position + shift - tap;
                double sample = source is < 0 or >= Length ? 0 : samples[(2 * source) + channel];
                expected[index] += sample * taps[isCorrelation ? Taps - 1 - tap : tap];
            }
        }

        NumericArray result = Load(TempPath("out.npy"));
        Assert.Equal([2, length], result.Shape);
        AssertClose(expected, result.Numbers, 1e-14);
    }

    [Fact]
    public void ALongConvolutionDownTheColumnsKeepsTheLayout()
    {
        double[] samples = Fingerprint.Noise(2 * Length, 1);
        RunOk("convolve", Npy([Length, 2], samples), Npy([2], [0, 1]), "--axis", "0", "-o", TempPath("out.npy"));
        NumericArray result = Load(TempPath("out.npy"));
        Assert.Equal([Length + 1, 2], result.Shape);
        AssertClose([0, 0, .. samples], result.Numbers, 1e-14);
    }

    [Fact]
    public void ALongSignalThroughAStereoFilterHasTwoChannels()
    {
        double[] samples = Fingerprint.Noise(Length, 1);
        RunOk("convolve", Npy([2, 2], [1, 0, 0, 2]), Npy([1], [1]), "--rate", "8000", "-o", TempPath("filter.wav"));
        RunOk("convolve", Npy([Length], samples), TempPath("filter.wav"), "-o", TempPath("out.npy"));
        AssertClose(
            [.. samples, 0, 0, .. samples.Select(sample => 2 * sample)], Load(TempPath("out.npy")).Numbers, 1e-7);
    }

    [Fact]
    public void AConvolutionToCsvReadsItsChannelsOnce()
    {
        const int Channels = 16;
        const int Frames = 70_000;
        byte[] bytes = new byte[Channels * Frames];
        new Random(7).NextBytes(bytes);
        using var input = new CountingStream(bytes);
        string[] flags =
            ["--raw", "s8", "--channels", $"{Channels}", "--precision", "single", "-o", TempPath("out.csv")];
        var terminal = new Terminal(Stream.Null, TextWriter.Null) { OpenInput = () => input };
        Assert.Equal(0, Application.Run(["convolve", "-", Npy([1], [128]), .. flags], terminal));
        Assert.InRange(input.BytesRead, bytes.Length, 1.1 * bytes.Length);
        IEnumerable<double> expected = Enumerable.Range(0, bytes.Length)
            .Select(index => (double)(sbyte)bytes[(index % Frames * Channels) + (index / Frames)]);
        IEnumerable<double> written = File.ReadLines(TempPath("out.csv")).Skip(1)
            .Select(line => double.Parse(line.AsSpan(line.LastIndexOf(',') + 1), CultureInfo.InvariantCulture));
        AssertClose([.. expected], [.. written], 1e-6);
    }

    [Theory]
    [MemberData(nameof(Targets.Devices), MemberType = typeof(Targets))]
    public void FramesOfALongRecordingMatchOneLibraryCall(Target target)
    {
        double[] samples = Fingerprint.Noise(2 * Length, 1);
        string flags = $"--column all --segment 1000 --overlap 301 --device {target.GetDevice()}";
        string[] arguments = [Npy([2, Length], samples), .. flags.Split(' '), "-o", TempPath("out.npy")];
        var options = new SpectralOptions { Channels = 2, Segment = 1000, Overlap = 301, Device = Device.Cpu };
        RunOk(["psd", .. arguments]);
        AssertClose(Signal.Welch(samples, options).Values, Load(TempPath("out.npy")).Numbers, 1e-13);
        RunOk(["spectrogram", .. arguments]);
        AssertClose(Signal.Spectrogram(samples, options).Values, Load(TempPath("out.npy")).Numbers, 1e-13);
    }

    [Theory]
    [InlineData("psd")]
    [InlineData("spectrogram")]
    [InlineData("convolve")]
    public void MemoryDoesNotGrowWithTheRecording(string command)
    {
        string[] filter = command == "convolve" ? [Npy([2], [1, 1])] : [];
        string[] flags = ["--raw", "u8", "--device", "cpu", "--precision", "single", "-o", TempPath("out.npy")];
        long MeasureAllocations(int samples)
        {
            long before = GC.GetAllocatedBytesForCurrentThread();
            RunOk([command, RawZeros(samples), .. filter, .. flags]);
            return GC.GetAllocatedBytesForCurrentThread() - before;
        }

        Assert.InRange(MeasureAllocations(20_000_000) - MeasureAllocations(2_000_000), long.MinValue, 12_000_000);
    }

    [Theory]
    [InlineData(true)]
    [InlineData(false)]
    public void OnlyATerminalGetsAProgressBar(bool isTerminal)
    {
        using var messages = new StringWriter();
        var terminal = new Terminal(Stream.Null, messages)
        {
            IsErrorInteractive = isTerminal,
            ProgressInterval = TimeSpan.Zero,
        };
        Assert.Equal(0, Application.Run(["psd", RawZeros(3_000_000), "--raw", "u8"], terminal));
        Assert.Equal(isTerminal, messages.ToString().Contains("#] 100%\r"));
    }

    /// <summary>
    /// A stream that counts the bytes read from it. MemoryStream sends a subclass's span reads here too.
    /// </summary>
    private sealed class CountingStream(byte[] bytes) : MemoryStream(bytes)
    {
        public long BytesRead { get; private set; }

        public override int Read(byte[] buffer, int offset, int count)
        {
            int read = base.Read(buffer, offset, count);
            BytesRead += read;
            return read;
        }
    }
}
