using System.Buffers;
using WarpFft.Interop;

namespace WarpFft;

/// <summary>
/// Runs a native call on the thread pool. Native code never calls back, so progress and cancellation pass through a
/// <see cref="ProgressState"/> that both sides poll.
/// </summary>
internal static class AsyncCall
{
    private static readonly TimeSpan s_reportInterval = TimeSpan.FromMilliseconds(15);

    /// <summary>Runs a call on the thread pool. The task never ends before the call does.</summary>
    /// <param name="work">The call, which gets the address of the <see cref="ProgressState"/>.</param>
    /// <param name="pins">
    /// The <c>Pin</c> method of each memory that the call uses. Pinning also keeps a <see cref="PinnedBuffer{T}"/>
    /// alive.
    /// </param>
    /// <param name="progress">Receives the fraction that is done, which rises and ends at 1.</param>
    /// <param name="cancellationToken">Stops the call after the chunk of work in progress.</param>
    /// <param name="plan">A handle to keep alive until the task ends.</param>
    public static async Task Run(
        Action<IntPtr> work,
        Func<MemoryHandle>[] pins,
        IProgress<double>? progress,
        CancellationToken cancellationToken,
        NativeHandle? plan = null)
    {
        using NativeHandle.Lease lease = NativeHandle.Borrow(plan);
        List<MemoryHandle> pinned = [];
        try
        {
            pinned.AddRange(pins.Select(pin => pin()));
            await RunAndPoll(work, progress, cancellationToken).ConfigureAwait(false);
        }
        finally
        {
            pinned.ForEach(memory => memory.Dispose());
        }

        progress?.Report(1);
    }

    /// <summary>
    /// Runs a one-call function on the thread pool, with a copy of its options, and returns its result.
    /// </summary>
    public static async Task<TResult> RunFunction<TOptions, TResult>(
        Func<TOptions?, IntPtr, TResult> function,
        TOptions? options,
        Func<MemoryHandle>[] pins,
        IProgress<double>? progress,
        CancellationToken cancellationToken)
        where TOptions : ExecutionOptions
    {
        TOptions? copy = ExecutionOptions.Copy(options);
        TResult result = default!;
        await Run(progressState => result = function(copy, progressState), pins, progress, cancellationToken)
            .ConfigureAwait(false);
        return result;
    }

    /// <summary>Does for managed work what the native library does between two chunks of a call.</summary>
    /// <exception cref="OperationCanceledException">The call has been cancelled.</exception>
    public static unsafe void ReportOrCancel(IntPtr progressState, double fraction)
    {
        var state = (ProgressState*)progressState;
        Volatile.Write(ref state->progress, fraction);
        if (Volatile.Read(ref state->cancelled) != 0)
        {
            throw new OperationCanceledException();
        }
    }

    private static async Task RunAndPoll(
        Action<IntPtr> work, IProgress<double>? progress, CancellationToken cancellationToken)
    {
        var state = new ProgressState[1];
        void Cancel() => Volatile.Write(ref state[0].cancelled, 1);
        using MemoryHandle pin = state.AsMemory().Pin();
        using CancellationTokenRegistration registration = cancellationToken.Register(Cancel);
        Task call = Task.Run(() => work(pin.Address()), cancellationToken);
        try
        {
            double reported = 0;
            while (progress is not null && !await EndsWithinInterval(call).ConfigureAwait(false))
            {
                // The fraction starts again from 0 if the CPU takes over from a GPU that has failed.
                double fraction = Volatile.Read(ref state[0].progress);
                if (fraction > reported && fraction < 1)
                {
                    reported = fraction;
                    progress.Report(fraction);
                }
            }

            await call.ConfigureAwait(false);
        }
        catch (OperationCanceledException) when (cancellationToken.IsCancellationRequested)
        {
            throw new OperationCanceledException(cancellationToken);
        }
        finally
        {
            // If the progress callback threw, the call is still using the caller's memory.
            Cancel();
            await Task.WhenAny(call).ConfigureAwait(false);

            // Reading the call's exception marks it as observed.
            _ = call.Exception;
        }
    }

    private static async Task<bool> EndsWithinInterval(Task call) =>
        await Task.WhenAny(call, Task.Delay(s_reportInterval)).ConfigureAwait(false) == call;
}
