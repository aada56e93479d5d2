using System.Runtime.InteropServices;
using System.Text;

namespace WarpFft.Benchmarks;

/// <summary>NVIDIA's compiler of CUDA C++, for the peer's own kernels.</summary>
internal static unsafe class Nvrtc
{
    /// <summary>
    /// The cubin of <paramref name="source"/>, by the compiler that lies in <paramref name="folder"/>.
    /// </summary>
    public static byte[] Compile(string folder, string source, params string[] options)
    {
        // The compiler asks for its built-ins by name, so they are loaded first.
        IntPtr Load(string pattern) => NativeLibrary.Load(
            Directory.GetFiles(folder, pattern).MinBy(path => path.Length)
            ?? throw new InvalidOperationException(
                $"The peer's kernels need NVRTC, which is not beside cuFFT in {folder}."));
        Load("*nvrtc-builtins*" + (OperatingSystem.IsWindows() ? ".dll" : ".so*"));
        IntPtr library = Load(OperatingSystem.IsWindows() ? "nvrtc64*.dll" : "libnvrtc.so*");
        IntPtr made;
        nint[] texts = [.. options.Prepend(source).Select(Marshal.StringToCoTaskMemUTF8)];
        Cuda.Call(library, "nvrtcCreateProgram", (nint)(&made), texts[0]);
        IntPtr program = made;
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
            fixed (nint* start = texts)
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
            Cuda.Call(library, "nvrtcDestroyProgram", (nint)(&made));
            Array.ForEach(texts, Marshal.FreeCoTaskMem);
        }
    }
}
