using WarpFft.Interop;

namespace WarpFft;

/// <summary>
/// The samples of each channel that a streaming object still needs: its history, and the current block.
/// </summary>
internal sealed class SampleBuffer<T>
    where T : unmanaged
{
    private readonly bool _isInterleaved;
    private readonly T[] _savedSamples;
    private int _savedCount;
    private bool _hasSavedSamples;

    /// <summary>Creates a buffer that holds <paramref name="history"/> samples and one block of each channel.</summary>
    public SampleBuffer(int history, int channels, StreamingOptions blocks)
    {
        long length = ((long)history + blocks.BlockLength) * channels;
        Require.InRange(length, 1, int.MaxValue, nameof(blocks), "count of buffered samples");
        _isInterleaved = blocks.IsInterleaved;
        _savedSamples = new T[history * channels];
        History = history;
        Capacity = history + blocks.BlockLength;
        Channels = channels;
        Samples = new T[length];
    }

    public int History { get; }

    /// <summary>The most samples that one channel can hold.</summary>
    public int Capacity { get; }

    public int Channels { get; }

    /// <summary>The samples of all channels. Each channel starts at a multiple of <see cref="Capacity"/>.</summary>
    public T[] Samples { get; }

    /// <summary>The number of samples in each channel.</summary>
    public int Count { get; set; }

    public Span<T> Channel(int channel) => Samples.AsSpan(channel * Capacity, Capacity);

    /// <summary>
    /// Whether a block with <paramref name="length"/> samples in each channel must be processed in several chunks.
    /// </summary>
    public bool NeedsChunks(int length) => length > Capacity - Count;

    /// <summary>
    /// Saves the state for <see cref="Restore"/>, before a block with <paramref name="length"/> samples in each channel
    /// is appended.
    /// </summary>
    public void Save(int length)
    {
        _savedCount = Count;

        // Samples are dropped only after a chunk has succeeded, so a block of one chunk cannot lose any.
        _hasSavedSamples = NeedsChunks(length);
        for (int channel = 0; channel < Channels && _hasSavedSamples; channel++)
        {
            Channel(channel).Slice(0, Count).CopyTo(_savedSamples.AsSpan(channel * History));
        }
    }

    /// <summary>Returns to the saved state, after a block has failed.</summary>
    public void Restore()
    {
        Count = _savedCount;
        for (int channel = 0; channel < Channels && _hasSavedSamples; channel++)
        {
            _savedSamples.AsSpan(channel * History, Count).CopyTo(Channel(channel));
        }
    }

    /// <summary>
    /// Appends as many samples of each channel as fit, from sample <paramref name="start"/> of a block, and returns
    /// that number.
    /// </summary>
    public unsafe int Append(ReadOnlySpan<T> block, int start)
    {
        int length = block.Length / Channels;
        int count = Math.Min(length - start, Capacity - Count);
        for (int channel = 0; channel < Channels; channel++)
        {
            Span<T> destination = Channel(channel).Slice(Count, count);
            if (!_isInterleaved)
            {
                block.Slice((channel * length) + start, count).CopyTo(destination);
                continue;
            }

            // Mono lacks the indexer of a read-only span.
            fixed (T* values = &block.Start())
            {
                for (int index = 0; index < count; index++)
                {
                    destination[index] = values[((start + index) * Channels) + channel];
                }
            }
        }

        Count += count;
        return count;
    }

    /// <summary>
    /// Writes one channel's samples into a block from sample <paramref name="start"/>, in the layout that
    /// <see cref="Append"/> reads.
    /// </summary>
    public void CopyToBlock(Span<T> samples, int channel, Span<T> block, int start)
    {
        if (!_isInterleaved)
        {
            samples.CopyTo(block.Slice((channel * (block.Length / Channels)) + start));
            return;
        }

        for (int index = 0; index < samples.Length; index++)
        {
            block[((start + index) * Channels) + channel] = samples[index];
        }
    }

    /// <summary>Removes the oldest samples of each channel.</summary>
    public void Drop(int count)
    {
        Count -= count;
        for (int channel = 0; channel < Channels; channel++)
        {
            Channel(channel).Slice(count, Count).CopyTo(Channel(channel));
        }
    }
}
