using WarpFft.Interop;

namespace WarpFft;

/// <summary>
/// Creates the plans that convolve or correlate arrays with any number of axes, or with an edge mode.
/// </summary>
internal readonly struct ArrayConvolution(bool isCorrelation, NativeUsage usage, ParameterNames names)
{
    public static ArrayConvolution Repeated(bool isCorrelation) => new(isCorrelation, NativeUsage.Repeated, default);

    /// <summary>Takes a plan from the native cache, and runs it once into a new array.</summary>
    public static TTap[] RunOnce<TSample, TTap>(
        bool isCorrelation,
        ReadOnlySpan<TSample> images,
        ImageShape shape,
        ReadOnlySpan<TTap> filter,
        ImageShape filterShape,
        ConvolutionOptions? options)
        where TSample : unmanaged
        where TTap : unmanaged
    {
        int channels = options?.Channels ?? 1;
        long count = Require.NotNull(shape, nameof(shape)).CountImages(images.Length, nameof(images));
        if (count != channels)
        {
            throw new ArgumentException(
                $"The images must be as many arrays of {shape} as the options have channels, which is {channels}, " +
                $"but are {count}.",
                nameof(images));
        }

        using SignalPlan<TSample, TTap> plan =
            new ArrayConvolution(isCorrelation, NativeUsage.OneCall, ParameterNames.SizedBy(nameof(images)))
                .CreatePlan<TSample, TTap>(shape, filter, filterShape, options);
        TTap[] result = plan.CreateResult<TTap>(channels);
        plan.Run(images, result);
        return result;
    }

    public SignalPlan<TSample, TTap> CreatePlan<TSample, TTap>(
        ImageShape shape, ReadOnlySpan<TTap> filter, ImageShape filterShape, ConvolutionOptions? options)
        where TSample : unmanaged
        where TTap : unmanaged =>
        CreatePlan<TSample, TTap>(
            Require.NotNull(shape, nameof(shape)).GetDimensions(),
            shape.RowStride,
            Require.NotNull(filterShape, nameof(filterShape)).Pack(filter, nameof(filter)),
            filterShape.GetDimensions(),
            options);

    public unsafe SignalPlan<TSample, TTap> CreatePlan<TSample, TTap>(
        long[] shape, long rowStride, ReadOnlySpan<TTap> filter, long[] filterShape, ConvolutionOptions? options)
        where TSample : unmanaged
        where TTap : unmanaged
    {
        bool isInterleaved = options?.IsInterleaved == true;
        if (isInterleaved && (rowStride != shape.Last() || typeof(TSample) != typeof(TTap)))
        {
            throw new ArgumentException(
                "Interleaved channels must have floating-point samples, and no gaps between their rows.",
                nameof(options));
        }

        int* deviceIds = stackalloc int[NativeMethods.WARPFFT_MAX_DEVICES];
        fixed (void* taps = &filter.Start(), dimensions = shape, filterDimensions = filterShape)
        {
            var request = new ConvolutionRequest
            {
                options = ExecutionOptions.ToNative(options, usage, deviceIds),
                shape = (IntPtr)dimensions,
                filter_shape = (IntPtr)filterDimensions,
                filter = (IntPtr)taps,
                filter_length = (ulong)filter.Length,
                row_stride = (ulong)rowStride,
                rank = (uint)shape.Length,
                filter_rank = (uint)filterShape.Length,
                sample = NodeType.Of<TSample>(nameof(TSample)).Native,
                tap = NodeType.Of<TTap>(nameof(TTap)).Native,
                mode = (NativeConvolutionMode)(options?.Mode ?? ConvolutionMode.Full),
                edge = (NativePadMode)(options?.Edge ?? PadMode.Zero),
                is_correlation = Switch.Of(isCorrelation),
            };
            var call = new PlanCall { channel_order = ChannelOrder.Of(isInterleaved) };
            NativePlan plan = NativePlan.Create(
                NativeMethods.warpfft_convolution_create, request, request.options, nameof(SignalPlan), names, call);
            return new(plan, call) { InputRowLength = rowStride };
        }
    }
}
