using System.Runtime.CompilerServices;

namespace WarpFft.Tests.Host;

/// <summary>Plans share kernels, and the library leaves the rest of its process undisturbed.</summary>
public class SharingTests
{
    private const int Mebibyte = 1 << 20;

    [Fact]
    public void ASecondEqualPlanLoadsNoModule() => MockDriver.Run(mock => Assert.All(Operation.Kinds, kind =>
    {
        Fft.ClearCache();
        long before = mock["modules"];
        using var first = new Operation(kind, 2, options => options.Device = Device.Gpu(0));
        first.Run();
        long loaded = mock["modules"];
        using var second = new Operation(kind, 2, options => options.Device = Device.Gpu(0));
        second.Run();
        Assert.True(loaded > before);
        Assert.Equal(loaded, mock["modules"]);
    }));

    [Theory]
    [InlineData(64)]
    [InlineData(1009)]
    [InlineData(1 << 15)]
    public void APlanThatDiffersOnlyInNormLoadsNoModule(int length) => MockDriver.Run(mock =>
    {
        Complex[] ones = [.. Enumerable.Repeat(Complex.One, length)];
        var bins = new Complex[length];
        long ModulesAfter(FftNorm norm, double expectedDc)
        {
            using var plan = FftPlan.ForComplex(length, 1, new FftOptions { Device = Device.Gpu(0), Norm = norm });
            plan.Forward(ones, bins);
            Assert.Equal(expectedDc, bins[0].Real, 1e-9);
            return mock["modules"];
        }

        long loaded = ModulesAfter(FftNorm.Backward, length);
        Assert.True(loaded > 0);
        Assert.Equal(loaded, ModulesAfter(FftNorm.Ortho, Math.Sqrt(length)));
        Assert.Equal(loaded, ModulesAfter(FftNorm.Forward, 1));
    });

    [Theory]
    [InlineData(true)]
    [InlineData(false)]
    public void FreeingABufferOrAPlanDoesNotSynchronizeTheContext(bool isDisposed) => MockDriver.Run(mock =>
    {
        Device gpu = Device.Gpu(0);
        using DeviceStream stream = gpu.CreateStream();
        Fft.CacheBudget = 0;
        long waits = QueueWorkAndRelease(mock, stream, isDisposed);
        GC.Collect();
        GC.WaitForPendingFinalizers();
        stream.Synchronize();
        Assert.Equal(waits, mock["context waits"]);
    });

    [Fact]
    public void FreeingABufferWhoseAddressWasReadWaitsForTheContext() => MockDriver.Run(mock =>
    {
        DeviceBuffer<int> buffer = Device.Gpu(0).Allocate<int>(4);
        Assert.NotEqual(0, buffer.Address);
        long waits = mock["context waits"];
        buffer.Dispose();
        Fft.ClearCache();
        Assert.True(mock["context waits"] > waits);
    });

    [Fact]
    public void APlanFreesTheScratchOfAStreamThatWasDisposed() => MockDriver.Run(mock =>
    {
        const int Length = 1 << 15;
        Device gpu = Device.Gpu(0);
        using var plan = FftPlan.ForComplex(Length, 1, new FftOptions { Device = gpu });
        using DeviceBuffer<Complex> buffer = gpu.Allocate<Complex>(Length);
        long BytesAfterACall(DeviceStream stream)
        {
            plan.Forward(buffer, buffer, stream);
            gpu.Synchronize();
            return mock["bytes"];
        }

        long before = BytesAfterACall(gpu.DefaultStream);
        using (DeviceStream stream = gpu.CreateStream())
        {
            Assert.True(BytesAfterACall(stream) > before);
        }

        gpu.Synchronize();
        Assert.Equal(before, BytesAfterACall(gpu.DefaultStream));
    });

    /// <summary>
    /// The loop allocates almost no managed memory, so only reported memory pressure can start a collection.
    /// </summary>
    [Theory]
    [InlineData("buffer")]
    [InlineData("pinned buffer")]
    [InlineData("plan")]
    public void UndisposedObjectsStartAGarbageCollection(string kind) => MockDriver.Run(_ =>
    {
        Device gpu = Device.Gpu(0);
        int collections = GC.CollectionCount(2);
        for (int round = 0; round < 100 && GC.CollectionCount(2) == collections; round++)
        {
            Abandon(kind, gpu, round);
        }

        Assert.True(GC.CollectionCount(2) > collections);
        GC.Collect();
        GC.WaitForPendingFinalizers();
    });

    [Fact]
    public void ASmallCpuCallEndsWhileALargeOneIsRunning() => ChildProcess.Run(() =>
    {
        // Each frame is padded to a long prime length, so the large call would take minutes on any machine.
        var options =
            new SpectralOptions { Device = Device.Cpu, Channels = 256, Segment = 16, TransformLength = 65_537 };
        double[] signal = Fingerprint.Noise(options.Channels * 100_000, 1);
        using var source = new CancellationTokenSource();
        using var hasStarted = new ManualResetEventSlim();
        Task large = Signal.WelchAsync(signal, options, new Reporter(_ => hasStarted.Set()), source.Token);
        hasStarted.Wait(TestContext.Current.CancellationToken);

        // These are large enough to ask for more threads than the caller's.
        using var plan = FftPlan.ForComplex(1024, 256, new FftOptions { Device = Device.Cpu });
        new Batch(1024, 256).Run(plan);
        using var convolution = new Operation(OperationKind.Convolution, 1000, each => each.Device = Device.Cpu);
        convolution.Run();

        Assert.False(large.IsCompleted);
        source.Cancel();
        Assert.ThrowsAny<OperationCanceledException>(large.GetAwaiter().GetResult);
    });

    /// <summary>Returns the number of context synchronizations just before the objects are released.</summary>
    [MethodImpl(MethodImplOptions.NoInlining)]
    private static long QueueWorkAndRelease(MockDriver mock, DeviceStream stream, bool isDisposed)
    {
        const int Length = 1 << 15;
        var plan = FftPlan.ForComplex(Length, 1, new FftOptions { Device = stream.Device });
        DeviceBuffer<Complex> buffer = stream.Device.Allocate<Complex>(Length);
        PinnedBuffer<Complex> pinned = stream.Device.AllocatePinned<Complex>(Length);
        buffer.CopyFrom(pinned, 0, stream);
        plan.Forward(buffer, buffer, stream);
        long waits = mock["context waits"];
        Array.ForEach<IDisposable>(isDisposed ? [plan, buffer, pinned] : [], owner => owner.Dispose());
        return waits;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Abandon(string kind, Device gpu, int round) => GC.KeepAlive(kind switch
    {
        "buffer" => gpu.Allocate<byte>(4 * Mebibyte),
        "pinned buffer" => gpu.AllocatePinned<byte>(4 * Mebibyte),
        _ => FftPlan.ForComplex(100_000 + round, 1, new FftOptions { Device = Device.Cpu }),
    });
}
