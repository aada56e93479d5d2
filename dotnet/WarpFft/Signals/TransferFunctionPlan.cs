using WarpFft.Interop;

namespace WarpFft;

/// <summary>
/// A plan for the transfer functions from one reference to any number of responses, with their coherences. Each result
/// has <see cref="SignalPlan.OutputLength"/> values for each response.
/// </summary>
/// <typeparam name="TSample">The type of a sample.</typeparam>
/// <typeparam name="TReal">The type of a coherence.</typeparam>
/// <typeparam name="TComplex">The type of a complex gain.</typeparam>
public sealed class TransferFunctionPlan<TSample, TReal, TComplex> : SignalPlan
    where TSample : unmanaged
    where TReal : unmanaged
    where TComplex : unmanaged
{
    internal TransferFunctionPlan(NativePlan plan, PlanCall call, Framing framing)
        : base(plan, call) => Framing = framing;

    internal Framing Framing { get; }

    /// <inheritdoc cref="SpectralPlan{TSample, TValue}.GetFrequencies"/>
    public double[] GetFrequencies() => Framing.GetFrequencies();

    /// <summary>Computes the gain and the coherence of each response.</summary>
    /// <param name="reference">One channel.</param>
    /// <param name="responses">One or more whole channels.</param>
    /// <param name="gain">Receives the H1 estimates, and must have exactly their length.</param>
    /// <param name="coherence">Receives the coherences, and must have exactly their length.</param>
    /// <exception cref="ArgumentException">A length is wrong, or a result overlaps another array.</exception>
    /// <exception cref="ObjectDisposedException">The plan was disposed.</exception>
    public void Run(
        ReadOnlySpan<TSample> reference, ReadOnlySpan<TSample> responses, Span<TComplex> gain, Span<TReal> coherence) =>
        RunOn(reference, responses, gain, coherence, progressState: default);

    /// <summary>Computes each gain and coherence on the buffers' device. On a GPU the work is queued.</summary>
    /// <param name="reference">One channel.</param>
    /// <param name="responses">One or more whole channels.</param>
    /// <param name="gain">Receives the H1 estimates, and must have exactly their length.</param>
    /// <param name="coherence">Receives the coherences, and must have exactly their length.</param>
    /// <param name="stream">The stream to queue the work on, or null for the default stream.</param>
    /// <exception cref="ArgumentException">
    /// A length is wrong, a result overlaps another buffer, a buffer is null, or the devices differ.
    /// </exception>
    /// <exception cref="ObjectDisposedException">The plan, a buffer or the stream was disposed.</exception>
    public void Run(
        DeviceBuffer<TSample> reference,
        DeviceBuffer<TSample> responses,
        DeviceBuffer<TComplex> gain,
        DeviceBuffer<TReal> coherence,
        DeviceStream? stream = null) =>
        RunOn(reference, responses, gain, coherence, stream);

    /// <summary>Computes the gain and the coherence of each response on the thread pool.</summary>
    /// <param name="reference">One channel.</param>
    /// <param name="responses">One or more whole channels.</param>
    /// <param name="gain">Receives the H1 estimates, and must have exactly their length.</param>
    /// <param name="coherence">Receives the coherences, and must have exactly their length.</param>
    /// <param name="progress">Receives the fraction that is done, which rises and ends at 1.</param>
    /// <param name="cancellationToken">Stops the call after the chunk of work in progress.</param>
    /// <returns>
    /// A task that ends when the call no longer uses any of the memory. Leave the memory alone until then.
    /// </returns>
    /// <exception cref="ArgumentException">A length is wrong, or a result overlaps another array.</exception>
    /// <exception cref="ObjectDisposedException">The plan was disposed before the call.</exception>
    /// <exception cref="OperationCanceledException">The call was cancelled.</exception>
    public Task RunAsync(
        ReadOnlyMemory<TSample> reference,
        ReadOnlyMemory<TSample> responses,
        Memory<TComplex> gain,
        Memory<TReal> coherence,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default)
    {
        void Work(IntPtr state) => RunOn(reference.Span, responses.Span, gain.Span, coherence.Span, state);
        return Native.RunAsync(
            Work, [reference.Pin, responses.Pin, gain.Pin, coherence.Pin], progress, cancellationToken);
    }

    /// <summary>Runs a call on host memory, whose inputs are samples or 16-bit integers.</summary>
    internal unsafe void RunOn<TInput>(
        ReadOnlySpan<TInput> reference,
        ReadOnlySpan<TInput> responses,
        Span<TComplex> gain,
        Span<TReal> coherence,
        IntPtr progressState)
        where TInput : unmanaged
    {
        fixed (void* referenceStart = &reference.Start(), responsesStart = &responses.Start())
        fixed (void* gainStart = gain, coherenceStart = coherence)
        {
            HostArray* arrays = stackalloc HostArray[4];
            arrays[0] = Spans.AsNative(responsesStart, responses.Length);
            arrays[1] = Spans.AsNative(referenceStart, reference.Length);
            arrays[2] = Spans.AsNative(gainStart, gain.Length);
            arrays[3] = Spans.AsNative(coherenceStart, coherence.Length);
            PlanCall call = CallFor<TInput>() with { progress = progressState };
            Native.Run(ref call, arrays, arrayCount: 4);
        }
    }

    /// <summary>Runs a call on buffers, whose inputs are samples or 16-bit integers.</summary>
    internal void RunOn<TInput>(
        DeviceBuffer<TInput> reference,
        DeviceBuffer<TInput> responses,
        DeviceBuffer<TComplex> gain,
        DeviceBuffer<TReal> coherence,
        DeviceStream? stream)
        where TInput : unmanaged =>
        Native.Run(
            CallFor<TInput>(),
            stream,
            Require.Buffer(responses, nameof(responses)),
            Require.Buffer(reference, nameof(reference)),
            Require.Buffer(gain, nameof(gain)),
            Require.Buffer(coherence, nameof(coherence)));
}
