using WarpFft.Interop;

namespace WarpFft;

/// <summary>
/// Creates the signal plans for one type of sample. Get a planner from <see cref="SignalPlan.ForDouble"/> or one of the
/// properties beside it. Each plan computes what the <see cref="Signal"/> method of the same name does.
/// </summary>
/// <typeparam name="TSample">The type of a sample.</typeparam>
/// <typeparam name="TReal">The real type of the same precision.</typeparam>
/// <typeparam name="TComplex">The complex type of the same precision.</typeparam>
public sealed class SignalPlanner<TSample, TReal, TComplex>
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
        return new(CreateSpectral(framing, length, options, _names), SharedLength(length));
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

    /// <summary>Creates a plan for the analytic signal of real samples.</summary>
    /// <param name="length">The number of samples in a channel.</param>
    /// <param name="options">The device, or null for the defaults.</param>
    /// <returns>The plan, which the caller disposes.</returns>
    /// <exception cref="ArgumentException">The length is out of range, or the samples are complex.</exception>
    /// <exception cref="DeviceUnavailableException">The options name a GPU that cannot be used.</exception>
    /// <exception cref="DeviceOutOfMemoryException">The device has too little free memory.</exception>
    public SignalPlan<TSample, TComplex> Hilbert(long length, SignalOptions? options = null)
    {
        var request = new SignalRequest { operation = NativeSignalOperation.Analytic, rows = 1 };
        return new(Create(request, length, options, _names));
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
            rows = 1,
            transform_length = (ulong)newLength,
        };
        return new(Create(request, length, options, _names));
    }

    internal SpectralPlan<TSample, TValue> Spectral<TValue>(
        NativeSignalOperation operation, long length, SpectralOptions? options, bool isWholeSignal = false)
        where TValue : unmanaged
    {
        var framing = new Framing(operation, length, IsReal, options, isWholeSignal);
        return new(CreateSpectral(framing, length, options, _names), SharedLength(length), framing);
    }

    internal CrossSpectralPlan<TSample, TValue> Cross<TValue>(
        NativeSignalOperation operation, long length, SpectralOptions? options)
        where TValue : unmanaged
    {
        var framing = new Framing(operation, length, IsReal, options);
        var names = new ParameterNames(_names.Size, input: "x");
        return new(CreateSpectral(framing, length, options, names), SharedLength(length), framing);
    }

    internal unsafe SignalPlan<TSample, TSample> Filter(
        NativeSignalOperation operation,
        long length,
        ReadOnlySpan<TSample> filter,
        ConvolutionMode? mode,
        SignalOptions? options)
    {
        fixed (TSample* taps = &filter.Start())
        {
            var request = new SignalRequest
            {
                operation = operation,
                rows = 1,
                filter = (IntPtr)taps,
                filter_rows = 1,
                filter_length = (ulong)filter.Length,
                mode = (NativeConvolutionMode)(mode ?? ConvolutionMode.Full),
            };
            return new(Create(request, length, options, _names));
        }
    }

    internal unsafe SignalPlan<TSample, TSample> FilterImage(
        NativeSignalOperation operation, long rows, long columns, TSample[,] filter, ConvolutionOptions? options)
    {
        Require.InRange(rows, 0, long.MaxValue, nameof(rows));
        var names = new ParameterNames(_names.Size ?? (rows == 0 ? nameof(rows) : nameof(columns)), _names.Input);
        fixed (TSample* taps = Require.NotNull(filter, nameof(filter)))
        {
            var request = new SignalRequest
            {
                operation = operation,
                rows = (ulong)rows,
                filter = (IntPtr)taps,
                filter_rows = (ulong)filter.GetLength(0),
                filter_length = (ulong)filter.GetLength(1),
                mode = (NativeConvolutionMode)(options?.Mode ?? ConvolutionMode.Full),
            };
            return new(Create(request, columns, options, names));
        }
    }

    private unsafe NativePlan CreateSpectral(
        Framing framing, long length, SpectralOptions? options, ParameterNames names)
    {
        fixed (double* weights = framing.Window.CustomWeights)
        {
            var request = new SignalRequest
            {
                operation = framing.Operation,
                rows = 1,
                window = framing.Window.ToRequest(framing.Segment, weights, nameof(options)),
                overlap = (ulong)framing.Overlap,
                transform_length = (ulong)framing.TransformLength,
                sample_rate = framing.SampleRate,
                scaling = (NativeScaling)framing.Scaling,
                detrend = framing.IsDetrended ? NativeDetrend.Mean : NativeDetrend.None,
            };
            return Create(request, length, options, names, SharedLength(length));
        }
    }

    /// <summary>Fills in the fields that every request has, and creates its plan.</summary>
    private unsafe NativePlan Create(
        SignalRequest request, long length, SignalOptions? options, ParameterNames names, long sharedLength = 0)
    {
        Require.InRange(length, 0, long.MaxValue, names.Size ?? nameof(length));
        int expectedChannels = _usage == NativeUsage.Streaming ? options?.Channels ?? 1 : 0;
        int* deviceIds = stackalloc int[NativeMethods.WARPFFT_MAX_DEVICES];
        request.options = ExecutionOptions.ToNative(options, _usage, deviceIds, expectedChannels);
        request.length = (ulong)length;
        request.precision = ElementType.Precision<TSample>();
        request.domain = ElementType.Domain<TSample>();
        return NativePlan.Create(
            NativeMethods.warpfft_signal_create, request, request.options, nameof(SignalPlan), names, sharedLength);
    }

    /// <summary>
    /// Returns the signal length that each call of a spectral plan must pass. A cached plan is shared by all lengths.
    /// Any other plan has its own, and is passed 0.
    /// </summary>
    private long SharedLength(long length) => _usage == NativeUsage.OneCall ? length : 0;
}
