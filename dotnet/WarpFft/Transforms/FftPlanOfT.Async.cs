using System.Buffers;
using WarpFft.Interop;

namespace WarpFft;

public sealed partial class FftPlan<TSample, TBin>
{
    /// <summary>The forward transform of each row, on the thread pool. Leave both memories alone until the task ends.</summary>
    /// <param name="input">1 to <see cref="Batch"/> whole rows.</param>
    /// <param name="destination">Exactly the room for their results. After a cancellation, a part of it may have been written.</param>
    /// <param name="progress">Gets the share that is done, which rises and ends at 1.</param>
    /// <param name="cancellationToken">Stops the call after the rows or the chunk in hand.</param>
    /// <exception cref="ArgumentException">A length is wrong, or the two overlap in part.</exception>
    /// <exception cref="ObjectDisposedException">The plan was disposed before the call.</exception>
    /// <exception cref="OperationCanceledException">The call was cancelled.</exception>
    public Task ForwardAsync(
        ReadOnlyMemory<TSample> input, Memory<TBin> destination, IProgress<double>? progress = null, CancellationToken cancellationToken = default) =>
        RunAsync(Direction.Forward, input, destination, progress, cancellationToken);

    /// <summary>The inverse transform of each row, on the thread pool. Leave both memories alone until the task ends.</summary>
    /// <inheritdoc cref="ForwardAsync"/>
    public Task InverseAsync(
        ReadOnlyMemory<TBin> input, Memory<TSample> destination, IProgress<double>? progress = null, CancellationToken cancellationToken = default) =>
        RunAsync(Direction.Inverse, input, destination, progress, cancellationToken);

    private async Task RunAsync<TIn, TOut>(
        Direction direction, ReadOnlyMemory<TIn> input, Memory<TOut> destination, IProgress<double>? progress, CancellationToken cancellation)
    {
        using NativeHandle.Lease plan = _handle.Borrow();
        using MemoryHandle from = input.Pin(), to = destination.Pin();
        void Work(IntPtr progressState) => RunHost(plan, direction, (from.Address(), input.Length), (to.Address(), destination.Length), 0, progressState);
        await Background.Run(Work, progress, cancellation).ConfigureAwait(false);
    }
}
