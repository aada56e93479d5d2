using WarpFft.Interop;

namespace WarpFft;

/// <summary>Creates plans for wavelet transforms.</summary>
/// <example>
/// <code>
/// using WaveletPlan&lt;float&gt; plan = WaveletPlan.ForSingle(samples.Length, "db4");
/// var coefficients = new float[plan.Layout.CoefficientCount];
/// plan.Forward(samples, coefficients);
/// </code>
/// </example>
public static class WaveletPlan
{
    /// <summary>Creates a plan for signals of one length.</summary>
    /// <param name="length">The number of samples in a channel, from 1 to 2^29.</param>
    /// <param name="wavelet">The wavelet, or its name.</param>
    /// <param name="options">The mode, the levels and the device, or null for the defaults.</param>
    /// <returns>The plan, which the caller disposes.</returns>
    /// <exception cref="ArgumentException">
    /// The length is out of range, or does not suit the mode or the levels.
    /// </exception>
    /// <exception cref="DeviceUnavailableException">The options name a GPU that cannot be used.</exception>
    /// <exception cref="DeviceOutOfMemoryException">The device has too little free memory.</exception>
    public static WaveletPlan<double> ForDouble(int length, Wavelet wavelet, WaveletOptions? options = null) =>
        new(rows: null, length, wavelet, options, NativeUsage.Repeated, new(nameof(length)));

    /// <inheritdoc cref="ForDouble(int, Wavelet, WaveletOptions)"/>
    public static WaveletPlan<float> ForSingle(int length, Wavelet wavelet, WaveletOptions? options = null) =>
        new(rows: null, length, wavelet, options, NativeUsage.Repeated, new(nameof(length)));

    /// <summary>Creates a plan for row-major images of one size.</summary>
    /// <param name="rows">The number of rows in an image.</param>
    /// <param name="columns">The number of columns in an image.</param>
    /// <param name="wavelet">The wavelet, or its name.</param>
    /// <param name="options">The mode, the levels and the device, or null for the defaults.</param>
    /// <returns>The plan, which the caller disposes.</returns>
    /// <exception cref="ArgumentException">
    /// An image does not have from 1 to 2^29 pixels, or does not suit the mode or the levels.
    /// </exception>
    /// <exception cref="DeviceUnavailableException">The options name a GPU that cannot be used.</exception>
    /// <exception cref="DeviceOutOfMemoryException">The device has too little free memory.</exception>
    public static WaveletPlan<double> ForDouble(
        int rows, int columns, Wavelet wavelet, WaveletOptions? options = null) =>
        new(rows, columns, wavelet, options, NativeUsage.Repeated, new(rows == 0 ? nameof(rows) : nameof(columns)));

    /// <inheritdoc cref="ForDouble(int, int, Wavelet, WaveletOptions)"/>
    public static WaveletPlan<float> ForSingle(
        int rows, int columns, Wavelet wavelet, WaveletOptions? options = null) =>
        new(rows, columns, wavelet, options, NativeUsage.Repeated, new(rows == 0 ? nameof(rows) : nameof(columns)));
}

/// <summary>
/// The wavelet transform of signals or images of one shape, for repeated work and for data on a device. A call takes
/// any number of contiguous channels. A synchronous call allocates no managed memory, and any number of threads may use
/// a plan at once.
/// </summary>
/// <typeparam name="T"><see cref="float"/> or <see cref="double"/>.</typeparam>
public sealed class WaveletPlan<T> : IDisposable
    where T : unmanaged
{
    /// <summary>The value of a request's <c>rows</c> or <c>levels</c> that is not given.</summary>
    private const int NotGiven = -1;

    private readonly NativePlan _plan;
    private readonly NativeChannelOrder _channelOrder;

    /// <summary>
    /// Creates a plan for images or, if <paramref name="rows"/> is null, for signals of <paramref name="columns"/>
    /// samples.
    /// </summary>
    internal unsafe WaveletPlan(
        int? rows, int columns, Wavelet wavelet, WaveletOptions? options, NativeUsage usage, ParameterNames names)
    {
        Require.InRange(rows ?? 0, 0, int.MaxValue, nameof(rows));
        Require.InRange(columns, 0, int.MaxValue, names.Size ?? nameof(columns));
        int* deviceIds = stackalloc int[NativeMethods.WARPFFT_MAX_DEVICES];
        fixed (double* filters = Require.NotNull(wavelet, nameof(wavelet)).Filters)
        {
            var request = new WaveletRequest
            {
                options = ExecutionOptions.ToNative(options, usage, deviceIds),
                filters = (IntPtr)filters,
                taps = (ulong)wavelet.FilterLength,
                rows = rows ?? NotGiven,
                columns = (ulong)columns,
                levels = options?.Levels ?? NotGiven,
                mode = (NativeWaveletMode)(options?.Mode ?? WaveletMode.Symmetric),
                precision = ElementType.Precision<T>(),
            };
            _plan = NativePlan.Create(
                NativeMethods.warpfft_wavelet_create, request, request.options, nameof(WaveletPlan), names);
        }

        _channelOrder = ChannelOrder.Of(options?.IsInterleaved == true);
        Layout = new WaveletLayout(_plan.Dimensions, isImage: rows is not null);
    }

    /// <summary>The shape of a channel, and the positions of its coefficients.</summary>
    public WaveletLayout Layout { get; }

    /// <inheritdoc cref="SignalPlan.Device"/>
    public Device Device => _plan.Description.Device;

    /// <inheritdoc cref="SignalPlan.Reason"/>
    public string Reason => _plan.Description.Reason;

    /// <inheritdoc cref="SignalPlan.Recipe"/>
    public string Recipe => _plan.Description.Recipe;

    private static PlanCall ForwardCall => new() { action = NativeAction.Forward };

    private static PlanCall InverseCall => new() { action = NativeAction.Inverse };

    /// <summary>Decomposes each channel into its coefficients.</summary>
    /// <param name="input">One or more whole channels.</param>
    /// <param name="destination">Receives the results, and must have exactly their length.</param>
    /// <exception cref="ArgumentException">A length is wrong, or the input and the destination overlap.</exception>
    /// <exception cref="ObjectDisposedException">The plan was disposed.</exception>
    public void Forward(ReadOnlySpan<T> input, Span<T> destination) => Run(ForwardCall, input, destination);

    /// <summary>Decomposes each channel on the buffers' device. On a GPU the work is queued.</summary>
    /// <param name="input">One or more whole channels.</param>
    /// <param name="destination">Receives the results, and must have exactly their length.</param>
    /// <param name="stream">The stream to queue the work on, or null for the default stream.</param>
    /// <exception cref="ArgumentException">
    /// A length is wrong, the buffers overlap, a buffer is null, or the devices differ.
    /// </exception>
    /// <exception cref="ObjectDisposedException">The plan, a buffer or the stream was disposed.</exception>
    public void Forward(DeviceBuffer<T> input, DeviceBuffer<T> destination, DeviceStream? stream = null) =>
        Run(ForwardCall, input, destination, stream);

    /// <summary>Decomposes each channel on the thread pool.</summary>
    /// <param name="input">One or more whole channels. Do not change them until the task ends.</param>
    /// <param name="destination">
    /// Receives the results, and must have exactly their length. A cancelled call may have written a part of it.
    /// </param>
    /// <param name="progress">Receives the fraction that is done, which rises and ends at 1.</param>
    /// <param name="cancellationToken">Stops the call after the chunk of work in progress.</param>
    /// <returns>A task that ends when the call no longer uses either memory.</returns>
    /// <exception cref="ArgumentException">A length is wrong, or the input and the destination overlap.</exception>
    /// <exception cref="ObjectDisposedException">The plan was disposed before the call.</exception>
    /// <exception cref="OperationCanceledException">The call was cancelled.</exception>
    public Task ForwardAsync(
        ReadOnlyMemory<T> input,
        Memory<T> destination,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        _plan.RunAsync(WithOrder(ForwardCall), input, destination, progress, cancellationToken);

    /// <summary>Reconstructs each channel from its coefficients.</summary>
    /// <inheritdoc cref="Forward(ReadOnlySpan{T}, Span{T})"/>
    public void Inverse(ReadOnlySpan<T> input, Span<T> destination) => Run(InverseCall, input, destination);

    /// <summary>Reconstructs each channel on the buffers' device. On a GPU the work is queued.</summary>
    /// <inheritdoc cref="Forward(DeviceBuffer{T}, DeviceBuffer{T}, DeviceStream)"/>
    public void Inverse(DeviceBuffer<T> input, DeviceBuffer<T> destination, DeviceStream? stream = null) =>
        Run(InverseCall, input, destination, stream);

    /// <summary>Reconstructs each channel on the thread pool.</summary>
    /// <inheritdoc cref="ForwardAsync"/>
    public Task InverseAsync(
        ReadOnlyMemory<T> input,
        Memory<T> destination,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        _plan.RunAsync(WithOrder(InverseCall), input, destination, progress, cancellationToken);

    /// <summary>Thresholds the details among each channel's coefficients. The destination may be the input.</summary>
    /// <inheritdoc cref="Denoise(ReadOnlySpan{T}, Span{T}, Thresholding)"/>
    public void Threshold(ReadOnlySpan<T> input, Span<T> destination, Thresholding? thresholding = null) =>
        Run(ThresholdCall(thresholding), input, destination);

    /// <summary>
    /// Thresholds the details on the buffers' device. The destination may be the input. On a GPU the work is queued.
    /// </summary>
    /// <inheritdoc cref="Denoise(DeviceBuffer{T}, DeviceBuffer{T}, Thresholding, DeviceStream)"/>
    public void Threshold(
        DeviceBuffer<T> input,
        DeviceBuffer<T> destination,
        Thresholding? thresholding = null,
        DeviceStream? stream = null) =>
        Run(ThresholdCall(thresholding), input, destination, stream);

    /// <summary>Thresholds the details on the thread pool. The destination may be the input.</summary>
    /// <inheritdoc cref="DenoiseAsync"/>
    public Task ThresholdAsync(
        ReadOnlyMemory<T> input,
        Memory<T> destination,
        Thresholding? thresholding = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        _plan.RunAsync(ThresholdCall(thresholding), input, destination, progress, cancellationToken);

    /// <summary>
    /// Decomposes, thresholds and reconstructs each channel. On a GPU the coefficients stay in its memory.
    /// </summary>
    /// <param name="input">One or more whole channels.</param>
    /// <param name="destination">Receives the results, and must be as long as the input.</param>
    /// <param name="thresholding">The thresholding rule, or null for soft BayesShrink.</param>
    /// <exception cref="ArgumentException">A length is wrong, or the input and the destination overlap.</exception>
    /// <exception cref="ObjectDisposedException">The plan was disposed.</exception>
    public void Denoise(ReadOnlySpan<T> input, Span<T> destination, Thresholding? thresholding = null) =>
        Run(DenoiseCall(thresholding), input, destination);

    /// <summary>Denoises each channel on the buffers' device. On a GPU the work is queued.</summary>
    /// <param name="input">One or more whole channels.</param>
    /// <param name="destination">Receives the results, and must be as long as the input.</param>
    /// <param name="thresholding">The thresholding rule, or null for soft BayesShrink.</param>
    /// <param name="stream">The stream to queue the work on, or null for the default stream.</param>
    /// <exception cref="ArgumentException">
    /// A length is wrong, the buffers overlap, a buffer is null, or the devices differ.
    /// </exception>
    /// <exception cref="ObjectDisposedException">The plan, a buffer or the stream was disposed.</exception>
    public void Denoise(
        DeviceBuffer<T> input,
        DeviceBuffer<T> destination,
        Thresholding? thresholding = null,
        DeviceStream? stream = null) =>
        Run(DenoiseCall(thresholding), input, destination, stream);

    /// <summary>Denoises each channel on the thread pool.</summary>
    /// <param name="input">One or more whole channels. Do not change them until the task ends.</param>
    /// <param name="destination">
    /// Receives the results, and must be as long as the input. A cancelled call may have written a part of it.
    /// </param>
    /// <param name="thresholding">The thresholding rule, or null for soft BayesShrink.</param>
    /// <param name="progress">Receives the fraction that is done, which rises and ends at 1.</param>
    /// <param name="cancellationToken">Stops the call after the chunk of work in progress.</param>
    /// <returns>A task that ends when the call no longer uses either memory.</returns>
    /// <exception cref="ArgumentException">A length is wrong, or the input and the destination overlap.</exception>
    /// <exception cref="ObjectDisposedException">The plan was disposed before the call.</exception>
    /// <exception cref="OperationCanceledException">The call was cancelled.</exception>
    public Task DenoiseAsync(
        ReadOnlyMemory<T> input,
        Memory<T> destination,
        Thresholding? thresholding = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        _plan.RunAsync(WithOrder(DenoiseCall(thresholding)), input, destination, progress, cancellationToken);

    /// <inheritdoc cref="SignalPlan.Dispose"/>
    public void Dispose() => _plan.Dispose();

    internal void Run(in PlanCall call, ReadOnlySpan<T> input, Span<T> destination) =>
        _plan.Run(WithOrder(call), input, destination);

    private static PlanCall DenoiseCall(Thresholding? thresholding) =>
        Thresholding.ToCall(thresholding, NativeAction.Denoise);

    /// <summary>With no levels there are no details, so the call must change nothing.</summary>
    private PlanCall ThresholdCall(Thresholding? thresholding) =>
        Thresholding.ToCall(Layout.Levels > 0 ? thresholding : Thresholding.None, NativeAction.Threshold);

    private void Run(in PlanCall call, DeviceBuffer<T> input, DeviceBuffer<T> destination, DeviceStream? stream) =>
        _plan.Run(
            WithOrder(call),
            stream,
            Require.Buffer(input, nameof(input)),
            Require.Buffer(destination, nameof(destination)));

    /// <summary>Gives a call the order of the signals' channels. Thresholding sees only coefficients.</summary>
    private PlanCall WithOrder(PlanCall call) =>
        call.action == NativeAction.Threshold ? call : call with { channel_order = _channelOrder };
}
