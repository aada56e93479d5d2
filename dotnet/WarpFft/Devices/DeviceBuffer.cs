using System.Buffers;
using WarpFft.Interop;

namespace WarpFft;

/// <summary>
/// An array of numbers or structs in a device's memory, from <see cref="Device.Allocate"/>. Work on a GPU's buffers is
/// queued, and runs in the order of its stream. A copy to or from a span waits for every stream. If a buffer is not
/// disposed, a finalizer frees it.
/// </summary>
/// <typeparam name="T">The type of the elements.</typeparam>
/// <example>
/// <code>
/// using DeviceBuffer&lt;float&gt; input = plan.Device.Allocate&lt;float&gt;(samples.Length);
/// using DeviceBuffer&lt;ComplexF&gt; output = plan.Device.Allocate&lt;ComplexF&gt;(bins.Length);
/// input.CopyFrom(samples);
/// plan.Forward(input, output);
/// output.CopyTo(bins);
/// </code>
/// </example>
public sealed partial class DeviceBuffer<T> : IDisposable
    where T : unmanaged
{
    private const ulong AsyncChunkBytes = 64 << 20;

    private readonly IntPtr _address;

    /// <summary>
    /// Takes ownership of a native buffer. <paramref name="ownedBytes"/> is 0 if the memory belongs to something else.
    /// </summary>
    internal DeviceBuffer(Device device, IntPtr buffer, long ownedBytes = 0)
    {
        Handle = new NativeHandle(buffer, NativeMethods.warpfft_buffer_free, nameof(DeviceBuffer<T>), ownedBytes);
        NativeMethods.warpfft_buffer_range(buffer, out _address, out ulong bytes).Check();
        Device = device;
        Length = (long)(bytes / Bytes(1));
        ByteCount = bytes;
    }

    /// <summary>The device that holds the buffer: the CPU or a GPU, never <see cref="Device.Auto"/>.</summary>
    public Device Device { get; }

    /// <summary>The number of elements.</summary>
    public long Length { get; }

    internal NativeHandle Handle { get; }

    /// <summary>
    /// The size of the native memory. For a module's variable, it may not be a whole number of elements.
    /// </summary>
    internal ulong ByteCount { get; }

    /// <summary>Overwrites the whole buffer from host memory, and waits for the copy.</summary>
    /// <param name="source">As many elements as the buffer has.</param>
    /// <exception cref="ArgumentException">The source is not as long as the buffer.</exception>
    /// <exception cref="ObjectDisposedException">The buffer was disposed.</exception>
    public void CopyFrom(ReadOnlySpan<T> source)
    {
        Require.Length(source.Length, Length, nameof(source));
        CopyFrom(source, 0);
    }

    /// <summary>Overwrites a range of the buffer from host memory, and waits for the copy.</summary>
    /// <param name="source">The elements to write.</param>
    /// <param name="start">The position in the buffer of the first element.</param>
    /// <exception cref="ArgumentException">The source does not fit at that position.</exception>
    /// <exception cref="ObjectDisposedException">The buffer was disposed.</exception>
    public unsafe void CopyFrom(ReadOnlySpan<T> source, long start)
    {
        fixed (T* values = &source.Start())
        {
            CopyHostMemory(NativeMethods.warpfft_buffer_write, start, (IntPtr)values, source.Length, nameof(source));
        }
    }

    /// <summary>Waits for the queued work, and copies the whole buffer to host memory.</summary>
    /// <param name="destination">Receives the elements, and must be as long as the buffer.</param>
    /// <exception cref="ArgumentException">The destination is not as long as the buffer.</exception>
    /// <exception cref="ObjectDisposedException">The buffer was disposed.</exception>
    public void CopyTo(Span<T> destination)
    {
        Require.Length(destination.Length, Length, nameof(destination));
        CopyTo(0, destination);
    }

    /// <summary>Waits for the queued work, and copies a range of the buffer to host memory.</summary>
    /// <param name="start">The position in the buffer of the first element.</param>
    /// <param name="destination">Receives as many elements as it is long.</param>
    /// <exception cref="ArgumentException">The range is not inside the buffer.</exception>
    /// <exception cref="ObjectDisposedException">The buffer was disposed.</exception>
    public unsafe void CopyTo(long start, Span<T> destination)
    {
        fixed (T* values = destination)
        {
            CopyHostMemory(
                NativeMethods.warpfft_buffer_read, start, (IntPtr)values, destination.Length, nameof(destination));
        }
    }

    /// <summary>Overwrites the whole buffer from host memory, on the thread pool.</summary>
    /// <param name="source">As many elements as the buffer has. Do not change them until the task ends.</param>
    /// <param name="progress">Receives the fraction that is done, which rises and ends at 1.</param>
    /// <param name="cancellationToken">Stops the call after the chunk of work in progress.</param>
    /// <returns>A task that ends with the copy.</returns>
    /// <exception cref="ArgumentException">The source is not as long as the buffer.</exception>
    /// <exception cref="ObjectDisposedException">The buffer was disposed.</exception>
    /// <exception cref="OperationCanceledException">The call was cancelled.</exception>
    public Task CopyFromAsync(
        ReadOnlyMemory<T> source, IProgress<double>? progress = null, CancellationToken cancellationToken = default)
    {
        void CopyChunk(int start, int count) => CopyFrom(source.Span.Slice(start, count), start);
        return CopyInChunks(source, nameof(source), CopyChunk, progress, cancellationToken);
    }

    /// <summary>Waits for the queued work and copies the whole buffer to host memory, on the thread pool.</summary>
    /// <param name="destination">Receives the elements, and must be as long as the buffer.</param>
    /// <param name="progress">Receives the fraction that is done, which rises and ends at 1.</param>
    /// <param name="cancellationToken">Stops the call after the chunk of work in progress.</param>
    /// <returns>A task that ends with the copy.</returns>
    /// <exception cref="ArgumentException">The destination is not as long as the buffer.</exception>
    /// <exception cref="ObjectDisposedException">The buffer was disposed.</exception>
    /// <exception cref="OperationCanceledException">The call was cancelled.</exception>
    public Task CopyToAsync(
        Memory<T> destination, IProgress<double>? progress = null, CancellationToken cancellationToken = default)
    {
        void CopyChunk(int start, int count) => CopyTo(start, destination.Span.Slice(start, count));
        return CopyInChunks(destination, nameof(destination), CopyChunk, progress, cancellationToken);
    }

    /// <summary>Frees the memory, once the queued work that uses it has ended.</summary>
    public void Dispose() => Handle.Dispose();

    /// <summary>
    /// Whether two buffers have the same address. Unlike <see cref="Address"/>, this exposes neither.
    /// </summary>
    internal bool HasSameAddress<TOther>(DeviceBuffer<TOther> other)
        where TOther : unmanaged => Device == other.Device && _address == other._address;

    private static unsafe ulong Bytes(long count) => (ulong)(count * sizeof(T));

    /// <summary>Checks a range, and calls the export that writes it from host memory or reads it to there.</summary>
    private void CopyHostMemory(
        Func<IntPtr, ulong, IntPtr, ulong, Status> export, long start, IntPtr host, int count, string parameter)
    {
        using NativeHandle.Lease buffer = Handle.Borrow();
        Require.InRange(start, 0, Length, nameof(start));
        if (count > Length - start)
        {
            throw new ArgumentException(
                $"The {parameter} must hold at most {Length - start} values, but holds {count}.", parameter);
        }

        if (count > 0)
        {
            Status status = export(buffer.Value, Bytes(start), host, Bytes(count));
            if (OutOfMemory.PrepareRetry(status))
            {
                status = export(buffer.Value, Bytes(start), host, Bytes(count));
            }

            status.Check(parameter);
        }
    }

    private async Task CopyInChunks(
        ReadOnlyMemory<T> host,
        string parameter,
        Action<int, int> copyChunk,
        IProgress<double>? progress,
        CancellationToken cancellationToken)
    {
        Require.Length(host.Length, Length, parameter);
        using MemoryHandle pin = host.Pin();
        int chunkLength = (int)Math.Max(1, AsyncChunkBytes / Bytes(1));
        int start = 0;
        while (start < host.Length)
        {
            int count = Math.Min(chunkLength, host.Length - start);
            await Task.Run(() => copyChunk(start, count), cancellationToken).ConfigureAwait(false);
            start += count;
            progress?.Report((double)start / host.Length);
        }
    }
}
