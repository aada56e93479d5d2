using System.Numerics;
using System.Runtime.InteropServices;
using WarpFft.Tool.Data;

namespace WarpFft.Tool.Commands;

/// <summary>A bin that is above its neighbours, and the sine between the bins that would explain all three.</summary>
internal readonly record struct Peak(int Bin, double Amplitude, double Frequency, double SineAmplitude);

/// <summary>
/// The amplitude spectrum of a whole record with its trend removed and no window: a sine on a bin reads its own
/// amplitude. Frequencies ascend, from 0 for real samples and from minus half the rate for complex ones.
/// </summary>
internal sealed class Spectrum
{
    private readonly double _roundingNoise, _rate;
    private readonly int _count, _firstBin;
    private readonly double[] _bins;

    /// <summary>The trend is a polynomial of that degree, and is taken from the signal in place.</summary>
    public Spectrum(NumericArray signal, double rate, int degree, Transformer transformer)
    {
        (_count, _rate, _firstBin) = (signal.Count, rate, signal.IsComplex ? -(signal.Count / 2) : 0);
        double largest = RemoveTrend(signal, degree);
        _roundingNoise = (signal.Numbers.Max(Math.Abs) * (transformer.IsSingle ? 1e-6 : 1e-14)) + (degree == 0 ? 0 : largest * 1e-13);
        NumericArray bins = transformer.Forward(signal);
        (_bins, Amplitudes, Frequencies) = (bins.Numbers, new double[bins.Count], new double[bins.Count]);
        for (int index = 0; index < Amplitudes.Length; index++)
        {
            // A real sine is split between a bin and its mirror image, except at Nyquist.
            int bin = _firstBin + index;
            Amplitudes[index] = bin == 0 ? 0 : Value(bin).Magnitude / _count * (signal.IsComplex || 2 * bin == _count ? 1 : 2);
            Frequencies[index] = double.IsFinite(Amplitudes[index]) ? bin * rate / _count
                : throw new InvalidDataException("The samples are too large for this precision: their spectrum overflows.");
        }
    }

    public double[] Frequencies { get; }

    public double[] Amplitudes { get; }

    public double BinWidth => _rate / _count;

    /// <summary>The strongest local maxima, strongest first.</summary>
    public Peak[] Peaks(int most) =>
    [
        .. Enumerable.Range(0, Amplitudes.Length)
            .Where(index => Amplitudes[index] > Math.Max(_roundingNoise, At(index - 1)) && Amplitudes[index] >= At(index + 1))
            .OrderByDescending(At)
            .Take(most)
            .Select(index => Interpolate(_firstBin + index, Amplitudes[index])),
    ];

    /// <summary>By least squares, with the polynomials that are orthogonal on evenly spaced points. Returns the largest sample.</summary>
    private static double RemoveTrend(NumericArray signal, int degree)
    {
        (double[] numbers, int count, int parts, double largest) = (signal.Numbers, signal.Count, signal.NumbersPerValue, 0);
        for (int index = 0; index < numbers.Length; index++)
        {
            largest = double.IsFinite(numbers[index]) ? Math.Max(largest, Math.Abs(numbers[index]))
                : throw new InvalidDataException($"Sample {(index / parts) + 1} is {numbers[index]}; a spectrum needs finite samples.");
        }

        for (int step = 0; step < Math.Min(degree + 1, count) * parts; step++)
        {
            (int power, int part) = Math.DivRem(step, parts);
            (double middle, double variance, double weight) = ((count - 1) / 2.0, (((double)count * count) - 1) / 12, 0);
            double norm = count * power switch { 0 => 1, 1 => variance, _ => variance * (((double)count * count) - 4) / 15 };
            double Basis(int sample) => power == 0 ? 1 : power == 1 ? sample - middle : ((sample - middle) * (sample - middle)) - variance;
            for (int sample = 0; sample < count; sample++)
            {
                weight += numbers[(sample * parts) + part] * Basis(sample) / norm;
            }

            for (int sample = 0; sample < count; sample++)
            {
                numbers[(sample * parts) + part] -= weight * Basis(sample);
            }
        }

        return largest;
    }

    /// <summary>
    /// Jacobsen's ratio of three complex bins, which is tan(πd/N) / tan(π/N) for a lone tone d bins away. Bin 0 went with the
    /// mean, so a peak beside it uses its other neighbour alone. What no tone explains stays on its bin.
    /// </summary>
    private Peak Interpolate(int bin, double amplitude)
    {
        (Complex below, Complex at, Complex above) = (Value(bin - 1), Value(bin), Value(bin + 1));
        double offset = Math.Abs(bin) == 1
            ? bin * (Value(2 * bin) / (Value(2 * bin) - at)).Real
            : Math.Atan(((below - above) / ((2 * at) - below - above)).Real * double.TanPi(1.0 / _count)) * _count / Math.PI;
        offset = Math.Abs(offset) < 0.6 && _count > 4 && 2 * Math.Abs(bin) != _count ? Math.Round(Math.Clamp(offset, -0.4999, 0.4999), 6) : 0;
        return new Peak(bin, amplitude, (bin + offset) * _rate / _count, offset == 0 ? amplitude : amplitude * _count * double.SinPi(offset / _count) / double.SinPi(offset));
    }

    /// <summary>Any bin, of which a real signal's spectrum stores half.</summary>
    private Complex Value(int bin)
    {
        Span<Complex> stored = MemoryMarshal.Cast<double, Complex>(_bins.AsSpan());
        bin = (bin + _count) % _count;
        return bin < stored.Length ? stored[bin] : Complex.Conjugate(stored[_count - bin]);
    }

    private double At(int index) => index >= 0 && index < Amplitudes.Length ? Amplitudes[index] : 0;
}
