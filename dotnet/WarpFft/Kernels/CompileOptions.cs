namespace WarpFft;

/// <summary>The options for compiling CUDA C++. They are read when the call starts.</summary>
public sealed class CompileOptions
{
    /// <summary>Preprocessor macros and their values, by name.</summary>
    public IDictionary<string, string> Defines { get; } = new Dictionary<string, string>();

    /// <summary>The texts of in-memory headers, by the name that <c>#include</c> uses.</summary>
    public IDictionary<string, string> Headers { get; } = new Dictionary<string, string>();

    /// <summary>The directories that are searched for headers, after the directory of the including file.</summary>
    public IList<string> IncludeDirectories { get; } = [];

    /// <summary>The instances of template kernels to compile, such as <c>scale&lt;float&gt;</c>.</summary>
    public IList<string> Instances { get; } = [];

    /// <summary>Further options for NVRTC, such as <c>--use_fast_math</c>.</summary>
    public IList<string> Flags { get; } = [];

    /// <summary>
    /// The compute capability of the oldest GPU to run on, such as a GPU's <see cref="DeviceInfo.ComputeCapability"/>.
    /// If it is newer than the compiler supports, the compiler's newest is used. The default is 5.2 with NVRTC 12, and
    /// 7.5 with NVRTC 13.
    /// </summary>
    public Version? ComputeCapability { get; set; }

    /// <summary>
    /// The path of NVRTC's library or its directory. The default is the value of <c>WARPFFT_NVRTC</c>, or else version
    /// 12 or 13 in the CUDA toolkit or on the system's search path.
    /// </summary>
    public string? CompilerPath { get; set; }
}
