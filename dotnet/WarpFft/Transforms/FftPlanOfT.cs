using WarpFft.Interop;

namespace WarpFft;

/// <summary>
/// Transforms of one length, ready to run on any number of rows up to a batch. Rows lie end to end. Running a
/// plan allocates no managed memory, and any number of threads may run one at once.
/// </summary>
/// <remarks>
/// The input is never modified, unless a complex plan is given the same memory as its destination. The inverse
/// is prepared on its first use.
/// </remarks>
/// <typeparam name="TSample">The type of a sample.</typeparam>
/// <typeparam name="TBin">The type of a bin.</typeparam>
public sealed class FftPlan<TSample, TBin> : IDisposable
    where TSample : unmanaged
    where TBin : unmanaged
{
    private readonly NativeHandle _handle;
    private readonly RowShape _shape;
    private readonly string _description;

    internal FftPlan(RowShape shape, long batch, FftOptions? options)
    {
        NativeMethods.warpfft_plan_create(shape.ToRequest(Direction.Forward, batch, options), out IntPtr plan).Check();
        _handle = new NativeHandle(plan, NativeMethods.warpfft_plan_free, nameof(FftPlan));
        NativeMethods.warpfft_plan_describe(plan, out int device, out Text reason, out Text description).Check();
        _shape = shape;
        _description = description.Take();
        Batch = batch;
        Reason = reason.Take();
        Device = Device.FromId(device);
    }

    /// <summary>Samples in a row.</summary>
    public long Length => _shape.Length;

    /// <summary>Bins in a row: <c>Length / 2 + 1</c> for real samples, else <c>Length</c>.</summary>
    public long BinCount => _shape.BinCount;

    /// <summary>The most rows in one call.</summary>
    public long Batch { get; }

    /// <summary>
    /// Where the plan runs: the CPU or a GPU. A plan made for <see cref="Device.Auto"/> also takes the buffers of
    /// any other device.
    /// </summary>
    public Device Device { get; }

    /// <summary>Why it runs there, for people to read.</summary>
    public string Reason { get; }

    /// <summary>X[k] = sum of x[n] exp(-2 pi i k n / N) for each row, scaled by the norm.</summary>
    /// <param name="input">1 to <see cref="Batch"/> whole rows.</param>
    /// <param name="destination">Exactly the room for their results.</param>
    /// <exception cref="ArgumentException">A length is wrong, or the two overlap in part.</exception>
    /// <exception cref="ObjectDisposedException">The plan was disposed.</exception>
    public void Forward(ReadOnlySpan<TSample> input, Span<TBin> destination) => Run(Direction.Forward, input, destination);

    /// <summary>
    /// x[n] = sum of X[k] exp(2 pi i k n / N) for each row, scaled by the norm. For real samples, the imaginary
    /// parts of the zero and Nyquist bins are ignored.
    /// </summary>
    /// <inheritdoc cref="Forward(ReadOnlySpan{TSample}, Span{TBin})"/>
    public void Inverse(ReadOnlySpan<TBin> input, Span<TSample> destination) => Run(Direction.Inverse, input, destination);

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

    private unsafe void Run<TIn, TOut>(Direction direction, ReadOnlySpan<TIn> input, Span<TOut> destination)
        where TIn : unmanaged
        where TOut : unmanaged
    {
        using NativeHandle.Lease plan = _handle.Borrow();
        long rows = _shape.Rows(direction, input.Length, destination.Length, Batch);
        fixed (void* from = input, to = destination)
        {
            NativeMethods.warpfft_plan_run_host(plan.Value, (uint)direction, (IntPtr)from, (IntPtr)to, (ulong)rows).Check();
        }
    }

    private void Run<TIn, TOut>(Direction direction, DeviceBuffer<TIn> input, long? rows, DeviceBuffer<TOut> destination)
        where TIn : unmanaged
        where TOut : unmanaged
    {
        using NativeHandle.Lease plan = _handle.Borrow(),
            from = Require.NotNull(input, nameof(input)).Handle.Borrow(),
            to = Require.NotNull(destination, nameof(destination)).Handle.Borrow();
        long count = rows ?? _shape.Rows(direction, input.Length, destination.Length, Batch);
        Require.InRange(count, 1, Batch, nameof(rows));
        NativeMethods.warpfft_plan_run_buffers(plan.Value, (uint)direction, from.Value, to.Value, (ulong)count).Check();
    }
}
