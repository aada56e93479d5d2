using System.Text;

namespace WarpFft.Interop;

/// <summary>Turns what the exports return into exceptions and strings.</summary>
internal static class NativeResults
{
    public static void Check(this Status status)
    {
        if (status == Status.Ok)
        {
            return;
        }

        NativeMethods.warpfft_last_error(out Text text);
        string message = text.Take();
        throw status switch
        {
            Status.InvalidArgument => new ArgumentException(message),
            Status.DeviceUnavailable => new DeviceUnavailableException(message),
            Status.Unsupported => new UnsupportedTransformException(message),
            Status.OutOfMemory => new DeviceOutOfMemoryException(message),
            Status.LibraryMissing => new NativeLibraryException(message),
            Status.DriverFailure => new DriverException(message),
            _ => new InternalErrorException(message),
        };
    }

    /// <summary>Reads the text and frees it.</summary>
    public static unsafe string Take(this Text text)
    {
        string value = Encoding.UTF8.GetString((byte*)text.bytes, (int)text.length);
        NativeMethods.warpfft_text_free(text);
        return value;
    }
}
