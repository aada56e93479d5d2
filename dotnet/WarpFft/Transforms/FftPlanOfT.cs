using WarpFft.Interop;

namespace WarpFft;

/// <summary>
/// Transforms of one length or shape, ready to run on any number of rows up to a batch. A row is one whole array of the
/// shape. Rows are contiguous, unless an <see cref="FftLayout"/> places them. A synchronous call allocates no managed
/// memory, and any number of threads may use a plan at once.
/// </summary>
/// <remarks>
/// The input is never modified, unless samples and bins have the same type and layout and are the same memory. The
/// inverse transform is prepared on its first use.
/// </remarks>
/// <typeparam name="TSample">The type of a sample.</typeparam>
/// <typeparam name="TBin">The type of a bin.</typeparam>
public sealed class FftPlan<TSample, TBin> : IDisposable
    where TSample : unmanaged
    where TBin : unmanaged
{
    private readonly NativePlan _plan;
    private readonly SingleItemCall _forward;
    private readonly SingleItemCall _inverse;

    internal FftPlan(FftProblem problem, long batch, FftOptions? options)
    {
        _plan = problem.CreatePlan<TSample>(batch, options);
        Batch = batch;
        Dimensions = problem.Dimensions;
        BinDimensions = Array.AsReadOnly(_plan.Dimensions);
        Length = Dimensions.Aggregate((product, size) => product * size);
        BinCount = BinDimensions.Aggregate((product, size) => product * size);
        _forward = new SingleItemCall(_plan, NativeAction.Forward, Length);
        _inverse = new SingleItemCall(_plan, NativeAction.Inverse, BinCount);
    }

    /// <summary>The number of samples in a row: the product of <see cref="Dimensions"/>.</summary>
    public long Length { get; }

    /// <summary>The number of bins in a row: the product of <see cref="BinDimensions"/>.</summary>
    public long BinCount { get; }

    /// <summary>The dimensions of a row's samples, outermost first.</summary>
    public IReadOnlyList<long> Dimensions { get; }

    /// <summary>The dimensions of a row's bins. N real samples have N/2 + 1 bins along the last axis.</summary>
    public IReadOnlyList<long> BinDimensions { get; }

    /// <summary>The maximum number of rows in one call.</summary>
    public long Batch { get; }

    /// <summary>
    /// Where the plan runs: the CPU, a GPU, or the first of several devices. Under <see cref="Device.Auto"/>, it is
    /// where the latest call on host memory ran or, before any call, where a whole batch would run. Such a plan accepts
    /// buffers on any device.
    /// </summary>
    public Device Device => _plan.Description.Device;

    /// <summary>Why the plan runs on <see cref="Device"/>. The text is for people to read.</summary>
    public string Reason => _plan.Description.Reason;

    /// <summary>
    /// How the forward transform is computed on <see cref="Device"/>. The text is for people to read.
    /// </summary>
    public string Recipe => _plan.Description.Recipe;

    /// <summary>
    /// The most scratch memory, in bytes, that a call in either direction uses on <see cref="Device"/>. It excludes
    /// tables, the staging of host data, and the buffers of the CPU's threads. Reading it compiles both directions.
    /// </summary>
    /// <exception cref="ObjectDisposedException">The plan was disposed.</exception>
    public long ScratchBytes => _plan.GetScratchBytes(Batch);

    /// <summary>Computes the forward transform of each row, scaled by the norm.</summary>
    /// <param name="input">From 1 to <see cref="Batch"/> whole rows.</param>
    /// <param name="destination">Receives the results, and must have exactly their length.</param>
    /// <exception cref="ArgumentException">
    /// A length is wrong, or the input and the destination partly overlap.
    /// </exception>
    /// <exception cref="ObjectDisposedException">The plan was disposed.</exception>
    public void Forward(ReadOnlySpan<TSample> input, Span<TBin> destination) => _forward.Run(input, destination);

    /// <summary>
    /// Computes the inverse transform of each row, scaled by the norm. For real samples, the imaginary parts of the DC
    /// and Nyquist bins are ignored.
    /// </summary>
    /// <inheritdoc cref="Forward(ReadOnlySpan{TSample}, Span{TBin})"/>
    public void Inverse(ReadOnlySpan<TBin> input, Span<TSample> destination) => _inverse.Run(input, destination);

    /// <summary>
    /// Computes the forward transform of a 2-D array. Its width is the plan's last dimension, so a batch of images is
    /// stacked vertically.
    /// </summary>
    /// <inheritdoc cref="Forward(ReadOnlySpan{TSample}, Span{TBin})"/>
    public unsafe void Forward(TSample[,] input, TBin[,] destination)
    {
        Require.Columns(input, Dimensions[Dimensions.Count - 1], nameof(input));
        Require.Columns(destination, BinDimensions[BinDimensions.Count - 1], nameof(destination));
        fixed (void* samples = input, bins = destination)
        {
            Forward(new ReadOnlySpan<TSample>(samples, input.Length), new Span<TBin>(bins, destination.Length));
        }
    }

    /// <summary>Computes the inverse transform of a 2-D array, whose width is the last dimension of the bins.</summary>
    /// <inheritdoc cref="Forward(ReadOnlySpan{TSample}, Span{TBin})"/>
    public unsafe void Inverse(TBin[,] input, TSample[,] destination)
    {
        Require.Columns(input, BinDimensions[BinDimensions.Count - 1], nameof(input));
        Require.Columns(destination, Dimensions[Dimensions.Count - 1], nameof(destination));
        fixed (void* bins = input, samples = destination)
        {
            Inverse(new ReadOnlySpan<TBin>(bins, input.Length), new Span<TSample>(samples, destination.Length));
        }
    }

    /// <summary>Computes the forward transform of a span's first rows.</summary>
    /// <inheritdoc cref="Forward(DeviceBuffer{TSample}, long, DeviceBuffer{TBin})"/>
    public void Forward(ReadOnlySpan<TSample> input, long rows, Span<TBin> destination) =>
        _plan.Run(Call(NativeAction.Forward, rows), input, destination);

    /// <summary>Computes the inverse transform of a span's first rows.</summary>
    /// <inheritdoc cref="Forward(DeviceBuffer{TSample}, long, DeviceBuffer{TBin})"/>
    public void Inverse(ReadOnlySpan<TBin> input, long rows, Span<TSample> destination) =>
        _plan.Run(Call(NativeAction.Inverse, rows), input, destination);

    /// <summary>
    /// Computes the forward transform of a whole buffer. On a GPU the work is queued on the default stream.
    /// </summary>
    /// <param name="input">From 1 to <see cref="Batch"/> whole rows.</param>
    /// <param name="destination">Receives the results, and must have exactly their length.</param>
    /// <exception cref="ArgumentException">A length is wrong, or a buffer is null or on another device.</exception>
    /// <exception cref="ObjectDisposedException">The plan or a buffer was disposed.</exception>
    public void Forward(DeviceBuffer<TSample> input, DeviceBuffer<TBin> destination) =>
        Run(Call(NativeAction.Forward), input, destination, stream: null);

    /// <summary>
    /// Computes the inverse transform of a whole buffer. On a GPU the work is queued on the default stream.
    /// </summary>
    /// <inheritdoc cref="Forward(DeviceBuffer{TSample}, DeviceBuffer{TBin})"/>
    public void Inverse(DeviceBuffer<TBin> input, DeviceBuffer<TSample> destination) =>
        Run(Call(NativeAction.Inverse), input, destination, stream: null);

    /// <summary>Queues the forward transform of a whole buffer on a stream.</summary>
    /// <param name="input">From 1 to <see cref="Batch"/> whole rows.</param>
    /// <param name="destination">Receives the results, and must have exactly their length.</param>
    /// <param name="stream">A stream on the buffers' device.</param>
    /// <exception cref="ArgumentException">
    /// A length is wrong, or a buffer or the stream is null or on another device.
    /// </exception>
    /// <exception cref="ObjectDisposedException">The plan, a buffer or the stream was disposed.</exception>
    public void Forward(DeviceBuffer<TSample> input, DeviceBuffer<TBin> destination, DeviceStream stream) =>
        Run(Call(NativeAction.Forward), input, destination, Require.NotNull(stream, nameof(stream)));

    /// <summary>Queues the inverse transform of a whole buffer on a stream.</summary>
    /// <inheritdoc cref="Forward(DeviceBuffer{TSample}, DeviceBuffer{TBin}, DeviceStream)"/>
    public void Inverse(DeviceBuffer<TBin> input, DeviceBuffer<TSample> destination, DeviceStream stream) =>
        Run(Call(NativeAction.Inverse), input, destination, Require.NotNull(stream, nameof(stream)));

    /// <summary>
    /// Computes the forward transform of a buffer's first rows. On a GPU the work is queued on the default stream.
    /// </summary>
    /// <param name="input">At least <paramref name="rows"/> rows.</param>
    /// <param name="rows">The number of rows to transform, from 1 to <see cref="Batch"/>.</param>
    /// <param name="destination">Receives the results at its start. The rest of it is not changed.</param>
    /// <exception cref="ArgumentException">
    /// The number of rows is out of range, or an array is too short or on another device.
    /// </exception>
    /// <exception cref="ObjectDisposedException">The plan or a buffer was disposed.</exception>
    public void Forward(DeviceBuffer<TSample> input, long rows, DeviceBuffer<TBin> destination) =>
        Run(Call(NativeAction.Forward, rows), input, destination, stream: null);

    /// <summary>
    /// Computes the inverse transform of a buffer's first rows. On a GPU the work is queued on the default stream.
    /// </summary>
    /// <inheritdoc cref="Forward(DeviceBuffer{TSample}, long, DeviceBuffer{TBin})"/>
    public void Inverse(DeviceBuffer<TBin> input, long rows, DeviceBuffer<TSample> destination) =>
        Run(Call(NativeAction.Inverse, rows), input, destination, stream: null);

    /// <summary>Queues the forward transform of a buffer's first rows on a stream.</summary>
    /// <param name="input">At least <paramref name="rows"/> rows.</param>
    /// <param name="rows">The number of rows to transform, from 1 to <see cref="Batch"/>.</param>
    /// <param name="destination">Receives the results at its start. The rest of it is not changed.</param>
    /// <param name="stream">A stream on the buffers' device.</param>
    /// <exception cref="ArgumentException">
    /// The number of rows is out of range, a buffer is too short, or a buffer or the stream is null or on another
    /// device.
    /// </exception>
    /// <exception cref="ObjectDisposedException">The plan, a buffer or the stream was disposed.</exception>
    public void Forward(DeviceBuffer<TSample> input, long rows, DeviceBuffer<TBin> destination, DeviceStream stream) =>
        Run(Call(NativeAction.Forward, rows), input, destination, Require.NotNull(stream, nameof(stream)));

    /// <summary>Queues the inverse transform of a buffer's first rows on a stream.</summary>
    /// <inheritdoc cref="Forward(DeviceBuffer{TSample}, long, DeviceBuffer{TBin}, DeviceStream)"/>
    public void Inverse(DeviceBuffer<TBin> input, long rows, DeviceBuffer<TSample> destination, DeviceStream stream) =>
        Run(Call(NativeAction.Inverse, rows), input, destination, Require.NotNull(stream, nameof(stream)));

    /// <summary>Computes the forward transform of each row on the thread pool.</summary>
    /// <param name="input">From 1 to <see cref="Batch"/> whole rows. Do not change them until the task ends.</param>
    /// <param name="destination">
    /// Receives the results, and must have exactly their length. A cancelled call may have written a part of it.
    /// </param>
    /// <param name="progress">Receives the fraction that is done, which rises and ends at 1.</param>
    /// <param name="cancellationToken">Stops the call after the chunk of work in progress.</param>
    /// <returns>A task that ends when the call no longer uses either memory.</returns>
    /// <exception cref="ArgumentException">
    /// A length is wrong, or the input and the destination partly overlap.
    /// </exception>
    /// <exception cref="ObjectDisposedException">The plan was disposed before the call.</exception>
    /// <exception cref="OperationCanceledException">The call was cancelled.</exception>
    public Task ForwardAsync(
        ReadOnlyMemory<TSample> input,
        Memory<TBin> destination,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        _plan.RunAsync(Call(NativeAction.Forward), input, destination, progress, cancellationToken);

    /// <summary>Computes the inverse transform of each row on the thread pool.</summary>
    /// <inheritdoc cref="ForwardAsync"/>
    public Task InverseAsync(
        ReadOnlyMemory<TBin> input,
        Memory<TSample> destination,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        _plan.RunAsync(Call(NativeAction.Inverse), input, destination, progress, cancellationToken);

    /// <summary>Frees the plan. Work that has been queued still runs.</summary>
    public void Dispose() => _plan.Dispose();

    /// <summary>Describes the plan, for people to read.</summary>
    /// <returns>The problem, the device and the recipe.</returns>
    public override string ToString() => _plan.Description.ToString();

    private static PlanCall Call(NativeAction action) => new() { action = action };

    private PlanCall Call(NativeAction action, long rows)
    {
        Require.InRange(rows, 1, Batch, nameof(rows));
        return new PlanCall { action = action, items = (ulong)rows };
    }

    private void Run<TInput, TOutput>(
        in PlanCall call, DeviceBuffer<TInput> input, DeviceBuffer<TOutput> destination, DeviceStream? stream)
        where TInput : unmanaged
        where TOutput : unmanaged =>
        _plan.Run(call, stream, Require.Buffer(input, nameof(input)), Require.Buffer(destination, nameof(destination)));
}
