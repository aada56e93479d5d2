namespace WarpFft;

/// <summary>A failure other than a wrong argument. The message says what to do.</summary>
public abstract class WarpFftException : Exception
{
    private protected WarpFftException(string message, Exception? cause = null)
        : base(message, cause)
    {
    }
}

/// <summary>A GPU was asked for that is absent, too old or will not start.</summary>
public sealed class DeviceUnavailableException : WarpFftException
{
    internal DeviceUnavailableException(string message)
        : base(message)
    {
    }
}

/// <summary>The named engine or device cannot compute the transform, as cuFFT cannot a DCT.</summary>
public sealed class UnsupportedTransformException : WarpFftException
{
    internal UnsupportedTransformException(string message)
        : base(message)
    {
    }
}

/// <summary>The GPU or the host has too little memory for a buffer or a plan.</summary>
public sealed class DeviceOutOfMemoryException : WarpFftException
{
    internal DeviceOutOfMemoryException(string message)
        : base(message)
    {
    }
}

/// <summary>WarpFft's own native library did not load, or cuFFT or NVRTC was needed and did not.</summary>
public sealed class NativeLibraryException : WarpFftException
{
    internal NativeLibraryException(string message, Exception? cause = null)
        : base(message, cause)
    {
    }
}

/// <summary>The NVIDIA driver or cuFFT refused a call, or a kernel has faulted.</summary>
public sealed class DriverException : WarpFftException
{
    internal DriverException(string message)
        : base(message)
    {
    }
}

/// <summary>A user's kernel did not compile, link or load. The message has the compiler's text.</summary>
public sealed class KernelCompilationException : WarpFftException
{
    internal KernelCompilationException(string message, string? file = null, int? line = null)
        : base(message) => (File, Line) = (file, line);

    /// <summary>The file of the first error, if it is in a source or a header.</summary>
    public string? File { get; }

    /// <summary>Its line there, from 1.</summary>
    public int? Line { get; }
}

/// <summary>A fault in WarpFft itself.</summary>
public sealed class InternalErrorException : WarpFftException
{
    internal InternalErrorException(string message)
        : base(message)
    {
    }
}
