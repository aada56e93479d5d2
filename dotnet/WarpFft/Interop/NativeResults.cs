using System.Text;

namespace WarpFft.Interop;

/// <summary>Turns what the exports return into exceptions and strings.</summary>
internal static class NativeResults
{
    public static void Check(this Status status)
    {
        if (status != Status.Ok)
        {
            throw Failure(status);
        }
    }

    /// <summary>
    /// The same, as the condition of a loop round a call that allocates. The first time that memory runs out, it frees
    /// what was never disposed and what is cached, and asks for another try.
    /// </summary>
    public static bool NeedsRetry(this Status status, ref bool hasRetried)
    {
        if (status != Status.OutOfMemory || hasRetried)
        {
            status.Check();
            return false;
        }

        Reclaim();
        return hasRetried = true;
    }

    /// <summary>Reads the text and frees it.</summary>
    public static unsafe string Take(this Text text)
    {
        string value = Encoding.UTF8.GetString((byte*)text.bytes, (int)text.length);
        NativeMethods.warpfft_text_free(text);
        return value;
    }

    private static void Reclaim()
    {
        GC.Collect();
        GC.WaitForPendingFinalizers();
        NativeMethods.warpfft_cache_clear().Check();
    }

    private static Exception Failure(Status status)
    {
        NativeMethods.warpfft_last_error(out Text text);
        string message = text.Take();
        return status switch
        {
            Status.InvalidArgument => new ArgumentException(message),
            Status.DeviceUnavailable => new DeviceUnavailableException(message),
            Status.Unsupported => new UnsupportedTransformException(message),
            Status.OutOfMemory or Status.OutOfMemoryMidway => new DeviceOutOfMemoryException(message),
            Status.LibraryMissing => new NativeLibraryException(message),
            Status.DriverFailure => new DriverException(message),
            Status.CompilationFailed => new KernelCompilationException(message),
            Status.Cancelled => new OperationCanceledException(message),
            _ => new InternalErrorException(message),
        };
    }
}
