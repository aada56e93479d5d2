using System.Numerics;
using System.Runtime.InteropServices;
using WarpFft.Tool.Files;

namespace WarpFft.Tool;

internal readonly record struct Peak(double Frequency, double Amplitude);

/// <summary>
/// The amplitude spectrum of a whole record with its mean removed and no window: a sine on a bin reads its own
/// amplitude. Frequencies ascend, from 0 for real samples and from minus half the rate for complex ones.
/// </summary>
internal sealed class Spectrum
{
    private readonly double _roundingNoise;

    public Spectrum(NumericArray signal, double rate, Transformer transformer)
    {
        int count = signal.Count;
        double[] centred = Centre(signal);
        NumericArray bins = transformer.Forward(signal with { Numbers = centred });
        double[] amplitudes = new double[bins.Count];
        Span<Complex> values = MemoryMarshal.Cast<double, Complex>(bins.Numbers.AsSpan());
        for (int bin = 1; bin < amplitudes.Length; bin++)
        {
            // A real sine is split between a bin and its mirror image, except at Nyquist.
            amplitudes[bin] = values[bin].Magnitude / count * (signal.IsComplex || 2 * bin == count ? 1 : 2);
        }

        if (!amplitudes.All(double.IsFinite))
        {
            throw new InvalidDataException("The samples are too large for this precision: their spectrum overflows.");
        }

        Amplitudes = signal.IsComplex ? Fft.Shift(amplitudes) : amplitudes;
        Frequencies = [.. Enumerable.Range(signal.IsComplex ? -(count / 2) : 0, amplitudes.Length).Select(bin => bin * rate / count)];
        IsSingle = bins.IsSingle;
        _roundingNoise = centred.Max(Math.Abs) * (IsSingle ? 1e-6 : 1e-14);
    }

    public double[] Frequencies { get; }

    public double[] Amplitudes { get; }

    public bool IsSingle { get; }

    /// <summary>The strongest local maxima, strongest first.</summary>
    public Peak[] Peaks(int most) =>
    [
        .. Enumerable.Range(0, Amplitudes.Length)
            .Where(bin => Amplitudes[bin] > Math.Max(_roundingNoise, At(bin - 1)) && Amplitudes[bin] >= At(bin + 1))
            .OrderByDescending(At)
            .Take(most)
            .Select(bin => new Peak(Frequencies[bin], Amplitudes[bin])),
    ];

    private static double[] Centre(NumericArray signal)
    {
        double[] numbers = signal.Numbers, means = new double[signal.Parts];
        for (int index = 0; index < numbers.Length; index++)
        {
            means[index % signal.Parts] += double.IsFinite(numbers[index])
                ? numbers[index] / signal.Count
                : throw new InvalidDataException($"Sample {(index / signal.Parts) + 1} is {numbers[index]}; a spectrum needs finite samples.");
        }

        return [.. numbers.Select((number, index) => number - means[index % signal.Parts])];
    }

    private double At(int bin) => bin >= 0 && bin < Amplitudes.Length ? Amplitudes[bin] : 0;
}
