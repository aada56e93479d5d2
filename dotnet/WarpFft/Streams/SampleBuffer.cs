using System.Runtime.InteropServices;
using WarpFft.Interop;

namespace WarpFft;

/// <summary>
/// The samples of each channel that a streaming object still needs: its history, and the current block.
/// </summary>
internal sealed class SampleBuffer<T>
    where T : unmanaged
{
    private readonly T[] _savedSamples;

    /// <summary>The channels with no gaps between them, if there are several and the buffer can pack them.</summary>
    private readonly T[] _packed;

    private int _savedCount;
    private bool _hasSavedSamples;

    /// <summary>Creates a buffer that holds <paramref name="history"/> samples and one block of each channel.</summary>
    public SampleBuffer(int history, SignalOptions? options, StreamingOptions blocks, bool canPack = false)
    {
        Channels = options?.Channels ?? 1;
        long length = ((long)history + blocks.BlockLength) * Channels;
        Require.InRange(length, 1, int.MaxValue, nameof(blocks), "count of buffered samples");
        IsInterleaved = blocks.IsInterleaved || options?.IsInterleaved == true;
        _savedSamples = new T[history * Channels];
        _packed = canPack && Channels > 1 ? new T[length] : [];
        History = history;
        Capacity = history + blocks.BlockLength;
        Samples = new T[length];
    }

    /// <summary>Whether the channels of a block alternate sample by sample.</summary>
    public bool IsInterleaved { get; }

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
    /// Returns the first <paramref name="length"/> samples of each channel, with no gaps between them.
    /// </summary>
    public Span<T> Pack(int length)
    {
        if (Channels == 1)
        {
            return Samples.AsSpan(0, length);
        }

        for (int channel = 0; channel < Channels; channel++)
        {
            Channel(channel).Slice(0, length).CopyTo(_packed.AsSpan(channel * length));
        }

        return _packed.AsSpan(0, Channels * length);
    }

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
    /// that number. The block holds samples or, for a buffer of floats, 16-bit integers.
    /// </summary>
    public int Append<TInput>(ReadOnlySpan<TInput> block, int start)
        where TInput : unmanaged
    {
        int length = block.Length / Channels;
        int count = Math.Min(length - start, Capacity - Count);
        int stride = IsInterleaved ? Channels : 1;
        for (int channel = 0; channel < Channels && count > 0; channel++)
        {
            Span<T> destination = Channel(channel).Slice(Count, count);
            ReadOnlySpan<TInput> source = block.Slice((channel * (IsInterleaved ? 1 : length)) + (start * stride));
            if (typeof(TInput) == typeof(short))
            {
                Int16Samples.Convert(
                    MemoryMarshal.Cast<TInput, short>(source), stride, MemoryMarshal.Cast<T, float>(destination));
            }
            else
            {
                CopyStrided(MemoryMarshal.Cast<TInput, T>(source), stride, destination);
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
        if (!IsInterleaved)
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

    private static unsafe void CopyStrided(ReadOnlySpan<T> source, int stride, Span<T> destination)
    {
        if (stride == 1)
        {
            source.Slice(0, destination.Length).CopyTo(destination);
            return;
        }

        // The Mono runtime lacks the indexer of a read-only span.
        fixed (T* values = &source.Start())
        {
            for (int index = 0; index < destination.Length; index++)
            {
                destination[index] = values[index * stride];
            }
        }
    }
}
