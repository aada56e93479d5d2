namespace WarpFft;

/// <summary>The choices for linear solves. They are read when a call starts or a plan is made.</summary>
public sealed class LinearOptions
{
    /// <summary>Where to run. With <see cref="Device.Auto"/>, the default, a GPU gets only the work that it would finish sooner.</summary>
    public Device Device
    {
        get => Common.Device;
        set => Common.Device = value;
    }

    /// <inheritdoc cref="SignalOptions.MaxThreads"/>
    public int? MaxThreads
    {
        get => Common.MaxThreads;
        set => Common.MaxThreads = value;
    }

    /// <inheritdoc cref="FftOptions.MemoryBudget" path="/exception"/>
    /// <summary>The most bytes of a GPU's memory that a call on host memory takes for staging and scratch. One system must fit.</summary>
    public long? MemoryBudget
    {
        get => Common.MemoryBudget;
        set => Common.MemoryBudget = value;
    }

    /// <inheritdoc cref="SignalOptions.ExpectedCalls"/>
    public int? ExpectedCalls
    {
        get => Common.ExpectedCalls;
        set => Common.ExpectedCalls = value;
    }

    internal SignalOptions Common { get; } = new();
}
