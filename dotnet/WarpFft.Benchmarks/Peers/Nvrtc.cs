using System.Runtime.InteropServices;
using System.Text;

namespace WarpFft.Benchmarks;

/// <summary>Direct calls to NVRTC, which compiles the peer's CUDA C++ kernels.</summary>
internal static unsafe class Nvrtc
{
    /// <summary>Compiles <paramref name="source"/> to a cubin with the NVRTC in <paramref name="folder"/>.</summary>
    public static byte[] Compile(string folder, string source, params string[] options)
    {
        // NVRTC loads its builtins library by name alone, so that library must already be loaded.
        IntPtr Load(string pattern) => NativeLibrary.Load(
            Directory.GetFiles(folder, pattern).MinBy(path => path.Length)
            ?? throw new InvalidOperationException(
                $"The peer's kernels need NVRTC, which is not beside cuFFT in {folder}."));
        Load("*nvrtc-builtins*" + (OperatingSystem.IsWindows() ? ".dll" : ".so*"));
        IntPtr library = Load(OperatingSystem.IsWindows() ? "nvrtc64*.dll" : "libnvrtc.so*");
        IntPtr created;
        nint[] strings = [.. options.Prepend(source).Select(Marshal.StringToCoTaskMemUTF8)];
        Cuda.Call(library, "nvrtcCreateProgram", (nint)(&created), strings[0]);
        IntPtr program = created;
        byte[] Get(string part)
        {
            nint size;
            Cuda.Call(library, $"nvrtcGet{part}Size", program, (nint)(&size));
            byte[] bytes = new byte[size];
            fixed (byte* start = bytes)
            {
                Cuda.Call(library, $"nvrtcGet{part}", program, (nint)start);
            }

            return bytes;
        }

        try
        {
            fixed (nint* start = strings)
            {
                Cuda.Call(library, "nvrtcCompileProgram", program, options.Length, (nint)(start + 1));
            }

            return Get("CUBIN");
        }
        catch (InvalidOperationException failure)
        {
            throw new InvalidOperationException(
                $"{failure.Message} {Encoding.UTF8.GetString(Get("ProgramLog"))}", failure);
        }
        finally
        {
            Cuda.Call(library, "nvrtcDestroyProgram", (nint)(&created));
            Array.ForEach(strings, Marshal.FreeCoTaskMem);
        }
    }
}
