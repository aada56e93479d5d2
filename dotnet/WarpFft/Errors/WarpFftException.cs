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

/// <summary>WarpFft's own native library did not load, or cuFFT was asked for and did not.</summary>
public sealed class NativeLibraryException : WarpFftException
{
    internal NativeLibraryException(string message, Exception? cause = null)
        : base(message, cause)
    {
    }
}

/// <summary>The NVIDIA driver or cuFFT refused a call.</summary>
public sealed class DriverException : WarpFftException
{
    internal DriverException(string message)
        : base(message)
    {
    }
}

/// <summary>A fault in WarpFft itself.</summary>
public sealed class InternalErrorException : WarpFftException
{
    internal InternalErrorException(string message)
        : base(message)
    {
    }
}
