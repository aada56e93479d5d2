using System.Text;

namespace WarpFft.Interop;

/// <summary>Converts the results of the exports to exceptions and strings.</summary>
internal static class NativeResults
{
    /// <summary>
    /// Throws the exception for a failed call, with <paramref name="parameter"/> or else the one that the native
    /// library blames.
    /// </summary>
    public static void Check(this Status status, in ParameterNames names = default, string? parameter = null)
    {
        if (status != Status.Ok)
        {
            throw ToException(status, names, parameter);
        }
    }

    /// <summary>
    /// Throws the exception for a failed call in which only <paramref name="parameter"/> can be wrong.
    /// </summary>
    public static void Check(this Status status, string parameter) => status.Check(default, parameter);

    /// <summary>Decodes native text, and frees it.</summary>
    public static unsafe string Consume(this Text text)
    {
        string value = Encoding.UTF8.GetString((byte*)text.bytes, (int)text.length);
        NativeMethods.warpfft_text_free(text);
        return value;
    }

    private static Exception ToException(Status status, ParameterNames names, string? parameter)
    {
        NativeMethods.warpfft_last_error(out Text messageText, out Text parameterText);
        string message = messageText.Consume();
        string nativeName = parameterText.Consume();
        parameter ??= nativeName.Length > 0 ? names.Translate(nativeName) : null;
        return status switch
        {
            Status.InvalidArgument => new ArgumentException(message, parameter),
            Status.DeviceUnavailable => new DeviceUnavailableException(message),
            Status.Unsupported => new UnsupportedTransformException(message),
            Status.OutOfMemory or Status.OutOfMemoryPartlyWritten => new DeviceOutOfMemoryException(message),
            Status.LibraryMissing => new NativeLibraryException(message),
            Status.DriverFailure => new DriverException(message),
            Status.CompilationFailed => new KernelCompilationException(message),
            Status.Cancelled => new OperationCanceledException(message),
            _ => new InternalErrorException(message),
        };
    }
}
