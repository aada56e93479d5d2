using System.Diagnostics;

namespace WarpFft.Tests.Tool;

/// <summary>What only a process of its own can show.</summary>
public class ProcessTests : ToolTest
{
    [Fact]
    public void OurKernelsNeedOnlyTheDriver()
    {
        string map = MemoryMapAfterTransform(Target.Gpu.GetDevice());
        Assert.Contains("libcuda.so", map);
        Assert.All(["cufft", "nvrtc", "cudart"], library => Assert.DoesNotContain(library, map));
    }

    [Fact]
    public void ASmallJobNeverLoadsTheDriver() => Assert.DoesNotContain("libcuda", MemoryMapAfterTransform(Device.Auto));

    [Fact]
    public void WithNoGpuInSightTheCpuServesAndANamedGpuSaysWhy()
    {
        using Process doctor = Start(AppContext.BaseDirectory, hideGpus: true, "doctor");
        Assert.Matches("GPU: none.*(No NVIDIA driver|sees no GPU)(?s:.*)cpu: passed", doctor.StandardOutput.ReadToEnd());
        using Process named = Start(AppContext.BaseDirectory, hideGpus: true, "fft", Npy([2], [1, 2]), "--device", "gpu");
        Assert.Matches("GPU 0 is not available.*(No NVIDIA driver|sees no GPU)", named.StandardError.ReadToEnd());
        Assert.Equal((0, 1), (Exit(doctor), Exit(named)));
    }

    [Fact]
    public void AMissingNativeLibraryIsOneClearMessage()
    {
        foreach (string file in Directory.EnumerateFiles(AppContext.BaseDirectory).Where(file => !file.Contains("warpfft_native", StringComparison.Ordinal)))
        {
            File.Copy(file, Scratch(Path.GetFileName(file)));
        }

        using Process tool = Start(Scratch(""), hideGpus: false, "devices");
        Assert.StartsWith("warpfft: WarpFft's native library did not load.", tool.StandardError.ReadToEnd());
        Assert.Equal(1, Exit(tool));
    }

    [Theory]
    [InlineData("INT", 130)]
    [InlineData("TERM", 143)]
    public void AStoppedRunLeavesTheOldOutputAndNothingElse(string signal, int exit)
    {
        Assert.SkipWhen(OperatingSystem.IsWindows(), "The signal is sent with kill.");
        string output = Text("kept", "out.npy");
        using (FileStream file = File.Create(Scratch("long.raw")))
        {
            file.SetLength(1L << 30);
        }

        // A shell's background job would inherit "ignore" for SIGINT.
        var start = new ProcessStartInfo("env", ["--default-signal", Path.Combine(AppContext.BaseDirectory, "WarpFft.Tool"), "spectrogram", Scratch("long.raw"), "--raw", "u8", "-o", output]);
        start.RedirectStandardError = true;
        using Process tool = Process.Start(start)!;
        Assert.True(SpinWait.SpinUntil(() => Directory.GetFiles(Scratch("")).Length == 3, TimeSpan.FromMinutes(1)));
        using Process kill = Process.Start("sh", ["-c", $"kill -s {signal} {tool.Id}"]);
        Assert.EndsWith("Stopped. An unfinished output file is not kept.\n", tool.StandardError.ReadToEnd());
        Assert.Equal((exit, "kept", 2), (Exit(tool), File.ReadAllText(output), Directory.GetFiles(Scratch("")).Length));
    }

    private static string MemoryMapAfterTransform(Device device)
    {
        Assert.SkipUnless(OperatingSystem.IsLinux(), "The memory map is read from /proc.");
        using Process tool = Start(AppContext.BaseDirectory, hideGpus: false, "fft", SharedData.File("audio/voice-note.wav"), "--frame", "1024", "--device", $"{device}");

        // The result is far larger than a pipe, so the tool waits here with its transform done.
        Assert.Equal("row,bin,real,imaginary", tool.StandardOutput.ReadLine());
        string map = File.ReadAllText($"/proc/{tool.Id}/maps");
        Assert.Equal(66 * 513, tool.StandardOutput.ReadToEnd().Count(character => character == '\n'));
        Assert.Equal(0, Exit(tool));
        Assert.Contains("warpfft_native", map);
        return map;
    }

    private static Process Start(string folder, bool hideGpus, params string[] arguments)
    {
        var start = new ProcessStartInfo(Path.Combine(folder, OperatingSystem.IsWindows() ? "WarpFft.Tool.exe" : "WarpFft.Tool"), arguments) { RedirectStandardOutput = true, RedirectStandardError = true };
        if (hideGpus)
        {
            start.Environment["CUDA_VISIBLE_DEVICES"] = "-1";
        }

        return Process.Start(start)!;
    }

    private static int Exit(Process process)
    {
        process.WaitForExit();
        return process.ExitCode;
    }
}
