using System.Diagnostics.CodeAnalysis;
using WarpFft.Interop;

namespace WarpFft;

/// <summary>
/// A queue of kernels, transforms and copies, from <see cref="Device.CreateStream"/>. Its work runs in order, and may overlap
/// that of other streams. The CPU does each piece of work at once.
/// </summary>
[SuppressMessage("Naming", "CA1711", Justification = "A stream is what CUDA calls it.")]
public sealed class DeviceStream : IDisposable
{
    private readonly NativeHandle _handle;
    private readonly bool _isShared;

    internal DeviceStream(Device device, IntPtr stream, bool isShared = false) =>
        (Device, _handle, _isShared) = (device, new NativeHandle(stream, NativeMethods.warpfft_stream_free, nameof(DeviceStream)), isShared);

    /// <summary>Where its work runs.</summary>
    public Device Device { get; }

    /// <summary>Its <c>CUstream</c> or <c>cudaStream_t</c>, in the GPU's primary context, until it is disposed. Zero on the CPU.</summary>
    /// <exception cref="ObjectDisposedException">The stream was disposed.</exception>
    public nint Handle
    {
        get
        {
            using NativeHandle.Lease stream = _handle.Borrow();
            NativeMethods.warpfft_stream_handle(stream.Value, out IntPtr handle).Check();
            return handle;
        }
    }

    /// <summary>Waits for its work.</summary>
    /// <exception cref="DriverException">Some of that work has failed.</exception>
    /// <exception cref="ObjectDisposedException">The stream was disposed.</exception>
    public void Synchronize()
    {
        using NativeHandle.Lease stream = _handle.Borrow();
        NativeMethods.warpfft_stream_synchronize(stream.Value).Check();
    }

    /// <summary>An event that happens when the work queued so far has ended.</summary>
    /// <exception cref="ObjectDisposedException">The stream was disposed.</exception>
    public DeviceEvent Record()
    {
        using NativeHandle.Lease stream = _handle.Borrow();
        NativeMethods.warpfft_stream_record(stream.Value, out IntPtr deviceEvent).Check();
        return new DeviceEvent(deviceEvent);
    }

    /// <summary>Holds its later work until an event of any stream has happened. On a GPU the call returns at once.</summary>
    /// <exception cref="ObjectDisposedException">The stream or the event was disposed.</exception>
    public void Wait(DeviceEvent point)
    {
        using NativeHandle.Lease stream = _handle.Borrow(), deviceEvent = Require.NotNull(point, nameof(point)).Handle.Borrow();
        NativeMethods.warpfft_stream_wait(stream.Value, deviceEvent.Value).Check();
    }

    /// <summary>Frees the stream. Its queued work still runs. A device's default stream is never freed.</summary>
    public void Dispose()
    {
        if (!_isShared)
        {
            _handle.Dispose();
        }
    }

    /// <summary>With no stream, the lease is of a null handle.</summary>
    internal static NativeHandle.Lease Borrow(DeviceStream? stream) => stream?._handle.Borrow() ?? default;
}
