using WarpFft.Interop;

namespace WarpFft;

/// <summary>
/// Runs one pipeline to start an estimate and another to improve it in place, on buffers that stay on one device.
/// </summary>
internal sealed class RichardsonLucyPlan<TPixel, TReal>(
    Pipeline start, Pipeline step, ImageShape shape, int iterations, bool canUseCpu)
    : ImagePlan<TPixel, TReal>(step, shape, ImageShape.Of(shape.GetDimensions(), nameof(shape)))
    where TPixel : unmanaged
    where TReal : unmanaged
{
    /// <summary>Images in host memory go to the device in groups of up to this many pixels, or one at a time.</summary>
    private const int MaxGroupPixels = 1 << 23;

    private protected override void RunOnHost(PlanCall call, ReadOnlySpan<TPixel> images, Span<TReal> destination)
    {
        Device device = Device;
        try
        {
            RunInGroups(device, call, images, destination);
        }
        catch (Exception failure) when (failure is DeviceOutOfMemoryException or DeviceUnavailableException
            && canUseCpu && device.IsGpu)
        {
            RunInGroups(Device.Cpu, call, images, destination);
        }
    }

    private protected override void RunOnBuffers(
        PlanCall call, DeviceBuffer<TPixel> images, DeviceBuffer<TReal> destination, DeviceStream? stream)
    {
        // A pipeline may run in place, but every iteration reads the images.
        if (images.HasSameAddress(destination))
        {
            throw new ArgumentException("The destination must not overlap the images.", nameof(destination));
        }

        Iterate(call, images, destination, stream, afterIteration: null);
    }

    private protected override async Task RunWhileBorrowed(Func<Task> run)
    {
        using NativeHandle.Lease plan = start.Plan.Borrow();
        using NativeHandle.Lease constants = start.Constants.Handle.Borrow();
        await run().ConfigureAwait(false);
    }

    private protected override void DisposePipelines()
    {
        start.Dispose();
        base.DisposePipelines();
    }

    private void RunInGroups(Device device, PlanCall call, ReadOnlySpan<TPixel> images, Span<TReal> destination)
    {
        int count = destination.Length / OutputLength;
        int maxGroup = (int)Math.Max(1, MaxGroupPixels / Shape.Distance);
        for (int first = 0; first < count; first += maxGroup)
        {
            int group = Math.Min(maxGroup, count - first);
            ReadOnlySpan<TPixel> rest = images.Slice((int)(first * Shape.Distance));
            using DeviceBuffer<TPixel> pixels = device.Allocate<TPixel>(Math.Min(rest.Length, group * Shape.Distance));
            using DeviceBuffer<TReal> estimates = device.Allocate<TReal>(group * OutputLength);
            pixels.CopyFrom(rest.Slice(0, (int)pixels.Length));

            // Waiting for each iteration keeps the progress true, and lets a cancellation take effect at once.
            int finishedImages = first;
            void Report(int finishedIterations)
            {
                device.Synchronize();
                double share = (double)finishedIterations / iterations;
                AsyncCall.ReportOrCancel(call.progress, (finishedImages + (group * share)) / count);
            }

            Iterate(call, pixels, estimates, stream: null, call.progress == IntPtr.Zero ? null : Report);
            estimates.CopyTo(destination.Slice(first * OutputLength, group * OutputLength));
        }
    }

    private void Iterate(
        PlanCall call,
        DeviceBuffer<TPixel> images,
        DeviceBuffer<TReal> estimates,
        DeviceStream? stream,
        Action<int>? afterIteration)
    {
        using DeviceBuffer<TReal> levels = images.Device.Allocate<TReal>(estimates.Length / OutputLength);
        using NativeHandle.Lease constants = start.Constants.Handle.Borrow();
        start.Plan.Run(
            new PlanCall { constants = constants.Value }, stream, images.Handle, levels.Handle, estimates.Handle);
        call.progress = IntPtr.Zero;
        for (int iteration = 1; iteration <= iterations; iteration++)
        {
            Pipeline.Plan.Run(call, stream, images.Handle, levels.Handle, estimates.Handle, estimates.Handle);
            afterIteration?.Invoke(iteration);
        }
    }
}
