namespace WarpFft.OwnKernel;

/// <summary>
/// An FFT, a kernel on its bins and the inverse FFT, in order on one stream and without leaving the GPU.
/// </summary>
internal static class LowPass
{
    private const int Length = 4096;
    private const int Rows = 64;
    private const int Cutoff = 100;

    /// <summary>Filters a signal of two tones, and returns whether only the low one is left.</summary>
    public static bool Run(KernelModule module)
    {
        Device gpu = module.Device;
        using var plan = FftPlan.ForSingle(Length, Rows, new FftOptions { Device = gpu });
        using DeviceBuffer<float> samples = gpu.Allocate<float>(Length * Rows);
        using DeviceBuffer<ComplexF> bins = gpu.Allocate<ComplexF>(plan.BinCount * Rows);
        using DeviceStream stream = gpu.CreateStream();
        float[] signal = [.. Enumerable.Range(0, Length * Rows).Select(n => Tone(5, n) + Tone(900, n))];
        samples.CopyFrom(signal);

        plan.Forward(samples, bins, stream);
        module.GetKernel("low_pass<float2>")
            .LaunchFor(bins.Length, [bins, (int)bins.Length, (int)plan.BinCount, Cutoff], stream);
        plan.Inverse(bins, samples, stream);

        samples.CopyTo(signal);
        float error = signal.Select((sample, n) => Math.Abs(sample - Tone(5, n))).Max();
        Console.WriteLine($"Only the low tone is left, to within {error:G2}.");
        return error < 1e-5;
    }

    private static float Tone(int cycles, int n) => (float)double.SinPi(2.0 * cycles * n / Length);
}
