namespace WarpFft.Tests;

/// <summary>How <see cref="Device.Auto"/> chooses between the CPU and a GPU.</summary>
[Trait("Slow", "yes")]
public class AutoTests
{
    [Fact]
    public void ASmallTransformStaysOnTheCpu()
    {
        using var plan = FftPlan.ForDouble(4096);
        Assert.Same(Device.Cpu, plan.Device);
        Assert.Contains("too small", plan.Reason);
        Assert.StartsWith("r2c:f64:4096@1 on the CPU", plan.ToString());
    }

    [Fact]
    public void ALargeBatchUsesAGpuIfThereIsOne()
    {
        using var plan = FftPlan.ForSingle(4099, 8192, new FftOptions { MaxThreads = 1 });
        Assert.Same(Device.Gpus.Count > 0 ? Device.Gpus[0] : Device.Cpu, plan.Device);
        Assert.Contains(Device.Gpus.Count > 0 ? "through a GPU" : "No GPU is available", plan.Reason);
    }

    [Fact]
    public void ASmallTransformNeverStartsTheDriverHoweverOftenItRuns() => MockDriver.Run(mock =>
    {
        using var plan = FftPlan.ForComplex(1009, 16);
        Complex[] input = Batch.Noise(1009 * 16);
        Complex[] output = new Complex[input.Length];
        for (int call = 0; call < 3000; call++)
        {
            plan.Forward(input, output);
            Fft.ForwardRows(input, 1009, output);
        }

        Assert.Equal(0, mock["init"]);
    });

    [Fact]
    public void RepeatedOneCallTransformsStartTheDriverOnceTheSavingCoversItsStartUp() => MockDriver.Run(mock =>
    {
        var batch = new Batch(4099, 256);
        int calls = 0;
        mock["gpus"] = 0;
        for (; mock["init"] == 0 && calls < 1000; calls++)
        {
            Fft.ForwardRows(batch.Input, 4099, batch.Output, new FftOptions { MaxThreads = 1 });
        }

        Assert.InRange(calls, 2, 999);
        batch.Verify();
    });

    [Theory]
    [InlineData("signal")]
    [InlineData("wavelet")]
    [InlineData("solve")]
    public void RepeatedOneCallFunctionsOfAnyKindStartTheDriverToo(string kind) => MockDriver.Run(mock =>
    {
        double[] values = Fingerprint.Noise(1 << 20, 1);
        var spectral = new SpectralOptions { MaxThreads = 1, Segment = 4099 };
        var wavelet = new WaveletOptions { MaxThreads = 1 };
        var linear = new LinearOptions { MaxThreads = 1 };
        Action call = kind switch
        {
            "signal" => () => Signal.Welch(values, spectral),
            "wavelet" => () => Wavelet.Denoise(values, "db20", null, wavelet),
            _ => () => Linear.Solve(values, values.AsSpan(0, values.Length / 32), 32, 1, linear),
        };
        int calls = 0;
        mock["gpus"] = 0;
        for (; mock["init"] == 0 && calls < 1000; calls++)
        {
            call();
        }

        Assert.InRange(calls, 2, 999);
    });

    [Fact]
    public void RepeatedOneCallSolvesMoveToTheGpu() => MockDriver.Run(mock =>
    {
        const int Order = 32;
        const int Systems = 256;
        double[] identity = [.. Enumerable.Range(0, Order * Order).Select(n => n % (Order + 1) == 0 ? 1.0 : 0)];
        double[] identities = [.. Enumerable.Repeat(identity, Systems).SelectMany(matrix => matrix)];
        double[] sides = Fingerprint.Noise(Systems * Order, 1);
        int calls = 0;
        for (; mock["launch"] == 0 && calls < 10_000; calls++)
        {
            Assert.Equal(sides, Linear.Solve(identities, sides, Order, 1, new() { MaxThreads = 1 }).Values);
        }

        Assert.InRange(calls, 2, 9999);
    });

    [Fact]
    public void AStreamingObjectStaysOnTheCpuHoweverOftenItRuns() => MockDriver.Run(mock =>
    {
        var options = new SpectralOptions { MaxThreads = 1, ExpectedCalls = 1, Segment = 4099 };
        double[] block = Fingerprint.Noise(1 << 20, 1);
        using var welch = StreamingPlan.ForDouble.Welch(options, new StreamingOptions { BlockLength = block.Length });
        mock["gpus"] = 0;

        // The stream gets as many blocks as it takes the same work, in one call, to start the driver.
        for (int calls = 0; mock["init"] == 0 && calls < 1000; calls++)
        {
            welch.Write(block);
            welch.Write(block);
            Assert.Equal((Device.Cpu, 0), (welch.Device, mock["init"]));
            Signal.Welch(block, options);
        }

        Assert.NotEqual(0, mock["init"]);
    });

    [Fact]
    public void AStreamingObjectStaysOnTheGpuHoweverSmallABlockIs() => MockDriver.Run(mock =>
    {
        var options = new SpectralOptions { MaxThreads = 1, Segment = 67, Overlap = 66, Channels = 16 };
        using var welch = StreamingPlan.ForDouble.Welch(options, new StreamingOptions { BlockLength = 1 << 16 });
        Assert.True(welch.Device.IsGpu);
        Assert.Contains("through a GPU", welch.Reason);
        Assert.NotEmpty(welch.Recipe);
        for (int block = 0; block < 20; block++)
        {
            long launches = mock["launch"];
            welch.Write(new double[options.Channels * (block == 0 ? 67 : 1)]);
            Assert.True(welch.Device.IsGpu && mock["launch"] > launches);
        }
    });

    [Theory]
    [InlineData(2, true)]
    [InlineData(256, false)]
    public void AGpuWithSlowDoublePrecisionIsChosenForFloatsOnly(int slowdown, bool usesGpuForDoubles) =>
        MockDriver.Run(mock =>
        {
            mock["double ratio"] = slowdown;
            var options = new FftOptions { MaxThreads = 1 };
            using var doubles = FftPlan.ForComplex(4099, 1024, options);
            using var floats = FftPlan.ForComplexF(4099, 1024, options);
            Assert.Equal((usesGpuForDoubles, true), (doubles.Device.IsGpu, floats.Device.IsGpu));
        });

    [Fact]
    public void APlanThatExpectsOneCallDoesNotPayForGpuStartUp() => MockDriver.Run(mock =>
    {
        using var once = FftPlan.ForComplex(4099, 256, new FftOptions { MaxThreads = 1, ExpectedCalls = 1 });
        Assert.Equal((Device.Cpu, 0), (once.Device, mock["init"]));
        Assert.Contains("does not yet repay", once.Reason);
        using var often = FftPlan.ForComplex(4099, 256, new FftOptions { MaxThreads = 1 });
        Assert.True(often.Device.IsGpu);
    });

    [Fact]
    public void TheDeviceIsChosenForEachCallByItsSize() => MockDriver.Run(mock =>
    {
        using var plan = FftPlan.ForComplex(67, 1 << 20, new FftOptions { MaxThreads = 1 });
        Assert.True(plan.Device.IsGpu);
        new Batch(67, 1).Run(plan);
        Assert.Equal((Device.Cpu, 0), (plan.Device, mock["launch"]));
        new Batch(67, 2000).Run(plan);
        Assert.True(plan.Device.IsGpu && mock["launch"] > 0);
    });

    [Theory]
    [InlineData(" GPU:1 ", "gpu:1", 64, 1)]
    [InlineData("gpu", "gpu:0", 64, 1)]
    [InlineData("cpu", "cpu", 4099, 256)]
    public void TheEnvironmentVariableOverridesAutoButNotANamedDevice(
        string value, string device, int length, int rows) =>
        MockDriver.Run(
            mock =>
            {
                mock["gpus"] = 2;
                using var plan = FftPlan.ForComplex(length, rows, new FftOptions { MaxThreads = 1 });
                using DeviceBuffer<byte> buffer = Device.Auto.Allocate<byte>(1);
                new Batch(length, rows).Run(plan);
                Assert.Equal(
                    (device, device, device == "cpu"), ($"{plan.Device}", $"{buffer.Device}", mock["init"] == 0));
                Assert.Contains("WARPFFT_DEVICE", plan.Reason);
                using var named = FftPlan.ForComplex(8, 1, new FftOptions { Device = Device.Gpu(0) });
                Assert.Same(Device.Gpu(0), named.Device);
            },
            value);

    [Theory]
    [InlineData("cuda", "WARPFFT_DEVICE must be auto, cpu, gpu or gpu:N, but is \"cuda\"")]
    [InlineData("gpu:3", "GPU 3 is not available")]
    public void AnInvalidDeviceInTheEnvironmentIsReported(string value, string message) => MockDriver.Run(
        _ => Assert.Contains(
            message, Assert.Throws<DeviceUnavailableException>(() => Fft.Forward(new Complex[4])).Message),
        value);

    [Theory]
    [InlineData(64)]
    [InlineData(67)]
    public void AnAutoPlanAcceptsBuffersAllocatedOnAuto(int length)
    {
        using var fixture = Fixture.Create(Kind.Real64, length, 3, new FftOptions());
        double[] input = Kind.Real64.Noise(3 * length);
        double[] bins = fixture.Forward(input, MemoryKind.DeviceBuffers);
        double error = new Oracle(length).Error(Kind.Real64, isInverse: false, input, bins);
        Assert.InRange(error, 0, Target.Cpu.ErrorBound(Kind.Real64, length));
    }
}
