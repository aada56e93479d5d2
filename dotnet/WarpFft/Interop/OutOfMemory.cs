namespace WarpFft.Interop;

/// <summary>The retry of a native call that has run out of memory.</summary>
internal static class OutOfMemory
{
    /// <summary>
    /// A native call whose arguments and results are in <paramref name="state"/>, so that it needs no closure.
    /// </summary>
    public delegate Status NativeCall<TState>(ref TState state);

    /// <summary>
    /// Makes a call. If memory runs out, frees undisposed objects and the native cache, and makes the call once more. A
    /// call that reports <see cref="Status.OutOfMemoryPartlyWritten"/> has changed its input, and is not repeated.
    /// </summary>
    /// <returns>The status of the last attempt.</returns>
    public static Status Retry<TState>(ref TState state, NativeCall<TState> call)
    {
        Status status = call(ref state);
        if (status != Status.OutOfMemory)
        {
            return status;
        }

        GC.Collect();
        GC.WaitForPendingFinalizers();
        NativeMethods.warpfft_cache_clear().Check();
        return call(ref state);
    }

    /// <summary>Retries a call for which allocating a closure does not matter.</summary>
    /// <returns>The status of the last attempt.</returns>
    public static Status Retry(Func<Status> call) => Retry(ref call, static (ref call) => call());
}
