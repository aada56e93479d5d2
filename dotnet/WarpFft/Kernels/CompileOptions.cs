namespace WarpFft;

/// <summary>How CUDA C++ is compiled. They are read when the call starts.</summary>
public sealed class CompileOptions
{
    /// <summary>Macros, by name, with their values.</summary>
    public IDictionary<string, string> Defines { get; } = new Dictionary<string, string>();

    /// <summary>Headers that are not files, by the name that <c>#include</c> gives, with their texts.</summary>
    public IDictionary<string, string> Headers { get; } = new Dictionary<string, string>();

    /// <summary>Where headers are looked for, after the folder of the file that includes them.</summary>
    public IList<string> IncludeDirectories { get; } = [];

    /// <summary>The instances of template kernels to make, such as <c>scale&lt;float&gt;</c>.</summary>
    public IList<string> Instances { get; } = [];

    /// <summary>NVRTC's own options, such as <c>--use_fast_math</c>.</summary>
    public IList<string> Flags { get; } = [];

    /// <summary>
    /// The compute capability of the oldest GPU to run on, such as a GPU's <see cref="DeviceInfo.ComputeCapability"/>. One
    /// that is newer than the compiler becomes the compiler's newest. Unless set, it is 5.2 with NVRTC 12 and 7.5 with 13.
    /// </summary>
    public Version? ComputeCapability { get; set; }

    /// <summary>
    /// NVRTC's library, or its folder. Unless set, it is what <c>WARPFFT_NVRTC</c> names, or else version 12 or 13 in the CUDA
    /// toolkit or on the system's path.
    /// </summary>
    public string? CompilerPath { get; set; }
}
