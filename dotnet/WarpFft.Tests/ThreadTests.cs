using System.Runtime.InteropServices;

namespace WarpFft.Tests;

/// <summary>Any object may be used from any thread, and objects may be disposed in any order.</summary>
public class ThreadTests
{
    [Theory]
    [MemberData(nameof(Targets.All), MemberType = typeof(Targets))]
    public void EachStepMayHaveItsOwnThreadAndQueuedWorkOutlivesItsObjects(Target target)
    {
        FftOptions options = target.Options();
        FftPlan<double, Complex> plan = OnNewThread(() => FftPlan.ForDouble(4, 1, options));
        DeviceBuffer<double> x = OnNewThread(() => options.Device.Allocate<double>(4));
        using DeviceBuffer<Complex> y = OnNewThread(() => options.Device.Allocate<Complex>(3));
        var bins = new Complex[3];
        foreach (Action step in (Action[])
        [
            () => x.CopyFrom([5, 7, 9, 15]),
            () => plan.Forward(x, y),
            plan.Dispose,
            x.Dispose,
            () => y.CopyTo(bins),
        ])
        {
            Assert.Null(OnNewThread(() => Record.Exception(step)));
        }

        Assert.Equal([36, new(-4, 8), -8], bins);
    }

    [Theory]
    [MemberData(nameof(Targets.All), MemberType = typeof(Targets))]
    public void ThreadsShareOnePlan(Target target)
    {
        using var fixture = Fixture.Create(Kind.Real64, 500, 200, target.Options());
        double[][] inputs =
            [.. Enumerable.Range(1, 24).Select(seed => Kind.Real64.Noise(502 * (1 + (seed % 3 * 90)), seed))];
        double[][] serial = [.. inputs.Select(input => fixture.Inverse(input))];
        Parallel.For(
            0,
            inputs.Length,
            index => Assert.Equal(serial[index], fixture.Inverse(inputs[index], (MemoryKind)(index / 3 % 3))));
    }

    [Theory]
    [MemberData(nameof(Targets.All), MemberType = typeof(Targets))]
    public async Task PlansRunWhileOtherThreadsMakeAndDisposeOfTheirs(Target target)
    {
        FftOptions options = target.Options();
        int[] lengths = [4, 5, 7, 16, 105, 1000, 1009, 1024];
        void MakeRunAndDispose(int seed)
        {
            var random = new Random(seed);
            for (int round = 0; round < 40; round++)
            {
                var kind = (Kind)random.Next(4);
                int length = lengths[random.Next(lengths.Length)];
                int rows = random.Next(1, 5);
                double[] samples = kind.Noise(rows * kind.ScalarCount(length, ofBins: false), seed);
                using var fixture = Fixture.Create(kind, length, rows, options);
                var memory = (MemoryKind)random.Next(3);
                double[] restored = fixture.Inverse(fixture.Forward(samples, memory), memory);
                Assert.InRange(Fixture.Distance(samples, restored), 0, 2 * target.ErrorBound(kind, length));
            }
        }

        await Task.WhenAll(Enumerable.Range(1, 6).Select(seed => StartThread(() => MakeRunAndDispose(seed))));
    }

    [Fact]
    public unsafe void TheCallersCudaContextIsLeftAsItWas()
    {
        FftOptions options = Target.Gpu.Options();
        IntPtr driver = NativeLibrary.Load(OperatingSystem.IsWindows() ? "nvcuda.dll" : "libcuda.so.1");
        var create = (delegate* unmanaged<IntPtr*, uint, int, int>)NativeLibrary.GetExport(driver, "cuCtxCreate_v2");
        var current = (delegate* unmanaged<IntPtr*, int>)NativeLibrary.GetExport(driver, "cuCtxGetCurrent");
        var destroy = (delegate* unmanaged<IntPtr, int>)NativeLibrary.GetExport(driver, "cuCtxDestroy_v2");
        IntPtr own;
        IntPtr after;
        Assert.Equal(0, create(&own, 0, 0));
        Complex sum = Fft.ForwardReal(new double[] { 5, 7, 9, 15 }, options)[0];
        Assert.Equal((0, 0), (current(&after), destroy(own)));
        Assert.Equal((own, 36), (after, sum));
    }

    private static Task StartThread(Action work) =>
        Task.Factory.StartNew(work, CancellationToken.None, TaskCreationOptions.LongRunning, TaskScheduler.Default);

    private static T OnNewThread<T>(Func<T> work) =>
        Task.Factory.StartNew(work, CancellationToken.None, TaskCreationOptions.LongRunning, TaskScheduler.Default)
            .GetAwaiter()
            .GetResult();
}
