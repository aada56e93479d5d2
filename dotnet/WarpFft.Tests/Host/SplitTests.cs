using System.Globalization;
using System.Text.RegularExpressions;

namespace WarpFft.Tests.Host;

/// <summary>One batch split across several devices.</summary>
public partial class SplitTests
{
    [Theory]
    [MemberData(nameof(TestDevices.Gpus), MemberType = typeof(TestDevices))]
    public void TheCpuAndAGpuShareABatch(TestDevice testDevice) => testDevice.Run(gpu =>
    {
        int maxRows = testDevice == TestDevice.MockGpu ? 15_000 : 150_000;
        using var plan = FftPlan.ForComplex(100, maxRows, new FftOptions { Devices = [gpu, Device.Cpu] });
        foreach (int rows in (int[])[1, 2, 3, maxRows])
        {
            new Batch(100, rows).Run(plan);
            int[] counts = RowsPerDevice(plan.Reason);
            Assert.Equal((rows, Math.Min(rows, 2)), (counts.Sum(), counts.Count(count => count > 0)));
        }
    });

    [Fact]
    public void TwoGpusShareRowsThatHaveGaps() => MockDriver.Run(mock =>
    {
        mock["gpus"] = 2;
        var shape = new FftShape(4) { Samples = new FftLayout { Offset = 1, Distance = 5 } };
        double[] samples =
            [.. Enumerable.Range(1, 9).SelectMany(row => new[] { double.NaN, 5 * row, 7 * row, 9 * row, 15 * row })];
        var bins = new Complex[27];
        using var plan = FftPlan.ForDouble(shape, 9, new FftOptions { Devices = Device.Gpus });
        plan.Forward(samples, bins);
        Assert.Equal(
            Enumerable.Range(1, 9).SelectMany(row => new Complex[] { 36 * row, new(-4 * row, 8 * row), -8 * row }),
            bins);
        Assert.True(mock["launches on 0"] > 0 && mock["launches on 1"] > 0);
    });

    [Fact]
    public void AFailureOfOneDeviceFailsTheCallAndThePlanStillWorks() => MockDriver.Run(mock =>
    {
        mock["gpus"] = 2;
        var batch = new Batch(100, 10_000);
        using var plan = FftPlan.ForComplex(100, 10_000, new FftOptions { Devices = [.. Device.Gpus, Device.Cpu] });
        mock.Fail("launch", Fault.Unknown, skip: 2, failures: 1);
        Assert.Throws<DriverException>(() => batch.Run(plan));
        batch.Run(plan);
    });

    [Fact]
    public void BuffersOfAnotherGpuAreRejected() => MockDriver.Run(mock =>
    {
        mock["gpus"] = 2;
        using var plan = FftPlan.ForComplex(8, 1, new FftOptions { Device = Device.Gpu(0) });
        using var both = FftPlan.ForComplex(8, 1, new FftOptions { Devices = Device.Gpus });
        using DeviceBuffer<Complex> onFirst = Device.Gpu(0).Allocate<Complex>(8);
        using DeviceBuffer<Complex> onSecond = Device.Gpu(1).Allocate<Complex>(8);
        Assert.Contains(
            "runs on GPU 0, but the buffers are on GPU 1",
            Assert.Throws<ArgumentException>(() => plan.Forward(onSecond, onSecond)).Message);
        Assert.Contains("one device", Assert.Throws<ArgumentException>(() => both.Forward(onFirst, onSecond)).Message);
        both.Forward(onSecond, onSecond);
        Assert.Equal((0, 1), (mock["launches on 0"], mock["launches on 1"]));
    });

    [Fact]
    public void AnInvalidDeviceListIsRejected()
    {
        static string ErrorMessage(FftOptions options) =>
            Assert.Throws<ArgumentException>(() => FftPlan.ForComplex(8, 2, options)).Message;
        Assert.Contains("the CPU twice", ErrorMessage(new FftOptions { Devices = [Device.Cpu, Device.Cpu] }));
        Assert.Contains("Auto cannot be", ErrorMessage(new FftOptions { Devices = [Device.Cpu, Device.Auto] }));
        Assert.Contains(
            "both Device and Devices", ErrorMessage(new FftOptions { Device = Device.Cpu, Devices = [Device.Cpu] }));
        Assert.Throws<ArgumentOutOfRangeException>(() => new FftOptions { Devices = [] });
        Assert.Throws<ArgumentNullException>(() => new FftOptions { Devices = [null!] });
    }

    private static int[] RowsPerDevice(string reason) =>
        [.. RowCount().Matches(reason).Select(match => int.Parse(match.Value, CultureInfo.InvariantCulture))];

    [GeneratedRegex("[0-9]+(?= went to)")]
    private static partial Regex RowCount();
}
