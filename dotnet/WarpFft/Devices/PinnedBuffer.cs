using System.Buffers;
using WarpFft.Interop;

namespace WarpFft;

/// <summary>
/// Page-locked host memory, from <see cref="Device.AllocatePinned"/> or <see cref="Device.Pin{T}(Memory{T})"/>. A GPU reads and writes it where it lies,
/// with no copy by the host.
/// </summary>
/// <remarks>
/// Always dispose it, and use no span of it afterwards. The garbage collector cannot see a span of native
/// memory, so once one has been taken an undisposed buffer lasts until its AppDomain is unloaded.
/// </remarks>
/// <typeparam name="T">The type of the values.</typeparam>
public sealed unsafe class PinnedBuffer<T> : IDisposable
    where T : unmanaged
{
    private readonly T* _values;

    internal PinnedBuffer(Device device, long length)
    {
        IntPtr pinned, address;
        ulong bytes = Require.Bytes<T>(length);
        for (bool again = false; NativeMethods.warpfft_pinned_allocate(device.Id, bytes, out pinned, out address).NeedsRetry(ref again);)
        {
        }

        Handle = new NativeHandle(pinned, NativeMethods.warpfft_pinned_free, nameof(PinnedBuffer<T>), (long)bytes);
        _values = (T*)address;
        Length = length;
    }

    internal PinnedBuffer(Device device, Memory<T> memory)
    {
        ulong bytes = Require.Bytes<T>(memory.Length);
        MemoryHandle pin = memory.Pin();
        Status status = NativeMethods.warpfft_pinned_register(device.Id, pin.Address(), bytes, out IntPtr pinned);
        if (status != Status.Ok)
        {
            pin.Dispose();
            status.Check();
        }

        Status Release(IntPtr handle)
        {
            using (pin)
            {
                return NativeMethods.warpfft_pinned_free(handle);
            }
        }

        Handle = new NativeHandle(pinned, Release, nameof(PinnedBuffer<T>));
        _values = (T*)pin.Pointer;
        Length = memory.Length;
    }

    /// <summary>The count of values.</summary>
    public long Length { get; }

    /// <summary>All the values.</summary>
    /// <exception cref="InvalidOperationException">There are too many for a span; use <see cref="Slice"/>.</exception>
    /// <exception cref="ObjectDisposedException">The buffer was disposed.</exception>
    public Span<T> Span => Length <= int.MaxValue
        ? Slice(0, (int)Length)
        : throw new InvalidOperationException($"A span holds at most {int.MaxValue} values and the buffer has {Length}. Use Slice.");

    /// <summary>All the values, for the <c>Async</c> forms. One that is running keeps the memory until it ends.</summary>
    /// <inheritdoc cref="Span" path="/exception"/>
    public Memory<T> Memory => new Manager(this).Memory;

    internal NativeHandle Handle { get; }

    /// <summary><paramref name="length"/> values from position <paramref name="start"/> on.</summary>
    /// <exception cref="ArgumentOutOfRangeException">They are not all in the buffer.</exception>
    /// <exception cref="ObjectDisposedException">The buffer was disposed.</exception>
    public Span<T> Slice(long start, int length)
    {
        using NativeHandle.Lease alive = Handle.Borrow();
        Require.InRange(start, 0, Length, nameof(start));
        Require.InRange(length, 0, Length - start, nameof(length));
        Handle.Root();
        return new Span<T>(_values + start, length);
    }

    /// <summary>Frees the memory, or unpins the caller's own, after its queued copies.</summary>
    public void Dispose() => Handle.Dispose();

    private sealed class Manager(PinnedBuffer<T> buffer) : MemoryManager<T>
    {
        public override Span<T> GetSpan() => buffer.Span;

        public override MemoryHandle Pin(int elementIndex = 0)
        {
            Require.InRange(elementIndex, 0, buffer.Length, nameof(elementIndex));
            _ = buffer.Handle.Borrow();
            return new MemoryHandle(buffer._values + elementIndex, default, this);
        }

        public override void Unpin() => buffer.Handle.DangerousRelease();

        protected override void Dispose(bool disposing)
        {
        }
    }
}
