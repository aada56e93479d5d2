using System.Runtime.InteropServices;

namespace WarpFft;

/// <summary>
/// A streaming FIR filter with no added latency: its output is the start of the full convolution. To get the rest,
/// write one zero fewer than the filter has taps.
/// </summary>
/// <remarks>
/// A long filter is partitioned, and the work on its later taps is spread evenly over the blocks. That work runs on the
/// calling thread. On a named GPU the whole filter stays on that GPU, where a block's cost grows with the filter.
/// </remarks>
/// <typeparam name="TSample">The type of a sample.</typeparam>
public sealed class StreamingFir<TSample> : StreamingPlan
    where TSample : unmanaged
{
    private readonly SignalPlan<TSample, TSample> _plan;
    private readonly SampleBuffer<TSample> _buffer;
    private readonly TSample[] _results;

    /// <summary>The output of a usual block, while a tail still needs the samples that it will replace.</summary>
    private readonly TSample[] _output;

    internal StreamingFir(SignalPlan<TSample, TSample> plan, SampleBuffer<TSample> buffer, FilterTail? tail)
        : base(plan, buffer.Channels, tail)
    {
        _plan = plan;
        _buffer = buffer;
        _results = plan.CreateResult<TSample>(buffer.Channels);
        _output = tail is null ? [] : new TSample[_results.Length];
        Reset();
    }

    /// <summary>Filters a block.</summary>
    /// <param name="block">Any number of samples for each channel.</param>
    /// <param name="destination">
    /// Receives the output, with the same length and layout as the block. It may be the block.
    /// </param>
    /// <exception cref="ArgumentException">
    /// A length is wrong, or the block and the destination partly overlap. The block is not consumed.
    /// </exception>
    /// <exception cref="ObjectDisposedException">The filter was disposed.</exception>
    public void Write(ReadOnlySpan<TSample> block, Span<TSample> destination)
    {
        Require.Length(destination.Length, block.Length, nameof(destination));
        if (block != destination)
        {
            Require.Disjoint(block, destination);
        }

        lock (SyncRoot)
        {
            int length = CheckBlock(block.Length);
            _buffer.Save(length);
            try
            {
                if (block == destination && (Tail is not null || _buffer.NeedsChunks(length)))
                {
                    FilterThroughCopy(destination, length);
                }
                else
                {
                    Filter(block, destination, length);
                }
            }
            catch
            {
                _buffer.Restore();
                throw;
            }
        }
    }

    /// <inheritdoc/>
    public override void Reset()
    {
        lock (SyncRoot)
        {
            _buffer.Samples.AsSpan().Clear();
            _buffer.Count = _buffer.History;
            Tail?.Reset();
        }
    }

    private void Filter(ReadOnlySpan<TSample> block, Span<TSample> destination, int length)
    {
        for (int position = 0; position < length;)
        {
            int count = _buffer.Append(block, position);
            for (int channel = 0; channel < Channels; channel++)
            {
                _buffer.Channel(channel).Slice(_buffer.Count).Clear();
            }

            _plan.Run(_buffer.Samples, _results);
            for (int channel = 0; channel < Channels; channel++)
            {
                _buffer.CopyToBlock(
                    _results.AsSpan(channel * (int)_plan.OutputLength, count), channel, destination, position);
            }

            _buffer.Drop(count);
            position += count;
        }

        // The tail cannot be taken back to an earlier state, so it comes after every step that may fail.
        if (length > 0)
        {
            Tail?.AddTo(block, destination, length, _buffer.IsInterleaved);
        }
    }

    /// <summary>Filters a block in place, and overwrites it only after every step has succeeded.</summary>
    private unsafe void FilterThroughCopy(Span<TSample> block, int length)
    {
        // The memory for a long block is unmanaged, because writing a block must not allocate managed memory.
        bool fits = block.Length <= _output.Length;
        IntPtr memory = fits ? IntPtr.Zero : Marshal.AllocHGlobal(new IntPtr((long)block.Length * sizeof(TSample)));
        try
        {
            Span<TSample> results = fits ? _output.AsSpan(0, block.Length) : new((void*)memory, block.Length);
            Filter(block, results, length);
            results.CopyTo(block);
        }
        finally
        {
            Marshal.FreeHGlobal(memory);
        }
    }
}
