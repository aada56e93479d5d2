using System.Numerics;

namespace WarpFft;

/// <summary>The size and layout of the blocks that a streaming object receives.</summary>
public sealed class StreamingOptions
{
    /// <summary>
    /// The number of samples of each channel that are processed at a time. The default is 1024. A block may have any
    /// length, but this length is the fastest. A GPU is faster than the CPU only with far longer blocks.
    /// </summary>
    /// <exception cref="ArgumentOutOfRangeException">The value is below 1.</exception>
    public int BlockLength
    {
        get;
        set => field = (int)Require.AtLeast(value, 1)!;
    } = 1024;

    /// <summary>
    /// Whether a block's channels alternate sample by sample. They do if this or
    /// <see cref="SignalOptions.IsInterleaved"/> is set, and otherwise follow one another.
    /// </summary>
    public bool IsInterleaved { get; set; }
}

/// <summary>
/// An operation on signals that arrive in blocks. Up to rounding, its results are those of one call on the whole
/// signal. Writing a block allocates no managed memory, and calls from several threads are serialised. A <c>Write</c>
/// that throws leaves the object and the block unchanged, so it can be repeated.
/// </summary>
/// <example>
/// <code>
/// using StreamingFir&lt;float&gt; fir = StreamingPlan.ForSingle.Fir(taps);
/// foreach (float[] block in blocks)
/// {
///     fir.Write(block, block);
/// }
/// </code>
/// </example>
public abstract class StreamingPlan : IDisposable
{
    private readonly SignalPlan _plan;
    private bool _isDisposed;

    private protected StreamingPlan(SignalPlan plan, int channels, FilterTail? tail = null)
    {
        _plan = plan;
        Tail = tail;
        Channels = channels;
    }

    /// <summary>Creates streaming objects for real doubles.</summary>
    public static StreamingPlanner<double, double, Complex> ForDouble { get; } = new();

    /// <summary>Creates streaming objects for real floats.</summary>
    public static StreamingPlanner<float, float, ComplexF> ForSingle { get; } = new();

    /// <summary>Creates streaming objects for double-precision complex samples.</summary>
    public static StreamingPlanner<Complex, double, Complex> ForComplex { get; } = new();

    /// <summary>Creates streaming objects for single-precision complex samples.</summary>
    public static StreamingPlanner<ComplexF, float, ComplexF> ForComplexF { get; } = new();

    /// <summary>The number of channels in each block.</summary>
    public int Channels { get; }

    /// <summary>
    /// Where the blocks are processed. <see cref="Device.Auto"/> chooses once, when the object is created, and changes
    /// to the CPU only if the GPU fails.
    /// </summary>
    public Device Device => _plan.Device;

    /// <inheritdoc cref="SignalPlan.Reason"/>
    public string Reason => _plan.Reason;

    /// <inheritdoc cref="SignalPlan.Recipe"/>
    public string Recipe =>
        Tail is null ? _plan.Recipe : $"{_plan.Recipe}; and {Tail.Length} later taps by partitioned convolution";

    /// <summary>The part of a long filter that the plan leaves out.</summary>
    private protected FilterTail? Tail { get; }

    private protected object SyncRoot { get; } = new();

    /// <summary>Discards every block written so far.</summary>
    public abstract void Reset();

    /// <summary>Frees the object's native plan.</summary>
    public void Dispose()
    {
        _isDisposed = true;
        _plan.Dispose();
        Tail?.Dispose();
        GC.SuppressFinalize(this);
    }

    /// <summary>
    /// Checks that a block can be written, and returns the number of samples in each of its channels.
    /// </summary>
    private protected int CheckBlock(int blockLength) => _isDisposed
        ? throw new ObjectDisposedException(nameof(StreamingPlan))
        : Require.ChannelLength(blockLength, Channels, "block");
}
