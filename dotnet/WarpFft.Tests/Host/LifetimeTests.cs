using System.Diagnostics;
using System.Globalization;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace WarpFft.Tests.Host;

/// <summary>
/// Memory comes back, however objects are used and dropped. They run alone, since they count a whole GPU's.
/// </summary>
[CollectionDefinition(nameof(LifetimeTests), DisableParallelization = true)]
[Collection(nameof(LifetimeTests))]
public partial class LifetimeTests
{
    private const int Mebibyte = 1 << 20;

    private static double Seconds =>
        double.Parse(Environment.GetEnvironmentVariable("WARPFFT_STRESS_SECONDS") ?? "3", CultureInfo.InvariantCulture);

    [Fact]
    public void ThirtyTwoThreadsOnTheCpu() => OwnProcess.Run(() => Stress(Device.Cpu, Seconds, 4 * Mebibyte));

    [Fact]
    public void ThirtyTwoThreadsOnAGpu()
    {
        Device gpu = Target.Gpu.GetDevice();

        // The heap is the driver's compiler's too. On the mock it is ours alone.
        OwnProcess.Run(() => Stress(gpu, Seconds, 16 * Mebibyte));
    }

    [Fact]
    public void ThirtyTwoThreadsOnTheMock() => MockDriver.Run(_ => Stress(Device.Gpu(0), 2, 4 * Mebibyte));

    [Fact]
    public void AThousandLengthsStayWithinTheCachesBudgetOnTheCpu() => OwnProcess.Run(() =>
    {
        var options = new FftOptions { Device = Device.Cpu };
        Fft.Forward(new Complex[20_000], options);
        Fft.ClearCache();
        long start = HeapBytes();
        EachLength(Enumerable.Range(10_000, 1000), options, 16 * Mebibyte, () => HeapBytes() - start - Mebibyte);
    });

    [Fact]
    public void AndOnAGpu() => MockDriver.Run(mock =>
    {
        var options = new FftOptions { Device = Device.Gpu(0) };
        Fft.CacheBudget = 0;
        Fft.Forward(new Complex[20_000], options);
        long staging = mock["bytes"];
        EachLength(
            Enumerable.Range(1, 30).Select(number => 512 * number), options, Mebibyte, () => mock["bytes"] - staging);
    });

    [Fact]
    public void BuffersThatWereNeverDisposedAndCachedPlansMakeRoom() => MockDriver.Run(mock =>
    {
        mock["memory"] = 8 * Mebibyte;
        for (int round = 0; round < 20; round++)
        {
            Abandon();
        }

        Fft.Forward(new Complex[65_536], new FftOptions { Device = Device.Gpu(0) });
        Assert.InRange(Fft.CacheBytes, Mebibyte, 8 * Mebibyte);
        Device.Gpu(0).Allocate<byte>(8 * Mebibyte).Dispose();
        Assert.Equal(0, Fft.CacheBytes);

        [MethodImpl(MethodImplOptions.NoInlining)]
        static void Abandon() => Device.Gpu(0).Allocate<byte>(3 * Mebibyte);
    });

    [Fact]
    public void QueuedWorkKeepsItsPlanAndBuffersInAnyOrderOfDisposal() => MockDriver.Run(_ =>
    {
        var batch = new Batch(8192, 2);
        foreach (bool isPlanFirst in (bool[])[true, false])
        {
            var plan = FftPlan.ForComplex(8192, 2, new FftOptions { Device = Device.Gpu(0) });
            DeviceBuffer<Complex> x = plan.Device.Allocate<Complex>(batch.Input.Length);
            using DeviceBuffer<Complex> y = plan.Device.Allocate<Complex>(batch.Input.Length);
            x.CopyFrom(batch.Input);
            plan.Forward(x, y);
            Array.ForEach<IDisposable>(isPlanFirst ? [plan, x] : [x, plan], each => each.Dispose());
            y.CopyTo(batch.Output);
            batch.Verify();
        }
    });

    private static void EachLength(IEnumerable<int> lengths, FftOptions options, long budget, Func<long> measured)
    {
        Fft.CacheBudget = budget;
        foreach (int length in lengths)
        {
            var batch = new Batch(length, 1);
            Fft.Forward(batch.Input, batch.Output, options);
            batch.Verify();
            Assert.InRange(Math.Max(Fft.CacheBytes, measured()), 1, budget);
        }

        Assert.Equal(budget, Fft.CacheBudget);
        Fft.ClearCache();
        Assert.Equal(0, Fft.CacheBytes);
    }

    private static void Stress(Device device, double seconds, long heapSlack)
    {
        var options = new FftOptions { Device = device };
        (Kind Kind, int Length, int Rows)[] problems =
        [
            .. new[] { (16, 300), (100, 1), (127, 20), (1024, 300), (20_000, 2) }.SelectMany(size =>
                Enum.GetValues<Kind>().Select(kind => (kind, size.Item1, size.Item2))),
        ];
        double[][] inputs =
        [
            .. problems.Select(problem =>
                problem.Kind.Noise(problem.Rows * problem.Kind.Numbers(problem.Length, false))),
        ];
        double[] Run(int index, Route route, bool isDisposed)
        {
            var fixture = Fixture.Create(problems[index].Kind, problems[index].Length, problems[index].Rows, options);
            using Fixture? owner = isDisposed ? fixture : null;
            return fixture.Run(false, inputs[index], route);
        }

        double[][] serial = [.. problems.Select((_, index) => Run(index, Route.Spans, true))];
        int runs = 0;
        (long Host, long Free) Round(double duration)
        {
            var clock = Stopwatch.StartNew();
            void Work(Random random)
            {
                do
                {
                    int index = random.Next(problems.Length);
                    Assert.True(
                        serial[index].AsSpan().SequenceEqual(Run(index, (Route)random.Next(3), random.Next(3) > 0)),
                        $"{problems[index]} differs.");
                    Interlocked.Increment(ref runs);
                }
                while (clock.Elapsed.TotalSeconds < duration);
            }

            Task all = Task.WhenAll(Enumerable.Range(0, 32)
                .Select(seed => Task.Factory.StartNew(() => Work(new Random(seed)), TaskCreationOptions.LongRunning)));
            while (!all.Wait(30))
            {
                GC.Collect();
            }

            GC.Collect();
            GC.WaitForPendingFinalizers();
            Fft.ClearCache();
            return (HeapBytes(), device.IsGpu ? device.Info.FreeMemory : 0);
        }

        // The runtime and the driver keep some memory from their first use of each thing, so the start is after one
        // round.
        (long host, long free) = Round(seconds / 10);
        (long laterHost, long laterFree) = Round(seconds);
        Console.WriteLine($"{runs} plans on {device}. The heap grew by {laterHost - host} bytes, and the GPU's use by "
            + $"{free - laterFree}.");
        Assert.True(laterHost - host < heapSlack && free - laterFree <= 0);
    }

    /// <summary>What malloc has handed out. Elsewhere than with glibc, only the device's memory is checked.</summary>
    private static long HeapBytes()
    {
        HeapInfo info = OperatingSystem.IsLinux() ? mallinfo2() : default;
        return info.Mapped + info.InUse;
    }

    [LibraryImport("libc.so.6")]
    private static partial HeapInfo mallinfo2();

    [StructLayout(LayoutKind.Explicit, Size = 80)]
    private readonly struct HeapInfo
    {
        [FieldOffset(32)]
        public readonly long Mapped;

        [FieldOffset(56)]
        public readonly long InUse;
    }
}
