namespace WarpFft.Tests.Host;

/// <summary>
/// After each fault of the mock driver: a typed exception or the right answer, the input intact, and nothing leaked.
/// </summary>
public class FaultTests
{
    /// <summary>With one thread and a prime length, Auto wants a GPU even for a few rows.</summary>
    private const int Prime = 4099;

    [Theory]
    [InlineData("gpus", 0, "sees no GPU")]
    [InlineData("version", 9020, "supports CUDA 9.2. Install one for CUDA 10.0 or later")]
    [InlineData("capability", 35, "Compute capability 5.0 or later is needed")]
    public void WithNoFitGpuAutoUsesTheCpuAndANamedGpuSaysWhy(string setting, int value, string cause) =>
        MockDriver.Run(mock =>
        {
            mock[setting] = value;
            ShowsTheCause<DeviceUnavailableException>(cause);
        });

    [Theory]
    [InlineData("init", "did not start: CUDA_ERROR_UNKNOWN")]
    [InlineData("context", "cannot be used. cuDevicePrimaryCtxRetain failed with CUDA_ERROR_UNKNOWN")]
    public void AFailedStartIsTheSame(string calls, string cause) => MockDriver.Run(mock =>
    {
        mock.Fail(calls, Fault.Unknown);
        ShowsTheCause<DeviceUnavailableException>(cause);
    });

    [Fact]
    public void AFailedCompileIsTheSame() => MockDriver.Run(mock =>
    {
        long objects = Start(mock);
        mock.Fail("compile", Fault.InvalidPtx);
        ShowsTheCause<DriverException>("CUDA_ERROR_INVALID_PTX");
        Assert.Equal(objects, mock["objects"]);
    });

    [Fact]
    public void AGpuNewerThanAnyWeKnowWorks() => MockDriver.Run(mock =>
    {
        mock["capability"] = 990;
        mock["version"] = 99_000;
        using var plan = FftPlan.ForComplex(100, 3, Options(isAuto: false));
        new Batch(100, 3).Run(plan);
    });

    [Fact]
    public void AStartThatRunsOutOfMemoryAtEachStepLeavesNothingAndCanBeTriedAgain() => MockDriver.Run(mock =>
    {
        int spared = 0;
        for (; ; spared++)
        {
            mock.Fail("allocate", Fault.OutOfMemory, spared);
            if (Record.Exception(Device.Gpu(0).Synchronize) is not Exception failure)
            {
                break;
            }

            Assert.Contains("Out of GPU memory", Assert.IsType<DeviceUnavailableException>(failure).Message);
            Assert.Equal(0, mock["objects"]);
        }

        Assert.True(spared > 3);
    });

    [Theory]
    [InlineData(true, int.MaxValue)]
    [InlineData(false, int.MaxValue)]
    [InlineData(false, 1)]
    public void EachAllocationFailsInTurn(bool isAuto, int failures) => MockDriver.Run(mock =>
    {
        // This length takes several kernels, with tables and scratch.
        var batch = new Batch(Prime, 24);
        Sweep(mock, "allocate", Fault.OutOfMemory, failures, () =>
        {
            Exception? failure = Record.Exception(() =>
            {
                using var plan = FftPlan.ForComplex(Prime, 4096, Options(isAuto));
                batch.Run(plan);
                if (!isAuto)
                {
                    using DeviceBuffer<Complex> buffer = plan.Device.Allocate<Complex>(1 << 18);
                    using PinnedBuffer<Complex> pinned = plan.Device.AllocatePinned<Complex>(1);
                    Fft.ClearCache();
                    buffer.CopyFrom(new Complex[1 << 18]);
                }
            });
            Expect<DeviceOutOfMemoryException>(failure, !isAuto && failures > 1 && mock["injected"] > 0);
            batch.VerifyInput();
        });
    });

    [Theory]
    [InlineData(true, "copy")]
    [InlineData(true, "wait")]
    [InlineData(false, "copy")]
    [InlineData(false, "launch")]
    public void TheDeviceIsLostAtEachStepOfATransfer(bool isAuto, string calls) => MockDriver.Run(mock =>
    {
        var batch = new Batch(67, 3000);
        FftPlan<Complex, Complex> plan = null!;
        void Prepare() => plan = FftPlan.ForComplex(67, 1 << 20, Options(isAuto, threads: isAuto ? 1 : null));
        Sweep(mock, calls, Fault.LostDevice, 1, prepare: Prepare, attempt: () =>
        {
            Exception? failure = Record.Exception(() => batch.Run(plan));
            bool isLost = mock["injected"] > 0;
            Expect<DriverException>(failure, !isAuto && isLost);
            Assert.Equal(
                isAuto && isLost,
                plan.Device == Device.Cpu && plan.Reason.Contains("ILLEGAL_ADDRESS", StringComparison.Ordinal));
            batch.VerifyInput();
            if (!isLost)
            {
                mock.Fail("", Fault.None);
            }

            using DeviceBuffer<byte> buffer = Device.Auto.Allocate<byte>(1);
            Assert.Equal(isLost, buffer.Device == Device.Cpu);
            plan.Dispose();
            return isLost;
        });
    });

    [Fact]
    public void InPlaceAutoGivesTheRightAnswerOrSaysThatTheDataHasChanged() => MockDriver.Run(mock =>
    {
        var batch = new Batch(67, 3000);
        FftPlan<Complex, Complex> plan = null!;
        HashSet<bool> outcomes = [];
        Sweep(
            mock,
            "copy",
            Fault.LostDevice,
            1,
            prepare: () => plan = FftPlan.ForComplex(67, 1 << 20, Options(isAuto: true)),
            attempt: () =>
            {
                batch.Input.CopyTo(batch.Output, 0);
                Exception? failure = Record.Exception(() => plan.Forward(batch.Output, batch.Output));
                plan.Dispose();
                if (failure is null)
                {
                    batch.Verify();
                }
                else
                {
                    Assert.Contains(
                        "a part of its data has been transformed", Assert.IsType<DriverException>(failure).Message);
                }

                outcomes.UnionWith(mock["injected"] > 0 ? [failure is null] : []);
                return mock["injected"] > 0;
            });
        Assert.Equal(2, outcomes.Count);
    });

    [Fact]
    public void AfterAKernelFaultDisposalIsQuietAndTheCpuWorks() => MockDriver.Run(mock =>
    {
        var batch = new Batch(64, 4);
        using (var plan = FftPlan.ForComplex(64, 4, Options(isAuto: false)))
        using (DeviceBuffer<Complex> data = plan.Device.Allocate<Complex>(256))
        using (plan.Device.AllocatePinned<Complex>(256))
        {
            plan.Forward(data, data);
            mock.Fail("wait", Fault.LostDevice);
            Assert.Contains(
                "the CPU still works", Assert.Throws<DriverException>(() => data.CopyTo(batch.Output)).Message);
        }

        Fft.ForwardRows(batch.Input, 64, batch.Output);
        batch.Verify();
    });

    private static FftOptions Options(bool isAuto, int? threads = 1) =>
        new() { Device = isAuto ? Device.Auto : Device.Gpu(0), MaxThreads = threads };

    /// <summary>Gives the count of the objects that a started GPU keeps.</summary>
    private static long Start(MockDriver mock)
    {
        Device.Gpu(0).Synchronize();
        return mock["objects"];
    }

    private static void Expect<T>(Exception? failure, bool isExpected)
    {
        if (isExpected)
        {
            Assert.IsType<T>(failure);
        }
        else
        {
            Assert.Null(failure);
        }
    }

    private static void ShowsTheCause<T>(string cause)
        where T : WarpFftException
    {
        using var plan = FftPlan.ForComplex(Prime, 256, Options(isAuto: true));
        Assert.Contains(cause, plan.Reason);
        new Batch(Prime, 256).Run(plan);
        Assert.Same(Device.Cpu, plan.Device);
        Assert.Contains(cause, plan.Reason);
        Assert.Contains(cause, Assert.Throws<T>(() => FftPlan.ForComplex(8, 1, Options(isAuto: false))).Message);
    }

    private static void Sweep(MockDriver mock, string calls, Fault fault, int failures, Action attempt) =>
        Sweep(mock, calls, fault, failures, () => { }, () =>
        {
            attempt();
            return mock["injected"] > 0;
        });

    /// <summary>Moves the fault one call later each time, until an attempt says that it never met it.</summary>
    private static void Sweep(
        MockDriver mock, string calls, Fault fault, int failures, Action prepare, Func<bool> attempt)
    {
        long objects = Start(mock);
        int spared = 0;
        for (bool wasMet = true; wasMet; spared++)
        {
            prepare();
            mock.Fail(calls, fault, spared, failures);
            wasMet = attempt();
            mock.Fail("", Fault.None);
            Fft.ClearCache();
            Assert.Equal((objects, 0), (mock["objects"], mock["bytes"]));
        }

        Assert.True(spared > 3, $"Only {spared - 1} calls could be failed.");
    }
}
