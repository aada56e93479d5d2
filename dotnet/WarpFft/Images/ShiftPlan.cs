using WarpFft.Interop;

namespace WarpFft;

/// <summary>
/// A plan that moves each image by a shift of its own, such as the one that a registration has found.
/// </summary>
/// <typeparam name="TPixel">The type of a pixel.</typeparam>
/// <typeparam name="TReal">The type of a moved pixel.</typeparam>
public sealed class ShiftPlan<TPixel, TReal> : ImagePlan
    where TPixel : unmanaged
    where TReal : unmanaged
{
    internal ShiftPlan(Pipeline pipeline, ImageShape shape, ImageShape resultShape)
        : base(pipeline, shape, resultShape)
    {
    }

    /// <summary>Moves each image.</summary>
    /// <param name="images">One or more whole images.</param>
    /// <param name="shifts">One shift for each image.</param>
    /// <param name="destination">Receives the moved images, and must have exactly their length.</param>
    /// <exception cref="ArgumentException">
    /// A length is wrong, or the images and the destination partly overlap.
    /// </exception>
    /// <exception cref="ObjectDisposedException">The plan was disposed.</exception>
    public unsafe void Run(ReadOnlySpan<TPixel> images, ReadOnlySpan<ImageShift> shifts, Span<TReal> destination)
    {
        Require.Length(shifts.Length, CountImages(images.Length, destination.Length), nameof(shifts));
        using NativeHandle.Lease constants = Pipeline.Constants.Handle.Borrow();
        var call = new PlanCall { constants = constants.Value };
        fixed (TPixel* pixels = &images.Start())
        fixed (ImageShift* distances = &shifts.Start())
        fixed (TReal* results = destination)
        {
            HostArray* arrays = stackalloc[]
            {
                AsNative(pixels, images.Length),
                AsNative(distances, shifts.Length),
                AsNative(results, destination.Length),
            };
            Pipeline.Plan.Run(ref call, arrays, arrayCount: 3);
        }
    }

    /// <summary>Moves each image, where several are stacked vertically.</summary>
    /// <inheritdoc cref="Run(ReadOnlySpan{TPixel}, ReadOnlySpan{ImageShift}, Span{TReal})"/>
    public unsafe void Run(TPixel[,] images, ReadOnlySpan<ImageShift> shifts, TReal[,] destination)
    {
        Require.Columns(images, Shape.RowStride, nameof(images));
        Require.Columns(destination, ResultShape.RowStride, nameof(destination));
        fixed (TPixel* pixels = images)
        fixed (TReal* results = destination)
        {
            Run(new ReadOnlySpan<TPixel>(pixels, images.Length), shifts, new Span<TReal>(results, destination.Length));
        }
    }

    /// <summary>Moves each image on the buffers' device. On a GPU the work is queued.</summary>
    /// <param name="images">One or more whole images.</param>
    /// <param name="shifts">One shift for each image.</param>
    /// <param name="destination">Receives the moved images, and must have exactly their length.</param>
    /// <param name="stream">The stream to queue the work on, or null for the default stream.</param>
    /// <exception cref="ArgumentException">A length is wrong, a buffer is null, or the devices differ.</exception>
    /// <exception cref="ObjectDisposedException">The plan, a buffer or the stream was disposed.</exception>
    public void Run(
        DeviceBuffer<TPixel> images,
        DeviceBuffer<ImageShift> shifts,
        DeviceBuffer<TReal> destination,
        DeviceStream? stream = null)
    {
        long count = CountImages(
            Require.NotNull(images, nameof(images)).Length, Require.NotNull(destination, nameof(destination)).Length);
        Require.Length(Require.NotNull(shifts, nameof(shifts)).Length, count, nameof(shifts));
        using NativeHandle.Lease constants = Pipeline.Constants.Handle.Borrow();
        Pipeline.Plan.Run(
            new PlanCall { constants = constants.Value }, stream, images.Handle, shifts.Handle, destination.Handle);
    }
}
