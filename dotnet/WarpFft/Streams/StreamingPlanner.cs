using WarpFft.Interop;

namespace WarpFft;

/// <summary>
/// Creates the streaming objects for one type of sample. Get a planner from <see cref="StreamingPlan.ForSingle"/> or
/// one of the properties beside it.
/// </summary>
/// <typeparam name="TSample">The type of a sample.</typeparam>
/// <typeparam name="TReal">The real type of the same precision.</typeparam>
/// <typeparam name="TComplex">The complex type of the same precision.</typeparam>
public sealed class StreamingPlanner<TSample, TReal, TComplex>
    where TSample : unmanaged
    where TReal : unmanaged
    where TComplex : unmanaged
{
    private readonly SignalPlanner<TSample, TReal, TComplex> _planner =
        new(NativeUsage.Streaming, new ParameterNames("blocks", input: "block"));

    internal StreamingPlanner()
    {
    }

    /// <summary>Creates a streaming spectrogram of power, magnitude or decibels.</summary>
    /// <param name="options">
    /// The sample rate, the framing, the channels and the device, or null for the defaults.
    /// </param>
    /// <param name="blocks">The size and layout of the blocks, or null for the defaults.</param>
    /// <returns>The streaming object, which the caller disposes.</returns>
    /// <exception cref="ArgumentException">A size is out of range, or the options contradict each other.</exception>
    /// <exception cref="DeviceUnavailableException">The options name a GPU that cannot be used.</exception>
    /// <exception cref="DeviceOutOfMemoryException">The device has too little free memory.</exception>
    public StreamingSpectrogram<TSample, TReal> Spectrogram(
        SpectralOptions? options = null, StreamingOptions? blocks = null) =>
        new(CreateProcessor<TReal>(Framing.SpectrogramOperation(options), options, blocks));

    /// <summary>Creates a streaming spectrogram of complex bins.</summary>
    /// <inheritdoc cref="Spectrogram"/>
    public StreamingSpectrogram<TSample, TComplex> ComplexSpectrogram(
        SpectralOptions? options = null, StreamingOptions? blocks = null) =>
        new(CreateProcessor<TComplex>(NativeSignalOperation.ComplexSpectrogram, options, blocks));

    /// <summary>Creates a running Welch's mean power spectrum.</summary>
    /// <inheritdoc cref="Spectrogram"/>
    public StreamingWelch<TSample, TReal> Welch(SpectralOptions? options = null, StreamingOptions? blocks = null) =>
        new(CreateProcessor<TReal>(NativeSignalOperation.Welch, options, blocks));

    /// <summary>Creates a streaming FIR filter, which outputs one sample for each input sample.</summary>
    /// <param name="filter">The filter's taps, which are copied.</param>
    /// <param name="options">The channels and the device, or null for the defaults.</param>
    /// <param name="blocks">The size and layout of the blocks, or null for the defaults.</param>
    /// <returns>The streaming object, which the caller disposes.</returns>
    /// <exception cref="ArgumentException">The filter is empty, or a size is out of range.</exception>
    /// <exception cref="DeviceUnavailableException">The options name a GPU that cannot be used.</exception>
    /// <exception cref="DeviceOutOfMemoryException">The device has too little free memory.</exception>
    public StreamingFir<TSample> Fir(
        ReadOnlySpan<TSample> filter, SignalOptions? options = null, StreamingOptions? blocks = null)
    {
        blocks ??= new();
        bool namesGpu = options is not null && (options.Devices ?? [options.Device]).Any(device => device.IsGpu);
        FilterTail? tail = namesGpu ? null : FilterTail.Create(filter, options?.Channels ?? 1, blocks.BlockLength);
        try
        {
            ReadOnlySpan<TSample> head = filter.Slice(0, tail?.HeadLength ?? filter.Length);
            var buffer = new SampleBuffer<TSample>(Math.Max(0, head.Length - 1), options, blocks);
            SignalPlan<TSample, TSample> plan = _planner.Filter(
                NativeSignalOperation.Convolution, buffer.Capacity, head, ConvolutionMode.Valid, options);
            return new(plan, buffer, tail);
        }
        catch
        {
            tail?.Dispose();
            throw;
        }
    }

    /// <summary>Creates a streaming mel spectrogram of real samples.</summary>
    /// <param name="options">A preset, with any changes to its conventions, the channels and the device.</param>
    /// <param name="blocks">The size and layout of the blocks, or null for the defaults.</param>
    /// <returns>The streaming object, which the caller disposes.</returns>
    /// <exception cref="ArgumentException">
    /// The options are null, out of range or contradict each other, or the samples are complex.
    /// </exception>
    /// <exception cref="DeviceUnavailableException">The options name a GPU that cannot be used.</exception>
    /// <exception cref="DeviceOutOfMemoryException">The device has too little free memory.</exception>
    public StreamingMel<TSample> MelSpectrogram(MelOptions options, StreamingOptions? blocks = null) =>
        Mel(options, blocks ?? new(), isCepstrum: false);

    /// <summary>Creates streaming MFCCs of real samples.</summary>
    /// <inheritdoc cref="MelSpectrogram"/>
    public StreamingMel<TSample> Mfcc(MelOptions options, StreamingOptions? blocks = null) =>
        Mel(options, blocks ?? new(), isCepstrum: true);

    /// <summary>Creates a streaming polyphase resampler.</summary>
    /// <param name="up">The new rate, or the numerator of the ratio.</param>
    /// <param name="down">The old rate, or the denominator of the ratio.</param>
    /// <param name="options">The channels and the device, or null for the defaults.</param>
    /// <param name="blocks">The size and layout of the blocks, or null for the defaults.</param>
    /// <returns>The streaming object, which the caller disposes.</returns>
    /// <exception cref="ArgumentException">
    /// A factor is below 1, in lowest terms a factor is above 400,000, or a size is out of range.
    /// </exception>
    /// <exception cref="DeviceUnavailableException">The options name a GPU that cannot be used.</exception>
    /// <exception cref="DeviceOutOfMemoryException">The device has too little free memory.</exception>
    public StreamingResampler<TSample> ResamplePoly(
        int up, int down, SignalOptions? options = null, StreamingOptions? blocks = null)
    {
        blocks ??= new();
        return new(_planner.ResamplePoly(blocks.BlockLength, up, down, options), options, blocks);
    }

    private StreamingMel<TSample> Mel(MelOptions options, StreamingOptions blocks, bool isCepstrum) =>
        new(_planner.Mel(blocks.BlockLength, options, isCepstrum), options, blocks);

    private FrameProcessor<TSample, TValue> CreateProcessor<TValue>(
        NativeSignalOperation operation, SpectralOptions? options, StreamingOptions? blocks)
        where TValue : unmanaged
    {
        // The default segment is shortened only for a short signal, and a stream has no end.
        long segment = new Framing(operation, long.MaxValue, isReal: true, options).Segment;
        Require.InRange(segment, 1, Framing.MaxSegment, nameof(options), "segment");
        var buffer = new SampleBuffer<TSample>((int)segment - 1, options, blocks ?? new(), canPack: true);
        return new(_planner.Spectral<TValue>(operation, buffer.Capacity, options), buffer);
    }
}
