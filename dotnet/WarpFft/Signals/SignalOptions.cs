namespace WarpFft;

/// <summary>The choices that every operation on signals has. They are read when a call starts or a plan is made.</summary>
public class SignalOptions
{
    /// <summary>
    /// Where to run. With <see cref="Device.Auto"/>, the default, the size of a call and the machine decide, so a result is
    /// the same on every run. A named GPU never falls back.
    /// </summary>
    public Device Device
    {
        get;
        set => field = Require.NotNull(value, nameof(value));
    } = Device.Auto;

    /// <summary>
    /// The signals of equal length that lie end to end in the input of one call or of a stream: 1 unless set. A plan counts
    /// them for itself.
    /// </summary>
    /// <exception cref="ArgumentOutOfRangeException">The value is below 1.</exception>
    public int Channels
    {
        get;
        set => field = (int)Require.AtLeast(value, 1, nameof(Channels))!;
    } = 1;

    /// <inheritdoc cref="FftOptions.MaxThreads" path="/exception"/>
    /// <summary>The most threads that work on a call: one for each processor unless set.</summary>
    public int? MaxThreads
    {
        get;
        set => field = (int?)Require.AtLeast(value, 1, nameof(MaxThreads));
    }

    /// <inheritdoc cref="FftOptions.MemoryBudget" path="/exception"/>
    /// <summary>The most bytes of a GPU's memory that a call on host memory takes for staging and scratch. One frame must fit.</summary>
    public long? MemoryBudget
    {
        get;
        set => field = Require.AtLeast(value, FftOptions.SmallestMemoryBudget, nameof(MemoryBudget));
    }

    /// <inheritdoc cref="FftOptions.ExpectedCalls" path="/exception"/>
    /// <summary>
    /// The calls that <see cref="Device.Auto"/> may count on to repay a GPU's start: unless set, 200 for a plan or a stream
    /// and 1 for one call.
    /// </summary>
    public int? ExpectedCalls
    {
        get;
        set => field = (int?)Require.AtLeast(value, 1, nameof(ExpectedCalls));
    }
}
