namespace WarpFft;

/// <summary>Which direction carries the factor 1/N, as SciPy's <c>norm</c>.</summary>
public enum FftNorm
{
    /// <summary>The inverse transform is scaled by 1/N, and the forward transform is not scaled.</summary>
    Backward = 0,

    /// <summary>Both directions are scaled by 1/sqrt(N), which preserves energy.</summary>
    Ortho = 1,

    /// <summary>The forward transform is scaled by 1/N, and the inverse transform is not scaled.</summary>
    Forward = 2,
}

/// <summary>The implementation that computes a transform.</summary>
public enum FftEngine
{
    /// <summary>
    /// WarpFft's own: generated kernels on a GPU, and SIMD code on the CPU. It needs only the driver.
    /// </summary>
    BuiltIn = 0,

    /// <summary>NVIDIA's cuFFT, which must be installed. It runs on a GPU, and never falls back to the CPU.</summary>
    CuFft = 1,
}

/// <summary>How the planner chooses the recipes of a plan's GPU kernels.</summary>
public enum FftEffort
{
    /// <summary>The planner uses a cost model of the GPU. The same problem always gets the same recipe.</summary>
    Estimate = 0,

    /// <summary>
    /// The planner times the model's best few recipes on the GPU, which takes seconds and memory for a trial batch. The
    /// last bits of a result can differ between plans. The CPU and cuFFT ignore this setting.
    /// </summary>
    Measure = 1,
}

/// <summary>The options of an FFT, a DCT or a DST.</summary>
public sealed class FftOptions : ExecutionOptions
{
    /// <summary>The scaling. The default is <see cref="FftNorm.Backward"/>.</summary>
    public FftNorm Norm { get; set; }

    /// <summary>The implementation. The default is <see cref="FftEngine.BuiltIn"/>.</summary>
    public FftEngine Engine { get; set; }

    /// <summary>How GPU recipes are chosen. The default is <see cref="FftEffort.Estimate"/>.</summary>
    public FftEffort Effort { get; set; }
}
