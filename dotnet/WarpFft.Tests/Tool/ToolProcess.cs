using System.Diagnostics;

namespace WarpFft.Tests.Tool;

/// <summary>Runs the tool as a process of its own.</summary>
internal static class ToolProcess
{
    /// <summary>The path of the tool's executable in a folder, by default the tests' own.</summary>
    public static string GetPath(string? folder = null) =>
        Path.Combine(
            folder ?? AppContext.BaseDirectory, OperatingSystem.IsWindows() ? "WarpFft.Tool.exe" : "WarpFft.Tool");

    /// <summary>Starts a program with its standard output and error redirected, and perhaps one variable set.</summary>
    public static Process Start(string program, string[] arguments, (string Name, string Value)? variable = null)
    {
        var start = new ProcessStartInfo(program, arguments)
        {
            RedirectStandardOutput = true,
            RedirectStandardError = true,
        };
        if (variable is (string name, string value))
        {
            start.Environment[name] = value;
        }

        return Process.Start(start)!;
    }

    /// <summary>
    /// Runs a shell script in a folder, with <c>warpfft</c> defined, and returns its output and errors.
    /// </summary>
    public static string RunShell(string folder, string script)
    {
        Assert.SkipUnless(OperatingSystem.IsLinux(), "The test is a shell script.");
        string preamble = """tool=$0; cd "$1"; exec 2>&1; warpfft() { timeout 120 "$tool" "$@"; }""";
        using Process shell = Start("sh", ["-c", $"{preamble}; {script}", GetPath(), folder]);
        return shell.StandardOutput.ReadToEnd();
    }

    public static int WaitForExitCode(this Process process)
    {
        process.WaitForExit();
        return process.ExitCode;
    }
}
