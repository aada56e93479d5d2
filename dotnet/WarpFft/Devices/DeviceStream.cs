using System.Diagnostics.CodeAnalysis;
using WarpFft.Interop;

namespace WarpFft;

/// <summary>
/// A CUDA stream, from <see cref="Device.CreateStream"/>. Its kernels, transforms and copies run in order, and may
/// overlap those of other streams. On the CPU, each piece of work runs during the call that queues it.
/// </summary>
/// <example>
/// <code>
/// using DeviceStream stream = device.CreateStream();
/// input.CopyFrom(pinnedSamples, 0, stream);
/// plan.Forward(input, output, stream);
/// output.CopyTo(pinnedBins, 0, stream);
/// stream.Synchronize();
/// </code>
/// </example>
[SuppressMessage("Naming", "CA1711", Justification = "Stream is CUDA's term.")]
public sealed class DeviceStream : IDisposable
{
    private readonly NativeHandle _handle;
    private readonly bool _isDefault;

    internal DeviceStream(Device device, IntPtr handle, bool isDefault = false)
    {
        _handle = new NativeHandle(handle, NativeMethods.warpfft_stream_free, nameof(DeviceStream));
        _isDefault = isDefault;
        Device = device;
    }

    /// <summary>The device that runs the stream's work.</summary>
    public Device Device { get; }

    /// <summary>
    /// The stream's <c>CUstream</c> or <c>cudaStream_t</c> in the GPU's primary context, or zero on the CPU. It is
    /// valid until the stream is disposed.
    /// </summary>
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

    /// <summary>Waits for all the stream's work.</summary>
    /// <exception cref="DriverException">Some of that work has failed.</exception>
    /// <exception cref="ObjectDisposedException">The stream was disposed.</exception>
    public void Synchronize()
    {
        using NativeHandle.Lease stream = _handle.Borrow();
        NativeMethods.warpfft_stream_synchronize(stream.Value).Check();
    }

    /// <summary>Records an event after the work that has been queued so far.</summary>
    /// <returns>The event, which the caller disposes.</returns>
    /// <exception cref="ObjectDisposedException">The stream was disposed.</exception>
    public DeviceEvent Record()
    {
        using NativeHandle.Lease stream = _handle.Borrow();
        NativeMethods.warpfft_stream_record(stream.Value, out IntPtr deviceEvent).Check();
        return new DeviceEvent(deviceEvent);
    }

    /// <summary>Makes the stream's later work wait for an event. On a GPU the call returns at once.</summary>
    /// <param name="point">An event of any stream.</param>
    /// <exception cref="ArgumentNullException">The event is null.</exception>
    /// <exception cref="ObjectDisposedException">The stream or the event was disposed.</exception>
    public void Wait(DeviceEvent point)
    {
        using NativeHandle.Lease stream = _handle.Borrow();
        using NativeHandle.Lease deviceEvent = Require.NotNull(point, nameof(point)).Handle.Borrow();
        NativeMethods.warpfft_stream_wait(stream.Value, deviceEvent.Value).Check();
    }

    /// <summary>
    /// Frees the stream. Its queued work still runs. Disposing a device's default stream does nothing.
    /// </summary>
    public void Dispose()
    {
        if (!_isDefault)
        {
            _handle.Dispose();
        }
    }

    /// <summary>
    /// Borrows an optional stream. With none, the handle is null, which stands for the default stream.
    /// </summary>
    internal static NativeHandle.Lease Borrow(DeviceStream? stream) => NativeHandle.Borrow(stream?._handle);
}
