using System.Runtime.InteropServices;

namespace WarpFft.Interop;

/// <summary>Makes the first native call, so that a library that cannot load gives one clear exception.</summary>
internal static class NativeLoader
{
    private static volatile bool s_isLoaded;

    public static string Version { get; } = typeof(NativeLoader).Assembly.GetName().Version!.ToString(3);

    /// <summary>Called before any export that takes no handle.</summary>
    public static void Ensure()
    {
        if (s_isLoaded)
        {
            return;
        }

        Text text;
        try
        {
            NativeMethods.warpfft_version(out text).Check();
        }
        catch (Exception cause) when (cause is DllNotFoundException or BadImageFormatException or EntryPointNotFoundException)
        {
            throw new NativeLibraryException(
                $"WarpFft's native library, {NativeMethods.NativeLib}, did not load. The package carries it for x64 Linux; "
                + $"this process is {RuntimeInformation.ProcessArchitecture} on {RuntimeInformation.OSDescription}. {cause.Message}",
                cause);
        }

        string found = text.Take();
        if (found != Version)
        {
            throw new NativeLibraryException(
                $"WarpFft {Version} loaded version {found} of {NativeMethods.NativeLib}. Remove the stray copy and rebuild.");
        }

        s_isLoaded = true;
    }
}
