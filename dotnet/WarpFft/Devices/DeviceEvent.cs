using WarpFft.Interop;

namespace WarpFft;

/// <summary>A point in a stream's work, from <see cref="DeviceStream.Record"/>.</summary>
public sealed class DeviceEvent : IDisposable
{
    internal DeviceEvent(IntPtr deviceEvent) => Handle = new NativeHandle(deviceEvent, NativeMethods.warpfft_event_free, nameof(DeviceEvent));

    internal NativeHandle Handle { get; }

    /// <summary>Waits until it has happened.</summary>
    /// <exception cref="DriverException">The work before it has failed.</exception>
    /// <exception cref="ObjectDisposedException">The event was disposed.</exception>
    public void Synchronize()
    {
        using NativeHandle.Lease deviceEvent = Handle.Borrow();
        NativeMethods.warpfft_event_synchronize(deviceEvent.Value).Check();
    }

    /// <summary>Waits for both events, and gives the time from <paramref name="start"/> to this one by the device's clock.</summary>
    /// <exception cref="ArgumentException">The two are on different devices.</exception>
    /// <exception cref="ObjectDisposedException">Either was disposed.</exception>
    public TimeSpan Since(DeviceEvent start)
    {
        using NativeHandle.Lease end = Handle.Borrow(), first = Require.NotNull(start, nameof(start)).Handle.Borrow();
        NativeMethods.warpfft_event_seconds(first.Value, end.Value, out double seconds).Check();
        return TimeSpan.FromTicks((long)Math.Round(seconds * TimeSpan.TicksPerSecond));
    }

    /// <summary>Frees the event. Streams that wait for it still do.</summary>
    public void Dispose() => Handle.Dispose();
}
