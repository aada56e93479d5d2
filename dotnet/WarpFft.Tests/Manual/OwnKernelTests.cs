using WarpFft.OwnKernel;
using WarpFft.Tests.Tool;

namespace WarpFft.Tests.Manual;

/// <summary>Runs the snippet on custom kernels, in a child process because it changes the working directory.</summary>
public class OwnKernelTests : ToolTest
{
    [Fact]
    public void AKernelCompiledFromTwoFilesRuns() => PageTests.RunWithCompiler(TestDevice.MockGpu, _ =>
    {
        Text("__constant__ float gravity;", "forces.cu");
        Text("""
            struct Particle { float height, speed; int id, steps_left; };
            __global__ void step(Particle* all, int count, float seconds) {
                all[threadIdx.x].height = seconds * all[threadIdx.x].speed;
            }
            """, "particles.cu");
        Environment.CurrentDirectory = TempPath("");
        int count = 1024;
        Particle[] start = [.. Enumerable.Repeat(new Particle(0, 200, 0, 0), count)];
        Particle[] results = new Particle[count];

        Device gpu = Device.Gpu(0);
        using KernelModule module = gpu.Load(KernelCode.CompileFiles(["particles.cu", "forces.cu"]));
        using DeviceBuffer<Particle> particles = gpu.Allocate<Particle>(count);
        particles.CopyFrom(start);
        module.GetKernel("step").LaunchFor(count, [particles, count, 0.01f]);
        particles.CopyTo(results);

        Assert.Equal(2, results[0].Height);
    });
}
