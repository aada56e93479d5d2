using System.Diagnostics;

namespace WarpFft.Tests.Tool;

/// <summary>Behaviour that shows only when the tool has a process of its own.</summary>
public class ProcessTests : ToolTest
{
    [Fact]
    public void OurKernelsNeedOnlyTheDriver()
    {
        string map = GetMemoryMapAfterTransform(Target.Gpu.GetDevice());
        Assert.Contains("libcuda.so", map);
        Assert.All(["cufft", "nvrtc", "cudart"], library => Assert.DoesNotContain(library, map));
    }

    [Fact]
    public void ASmallInputNeverLoadsTheDriver() =>
        Assert.DoesNotContain("libcuda", GetMemoryMapAfterTransform(Device.Auto));

    [Fact]
    public void WithNoVisibleGpuTheCpuIsUsedAndANamedGpuSaysWhy()
    {
        (string, string) hideGpus = ("CUDA_VISIBLE_DEVICES", "-1");
        using Process doctor = ToolProcess.Start(ToolProcess.GetPath(), ["doctor"], hideGpus);
        Assert.Matches(
            "GPU: none.*(No NVIDIA driver|sees no GPU)(?s:.*)cpu: passed", doctor.StandardOutput.ReadToEnd());
        using Process named =
            ToolProcess.Start(ToolProcess.GetPath(), ["fft", Npy([2], [1, 2]), "--device", "gpu"], hideGpus);
        Assert.Matches("GPU 0 is not available.*(No NVIDIA driver|sees no GPU)", named.StandardError.ReadToEnd());
        Assert.Equal((0, 1), (doctor.WaitForExitCode(), named.WaitForExitCode()));
    }

    [Fact]
    public void AMissingNativeLibraryIsOneClearMessage()
    {
        foreach (string file in Directory.EnumerateFiles(AppContext.BaseDirectory))
        {
            if (!file.Contains("warpfft_native", StringComparison.Ordinal))
            {
                File.Copy(file, TempPath(Path.GetFileName(file)));
            }
        }

        using Process tool = ToolProcess.Start(ToolProcess.GetPath(TempPath("")), ["devices"]);
        Assert.StartsWith("warpfft: WarpFft's native library did not load.", tool.StandardError.ReadToEnd());
        Assert.Equal(1, tool.WaitForExitCode());
    }

    [Theory]
    [InlineData("HUP", 1)]
    [InlineData("INT", 2)]
    [InlineData("USR1", 10)]
    [InlineData("ALRM", 14)]
    [InlineData("TERM", 15)]
    public void AStoppedRunLeavesTheOldOutputAndNothingElse(string signal, int number)
    {
        Assert.SkipUnless(OperatingSystem.IsLinux(), "The signal is sent with kill.");
        string output = Text("kept", "out.npy");

        // A shell's background job would inherit "ignore" for SIGINT.
        using Process tool = ToolProcess.Start(
            "env", ["--default-signal", ToolProcess.GetPath(), "psd", RawZeros(1L << 36), "--raw", "u8", "-o", output]);

        // The tool describes its input once it has created its temporary output.
        Assert.Contains("samples", tool.StandardError.ReadLine());
        using Process kill = Process.Start("sh", ["-c", $"kill -s {signal} {tool.Id}"]);
        Assert.EndsWith("Stopped. An unfinished output file is not kept.\n", tool.StandardError.ReadToEnd());
        Assert.Equal(128 + number, tool.WaitForExitCode());
        Assert.Equal(("kept", 2), (File.ReadAllText(output), Directory.GetFiles(TempPath("")).Length));
    }

    /// <summary>The heap limit is 256 MiB (the variable is in hexadecimal). The first length is prime.</summary>
    [Theory]
    [InlineData(2_000_003, 1, "needs about 0.4.* GB of memory.*large prime factor.*--from and --to")]
    [InlineData(2_000_000, 0, "1000001 bins")]
    public void WorkThatDoesNotFitInMemoryIsRejected(int samples, int exit, string message)
    {
        string[] arguments = ["spectrum", RawZeros(samples), "--raw", "u8"];
        using Process tool =
            ToolProcess.Start(ToolProcess.GetPath(), arguments, ("DOTNET_GCHeapHardLimit", "10000000"));
        Assert.Matches(message, tool.StandardError.ReadToEnd());
        Assert.Equal(exit, tool.WaitForExitCode());
    }

    private static string GetMemoryMapAfterTransform(Device device)
    {
        Assert.SkipUnless(OperatingSystem.IsLinux(), "The memory map is read from /proc.");
        string[] arguments =
            ["fft", SharedData.File("audio/voice-note.wav"), "--frame", "1024", "--device", $"{device}"];
        using Process tool = ToolProcess.Start(ToolProcess.GetPath(), arguments);

        // The result is far larger than a pipe, so the tool waits here with its transform done.
        Assert.Equal("row,bin,real,imaginary", tool.StandardOutput.ReadLine());
        string map = File.ReadAllText($"/proc/{tool.Id}/maps");
        Assert.Equal(66 * 513, tool.StandardOutput.ReadToEnd().Count(character => character == '\n'));
        Assert.Equal(0, tool.WaitForExitCode());
        Assert.Contains("warpfft_native", map);
        return map;
    }
}
