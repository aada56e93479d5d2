using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using WarpFft.Interop;

namespace WarpFft.Tests;

/// <summary>Device properties, diagnostics, timing, and the layout of the native bindings.</summary>
public class DeviceTests
{
    [Fact]
    public void GpuPropertiesMatchNvidiaSmi()
    {
        DeviceInfo info = Target.Gpu.GetDevice().Info;
        string[] arguments =
        [
            $"--id={info.Uuid}",
            "--query-gpu=name,pci.bus_id,compute_cap,memory.total,clocks.max.memory",
            "--format=csv,noheader,nounits",
        ];
        var start = new ProcessStartInfo("nvidia-smi", arguments) { RedirectStandardOutput = true };
        using Process smi = Process.Start(start)!;
        string[] fields = smi.StandardOutput.ReadToEnd().Split(',', StringSplitOptions.TrimEntries);
        if (fields is not [string name, string busId, string capability, string mebibytes, string megahertz])
        {
            throw new InvalidDataException($"nvidia-smi printed: {string.Join(", ", fields)}");
        }

        Assert.Equal(name, info.Name);
        Assert.EndsWith(info.PciBusId, busId, StringComparison.OrdinalIgnoreCase);
        Assert.Equal(capability, info.ComputeCapability.ToString());
        Assert.InRange((info.TotalMemory >> 20) / double.Parse(mebibytes, null), 0.9, 1);
        Assert.Equal(megahertz, $"{info.MemoryClockRateKilohertz / 1000}");
        Assert.InRange(info.FreeMemory, 1, info.TotalMemory);
    }

    /// <summary>The CUDA programming guide gives these limits for every compute capability from 5.0 on.</summary>
    [Fact]
    public void GpuLimitsMatchTheCudaProgrammingGuide()
    {
        DeviceInfo info = Target.Gpu.GetDevice().Info;
        Assert.Equal(32, info.WarpSize);
        Assert.Equal(1024, info.MaxThreadsPerBlock);
        Assert.Equal(48 << 10, info.SharedMemoryPerBlock);
        Assert.Equal(64 << 10, info.ConstantMemory);
        Assert.Equal((1024, 1024, 64), info.MaxBlockDimensions);
        Assert.Equal((int.MaxValue, 65535, 65535), info.MaxGridDimensions);
        Assert.InRange(info.RegistersPerBlock, 32 << 10, 64 << 10);
        Assert.InRange(info.MaxSharedMemoryPerBlock, info.SharedMemoryPerBlock, info.SharedMemoryPerMultiprocessor);
        Assert.InRange(info.DriverVersion.Major, 10, 99);
        Assert.All(
            [
                info.MaxMemoryPitch, info.ClockRateKilohertz, info.TextureAlignment, info.MultiprocessorCount,
                info.L2CacheSize, info.MemoryBusWidth,
            ],
            value => Assert.True(value > 0));
    }

    [Fact]
    public void TheCpuIsAlwaysAvailable()
    {
        Assert.Contains("CPU", Device.Cpu.Info.Name);
        Assert.InRange(Device.Cpu.Info.MultiprocessorCount, 1, 4096);
        Assert.False(Device.Cpu.IsGpu);
        Assert.Equal((Device.Gpus.Count > 0 ? Device.Gpus[0] : Device.Cpu).Info.Name, Device.Auto.Info.Name);
    }

    [Fact]
    public void TheDiagnosticsReportNamesTheNativeLibraryAndTheGpu()
    {
        string report = Diagnostics.Report();
        string library = OperatingSystem.IsWindows() ? "warpfft_native.dll" : "libwarpfft_native.so";
        Assert.Contains($"Loaded: {Path.Combine(AppContext.BaseDirectory, library)}", report);
        Assert.Contains(Device.Gpus.Count > 0 ? Device.Gpus[0].Info.Name : "GPU: none", report);
    }

    [Theory]
    [MemberData(nameof(Targets.Devices), MemberType = typeof(Targets))]
    public void BuffersStartAsZerosAndCopyRanges(Target target)
    {
        Device device = target.GetDevice();
        using DeviceBuffer<int> first = device.Allocate<int>(5);
        using DeviceBuffer<int> second = device.Allocate<int>(5);
        using PinnedBuffer<int> pinned = device.AllocatePinned<int>(5);
        first.CopyFrom([7, 8], 2);
        first.CopyTo(second);
        second.CopyTo(1, pinned.Slice(0, 3));
        Assert.Equal([0, 7, 8, 0, 0], pinned.Span.ToArray());
    }

    [Theory]
    [MemberData(nameof(Targets.Devices), MemberType = typeof(Targets))]
    public void TimeRunsTheWorkOnce(Target target)
    {
        Device device = target.GetDevice();
        using DeviceBuffer<byte> from = device.Allocate<byte>(1 << 24);
        using DeviceBuffer<byte> to = device.Allocate<byte>(1 << 24);
        int runs = 0;
        TimeSpan time = device.Time(() =>
        {
            from.CopyTo(to);
            runs++;
        });
        Assert.Equal((1, true), (runs, time > TimeSpan.Zero));
    }

    /// <summary>A test in <c>native/ffi</c> asserts the same sizes in bytes for the Rust types.</summary>
    [Fact]
    public void NativeLayoutsAreThoseThatRustExpects() => Assert.Equal(
        (4, 16, 40, 96, 160, 144, 88, 64, 240),
        (Unsafe.SizeOf<Status>(), Marshal.SizeOf<Text>(), Marshal.SizeOf<NativeOptions>(), Marshal.SizeOf<PlanCall>(),
            Marshal.SizeOf<FftRequest>(), Marshal.SizeOf<SignalRequest>(), Marshal.SizeOf<WaveletRequest>(),
            Marshal.SizeOf<SolveRequest>(), Marshal.SizeOf<DeviceProperties>()));

    /// <summary>The library converts these enums with a cast.</summary>
    [Theory]
    [InlineData(typeof(FftNorm), typeof(NativeNorm))]
    [InlineData(typeof(FftEngine), typeof(NativeEngine))]
    [InlineData(typeof(FftEffort), typeof(NativeEffort))]
    [InlineData(typeof(MelScale), typeof(NativeMelScale))]
    [InlineData(typeof(MelPadding), typeof(NativeMelPadding))]
    [InlineData(typeof(MelLevel), typeof(NativeMelLevel))]
    [InlineData(typeof(MelLayout), typeof(NativeMelLayout))]
    [InlineData(typeof(ConvolutionMode), typeof(NativeConvolutionMode))]
    [InlineData(typeof(SpectralScaling), typeof(NativeScaling))]
    [InlineData(typeof(WaveletMode), typeof(NativeWaveletMode))]
    [InlineData(typeof(PadMode), typeof(NativePadMode))]
    [InlineData(typeof(ThresholdMode), typeof(NativeThresholdMode))]
    public void APublicEnumHasTheValuesOfItsNativeEnum(Type publicEnum, Type nativeEnum)
    {
        Assert.Equal(Enum.GetNames(nativeEnum), Enum.GetNames(publicEnum));
        Assert.Equal(Enum.GetValuesAsUnderlyingType(nativeEnum), Enum.GetValuesAsUnderlyingType(publicEnum));
    }

    [Fact]
    public void NoBindingIsPublic() =>
        Assert.All(typeof(Fft).Assembly.GetExportedTypes(), type => Assert.Equal("WarpFft", type.Namespace));
}
