using System.Numerics;

namespace WarpFft;

/// <summary>How a stream's blocks arrive.</summary>
public sealed class StreamingOptions
{
    /// <summary>
    /// The samples of a channel that the stream works on at a time: 1024 unless set. A block may have any length, but this
    /// one is the fastest. A GPU needs a far longer one to gain.
    /// </summary>
    /// <exception cref="ArgumentOutOfRangeException">The value is below 1.</exception>
    public int BlockLength
    {
        get;
        set => field = (int)Require.AtLeast(value, 1, nameof(BlockLength))!;
    } = 1024;

    /// <summary>Whether the channels of a block take turns sample by sample, as in audio, and do not lie end to end.</summary>
    public bool IsInterleaved { get; set; }
}

/// <summary>
/// An operation on signals that arrive in blocks: <c>StreamingPlan.ForSingle.Fir(taps)</c>. Its results are those of one call
/// on the whole signal, to rounding. A block allocates no managed memory. Calls from several threads take turns.
/// A <c>Write</c> that throws leaves the stream and the block as they were, so it can be repeated.
/// </summary>
public abstract class StreamingPlan : IDisposable
{
    private protected StreamingPlan(SignalPlan plan, int channels) => (Plan, Channels) = (plan, channels);

    /// <summary>Makes streams of real doubles.</summary>
    public static StreamingPlanner<double, double, Complex> ForDouble { get; } = new(SignalPlan.ForDouble);

    /// <summary>Makes streams of real floats.</summary>
    public static StreamingPlanner<float, float, ComplexF> ForSingle { get; } = new(SignalPlan.ForSingle);

    /// <summary>Makes streams of double-precision complex samples.</summary>
    public static StreamingPlanner<Complex, double, Complex> ForComplex { get; } = new(SignalPlan.ForComplex);

    /// <summary>Makes streams of single-precision complex samples.</summary>
    public static StreamingPlanner<ComplexF, float, ComplexF> ForComplexF { get; } = new(SignalPlan.ForComplexF);

    /// <summary>The signals in each block.</summary>
    public int Channels { get; }

    /// <summary>Where its latest block ran or, before any, where one channel would.</summary>
    /// <exception cref="ObjectDisposedException">The stream was disposed.</exception>
    public Device Device => Plan.Device;

    private protected SignalPlan Plan { get; }

    private protected object Gate { get; } = new();

    private bool IsDisposed { get; set; }

    /// <summary>Forgets every block so far.</summary>
    public abstract void Reset();

    /// <summary>Frees the stream.</summary>
    public void Dispose()
    {
        IsDisposed = true;
        Plan.Dispose();
        GC.SuppressFinalize(this);
    }

    /// <summary>The samples that each channel has in a block of that many values.</summary>
    private protected int Length(int values) =>
        IsDisposed ? throw new ObjectDisposedException(nameof(StreamingPlan)) : OneCall.Length(values, Channels, "block");
}
