using WarpFft.Interop;

namespace WarpFft;

/// <summary>A point in a stream's work, from <see cref="DeviceStream.Record"/>.</summary>
public sealed class DeviceEvent : IDisposable
{
    internal DeviceEvent(IntPtr handle) =>
        Handle = new NativeHandle(handle, NativeMethods.warpfft_event_free, nameof(DeviceEvent));

    internal NativeHandle Handle { get; }

    /// <summary>Waits until the work before the event has ended.</summary>
    /// <exception cref="DriverException">That work has failed.</exception>
    /// <exception cref="ObjectDisposedException">The event was disposed.</exception>
    public void Synchronize()
    {
        using NativeHandle.Lease deviceEvent = Handle.Borrow();
        NativeMethods.warpfft_event_synchronize(deviceEvent.Value).Check();
    }

    /// <summary>Waits for two events, and measures the time between them.</summary>
    /// <param name="start">An earlier event on the same device.</param>
    /// <returns>The time from <paramref name="start"/> to this event, by the device's clock.</returns>
    /// <exception cref="ArgumentException">The earlier event is null or on another device.</exception>
    /// <exception cref="ObjectDisposedException">An event was disposed.</exception>
    public TimeSpan Since(DeviceEvent start)
    {
        using NativeHandle.Lease endLease = Handle.Borrow();
        using NativeHandle.Lease startLease = Require.NotNull(start, nameof(start)).Handle.Borrow();
        NativeMethods.warpfft_event_seconds(startLease.Value, endLease.Value, out double seconds).Check();
        return TimeSpan.FromTicks((long)Math.Round(seconds * TimeSpan.TicksPerSecond));
    }

    /// <summary>Frees the event. Streams that were told to wait for it still wait.</summary>
    public void Dispose() => Handle.Dispose();
}
