namespace WarpFft.Tests.Kernels;

/// <summary>
/// On a real GPU, neither a call nor a free waits for unrelated work. Each test has a process of its own, because it
/// blocks or captures a stream, which would disturb other tests.
/// </summary>
public unsafe class ConcurrencyTests
{
    private const int GlobalCaptureMode = 0;

    /// <summary>How long a call may take before the test concludes that it waits for the blocked stream.</summary>
    private static readonly TimeSpan s_deadlockTimeout = TimeSpan.FromSeconds(15);

    [Fact]
    public void APlanRunsOnOneStreamWhileItsWorkOnAnotherIsBlocked() => RunOnGpu(gpu =>
    {
        using DeviceStream blocked = gpu.CreateStream();
        using DeviceStream free = gpu.CreateStream();
        Assert.All(Operation.Kinds, kind =>
        {
            using var operation = new Operation(kind, 4, options => options.Device = gpu);
            (Action enqueueBlocked, _) = operation.Prepare(blocked);
            (Action enqueueFree, DeviceBuffer<double> output) = operation.Prepare(free);
            enqueueBlocked();
            enqueueFree();
            gpu.Synchronize();
            output.Fill(double.NaN);
            gpu.Synchronize();

            AssertEndsWhileBlocked(gpu, blocked.Handle, () =>
            {
                enqueueBlocked();
                enqueueFree();
                free.Synchronize();
            });
            output.CopyTo(operation.Output);
            operation.Verify(operation.Output);
        });
    });

    [Fact]
    public void ABufferIsFreedWhileAnotherLibrarysStreamIsBlocked() => RunOnGpu(gpu =>
    {
        using var other = new OtherLibrary();
        DeviceBuffer<byte> buffer = gpu.Allocate<byte>(1 << 26);
        buffer.Fill(1);
        AssertEndsWhileBlocked(gpu, other.CreateStream(), () =>
        {
            buffer.Dispose();
            WaitForFrees();
        });
    });

    [Theory]
    [InlineData("buffer")]
    [InlineData("buffer whose address was read")]
    [InlineData("pinned buffer")]
    [InlineData("plan")]
    public void FreeingLeavesAnotherLibrarysGraphCaptureValid(string kind) => RunOnGpu(gpu =>
    {
        using var other = new OtherLibrary();
        nint stream = other.CreateStream();
        nint memory = other.Allocate(1);
        IDisposable owner = CreateAndUse(gpu, kind);

        other.Call("cuStreamBeginCapture_v2", stream, GlobalCaptureMode);
        other.Call("cuMemsetD8Async", memory, 1, 1, stream);
        owner.Dispose();
        WaitForFrees();

        // The driver fails both calls if anything has invalidated the capture.
        other.Call("cuMemsetD8Async", memory, 2, 1, stream);
        nint graph;
        other.Call("cuStreamEndCapture", stream, (nint)(&graph));
        other.Call("cuGraphDestroy", graph);
    });

    private static void RunOnGpu(Action<Device> body)
    {
        Device gpu = Target.Gpu.GetDevice();
        ChildProcess.Run(() => body(gpu));
    }

    /// <summary>Clearing the cache also waits until everything that has been disposed is freed.</summary>
    private static void WaitForFrees() => Fft.ClearCache();

    private static IDisposable CreateAndUse(Device gpu, string kind)
    {
        switch (kind)
        {
            case "plan":
                var operation = new Operation(OperationKind.Convolution, 4, options => options.Device = gpu);
                operation.Run();
                return operation;

            case "pinned buffer":
                return gpu.AllocatePinned<byte>(1 << 20);

            default:
                DeviceBuffer<byte> buffer = gpu.Allocate<byte>(1 << 26);
                buffer.Fill(1);
                Assert.True(kind == "buffer" || buffer.Address != 0);
                return buffer;
        }
    }

    /// <summary>Makes a stream wait for a flag in pinned memory, which is set only after the work has ended.</summary>
    private static void AssertEndsWhileBlocked(Device gpu, nint stream, Action work)
    {
        using var other = new OtherLibrary();
        using PinnedBuffer<int> flag = gpu.AllocatePinned<int>(1);
        WaitForFrees();
        fixed (int* address = flag.Span)
        {
            other.Call("cuStreamWaitValue32_v2", stream, (nint)address, 1);
        }

        Task task = Task.Run(work);
        bool hasEnded = Task.WaitAny([task], s_deadlockTimeout) == 0;
        Volatile.Write(ref flag.Span[0], 1);
        task.GetAwaiter().GetResult();
        gpu.Synchronize();
        Assert.True(hasEnded, "The work waited for the blocked stream.");
    }
}
