using WarpFft.Interop;

namespace WarpFft;

/// <summary>
/// Values that stay on a device, from <see cref="Device.Allocate"/>. Work on a GPU's buffers is queued and
/// happens in order; a copy to or from the host waits for it. If it is not disposed, a finalizer frees it.
/// </summary>
/// <typeparam name="T">The type of the values.</typeparam>
public sealed unsafe class DeviceBuffer<T> : IDisposable
    where T : unmanaged
{
    internal DeviceBuffer(Device device, long length)
    {
        NativeMethods.warpfft_buffer_allocate(device.Id, Require.Bytes<T>(length), out IntPtr buffer).Check();
        Handle = new NativeHandle(buffer, NativeMethods.warpfft_buffer_free, nameof(DeviceBuffer<T>));
        Device = device;
        Length = length;
    }

    /// <summary>Where the values are: the CPU or a GPU, never <see cref="Device.Auto"/>.</summary>
    public Device Device { get; }

    /// <summary>The count of values.</summary>
    public long Length { get; }

    internal NativeHandle Handle { get; }

    /// <summary>Overwrites the whole buffer.</summary>
    /// <exception cref="ArgumentException">The source is not as long as the buffer.</exception>
    /// <exception cref="ObjectDisposedException">The buffer was disposed.</exception>
    public void CopyFrom(ReadOnlySpan<T> source)
    {
        Require.Length(source.Length, Length, nameof(source));
        CopyFrom(source, 0);
    }

    /// <summary>Overwrites the values from position <paramref name="start"/> on.</summary>
    /// <exception cref="ArgumentException">The source does not fit there.</exception>
    /// <exception cref="ObjectDisposedException">The buffer was disposed.</exception>
    public void CopyFrom(ReadOnlySpan<T> source, long start)
    {
        using NativeHandle.Lease buffer = Handle.Borrow();
        CheckRange(start, source.Length, nameof(source));
        fixed (T* values = &source.Start())
        {
            if (!source.IsEmpty)
            {
                NativeMethods.warpfft_buffer_write(buffer.Value, Bytes(start), (IntPtr)values, Bytes(source.Length)).Check();
            }
        }
    }

    /// <summary>Reads the whole buffer.</summary>
    /// <exception cref="ArgumentException">The destination is not as long as the buffer.</exception>
    /// <exception cref="ObjectDisposedException">The buffer was disposed.</exception>
    public void CopyTo(Span<T> destination)
    {
        Require.Length(destination.Length, Length, nameof(destination));
        CopyTo(0, destination);
    }

    /// <summary>Fills the destination with the values from position <paramref name="start"/> on.</summary>
    /// <exception cref="ArgumentException">The buffer has fewer values from there on.</exception>
    /// <exception cref="ObjectDisposedException">The buffer was disposed.</exception>
    public void CopyTo(long start, Span<T> destination)
    {
        using NativeHandle.Lease buffer = Handle.Borrow();
        CheckRange(start, destination.Length, nameof(destination));
        fixed (T* values = destination)
        {
            if (!destination.IsEmpty)
            {
                NativeMethods.warpfft_buffer_read(buffer.Value, Bytes(start), (IntPtr)values, Bytes(destination.Length)).Check();
            }
        }
    }

    /// <summary>Queues a copy of the whole buffer to another on the same device.</summary>
    /// <exception cref="ArgumentException">The destination has another length or is on another device.</exception>
    /// <exception cref="ObjectDisposedException">Either buffer was disposed.</exception>
    public void CopyTo(DeviceBuffer<T> destination)
    {
        Require.Length(Require.NotNull(destination, nameof(destination)).Length, Length, nameof(destination));
        using NativeHandle.Lease from = Handle.Borrow(), to = destination.Handle.Borrow();
        NativeMethods.warpfft_buffer_copy(from.Value, to.Value).Check();
    }

    /// <summary>Frees the memory, after the queued work that uses it.</summary>
    public void Dispose() => Handle.Dispose();

    private static ulong Bytes(long count) => (ulong)(count * sizeof(T));

    private void CheckRange(long start, int count, string name)
    {
        Require.InRange(start, 0, Length, nameof(start));
        if (count > Length - start)
        {
            throw new ArgumentException($"The {name} must hold at most {Length - start} values, but holds {count}.", name);
        }
    }
}
