using System.Runtime.CompilerServices;
using WarpFft.Interop;

namespace WarpFft;

/// <summary>
/// Transforms of one length or shape, ready to run on any number of rows up to a batch. A row is one whole array of
/// the shape. Rows lie end to end, unless an <see cref="FftLayout"/> places them. Running a plan allocates no managed
/// memory, and any number of threads may run one at once.
/// </summary>
/// <remarks>
/// The input is never modified, unless samples and bins have one type and layout and are the same memory. The inverse
/// is prepared on its first use.
/// </remarks>
/// <typeparam name="TSample">The type of a sample.</typeparam>
/// <typeparam name="TBin">The type of a bin.</typeparam>
public sealed partial class FftPlan<TSample, TBin> : IDisposable
    where TSample : unmanaged
    where TBin : unmanaged
{
    private readonly NativeHandle _handle;
    private readonly bool _isOnOneDevice;
    private Placement _latest;

    internal unsafe FftPlan(Job job, long batch, FftOptions? options)
    {
        Dimensions = job.Dimensions;
        Require.InRange(batch, 1, long.MaxValue, nameof(batch));
        long* store = stackalloc long[Job.StoreLength];
        Request request = job.ToRequest<TSample>(store, Direction.Forward, batch, options);
        IntPtr plan;
        for (bool again = false; NativeMethods.warpfft_plan_create(request, out plan).NeedsRetry(ref again);)
        {
        }

        _handle = new NativeHandle(plan, NativeMethods.warpfft_plan_free, nameof(FftPlan));
        _isOnOneDevice = (options?.Device ?? Device.Auto) != Device.Auto;
        _latest = new Placement(plan);
        Batch = batch;
        long[] bins = new long[Dimensions.Count];
        for (int index = 0; index < bins.Length; index++)
        {
            NativeMethods.warpfft_plan_bin_dimension(plan, (uint)index, out ulong count).Check();
            bins[index] = (long)count;
            Length *= Dimensions[index];
            BinCount *= bins[index];
        }

        BinDimensions = Array.AsReadOnly(bins);
    }

    /// <summary>Samples in a row: the product of <see cref="Dimensions"/>.</summary>
    public long Length { get; } = 1;

    /// <summary>Bins in a row: the product of <see cref="BinDimensions"/>.</summary>
    public long BinCount { get; } = 1;

    /// <summary>The counts of a row's samples, outermost first.</summary>
    public IReadOnlyList<long> Dimensions { get; }

    /// <summary>The counts of a row's bins. N real samples have N/2 + 1 along the last axis.</summary>
    public IReadOnlyList<long> BinDimensions { get; }

    /// <summary>How the forward transform is computed, for people to read.</summary>
    public string Recipe => Latest().Recipe;

    /// <summary>
    /// The most memory on <see cref="Device"/> that a call in either direction holds between its input and its
    /// destination. Tables, the staging of host data and the lines that the CPU's threads work on are not counted.
    /// </summary>
    /// <exception cref="ObjectDisposedException">The plan was disposed.</exception>
    public long ScratchBytes
    {
        get
        {
            using NativeHandle.Lease plan = _handle.Borrow();
            NativeMethods.warpfft_plan_scratch_bytes(plan.Value, out ulong bytes).Check();
            return (long)bytes;
        }
    }

    /// <summary>The most rows in one call.</summary>
    public long Batch { get; }

    /// <summary>
    /// Where the plan runs: the CPU, a GPU, or the first of several devices. For <see cref="Device.Auto"/>, it is where the
    /// latest call on host memory ran or, before any, where a whole batch would; such a plan takes any device's buffers.
    /// </summary>
    public Device Device => Latest().Device;

    /// <summary>Why it runs there, for people to read.</summary>
    public string Reason => Latest().Reason;

    /// <summary>The forward transform of each row, scaled by the norm.</summary>
    /// <param name="input">1 to <see cref="Batch"/> whole rows.</param>
    /// <param name="destination">Exactly the room for their results.</param>
    /// <exception cref="ArgumentException">A length is wrong, or the two overlap in part.</exception>
    /// <exception cref="ObjectDisposedException">The plan was disposed.</exception>
    public void Forward(ReadOnlySpan<TSample> input, Span<TBin> destination) => Run(Direction.Forward, input, null, destination);

    /// <summary>
    /// The inverse transform of each row, scaled by the norm. For real samples, the imaginary parts of the zero and
    /// Nyquist bins are ignored.
    /// </summary>
    /// <inheritdoc cref="Forward(ReadOnlySpan{TSample}, Span{TBin})"/>
    public void Inverse(ReadOnlySpan<TBin> input, Span<TSample> destination) => Run(Direction.Inverse, input, null, destination);

    /// <summary>The forward transform of a span's first rows. The rest of the destination is left as it is.</summary>
    /// <inheritdoc cref="Forward(DeviceBuffer{TSample}, long, DeviceBuffer{TBin})"/>
    public void Forward(ReadOnlySpan<TSample> input, long rows, Span<TBin> destination) => Run(Direction.Forward, input, rows, destination);

    /// <summary>The inverse transform of a span's first rows. The rest of the destination is left as it is.</summary>
    /// <inheritdoc cref="Forward(DeviceBuffer{TSample}, long, DeviceBuffer{TBin})"/>
    public void Inverse(ReadOnlySpan<TBin> input, long rows, Span<TSample> destination) => Run(Direction.Inverse, input, rows, destination);

    /// <summary>The forward transform of a whole buffer. On a GPU the work is queued and the call returns.</summary>
    /// <param name="input">1 to <see cref="Batch"/> whole rows.</param>
    /// <param name="destination">Exactly the room for their results.</param>
    /// <exception cref="ArgumentException">A length is wrong, or a buffer is on another device.</exception>
    /// <exception cref="ObjectDisposedException">The plan or a buffer was disposed.</exception>
    public void Forward(DeviceBuffer<TSample> input, DeviceBuffer<TBin> destination) =>
        Run(Direction.Forward, input, null, destination);

    /// <summary>The inverse transform of a whole buffer. On a GPU the work is queued and the call returns.</summary>
    /// <inheritdoc cref="Forward(DeviceBuffer{TSample}, DeviceBuffer{TBin})"/>
    public void Inverse(DeviceBuffer<TBin> input, DeviceBuffer<TSample> destination) =>
        Run(Direction.Inverse, input, null, destination);

    /// <summary>The forward transform of a whole buffer, in the order of a stream on its device.</summary>
    /// <inheritdoc cref="Forward(DeviceBuffer{TSample}, DeviceBuffer{TBin})" path="/exception"/>
    public void Forward(DeviceBuffer<TSample> input, DeviceBuffer<TBin> destination, DeviceStream stream) =>
        Run(Direction.Forward, input, null, destination, Require.NotNull(stream, nameof(stream)));

    /// <summary>The inverse transform of a whole buffer, in the order of a stream on its device.</summary>
    /// <inheritdoc cref="Forward(DeviceBuffer{TSample}, DeviceBuffer{TBin})" path="/exception"/>
    public void Inverse(DeviceBuffer<TBin> input, DeviceBuffer<TSample> destination, DeviceStream stream) =>
        Run(Direction.Inverse, input, null, destination, Require.NotNull(stream, nameof(stream)));

    /// <summary>The forward transform of a buffer's first rows. The rest of the destination is left as it is.</summary>
    /// <param name="input">At least that many rows.</param>
    /// <param name="rows">From 1 to <see cref="Batch"/>.</param>
    /// <param name="destination">At least the room for their results.</param>
    /// <exception cref="ArgumentException">A buffer is too short or on another device, or the count is out of range.</exception>
    /// <exception cref="ObjectDisposedException">The plan or a buffer was disposed.</exception>
    public void Forward(DeviceBuffer<TSample> input, long rows, DeviceBuffer<TBin> destination) =>
        Run(Direction.Forward, input, rows, destination);

    /// <summary>The inverse transform of a buffer's first rows. The rest of the destination is left as it is.</summary>
    /// <inheritdoc cref="Forward(DeviceBuffer{TSample}, long, DeviceBuffer{TBin})"/>
    public void Inverse(DeviceBuffer<TBin> input, long rows, DeviceBuffer<TSample> destination) =>
        Run(Direction.Inverse, input, rows, destination);

    /// <summary>Frees the plan, after its queued work.</summary>
    public void Dispose()
    {
        Latest();
        _handle.Dispose();
    }

    /// <summary>The problem, the device and the recipe, for people to read.</summary>
    public override string ToString() => Latest().Description;

    private unsafe void Run<TIn, TOut>(Direction direction, ReadOnlySpan<TIn> input, long? rows, Span<TOut> destination)
        where TIn : unmanaged
        where TOut : unmanaged
    {
        using NativeHandle.Lease plan = _handle.Borrow();
        fixed (void* from = &input.Start(), to = destination)
        {
            RunHost(plan, direction, ((IntPtr)from, input.Length), ((IntPtr)to, destination.Length), Count(rows), IntPtr.Zero);
        }
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static void RunHost(NativeHandle.Lease plan, Direction direction, (IntPtr Start, int Length) from, (IntPtr Start, int Length) to, ulong rows, IntPtr progressState)
    {
        for (bool again = false;
            NativeMethods.warpfft_plan_run_host(plan.Value, (uint)direction, from.Start, (ulong)from.Length, to.Start, (ulong)to.Length, rows, progressState).NeedsRetry(ref again);)
        {
        }
    }

    private void Run<TIn, TOut>(Direction direction, DeviceBuffer<TIn> input, long? rows, DeviceBuffer<TOut> destination, DeviceStream? stream = null)
        where TIn : unmanaged
        where TOut : unmanaged
    {
        using NativeHandle.Lease plan = _handle.Borrow(),
            from = Require.NotNull(input, nameof(input)).Handle.Borrow(),
            to = Require.NotNull(destination, nameof(destination)).Handle.Borrow(),
            queue = DeviceStream.Borrow(stream);
        for (bool again = false; NativeMethods.warpfft_plan_run_buffers(plan.Value, (uint)direction, from.Value, to.Value, Count(rows), queue.Value).NeedsRetry(ref again);)
        {
        }
    }

    /// <summary>A disposed plan keeps its last.</summary>
    private Placement Latest()
    {
        if (_isOnOneDevice || _handle.IsClosed)
        {
            return _latest;
        }

        try
        {
            using NativeHandle.Lease plan = _handle.Borrow();
            return _latest = new Placement(plan.Value);
        }
        catch (ObjectDisposedException)
        {
            return _latest;
        }
    }

    /// <summary>With 0 the native library counts the rows.</summary>
    private ulong Count(long? rows)
    {
        Require.InRange(rows ?? 1, 1, Batch, nameof(rows));
        return (ulong)(rows ?? 0);
    }
}
