using WarpFft.Interop;

namespace WarpFft;

/// <summary>A plan whose result is one spectrum for each pair of channels.</summary>
/// <typeparam name="TSample">The type of a sample.</typeparam>
/// <typeparam name="TValue">The type of a bin's value.</typeparam>
/// <example>
/// <code>
/// using CrossSpectralPlan&lt;double, double&gt; plan = SignalPlan.ForDouble.Coherence(x.Length);
/// double[] coherence = new double[plan.OutputLength];
/// plan.Run(x, y, coherence);
/// </code>
/// </example>
public sealed class CrossSpectralPlan<TSample, TValue> : SignalPlan
    where TSample : unmanaged
    where TValue : unmanaged
{
    internal CrossSpectralPlan(NativePlan plan, PlanCall call, Framing framing)
        : base(plan, call) => Framing = framing;

    internal Framing Framing { get; }

    /// <inheritdoc cref="SpectralPlan{TSample, TValue}.GetFrequencies"/>
    public double[] GetFrequencies() => Framing.GetFrequencies();

    /// <summary>
    /// Computes the spectrum of each channel of <paramref name="x"/> with the same channel of <paramref name="y"/>.
    /// </summary>
    /// <param name="x">One or more whole channels.</param>
    /// <param name="y">As many channels as <paramref name="x"/>.</param>
    /// <param name="destination">Receives the results, and must have exactly their length.</param>
    /// <exception cref="ArgumentException">A length is wrong, or the destination overlaps an input.</exception>
    /// <exception cref="ObjectDisposedException">The plan was disposed.</exception>
    public void Run(ReadOnlySpan<TSample> x, ReadOnlySpan<TSample> y, Span<TValue> destination) =>
        Run(x, y, destination, progressState: default);

    /// <summary>
    /// Computes the spectrum of each pair of channels on the buffers' device. On a GPU the work is queued.
    /// </summary>
    /// <param name="x">One or more whole channels.</param>
    /// <param name="y">As many channels as <paramref name="x"/>.</param>
    /// <param name="destination">Receives the results, and must have exactly their length.</param>
    /// <param name="stream">The stream to queue the work on, or null for the default stream.</param>
    /// <exception cref="ArgumentException">
    /// A length is wrong, the destination overlaps an input, a buffer is null, or the devices differ.
    /// </exception>
    /// <exception cref="ObjectDisposedException">The plan, a buffer or the stream was disposed.</exception>
    public void Run(
        DeviceBuffer<TSample> x,
        DeviceBuffer<TSample> y,
        DeviceBuffer<TValue> destination,
        DeviceStream? stream = null) =>
        Native.Run(
            Call,
            stream,
            Require.Buffer(x, nameof(x)),
            Require.Buffer(y, nameof(y)),
            Require.Buffer(destination, nameof(destination)));

    /// <summary>Computes the spectrum of each pair of channels on the thread pool.</summary>
    /// <param name="x">One or more whole channels.</param>
    /// <param name="y">As many channels as <paramref name="x"/>.</param>
    /// <param name="destination">
    /// Receives the results, and must have exactly their length. A cancelled call may have written a part of it.
    /// </param>
    /// <param name="progress">Receives the fraction that is done, which rises and ends at 1.</param>
    /// <param name="cancellationToken">Stops the call after the chunk of work in progress.</param>
    /// <returns>
    /// A task that ends when the call no longer uses any of the memory. Leave the memory alone until then.
    /// </returns>
    /// <exception cref="ArgumentException">A length is wrong, or the destination overlaps an input.</exception>
    /// <exception cref="ObjectDisposedException">The plan was disposed before the call.</exception>
    /// <exception cref="OperationCanceledException">The call was cancelled.</exception>
    public Task RunAsync(
        ReadOnlyMemory<TSample> x,
        ReadOnlyMemory<TSample> y,
        Memory<TValue> destination,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default)
    {
        void Work(IntPtr progressState) => Run(x.Span, y.Span, destination.Span, progressState);
        return Native.RunAsync(Work, [x.Pin, y.Pin, destination.Pin], progress, cancellationToken);
    }

    internal unsafe void Run(
        ReadOnlySpan<TSample> x, ReadOnlySpan<TSample> y, Span<TValue> destination, IntPtr progressState)
    {
        Require.Length(y.Length, x.Length, nameof(y));
        fixed (void* xStart = &x.Start(), yStart = &y.Start(), destinationStart = destination)
        {
            HostArray* arrays = stackalloc HostArray[3];
            arrays[0] = Spans.AsNative(xStart, x.Length);
            arrays[1] = Spans.AsNative(yStart, y.Length);
            arrays[2] = Spans.AsNative(destinationStart, destination.Length);
            PlanCall call = Call with { progress = progressState };
            Native.Run(ref call, arrays, arrayCount: 3);
        }
    }
}
