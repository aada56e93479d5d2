using System.Buffers;
using WarpFft.Interop;

namespace WarpFft;

/// <summary>
/// Pinned (page-locked) host memory, from <see cref="Device.AllocatePinned"/> or
/// <see cref="Device.Pin{T}(Memory{T})"/>. A GPU reads and writes it directly, with no staging copy on the host.
/// </summary>
/// <remarks>
/// Always dispose the buffer, and do not use its spans afterwards. The garbage collector cannot see a span of native
/// memory, so once one has been taken, an undisposed buffer lives until its AppDomain is unloaded.
/// </remarks>
/// <typeparam name="T">The type of the elements.</typeparam>
/// <example>
/// <code>
/// using PinnedBuffer&lt;Complex&gt; data = device.AllocatePinned&lt;Complex&gt;(rows * length);
/// samples.CopyTo(data.Span);
/// plan.Forward(data.Span, data.Span);
/// </code>
/// </example>
public sealed unsafe class PinnedBuffer<T> : IDisposable
    where T : unmanaged
{
    private readonly T* _start;

    internal PinnedBuffer(Device device, long length)
    {
        ulong bytes = Require.BufferBytes<T>(length, nameof(length));
        IntPtr pinned = default;
        IntPtr address = default;
        OutOfMemory.Retry(() => NativeMethods.warpfft_pinned_allocate(device.Id, bytes, out pinned, out address))
            .Check();
        Handle = new NativeHandle(pinned, NativeMethods.warpfft_pinned_free, nameof(PinnedBuffer<T>), (long)bytes);
        _start = (T*)address;
        Length = length;
    }

    internal PinnedBuffer(Device device, Memory<T> memory, string parameter)
    {
        ulong bytes = Require.BufferBytes<T>(memory.Length, parameter);
        MemoryHandle pin = memory.Pin();
        Status status = NativeMethods.warpfft_pinned_register(device.Id, pin.Address(), bytes, out IntPtr pinned);
        if (status != Status.Ok)
        {
            pin.Dispose();
            status.Check(parameter);
        }

        Status Unregister(IntPtr handle)
        {
            using (pin)
            {
                return NativeMethods.warpfft_pinned_free(handle);
            }
        }

        Handle = new NativeHandle(pinned, Unregister, nameof(PinnedBuffer<T>));
        _start = (T*)pin.Pointer;
        Length = memory.Length;
    }

    /// <summary>The number of elements.</summary>
    public long Length { get; }

    /// <summary>All the elements.</summary>
    /// <exception cref="InvalidOperationException">
    /// There are too many elements for a span. Use <see cref="Slice"/>.
    /// </exception>
    /// <exception cref="ObjectDisposedException">The buffer was disposed.</exception>
    public Span<T> Span => Length <= int.MaxValue
        ? Slice(0, (int)Length)
        : throw new InvalidOperationException(
            $"A span holds at most {int.MaxValue} values, but the buffer has {Length}. Use Slice.");

    /// <summary>
    /// All the elements, for the asynchronous methods. Such a call keeps the memory alive until it ends.
    /// </summary>
    /// <inheritdoc cref="Span" path="/exception"/>
    public Memory<T> Memory => new Manager(this).Memory;

    internal NativeHandle Handle { get; }

    /// <summary>Gets a range of the elements.</summary>
    /// <param name="start">The position of the range's first element.</param>
    /// <param name="length">The number of elements in the range.</param>
    /// <returns>A span that is valid until the buffer is disposed.</returns>
    /// <exception cref="ArgumentOutOfRangeException">The range is not inside the buffer.</exception>
    /// <exception cref="ObjectDisposedException">The buffer was disposed.</exception>
    public Span<T> Slice(long start, int length)
    {
        using NativeHandle.Lease lease = Handle.Borrow();
        Require.InRange(start, 0, Length, nameof(start));
        Require.InRange(length, 0, Length - start, nameof(length));
        Handle.Root();
        return new Span<T>(_start + start, length);
    }

    /// <summary>Frees the memory, or unlocks the caller's own memory, once its queued copies have ended.</summary>
    public void Dispose() => Handle.Dispose();

    /// <summary>Holds a lease of the buffer from each <c>Pin</c> until its <c>Unpin</c>.</summary>
    private sealed class Manager(PinnedBuffer<T> buffer) : MemoryManager<T>
    {
        public override Span<T> GetSpan() => buffer.Span;

        public override MemoryHandle Pin(int elementIndex = 0)
        {
            Require.InRange(elementIndex, 0, buffer.Length, nameof(elementIndex));
            _ = buffer.Handle.Borrow();
            return new MemoryHandle(buffer._start + elementIndex, default, this);
        }

        public override void Unpin() => buffer.Handle.DangerousRelease();

        protected override void Dispose(bool disposing)
        {
        }
    }
}
