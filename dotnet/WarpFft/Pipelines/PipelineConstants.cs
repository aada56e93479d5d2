using WarpFft.Interop;

namespace WarpFft;

/// <summary>The current values of a pipeline's constants and parameters, in native memory.</summary>
internal sealed unsafe class PipelineConstants : IDisposable
{
    /// <summary>The size of each constant that has been set, for the garbage collector.</summary>
    private readonly long[] _bytes;

    private long _totalBytes;

    /// <summary>Creates constants that have no values yet or, with an original, have its current ones.</summary>
    public PipelineConstants(int count, PipelineConstants? original = null)
    {
        using NativeHandle.Lease lease = NativeHandle.Borrow(original?.Handle);
        NativeMethods.warpfft_constants_create(lease.Value, out IntPtr handle).Check();
        Handle = new NativeHandle(handle, NativeMethods.warpfft_constants_free, nameof(Pipeline));
        _bytes = new long[count];
    }

    public NativeHandle Handle { get; }

    public int Count => _bytes.Length;

    public void Set<T>(int index, T value)
        where T : unmanaged => Set(index, new ReadOnlySpan<T>(&value, 1));

    public void Set<T>(int index, ReadOnlySpan<T> values)
        where T : unmanaged
    {
        using NativeHandle.Lease lease = Handle.Borrow();
        long bytes = (long)values.Length * sizeof(T);
        fixed (T* start = &values.Start())
        {
            NativeMethods.warpfft_constants_set(lease.Value, (uint)index, (IntPtr)start, (ulong)bytes).Check();
        }

        long growth = bytes - Interlocked.Exchange(ref _bytes[index], bytes);
        Handle.SetMemoryPressure(Interlocked.Add(ref _totalBytes, growth));
    }

    public void Set(int index, NativeHandle buffer)
    {
        using NativeHandle.Lease lease = Handle.Borrow();
        using NativeHandle.Lease bufferLease = buffer.Borrow();
        Status status = NativeMethods.warpfft_constants_set_buffer(lease.Value, (uint)index, bufferLease.Value);
        if (OutOfMemory.PrepareRetry(status))
        {
            status = NativeMethods.warpfft_constants_set_buffer(lease.Value, (uint)index, bufferLease.Value);
        }

        status.Check();
    }

    public void Dispose() => Handle.Dispose();
}
