using WarpFft.Interop;

namespace WarpFft;

/// <summary>The samples of each channel that a stream has yet to finish with.</summary>
internal sealed class Backlog<T>
    where T : unmanaged
{
    private readonly bool _isInterleaved;
    private readonly T[] _savedSamples;
    private int _savedCount;
    private bool _hasSavedSamples;

    /// <summary>With room for <paramref name="history"/> samples and a block.</summary>
    public Backlog(int history, int channels, StreamingOptions blocks)
    {
        Require.InRange(((long)history + blocks.BlockLength) * channels, 1, int.MaxValue, "count of samples that the stream holds");
        (History, Capacity, Channels, _isInterleaved) = (history, history + blocks.BlockLength, channels, blocks.IsInterleaved);
        Samples = new T[Capacity * channels];
        _savedSamples = new T[history * channels];
    }

    public int History { get; }

    public int Capacity { get; }

    public int Channels { get; }

    /// <summary>The channels are a capacity apart.</summary>
    public T[] Samples { get; }

    /// <summary>The samples that each channel has.</summary>
    public int Count { get; set; }

    public Span<T> Channel(int channel) => Samples.AsSpan(channel * Capacity, Capacity);

    /// <summary>Whether a block with that many samples in each channel has to be taken in several pieces.</summary>
    public bool NeedsPieces(int length) => length > Capacity - Count;

    /// <summary>Notes the state that <see cref="Restore"/> goes back to, before a block of that length is taken.</summary>
    public void Save(int length)
    {
        _savedCount = Count;

        // Samples are dropped only after a piece has succeeded, so a block of one piece cannot lose any.
        _hasSavedSamples = NeedsPieces(length);
        for (int channel = 0; channel < Channels && _hasSavedSamples; channel++)
        {
            Channel(channel).Slice(0, Count).CopyTo(_savedSamples.AsSpan(channel * History));
        }
    }

    /// <summary>Undoes a block that has failed.</summary>
    public void Restore()
    {
        Count = _savedCount;
        for (int channel = 0; channel < Channels && _hasSavedSamples; channel++)
        {
            _savedSamples.AsSpan(channel * History, Count).CopyTo(Channel(channel));
        }
    }

    /// <summary>Takes what fits of each channel of a block from sample <paramref name="first"/> on, and gives that count.</summary>
    public unsafe int Take(ReadOnlySpan<T> block, int first)
    {
        int length = block.Length / Channels, count = Math.Min(length - first, Capacity - Count);
        for (int channel = 0; channel < Channels; channel++)
        {
            Span<T> room = Channel(channel).Slice(Count, count);
            if (!_isInterleaved)
            {
                block.Slice((channel * length) + first, count).CopyTo(room);
                continue;
            }

            // Mono lacks the indexer of a read-only span too.
            fixed (T* values = &block.Start())
            {
                for (int index = 0; index < count; index++)
                {
                    room[index] = values[((first + index) * Channels) + channel];
                }
            }
        }

        Count += count;
        return count;
    }

    /// <summary>Puts samples of one channel where <see cref="Take"/> would find them in a block.</summary>
    public void Put(Span<T> samples, int channel, Span<T> block, int first)
    {
        if (!_isInterleaved)
        {
            samples.CopyTo(block.Slice((channel * (block.Length / Channels)) + first));
            return;
        }

        for (int index = 0; index < samples.Length; index++)
        {
            block[((first + index) * Channels) + channel] = samples[index];
        }
    }

    /// <summary>Forgets the oldest samples.</summary>
    public void Drop(int count)
    {
        Count -= count;
        for (int channel = 0; channel < Channels; channel++)
        {
            Channel(channel).Slice(count, Count).CopyTo(Channel(channel));
        }
    }
}
