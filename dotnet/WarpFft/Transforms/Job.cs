using WarpFft.Interop;

namespace WarpFft;

/// <summary>The values are the native library's.</summary>
internal enum Direction : uint
{
    Forward = 0,
    Inverse = 1,
}

/// <summary>The values are the native library's.</summary>
internal enum Family : uint
{
    Complex = 0,
    Real = 1,
    Cosine = 2,
    Sine = 3,
}

/// <summary>What a transform computes, and how it is put to the native library, which checks that data fits it.</summary>
internal readonly unsafe struct Job
{
    public const int MaxLength = 1 << 29;

    /// <summary>As a batch: any count of items, or one if the shape has a layout.</summary>
    public const long AnyCount = 0;

    public const int MaxDevices = 64;

    /// <summary>The room that a request's devices and its six other arrays need.</summary>
    public const int StoreLength = (MaxDevices / 2) + (6 * MaxRank);

    private const int MaxRank = 32;

    private static readonly FftOptions s_defaults = new();
    private readonly Family _family;
    private readonly int _type;
    private readonly long _length;
    private readonly FftShape? _shape;

    /// <summary>Rows of one length. It allocates nothing.</summary>
    public Job(Family family, long length, int type = 1)
    {
        Require.InRange(length, 1, MaxLength, nameof(length));
        Require.InRange(type, 1, 4, nameof(type));
        (_family, _length, _type) = (family, length, type);
    }

    public Job(Family family, FftShape shape, int type = 1)
        : this(family, 1, type) => _shape = Require.NotNull(shape, nameof(shape));

    public IReadOnlyList<long> Dimensions => _shape?.Dimensions ?? Array.AsReadOnly([_length]);

    /// <summary>One row of <paramref name="count"/> samples, which are the argument <paramref name="name"/>.</summary>
    public static Job OfRow(Family family, int count, string name, int type = 1) => count is > 0 and <= MaxLength
        ? new Job(family, count, type)
        : throw new ArgumentException($"The {name} must hold 1 to {MaxLength} values, but holds {count}.", name);

    /// <summary>Both axes of an array.</summary>
    public static Job OfGrid<T>(Family family, T[,] input, int type = 1) =>
        new(family, new FftShape(Require.NotNull(input, nameof(input)).GetLength(0), input.GetLength(1)), type);

    /// <summary>The request for a transform that reads or writes values of type <typeparamref name="T"/>.</summary>
    public Request ToRequest<T>(long* store, Direction direction, long batch, FftOptions? options)
    {
        NativeLoader.Ensure();
        options ??= s_defaults;
        int* devices = (int*)store;
        store += MaxDevices / 2;
        *store = _length;
        var request = new Request
        {
            dimensions = (IntPtr)store,
            rank = 1,
            axis_count = 1,
            batch = (ulong)batch,
            family = (uint)_family,
            variant = (uint)(_type - 1),
            precision = typeof(T) == typeof(float) || typeof(T) == typeof(ComplexF) ? 0u : 1u,
            norm = (uint)options.Norm,
            engine = (uint)options.Engine,
            effort = (uint)options.Effort,
            devices = (IntPtr)devices,
            device_count = Put(devices, options),
            threads = (uint)(options.MaxThreads ?? 0),
            expected_calls = (uint)(options.ExpectedCalls ?? 0),
            memory_budget = (ulong)(options.MemoryBudget ?? 0),
            direction = (uint)direction,
        };
        if (_shape is { } shape)
        {
            int rank = shape.Dimensions.Count, axes = shape.Axes?.Count ?? shape.Lengths?.Count ?? shape.BinCounts?.Count ?? rank;
            Require.InRange(rank, 1, MaxRank, "count of dimensions");
            Require.InRange(axes, 1, MaxRank, "count of axes");
            (request.rank, request.axis_count) = ((uint)rank, (uint)axes);
            request.dimensions = Put(ref store, shape.Dimensions, rank, "dimensions");
            request.lengths = Put(ref store, shape.Lengths, axes, "lengths");
            request.bin_counts = Put(ref store, shape.BinCounts, axes, "bin counts");
            request.samples = Put(ref store, shape.Samples, rank);
            request.bins = Put(ref store, shape.Bins, rank);
            if (shape.Axes is { } listed)
            {
                request.axes = (IntPtr)store;
                for (int index = 0; index < axes; index++)
                {
                    store[index] = listed[index];
                }
            }
        }

        return request;
    }

    /// <summary>Transforms with a cached plan.</summary>
    public void Run<TIn, TOut>(Direction direction, ReadOnlySpan<TIn> input, Span<TOut> destination, long batch, FftOptions? options, IntPtr progressState = default)
        where TIn : unmanaged
        where TOut : unmanaged
    {
        long* store = stackalloc long[StoreLength];
        Request request = ToRequest<TIn>(store, direction, batch, options);
        fixed (void* from = &input.Start(), to = destination)
        {
            for (bool again = false;
                NativeMethods.warpfft_transform(request, (IntPtr)from, (ulong)input.Length, (IntPtr)to, (ulong)destination.Length, progressState).NeedsRetry(ref again);)
            {
            }
        }
    }

    /// <summary>Transforms into a new array.</summary>
    public TOut[] Run<TIn, TOut>(Direction direction, ReadOnlySpan<TIn> input, long batch, FftOptions? options, IntPtr progressState = default)
        where TIn : unmanaged
        where TOut : unmanaged
    {
        var result = new TOut[ResultLength<TIn>(direction, input.Length, batch, options)];
        Run(direction, input, result.AsSpan(), batch, options, progressState);
        return result;
    }

    /// <summary>Transforms into a new array of as many rows.</summary>
    public TOut[,] Run<TIn, TOut>(Direction direction, TIn[,] input, FftOptions? options)
        where TIn : unmanaged
        where TOut : unmanaged
    {
        int length = ResultLength<TIn>(direction, input.Length, 1, options), rows = input.GetLength(0);
        var result = new TOut[rows, length / rows];
        fixed (void* from = input, to = result)
        {
            Run(direction, new ReadOnlySpan<TIn>(from, input.Length), new Span<TOut>(to, length), 1, options);
        }

        return result;
    }

    private static uint Put(int* devices, FftOptions options)
    {
        *devices = options.Device.Id;
        if (options.Devices is not { } listed)
        {
            return 1;
        }

        if (options.Device != Device.Auto)
        {
            throw new ArgumentException("The options set both Device and Devices. Set one.", nameof(options));
        }

        for (int index = 0; index < listed.Count; index++)
        {
            devices[index] = listed[index].Id;
        }

        return (uint)listed.Count;
    }

    private static Layout Put(ref long* store, FftLayout? layout, int rank)
    {
        if (layout is null)
        {
            return default;
        }

        Require.InRange(layout.Offset, 0, long.MaxValue, "offset");
        Require.InRange(layout.Distance ?? 1, 1, long.MaxValue, "distance");
        return new Layout { offset = (ulong)layout.Offset, distance = (ulong)(layout.Distance ?? 0), strides = Put(ref store, layout.Strides, rank, "strides") };
    }

    private static IntPtr Put(ref long* store, IReadOnlyList<long>? sizes, int count, string name)
    {
        if (sizes is null)
        {
            return IntPtr.Zero;
        }

        Require.Length(sizes.Count, count, name);
        for (int index = 0; index < count; index++)
        {
            store[index] = sizes[index] > 0
                ? sizes[index]
                : throw new ArgumentOutOfRangeException(name, $"The {name} must each be at least 1, but one is {sizes[index]}.");
        }

        store += count;
        return (IntPtr)(store - count);
    }

    private int ResultLength<TIn>(Direction direction, int input, long batch, FftOptions? options)
    {
        long* store = stackalloc long[StoreLength];
        NativeMethods.warpfft_destination_length(ToRequest<TIn>(store, direction, batch, options), (ulong)input, out ulong length).Check();
        return length <= int.MaxValue
            ? (int)length
            : throw new ArgumentException($"The result has {length} values, more than an array holds. Use a plan and device buffers.");
    }
}
