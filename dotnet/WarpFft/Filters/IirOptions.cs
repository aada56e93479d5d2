namespace WarpFft;

/// <summary>The options of an <see cref="IirFilter"/>. Such a filter always runs on the CPU.</summary>
public sealed class IirOptions
{
    /// <summary>The number of signals of equal length in the input. The default is 1.</summary>
    /// <exception cref="ArgumentOutOfRangeException">The value is below 1.</exception>
    public int Channels
    {
        get;
        set => field = (int)Require.AtLeast(value, 1)!;
    } = 1;

    /// <summary>
    /// Whether the channels alternate sample by sample, in the input and in the result. By default they follow one
    /// another.
    /// </summary>
    public bool IsInterleaved { get; set; }

    /// <summary>
    /// The maximum number of threads that share the channels of a large call. The default is one for each processor.
    /// </summary>
    /// <exception cref="ArgumentOutOfRangeException">The value is below 1.</exception>
    public int? MaxThreads
    {
        get;
        set => field = Require.AtLeast(value, 1);
    }
}
