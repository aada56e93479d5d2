using System.Runtime.CompilerServices;

namespace WarpFft.Interop;

/// <summary>The retry of a native call that has run out of memory.</summary>
internal static class OutOfMemory
{
    /// <summary>Makes a call, and makes it once more if <see cref="PrepareRetry"/> says so.</summary>
    /// <returns>The status of the last attempt.</returns>
    public static Status Retry(Func<Status> call)
    {
        Status status = call();
        return PrepareRetry(status) ? call() : status;
    }

    /// <summary>
    /// If a call has run out of memory, frees undisposed objects and the native cache. Callers that must not allocate a
    /// closure use this in place of <see cref="Retry"/>.
    /// </summary>
    /// <returns>
    /// Whether to repeat the call. One that reports <see cref="Status.OutOfMemoryPartlyWritten"/> has changed its
    /// input, and is not repeated.
    /// </returns>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static bool PrepareRetry(Status status)
    {
        if (status == Status.OutOfMemory)
        {
            FreeMemory();
        }

        return status == Status.OutOfMemory;
    }

    private static void FreeMemory()
    {
        GC.Collect();
        GC.WaitForPendingFinalizers();
        NativeMethods.warpfft_cache_clear().Check();
    }
}
