using System.Reflection;

namespace WarpFft.Tests.Manual;

/// <summary>
/// Every C# snippet of the manual stands, letter for letter, in a test of this folder. Those for a GPU also run on the
/// mock.
/// </summary>
public class PageTests
{
    private static readonly Assembly s_tests = typeof(PageTests).Assembly;

    [Fact]
    public void EverySnippetIsInATest()
    {
        string code = Squeezed(string.Concat(Read(".cs")));
        string[] snippets =
            [.. Read(".md").SelectMany(page => page.Split("```csharp").Skip(1)).Select(rest => rest.Split("```")[0])];
        Assert.True(snippets.Length > 20);
        Assert.All(snippets, snippet =>
            Assert.True(
                code.Contains(Squeezed(snippet.Replace("using System.Numerics;", "").Replace("using WarpFft;", ""))),
                snippet));
    }

    internal static void RunWithCompiler(bool isMock, Action<Device> body)
    {
        Assert.SkipWhen(
            Environment.GetEnvironmentVariable("WARPFFT_TEST_NVRTC") is null
                && Record.Exception(() => KernelCode.Compile("")) is NativeLibraryException,
            "NVRTC is not installed.");
        MockDriver.RunOrUseGpu(isMock, body);
    }

    private static string Squeezed(string text) => string.Concat(text.Where(letter => !char.IsWhiteSpace(letter)));

    private static IEnumerable<string> Read(string extension) =>
        s_tests.GetManifestResourceNames()
            .Where(name => name.EndsWith(extension, StringComparison.Ordinal))
            .Select(name => new StreamReader(s_tests.GetManifestResourceStream(name)!).ReadToEnd());
}
