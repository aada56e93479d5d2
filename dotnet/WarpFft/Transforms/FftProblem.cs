using WarpFft.Interop;

namespace WarpFft;

/// <summary>
/// What an FFT, DCT or DST computes. It builds the native request for a plan, and runs the one-call transforms, which
/// have an export of their own so that a short transform needs no handle and allocates nothing.
/// </summary>
internal readonly unsafe struct FftProblem
{
    public const int MaxLength = 1 << 29;

    /// <summary>The batch that stands for any number of items, or for one item if the shape has a layout.</summary>
    private const long AnyBatch = 0;

    private const int MaxRank = NativeMethods.WARPFFT_MAX_RANK;

    /// <summary>
    /// The number of 64-bit values in a request's six arrays: dimensions, axes, lengths, bins and two of strides.
    /// </summary>
    private const int SizesLength = 6 * MaxRank;

    private readonly NativeFamily _family;
    private readonly int _type;
    private readonly long _batch;

    /// <summary>The length of a row. It is used only if there is no shape.</summary>
    private readonly long _length;

    private readonly FftShape? _shape;

    /// <summary>The public parameter that the length or the shape came from.</summary>
    private readonly string _sizeParameter;

    private FftProblem(NativeFamily family, int type, long batch, long length, FftShape? shape, string sizeParameter)
    {
        Require.InRange(type, 1, 4, nameof(type));
        _family = family;
        _type = type;
        _batch = batch;
        _length = length;
        _shape = shape;
        _sizeParameter = sizeParameter;
    }

    public IReadOnlyList<long> Dimensions => _shape?.Dimensions ?? Array.AsReadOnly([_length]);

    /// <summary>One row, as long as the array that is passed as <paramref name="parameter"/>.</summary>
    public static FftProblem Row(NativeFamily family, int length, string parameter, int type = 1)
    {
        if (length is < 1 or > MaxLength)
        {
            throw new ArgumentException(
                $"The {parameter} must hold 1 to {MaxLength} values, but holds {length}.", parameter);
        }

        return new FftProblem(family, type, batch: 1, length, shape: null, parameter);
    }

    /// <summary>Contiguous rows of one length.</summary>
    public static FftProblem Rows(NativeFamily family, long length, int type = 1, long batch = AnyBatch)
    {
        Require.InRange(length, 1, MaxLength, nameof(length));
        return new FftProblem(family, type, batch, length, shape: null, nameof(length));
    }

    /// <summary>Arrays of any rank.</summary>
    public static FftProblem Arrays(NativeFamily family, FftShape shape, int type = 1) =>
        new(family, type, AnyBatch, length: 0, Require.NotNull(shape, nameof(shape)), nameof(shape));

    /// <summary>
    /// Both axes of a 2-D array. A real inverse gives the <paramref name="length"/> of a row of samples.
    /// </summary>
    public static FftProblem Matrix<T>(NativeFamily family, T[,] input, int type = 1, int? length = null)
    {
        Require.NotNull(input, nameof(input));
        Require.InRange(length ?? 1, 1, MaxLength, nameof(length));
        var shape = new FftShape(input.GetLength(0), length ?? input.GetLength(1));
        return new FftProblem(family, type, batch: 1, length: 0, shape, nameof(input));
    }

    public NativePlan CreatePlan<TSample>(long batch, FftOptions? options)
    {
        Require.InRange(batch, 1, long.MaxValue, nameof(batch));
        int* deviceIds = stackalloc int[NativeMethods.WARPFFT_MAX_DEVICES];
        long* sizes = stackalloc long[SizesLength];
        FftRequest request = ToRequest<TSample>(options, NativeUsage.Repeated, batch, deviceIds, sizes);
        return NativePlan.Create(
            NativeMethods.warpfft_fft_create, request, request.options, nameof(FftPlan), new(_sizeParameter));
    }

    /// <summary>Transforms into the caller's memory, with a plan from the native cache.</summary>
    public void Run<TInput, TOutput>(
        NativeAction action,
        ReadOnlySpan<TInput> input,
        Span<TOutput> destination,
        FftOptions? options,
        IntPtr progressState = default)
        where TInput : unmanaged
        where TOutput : unmanaged
    {
        int* deviceIds = stackalloc int[NativeMethods.WARPFFT_MAX_DEVICES];
        long* sizes = stackalloc long[SizesLength];
        HostArray* arrays = stackalloc HostArray[2];
        FftRequest request = ToRequest<TInput>(options, NativeUsage.OneCall, _batch, deviceIds, sizes);
        PlanCall call = new() { action = action, arrays = (IntPtr)arrays, array_count = 2, progress = progressState };
        fixed (void* inputStart = &input.Start(), destinationStart = destination)
        {
            arrays[0] = Spans.AsNative(inputStart, input.Length);
            arrays[1] = Spans.AsNative(destinationStart, destination.Length);
            Status status = NativeMethods.warpfft_fft_run(ref request, ref call);
            if (OutOfMemory.PrepareRetry(status))
            {
                status = NativeMethods.warpfft_fft_run(ref request, ref call);
            }

            status.Check(new ParameterNames(_sizeParameter));
        }
    }

    /// <summary>Transforms into a new array.</summary>
    public TOutput[] Run<TInput, TOutput>(
        NativeAction action, ReadOnlySpan<TInput> input, FftOptions? options, IntPtr progressState = default)
        where TInput : unmanaged
        where TOutput : unmanaged
    {
        var result = new TOutput[GetResultLength<TInput>(action, input.Length, options)];
        Run(action, input, result.AsSpan(), options, progressState);
        return result;
    }

    /// <summary>Transforms a 2-D array into a new one with as many rows.</summary>
    public TOutput[,] Run<TInput, TOutput>(NativeAction action, TInput[,] input, FftOptions? options)
        where TInput : unmanaged
        where TOutput : unmanaged
    {
        int length = GetResultLength<TInput>(action, input.Length, options);
        int rows = input.GetLength(0);
        var result = new TOutput[rows, length / rows];
        Run(action, input, result, options);
        return result;
    }

    /// <summary>Transforms one 2-D array into another.</summary>
    public void Run<TInput, TOutput>(NativeAction action, TInput[,] input, TOutput[,] destination, FftOptions? options)
        where TInput : unmanaged
        where TOutput : unmanaged
    {
        int rows = Require.NotNull(destination, nameof(destination)).GetLength(0);
        Require.Length(rows, input.GetLength(0), nameof(destination), "column of the destination");
        fixed (void* inputStart = input, resultStart = destination)
        {
            var results = new Span<TOutput>(resultStart, destination.Length);
            Run(action, new ReadOnlySpan<TInput>(inputStart, input.Length), results, options);
        }
    }

    /// <summary>Transforms into the caller's memory, on the thread pool.</summary>
    public Task RunAsync<TInput, TOutput>(
        NativeAction action,
        ReadOnlyMemory<TInput> input,
        Memory<TOutput> destination,
        FftOptions? options,
        IProgress<double>? progress,
        CancellationToken cancellationToken)
        where TInput : unmanaged
        where TOutput : unmanaged
    {
        FftProblem problem = this;
        FftOptions? copy = ExecutionOptions.Copy(options);
        void Work(IntPtr progressState) => problem.Run(action, input.Span, destination.Span, copy, progressState);
        return AsyncCall.Run(Work, [input.Pin, destination.Pin], progress, cancellationToken);
    }

    /// <summary>Transforms into a new array, on the thread pool.</summary>
    public Task<TOutput[]> RunAsync<TInput, TOutput>(
        NativeAction action,
        ReadOnlyMemory<TInput> input,
        FftOptions? options,
        IProgress<double>? progress,
        CancellationToken cancellationToken)
        where TInput : unmanaged
        where TOutput : unmanaged
    {
        FftProblem problem = this;
        TOutput[] Work(FftOptions? copy, IntPtr progressState) =>
            problem.Run<TInput, TOutput>(action, input.Span, copy, progressState);
        return AsyncCall.RunFunction(Work, options, [input.Pin], progress, cancellationToken);
    }

    private int GetResultLength<TInput>(NativeAction action, int inputLength, FftOptions? options)
    {
        int* deviceIds = stackalloc int[NativeMethods.WARPFFT_MAX_DEVICES];
        long* sizes = stackalloc long[SizesLength];
        FftRequest request = ToRequest<TInput>(options, NativeUsage.OneCall, _batch, deviceIds, sizes);
        NativeMethods.warpfft_fft_destination_length(ref request, action, (ulong)inputLength, out ulong length)
            .Check(new ParameterNames(_sizeParameter));
        return Require.ResultLength((long)Math.Min(length, long.MaxValue), items: 1, _sizeParameter);
    }

    /// <summary>
    /// Builds a request whose arrays point into <paramref name="deviceIds"/> and <paramref name="sizes"/>.
    /// </summary>
    private FftRequest ToRequest<T>(FftOptions? options, NativeUsage usage, long batch, int* deviceIds, long* sizes)
    {
        *sizes = _length;
        var request = new FftRequest
        {
            options = ExecutionOptions.ToNative(options, usage, deviceIds, expectedItems: batch),
            dimensions = (IntPtr)sizes,
            rank = 1,
            axis_count = 1,
            batch = (ulong)batch,
            family = _family,
            variant = NativeVariant.One + (_type - 1),
            precision = ElementType.Precision<T>(),
            norm = (NativeNorm)(options?.Norm ?? FftNorm.Backward),
            engine = (NativeEngine)(options?.Engine ?? FftEngine.BuiltIn),
            effort = (NativeEffort)(options?.Effort ?? FftEffort.Estimate),
        };
        if (_shape is not null)
        {
            WriteShape(_shape, ref request, sizes);
        }

        return request;
    }

    private void WriteShape(FftShape shape, ref FftRequest request, long* sizes)
    {
        int rank = shape.Dimensions.Count;
        int axisCount = shape.Axes?.Count ?? shape.Lengths?.Count ?? shape.BinCounts?.Count ?? rank;
        Require.InRange(rank, 1, MaxRank, _sizeParameter, "count of dimensions");
        Require.InRange(axisCount, 1, MaxRank, _sizeParameter, "count of axes");
        request.rank = (uint)rank;
        request.axis_count = (uint)axisCount;
        request.dimensions = WriteSizes(ref sizes, shape.Dimensions, rank, "dimensions");
        request.lengths = WriteSizes(ref sizes, shape.Lengths, axisCount, "lengths");
        request.bin_counts = WriteSizes(ref sizes, shape.BinCounts, axisCount, "bin counts");
        request.samples = WriteLayout(ref sizes, shape.Samples, rank);
        request.bins = WriteLayout(ref sizes, shape.Bins, rank);
        if (shape.Axes is { } axes)
        {
            request.axes = (IntPtr)sizes;
            for (int index = 0; index < axisCount; index++)
            {
                sizes[index] = axes[index];
            }
        }
    }

    private StridedLayout WriteLayout(ref long* next, FftLayout? layout, int rank)
    {
        if (layout is null)
        {
            return default;
        }

        Require.InRange(layout.Offset, 0, long.MaxValue, _sizeParameter, "offset");
        Require.InRange(layout.Distance ?? 1, 1, long.MaxValue, _sizeParameter, "distance");
        return new StridedLayout
        {
            offset = (ulong)layout.Offset,
            distance = (ulong)(layout.Distance ?? 0),
            strides = WriteSizes(ref next, layout.Strides, rank, "strides"),
        };
    }

    /// <summary>
    /// Copies positive sizes to <paramref name="next"/> and advances it. Returns their address, or null if there are
    /// none.
    /// </summary>
    private IntPtr WriteSizes(ref long* next, IReadOnlyList<long>? sizes, int count, string noun)
    {
        if (sizes is null)
        {
            return IntPtr.Zero;
        }

        Require.Length(sizes.Count, count, _sizeParameter, noun);
        long* start = next;
        for (int index = 0; index < count; index++)
        {
            if (sizes[index] < 1)
            {
                throw new ArgumentOutOfRangeException(
                    _sizeParameter, $"The {noun} must each be at least 1, but one is {sizes[index]}.");
            }

            *next++ = sizes[index];
        }

        return (IntPtr)start;
    }
}
