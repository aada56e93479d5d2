namespace WarpFft;

/// <summary>Runs a spectral plan on the frames that blocks complete.</summary>
internal sealed class FrameCutter<TSample, TValue>
    where TSample : unmanaged
    where TValue : unmanaged
{
    private readonly Backlog<TSample> _backlog;
    private readonly TSample[] _dense;
    private readonly TValue[] _results;
    private readonly int _segment, _hop;
    private long _savedFrames;

    public FrameCutter(SpectralPlan<TSample, TValue> plan, Backlog<TSample> backlog)
    {
        (Plan, _backlog, _segment, _hop) = (plan, backlog, (int)plan.Framing.Segment, (int)plan.Framing.Hop);
        _dense = Channels == 1 ? backlog.Samples : new TSample[backlog.Samples.Length];
        _results = plan.NewResult<TValue>(Channels);
    }

    public SpectralPlan<TSample, TValue> Plan { get; }

    public int Channels => _backlog.Channels;

    public int Bins => (int)Plan.OutputRowLength;

    /// <summary>The frames of a channel so far.</summary>
    public long Frames { get; private set; }

    /// <summary>The frames that so many more samples would complete.</summary>
    public int FramesAfter(int samples) => (int)(Math.Max(0, (long)_backlog.Count + samples - _segment + _hop) / _hop);

    /// <summary>
    /// Takes what fits of a block from sample <paramref name="done"/> on, and gives the results of the
    /// <paramref name="frames"/> that this completes.
    /// </summary>
    public Span<TValue> Advance(ReadOnlySpan<TSample> block, ref int done, out int frames)
    {
        done += _backlog.Take(block, done);
        frames = FramesAfter(0);
        if (frames == 0)
        {
            return default;
        }

        int length = _segment + ((frames - 1) * _hop), spectra = Plan.Framing.Operation == SignalOperation.Welch ? 1 : frames;
        for (int channel = 0; channel < Channels && Channels > 1; channel++)
        {
            _backlog.Channel(channel).Slice(0, length).CopyTo(_dense.AsSpan(channel * length));
        }

        Span<TValue> results = _results.AsSpan(0, Channels * spectra * Bins);
        Plan.RunHost<TSample, TValue>(_dense.AsSpan(0, Channels * length), default, results, length);
        _backlog.Drop(frames * _hop);
        Frames += frames;
        return results;
    }

    /// <inheritdoc cref="Backlog{T}.Save"/>
    public void Save(int length)
    {
        _backlog.Save(length);
        _savedFrames = Frames;
    }

    /// <inheritdoc cref="Backlog{T}.Restore"/>
    public void Restore()
    {
        _backlog.Restore();
        Frames = _savedFrames;
    }

    public void Reset() => (_backlog.Count, Frames) = (0, 0);
}
