using System.Numerics;
using System.Runtime.InteropServices;
using WarpFft.Tool.Cli;
using WarpFft.Tool.Data;

namespace WarpFft.Tool.Commands;

/// <summary>The spectrum of a whole record, scaled so that a sine on a bin reads its own amplitude.</summary>
internal sealed class Spectrum
{
    private readonly double[] _bins;

    /// <summary>Detrends and windows the samples in place, and transforms them.</summary>
    public Spectrum(
        NumericArray signal, FrequencyAxis axis, Trend trend, WindowResponse window, Transformer transformer)
    {
        Axis = axis;
        HasMean = trend == Trend.None;
        double largestSample = GetLargestSample(signal);
        Detrending.Remove(signal, trend);
        RoundingNoise = (signal.Numbers.Max(Math.Abs) * (transformer.IsSingle ? 1e-6 : 1e-14))
            + (trend > Trend.Constant ? largestSample * 1e-13 : 0);
        window.Apply(signal);
        _bins = transformer.Forward(signal);
        for (int index = 0; index < _bins.Length; index++)
        {
            _bins[index] /= window.Sum;
        }

        if (!HasMean && window.IsRectangular)
        {
            // Only rounding errors are left of the mean.
            Array.Clear(_bins, 0, 2);
        }

        Amplitudes = new double[axis.Count];
        for (int index = 0; index < Amplitudes.Length; index++)
        {
            int bin = axis.FirstBin + index;
            Amplitudes[index] = this[bin].Magnitude * GetFoldingFactor(bin);
            if (!double.IsFinite(Amplitudes[index]))
            {
                throw OverflowGuard.Overflow(transformer.IsSingle);
            }
        }
    }

    public FrequencyAxis Axis { get; }

    /// <summary>The amplitude at each index of <see cref="Axis"/>.</summary>
    public double[] Amplitudes { get; }

    /// <summary>Whether the signal's mean was left in.</summary>
    public bool HasMean { get; }

    /// <summary>The amplitude below which a bin may hold nothing but rounding errors.</summary>
    public double RoundingNoise { get; }

    /// <summary>The value of any bin of the periodic, two-sided spectrum.</summary>
    public Complex this[int bin]
    {
        get
        {
            ReadOnlySpan<Complex> stored = MemoryMarshal.Cast<double, Complex>(_bins);
            int length = Axis.TransformLength;
            int position = ((bin % length) + length) % length;
            return position < stored.Length ? stored[position] : Complex.Conjugate(stored[length - position]);
        }
    }

    /// <summary>2 where a real sine is split between a bin and its mirror image, and otherwise 1.</summary>
    public int GetFoldingFactor(int bin) => Axis.IsComplex || bin == 0 || 2 * bin == Axis.TransformLength ? 1 : 2;

    private static double GetLargestSample(NumericArray signal)
    {
        int index = Array.FindIndex(signal.Numbers, number => !double.IsFinite(number));
        return index < 0
            ? signal.Numbers.Max(Math.Abs)
            : throw new InvalidDataException(
                $"Sample {(index / signal.NumbersPerValue) + 1} is {signal.Numbers[index]}; "
                + "a spectrum needs finite samples.");
    }
}
