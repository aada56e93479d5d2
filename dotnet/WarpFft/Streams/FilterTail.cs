using WarpFft.Interop;

namespace WarpFft;

/// <summary>
/// The later taps of a long streaming filter, which the native library applies on the CPU by partitioned convolution.
/// </summary>
internal sealed unsafe class FilterTail : IDisposable
{
    private readonly NativeHandle _handle;

    private FilterTail(TailInfo info, int taps)
    {
        _handle = new NativeHandle(
            info.tail, NativeMethods.warpfft_tail_free, nameof(StreamingPlan), (long)info.held_bytes);
        HeadLength = (int)info.head_length;
        Length = taps - HeadLength;
    }

    /// <summary>The number of taps before the tail, which the stream's plan applies.</summary>
    public int HeadLength { get; }

    /// <summary>The number of taps in the tail.</summary>
    public int Length { get; }

    /// <summary>Creates the tail of a filter, or returns null if the filter is too short to need one.</summary>
    public static FilterTail? Create<TSample>(ReadOnlySpan<TSample> filter, int channels, int blockLength)
        where TSample : unmanaged
    {
        NativeLoader.EnsureLoaded();
        fixed (TSample* taps = &filter.Start())
        {
            var request = new TailRequest
            {
                filter = (IntPtr)taps,
                filter_length = (ulong)filter.Length,
                block_length = (ulong)blockLength,
                channels = (ulong)channels,
                precision = ElementType.Precision<TSample>(),
                domain = ElementType.Domain<TSample>(),
            };
            NativeMethods.warpfft_tail_create(ref request, out TailInfo info).Check();
            return info.tail == IntPtr.Zero ? null : new FilterTail(info, filter.Length);
        }
    }

    /// <summary>
    /// Consumes a block that has <paramref name="length"/> samples in each channel, and adds the tail's share to
    /// <paramref name="output"/>, which must not overlap it.
    /// </summary>
    public void AddTo<TSample>(ReadOnlySpan<TSample> block, Span<TSample> output, int length, bool isInterleaved)
        where TSample : unmanaged
    {
        using NativeHandle.Lease lease = _handle.Borrow();
        NativeChannelOrder order = ChannelOrder.Of(isInterleaved);
        fixed (TSample* input = &block.Start(), results = output)
        {
            NativeMethods.warpfft_tail_add(lease.Value, (IntPtr)input, (IntPtr)results, (ulong)length, order).Check();
        }
    }

    /// <summary>Forgets every sample. A tail that has been disposed has none.</summary>
    public void Reset()
    {
        if (!_handle.IsClosed)
        {
            using NativeHandle.Lease lease = _handle.Borrow();
            NativeMethods.warpfft_tail_reset(lease.Value).Check();
        }
    }

    public void Dispose() => _handle.Dispose();
}
