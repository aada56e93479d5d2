namespace WarpFft.Tests;

/// <summary>Each shape of generated kernel, on buffers of the exact size, for compute-sanitizer to watch.</summary>
[Trait("Sanitize", "yes")]
public class KernelTests
{
    public static TheoryData<int> Lengths => [1, 2, 7, 30, 100, 256, 1001, 1920, 4096, 10000, 16384];

    [Theory]
    [MemberData(nameof(Lengths))]
    public void ABlockThatIsPartlyEmptyStaysInItsBuffers(int length)
    {
        var oracle = new Oracle(length);
        foreach (Kind kind in Enum.GetValues<Kind>().Where(kind => Accuracy.Fits(Target.Gpu, kind, length)))
        {
            Accuracy.Check(Target.Gpu, kind, length, (1000 / length * 2) + 3, oracle, Route.DeviceBuffers);
        }
    }

    /// <summary>Enough rows to prefetch on the device and to reuse every staging slot from the host.</summary>
    [Theory]
    [InlineData(Kind.Real64, 4096, Route.DeviceBuffers)]
    [InlineData(Kind.Complex32, 100, Route.Pinned)]
    public void ALargeBatchAgreesWithTheCpu(Kind kind, int length, Route route)
    {
        int rows = (3_000_000 / kind.Numbers(length, ofBins: false)) + 1;
        using Rig gpu = Rig.Create(kind, length, rows, Target.Gpu.Options()), cpu = Rig.Create(kind, length, rows, Target.Cpu.Options());
        double[] input = kind.Noise(rows * kind.Numbers(length, ofBins: false));
        Assert.InRange(Rig.Distance(cpu.Run(false, input), gpu.Run(false, input, route)), 0, Target.Cpu.ErrorBound(kind, length));
    }
}
