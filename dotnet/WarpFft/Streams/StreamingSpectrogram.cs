namespace WarpFft;

/// <summary>Gives each frame of a spectrogram as soon as its last sample has arrived.</summary>
/// <typeparam name="TSample">The type of a sample.</typeparam>
/// <typeparam name="TValue">The type of a bin's value.</typeparam>
public sealed class StreamingSpectrogram<TSample, TValue> : StreamingPlan
    where TSample : unmanaged
    where TValue : unmanaged
{
    private readonly FrameCutter<TSample, TValue> _cutter;

    internal StreamingSpectrogram(FrameCutter<TSample, TValue> cutter)
        : base(cutter.Plan, cutter.Channels) => _cutter = cutter;

    /// <summary>The bins in a frame.</summary>
    public int BinCount => _cutter.Bins;

    /// <summary>The frames that each channel has given so far.</summary>
    public long FrameCount => _cutter.Frames;

    /// <inheritdoc cref="SpectralPlan{TSample, TValue}.GetFrequencies"/>
    public double[] GetFrequencies() => _cutter.Plan.GetFrequencies();

    /// <summary>The time of a frame's middle. Frames count from 0.</summary>
    public double GetTime(long frame) => _cutter.Plan.Framing.Time(frame);

    /// <summary>The room that is enough for any block with <paramref name="length"/> samples in each channel.</summary>
    /// <exception cref="ArgumentOutOfRangeException">The length is negative, or an array cannot hold that much.</exception>
    public int GetMaxDestinationLength(int length)
    {
        Require.InRange(length, 0, int.MaxValue, nameof(length));
        long hop = _cutter.Plan.Framing.Hop, frames = (length + hop - 1) / hop;
        Require.InRange(frames, 0, int.MaxValue / Channels / BinCount, "count of frames in a block");
        return (int)frames * Channels * BinCount;
    }

    /// <summary>Takes a block, and gives the count of frames that it completes in each channel.</summary>
    /// <param name="block">Any count of samples for each channel.</param>
    /// <param name="destination">Its start gets those frames: channels by frames by bins.</param>
    /// <exception cref="ArgumentException">The channels are not equally long, or the destination is too short. Nothing is taken then.</exception>
    /// <exception cref="ObjectDisposedException">The stream was disposed.</exception>
    public int Write(ReadOnlySpan<TSample> block, Span<TValue> destination)
    {
        lock (Gate)
        {
            int length = Length(block.Length), all = _cutter.FramesAfter(length);
            if ((double)all * Channels * BinCount > destination.Length)
            {
                throw new ArgumentException(
                    $"The destination must hold at least {(double)all * Channels * BinCount} values, but holds {destination.Length}.", nameof(destination));
            }

            Require.Apart(block, destination);
            _cutter.Save(length);
            try
            {
                for (int done = 0, given = 0; done < length;)
                {
                    ReadOnlySpan<TValue> results = _cutter.Advance(block, ref done, out int frames);
                    for (int channel = 0; channel < Channels; channel++)
                    {
                        Span<TValue> room = destination.Slice(((channel * all) + given) * BinCount);
                        results.Slice(channel * frames * BinCount, frames * BinCount).CopyTo(room);
                    }

                    given += frames;
                }
            }
            catch
            {
                _cutter.Restore();
                throw;
            }

            return all;
        }
    }

    /// <inheritdoc/>
    public override void Reset()
    {
        lock (Gate)
        {
            _cutter.Reset();
        }
    }
}
