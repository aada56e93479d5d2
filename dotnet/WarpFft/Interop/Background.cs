using System.Buffers;

namespace WarpFft.Interop;

/// <summary>Runs a native call on the thread pool. Progress and cancellation go through memory that both sides read.</summary>
internal static class Background
{
    private static readonly TimeSpan s_reportInterval = TimeSpan.FromMilliseconds(15);

    /// <summary>Calls <paramref name="work"/> with the address of a <see cref="ProgressState"/>. The task never ends before it does.</summary>
    public static async Task Run(Action<IntPtr> work, IProgress<double>? progress, CancellationToken cancellation)
    {
        var progressState = new ProgressState[1];
        using MemoryHandle pin = progressState.AsMemory().Pin();
        using CancellationTokenRegistration link = cancellation.Register(() => Volatile.Write(ref progressState[0].cancelled, 1));
        Task running = Task.Run(() => work(pin.Address()), cancellation);
        try
        {
            double reported = 0;
            while (progress is not null && await Task.WhenAny(running, Task.Delay(s_reportInterval, CancellationToken.None)).ConfigureAwait(false) != running)
            {
                // It starts again if the CPU takes over from a GPU.
                if (Volatile.Read(ref progressState[0].progress) is var share && share > reported && share < 1)
                {
                    progress.Report(reported = share);
                }
            }

            await running.ConfigureAwait(false);
        }
        catch (OperationCanceledException) when (cancellation.IsCancellationRequested)
        {
            throw new OperationCanceledException(cancellation);
        }
        finally
        {
            // If a report threw, the call is still using the caller's memory.
            Volatile.Write(ref progressState[0].cancelled, 1);
            await running.ContinueWith(task => task.Exception, default, TaskContinuationOptions.ExecuteSynchronously, TaskScheduler.Default).ConfigureAwait(false);
        }

        progress?.Report(1);
    }
}
