using System.Reflection;

namespace WarpFft.Tests.Manual;

/// <summary>
/// Every C# snippet in the documentation must appear in a test of this folder, apart from white space. Snippets that
/// need a GPU also run on the mock driver.
/// </summary>
public class PageTests
{
    private static readonly Assembly s_tests = typeof(PageTests).Assembly;

    [Fact]
    public void EverySnippetIsInATest()
    {
        string code = WithoutWhiteSpace(string.Concat(Read(".cs")));
        string[] snippets =
            [.. Read(".md").SelectMany(page => page.Split("```csharp").Skip(1)).Select(rest => rest.Split("```")[0])];
        Assert.True(snippets.Length > 20);
        Assert.All(snippets, snippet =>
            Assert.True(
                code.Contains(
                    WithoutWhiteSpace(snippet.Replace("using System.Numerics;", "").Replace("using WarpFft;", ""))),
                snippet));
    }

    internal static void RunWithCompiler(TestDevice testDevice, Action<Device> body)
    {
        Assert.SkipWhen(
            Environment.GetEnvironmentVariable("WARPFFT_TEST_NVRTC") is null
                && Record.Exception(() => KernelCode.Compile("")) is NativeLibraryException,
            "NVRTC is not installed.");
        testDevice.Run(body);
    }

    private static string WithoutWhiteSpace(string text) =>
        string.Concat(text.Where(character => !char.IsWhiteSpace(character)));

    private static IEnumerable<string> Read(string extension) =>
        s_tests.GetManifestResourceNames()
            .Where(name => name.EndsWith(extension, StringComparison.Ordinal))
            .Select(name => new StreamReader(s_tests.GetManifestResourceStream(name)!).ReadToEnd());
}
