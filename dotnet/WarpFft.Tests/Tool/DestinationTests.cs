using System.Runtime.Versioning;

namespace WarpFft.Tests.Tool;

/// <summary>What <c>-o</c> and <c>--plot</c> do to files that already exist.</summary>
public class DestinationTests : ToolTest
{
    private const string Table = "a,b\n5,1\n7,2\n9,4\n15,3\n";
    private const string Spectrum = "bin,real,imaginary\n0,36,0\n1,-4,8\n";

    [Fact]
    public void AnOutputThatIsAnInputIsRejected()
    {
        string table = Text(Table);
        string filter = Text("1\n2\n", "taps.csv");
        Assert.Contains("is also an input", RunError("denoise", table, "-o", table));
        Assert.Contains("is also an input", RunError("denoise", table, "-o", TempPath("./table.csv")));
        Assert.Contains("is also an input", RunError("convolve", table, filter, "-o", filter));
        Assert.Contains("is also an input", RunError("psd", Text(Table, "table.svg"), "--plot", TempPath("table.svg")));
        Assert.Equal((Table, "1\n2\n"), (File.ReadAllText(table), File.ReadAllText(filter)));
    }

    [Theory]
    [InlineData("ln -s table.csv out.csv; warpfft denoise table.csv -o out.csv")]
    [InlineData("ln -s table.csv in.csv; warpfft denoise in.csv -o table.csv")]
    [InlineData("ln -s . here; warpfft denoise table.csv -o here/table.csv")]
    [InlineData("ln table.csv out.csv; warpfft denoise table.csv -o out.csv")]
    [InlineData("warpfft denoise - -o table.csv < table.csv")]
    [InlineData("ln -s table.csv out.ptx; warpfft compile table.csv -o out.ptx")]
    public void AnInputIsDetectedThroughLinksAndRedirection(string script)
    {
        string table = Text(Table);
        Assert.Matches("is also an input.*\nexit 1", RunShell($"{script}; echo exit $?"));
        Assert.Equal(Table, File.ReadAllText(table));
    }

    [Fact]
    public void TwoOutputsCannotBeOneFile()
    {
        Text(Table);
        Assert.Contains(
            "same file", RunShell("ln -s out.csv plot.svg; warpfft psd table.csv -o out.csv --plot plot.svg"));
    }

    [Theory]
    [InlineData(UnixFileMode.UserRead | UnixFileMode.UserWrite)]
    [InlineData(UnixFileMode.UserRead | UnixFileMode.UserWrite | UnixFileMode.GroupRead | UnixFileMode.GroupWrite)]
    [UnsupportedOSPlatform("windows")]
    public void AReplacedFileKeepsItsMode(UnixFileMode mode)
    {
        Assert.SkipWhen(OperatingSystem.IsWindows(), "Windows has no file modes.");
        string output = Text("old", "out.csv");
        File.SetUnixFileMode(output, mode);
        RunOk("fft", Text(Table), "-o", output);
        Assert.Equal(mode, File.GetUnixFileMode(output));
        Assert.StartsWith(Spectrum, File.ReadAllText(output));
    }

    [Fact]
    public void ANewFileFollowsTheUmask()
    {
        Text(Table);
        Assert.EndsWith("\n640\n", RunShell("umask 027; warpfft fft table.csv -o out.csv; stat -c %a out.csv"));
    }

    [Theory]
    [InlineData("echo old > real.csv; ln -s real.csv out.csv", "-L")]
    [InlineData("ln -s real.csv out.csv", "-L")]
    [InlineData("mkdir -p a/b; ln -s a/b c; ln -s ../../real.csv a/b/link; ln -s c/link out.csv", "-L")]
    [InlineData("echo old > real.csv; ln real.csv out.csv", "real.csv -ef")]
    [InlineData("seq 1000 > real.csv; ln real.csv out.csv", "real.csv -ef")]
    public void ALinkIsWrittenThrough(string setup, string test)
    {
        string expected = RunOk("fft", Text(Table));
        Assert.EndsWith(
            "kept\n", RunShell($"{setup}; warpfft fft table.csv -o out.csv && test {test} out.csv && echo kept"));
        Assert.Equal(expected, File.ReadAllText(TempPath("real.csv")));
    }

    [Fact]
    public void AFifoIsWrittenThrough()
    {
        Text(Table);
        string script = "mkfifo out.npy; timeout 60 cat out.npy > copy.npy & warpfft fft table.csv -o out.npy; wait";
        Assert.EndsWith("kept\n", RunShell($"{script}; test -p out.npy && echo kept"));
        Assert.Equal([36, 0, -4, 8, -8, 0], Load(TempPath("copy.npy")).Numbers);
    }

    [Theory]
    [InlineData("fft table.csv --json > /dev/full")]
    [InlineData("spectrum table.csv > /dev/full")]
    [InlineData("spectrum table.csv >&-")]
    public void AFailureToPrintLeavesTheOldOutput(string command)
    {
        Text(Table);
        string output = Text("kept", "out.csv");
        Assert.Matches(
            "Standard output cannot be written.*\nexit 1", RunShell($"warpfft {command} -o out.csv; echo exit $?"));
        Assert.Equal(("kept", 2), (File.ReadAllText(output), Directory.GetFiles(TempPath("")).Length));
    }

    [Theory]
    [InlineData("2> /dev/full")]
    [InlineData("2>&-")]
    [InlineData("<&- >&- 2>&-")]
    public void AnUnwritableStandardErrorDoesNotStopARun(string redirection)
    {
        Text(Table);
        Assert.Equal("exit 0\n", RunShell($"warpfft fft table.csv -o out.csv {redirection}; echo exit $?"));
        Assert.StartsWith(Spectrum, File.ReadAllText(TempPath("out.csv")));
    }

    /// <summary>The whole result would take hours to print.</summary>
    [Fact]
    public void AClosedPipeStopsARun()
    {
        RawZeros(1L << 36);
        string script =
            "(warpfft spectrogram zeros.raw --raw u8 2> /dev/null; echo exit $? > status) | head -n 1; cat status";
        Assert.Equal("time,frequency,power\nexit 141\n", RunShell(script));
    }

    private string RunShell(string script) => ToolProcess.RunShell(TempPath(""), script);
}
