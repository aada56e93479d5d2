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
    /// <summary>By a model of the GPU. The same problem always gets the same recipe.</summary>
    Estimate = 0,

    /// <summary>
    /// By timing the model's best few on the GPU, which takes seconds and memory for a trial batch. The last bits
    /// of a result can differ between plans. The CPU and cuFFT ignore it.
    /// </summary>
    Measure = 1,
}

/// <summary>The choices for a transform. They are read when a call starts or a plan is made.</summary>
public sealed class FftOptions
{
    internal const long SmallestMemoryBudget = 2 << 20;

    /// <summary>Where to run: <see cref="Device.Auto"/> unless set. A named GPU never falls back.</summary>
    public Device Device
    {
        get;
        set => field = Require.NotNull(value, nameof(value));
    } = Device.Auto;

    /// <summary>
    /// Devices that share the rows of each call on host memory, in place of <see cref="Device"/>. A faster one takes more,
    /// so which takes a row can differ between calls. None falls back.
    /// </summary>
    /// <exception cref="ArgumentException">The list is empty, has more than 64, or holds a null.</exception>
    public IReadOnlyList<Device>? Devices
    {
        get;
        set
        {
            Require.InRange(value?.Count ?? 1, 1, Job.MaxDevices, "count of devices");
            field = value?.Select(device => Require.NotNull(device, nameof(value))).ToList().AsReadOnly();
        }
    }

    /// <summary>
    /// The most threads that work on a call: one for each processor unless set. With 1, the work stays on the calling
    /// thread. Each of several <see cref="Devices"/> gets at least one.
    /// </summary>
    /// <exception cref="ArgumentOutOfRangeException">The value is below 1.</exception>
    public int? MaxThreads
    {
        get;
        set => field = (int?)Require.AtLeast(value, 1, nameof(MaxThreads));
    }

    /// <summary>
    /// The most bytes of a GPU's memory that a call on host memory takes for staging and scratch: what is free unless set.
    /// A larger batch streams through in chunks, but one row must fit. It also bounds the pinned staging on the host.
    /// </summary>
    /// <exception cref="ArgumentOutOfRangeException">The value is below 2 MiB.</exception>
    public long? MemoryBudget
    {
        get;
        set => field = Require.AtLeast(value, SmallestMemoryBudget, nameof(MemoryBudget));
    }

    /// <summary>
    /// The calls that <see cref="Device.Auto"/> may count on to repay a GPU's start. Unless set, it is 200 for a plan and 1
    /// for a one-call transform. Once there have been more, it counts on as many again.
    /// </summary>
    /// <exception cref="ArgumentOutOfRangeException">The value is below 1.</exception>
    public int? ExpectedCalls
    {
        get;
        set => field = (int?)Require.AtLeast(value, 1, nameof(ExpectedCalls));
    }

    /// <summary>The scaling: <see cref="FftNorm.Backward"/> unless set.</summary>
    public FftNorm Norm { get; set; }

    /// <summary>Whose code: <see cref="FftEngine.BuiltIn"/> unless set.</summary>
    public FftEngine Engine { get; set; }

    /// <summary>How GPU recipes are chosen: <see cref="FftEffort.Estimate"/> unless set.</summary>
    public FftEffort Effort { get; set; }

    internal FftOptions Copy() => (FftOptions)MemberwiseClone();
}
