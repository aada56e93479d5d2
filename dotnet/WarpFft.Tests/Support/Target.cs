namespace WarpFft.Tests.Support;

/// <summary>An FFT engine on a device. The same tests run on each target that is present.</summary>
public enum Target
{
    Cpu,
    Gpu,
    CuFft,
}

internal static class Targets
{
    private static readonly Lazy<bool> s_hasCuFft = new(() =>
        Record.Exception(() => FftPlan.ForDouble(2, 1, new FftOptions { Engine = FftEngine.CuFft }).Dispose())
            is not NativeLibraryException);

    private static readonly Lazy<bool> s_hasSimdKernels =
        new(() => Device.Cpu.Info.Name.Contains("AVX", StringComparison.Ordinal));

    public static TheoryData<Target> All => new(Enum.GetValues<Target>());

    public static TheoryData<Target> Devices => new(Target.Cpu, Target.Gpu);

    public static MatrixTheoryData<Target, Kind> AllKinds => new(Enum.GetValues<Target>(), Enum.GetValues<Kind>());

    /// <summary>Returns the target's device, or skips the test if the target is absent.</summary>
    public static Device GetDevice(this Target target)
    {
        if (target == Target.Cpu)
        {
            return Device.Cpu;
        }

        Assert.SkipWhen(Device.Gpus.Count == 0, "There is no NVIDIA GPU.");
        Assert.SkipWhen(target == Target.CuFft && !s_hasCuFft.Value, "cuFFT is not installed.");
        return Device.Gpus[0];
    }

    public static FftOptions Options(this Target target, FftNorm norm = FftNorm.Backward) =>
        new()
        {
            Device = target.GetDevice(),
            Norm = norm,
            Engine = target == Target.CuFft ? FftEngine.CuFft : FftEngine.BuiltIn,
        };

    /// <summary>
    /// Returns the bound C u sqrt(log2 N) on the relative L2 error, where u is the unit roundoff and C is the constant
    /// that our engines promise. cuFFT promises no bound, so its C only has to tell a right result from a wrong one.
    /// </summary>
    public static double ErrorBound(this Target target, Kind kind, int length) =>
        target switch
        {
            Target.Gpu => IsSmooth(length) ? 1.5 : 3,
            Target.Cpu => s_hasSimdKernels.Value && IsSmooth(length, largestPrime: 7) ? 1.5 : 5,
            _ => 10,
        }
        * Math.ScaleB(1, kind.IsDouble() ? -53 : -24) * Math.Sqrt(Math.Log2(length));

    /// <summary>Whether no prime factor is above <paramref name="largestPrime"/>.</summary>
    public static bool IsSmooth(int length, int largestPrime = 13)
    {
        for (int factor = 2; factor <= largestPrime; factor++)
        {
            while (length % factor == 0)
            {
                length /= factor;
            }
        }

        return length == 1;
    }
}
