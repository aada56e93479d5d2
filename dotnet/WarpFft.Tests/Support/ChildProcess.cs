using System.Diagnostics;

namespace WarpFft.Tests.Support;

/// <summary>
/// Runs a test's body in a child process, for tests of one-time initialisation or of process-wide counters.
/// </summary>
internal static class ChildProcess
{
    private const string Variable = "WARPFFT_TEST_CASE";
    private const string CompletionMarker = "The body has run.";

    public static bool IsChild => Environment.GetEnvironmentVariable(Variable) is not null;

    /// <summary>
    /// In the parent, starts a child that runs the same test method. In the child, calls the body.
    /// <paramref name="forcedDevice"/> is the child's <c>WARPFFT_DEVICE</c>. <paramref name="instructionSet"/> is its
    /// <c>WARPFFT_CPU</c>, which is by default the parent's.
    /// </summary>
    public static void Run(Action body, string forcedDevice = "", string? instructionSet = null)
    {
        ITestContext context = TestContext.Current;
        string name = context.Test!.TestDisplayName;
        if (Environment.GetEnvironmentVariable(Variable) is string wanted)
        {
            if (wanted == name)
            {
                body();
                Console.WriteLine(CompletionMarker);
            }

            return;
        }

        string program =
            Path.Combine(AppContext.BaseDirectory, OperatingSystem.IsWindows() ? "WarpFft.Tests.exe" : "WarpFft.Tests");
        var start = new ProcessStartInfo(
            program,
            ["-noLogo", "-noColor", "-method", $"{context.TestClass!.TestClassName}.{context.TestMethod!.MethodName}"])
        {
            RedirectStandardOutput = true,
            Environment = { [Variable] = name, ["WARPFFT_DEVICE"] = forcedDevice },
        };
        if (instructionSet is not null)
        {
            start.Environment["WARPFFT_CPU"] = instructionSet;
        }

        using Process child = Process.Start(start)!;
        Task<string> output = child.StandardOutput.ReadToEndAsync();
        if (!child.WaitForExit(TimeSpan.FromMinutes(5)))
        {
            child.Kill();
            Assert.Fail("The test hangs.");
        }

        Assert.True(
            child.ExitCode == 0 && output.Result.Contains(CompletionMarker, StringComparison.Ordinal),
            $"Exit code {child.ExitCode}: {output.Result}");
        context.TestOutputHelper?.Write(output.Result);
    }
}
