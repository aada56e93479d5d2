namespace WarpFft.Tests;

/// <summary>What a plan does when no device is named.</summary>
public class AutoTests
{
    [Fact]
    public void ASmallJobStaysOnTheCpu()
    {
        using var plan = FftPlan.ForDouble(4096);
        Assert.Same(Device.Cpu, plan.Device);
        Assert.Contains("too small", plan.Reason);
        Assert.StartsWith("r2c:f64:4096@1 on the CPU", plan.ToString());
    }

    [Fact]
    public void ALargeJobTakesAGpuIfThereIsOne()
    {
        using var plan = FftPlan.ForDouble(4096, 8192);
        Assert.Same(Device.Gpus.Count > 0 ? Device.Gpus[0] : Device.Cpu, plan.Device);
        Assert.Contains(Device.Gpus.Count > 0 ? "GPU is present" : "not available", plan.Reason);
    }

    [Theory]
    [InlineData(64)]
    [InlineData(67)]
    public void ItTakesTheBuffersThatAutoAllocates(int length)
    {
        using var rig = Rig.Create(Kind.Real64, length, 3, new FftOptions());
        double[] input = Kind.Real64.Noise(3 * length);
        double error = new Oracle(length).Error(Kind.Real64, false, input, rig.Run(false, input, Route.DeviceBuffers));
        Assert.InRange(error, 0, Target.Cpu.ErrorBound(Kind.Real64, length));
    }
}
