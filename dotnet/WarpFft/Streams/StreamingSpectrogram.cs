namespace WarpFft;

/// <summary>A streaming spectrogram, which outputs each frame as soon as its last sample has arrived.</summary>
/// <typeparam name="TSample">The type of a sample.</typeparam>
/// <typeparam name="TValue">The type of a bin's value.</typeparam>
public sealed class StreamingSpectrogram<TSample, TValue> : StreamingPlan
    where TSample : unmanaged
    where TValue : unmanaged
{
    private readonly FrameProcessor<TSample, TValue> _processor;

    internal StreamingSpectrogram(FrameProcessor<TSample, TValue> processor)
        : base(processor.Plan, processor.Channels) => _processor = processor;

    /// <summary>The number of bins in a frame.</summary>
    public int BinCount => _processor.BinCount;

    /// <summary>The number of frames that each channel has completed so far.</summary>
    public long FrameCount => _processor.FrameCount;

    /// <inheritdoc cref="SpectralPlan{TSample, TValue}.GetFrequencies"/>
    public double[] GetFrequencies() => _processor.Plan.GetFrequencies();

    /// <summary>Computes the time of a frame's centre.</summary>
    /// <param name="frame">The frame's index, from 0.</param>
    /// <returns>The time, in the unit of the sample rate.</returns>
    public double GetTime(long frame) => _processor.Plan.Framing.GetTime(frame);

    /// <summary>Computes a length of destination that is enough for any block of one size.</summary>
    /// <param name="length">The number of samples in each channel of the block.</param>
    /// <returns>The number of values.</returns>
    /// <exception cref="ArgumentOutOfRangeException">
    /// The length is negative, or an array cannot hold that many values.
    /// </exception>
    public int GetMaxDestinationLength(int length)
    {
        Require.InRange(length, 0, int.MaxValue, nameof(length));
        long hop = _processor.Plan.Framing.Hop;
        long frames = (length + hop - 1) / hop;
        Require.InRange(frames, 0, int.MaxValue / Channels / BinCount, nameof(length), "count of frames in a block");
        return (int)frames * Channels * BinCount;
    }

    /// <summary>Consumes a block, and outputs the frames that it completes.</summary>
    /// <param name="block">Any number of samples for each channel.</param>
    /// <param name="destination">
    /// Receives the frames at its start, as a row-major array of channels x frames x bins.
    /// </param>
    /// <returns>The number of frames that were written for each channel.</returns>
    /// <exception cref="ArgumentException">
    /// The channels differ in length, or the destination is too short or overlaps the block. The block is not consumed.
    /// </exception>
    /// <exception cref="ObjectDisposedException">The spectrogram was disposed.</exception>
    public int Write(ReadOnlySpan<TSample> block, Span<TValue> destination)
    {
        lock (SyncRoot)
        {
            int length = CheckBlock(block.Length);
            int totalFrames = _processor.FramesCompletedBy(length);
            Require.MinLength(destination.Length, (double)totalFrames * Channels * BinCount, nameof(destination));
            Require.Disjoint(block, destination);
            _processor.Save(length);
            try
            {
                int position = 0;
                int writtenFrames = 0;
                while (position < length)
                {
                    ReadOnlySpan<TValue> results = _processor.ProcessChunk(block, ref position, out int frames);
                    for (int channel = 0; channel < Channels; channel++)
                    {
                        Span<TValue> target = destination.Slice(((channel * totalFrames) + writtenFrames) * BinCount);
                        results.Slice(channel * frames * BinCount, frames * BinCount).CopyTo(target);
                    }

                    writtenFrames += frames;
                }
            }
            catch
            {
                _processor.Restore();
                throw;
            }

            return totalFrames;
        }
    }

    /// <inheritdoc/>
    public override void Reset()
    {
        lock (SyncRoot)
        {
            _processor.Reset();
        }
    }
}
