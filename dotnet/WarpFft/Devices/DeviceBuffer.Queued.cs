using WarpFft.Interop;

namespace WarpFft;

// Slices, and work that a GPU queues on a stream: the default one unless another is given.
public sealed unsafe partial class DeviceBuffer<T>
{
    /// <summary>The address of the first value on its device: a <c>CUdeviceptr</c> in a GPU's primary context.</summary>
    /// <remarks>It is valid until the buffer is disposed, or collected once nothing refers to it.</remarks>
    /// <exception cref="ObjectDisposedException">The buffer was disposed.</exception>
    public nint Address
    {
        get
        {
            using NativeHandle.Lease alive = Handle.Borrow();
            return _address;
        }
    }

    /// <summary>A buffer of some of the same values. The memory is freed when it, this and every other slice have been.</summary>
    /// <exception cref="ArgumentOutOfRangeException">They are not all in the buffer.</exception>
    /// <exception cref="ObjectDisposedException">The buffer was disposed.</exception>
    public DeviceBuffer<T> Slice(long start, long length)
    {
        using NativeHandle.Lease buffer = Handle.Borrow();
        CheckSlice(start, length, nameof(start), nameof(length));
        NativeMethods.warpfft_buffer_slice(buffer.Value, Bytes(start), Bytes(length), out IntPtr part).Check();
        return new DeviceBuffer<T>(Device, part, hostBytes: 0);
    }

    /// <summary>Sets every value.</summary>
    /// <exception cref="ArgumentException">The stream is on another device.</exception>
    /// <exception cref="ObjectDisposedException">The buffer or the stream was disposed.</exception>
    public void Fill(T value, DeviceStream? stream = null)
    {
        using NativeHandle.Lease buffer = Handle.Borrow(), queue = DeviceStream.Borrow(stream);
        NativeMethods.warpfft_buffer_fill(buffer.Value, (IntPtr)(&value), Bytes(1), queue.Value).Check();
    }

    /// <summary>Copies the whole buffer to the start of another, as <see cref="Span{T}.CopyTo"/> does, even if they overlap.</summary>
    /// <exception cref="ArgumentException">The destination is too short, or it or the stream is on another device.</exception>
    /// <exception cref="ObjectDisposedException">Either buffer or the stream was disposed.</exception>
    public void CopyTo(DeviceBuffer<T> destination, DeviceStream? stream = null) => CopyTo(0, destination, 0, Length, stream);

    /// <summary>Copies a range to another buffer, or to another place in this one. The two ranges may overlap.</summary>
    /// <inheritdoc cref="CopyTo(DeviceBuffer{T}, DeviceStream)" path="/exception"/>
    public void CopyTo(long start, DeviceBuffer<T> destination, long destinationStart, long count, DeviceStream? stream = null)
    {
        using NativeHandle.Lease from = Handle.Borrow(), to = Require.NotNull(destination, nameof(destination)).Handle.Borrow(), queue = DeviceStream.Borrow(stream);
        CheckSlice(start, count, nameof(start), nameof(count));
        destination.CheckSlice(destinationStart, count, nameof(destinationStart), "count that the destination holds");
        for (bool again = false;
            NativeMethods.warpfft_buffer_copy(from.Value, Bytes(start), to.Value, Bytes(destinationStart), Bytes(count), queue.Value).NeedsRetry(ref again);)
        {
        }
    }

    /// <summary>Overwrites the whole buffer from position <paramref name="sourceStart"/> of pinned memory on, without waiting.</summary>
    /// <remarks>Leave that memory alone until the stream has got past the copy.</remarks>
    /// <exception cref="ArgumentException">The pinned buffer is too short, or it or the stream is for another device.</exception>
    /// <exception cref="ObjectDisposedException">Either buffer or the stream was disposed.</exception>
    public void CopyFrom(PinnedBuffer<T> source, long sourceStart, DeviceStream stream) => Transfer(0, Require.NotNull(source, nameof(source)), sourceStart, stream);

    /// <summary>Reads the whole buffer to pinned memory, from its position <paramref name="destinationStart"/> on, without waiting.</summary>
    /// <inheritdoc cref="CopyFrom(PinnedBuffer{T}, long, DeviceStream)"/>
    public void CopyTo(PinnedBuffer<T> destination, long destinationStart, DeviceStream stream) =>
        Transfer(1, Require.NotNull(destination, nameof(destination)), destinationStart, stream);

    private void Transfer(uint direction, PinnedBuffer<T> host, long start, DeviceStream stream)
    {
        using NativeHandle.Lease buffer = Handle.Borrow(), pinned = host.Handle.Borrow(), queue = DeviceStream.Borrow(Require.NotNull(stream, nameof(stream)));
        Require.InRange(host.Length, Length, long.MaxValue, "pinned buffer's length");
        Require.InRange(start, 0, host.Length - Length, "start in the pinned buffer");
        NativeMethods.warpfft_buffer_transfer(buffer.Value, direction, pinned.Value, Bytes(start), queue.Value).Check();
    }

    private void CheckSlice(long start, long count, string startName, string countName)
    {
        Require.InRange(start, 0, Length, startName);
        Require.InRange(count, 0, Length - start, countName);
    }
}
