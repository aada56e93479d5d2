using WarpFft.Interop;

namespace WarpFft;

// Slices, and the operations that a GPU queues on a stream.
public sealed unsafe partial class DeviceBuffer<T>
{
    /// <summary>The address of the first element: on a GPU, a <c>CUdeviceptr</c> in its primary context.</summary>
    /// <remarks>
    /// The address is valid until the buffer is disposed or finalized. Once it has been read, other libraries may be
    /// using the memory on streams of their own, so freeing the buffer waits for the whole device.
    /// </remarks>
    /// <exception cref="ObjectDisposedException">The buffer was disposed.</exception>
    public nint Address
    {
        get
        {
            using NativeHandle.Lease buffer = Handle.Borrow();
            NativeMethods.warpfft_buffer_expose(buffer.Value).Check();
            return _address;
        }
    }

    /// <summary>
    /// The address for work that the library queues itself, which needs no extra wait when the buffer is freed.
    /// </summary>
    internal nint UnexposedAddress
    {
        get
        {
            using NativeHandle.Lease buffer = Handle.Borrow();
            return _address;
        }
    }

    /// <summary>Creates a buffer that shares a range of this one's memory.</summary>
    /// <param name="start">The position of the range's first element.</param>
    /// <param name="length">The number of elements in the range.</param>
    /// <returns>The slice. The memory is freed when this buffer and all its slices have been disposed.</returns>
    /// <exception cref="ArgumentOutOfRangeException">The range is not inside the buffer.</exception>
    /// <exception cref="ObjectDisposedException">The buffer was disposed.</exception>
    public DeviceBuffer<T> Slice(long start, long length)
    {
        using NativeHandle.Lease buffer = Handle.Borrow();
        CheckRange(start, length, nameof(start), nameof(length));
        NativeMethods.warpfft_buffer_slice(buffer.Value, Bytes(start), Bytes(length), out IntPtr slice).Check();
        return new DeviceBuffer<T>(Device, slice);
    }

    /// <summary>Sets every element. On a GPU the work is queued.</summary>
    /// <param name="value">The value to store.</param>
    /// <param name="stream">The stream to queue the work on, or null for the default stream.</param>
    /// <exception cref="ArgumentException">The stream is on another device.</exception>
    /// <exception cref="ObjectDisposedException">The buffer or the stream was disposed.</exception>
    public void Fill(T value, DeviceStream? stream = null)
    {
        using NativeHandle.Lease buffer = Handle.Borrow();
        using NativeHandle.Lease streamLease = DeviceStream.Borrow(stream);
        NativeMethods.warpfft_buffer_fill(buffer.Value, (IntPtr)(&value), Bytes(1), streamLease.Value).Check();
    }

    /// <summary>
    /// Copies the whole buffer to the start of another, even if they overlap. On a GPU the work is queued.
    /// </summary>
    /// <param name="destination">A buffer on the same device that is at least as long.</param>
    /// <param name="stream">The stream to queue the work on, or null for the default stream.</param>
    /// <exception cref="ArgumentException">
    /// The destination is null or too short, or it or the stream is on another device.
    /// </exception>
    /// <exception cref="ObjectDisposedException">A buffer or the stream was disposed.</exception>
    public void CopyTo(DeviceBuffer<T> destination, DeviceStream? stream = null)
    {
        Require.NotNull(destination, nameof(destination));
        Require.InRange(destination.Length, Length, long.MaxValue, nameof(destination), "destination's length");
        CopyTo(0, destination, 0, Length, stream);
    }

    /// <summary>
    /// Copies a range to another buffer or within this one, even if the ranges overlap. On a GPU the work is queued.
    /// </summary>
    /// <param name="start">The position of the first element to copy.</param>
    /// <param name="destination">A buffer on the same device.</param>
    /// <param name="destinationStart">The position in the destination of the first element.</param>
    /// <param name="count">The number of elements to copy.</param>
    /// <param name="stream">The stream to queue the work on, or null for the default stream.</param>
    /// <exception cref="ArgumentException">
    /// A range is not inside its buffer, the destination is null, or it or the stream is on another device.
    /// </exception>
    /// <exception cref="ObjectDisposedException">A buffer or the stream was disposed.</exception>
    public void CopyTo(
        long start, DeviceBuffer<T> destination, long destinationStart, long count, DeviceStream? stream = null)
    {
        using NativeHandle.Lease from = Handle.Borrow();
        using NativeHandle.Lease to = Require.Buffer(destination, nameof(destination)).Borrow();
        using NativeHandle.Lease streamLease = DeviceStream.Borrow(stream);
        CheckRange(start, count, nameof(start), nameof(count));
        destination.CheckRange(destinationStart, count, nameof(destinationStart), nameof(count));
        Status Copy() => NativeMethods.warpfft_buffer_copy(
            from.Value, Bytes(start), to.Value, Bytes(destinationStart), Bytes(count), streamLease.Value);
        Status status = Copy();
        if (OutOfMemory.PrepareRetry(status))
        {
            status = Copy();
        }

        status.Check();
    }

    /// <summary>
    /// Queues a copy from pinned memory that overwrites the whole buffer, and returns without waiting.
    /// </summary>
    /// <param name="source">The pinned memory. Do not change it until the stream has finished the copy.</param>
    /// <param name="sourceStart">The position in the source of the first element.</param>
    /// <param name="stream">The stream to queue the copy on.</param>
    /// <exception cref="ArgumentException">
    /// The source is too short, or it or the stream is null or belongs to another device.
    /// </exception>
    /// <exception cref="ObjectDisposedException">A buffer or the stream was disposed.</exception>
    public void CopyFrom(PinnedBuffer<T> source, long sourceStart, DeviceStream stream) =>
        Transfer(NativeCopyDirection.ToDevice, source, sourceStart, stream, nameof(source), nameof(sourceStart));

    /// <summary>Queues a copy of the whole buffer to pinned memory, and returns without waiting.</summary>
    /// <param name="destination">The pinned memory. Do not use it until the stream has finished the copy.</param>
    /// <param name="destinationStart">The position in the destination of the first element.</param>
    /// <param name="stream">The stream to queue the copy on.</param>
    /// <exception cref="ArgumentException">
    /// The destination is too short, or it or the stream is null or belongs to another device.
    /// </exception>
    /// <exception cref="ObjectDisposedException">A buffer or the stream was disposed.</exception>
    public void CopyTo(PinnedBuffer<T> destination, long destinationStart, DeviceStream stream) =>
        Transfer(
            NativeCopyDirection.ToHost,
            destination,
            destinationStart,
            stream,
            nameof(destination),
            nameof(destinationStart));

    private void Transfer(
        NativeCopyDirection direction,
        PinnedBuffer<T> host,
        long start,
        DeviceStream stream,
        string hostParameter,
        string startParameter)
    {
        using NativeHandle.Lease buffer = Handle.Borrow();
        using NativeHandle.Lease pinned = Require.NotNull(host, hostParameter).Handle.Borrow();
        using NativeHandle.Lease streamLease = DeviceStream.Borrow(Require.NotNull(stream, nameof(stream)));
        Require.InRange(host.Length, Length, long.MaxValue, hostParameter, "pinned buffer's length");
        Require.InRange(start, 0, host.Length - Length, startParameter, "start in the pinned buffer");
        NativeMethods.warpfft_buffer_transfer(buffer.Value, direction, pinned.Value, Bytes(start), streamLease.Value)
            .Check();
    }

    private void CheckRange(long start, long count, string startParameter, string countParameter)
    {
        Require.InRange(start, 0, Length, startParameter);
        Require.InRange(count, 0, Length - start, countParameter);
    }
}
