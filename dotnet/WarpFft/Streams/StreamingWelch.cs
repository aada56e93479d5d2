using System.Runtime.InteropServices;

namespace WarpFft;

/// <summary>Welch's mean power spectrum of every whole frame so far. Its sums are in double precision.</summary>
/// <typeparam name="TSample">The type of a sample.</typeparam>
/// <typeparam name="TReal">The type of a power.</typeparam>
public sealed class StreamingWelch<TSample, TReal> : StreamingPlan
    where TSample : unmanaged
    where TReal : unmanaged
{
    private readonly FrameCutter<TSample, TReal> _cutter;
    private readonly double[] _sums;

    /// <summary>The sums as they were before the current block, if that completes a frame. No other block can fail.</summary>
    private readonly double[] _savedSums;

    internal StreamingWelch(FrameCutter<TSample, TReal> cutter)
        : base(cutter.Plan, cutter.Channels)
    {
        _cutter = cutter;
        _sums = new double[cutter.Channels * cutter.Bins];
        _savedSums = new double[_sums.Length];
    }

    /// <summary>The bins in a channel's spectrum.</summary>
    public int BinCount => _cutter.Bins;

    /// <summary>The frames in each channel's mean.</summary>
    public long FrameCount => _cutter.Frames;

    private static bool IsSingle => typeof(TReal) == typeof(float);

    /// <summary>Takes a block with any count of samples for each channel.</summary>
    /// <exception cref="ArgumentException">The channels are not equally long. Nothing is taken then.</exception>
    /// <exception cref="ObjectDisposedException">The stream was disposed.</exception>
    public void Write(ReadOnlySpan<TSample> block)
    {
        lock (Gate)
        {
            int length = Length(block.Length);
            _cutter.Save(length);
            if (_cutter.FramesAfter(length) > 0)
            {
                _sums.CopyTo(_savedSums, 0);
            }

            try
            {
                AddFrames(block, length);
            }
            catch
            {
                _cutter.Restore();
                _savedSums.CopyTo(_sums, 0);
                throw;
            }
        }
    }

    /// <summary>Writes the spectrum of one channel after another, with no allocation.</summary>
    /// <exception cref="ArgumentException">The destination is not exactly that long.</exception>
    /// <exception cref="InvalidOperationException">There is no whole frame yet.</exception>
    public void CopyTo(Span<TReal> destination)
    {
        Require.Length(destination.Length, _sums.Length, nameof(destination));
        Span<float> singles = MemoryMarshal.Cast<TReal, float>(destination);
        Span<double> doubles = MemoryMarshal.Cast<TReal, double>(destination);
        lock (Gate)
        {
            double frames = FrameCount > 0
                ? FrameCount
                : throw new InvalidOperationException($"There is no spectrum before a whole segment of {_cutter.Plan.Framing.Segment} samples has been written.");
            for (int index = 0; index < _sums.Length; index++)
            {
                if (IsSingle)
                {
                    singles[index] = (float)(_sums[index] / frames);
                }
                else
                {
                    doubles[index] = _sums[index] / frames;
                }
            }
        }
    }

    /// <summary>The spectrum of each channel, with its frequencies.</summary>
    /// <exception cref="InvalidOperationException">There is no whole frame yet.</exception>
    public Spectrum<TReal> GetSpectrum()
    {
        var values = new TReal[_sums.Length];
        CopyTo(values);
        return new Spectrum<TReal>(_cutter.Plan.GetFrequencies(), values, SpectralQuantity.Power);
    }

    /// <inheritdoc/>
    public override void Reset()
    {
        lock (Gate)
        {
            _cutter.Reset();
            _sums.AsSpan().Clear();
        }
    }

    private void AddFrames(ReadOnlySpan<TSample> block, int length)
    {
        for (int done = 0; done < length;)
        {
            Span<TReal> means = _cutter.Advance(block, ref done, out int frames);
            Span<float> singles = MemoryMarshal.Cast<TReal, float>(means);
            Span<double> doubles = MemoryMarshal.Cast<TReal, double>(means);
            for (int index = 0; index < means.Length; index++)
            {
                _sums[index] += frames * (IsSingle ? singles[index] : doubles[index]);
            }
        }
    }
}
