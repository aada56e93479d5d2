using System.Text;
using WarpFft.Interop;

namespace WarpFft;

/// <summary>Users' own GPU code, as PTX or a cubin. <see cref="Device.Load"/> puts it on a GPU with the driver alone.</summary>
public sealed class KernelCode
{
    private unsafe KernelCode(byte[] image, string log = "")
    {
        NativeLoader.Ensure();
        (Image, Log) = (image, log);
        fixed (byte* start = image)
        {
            NativeMethods.warpfft_code_kernels((IntPtr)start, (ulong)image.Length, out Text names).Check();
            KernelNames = Array.AsReadOnly(names.Take().Split(['\n'], StringSplitOptions.RemoveEmptyEntries));
        }
    }

    /// <summary>Its kernels as C++ names them, with the parameters' types where a name is overloaded.</summary>
    public IReadOnlyList<string> KernelNames { get; }

    /// <summary>The compiler's warnings, if it was compiled here.</summary>
    public string Log { get; }

    internal byte[] Image { get; }

    /// <summary>The contents of a <c>.ptx</c> or <c>.cubin</c> file.</summary>
    /// <exception cref="ArgumentException">They are neither.</exception>
    public static KernelCode FromBytes(ReadOnlySpan<byte> image) => new(image.ToArray());

    /// <summary>Reads a <c>.ptx</c> or <c>.cubin</c> file.</summary>
    /// <exception cref="ArgumentException">It is neither.</exception>
    /// <exception cref="IOException">It cannot be read.</exception>
    public static KernelCode FromFile(string path) => new(File.ReadAllBytes(path));

    /// <summary>Takes PTX text.</summary>
    /// <exception cref="ArgumentException">It is not PTX.</exception>
    public static KernelCode FromPtx(string text) => new(Encoding.UTF8.GetBytes(Require.NotNull(text, nameof(text))));

    /// <summary>Compiles CUDA C++ to PTX. It needs NVRTC, and no GPU. Messages call the text <c>source.cu</c>.</summary>
    /// <exception cref="KernelCompilationException">The code has an error, or uses a function that it does not define.</exception>
    /// <exception cref="NativeLibraryException">NVRTC is not installed.</exception>
    public static KernelCode Compile(string source, CompileOptions? options = null)
    {
        var sources = new SourceSet(options ?? new());
        sources.AddText(Require.NotNull(source, nameof(source)));
        return Compile(sources);
    }

    /// <summary>Compiles files that may use each other's functions and variables, each by itself, and links them.</summary>
    /// <inheritdoc cref="Compile(string, CompileOptions)" path="/exception"/>
    /// <exception cref="IOException">A file cannot be read.</exception>
    public static KernelCode CompileFiles(IEnumerable<string> paths, CompileOptions? options = null)
    {
        var sources = new SourceSet(options ?? new());
        foreach (string path in Require.NotNull(paths, nameof(paths)))
        {
            sources.AddFile(path);
        }

        return Compile(sources);
    }

    /// <summary>What a file of it holds, to ship with an app.</summary>
    public byte[] ToArray() => [.. Image];

    private static KernelCode Compile(SourceSet sources)
    {
        (string ptx, string log) = sources.Compile();
        return new KernelCode(Encoding.UTF8.GetBytes(ptx), log);
    }
}
