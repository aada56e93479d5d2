using System.Runtime.InteropServices;

namespace WarpFft;

/// <summary>
/// Welch's mean power spectrum of every complete frame written so far. It is accumulated in double precision.
/// </summary>
/// <typeparam name="TSample">The type of a sample.</typeparam>
/// <typeparam name="TReal">The type of a power.</typeparam>
public sealed class StreamingWelch<TSample, TReal> : StreamingPlan
    where TSample : unmanaged
    where TReal : unmanaged
{
    private readonly FrameProcessor<TSample, TReal> _processor;
    private readonly double[] _sums;

    /// <summary>
    /// The sums before the current block. They are saved only if it completes a frame, since no other block can fail.
    /// </summary>
    private readonly double[] _savedSums;

    internal StreamingWelch(FrameProcessor<TSample, TReal> processor)
        : base(processor.Plan, processor.Channels)
    {
        _processor = processor;
        _sums = new double[processor.Channels * processor.BinCount];
        _savedSums = new double[_sums.Length];
    }

    /// <summary>The number of bins in a channel's spectrum.</summary>
    public int BinCount => _processor.BinCount;

    /// <summary>The number of frames in each channel's mean.</summary>
    public long FrameCount => _processor.FrameCount;

    private static bool IsSingle => typeof(TReal) == typeof(float);

    /// <summary>Consumes a block, and adds the frames that it completes to the mean.</summary>
    /// <param name="block">Any number of samples for each channel.</param>
    /// <exception cref="ArgumentException">The channels differ in length. The block is not consumed.</exception>
    /// <exception cref="ObjectDisposedException">The object was disposed.</exception>
    public void Write(ReadOnlySpan<TSample> block)
    {
        lock (SyncRoot)
        {
            int length = CheckBlock(block.Length);
            _processor.Save(length);
            if (_processor.FramesCompletedBy(length) > 0)
            {
                _sums.CopyTo(_savedSums, 0);
            }

            try
            {
                AddFrames(block, length);
            }
            catch
            {
                _processor.Restore();
                _savedSums.CopyTo(_sums, 0);
                throw;
            }
        }
    }

    /// <summary>Copies the current spectrum, with no allocation.</summary>
    /// <param name="destination">
    /// Receives <see cref="BinCount"/> values for each channel, one channel after another.
    /// </param>
    /// <exception cref="ArgumentException">The destination does not have exactly that length.</exception>
    /// <exception cref="InvalidOperationException">No frame is complete yet.</exception>
    public void CopyTo(Span<TReal> destination)
    {
        Require.Length(destination.Length, _sums.Length, nameof(destination));
        Span<float> singles = MemoryMarshal.Cast<TReal, float>(destination);
        Span<double> doubles = MemoryMarshal.Cast<TReal, double>(destination);
        lock (SyncRoot)
        {
            if (FrameCount == 0)
            {
                long segment = _processor.Plan.Framing.Segment;
                throw new InvalidOperationException(
                    $"There is no spectrum before a whole segment of {segment} samples has been written.");
            }

            for (int index = 0; index < _sums.Length; index++)
            {
                if (IsSingle)
                {
                    singles[index] = (float)(_sums[index] / FrameCount);
                }
                else
                {
                    doubles[index] = _sums[index] / FrameCount;
                }
            }
        }
    }

    /// <summary>Copies the current spectrum into a new object.</summary>
    /// <returns>The spectrum of each channel, with its frequencies.</returns>
    /// <exception cref="InvalidOperationException">No frame is complete yet.</exception>
    public Spectrum<TReal> GetSpectrum()
    {
        var values = new TReal[_sums.Length];
        CopyTo(values);
        return new Spectrum<TReal>(_processor.Plan.Framing.FrequencyAxis(), values, SpectralQuantity.Power);
    }

    /// <inheritdoc/>
    public override void Reset()
    {
        lock (SyncRoot)
        {
            _processor.Reset();
            _sums.AsSpan().Clear();
        }
    }

    private void AddFrames(ReadOnlySpan<TSample> block, int length)
    {
        for (int position = 0; position < length;)
        {
            Span<TReal> means = _processor.ProcessChunk(block, ref position, out int frames);
            Span<float> singles = MemoryMarshal.Cast<TReal, float>(means);
            Span<double> doubles = MemoryMarshal.Cast<TReal, double>(means);
            for (int index = 0; index < means.Length; index++)
            {
                _sums[index] += frames * (IsSingle ? singles[index] : doubles[index]);
            }
        }
    }
}
