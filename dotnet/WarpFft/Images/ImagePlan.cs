using WarpFft.Interop;

namespace WarpFft;

/// <summary>
/// A job of <see cref="Imaging"/> for images of one shape, for repeated work and for data on a device. A call takes any
/// number of images. The plan keeps its kernels, and the spectrum of its reference, template or point spread function.
/// Any number of threads may use it at once.
/// </summary>
/// <example>
/// <code>
/// using ImagePlan&lt;byte, ImageShift&gt; plan = ImagePlan.ForByte.Register(reference, new ImageShape(1080, 1920));
/// plan.Run(frames, shifts);
/// </code>
/// </example>
public abstract class ImagePlan : IDisposable
{
    private protected ImagePlan(Pipeline pipeline, ImageShape shape, ImageShape resultShape)
    {
        Pipeline = pipeline;
        Shape = shape.Copy();
        ResultShape = resultShape;
    }

    /// <summary>Creates plans for 8-bit pixels, which compute in single precision.</summary>
    public static ImagePlanner<byte, float> ForByte { get; } = new();

    /// <summary>Creates plans for 16-bit pixels, which compute in single precision.</summary>
    public static ImagePlanner<ushort, float> ForUInt16 { get; } = new();

    /// <summary>Creates plans for floats.</summary>
    public static ImagePlanner<float, float> ForSingle { get; } = new();

    /// <summary>Creates plans for doubles.</summary>
    public static ImagePlanner<double, double> ForDouble { get; } = new();

    /// <summary>The dimensions of one image's result, which has no gaps. A shift or a match is one value.</summary>
    public IReadOnlyList<int> OutputDimensions => ResultShape.Dimensions;

    /// <summary>The number of values in one image's result.</summary>
    public int OutputLength => ResultShape.PixelCount;

    /// <inheritdoc cref="Pipeline.Device"/>
    public Device Device => Pipeline.Device;

    /// <inheritdoc cref="Pipeline.Reason"/>
    public string Reason => Pipeline.Reason;

    /// <inheritdoc cref="Pipeline.Recipe"/>
    public string Recipe => Pipeline.Recipe;

    internal ImageShape Shape { get; }

    internal ImageShape ResultShape { get; }

    private protected Pipeline Pipeline { get; }

    /// <summary>Frees the plan. Work that has been queued still runs.</summary>
    public void Dispose()
    {
        DisposePipelines();
        GC.SuppressFinalize(this);
    }

    private protected virtual void DisposePipelines() => Pipeline.Dispose();

    /// <summary>Checks the lengths of a call's arrays, and returns the number of its images.</summary>
    private protected long CountImages(long imagesLength, long destinationLength)
    {
        long count = Shape.CountImages(imagesLength, "images");
        Require.Length(destinationLength, count * OutputLength, "destination");
        return count;
    }

    /// <summary>
    /// Describes pinned values as the pipeline sees them, where a shift or a match is several doubles.
    /// </summary>
    private protected static unsafe HostArray AsNative<T>(T* start, int length)
        where T : unmanaged =>
        Spans.AsNative(start, length) with { length = (ulong)length * (ulong)Math.Max(1, sizeof(T) / sizeof(double)) };
}

/// <summary>An image plan with one input.</summary>
/// <typeparam name="TPixel">The type of a pixel.</typeparam>
/// <typeparam name="TResult">The type of the result's values.</typeparam>
public class ImagePlan<TPixel, TResult> : ImagePlan
    where TPixel : unmanaged
    where TResult : unmanaged
{
    internal ImagePlan(Pipeline pipeline, ImageShape shape, ImageShape resultShape)
        : base(pipeline, shape, resultShape)
    {
    }

    /// <summary>Computes each image's result.</summary>
    /// <param name="images">One or more whole images.</param>
    /// <param name="destination">Receives the results, and must have exactly their length.</param>
    /// <exception cref="ArgumentException">A length is wrong, or the images and the destination overlap.</exception>
    /// <exception cref="ObjectDisposedException">The plan was disposed.</exception>
    public void Run(ReadOnlySpan<TPixel> images, Span<TResult> destination)
    {
        using NativeHandle.Lease constants = Pipeline.Constants.Handle.Borrow();
        Run(new PlanCall { constants = constants.Value }, images, destination);
    }

    /// <summary>Computes the result of each image, where several are stacked vertically.</summary>
    /// <inheritdoc cref="Run(ReadOnlySpan{TPixel}, Span{TResult})"/>
    public unsafe void Run(TPixel[,] images, Span<TResult> destination)
    {
        Require.Columns(images, Shape.RowStride, nameof(images));
        fixed (TPixel* pixels = images)
        {
            Run(new ReadOnlySpan<TPixel>(pixels, images.Length), destination);
        }
    }

    /// <inheritdoc cref="Run(TPixel[,], Span{TResult})"/>
    public unsafe void Run(TPixel[,] images, TResult[,] destination)
    {
        Require.Columns(destination, ResultShape.RowStride, nameof(destination));
        fixed (TResult* results = destination)
        {
            Run(images, new Span<TResult>(results, destination.Length));
        }
    }

    /// <summary>Computes each image's result on the buffers' device. On a GPU the work is queued.</summary>
    /// <param name="images">One or more whole images.</param>
    /// <param name="destination">Receives the results, and must have exactly their length.</param>
    /// <param name="stream">The stream to queue the work on, or null for the default stream.</param>
    /// <exception cref="ArgumentException">
    /// A length is wrong, the buffers overlap, a buffer is null, or the devices differ.
    /// </exception>
    /// <exception cref="ObjectDisposedException">The plan, a buffer or the stream was disposed.</exception>
    public void Run(DeviceBuffer<TPixel> images, DeviceBuffer<TResult> destination, DeviceStream? stream = null)
    {
        CountImages(
            Require.NotNull(images, nameof(images)).Length, Require.NotNull(destination, nameof(destination)).Length);
        using NativeHandle.Lease constants = Pipeline.Constants.Handle.Borrow();
        RunOnBuffers(new PlanCall { constants = constants.Value }, images, destination, stream);
    }

    /// <summary>Computes each image's result on the thread pool.</summary>
    /// <param name="images">One or more whole images. Do not change them until the task ends.</param>
    /// <param name="destination">
    /// Receives the results, and must have exactly their length. A cancelled call may have written a part of it.
    /// </param>
    /// <param name="progress">Receives the fraction that is done, which rises and ends at 1.</param>
    /// <param name="cancellationToken">Stops the call after the chunk of work or the iteration in progress.</param>
    /// <returns>A task that ends when the call no longer uses either memory.</returns>
    /// <exception cref="ArgumentException">A length is wrong, or the images and the destination overlap.</exception>
    /// <exception cref="ObjectDisposedException">The plan was disposed before the call.</exception>
    /// <exception cref="OperationCanceledException">The call was cancelled.</exception>
    public Task RunAsync(
        ReadOnlyMemory<TPixel> images,
        Memory<TResult> destination,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        RunWhileBorrowed(() => Pipeline.RunAsync(
            call => Run(call, images.Span, destination.Span),
            [images.Pin, destination.Pin],
            progress,
            cancellationToken));

    /// <summary>Starts an async call, and keeps what it needs besides the main pipeline alive until it ends.</summary>
    private protected virtual Task RunWhileBorrowed(Func<Task> start) => start();

    private protected virtual unsafe void RunOnHost(
        PlanCall call, ReadOnlySpan<TPixel> images, Span<TResult> destination)
    {
        fixed (TPixel* pixels = &images.Start())
        fixed (TResult* results = destination)
        {
            HostArray* arrays = stackalloc[] { AsNative(pixels, images.Length), AsNative(results, destination.Length) };
            Pipeline.Plan.Run(ref call, arrays, arrayCount: 2);
        }
    }

    private protected virtual void RunOnBuffers(
        PlanCall call, DeviceBuffer<TPixel> images, DeviceBuffer<TResult> destination, DeviceStream? stream) =>
        Pipeline.Plan.Run(call, stream, images.Handle, destination.Handle);

    private void Run(PlanCall call, ReadOnlySpan<TPixel> images, Span<TResult> destination)
    {
        CountImages(images.Length, destination.Length);
        Require.Disjoint(images, destination);
        RunOnHost(call, images, destination);
    }
}
