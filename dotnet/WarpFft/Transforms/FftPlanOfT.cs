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
public sealed class FftPlan<TSample, TBin> : IDisposable
    where TSample : unmanaged
    where TBin : unmanaged
{
    private readonly NativeHandle _handle;
    private readonly string _description;

    internal unsafe FftPlan(Job job, long batch, FftOptions? options)
    {
        Dimensions = job.Dimensions;
        Require.InRange(batch, 1, long.MaxValue, nameof(batch));
        long* store = stackalloc long[Job.StoreLength];
        NativeMethods.warpfft_plan_create(job.ToRequest<TSample>(store, Direction.Forward, batch, options), out IntPtr plan).Check();
        _handle = new NativeHandle(plan, NativeMethods.warpfft_plan_free, nameof(FftPlan));
        NativeMethods.warpfft_plan_describe(plan, out int device, out Text reason, out Text description, out Text recipe).Check();
        Recipe = recipe.Take();
        _description = $"{description.Take()}: {Recipe}";
        Batch = batch;
        Reason = reason.Take();
        Device = Device.FromId(device);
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
    public string Recipe { get; }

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
    /// Where the plan runs: the CPU or a GPU. A plan made for <see cref="Device.Auto"/> also takes the buffers of
    /// any other device.
    /// </summary>
    public Device Device { get; }

    /// <summary>Why it runs there, for people to read.</summary>
    public string Reason { get; }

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
    public void Dispose() => _handle.Dispose();

    /// <summary>The problem, the device and the recipe, for people to read.</summary>
    public override string ToString() => _description;

    private unsafe void Run<TIn, TOut>(Direction direction, ReadOnlySpan<TIn> input, long? rows, Span<TOut> destination)
        where TIn : unmanaged
        where TOut : unmanaged
    {
        using NativeHandle.Lease plan = _handle.Borrow();
        fixed (void* from = &input.Start(), to = destination)
        {
            NativeMethods.warpfft_plan_run_host(
                plan.Value, (uint)direction, (IntPtr)from, (ulong)input.Length, (IntPtr)to, (ulong)destination.Length, Count(rows)).Check();
        }
    }

    private void Run<TIn, TOut>(Direction direction, DeviceBuffer<TIn> input, long? rows, DeviceBuffer<TOut> destination)
        where TIn : unmanaged
        where TOut : unmanaged
    {
        using NativeHandle.Lease plan = _handle.Borrow(),
            from = Require.NotNull(input, nameof(input)).Handle.Borrow(),
            to = Require.NotNull(destination, nameof(destination)).Handle.Borrow();
        NativeMethods.warpfft_plan_run_buffers(plan.Value, (uint)direction, from.Value, to.Value, Count(rows)).Check();
    }

    /// <summary>With 0 the native library counts the rows.</summary>
    private ulong Count(long? rows)
    {
        Require.InRange(rows ?? 1, 1, Batch, nameof(rows));
        return (ulong)(rows ?? 0);
    }
}
