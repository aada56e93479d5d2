using WarpFft.Interop;

namespace WarpFft;

/// <summary>Explains what WarpFft found on this machine, such as why it is not using a GPU.</summary>
/// <example>
/// <code>
/// Console.WriteLine(Diagnostics.Report());
/// </code>
/// </example>
public static class Diagnostics
{
    private static readonly string[] s_libraries = [NativeMethods.NativeLib, "libcuda.", "nvcuda.", "cufft"];

    /// <summary>
    /// Lists the libraries that were loaded, their paths, and what is missing. It initialises every GPU, and reports a
    /// failure instead of throwing it.
    /// </summary>
    /// <returns>Text for people to read, whose wording may change.</returns>
    public static string Report()
    {
        List<string> lines =
        [
            $"WarpFft {NativeLoader.Version}",
            $"Process: {NativeLoader.ProcessDescription}",
        ];
        try
        {
            NativeLoader.EnsureLoaded();
            NativeMethods.warpfft_report(out Text report).Check();
            lines.AddRange(report.Consume().Split('\n'));
        }
        catch (WarpFftException failure)
        {
            lines.Add(failure.Message);
        }

        lines.AddRange(SystemLoader.LoadedPaths(s_libraries).Select(path => $"Loaded: {path}"));
        return string.Join(Environment.NewLine, lines);
    }
}
