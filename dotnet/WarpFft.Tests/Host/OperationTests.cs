using System.Globalization;
using System.Text.RegularExpressions;

namespace WarpFft.Tests.Host;

/// <summary>
/// What every kind of plan has: async calls, several devices, a memory budget, a description and streams.
/// </summary>
public partial class OperationTests
{
    private static CancellationToken Token => TestContext.Current.CancellationToken;

    [Theory]
    [MemberData(nameof(TestDevices.All), MemberType = typeof(TestDevices))]
    public void AnAsyncCallOutlivesItsPlanAndItsProgressRisesToOne(TestDevice testDevice) =>
        testDevice.Run(device => Assert.All(Operation.Kinds, kind =>
        {
            using var operation = new Operation(kind, 5, options => options.Device = device);
            List<double> reports = [];
            Task task = operation.RunAsync(new Reporter(reports.Add), Token);
            operation.DisposePlan();
            task.GetAwaiter().GetResult();
            operation.Verify(operation.Output);
            Assert.Equal(reports.Distinct().Order(), reports);
            Assert.Equal(1, reports[^1]);
            Assert.Throws<ObjectDisposedException>(operation.RunAsync(null, Token).GetAwaiter().GetResult);
        }));

    [Theory]
    [MemberData(nameof(TestDevices.All), MemberType = typeof(TestDevices))]
    public void ACancelledTokenEndsAnAsyncCallBeforeAnyWork(TestDevice testDevice) =>
        testDevice.Run(device => Assert.All(Operation.Kinds, kind =>
        {
            using var operation = new Operation(kind, 2, options => options.Device = device);
            Task task = operation.RunAsync(null, new CancellationToken(canceled: true));
            Assert.ThrowsAny<OperationCanceledException>(task.GetAwaiter().GetResult);
            Assert.True(task.IsCanceled && operation.Output.All(double.IsNaN));
        }));

    /// <summary>
    /// A call that ends before its first progress report cannot be cancelled from it, so the batch grows until one is.
    /// A real GPU is left out, because it would need gigabytes.
    /// </summary>
    [Theory]
    [InlineData(TestDevice.Cpu)]
    [InlineData(TestDevice.MockGpu)]
    public void AnAsyncCallCanBeCancelledMidway(TestDevice testDevice)
    {
        int[] batches = [3000, 12_000, 48_000, 192_000];
        void Body(Device device) => Assert.All(Operation.Kinds, kind =>
            Assert.Contains(batches, items => IsCancelledMidway(kind, items, device)));
        if (testDevice == TestDevice.Cpu)
        {
            // Other tests would keep the thread pool from delivering progress reports.
            ChildProcess.Run(() => Body(Device.Cpu));
        }
        else
        {
            testDevice.Run(Body);
        }
    }

    [Theory]
    [MemberData(nameof(TestDevices.Gpus), MemberType = typeof(TestDevices))]
    public void TheCpuAndAGpuShareTheItems(TestDevice testDevice) =>
        testDevice.Run(gpu => Assert.All(Operation.Kinds, kind =>
        {
            using var operation = new Operation(kind, 9, options => options.Devices = [gpu, Device.Cpu]);
            operation.Run();
            int[] counts =
            [
                .. ItemCount().Matches(operation.Description.Reason)
                    .Select(match => int.Parse(match.Value, CultureInfo.InvariantCulture)),
            ];
            Assert.Equal(2, counts.Count(count => count > 0));
            Assert.Same(gpu, operation.Description.Device);
        }));

    [Fact]
    public void TwoGpusShareTheItems() => MockDriver.Run(mock =>
    {
        mock["gpus"] = 2;
        Assert.All(Operation.Kinds, kind =>
        {
            using var operation = new Operation(kind, 9, options => options.Devices = Device.Gpus);
            mock["launches on 0"] = 0;
            mock["launches on 1"] = 0;
            operation.Run();
            Assert.True(mock["launches on 0"] > 0 && mock["launches on 1"] > 0);
        });
    });

    [Fact]
    public void ACallLargerThanTheMemoryBudgetStaysWithinIt() => MockDriver.Run(mock =>
        Assert.All(Operation.Kinds, kind =>
        {
            const long Budget = 2 << 20;
            const long Tables = 64 << 10;
            using var operation = new Operation(kind, 1500, options =>
            {
                options.Device = Device.Gpu(0);
                options.MemoryBudget = Budget;
            });
            Assert.True(operation.Input.Length * sizeof(double) > Budget + Tables);
            Fft.ClearCache();
            mock["device peak"] = 0;
            operation.Run();
            Assert.InRange(mock["device peak"], 0, Budget + Tables);
        }));

    [Fact]
    public void ACallLargerThanTheMemoryBudgetIsRightOnARealGpu()
    {
        Device gpu = Target.Gpu.GetDevice();
        Assert.All(Operation.Kinds, kind =>
        {
            using var operation = new Operation(kind, 10_000, options =>
            {
                options.Device = gpu;
                options.MemoryBudget = 2 << 20;
            });
            operation.Run();
        });
    }

    [Theory]
    [MemberData(nameof(TestDevices.All), MemberType = typeof(TestDevices))]
    public void APlanDescribesItselfEvenAfterDisposal(TestDevice testDevice) =>
        testDevice.Run(device => Assert.All(Operation.Kinds, kind =>
        {
            var operation = new Operation(kind, 1, options => options.Device = device);
            operation.Dispose();
            Assert.Same(device, operation.Description.Device);
            Assert.Contains("named", operation.Description.Reason);
            Assert.NotEmpty(operation.Description.Recipe);
        }));

    [Theory]
    [MemberData(nameof(TestDevices.All), MemberType = typeof(TestDevices))]
    public void OnePlanRunsOnTwoStreamsAtOnce(TestDevice testDevice) =>
        testDevice.Run(device => Assert.All(Operation.Kinds, kind =>
        {
            using var operation = new Operation(kind, 3, options => options.Device = device);
            using DeviceStream first = device.CreateStream();
            using DeviceStream second = device.CreateStream();
            (Action Enqueue, DeviceBuffer<double> Output)[] calls =
                [operation.Prepare(first), operation.Prepare(second)];
            Array.ForEach([.. calls, .. calls], call => call.Enqueue());
            second.Synchronize();
            first.Synchronize();
            Assert.All(calls, call =>
            {
                call.Output.CopyTo(operation.Output);
                operation.Verify(operation.Output);
            });
        }));

    /// <summary>A transform this long takes several passes, so each stream needs scratch of its own.</summary>
    [Theory]
    [MemberData(nameof(TestDevices.Gpus), MemberType = typeof(TestDevices))]
    public void TwoStreamsDoNotShareAPlansScratch(TestDevice testDevice) => testDevice.Run(gpu =>
    {
        const int Length = 1 << 15;
        var batch = new Batch(Length, 2);
        using var plan = FftPlan.ForComplex(Length, 1, new FftOptions { Device = gpu });
        using DeviceStream first = gpu.CreateStream();
        using DeviceStream second = gpu.CreateStream();
        using DeviceBuffer<Complex> rows = gpu.Allocate<Complex>(2 * Length);
        using DeviceBuffer<Complex> secondRow = rows.Slice(Length, Length);
        rows.CopyFrom(batch.Input);
        plan.Forward(rows, 1, rows, first);
        plan.Forward(secondRow, 1, secondRow, second);
        rows.CopyTo(batch.Output);
        batch.Verify();
    });

    [Theory]
    [MemberData(nameof(TestDevices.All), MemberType = typeof(TestDevices))]
    public void TheFirstRowsAreInvertedOnAStream(TestDevice testDevice) => testDevice.Run(device =>
    {
        using var plan = FftPlan.ForDouble(4, 2, new FftOptions { Device = device });
        using DeviceStream stream = device.CreateStream();
        using DeviceBuffer<Complex> bins = device.Allocate<Complex>(6);
        using DeviceBuffer<double> samples = device.Allocate<double>(8);
        bins.CopyFrom([36, new(-4, 8), -8, 1, 1, 1]);
        plan.Inverse(bins, 1, samples, stream);
        double[] actual = new double[8];
        samples.CopyTo(actual);
        Assert.Equal([5, 7, 9, 15, 0, 0, 0, 0], actual);
        Assert.Throws<ArgumentNullException>("stream", () => plan.Inverse(bins, 1, samples, null!));
    });

    [Fact]
    public void WorkIsQueuedOnlyOnAStreamOfTheBuffersDevice() => MockDriver.Run(_ =>
    {
        using var plan = FftPlan.ForComplex(4, 2, new FftOptions { Device = Device.Gpu(0) });
        using DeviceBuffer<Complex> data = plan.Device.Allocate<Complex>(8);
        Assert.Throws<ArgumentException>("stream", () => plan.Forward(data, 1, data, Device.Cpu.DefaultStream));
    });

    private static bool IsCancelledMidway(OperationKind kind, int items, Device device)
    {
        using var operation = new Operation(kind, items, options =>
        {
            options.Device = device;
            options.MaxThreads = 1;
            options.MemoryBudget = 2 << 20;
        });
        using var source = new CancellationTokenSource();
        Task task = operation.RunAsync(new Reporter(_ => source.Cancel()), source.Token);
        Exception? failure = Record.Exception(task.GetAwaiter().GetResult);
        if (failure is null)
        {
            operation.Verify(operation.Output);
            return false;
        }

        Assert.Equal(source.Token, Assert.IsType<OperationCanceledException>(failure).CancellationToken);
        return double.IsNaN(operation.Output[^1]);
    }

    [GeneratedRegex("[0-9]+(?= went to)")]
    private static partial Regex ItemCount();
}
