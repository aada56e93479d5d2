namespace WarpFft.Tests.Support;

/// <summary>
/// Public data files that are not in the repository. They are in the folder that WARPFFT_TEST_DATA names, or else in
/// shared/data beside the checkout.
/// </summary>
internal static class SharedData
{
    /// <summary>Returns the path of a data file, or skips the test if the folder is absent.</summary>
    public static string File(string name)
    {
        string? folder = Environment.GetEnvironmentVariable("WARPFFT_TEST_DATA");
        for (DirectoryInfo? parent = new(AppContext.BaseDirectory);
            parent is not null && !Directory.Exists(folder);
            parent = parent.Parent)
        {
            folder = Path.Combine(parent.FullName, "shared", "data");
        }

        Assert.SkipUnless(
            Directory.Exists(folder), "The public test files are absent; WARPFFT_TEST_DATA names their folder.");
        return Path.Combine(folder, name);
    }
}
