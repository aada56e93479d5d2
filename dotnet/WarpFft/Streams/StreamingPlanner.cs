namespace WarpFft;

/// <summary>Makes the streams for one type of sample, such as <see cref="StreamingPlan.ForSingle"/>.</summary>
/// <remarks>It throws what making a <see cref="SignalPlan"/> does.</remarks>
/// <typeparam name="TSample">The type of a sample.</typeparam>
/// <typeparam name="TReal">The real type of its precision.</typeparam>
/// <typeparam name="TComplex">The complex type of its precision.</typeparam>
public sealed class StreamingPlanner<TSample, TReal, TComplex>
    where TSample : unmanaged
    where TReal : unmanaged
    where TComplex : unmanaged
{
    private readonly SignalPlanner<TSample, TReal, TComplex> _planner;

    internal StreamingPlanner(SignalPlanner<TSample, TReal, TComplex> planner) => _planner = planner;

    /// <summary>A stream of the frames of a spectrogram of power, magnitude or decibels.</summary>
    public StreamingSpectrogram<TSample, TReal> Spectrogram(SpectralOptions? options = null, StreamingOptions? blocks = null) =>
        new(Frames<TReal>(Framing.Spectrogram(options), options, blocks ?? new()));

    /// <summary>A stream of the frames of a complex spectrogram.</summary>
    public StreamingSpectrogram<TSample, TComplex> ComplexSpectrogram(SpectralOptions? options = null, StreamingOptions? blocks = null) =>
        new(Frames<TComplex>(SignalOperation.ComplexSpectrogram, options, blocks ?? new()));

    /// <summary>A stream that keeps Welch's mean power spectrum of all that it has been given.</summary>
    public StreamingWelch<TSample, TReal> Welch(SpectralOptions? options = null, StreamingOptions? blocks = null) =>
        new(Frames<TReal>(SignalOperation.Welch, options, blocks ?? new()));

    /// <summary>A filter with these taps, which gives a sample for each that it takes.</summary>
    public StreamingFir<TSample> Fir(ReadOnlySpan<TSample> filter, SignalOptions? options = null, StreamingOptions? blocks = null)
    {
        blocks ??= new();
        var backlog = new Backlog<TSample>(Math.Max(0, filter.Length - 1), options?.Channels ?? 1, blocks);
        return new(_planner.Filter(SignalOperation.Convolution, backlog.Capacity, filter, ConvolutionMode.Valid, options), backlog);
    }

    private FrameCutter<TSample, TValue> Frames<TValue>(SignalOperation operation, SpectralOptions? options, StreamingOptions blocks)
        where TValue : unmanaged
    {
        // An endless signal leaves the default segment as it is, and the plan's length is then no shorter.
        long segment = new Framing(operation, long.MaxValue, isReal: true, options).Segment;
        Require.InRange(segment, 1, SignalJob.MaxSegment, "segment");
        var backlog = new Backlog<TSample>((int)segment - 1, options?.Channels ?? 1, blocks);
        return new(_planner.Spectral<TValue>(operation, backlog.Capacity, options), backlog);
    }
}
