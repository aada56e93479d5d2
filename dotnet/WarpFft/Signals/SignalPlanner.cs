using WarpFft.Interop;

namespace WarpFft;

/// <summary>
/// Creates the signal plans for one type of sample. Get a planner from <see cref="SignalPlan.ForDouble"/> or one of the
/// properties beside it. Each plan computes what the <see cref="Signal"/> method of the same name does.
/// </summary>
/// <typeparam name="TSample">The type of a sample.</typeparam>
/// <typeparam name="TReal">The real type of the same precision.</typeparam>
/// <typeparam name="TComplex">The complex type of the same precision.</typeparam>
public sealed partial class SignalPlanner<TSample, TReal, TComplex>
    where TSample : unmanaged
    where TReal : unmanaged
    where TComplex : unmanaged
{
    private readonly NativeUsage _usage;
    private readonly ParameterNames _names;

    internal SignalPlanner(NativeUsage usage, ParameterNames names = default)
    {
        _usage = usage;
        _names = names;
    }

    private static bool IsReal => ElementType.Domain<TSample>() == NativeDomain.Real;

    /// <summary>Creates a plan for the short-time Fourier transform.</summary>
    /// <param name="length">The number of samples in a channel.</param>
    /// <param name="options">The sample rate, the framing and the device, or null for the defaults.</param>
    /// <returns>The plan, which the caller disposes.</returns>
    /// <exception cref="ArgumentException">
    /// The length is out of range, or the options contradict it or each other.
    /// </exception>
    /// <exception cref="DeviceUnavailableException">The options name a GPU that cannot be used.</exception>
    /// <exception cref="DeviceOutOfMemoryException">The device has too little free memory.</exception>
    public SpectralPlan<TSample, TComplex> Stft(long length, SpectralOptions? options = null) =>
        Spectral<TComplex>(NativeSignalOperation.Stft, length, options);

    /// <summary>Creates a plan that inverts the STFT with the same length and options.</summary>
    /// <inheritdoc cref="Stft"/>
    public SignalPlan<TComplex, TSample> InverseStft(long length, SpectralOptions? options = null)
    {
        var framing = new Framing(NativeSignalOperation.InverseStft, length, IsReal, options);
        return new(CreateSpectral(framing, length, options, _names), CreateCall(options, length));
    }

    /// <summary>Creates a plan for a spectrogram of power, magnitude or decibels.</summary>
    /// <inheritdoc cref="Stft"/>
    public SpectralPlan<TSample, TReal> Spectrogram(long length, SpectralOptions? options = null) =>
        Spectral<TReal>(Framing.SpectrogramOperation(options), length, options);

    /// <summary>Creates a plan for a spectrogram of complex bins.</summary>
    /// <inheritdoc cref="Stft"/>
    public SpectralPlan<TSample, TComplex> ComplexSpectrogram(long length, SpectralOptions? options = null) =>
        Spectral<TComplex>(NativeSignalOperation.ComplexSpectrogram, length, options);

    /// <summary>Creates a plan for the amplitude spectrum of a whole signal.</summary>
    /// <inheritdoc cref="Stft"/>
    public SpectralPlan<TSample, TReal> AmplitudeSpectrum(long length, SpectralOptions? options = null) =>
        Spectral<TReal>(NativeSignalOperation.Amplitude, length, options, isWholeSignal: true);

    /// <summary>Creates a plan for the power spectrum of a whole signal.</summary>
    /// <inheritdoc cref="Stft"/>
    public SpectralPlan<TSample, TReal> Periodogram(long length, SpectralOptions? options = null) =>
        Spectral<TReal>(NativeSignalOperation.PowerSpectrogram, length, options, isWholeSignal: true);

    /// <summary>Creates a plan for Welch's mean power spectrum.</summary>
    /// <inheritdoc cref="Stft"/>
    public SpectralPlan<TSample, TReal> Welch(long length, SpectralOptions? options = null) =>
        Spectral<TReal>(NativeSignalOperation.Welch, length, options);

    /// <summary>Creates a plan for the cross-spectral density of two signals.</summary>
    /// <inheritdoc cref="Stft"/>
    public CrossSpectralPlan<TSample, TComplex> CrossSpectralDensity(long length, SpectralOptions? options = null) =>
        Cross<TComplex>(NativeSignalOperation.Cross, length, options);

    /// <summary>Creates a plan for the coherence of two signals.</summary>
    /// <inheritdoc cref="Stft"/>
    public CrossSpectralPlan<TSample, TReal> Coherence(long length, SpectralOptions? options = null) =>
        Cross<TReal>(NativeSignalOperation.Coherence, length, options);

    /// <summary>Creates a plan for the transfer functions from one reference to any number of responses.</summary>
    /// <inheritdoc cref="Stft"/>
    public TransferFunctionPlan<TSample, TReal, TComplex> TransferFunction(long length, SpectralOptions? options = null)
    {
        var framing = new Framing(NativeSignalOperation.Transfer, length, IsReal, options);
        return new(CreateSpectral(framing, length, options, _names), CreateCall(options, length), framing);
    }

    /// <summary>Creates a plan for convolution with a filter.</summary>
    /// <param name="length">The number of samples in a channel.</param>
    /// <param name="filter">The filter's taps, which are copied.</param>
    /// <param name="options">The mode and the device, or null for the defaults.</param>
    /// <returns>The plan, which the caller disposes.</returns>
    /// <exception cref="ArgumentException">The length is out of range, or the filter is empty.</exception>
    /// <exception cref="DeviceUnavailableException">The options name a GPU that cannot be used.</exception>
    /// <exception cref="DeviceOutOfMemoryException">The device has too little free memory.</exception>
    public SignalPlan<TSample, TSample> Convolve(
        long length, ReadOnlySpan<TSample> filter, ConvolutionOptions? options = null) =>
        Filter(NativeSignalOperation.Convolution, length, filter, options?.Mode, options);

    /// <summary>Creates a plan for the 2-D convolution of row-major images with a filter.</summary>
    /// <param name="rows">The number of rows in an image.</param>
    /// <param name="columns">The number of columns in an image.</param>
    /// <param name="filter">The filter's taps, which are copied.</param>
    /// <param name="options">The mode and the device, or null for the defaults.</param>
    /// <returns>The plan, which the caller disposes.</returns>
    /// <exception cref="ArgumentException">
    /// A size is out of range, the filter is null or empty, or in valid mode neither the image nor the filter is as
    /// large as the other along both axes.
    /// </exception>
    /// <exception cref="DeviceUnavailableException">The options name a GPU that cannot be used.</exception>
    /// <exception cref="DeviceOutOfMemoryException">The device has too little free memory.</exception>
    public SignalPlan<TSample, TSample> Convolve(
        long rows, long columns, TSample[,] filter, ConvolutionOptions? options = null) =>
        FilterImage(NativeSignalOperation.Convolution, rows, columns, filter, options);

    /// <summary>Creates a plan for cross-correlation with a pattern.</summary>
    /// <inheritdoc cref="Convolve(long, ReadOnlySpan{TSample}, ConvolutionOptions)"/>
    public SignalPlan<TSample, TSample> Correlate(
        long length, ReadOnlySpan<TSample> filter, ConvolutionOptions? options = null) =>
        Filter(NativeSignalOperation.Correlation, length, filter, options?.Mode, options);

    /// <summary>Creates a plan for the 2-D cross-correlation of row-major images with a pattern.</summary>
    /// <inheritdoc cref="Convolve(long, long, TSample[,], ConvolutionOptions)"/>
    public SignalPlan<TSample, TSample> Correlate(
        long rows, long columns, TSample[,] filter, ConvolutionOptions? options = null) =>
        FilterImage(NativeSignalOperation.Correlation, rows, columns, filter, options);

    /// <summary>Creates a plan for the convolution of arrays with a filter that has as many axes.</summary>
    /// <inheritdoc cref="ImagePlanner{TPixel, TReal}.Convolve"/>
    public SignalPlan<TSample, TSample> Convolve(
        ImageShape shape, ReadOnlySpan<TSample> filter, ImageShape filterShape, ConvolutionOptions? options = null) =>
        ArrayConvolution.Repeated(isCorrelation: false)
            .CreatePlan<TSample, TSample>(shape, filter, filterShape, options);

    /// <summary>Creates a plan for the cross-correlation of arrays with a pattern that has as many axes.</summary>
    /// <inheritdoc cref="ImagePlanner{TPixel, TReal}.Convolve"/>
    public SignalPlan<TSample, TSample> Correlate(
        ImageShape shape, ReadOnlySpan<TSample> filter, ImageShape filterShape, ConvolutionOptions? options = null) =>
        ArrayConvolution.Repeated(isCorrelation: true)
            .CreatePlan<TSample, TSample>(shape, filter, filterShape, options);

    /// <summary>Creates a plan for the analytic signal of real samples.</summary>
    /// <param name="length">The number of samples in a channel.</param>
    /// <param name="options">The device, or null for the defaults.</param>
    /// <returns>The plan, which the caller disposes.</returns>
    /// <exception cref="ArgumentException">The length is out of range, or the samples are complex.</exception>
    /// <exception cref="DeviceUnavailableException">The options name a GPU that cannot be used.</exception>
    /// <exception cref="DeviceOutOfMemoryException">The device has too little free memory.</exception>
    public SignalPlan<TSample, TComplex> Hilbert(long length, SignalOptions? options = null)
    {
        var request = new SignalRequest { operation = NativeSignalOperation.Analytic };
        return new(Create(request, length, options, _names), CreateCall(options));
    }

    /// <summary>Creates a plan for Fourier resampling.</summary>
    /// <param name="length">The number of samples in a channel of the input.</param>
    /// <param name="newLength">The number of samples in a channel of the result.</param>
    /// <param name="options">The device, or null for the defaults.</param>
    /// <returns>The plan, which the caller disposes.</returns>
    /// <exception cref="ArgumentException">A length is out of range.</exception>
    /// <exception cref="DeviceUnavailableException">The options name a GPU that cannot be used.</exception>
    /// <exception cref="DeviceOutOfMemoryException">The device has too little free memory.</exception>
    public SignalPlan<TSample, TSample> Resample(long length, long newLength, SignalOptions? options = null)
    {
        Require.InRange(newLength, 0, long.MaxValue, nameof(newLength));
        var request = new SignalRequest
        {
            operation = NativeSignalOperation.Resampling,
            transform_length = (ulong)newLength,
        };
        return new(Create(request, length, options, _names), CreateCall(options));
    }

    internal SpectralPlan<TSample, TValue> Spectral<TValue>(
        NativeSignalOperation operation, long length, SpectralOptions? options, bool isWholeSignal = false)
        where TValue : unmanaged
    {
        var framing = new Framing(operation, length, IsReal, options, isWholeSignal);
        return new(CreateSpectral(framing, length, options, _names), CreateCall(options, length), framing);
    }

    internal CrossSpectralPlan<TSample, TValue> Cross<TValue>(
        NativeSignalOperation operation, long length, SpectralOptions? options)
        where TValue : unmanaged
    {
        var framing = new Framing(operation, length, IsReal, options);
        var names = new ParameterNames(_names.Size, input: "x");
        return new(CreateSpectral(framing, length, options, names), CreateCall(options, length), framing);
    }

    internal unsafe SignalPlan<TSample, TSample> Filter(
        NativeSignalOperation operation,
        long length,
        ReadOnlySpan<TSample> filter,
        ConvolutionMode? mode,
        SignalOptions? options)
    {
        if (options is ConvolutionOptions { Edge: not PadMode.Zero } extended && _usage != NativeUsage.Streaming)
        {
            CheckLength(length, _names);
            return Arrays(operation, _names)
                .CreatePlan<TSample, TSample>([length], length, filter, [filter.Length], extended);
        }

        fixed (TSample* taps = &filter.Start())
        {
            var request = new SignalRequest
            {
                operation = operation,
                filter = (IntPtr)taps,
                filter_length = (ulong)filter.Length,
                mode = (NativeConvolutionMode)(mode ?? ConvolutionMode.Full),
            };
            return new(Create(request, length, options, _names), CreateCall(options));
        }
    }

    internal unsafe SignalPlan<TSample, TSample> FilterImage(
        NativeSignalOperation operation, long rows, long columns, TSample[,] filter, ConvolutionOptions? options)
    {
        Require.InRange(rows, 0, long.MaxValue, nameof(rows));
        var names = new ParameterNames(_names.Size ?? (rows == 0 ? nameof(rows) : nameof(columns)), _names.Input);
        CheckLength(columns, names);
        fixed (TSample* taps = Require.NotNull(filter, nameof(filter)))
        {
            long[] filterShape = [filter.GetLength(0), filter.GetLength(1)];
            return Arrays(operation, names)
                .CreatePlan<TSample, TSample>([rows, columns], columns, new(taps, filter.Length), filterShape, options);
        }
    }

    private ArrayConvolution Arrays(NativeSignalOperation operation, ParameterNames names) =>
        new(isCorrelation: operation == NativeSignalOperation.Correlation, _usage, names);

    private unsafe NativePlan CreateSpectral(
        Framing framing, long length, SpectralOptions? options, ParameterNames names)
    {
        fixed (double* weights = framing.Window.CustomWeights)
        {
            var request = new SignalRequest
            {
                operation = framing.Operation,
                window = framing.Window.ToRequest(framing.Segment, weights, nameof(options)),
                overlap = (ulong)framing.Overlap,
                transform_length = (ulong)framing.TransformLength,
                sample_rate = framing.SampleRate,
                scaling = (NativeScaling)framing.Scaling,
                detrend = framing.IsDetrended ? NativeDetrend.Mean : NativeDetrend.None,
            };
            return Create(request, length, options, names, CreateCall(options, length));
        }
    }

    private static ulong CheckLength(long length, ParameterNames names)
    {
        Require.InRange(length, 0, long.MaxValue, names.Size ?? nameof(length));
        return (ulong)length;
    }

    private static NativePlan Create<TRequest>(
        NativePlan.CreateExport<TRequest> export,
        TRequest request,
        NativeOptions options,
        ParameterNames names,
        PlanCall call) =>
        NativePlan.Create(export, request, options, nameof(SignalPlan), names, call);

    /// <summary>Fills in the fields that every request has, and creates its plan.</summary>
    private unsafe NativePlan Create(
        SignalRequest request, long length, SignalOptions? options, ParameterNames names, PlanCall call = default)
    {
        request.length = CheckLength(length, names);
        int* deviceIds = stackalloc int[NativeMethods.WARPFFT_MAX_DEVICES];
        request.options = ToNative(options, deviceIds);
        request.precision = ElementType.Precision<TSample>();
        request.domain = ElementType.Domain<TSample>();
        return Create(NativeMethods.warpfft_signal_create, request, request.options, names, call);
    }

    private unsafe NativeOptions ToNative(SignalOptions? options, int* deviceIds)
    {
        int expectedChannels = _usage == NativeUsage.Streaming ? options?.Channels ?? 1 : 0;
        return ExecutionOptions.ToNative(options, _usage, deviceIds, expectedChannels);
    }

    /// <summary>
    /// Returns what every call of a plan starts from. A cached plan that all lengths share must be told the
    /// <paramref name="signalLength"/>. A stream has separated its channels before it calls its plan.
    /// </summary>
    private PlanCall CreateCall(SignalOptions? options, long signalLength = 0) => new()
    {
        action = NativeAction.Forward,
        signal_length = _usage == NativeUsage.OneCall ? (ulong)signalLength : 0,
        channel_order = ChannelOrder.Of(options?.IsInterleaved == true && _usage != NativeUsage.Streaming),
    };
}
