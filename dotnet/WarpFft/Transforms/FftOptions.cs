namespace WarpFft;

/// <summary>Which direction carries the factor 1/N, as SciPy's <c>norm</c>.</summary>
public enum FftNorm
{
    /// <summary>The inverse is scaled by 1/N and the forward transform not at all.</summary>
    Backward = 0,

    /// <summary>Both are scaled by 1/sqrt(N), which preserves energy.</summary>
    Ortho = 1,

    /// <summary>The forward transform is scaled by 1/N and the inverse not at all.</summary>
    Forward = 2,
}

/// <summary>Whose code computes a transform.</summary>
public enum FftEngine
{
    /// <summary>WarpFft's: generated kernels on a GPU, vectorised code on the CPU. It needs only the driver.</summary>
    BuiltIn = 0,

    /// <summary>NVIDIA's cuFFT, which must be installed. It runs on a GPU, and never falls back to the CPU.</summary>
    CuFft = 1,
}

/// <summary>How the recipes of a plan's GPU kernels are chosen.</summary>
public enum FftEffort
{
    /// <summary>By a model of the card. The same problem always gets the same recipe.</summary>
    Estimate = 0,

    /// <summary>
    /// By timing the model's best few on the card, which takes seconds and memory for a trial batch. The last bits
    /// of a result can differ between plans. The CPU and cuFFT ignore it.
    /// </summary>
    Measure = 1,
}

/// <summary>The choices for a transform. They are read when a call starts or a plan is made.</summary>
public sealed class FftOptions
{
    /// <summary>Where to run: <see cref="Device.Auto"/> unless set. A named GPU never falls back.</summary>
    public Device Device
    {
        get;
        set => field = Require.NotNull(value, nameof(value));
    } = Device.Auto;

    /// <summary>The scaling: <see cref="FftNorm.Backward"/> unless set.</summary>
    public FftNorm Norm { get; set; }

    /// <summary>Whose code: <see cref="FftEngine.BuiltIn"/> unless set.</summary>
    public FftEngine Engine { get; set; }

    /// <summary>How GPU recipes are chosen: <see cref="FftEffort.Estimate"/> unless set.</summary>
    public FftEffort Effort { get; set; }
}
