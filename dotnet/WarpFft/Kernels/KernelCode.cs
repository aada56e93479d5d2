using System.Text;
using WarpFft.Interop;

namespace WarpFft;

/// <summary>
/// Custom GPU code, as PTX or a cubin. <see cref="Device.Load"/> loads it on a GPU, and needs only the driver.
/// </summary>
/// <example>
/// <code>
/// KernelCode code = KernelCode.Compile("__global__ void twice(float* x) { x[threadIdx.x] *= 2; }");
/// using KernelModule module = Device.Gpu(0).Load(code);
/// module.GetKernel("twice").Launch(grid: 1, block: 256, [buffer]);
/// </code>
/// </example>
public sealed class KernelCode
{
    private unsafe KernelCode(byte[] bytes, string parameter, string log = "")
    {
        NativeLoader.EnsureLoaded();
        Bytes = bytes;
        Log = log;
        fixed (byte* start = bytes)
        {
            NativeMethods.warpfft_code_kernels((IntPtr)start, (ulong)bytes.Length, out Text names).Check(parameter);
            KernelNames = Array.AsReadOnly(names.Consume().Split(['\n'], StringSplitOptions.RemoveEmptyEntries));
        }
    }

    /// <summary>The C++ names of the kernels. An overloaded name includes its parameters' types.</summary>
    public IReadOnlyList<string> KernelNames { get; }

    /// <summary>The compiler's warnings. It is empty for code that was loaded instead of compiled.</summary>
    public string Log { get; }

    internal byte[] Bytes { get; }

    /// <summary>Creates code from the contents of a <c>.ptx</c> or <c>.cubin</c> file.</summary>
    /// <param name="image">The contents, which are copied.</param>
    /// <returns>The code.</returns>
    /// <exception cref="ArgumentException">The contents are neither PTX nor a cubin.</exception>
    public static KernelCode FromBytes(ReadOnlySpan<byte> image) => new(image.ToArray(), nameof(image));

    /// <summary>Reads a <c>.ptx</c> or <c>.cubin</c> file.</summary>
    /// <param name="path">The file's path.</param>
    /// <returns>The code.</returns>
    /// <exception cref="ArgumentException">The file is neither PTX nor a cubin.</exception>
    /// <exception cref="IOException">The file cannot be read.</exception>
    public static KernelCode FromFile(string path) => new(File.ReadAllBytes(path), nameof(path));

    /// <summary>Creates code from PTX text.</summary>
    /// <param name="text">The PTX.</param>
    /// <returns>The code.</returns>
    /// <exception cref="ArgumentException">The text is null or is not PTX.</exception>
    public static KernelCode FromPtx(string text) =>
        new(Encoding.UTF8.GetBytes(Require.NotNull(text, nameof(text))), nameof(text));

    /// <summary>Compiles CUDA C++ to PTX. It needs NVRTC, but no GPU.</summary>
    /// <param name="source">The source text, which messages call <c>source.cu</c>.</param>
    /// <param name="options">Macros, headers and compiler flags, or null for the defaults.</param>
    /// <returns>The code.</returns>
    /// <exception cref="ArgumentException">The source is null, or it or an option contains a NUL.</exception>
    /// <exception cref="KernelCompilationException">
    /// The code has an error, or uses a function that it does not define.
    /// </exception>
    /// <exception cref="NativeLibraryException">NVRTC is not installed.</exception>
    public static KernelCode Compile(string source, CompileOptions? options = null)
    {
        var sources = new SourceSet(options ?? new());
        sources.AddText(Require.NotNull(source, nameof(source)));
        return Compile(sources, nameof(source));
    }

    /// <summary>
    /// Compiles CUDA C++ files separately, and links them. They may use each other's functions and variables.
    /// </summary>
    /// <param name="paths">The paths of the source files.</param>
    /// <param name="options">Macros, headers and compiler flags, or null for the defaults.</param>
    /// <returns>The code.</returns>
    /// <exception cref="ArgumentException">There are no paths, or a file or an option contains a NUL.</exception>
    /// <exception cref="KernelCompilationException">
    /// The code has an error, or uses a function that it does not define.
    /// </exception>
    /// <exception cref="NativeLibraryException">NVRTC is not installed.</exception>
    /// <exception cref="IOException">A file cannot be read.</exception>
    public static KernelCode CompileFiles(IEnumerable<string> paths, CompileOptions? options = null)
    {
        var sources = new SourceSet(options ?? new());
        foreach (string path in Require.NotNull(paths, nameof(paths)))
        {
            sources.AddFile(path);
        }

        return Compile(sources, nameof(paths));
    }

    /// <summary>Copies the code, so that it can be saved and shipped with an app.</summary>
    /// <returns>The contents of a <c>.ptx</c> or <c>.cubin</c> file.</returns>
    public byte[] ToArray() => [.. Bytes];

    private static KernelCode Compile(SourceSet sources, string parameter)
    {
        (string ptx, string log) = sources.Compile(parameter);
        return new KernelCode(Encoding.UTF8.GetBytes(ptx), parameter, log);
    }
}
