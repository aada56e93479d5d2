using System.Numerics;
using System.Runtime.InteropServices;
using MathNet.Numerics.IntegralTransforms;

namespace WarpFft.Benchmarks;

/// <summary>
/// Other .NET FFT libraries, on one thread. Those that work in place are not charged for a copy of the input: they keep
/// transforming their own output, and x64 is no slower on the infinities and NaNs that result.
/// </summary>
internal static class ManagedPeers
{
    public static string[] Names { get; } = ["Math.NET", "FftFlat", "NWaves", "FftSharp"];

    public static unsafe IEnumerable<Candidate> Plan(HostFixture fixture)
    {
        MathNet.Numerics.Control.UseSingleThread();
        int length = (int)fixture.Problem.Dimensions.Single();
        double[] scalars = new ReadOnlySpan<double>(fixture.Input, fixture.InputBytes / sizeof(double)).ToArray();
        Func<string, Candidate> plan = fixture.Problem.IsReal
            ? name => ForReal(name, scalars)
            : name => ForComplex(name, scalars);

        // Only Math.NET supports lengths that are not powers of two.
        return Names.Take(int.IsPow2(length) ? Names.Length : 1).Select(plan);
    }

    private static Candidate ForComplex(string name, double[] scalars)
    {
        Complex[] data = [.. MemoryMarshal.Cast<double, Complex>(scalars)];
        ReadOnlySpan<byte> Result() => MemoryMarshal.AsBytes(data.AsSpan());
        switch (name)
        {
            case "FftFlat":
                var flat = new FftFlat.FastFourierTransform(data.Length);
                return new(name, () => flat.Forward(data), Result);
            case "NWaves":
                var waves = new NWaves.Transforms.Fft64(data.Length);
                double[] reals = [.. data.Select(value => value.Real)];
                double[] imaginaries = [.. data.Select(value => value.Imaginary)];
                return new(name, () => waves.Direct(reals, imaginaries), () => Interleaved(reals, imaginaries));
            case "FftSharp":
                return new(name, () => FftSharp.FFT.Forward(data), Result);
            default:
                return new(name, () => Fourier.Forward(data, FourierOptions.Matlab), Result);
        }
    }

    private static Candidate ForReal(string name, double[] samples)
    {
        int length = samples.Length;
        int bins = (length / 2) + 1;
        double[] data = [.. samples, .. new double[(2 * bins) - length]];
        ReadOnlySpan<byte> Result() => MemoryMarshal.AsBytes(data.AsSpan());
        switch (name)
        {
            case "FftFlat":
                var flat = new FftFlat.RealFourierTransform(length);
                return new(name, () => flat.Forward(data), Result);
            case "NWaves":
                var waves = new NWaves.Transforms.RealFft64(length);
                double[] reals = new double[bins];
                double[] imaginaries = new double[bins];
                return new(
                    name, () => waves.Direct(samples, reals, imaginaries), () => Interleaved(reals, imaginaries));
            case "FftSharp":
                Complex[] spectrum = [];
                return new(
                    name,
                    () => spectrum = FftSharp.FFT.ForwardReal(samples),
                    () => MemoryMarshal.AsBytes(spectrum.AsSpan()));
            default:
                return new(name, () => Fourier.ForwardReal(data, length, FourierOptions.Matlab), Result);
        }
    }

    private static ReadOnlySpan<byte> Interleaved(double[] reals, double[] imaginaries) =>
        MemoryMarshal.AsBytes(
            reals.Zip(imaginaries, (real, imaginary) => new Complex(real, imaginary)).ToArray().AsSpan());
}
