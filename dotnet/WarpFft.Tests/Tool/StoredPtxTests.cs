namespace WarpFft.Tests.Tool;

/// <summary>
/// PTX that an earlier release wrote with <c>warpfft compile --instance "scale&lt;unsigned&gt;"</c>. Its kernels are
/// <c>scale(values, factor)</c>, <c>maths::shift(values, by)</c> and <c>clear(values)</c>, with one thread per value.
/// </summary>
public class StoredPtxTests
{
    private static KernelCode Code =>
        KernelCode.FromFile(Path.Combine(AppContext.BaseDirectory, "Tool", "Files", "kernels-2275728.ptx"));

    [Fact]
    public void StoredKernelsKeepTheirNames() =>
        Assert.Equal(["clear", "maths::shift", "scale<unsigned int>"], Code.KernelNames.Order(StringComparer.Ordinal));

    /// <summary>Only the file's <c>// warpfft-name</c> line connects this spelling with the kernel.</summary>
    [Fact]
    public void AnInstanceRunsUnderTheNameThatItWasCompiledWith()
    {
        Device gpu = Target.Gpu.GetDevice();
        using KernelModule module = gpu.Load(Code);
        using DeviceBuffer<uint> values = gpu.Allocate<uint>(3);
        values.CopyFrom([1, 2, 3]);
        module.GetKernel("scale<unsigned>").Launch(1, 3, [values, 5u]);
        uint[] result = new uint[3];
        values.CopyTo(result);
        Assert.Equal([5u, 10u, 15u], result);
    }
}
