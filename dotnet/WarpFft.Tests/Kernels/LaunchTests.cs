namespace WarpFft.Tests.Kernels;

/// <summary>
/// Launches, streams and events, with PTX that the mock driver can run too. The mock defers a stream's work until
/// something waits for it.
/// </summary>
public class LaunchTests
{
    /// <summary>A kernel that computes <c>values[threadIdx.x] *= factor</c>.</summary>
    private const string Scale = """
        .version 6.3
        .target sm_50
        .address_size 64
        .visible .entry scale(.param .u64 parameter0, .param .f64 parameter1)
        {
        .reg .u32 %r<1>;
        .reg .u64 %a<2>;
        .reg .f64 %f<3>;
        ld.param.u64 %a0, [parameter0];
        ld.param.f64 %f0, [parameter1];
        mov.u32 %r0, %tid.x;
        mad.wide.u32 %a1, %r0, 8, %a0;
        ld.global.f64 %f1, [%a1+0];
        mul.rn.f64 %f2, %f0, %f1;
        st.global.f64 [%a1+0], %f2;
        ret;
        }
        """;

    [Theory]
    [MemberData(nameof(TestDevices.Gpus), MemberType = typeof(TestDevices))]
    public void CopiesKernelsAndTransformsKeepTheOrderOfTheirStreams(TestDevice testDevice) =>
        testDevice.Run(gpu =>
        {
            using KernelModule module = gpu.Load(KernelCode.FromPtx(Scale));
            using var plan = FftPlan.ForDouble(4, 1, new FftOptions { Device = gpu });
            using DeviceStream first = gpu.CreateStream();
            using DeviceStream owner = gpu.CreateStream();
            using DeviceStream second = gpu.WrapStream(owner.Handle);
            using DeviceBuffer<double> samples = gpu.Allocate<double>(4);
            using DeviceBuffer<Complex> bins = gpu.Allocate<Complex>(3);
            using PinnedBuffer<double> host = gpu.AllocatePinned<double>(8);
            Kernel scale = module.GetKernel("scale");
            ((double[])[5, 7, 9, 15]).CopyTo(host.Span);

            using DeviceEvent start = first.Record();
            samples.CopyFrom(host, 0, first);
            scale.Launch(1, 4, [samples, 2.0], stream: first);
            plan.Forward(samples, bins, first);
            scale.Launch(1, 2, [bins, 0.0], stream: first);
            using DeviceEvent filtered = first.Record();
            second.Wait(filtered);
            plan.Inverse(bins, samples, second);
            samples.CopyTo(host, 4, second);
            second.Synchronize();
            Assert.Equal([-8, -4, 0, 12], host.Span[4..].ToArray());
            Assert.True(filtered.Since(start) > TimeSpan.Zero);
        });

    [Fact]
    public void ACpuStreamRunsItsWorkImmediately()
    {
        using DeviceStream stream = Device.Cpu.CreateStream();
        using DeviceBuffer<int> buffer = Device.Cpu.Allocate<int>(2);
        using PinnedBuffer<int> host = Device.Cpu.AllocatePinned<int>(3);
        using DeviceEvent start = stream.Record();
        buffer.Fill(7, stream);
        buffer.CopyTo(host, 1, stream);
        using DeviceEvent end = Device.Cpu.DefaultStream.Record();
        stream.Wait(end);
        Assert.Equal([0, 7, 7], host.Span.ToArray());
        Assert.Equal(end.Since(start), -start.Since(end));
        Assert.Contains(
            "GPU only",
            Assert.Throws<UnsupportedTransformException>(() => Device.Cpu.Load(KernelCode.FromPtx(Scale))).Message);
    }

    [Theory]
    [MemberData(nameof(TestDevices.Gpus), MemberType = typeof(TestDevices))]
    public void AnInvalidLaunchIsRejectedBeforeItRuns(TestDevice testDevice) => testDevice.Run(gpu =>
    {
        using KernelModule module = gpu.Load(KernelCode.FromPtx(Scale));
        using DeviceBuffer<double> values = gpu.Allocate<double>(4);
        using DeviceBuffer<double> onCpu = Device.Cpu.Allocate<double>(4);
        Kernel scale = module.GetKernel("scale");
        (Action Call, string Cause)[] invalidCalls =
        [
            (() => module.GetKernel("scael"), "no kernel scael. The code has: scale."),
            (() => module.GetVariable<int>("total"), "no variable total"),
            (() => scale.Launch(1, 4, [values]), "takes 2 arguments, but was given 1"),
            (
                () => scale.Launch(1, 4, [values, 2f]),
                "Argument 2 of scale must be a floating-point number of 8 bytes, but is a floating-point number of 4"),
            (() => scale.Launch(1, 4, [values, 2L]), "but is an integer or pointer of 8 bytes"),
            (() => scale.Launch(1, 4, [values, Complex.One]), "but is 16 bytes"),
            (() => scale.Launch(1, 4, [onCpu, 2.0]), "a buffer is on cpu"),
            (() => scale.Launch(1, 4, [values, 2.0], stream: Device.Cpu.DefaultStream), "stream is on the CPU"),
            (() => scale.Launch(1, new Dim3(64, 64), [values, 2.0]), "1 to 1024 threads"),
            (() => scale.Launch(new Dim3(1, 70_000), 1, [values, 2.0]), "The grid must be within"),
            (() => scale.Launch(1, 1, [values, 2.0], sharedBytes: 1 << 20), "dynamic shared memory"),
        ];
        Assert.All(invalidCalls, invalid =>
            Assert.Contains(invalid.Cause, Assert.Throws<ArgumentException>(invalid.Call).Message));

        KernelArguments arguments = [values, 2.0];
        scale.LaunchFor(0, arguments);
        scale.Launch(1, 4, arguments);
        long before = GC.GetAllocatedBytesForCurrentThread();
        arguments.Clear();
        arguments.Add(values);
        arguments.Add(3.0);
        scale.Launch(1, 4, arguments);
        Assert.Equal(before, GC.GetAllocatedBytesForCurrentThread());
        values.Dispose();
        Assert.Throws<ObjectDisposedException>(() => scale.Launch(1, 4, arguments));
    });

    [Fact]
    public void AFaultingKernelGivesATypedErrorAndLeavesTheCpuWorking()
    {
        Device gpu = Target.Gpu.GetDevice();
        ChildProcess.Run(() =>
        {
            using (KernelModule module = gpu.Load(KernelCode.FromPtx(Scale)))
            using (DeviceStream stream = gpu.CreateStream())
            using (DeviceBuffer<double> values = gpu.Allocate<double>(4))
            using (gpu.Pin(new int[4]))
            using (stream.Record())
            {
                module.GetKernel("scale").Launch(1, 4, [(nint)8, 2.0], stream: stream);
                Assert.Contains("ILLEGAL_ADDRESS", Assert.Throws<DriverException>(stream.Synchronize).Message);
                Assert.Contains(
                    "the CPU still works", Assert.Throws<DriverException>(() => values.CopyTo(new double[4])).Message);
            }

            Assert.Equal(36, Fft.ForwardReal(new double[] { 5, 7, 9, 15 })[0]);
        });
    }

    [Theory]
    [InlineData("__global__ void k() {}", "has to be compiled first")]
    [InlineData("", "does not start with .version")]
    [InlineData("\u007fELF and then nothing", "damaged")]
    public void InputThatIsNotPtxOrACubinIsRejected(string text, string cause) =>
        Assert.Contains(cause, Assert.Throws<ArgumentException>(() => KernelCode.FromPtx(text)).Message);

    [Fact]
    public void InvalidPtxIsRejectedWithTheDriversLog()
    {
        Device gpu = Target.Gpu.GetDevice();
        Assert.Contains(
            "line 14",
            Assert.Throws<KernelCompilationException>(() =>
                gpu.Load(KernelCode.FromPtx(Scale.Replace("mul.rn", "mull.rn")))).Message);
    }
}
