using System.Runtime.InteropServices;
using MathNet.Numerics.IntegralTransforms;

namespace WarpFft.Tests.Manual;

/// <summary>Runs the snippets of <c>docs/migrating.md</c>.</summary>
public partial class MigrationTests
{
    [Fact]
    public void TheReplacementForACustomDllWorks()
    {
        double[] samples = [5, 7, 9, 15];
        int length = 4;
        int rows = 1;
        Assert.Throws<DllNotFoundException>(() => Before(samples, length, rows));

        Device device = Device.Gpus.Count > 0 ? Device.Gpus[0] : Device.Cpu;                  // count
        using var plan = FftPlan.ForDouble(length, rows, new FftOptions { Device = device });  // allocate
        using var input = device.AllocatePinned<double>(plan.Length * rows);
        using var output = device.AllocatePinned<Complex>(plan.BinCount * rows);
        samples.CopyTo(input.Span);                                                            // input pointer
        plan.Forward(input.Span, output.Span);                                                 // compute; using frees

        Assert.Equal(new Complex(-4, 8), output.Span[1]);
    }

    [Theory]
    [MemberData(nameof(TestDevices.Gpus), MemberType = typeof(TestDevices))]
    public void TheReplacementForManagedCudaWorks(TestDevice testDevice) => PageTests.RunWithCompiler(testDevice, gpu =>
    {
        float[] values = [1, 2, 3, .. new float[253]];
        byte[] ptx =
            KernelCode.Compile("__global__ void scale(float* x, int n, float by) { x[threadIdx.x] *= by; }").ToArray();

        using KernelModule module = gpu.Load(KernelCode.FromBytes(ptx));
        using DeviceBuffer<float> buffer = gpu.Allocate<float>(values.Length);
        buffer.CopyFrom(values);
        module.GetKernel("scale").Launch(grid: 1, block: 256, [buffer, values.Length, 0.5f]);
        buffer.CopyTo(values);

        Assert.Equal([0.5f, 1, 1.5f], values[..3]);
    });

    [Fact]
    public void TheReplacementForMathNetGivesItsResults()
    {
        Complex[] values = [5, new(7, 1), 9, 15, 2];
        Complex[] theirs = [.. values];
        Complex[] scaled = [.. values];

        Fourier.Forward(theirs, FourierOptions.Matlab);
        Fourier.Forward(scaled);

        Complex[] bins = Fft.Forward(values);
        Complex[] unitary = Fft.Forward(values, new FftOptions { Norm = FftNorm.Ortho });

        Assert.All(bins.Zip(theirs).Concat(unitary.Zip(scaled)), pair =>
            Assert.InRange((pair.First - pair.Second).Magnitude, 0, 1e-13));
    }

    private static void Before(double[] samples, int length, int rows)
    {
        if (CountDevices() > 0)
        {
            IntPtr plan = Allocate(length, rows);
            Marshal.Copy(samples, 0, InputPointer(plan), samples.Length);
            Compute(plan);
            Free(plan);
        }
    }

    [LibraryImport("MyCuFft")]
    private static partial int CountDevices();

    [LibraryImport("MyCuFft")]
    private static partial IntPtr Allocate(int length, int rows);

    [LibraryImport("MyCuFft")]
    private static partial IntPtr InputPointer(IntPtr plan);

    [LibraryImport("MyCuFft")]
    private static partial void Compute(IntPtr plan);

    [LibraryImport("MyCuFft")]
    private static partial void Free(IntPtr plan);
}
