using System.Runtime.InteropServices;

namespace WarpFft.Tests;

/// <summary>Each invalid call throws a typed exception that names the cause.</summary>
public class ValidationTests
{
    [Theory]
    [InlineData(0, 1, "length")]
    [InlineData(-4, 1, "length")]
    [InlineData((1L << 29) + 1, 1, "length")]
    [InlineData(long.MaxValue, long.MaxValue, "length")]
    [InlineData(8, 0, "batch")]
    [InlineData(8, -1, "batch")]
    public void APlanOfAnImpossibleSizeIsRejected(long length, long batch, string name) =>
        Assert.Throws<ArgumentOutOfRangeException>(name, () => FftPlan.ForComplex(length, batch));

    [Theory]
    [MemberData(nameof(Targets.Devices), MemberType = typeof(Targets))]
    public void ABufferOfAnImpossibleSizeIsRejected(Target target)
    {
        Device device = target.GetDevice();
        foreach (long length in (long[])[0, -1, long.MaxValue, 1L << 60])
        {
            Assert.Throws<ArgumentOutOfRangeException>("length", () => device.Allocate<Complex>(length));
            Assert.Throws<ArgumentOutOfRangeException>("length", () => device.AllocatePinned<Complex>(length));
        }

        foreach (long bytes in (long[])[1L << 50, long.MaxValue])
        {
            AssertThrows<DeviceOutOfMemoryException>($"{bytes} bytes are needed", () => device.Allocate<byte>(bytes));
            AssertThrows<DeviceOutOfMemoryException>(
                $"{bytes} bytes are needed", () => device.AllocatePinned<byte>(bytes));
        }
    }

    [Theory]
    [MemberData(nameof(Targets.All), MemberType = typeof(Targets))]
    public void ASpanOrABufferOfTheWrongLengthIsRejected(Target target)
    {
        using var plan = FftPlan.ForDouble(8, 2, target.Options());
        foreach (int count in (int[])[0, 7, 12, 24])
        {
            AssertThrows<ArgumentException>($"1 to 2 whole rows of 8 values, but holds {count}", () =>
                plan.Forward(new double[count], new Complex[5]));
        }

        AssertThrows<ArgumentException>(
            "destination must hold 5 values, but holds 8", () => plan.Forward(new double[8], new Complex[8]));
        AssertThrows<ArgumentException>(
            "rows of 5 values, but holds 8", () => plan.Inverse(new Complex[8], new double[8]));

        using DeviceBuffer<double> x = plan.Device.Allocate<double>(16);
        using DeviceBuffer<Complex> y = plan.Device.Allocate<Complex>(5);
        AssertThrows<ArgumentException>("destination must hold 10 values, but holds 5", () => plan.Forward(x, y));
        AssertThrows<ArgumentException>("at least 10 values, but holds 5", () => plan.Forward(x, 2, y));
        AssertThrows<ArgumentOutOfRangeException>("rows must be from 1 to 2", () => plan.Forward(x, 3, y));
        AssertThrows<ArgumentException>("source must hold 16 values", () => x.CopyFrom(new double[17]));
        AssertThrows<ArgumentException>("destination must hold 16 values", () => x.CopyTo(new double[15]));
        AssertThrows<ArgumentException>("at most 6 values", () => x.CopyFrom(new double[7], 10));
        AssertThrows<ArgumentOutOfRangeException>("start", () => x.CopyTo(-1, new double[1]));
        Assert.Throws<ArgumentNullException>("input", () => plan.Forward((DeviceBuffer<double>)null!, y));
    }

    [Fact]
    public void AnInvalidOneCallArgumentIsRejected()
    {
        AssertThrows<ArgumentException>("holds 0", () => Fft.ForwardReal(Array.Empty<double>()));
        AssertThrows<ArgumentException>(
            "whole rows of 4 values", () => Fft.ForwardRows(new Complex[6], 4, new Complex[6]));
        AssertThrows<ArgumentException>("must hold 268435457 values", () => Fft.InverseReal(new Complex[3], 1 << 29));
        Assert.Throws<ArgumentOutOfRangeException>("length", () => Fft.InverseReal(new Complex[1], 0));
        Assert.Throws<ArgumentOutOfRangeException>("length", () => Fft.FftFreq(-1));
        Assert.Throws<ArgumentOutOfRangeException>("spacing", () => Fft.RealFftFreq(4, 0));
        Assert.Throws<ArgumentOutOfRangeException>("length", () => Fft.NextFastLength(int.MaxValue));
        AssertThrows<ArgumentException>(
            "norm", () => Fft.Forward(new Complex[2], new FftOptions { Norm = (FftNorm)7 }));
        AssertThrows<ArgumentException>("GPU only", () =>
            Fft.Forward(new Complex[2], new FftOptions { Device = Device.Cpu, Engine = FftEngine.CuFft }));
    }

    [Theory]
    [MemberData(nameof(Targets.All), MemberType = typeof(Targets))]
    public void PartlyOverlappingMemoryIsRejected(Target target)
    {
        FftOptions options = target.Options();
        Complex[] data = [1, 2, 3, 4, 5];
        AssertThrows<ArgumentException>("overlap", () => Fft.Forward(data.AsSpan(0, 4), data.AsSpan(1, 4), options));
        AssertThrows<ArgumentException>("overlap", () => Fft.Forward(data.AsSpan(1, 4), data.AsSpan(0, 4), options));
        AssertThrows<ArgumentException>(
            "overlap", () => Fft.ForwardReal(MemoryMarshal.Cast<Complex, double>(data.AsSpan(0, 4)), data, options));
        AssertThrows<ArgumentException>("apart", () => Fft.Shift<Complex>(data.AsSpan(0, 4), data.AsSpan(1, 4)));
        Assert.Equal([1, 2, 3, 4, 5], data);
    }

    [Theory]
    [MemberData(nameof(Targets.All), MemberType = typeof(Targets))]
    public void UsingADisposedObjectThrows(Target target)
    {
        var plan = FftPlan.ForComplex(4, 1, target.Options());
        DeviceBuffer<Complex> buffer = plan.Device.Allocate<Complex>(4);
        PinnedBuffer<Complex> pinned = plan.Device.AllocatePinned<Complex>(4);
        buffer.Dispose();
        pinned.Dispose();
        AssertThrows<ObjectDisposedException>("DeviceBuffer", () => plan.Forward(buffer, buffer));
        AssertThrows<ObjectDisposedException>("DeviceBuffer", () => buffer.CopyTo(new Complex[4]));
        AssertThrows<ObjectDisposedException>("PinnedBuffer", () => pinned.Span.Clear());
        plan.Dispose();
        plan.Dispose();
        AssertThrows<ObjectDisposedException>("FftPlan", () => plan.Forward(new Complex[4], new Complex[4]));
    }

    [Fact]
    public void AskingForAnAbsentGpuThrows()
    {
        AssertThrows<DeviceUnavailableException>(
            $"GPU {Device.Gpus.Count} is not available. ", () => Device.Gpu(Device.Gpus.Count));
        Assert.Throws<ArgumentOutOfRangeException>("index", () => Device.Gpu(-1));
    }

    [Theory]
    [MemberData(nameof(Targets.Devices), MemberType = typeof(Targets))]
    public void AnInvalidShapeIsRejected(Target target)
    {
        FftOptions options = target.Options();
        void Plan(FftShape shape, long batch = 1) => FftPlan.ForComplex(shape, batch, options).Dispose();
        AssertThrows<ArgumentException>("Axis 1 is repeated", () => Plan(new FftShape(4, 4) { Axes = [1, -1] }));
        AssertThrows<ArgumentException>("Axis 2 is out of range", () => Plan(new FftShape(4, 4) { Axes = [2] }));
        AssertThrows<ArgumentException>("Axis -3 is out of range", () => Plan(new FftShape(4, 4) { Axes = [-3] }));
        AssertThrows<ArgumentException>(
            "strides overlap", () => Plan(new FftShape(4, 4) { Bins = new() { Strides = [3, 1] } }));
        AssertThrows<ArgumentException>(
            "strides overlap", () => Plan(new FftShape(4) { Bins = new() { Distance = 2 } }, 2));
        AssertThrows<ArgumentException>(
            "strides must hold 2 values", () => Plan(new FftShape(4, 4) { Bins = new() { Strides = [1] } }));
        AssertThrows<ArgumentException>(
            "lengths must hold 1 values", () => Plan(new FftShape(4, 4) { Axes = [0], Lengths = [4, 4] }));
        AssertThrows<ArgumentException>("at most", () => Plan(new FftShape(1 << 28, 1 << 28, 1 << 28)));
        AssertThrows<ArgumentException>("batch must be from 1 to", () => Plan(new FftShape(1 << 20), 1L << 44));
        AssertThrows<ArgumentOutOfRangeException>(
            "dimensions must each be at least 1", () => Plan(new FftShape(4, -4)));
        AssertThrows<ArgumentOutOfRangeException>("count of dimensions", () => Plan(new FftShape()));
        AssertThrows<ArgumentOutOfRangeException>("count of axes", () => Plan(new FftShape(4) { Axes = [] }));
        AssertThrows<ArgumentOutOfRangeException>(
            "offset", () => Plan(new FftShape(4) { Samples = new() { Offset = -1 } }));
        AssertThrows<ArgumentException>("at least 7 values, but holds 6", () =>
            Fft.Forward(new Complex[6], new FftShape(4) { Samples = new() { Strides = [2] } }, options));
        AssertThrows<ArgumentOutOfRangeException>(
            "type must be from 1 to 4", () => Dct.Forward(new double[4], 5, options));
        AssertThrows<ArgumentException>("at least 2", () => Dct.Forward(new double[1], 1, options));
    }

    [Fact]
    public void AShapeTooLargeForTheGpuReportsTheBytesNeeded()
    {
        FftOptions options = Target.Gpu.Options();
        DeviceOutOfMemoryException failure = Assert.Throws<DeviceOutOfMemoryException>(
            () => FftPlan.ForComplex(new FftShape(1 << 18, 1 << 18), 1, options));
        Assert.Matches(@"\d+ bytes are needed and \d+ are available", failure.Message);
    }

    [Fact]
    public void TheCuFftEngineRejectsADct()
    {
        FftOptions options = Target.CuFft.Options();
        AssertThrows<UnsupportedTransformException>("cuFFT", () => Dct.Forward(new double[4], 2, options));
    }

    [Fact]
    public void ABufferOfAnotherDeviceIsRejected()
    {
        using var plan = FftPlan.ForComplex(4, 1, Target.Gpu.Options());
        using DeviceBuffer<Complex> onGpu = plan.Device.Allocate<Complex>(4);
        using DeviceBuffer<Complex> onCpu = Device.Cpu.Allocate<Complex>(4);
        AssertThrows<ArgumentException>(
            "runs on GPU 0, but the buffers are on the CPU", () => plan.Forward(onCpu, onCpu));
        AssertThrows<ArgumentException>("one device", () => plan.Forward(onGpu, onCpu));
        AssertThrows<ArgumentException>("one device", () => onCpu.CopyTo(onGpu));
    }

    private static void AssertThrows<T>(string cause, Action call)
        where T : Exception => Assert.Contains(cause, Assert.Throws<T>(call).Message);
}
