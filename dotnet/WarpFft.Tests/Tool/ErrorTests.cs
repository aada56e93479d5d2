using WarpFft.Tool.Data;

namespace WarpFft.Tests.Tool;

/// <summary>
/// Runs that must fail. Each names its cause, fails before the work if it can, and leaves existing files unchanged.
/// </summary>
public class ErrorTests : ToolTest
{
    [Theory]
    [InlineData(1, "--dims 2 needs as many dimensions", "dst --dims 2")]
    [InlineData(1, "--dims 2 needs as many dimensions", "fft --dims 2")]
    [InlineData(1, "--dims 2 needs as many dimensions", "dwt --dims 2")]
    [InlineData(2, "--type takes", "dct --type 5")]
    [InlineData(2, "--device takes", "fft --device tpu")]
    [InlineData(2, "--precision takes", "fft --precision half")]
    [InlineData(2, "--norm takes", "ifft --norm 1")]
    [InlineData(2, "--frame takes", "fft --frame 0")]
    [InlineData(2, "--length takes", "ifft --length -8")]
    [InlineData(2, "Choose one", "ifft --length 6 --complex")]
    [InlineData(2, "--rate takes", "spectrum --rate 44,1")]
    [InlineData(2, "--rate takes", "spectrum --rate NaN")]
    [InlineData(2, "--bogus", "fft --bogus")]
    [InlineData(2, "--axis takes", "fft --axis time")]
    [InlineData(1, "The axes are -1 to 0", "fft --axis 1")]
    [InlineData(1, "GPU 99 is not available", "fft --device gpu:99")]
    [InlineData(1, "come from 6 or 7 samples", "ifft --length 8")]
    [InlineData(1, "the limit is", "fft --frame 2000000000")]
    [InlineData(1, @"no column '\x1b[2J'", "spectrum --column \u001b[2J")]
    [InlineData(1, "sym4", "dwt --wavelet sim4")]
    [InlineData(1, "--overlap must be below the segment's 4 samples", "psd --segment 4 --overlap 4")]
    [InlineData(1, "--nfft must not be shorter", "psd --segment 4 --nfft 3")]
    [InlineData(1, "longer than the signal's 4 samples", "psd --segment 9")]
    [InlineData(2, "kaiser:BETA", "psd --window kaiser")]
    [InlineData(2, "alpha must be from 0 to 1", "psd --window tukey:3")]
    [InlineData(2, "whole number of samples", "psd --overlap 50%")]
    [InlineData(1, "no rate. Give --rate", "spectrum --from 1")]
    [InlineData(1, "must be before --to", "spectrum --from 2 --to 1")]
    [InlineData(1, "--center applies to IQ", "spectrum --center 1e6 --rate 8")]
    [InlineData(2, "--range takes", "spectrum --range 5:1")]
    [InlineData(1, "runs from 0 to 4 Hz", "spectrum --range 10:20 --rate 8")]
    [InlineData(1, "Give --plot", "psd --log")]
    public void AFailedRunSaysWhyAndLeavesTheOldOutput(int exit, string cause, string command)
    {
        string output = Text("kept", "kept.csv");
        (int actual, string results, string messages) =
            Run([.. command.Split(' '), Npy([4], [5, 7, 9, 15]), "-o", output]);
        Assert.Equal((exit, "", "kept"), (actual, results, File.ReadAllText(output)));
        Assert.Contains(cause, messages);
        Assert.DoesNotContain("(Parameter", messages);
        Assert.Equal(2, Directory.GetFiles(TempPath("")).Length);
    }

    [Fact]
    public void WrongCommandsAreUsageErrors() =>
        Assert.Equal((2, 2, 2), (Run().Exit, Run("fft").Exit, Run("fft", Npy([1], [1]), "-o", "out.txt").Exit));

    /// <summary>The input is empty, so reading it would give another message.</summary>
    [Fact]
    public void PathsAndFlagsAreCheckedBeforeTheInputIsRead()
    {
        string empty = Text("");
        Directory.CreateDirectory(TempPath("folder.npy"));
        Assert.Contains("does not exist", RunError("fft", empty, "-o", TempPath("absent/out.npy")));
        Assert.Contains("is a folder", RunError("fft", empty, "-o", TempPath("folder.npy")));
        Assert.Contains("does not exist", RunError("psd", empty, "--plot", TempPath("absent/plot.svg")));
        Assert.Contains("absent.wav does not exist", RunError("convolve", empty, TempPath("absent.wav")));
        Assert.Contains("sym4", RunError("denoise", empty, "--wavelet", "sim4"));
        Assert.Contains("--overlap", RunError("psd", empty, "--segment", "4", "--overlap", "4"));
    }

    [Theory]
    [InlineData(NumericArray.MaxValues + 1, "the limit is 536870912", "spectrum")]
    [InlineData(NumericArray.MaxValues, "the limit is 536870912", "dwt")]
    [InlineData(NumericArray.MaxValues, "the limit is 536870912", "fft --frame 7")]
    [InlineData(20_000_000, "--rate", "denoise -o out.wav")]
    [InlineData(20_000_000, "--length", "ifft -o out.wav --rate 8000")]
    [InlineData(2_000_000_000, "GB free", "spectrogram --overlap 255 --nfft 1000000 -o out.npy")]
    public void AResultTooLargeOrUnwritableIsRejectedBeforeTheInputIsRead(int samples, string cause, string command)
    {
        IEnumerable<string> words = command.Split(' ').Select(word => word.Contains('.') ? TempPath(word) : word);
        long before = GC.GetAllocatedBytesForCurrentThread();
        Assert.Contains(cause, RunError([.. words, RawZeros(samples), "--raw", "u8"]));
        Assert.InRange(GC.GetAllocatedBytesForCurrentThread() - before, 0, 1 << 24);
    }

    [Theory]
    [InlineData("fft")]
    [InlineData("ifft")]
    [InlineData("dct")]
    [InlineData("dwt --wavelet haar")]
    [InlineData("spectrum")]
    [InlineData("psd")]
    [InlineData("spectrogram")]
    [InlineData("convolve")]
    public void AResultThatOverflowsItsPrecisionIsAFailure(string command)
    {
        string[] GetArguments(double size) =>
        [
            .. command.Split(' '),
            Npy([8], [size, size, size, size, -size, -size, -size, -size]),
            .. command == "convolve" ? [Npy([2], [1, 1])] : Array.Empty<string>(),
        ];
        RunOk(GetArguments(3e38));
        Assert.Contains("overflows single precision", RunError([.. GetArguments(3e38), "--precision", "single"]));
        Assert.Contains("overflows single precision", RunError([.. GetArguments(1e39), "--precision", "single"]));
        Assert.Contains("overflows double precision", RunError([.. GetArguments(1.7e308), "--json"]));
    }

    [Theory]
    [InlineData("denoise --wavelet haar")]
    [InlineData("spectrogram --mode decibels")]
    public void AResultThatFitsItsPrecisionIsRightEvenIfItsSumsDoNot(string command)
    {
        string[] arguments = [.. command.Split(' '), Npy([8], [3e38, 3e38, 3e38, 3e38, -3e38, -3e38, -3e38, -3e38])];
        double[] inDouble = Numbers(Json(arguments)["values"]);
        AssertClose(inDouble, Numbers(Json([.. arguments, "--precision", "single"])["values"]), 1e-6);
    }

    [Fact]
    public void AnOverflowIsReportedDespiteANaNElsewhereOrOtherSolutions()
    {
        Assert.Contains("overflows", RunError("fft", Npy([2, 2], [1, double.NaN, 1e308, 1e308])));
        Assert.Contains("overflows", RunError("solve", Npy([2, 1, 2], [1, 1, 1e-200, 1e200])));
    }

    [Fact]
    public void SilenceInDecibelsIsNotAnOverflow() =>
        Assert.DoesNotContain("overflow", Run("spectrogram", Npy([8], new double[8]), "--mode", "decibels").Messages);
}
