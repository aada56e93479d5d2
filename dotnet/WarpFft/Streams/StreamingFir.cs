using System.Runtime.InteropServices;

namespace WarpFft;

/// <summary>
/// A filter with no delay of its own: its output is the start of the full convolution. To get the rest, write as many zeros
/// as it has taps, less one.
/// </summary>
/// <typeparam name="TSample">The type of a sample.</typeparam>
public sealed class StreamingFir<TSample> : StreamingPlan
    where TSample : unmanaged
{
    private readonly Backlog<TSample> _backlog;
    private readonly TSample[] _results;

    internal StreamingFir(SignalPlan plan, Backlog<TSample> backlog)
        : base(plan, backlog.Channels)
    {
        (_backlog, _results) = (backlog, plan.NewResult<TSample>(backlog.Channels));
        Reset();
    }

    /// <summary>Filters a block.</summary>
    /// <param name="block">Any count of samples for each channel.</param>
    /// <param name="destination">As long, and laid out alike. It may be the block.</param>
    /// <exception cref="ArgumentException">A length is wrong, or the two overlap in part. Nothing is taken then.</exception>
    /// <exception cref="ObjectDisposedException">The stream was disposed.</exception>
    public void Write(ReadOnlySpan<TSample> block, Span<TSample> destination)
    {
        Require.Length(destination.Length, block.Length, nameof(destination));
        if (block != destination)
        {
            Require.Apart(block, destination);
        }

        lock (Gate)
        {
            int length = Length(block.Length);
            _backlog.Save(length);
            try
            {
                if (block == destination && _backlog.NeedsPieces(length))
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
                _backlog.Restore();
                throw;
            }
        }
    }

    /// <inheritdoc/>
    public override void Reset()
    {
        lock (Gate)
        {
            _backlog.Samples.AsSpan().Clear();
            _backlog.Count = _backlog.History;
        }
    }

    private void Filter(ReadOnlySpan<TSample> block, Span<TSample> destination, int length)
    {
        for (int done = 0; done < length;)
        {
            int count = _backlog.Take(block, done);
            for (int channel = 0; channel < Channels; channel++)
            {
                _backlog.Channel(channel).Slice(_backlog.Count).Clear();
            }

            Plan.RunHost<TSample, TSample>(_backlog.Samples, default, _results);
            for (int channel = 0; channel < Channels; channel++)
            {
                _backlog.Put(_results.AsSpan(channel * (int)Plan.OutputLength, count), channel, destination, done);
            }

            _backlog.Drop(count);
            done += count;
        }
    }

    /// <summary>Filters a block of several pieces in place, and overwrites it only once every piece has succeeded.</summary>
    private unsafe void FilterThroughCopy(Span<TSample> block, int length)
    {
        // The memory is unmanaged, since a block must leave no garbage.
        IntPtr memory = Marshal.AllocHGlobal(new IntPtr((long)block.Length * sizeof(TSample)));
        try
        {
            var results = new Span<TSample>((void*)memory, block.Length);
            Filter(block, results, length);
            results.CopyTo(block);
        }
        finally
        {
            Marshal.FreeHGlobal(memory);
        }
    }
}
