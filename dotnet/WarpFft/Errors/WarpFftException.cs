namespace WarpFft;

/// <summary>A failure other than a wrong argument. The message says what to do.</summary>
public abstract class WarpFftException : Exception
{
    private protected WarpFftException(string? message = null, Exception? innerException = null)
        : base(message, innerException)
    {
    }
}

/// <summary>The requested GPU is absent, is too old, or fails to initialise.</summary>
public sealed class DeviceUnavailableException : WarpFftException
{
    /// <summary>Creates the exception with the runtime's default message.</summary>
    public DeviceUnavailableException()
    {
    }

    /// <summary>Creates the exception with a message.</summary>
    /// <param name="message">What failed, and what to do about it.</param>
    public DeviceUnavailableException(string? message)
        : base(message)
    {
    }

    /// <summary>Creates the exception with a message and the exception that caused it.</summary>
    /// <param name="message">What failed, and what to do about it.</param>
    /// <param name="innerException">The cause.</param>
    public DeviceUnavailableException(string? message, Exception? innerException)
        : base(message, innerException)
    {
    }
}

/// <summary>The named engine or device cannot compute the transform. For example, cuFFT has no DCT.</summary>
public sealed class UnsupportedTransformException : WarpFftException
{
    /// <summary>Creates the exception with the runtime's default message.</summary>
    public UnsupportedTransformException()
    {
    }

    /// <summary>Creates the exception with a message.</summary>
    /// <param name="message">What failed, and what to do about it.</param>
    public UnsupportedTransformException(string? message)
        : base(message)
    {
    }

    /// <summary>Creates the exception with a message and the exception that caused it.</summary>
    /// <param name="message">What failed, and what to do about it.</param>
    /// <param name="innerException">The cause.</param>
    public UnsupportedTransformException(string? message, Exception? innerException)
        : base(message, innerException)
    {
    }
}

/// <summary>The GPU or the host has too little memory for a buffer or a plan.</summary>
public sealed class DeviceOutOfMemoryException : WarpFftException
{
    /// <summary>Creates the exception with the runtime's default message.</summary>
    public DeviceOutOfMemoryException()
    {
    }

    /// <summary>Creates the exception with a message.</summary>
    /// <param name="message">What failed, and what to do about it.</param>
    public DeviceOutOfMemoryException(string? message)
        : base(message)
    {
    }

    /// <summary>Creates the exception with a message and the exception that caused it.</summary>
    /// <param name="message">What failed, and what to do about it.</param>
    /// <param name="innerException">The cause.</param>
    public DeviceOutOfMemoryException(string? message, Exception? innerException)
        : base(message, innerException)
    {
    }
}

/// <summary>WarpFft's native library did not load, or cuFFT or NVRTC was needed and did not load.</summary>
public sealed class NativeLibraryException : WarpFftException
{
    /// <summary>Creates the exception with the runtime's default message.</summary>
    public NativeLibraryException()
    {
    }

    /// <summary>Creates the exception with a message.</summary>
    /// <param name="message">What failed, and what to do about it.</param>
    public NativeLibraryException(string? message)
        : base(message)
    {
    }

    /// <summary>Creates the exception with a message and the exception that caused it.</summary>
    /// <param name="message">What failed, and what to do about it.</param>
    /// <param name="innerException">The cause.</param>
    public NativeLibraryException(string? message, Exception? innerException)
        : base(message, innerException)
    {
    }
}

/// <summary>A call to the NVIDIA driver or cuFFT failed, or a kernel has faulted.</summary>
public sealed class DriverException : WarpFftException
{
    /// <summary>Creates the exception with the runtime's default message.</summary>
    public DriverException()
    {
    }

    /// <summary>Creates the exception with a message.</summary>
    /// <param name="message">What failed, and what to do about it.</param>
    public DriverException(string? message)
        : base(message)
    {
    }

    /// <summary>Creates the exception with a message and the exception that caused it.</summary>
    /// <param name="message">What failed, and what to do about it.</param>
    /// <param name="innerException">The cause.</param>
    public DriverException(string? message, Exception? innerException)
        : base(message, innerException)
    {
    }
}

/// <summary>A custom kernel did not compile, link or load. The message contains the compiler's output.</summary>
public sealed class KernelCompilationException : WarpFftException
{
    /// <summary>Creates the exception with the runtime's default message.</summary>
    public KernelCompilationException()
    {
    }

    /// <summary>Creates the exception with a message.</summary>
    /// <param name="message">What failed, and what to do about it.</param>
    public KernelCompilationException(string? message)
        : base(message)
    {
    }

    /// <summary>Creates the exception with a message and the exception that caused it.</summary>
    /// <param name="message">What failed, and what to do about it.</param>
    /// <param name="innerException">The cause.</param>
    public KernelCompilationException(string? message, Exception? innerException)
        : base(message, innerException)
    {
    }

    internal KernelCompilationException(string message, string file, int line)
        : base(message)
    {
        File = file;
        Line = line;
    }

    /// <summary>The file of the first error, if it is in a source or a header.</summary>
    public string? File { get; }

    /// <summary>The line of the first error in <see cref="File"/>, from 1.</summary>
    public int? Line { get; }
}

/// <summary>A bug in WarpFft itself.</summary>
public sealed class InternalErrorException : WarpFftException
{
    /// <summary>Creates the exception with the runtime's default message.</summary>
    public InternalErrorException()
    {
    }

    /// <summary>Creates the exception with a message.</summary>
    /// <param name="message">What failed, and what to do about it.</param>
    public InternalErrorException(string? message)
        : base(message)
    {
    }

    /// <summary>Creates the exception with a message and the exception that caused it.</summary>
    /// <param name="message">What failed, and what to do about it.</param>
    /// <param name="innerException">The cause.</param>
    public InternalErrorException(string? message, Exception? innerException)
        : base(message, innerException)
    {
    }
}
