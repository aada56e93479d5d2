using System.Diagnostics.CodeAnalysis;
using System.Reflection;

namespace WarpFft.Interop;

/// <summary>
/// The paths where the native library may be. Every path is absolute, and none depends on the current directory.
/// </summary>
internal static class NativeSearch
{
    public static string FileName =>
        SystemLoader.IsWindows ? $"{NativeMethods.NativeLib}.dll" : $"lib{NativeMethods.NativeLib}.so";

    /// <summary>The paths to try, in order.</summary>
    public static IEnumerable<string> Paths()
    {
        // .NET lists the folders of the app's packages here, and the one that a single-file app was extracted to.
        string? listed = AppDomain.CurrentDomain.GetData("NATIVE_DLL_SEARCH_DIRECTORIES") as string;
        string runtimes = Path.Combine("runtimes", SystemLoader.IsWindows ? "win-x64" : "linux-x64", "native");
        return Split(listed, Path.PathSeparator)
            .Concat(Folders().OfType<string>().SelectMany(folder => new[] { folder, Path.Combine(folder, runtimes) }))
            .Where(Path.IsPathRooted)
            .Select(folder => Path.GetFullPath(Path.Combine(folder, FileName)))
            .Distinct();
    }

#if NET
    [UnconditionalSuppressMessage("SingleFile", "IL3000", Justification = "An assembly with no location is skipped.")]
#endif
    private static List<string?> FoldersOf(Assembly assembly)
    {
        // A plug-in's assembly is outside its host's base directory.
        List<string?> folders =
            [assembly.Location is { Length: > 0 } location ? Path.GetDirectoryName(location) : null];
#if !NET
        // Under shadow copying, the native library stays in the original folder.
        if (AppDomain.CurrentDomain.ShadowCopyFiles
            && Uri.TryCreate(assembly.CodeBase, UriKind.Absolute, out Uri original)
            && original.IsFile)
        {
            folders.Add(Path.GetDirectoryName(original.LocalPath + original.Fragment));
        }
#endif
        return folders;
    }

    private static IEnumerable<string?> Folders()
    {
        string? baseDirectory = AppDomain.CurrentDomain.BaseDirectory;

        // IIS puts a site's assemblies in "bin", below the base directory.
        IEnumerable<string> subfolders = Split(AppDomain.CurrentDomain.RelativeSearchPath, ';')
            .Select(folder => Path.Combine(baseDirectory ?? "", folder));
        return [.. FoldersOf(typeof(NativeSearch).Assembly), baseDirectory, .. subfolders];
    }

    private static string[] Split(string? list, char separator) =>
        list?.Split([separator], StringSplitOptions.RemoveEmptyEntries) ?? [];
}
