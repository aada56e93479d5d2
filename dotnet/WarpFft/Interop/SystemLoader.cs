using System.ComponentModel;
using System.Runtime.InteropServices;
using System.Text;

namespace WarpFft.Interop;

/// <summary>
/// The operating system's library loader. Paths are passed to it as Unicode, never in the ANSI code page.
/// </summary>
internal static class SystemLoader
{
    private const string Kernel32 = "kernel32.dll";

    /// <summary>The versioned name: plain <c>libdl.so</c> comes only with development packages.</summary>
    private const string Libdl = "libdl.so.2";

    private const uint LoadLibrarySearchSystem32 = 0x800;
    private const int RtldNow = 2;

    public static bool IsWindows => RuntimeInformation.IsOSPlatform(OSPlatform.Windows);

    /// <summary>
    /// Loads a library for the life of the process. On failure, returns zero and the system's reason.
    /// </summary>
    public static IntPtr Open(string path, out string reason)
    {
        IntPtr library;
        if (IsWindows)
        {
            // The flag says where the library's own imports may come from.
            library = LoadLibraryExW(path, IntPtr.Zero, LoadLibrarySearchSystem32);
            int code = Marshal.GetLastWin32Error();
            reason = $"{new Win32Exception(code).Message.TrimEnd()} (error {code})";
            return library;
        }

        // Binding an import clears the error, so dlerror is bound before dlopen runs.
        dlerror();
        library = dlopen(Encoding.UTF8.GetBytes(path + '\0'), RtldNow);

        // On Linux, "ANSI" is UTF-8.
        reason = Marshal.PtrToStringAnsi(dlerror())?.Replace($"{path}: ", "") ?? "";
        return library;
    }

    /// <summary>
    /// Returns the path of each loaded library whose file name contains one of <paramref name="names"/>.
    /// </summary>
    /// <remarks><c>Process.Modules</c> would be simpler, but IL2CPP lacks it.</remarks>
    public static IEnumerable<string> LoadedPaths(params string[] names) =>
        (IsWindows ? Modules() : MappedFiles())
            .Where(path => names.Any(Path.GetFileName(path).Contains))
            .Distinct();

    private static IEnumerable<string> MappedFiles() => File.Exists("/proc/self/maps")
        ? File.ReadAllLines("/proc/self/maps")
            .Where(line => line.Contains('/'))
            .Select(line => line.Remove(0, line.IndexOf('/')))
        : [];

    private static IEnumerable<string> Modules()
    {
        var modules = new IntPtr[4096];
        char[] path = new char[short.MaxValue];
        K32EnumProcessModules(GetCurrentProcess(), modules, modules.Length * IntPtr.Size, out int bytes);
        return modules.Take(bytes / IntPtr.Size)
            .Select(module => new string(path, 0, GetModuleFileNameW(module, path, path.Length)));
    }

    [DllImport(Kernel32, CharSet = CharSet.Unicode, ExactSpelling = true, SetLastError = true)]
    private static extern IntPtr LoadLibraryExW(string path, IntPtr reserved, uint flags);

    [DllImport(Kernel32, ExactSpelling = true)]
    private static extern IntPtr GetCurrentProcess();

    [DllImport(Kernel32, ExactSpelling = true)]
    private static extern bool K32EnumProcessModules(
        IntPtr process, [Out] IntPtr[] modules, int capacity, out int bytes);

    [DllImport(Kernel32, CharSet = CharSet.Unicode, ExactSpelling = true)]
    private static extern int GetModuleFileNameW(IntPtr module, [Out] char[] path, int capacity);

    [DllImport(Libdl)]
    private static extern IntPtr dlopen(byte[] path, int flags);

    [DllImport(Libdl)]
    private static extern IntPtr dlerror();
}
