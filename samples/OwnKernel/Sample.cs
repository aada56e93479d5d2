namespace WarpFft.OwnKernel;

internal static class Sample
{
    /// <summary>
    /// Compiles the sample's kernels. An app would do this once, with <c>warpfft compile</c>, and ship the PTX for
    /// <see cref="KernelCode.FromFile"/>.
    /// </summary>
    public static KernelCode Compile(string folder) =>
        KernelCode.CompileFiles(
            Directory.GetFiles(folder, "*.cu").Order(), new CompileOptions { Instances = { "low_pass<float2>" } });

    /// <summary>Runs both examples, and returns whether their results are right.</summary>
    public static bool Run(KernelCode code, Device gpu)
    {
        using KernelModule module = gpu.Load(code);
        return Particles.Run(module) & LowPass.Run(module);
    }
}
