using WarpFft.Interop;

namespace WarpFft;

/// <summary>Buffers blocks of samples, and runs a spectral plan on the frames that they complete.</summary>
internal sealed class FrameProcessor<TSample, TValue>
    where TSample : unmanaged
    where TValue : unmanaged
{
    private readonly SampleBuffer<TSample> _buffer;
    private readonly TValue[] _results;
    private readonly int _segment;
    private readonly int _hop;
    private long _savedFrameCount;

    public FrameProcessor(SpectralPlan<TSample, TValue> plan, SampleBuffer<TSample> buffer)
    {
        Plan = plan;
        _buffer = buffer;
        _segment = (int)plan.Framing.Segment;
        _hop = (int)plan.Framing.Hop;
        _results = plan.CreateResult<TValue>(Channels);
    }

    public SpectralPlan<TSample, TValue> Plan { get; }

    public int Channels => _buffer.Channels;

    public int BinCount => (int)Plan.OutputRowLength;

    /// <summary>The number of frames that each channel has completed.</summary>
    public long FrameCount { get; private set; }

    /// <summary>Returns the number of frames that <paramref name="samples"/> more samples would complete.</summary>
    public int FramesCompletedBy(int samples) =>
        (int)(Math.Max(0, (long)_buffer.Count + samples - _segment + _hop) / _hop);

    /// <summary>Processes the next chunk of a block.</summary>
    /// <param name="block">The whole block.</param>
    /// <param name="position">The first sample that has not been processed. It is advanced past the chunk.</param>
    /// <param name="frames">The number of frames that the chunk completes in each channel.</param>
    /// <returns>The results of those frames, which are valid until the next call.</returns>
    public Span<TValue> ProcessChunk(ReadOnlySpan<TSample> block, ref int position, out int frames)
    {
        position += _buffer.Append(block, position);
        frames = FramesCompletedBy(0);
        if (frames == 0)
        {
            return default;
        }

        int length = _segment + ((frames - 1) * _hop);
        int spectra = Plan.Framing.Operation == NativeSignalOperation.Welch ? 1 : frames;
        Span<TValue> results = _results.AsSpan(0, Channels * spectra * BinCount);
        PlanCall call = Plan.Call with { signal_length = (ulong)length };
        Plan.Native.Run<TSample, TValue>(call, _buffer.Pack(length), results);
        _buffer.Drop(frames * _hop);
        FrameCount += frames;
        return results;
    }

    /// <inheritdoc cref="SampleBuffer{T}.Save"/>
    public void Save(int length)
    {
        _buffer.Save(length);
        _savedFrameCount = FrameCount;
    }

    /// <inheritdoc cref="SampleBuffer{T}.Restore"/>
    public void Restore()
    {
        _buffer.Restore();
        FrameCount = _savedFrameCount;
    }

    public void Reset()
    {
        _buffer.Count = 0;
        FrameCount = 0;
    }
}
