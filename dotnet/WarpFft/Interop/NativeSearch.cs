using System.Diagnostics.CodeAnalysis;
using System.Reflection;

namespace WarpFft.Interop;

/// <summary>Where the native library may lie. Every path is absolute, and none depends on the current directory.</summary>
internal static class NativeSearch
{
    public static string FileName => SystemLoader.IsWindows ? $"{NativeMethods.NativeLib}.dll" : $"lib{NativeMethods.NativeLib}.so";

    /// <summary>The paths to try, in order.</summary>
    public static IEnumerable<string> Paths()
    {
        // .NET lists the folders of the app's packages here, and the one that a single file was unpacked to.
        IEnumerable<string> listed = Split(AppDomain.CurrentDomain.GetData("NATIVE_DLL_SEARCH_DIRECTORIES") as string, Path.PathSeparator);
        string nested = Path.Combine("runtimes", SystemLoader.IsWindows ? "win-x64" : "linux-x64", "native");
        return listed.Concat(Folders().OfType<string>().SelectMany(folder => new[] { folder, Path.Combine(folder, nested) }))
            .Where(Path.IsPathRooted)
            .Select(folder => Path.GetFullPath(Path.Combine(folder, FileName)))
            .Distinct();
    }

#if NET
    [UnconditionalSuppressMessage("SingleFile", "IL3000", Justification = "An assembly with no location is passed over.")]
#endif
    private static List<string?> FoldersOf(Assembly assembly)
    {
        // A plug-in's folder is not its host's.
        List<string?> folders = [assembly.Location is { Length: > 0 } location ? Path.GetDirectoryName(location) : null];
#if !NET
        // Where a shadow copy was made from.
        if (AppDomain.CurrentDomain.ShadowCopyFiles && Uri.TryCreate(assembly.CodeBase, UriKind.Absolute, out Uri original) && original.IsFile)
        {
            folders.Add(Path.GetDirectoryName(original.LocalPath + original.Fragment));
        }
#endif
        return folders;
    }

    private static IEnumerable<string?> Folders()
    {
        string? app = AppDomain.CurrentDomain.BaseDirectory;

        // IIS puts a site's assemblies in "bin", below the base.
        IEnumerable<string> below = Split(AppDomain.CurrentDomain.RelativeSearchPath, ';').Select(folder => Path.Combine(app ?? "", folder));
        return [.. FoldersOf(typeof(NativeSearch).Assembly), app, .. below];
    }

    private static string[] Split(string? list, char separator) => list?.Split([separator], StringSplitOptions.RemoveEmptyEntries) ?? [];
}
