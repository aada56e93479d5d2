using WarpFft.Interop;

namespace WarpFft;

/// <summary>Answers "why is it not using my GPU?".</summary>
public static class Diagnostics
{
    private static readonly string[] s_libraries = [NativeMethods.NativeLib, "libcuda.", "nvcuda.", "cufft"];

    /// <summary>
    /// What was loaded, from where, and what is missing. It starts every GPU, and reports a failure instead of
    /// throwing. The text is for people: its wording may change.
    /// </summary>
    public static string Report()
    {
        List<string> lines =
        [
            $"WarpFft {NativeLoader.Version}",
            $"Process: {NativeLoader.Process}",
        ];
        try
        {
            NativeLoader.Ensure();
            NativeMethods.warpfft_report(out Text report).Check();
            lines.AddRange(report.Take().Split('\n'));
        }
        catch (WarpFftException failure)
        {
            lines.Add(failure.Message);
        }

        lines.AddRange(SystemLoader.Loaded(s_libraries).Select(path => $"Loaded: {path}"));
        return string.Join(Environment.NewLine, lines);
    }
}
