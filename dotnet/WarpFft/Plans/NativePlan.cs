using System.Buffers;
using System.Runtime.CompilerServices;
using WarpFft.Interop;

namespace WarpFft;

/// <summary>
/// Runs a native plan of any kind. Each public plan type builds a request, and leaves the rest to this class.
/// </summary>
/// <remarks>
/// A plan whose usage is <see cref="NativeUsage.OneCall"/> is a reference to an entry of the native cache. It has no
/// finalizer, so the method that creates it must dispose it, once.
/// </remarks>
internal sealed unsafe class NativePlan : IDisposable
{
    private readonly IntPtr _plan;

    /// <summary>Null for a one-call plan.</summary>
    private readonly NativeHandle? _handle;

    private readonly ParameterNames _names;

    /// <summary>Whether the caller named a single device, so that the description never changes.</summary>
    private readonly bool _hasNamedDevice;

    private PlanDescription? _description;

    private NativePlan(IntPtr plan, NativeOptions options, string ownerName, ParameterNames names)
    {
        _plan = plan;
        _names = names;
        _hasNamedDevice = options.device_count == 1 && *(int*)options.devices != NativeMethods.WARPFFT_DEVICE_AUTO;
        if (options.usage != NativeUsage.OneCall)
        {
            _handle = new NativeHandle(plan, NativeMethods.warpfft_plan_free, ownerName);
        }
    }

    /// <summary>The export that creates one kind of plan.</summary>
    public delegate Status CreateExport<TRequest>(ref TRequest request, out IntPtr plan);

    /// <summary>The number of elements in one item's input.</summary>
    public long InputLength { get; private set; }

    /// <summary>The number of elements in one item's result.</summary>
    public long OutputLength { get; private set; }

    /// <summary>The dimensions of one item's result, in the form that <c>warpfft_plan_info</c> describes.</summary>
    public long[] Dimensions { get; private set; } = [];

    /// <summary>The public parameter that gave the size of the problem.</summary>
    public string? SizeParameter => _names.Size;

    public bool IsDisposed => _handle is { IsClosed: true };

    /// <summary>Where the plan runs, why, and how. A disposed plan keeps its last description.</summary>
    public PlanDescription Description => TryDescribe() ?? throw new ObjectDisposedException(nameof(NativePlan));

    /// <summary>Creates a plan and reads its sizes.</summary>
    /// <param name="create">The export for this kind of plan.</param>
    /// <param name="request">The export's argument. Its arrays must be pinned during this call.</param>
    /// <param name="options">The options inside the request.</param>
    /// <param name="ownerName">The public type that an <see cref="ObjectDisposedException"/> names.</param>
    /// <param name="names">The public method's names for the parameters that native errors mention.</param>
    /// <param name="call">The call to give sizes for. By default they are the plan's own.</param>
    public static NativePlan Create<TRequest>(
        CreateExport<TRequest> create,
        TRequest request,
        NativeOptions options,
        string ownerName,
        ParameterNames names,
        PlanCall call = default)
    {
        Status status = create(ref request, out IntPtr handle);
        if (OutOfMemory.PrepareRetry(status))
        {
            status = create(ref request, out handle);
        }

        status.Check(names);
        var plan = new NativePlan(handle, options, ownerName, names);
        try
        {
            plan.ReadInfo(call);
            return plan;
        }
        catch
        {
            plan.Dispose();
            throw;
        }
    }

    /// <summary>Returns the sizes of a call, and writes up to <c>WARPFFT_MAX_DIMENSIONS</c> dimensions.</summary>
    public PlanInfo GetInfo(PlanCall call, long* dimensions)
    {
        using NativeHandle.Lease lease = NativeHandle.Borrow(_handle);
        NativeMethods.warpfft_plan_info(_plan, ref call, (IntPtr)dimensions, out PlanInfo info).Check(_names);
        return info;
    }

    /// <summary>Returns the most scratch memory that a call on that many items needs on the plan's device.</summary>
    public long GetScratchBytes(long items)
    {
        using NativeHandle.Lease lease = NativeHandle.Borrow(_handle);
        NativeMethods.warpfft_plan_scratch_bytes(_plan, (ulong)items, out ulong bytes).Check();
        return (long)bytes;
    }

    /// <summary>Keeps a plan that is not for one call alive until the lease is disposed.</summary>
    /// <exception cref="ObjectDisposedException">The plan was disposed.</exception>
    public NativeHandle.Lease Borrow() => NativeHandle.Borrow(_handle);

    /// <summary>Runs a call that has one input and one output in host memory.</summary>
    /// <remarks>Inlining saves a copy of the call, which matters to a transform that takes 100 ns.</remarks>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void Run<TInput, TOutput>(PlanCall call, ReadOnlySpan<TInput> input, Span<TOutput> destination)
        where TInput : unmanaged
        where TOutput : unmanaged
    {
        fixed (void* inputStart = &input.Start(), destinationStart = destination)
        {
            HostArrayPair arrays;
            arrays.Input = Spans.AsNative(inputStart, input.Length);
            arrays.Destination = Spans.AsNative(destinationStart, destination.Length);
            Run(ref call, (HostArray*)&arrays, arrayCount: 2);
        }
    }

    /// <summary>
    /// Runs a call on pinned host arrays, which are in the order that <see cref="NativeAction"/> describes. With
    /// a <paramref name="parameter"/>, every wrong array is blamed on that.
    /// </summary>
    public void Run(ref PlanCall call, HostArray* arrays, int arrayCount, string? parameter = null)
    {
        using NativeHandle.Lease lease = NativeHandle.Borrow(_handle);
        call.arrays = (IntPtr)arrays;
        call.array_count = (uint)arrayCount;
        Status status = NativeMethods.warpfft_plan_run_host(_plan, ref call, out ulong heldBytes);
        if (OutOfMemory.PrepareRetry(status))
        {
            status = NativeMethods.warpfft_plan_run_host(_plan, ref call, out heldBytes);
        }

        status.Check(_names, parameter);
        ReportHeldBytes(heldBytes);
    }

    /// <summary>
    /// Runs a call on device buffers, which are in the order that <see cref="NativeAction"/> describes. Null buffers
    /// are skipped. On a GPU the work is queued on the stream, or else on the default stream.
    /// </summary>
    public void Run(
        PlanCall call,
        DeviceStream? stream,
        NativeHandle first,
        NativeHandle? second,
        NativeHandle? third = null,
        NativeHandle? fourth = null,
        NativeHandle? fifth = null)
    {
        IntPtr* buffers = stackalloc IntPtr[5];
        int count = 0;
        using NativeHandle.Lease firstLease = Append(first);
        using NativeHandle.Lease secondLease = Append(second);
        using NativeHandle.Lease thirdLease = Append(third);
        using NativeHandle.Lease fourthLease = Append(fourth);
        using NativeHandle.Lease fifthLease = Append(fifth);
        Run(ref call, stream, buffers, count);

        NativeHandle.Lease Append(NativeHandle? buffer)
        {
            NativeHandle.Lease bufferLease = NativeHandle.Borrow(buffer);
            if (buffer is not null)
            {
                buffers[count++] = bufferLease.Value;
            }

            return bufferLease;
        }
    }

    /// <summary>
    /// Runs a call on the handles of device buffers, which the caller keeps alive. With a <paramref name="parameter"/>,
    /// every wrong buffer is blamed on that.
    /// </summary>
    public void Run(ref PlanCall call, DeviceStream? stream, IntPtr* buffers, int count, string? parameter = null)
    {
        using NativeHandle.Lease lease = NativeHandle.Borrow(_handle);
        using NativeHandle.Lease streamLease = DeviceStream.Borrow(stream);
        call.arrays = (IntPtr)buffers;
        call.array_count = (uint)count;
        Status status = NativeMethods.warpfft_plan_run_buffers(_plan, ref call, streamLease.Value, out ulong heldBytes);
        if (OutOfMemory.PrepareRetry(status))
        {
            status = NativeMethods.warpfft_plan_run_buffers(_plan, ref call, streamLease.Value, out heldBytes);
        }

        status.Check(_names, parameter);
        ReportHeldBytes(heldBytes);
    }

    /// <summary>Runs a call that has one input and one output in host memory, on the thread pool.</summary>
    public Task RunAsync<TInput, TOutput>(
        PlanCall call,
        ReadOnlyMemory<TInput> input,
        Memory<TOutput> destination,
        IProgress<double>? progress,
        CancellationToken cancellationToken)
        where TInput : unmanaged
        where TOutput : unmanaged
    {
        void Work(IntPtr progressState) => Run(call with { progress = progressState }, input.Span, destination.Span);
        return RunAsync(Work, [input.Pin, destination.Pin], progress, cancellationToken);
    }

    /// <summary>
    /// Calls <paramref name="work"/>, which runs this plan, as <see cref="AsyncCall.Run"/> does. The plan stays alive
    /// until the task ends, even if it is disposed.
    /// </summary>
    public Task RunAsync(
        Action<IntPtr> work,
        Func<MemoryHandle>[] pins,
        IProgress<double>? progress,
        CancellationToken cancellationToken) =>
        AsyncCall.Run(work, pins, progress, cancellationToken, _handle);

    public void Dispose()
    {
        if (_handle is null)
        {
            NativeMethods.warpfft_plan_free(_plan);
            return;
        }

        TryDescribe();
        _handle.Dispose();
    }

    private void ReadInfo(PlanCall call)
    {
        long* dimensions = stackalloc long[NativeMethods.WARPFFT_MAX_DIMENSIONS];
        PlanInfo info = GetInfo(call, dimensions);
        InputLength = (long)info.input_length;
        OutputLength = (long)info.output_length;
        Dimensions = new Span<long>(dimensions, (int)info.dimension_count).ToArray();
        ReportHeldBytes(info.held_bytes);
    }

    /// <summary>Tells the garbage collector how much native memory the plan holds. 0 means no change.</summary>
    private void ReportHeldBytes(ulong bytes)
    {
        if (bytes != 0)
        {
            _handle?.SetMemoryPressure((long)bytes);
        }
    }

    /// <summary>Returns the current description or, once the plan has been freed, the last one that was read.</summary>
    private PlanDescription? TryDescribe()
    {
        if ((_hasNamedDevice && _description is not null) || IsDisposed)
        {
            return _description;
        }

        try
        {
            using NativeHandle.Lease lease = NativeHandle.Borrow(_handle);
            NativeMethods.warpfft_plan_describe(_plan, out int device, out Text reason, out Text name, out Text recipe)
                .Check();
            _description =
                new PlanDescription(Device.FromId(device), reason.Consume(), name.Consume(), recipe.Consume());
        }
        catch (ObjectDisposedException)
        {
            // Another thread has just disposed the plan, and read the description first.
        }

        return _description;
    }

    /// <summary>An array of two, which unlike <c>stackalloc</c> lets its method be inlined.</summary>
    private struct HostArrayPair
    {
        public HostArray Input;
        public HostArray Destination;
    }
}
