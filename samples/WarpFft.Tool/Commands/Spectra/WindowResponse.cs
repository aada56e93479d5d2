using System.Numerics;
using WarpFft.Tool.Data;

namespace WarpFft.Tool.Commands;

/// <summary>
/// A window, and the shape that it gives to a sine in the spectrum. Offsets and distances are in bins.
/// </summary>
internal sealed class WindowResponse
{
    /// <summary>The distance from a sine up to which its response is known, and not only bounded.</summary>
    public const int MaxDistance = 32;

    /// <summary>The largest offset that the tables cover. Noise can put a sine a little past half a bin.</summary>
    private const double MaxOffset = 0.6;

    private const int OffsetSteps = 256;

    /// <summary>The response, in bins, hardly depends on the length, so a longer window is resampled to this.</summary>
    private const int MaxResampledLength = 1024;

    private const int EnvelopeStepsPerBin = 8;

    private readonly double[]? _weights;
    private readonly double[] _resampled;
    private readonly double[] _ratios = new double[OffsetSteps + 1];
    private readonly double[] _gains = new double[OffsetSteps + 1];
    private readonly double[] _envelope;

    /// <summary>Measures a window of a length. Null is the rectangular window.</summary>
    public WindowResponse(Window? window, int length)
    {
        double[]? weights = window?.GetWeights(length);
        _weights = weights.AsSpan().ContainsAnyExcept(1) ? weights : null;
        Sum = _weights?.Sum() ?? length;
        _resampled = Resample(_weights, length);
        if (!(Sum > 0 && _resampled.Sum() > 0))
        {
            throw new InvalidDataException($"The --window has no weight over {length} samples. Choose a wider one.");
        }

        for (int step = 0; step <= OffsetSteps; step++)
        {
            double offset = step * MaxOffset / OffsetSteps;
            Complex below = Evaluate(offset + 1);
            Complex center = Evaluate(offset);
            Complex above = Evaluate(offset - 1);
            _ratios[step] = GetRatio(below, center, above);
            _gains[step] = center.Magnitude;
        }

        int steps = Math.Clamp(length / 2, 1, MaxDistance) * EnvelopeStepsPerBin;
        _envelope =
            [.. Enumerable.Range(0, steps + 1).Select(step => Evaluate((double)step / EnvelopeStepsPerBin).Magnitude)];
        int edge = Array.FindIndex(_envelope, gain => gain < 0.5) is int found and >= 0 ? found : steps;
        HalfAmplitudeWidth = 2.0 * edge / EnvelopeStepsPerBin;
        while (edge < steps && _envelope[edge + 1] < _envelope[edge])
        {
            edge++;
        }

        MainLobeRadius = (edge + EnvelopeStepsPerBin - 1) / EnvelopeStepsPerBin;
        _envelope[steps] = _envelope[^EnvelopeStepsPerBin..].Max();
        for (int step = steps - 1; step >= 0; step--)
        {
            _envelope[step] = Math.Max(_envelope[step], _envelope[step + 1]);
        }
    }

    public bool IsRectangular => _weights is null;

    /// <summary>The sum of the weights.</summary>
    public double Sum { get; }

    /// <summary>The distance from a sine to the first null of its response, rounded up.</summary>
    public int MainLobeRadius { get; }

    /// <summary>The full width of the main lobe at half its amplitude.</summary>
    public double HalfAmplitudeWidth { get; }

    /// <summary>Multiplies the samples by the weights, in place.</summary>
    public void Apply(NumericArray signal)
    {
        for (int index = 0; _weights is not null && index < signal.Numbers.Length; index++)
        {
            signal.Numbers[index] *= _weights[index / signal.NumbersPerValue];
        }
    }

    /// <summary>The offset of a sine from the middle of three bins, or NaN if no single sine explains them.</summary>
    public double EstimateOffset(Complex below, Complex center, Complex above)
    {
        double ratio = GetRatio(below, center, above);
        double size = Math.Abs(ratio);
        if (!(size < _ratios[^1]))
        {
            return double.NaN;
        }

        int found = Array.BinarySearch(_ratios, size);
        int step = Math.Clamp(found >= 0 ? found : ~found - 1, 0, OffsetSteps - 1);
        double fraction = (size - _ratios[step]) / (_ratios[step + 1] - _ratios[step]);
        return Math.CopySign((step + fraction) * MaxOffset / OffsetSteps, ratio);
    }

    /// <summary>The magnitude of a bin, for a complex sine of amplitude 1 at an offset from it.</summary>
    public double GetGain(double offset)
    {
        double position = Math.Abs(offset) * OffsetSteps / MaxOffset;
        int step = (int)position;
        return offset == 0 ? 1 : double.Lerp(_gains[step], _gains[step + 1], position - step);
    }

    /// <summary>The second difference of the complex bins, for a complex sine of amplitude 1 at an offset.</summary>
    public Complex GetCurvature(double offset) => (2 * Evaluate(offset)) - Evaluate(offset + 1) - Evaluate(offset - 1);

    /// <summary>An upper bound on the leakage of a sine of amplitude 1, at a distance from it or further.</summary>
    public double GetEnvelope(double distance)
    {
        // Past the table, no window's side lobes fall more slowly than the rectangular window's.
        double step = distance * EnvelopeStepsPerBin;
        int last = _envelope.Length - 1;
        return step < last ? _envelope[(int)step] : _envelope[last] * last / step;
    }

    /// <summary>Jacobsen's ratio of three complex bins, which grows with a sine's offset from the middle one.</summary>
    private static double GetRatio(Complex below, Complex center, Complex above) =>
        ((below - above) / ((2 * center) - below - above)).Real;

    /// <summary>Interpolates the weights linearly onto fewer points, and scales them to a sum of 1.</summary>
    private static double[] Resample(double[]? weights, int length)
    {
        double[] resampled = new double[Math.Min(length, MaxResampledLength)];
        for (int index = 0; index < resampled.Length; index++)
        {
            double position = (double)index * length / resampled.Length;
            int before = (int)position;
            resampled[index] = weights is null
                ? 1
                : double.Lerp(weights[before], weights[(before + 1) % length], position - before);
        }

        double sum = resampled.Sum();
        return Array.ConvertAll(resampled, weight => weight / sum);
    }

    /// <summary>The value of a bin, for a complex sine of amplitude 1 at an offset above it.</summary>
    private Complex Evaluate(double offset)
    {
        var rotation = Complex.FromPolarCoordinates(1, Math.Tau * offset / _resampled.Length);
        Complex sum = 0;
        for (int index = _resampled.Length - 1; index >= 0; index--)
        {
            sum = (sum * rotation) + _resampled[index];
        }

        return sum;
    }
}
