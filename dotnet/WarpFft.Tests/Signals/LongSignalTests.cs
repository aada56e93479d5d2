namespace WarpFft.Tests.Signals;

/// <summary>
/// Signals that take many tiles, chunks and threads. The reference is the single-threaded CPU result, which
/// <see cref="SciPyTests"/> checks against SciPy.
/// </summary>
[Trait("Slow", "yes")]
public class LongSignalTests
{
    private const int Mebibyte = 1 << 20;

    private static readonly SciPyCase[] s_cases =
    [
        new("welch", 300_000) { Segment = 128, Overlap = 96, Channels = 2 },
        new("welch", 3001) { Segment = 32, Channels = 100 },
        new("welch", 300_000) { Segment = 20_000, Detrend = true },
        new("power", 150_001) { Segment = 50, Channels = 2, Complex = true },
        new("stft", 200_005) { Segment = 10, Overlap = 1, Channels = 2 },
        new("istft", 150_000) { Segment = 31, Overlap = 20, Channels = 2 },
        new("istft", 500) { Segment = 32, Channels = 300 },
        new("csd", 200_001) { Segment = 64, Channels = 2 },
        new("coherence", 200_000) { Segment = 48 },
        new("convolve", 400_001) { Filter = [101], Mode = "same", Channels = 2 },
        new("correlate", 200_000) { Filter = [3000], Complex = true },
        new("convolve", 256) { Filter = [256], Mode = "circular", Channels = 1000, Complex = true },
        new("resample", 1000) { Transform = 441, Channels = 300 },
    ];

    [Theory]
    [MemberData(nameof(TestDevices.Gpus), MemberType = typeof(TestDevices))]
    public void ASmallMemoryBudgetDoesNotChangeTheResult(TestDevice testDevice) => testDevice.Run(gpu =>
        Parallel.ForEach(
            s_cases, testCase =>
                Compare(testCase, new CaseRunner(testCase, isDouble: true, gpu) { MemoryBudget = 2 * Mebibyte })));

    [Theory]
    [InlineData(true)]
    [InlineData(false)]
    public void SignalsOfManyTilesOnAGpuMatchTheCpu(bool usesBuffers)
    {
        Device gpu = Target.Gpu.GetDevice();
        SciPyCase[] cases =
        [
            new("welch", 6_000_000) { Segment = 512, Overlap = 496 },
            new("coherence", 6_000_001) { Segment = 256, Overlap = 192, Channels = 2 },
            new("istft", 5_000_000) { Segment = 256, Overlap = 192 },
            new("istft", 12_000) { Segment = 4608, Overlap = 4607 },
            new("convolve", 20_000_000) { Filter = [20_000] },
            new("power", 5_000_000) { Segment = 65536, Overlap = 49152, Detrend = true },
        ];
        Parallel.ForEach(
            cases,
            testCase => Compare(testCase, new CaseRunner(testCase, isDouble: true, gpu) { UsesBuffers = usesBuffers }));
    }

    [Fact]
    public void CpuResultsAreBitIdenticalForAnyThreadCount() => Assert.All(s_cases, testCase => Assert.True(
        new CaseRunner(testCase, isDouble: false, Device.Cpu) { MaxThreads = 1 }.Run().Values.AsSpan()
            .SequenceEqual(new CaseRunner(testCase, isDouble: false, Device.Cpu).Run().Values)));

    [Theory]
    [MemberData(nameof(Targets.Devices), MemberType = typeof(Targets))]
    public void WelchOfMillionsOfFramesKeepsSinglePrecision(Target target)
    {
        var testCase = new SciPyCase("welch", 4_000_000) { Segment = 8, Overlap = 7 };
        double[] exact = new CaseRunner(testCase, isDouble: true, Device.Cpu).Run().Values;
        Assert.InRange(
            Fixture.Distance(exact, new CaseRunner(testCase, isDouble: false, target.GetDevice()).Run().Values),
            0,
            1e-6);
    }

    [Theory]
    [MemberData(nameof(Targets.Devices), MemberType = typeof(Targets))]
    public void WelchCachesNoMoreMemoryForTenTimesTheSignal(Target target)
    {
        var options = new SpectralOptions
        {
            Device = target.GetDevice(),
            Segment = 128,
            MaxThreads = 1,
            MemoryBudget = 2 * Mebibyte,
        };
        ChildProcess.Run(() =>
        {
            long CacheBytesAfter(int length)
            {
                Assert.Equal(65, Signal.Welch(new float[length], options).Values.Length);
                return Fft.CacheBytes;
            }

            Assert.Equal(CacheBytesAfter(Mebibyte), CacheBytesAfter(10 * Mebibyte));
            Assert.InRange(Fft.CacheBytes, 1, 2 * Mebibyte);
        });
    }

    [Fact]
    public void TheBudgetBoundsTheGpusMemory() => MockDriver.Run(mock =>
    {
        using var plan = SignalPlan.ForSingle.Welch(
            Mebibyte, new SpectralOptions { Device = Device.Gpu(0), Segment = 16, MemoryBudget = 2 * Mebibyte });
        long tables = mock["bytes"];
        plan.Run(new float[Mebibyte], new float[9]);
        Assert.InRange(mock["device peak"] - tables, 1, 2 * Mebibyte);
    });

    [Theory]
    [InlineData("allocate", Fault.OutOfMemory)]
    [InlineData("launch", Fault.LostDevice)]
    public void AutoGivesTheRightAnswerWhicheverDriverCallFails(string category, Fault fault) => MockDriver.Run(mock =>
    {
        // With one CPU thread, a prime segment length and unlimited expected calls, Auto chooses a GPU.
        var options = new SpectralOptions { Segment = 67, Overlap = 66, MaxThreads = 1, ExpectedCalls = int.MaxValue };
        double[] signal = Fingerprint.Noise(3000, 1);
        double[] expected =
            Signal.Welch(signal, new SpectralOptions { Segment = 67, Overlap = 66, Device = Device.Cpu }).Values;
        Device.Gpu(0).Synchronize();
        int skipped = 0;
        for (bool wasInjected = true; wasInjected; skipped++)
        {
            mock.Fail(category, fault, skipped);
            using (SpectralPlan<double, double> plan = SignalPlan.ForDouble.Welch(signal.Length, options))
            {
                double[] powers = new double[expected.Length];
                plan.Run(signal, powers);
                wasInjected = mock["injected"] > 0;
                Assert.InRange(Fixture.Distance(expected, powers), 0, 1e-13);
                Assert.Equal(wasInjected, plan.Device == Device.Cpu);
            }

            mock.Fail("", Fault.None);
            Fft.ClearCache();
            Assert.Equal(0, mock["bytes"]);
        }

        Assert.True(skipped > 2);
    });

    private static void Compare(SciPyCase testCase, CaseRunner runner)
    {
        double distance = Fixture.Distance(
            new CaseRunner(testCase, isDouble: true, Device.Cpu) { MaxThreads = 1 }.Run().Values, runner.Run().Values);
        Assert.True(
            distance < 1e-13,
            $"{testCase.Operation} of {testCase.Channels} x {testCase.Length} is off by {distance:G3}.");
    }
}
