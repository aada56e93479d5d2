using System.Buffers;
using WarpFft.Interop;

namespace WarpFft;

/// <summary>
/// Numbers or structs that stay on a device, from <see cref="Device.Allocate"/>. Work on a GPU's buffers is queued and
/// happens in order; a copy to or from a span waits for every stream. If it is not disposed, a finalizer frees it.
/// </summary>
/// <typeparam name="T">The type of the values.</typeparam>
public sealed partial class DeviceBuffer<T> : IDisposable
    where T : unmanaged
{
    private const ulong AsyncSliceBytes = 64 << 20;

    private readonly IntPtr _address;

    /// <summary>Takes over a native buffer, of which <paramref name="hostBytes"/> are its own and the host's.</summary>
    internal DeviceBuffer(Device device, IntPtr buffer, long hostBytes)
    {
        Handle = new NativeHandle(buffer, NativeMethods.warpfft_buffer_free, nameof(DeviceBuffer<T>), hostBytes);
        NativeMethods.warpfft_buffer_range(buffer, out _address, out ulong bytes).Check();
        (Device, Length) = (device, (long)(bytes / Bytes(1)));
        if (Bytes(Length) != bytes)
        {
            Dispose();
            throw new ArgumentException($"The memory has {bytes} bytes, which is not a multiple of the type's {Bytes(1)}.");
        }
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
    public unsafe void CopyFrom(ReadOnlySpan<T> source, long start)
    {
        using NativeHandle.Lease buffer = Handle.Borrow();
        CheckRange(start, source.Length, nameof(source));
        fixed (T* values = &source.Start())
        {
            for (bool again = false; !source.IsEmpty
                && NativeMethods.warpfft_buffer_write(buffer.Value, Bytes(start), (IntPtr)values, Bytes(source.Length)).NeedsRetry(ref again);)
            {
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
    public unsafe void CopyTo(long start, Span<T> destination)
    {
        using NativeHandle.Lease buffer = Handle.Borrow();
        CheckRange(start, destination.Length, nameof(destination));
        fixed (T* values = destination)
        {
            for (bool again = false; !destination.IsEmpty
                && NativeMethods.warpfft_buffer_read(buffer.Value, Bytes(start), (IntPtr)values, Bytes(destination.Length)).NeedsRetry(ref again);)
            {
            }
        }
    }

    /// <summary>Overwrites the whole buffer, on the thread pool.</summary>
    /// <inheritdoc cref="CopyFrom(ReadOnlySpan{T})" path="/exception"/>
    public Task CopyFromAsync(ReadOnlyMemory<T> source, IProgress<double>? progress = null, CancellationToken cancellationToken = default) =>
        InSlices(source, nameof(source), (start, count) => CopyFrom(source.Span.Slice(start, count), start), progress, cancellationToken);

    /// <summary>Waits for the queued work and reads the whole buffer, on the thread pool.</summary>
    /// <inheritdoc cref="CopyTo(Span{T})" path="/exception"/>
    public Task CopyToAsync(Memory<T> destination, IProgress<double>? progress = null, CancellationToken cancellationToken = default) =>
        InSlices(destination, nameof(destination), (start, count) => CopyTo(start, destination.Span.Slice(start, count)), progress, cancellationToken);

    /// <summary>Frees the memory, after the queued work that uses it.</summary>
    public void Dispose() => Handle.Dispose();

    private static unsafe ulong Bytes(long count) => (ulong)(count * sizeof(T));

    private async Task InSlices(ReadOnlyMemory<T> host, string name, Action<int, int> copy, IProgress<double>? progress, CancellationToken cancellation)
    {
        Require.Length(host.Length, Length, name);
        using MemoryHandle pin = host.Pin();
        int most = (int)Math.Max(1, AsyncSliceBytes / Bytes(1));
        for (int start = 0, count; start < host.Length; start += count)
        {
            count = Math.Min(most, host.Length - start);
            await Task.Run(() => copy(start, count), cancellation).ConfigureAwait(false);
            progress?.Report((double)(start + count) / host.Length);
        }
    }

    private void CheckRange(long start, int count, string name)
    {
        Require.InRange(start, 0, Length, nameof(start));
        if (count > Length - start)
        {
            throw new ArgumentException($"The {name} must hold at most {Length - start} values, but holds {count}.", name);
        }
    }
}
