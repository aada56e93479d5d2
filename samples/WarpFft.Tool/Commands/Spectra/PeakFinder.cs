using System.Numerics;
using WarpFft.Tool.Data;

namespace WarpFft.Tool.Commands;

/// <summary>
/// Finds the strongest sines in a spectrum. A local maximum is left out as a side lobe if the leakage of stronger
/// sines could account for it, unless it is a narrow line that differs from the leakage predicted there.
/// </summary>
internal sealed class PeakFinder(Spectrum spectrum, WindowResponse window)
{
    /// <summary>Allows for sines that fade or stop, which leak more than steady ones.</summary>
    private const double LeakageMargin = 3;

    /// <summary>Only the leakage of this many of the strongest sines is counted.</summary>
    private const int MaxLeakingSines = 32;

    /// <summary>A peak is a narrow line if it is this many times as high as most of its neighbours.</summary>
    private const double Prominence = 4;

    private const int NeighborsPerSide = 7;
    private const int MaxHighNeighbors = 5;

    private readonly FrequencyAxis _axis = spectrum.Axis;
    private readonly List<LeakingSine> _leaking = [];

    /// <summary>The peaks, in descending order of their sines' amplitudes.</summary>
    public Peak[] Find(int maxCount)
    {
        var candidates = new PriorityQueue<int, double>(
            Enumerable.Range(_axis.FirstBin, _axis.Count)
                .Where(IsLocalMaximum)
                .Select(bin => (bin, -GetAmplitude(bin) / window.GetGain(EstimateOffset(bin)))));
        List<Peak> peaks = [];
        while (peaks.Count < maxCount && candidates.TryDequeue(out int bin, out _))
        {
            double magnitude = spectrum[bin].Magnitude;
            double leakage = GetLeakageBound(bin);
            bool isLineOnLeakage = leakage > magnitude / 10 && IsNarrowLine(bin);
            if (magnitude <= leakage && !isLineOnLeakage)
            {
                continue;
            }

            // Leakage varies slowly from bin to bin, so it cancels in the second difference.
            double offset = EstimateOffset(bin);
            double sineMagnitude = isLineOnLeakage
                ? GetUnexplainedCurvature(bin).Magnitude / window.GetCurvature(offset).Magnitude
                : magnitude / window.GetGain(offset);
            if (peaks.Count < MaxLeakingSines)
            {
                double phase = (GetCurvature(bin) / window.GetCurvature(offset)).Phase;
                var phasor = Complex.FromPolarCoordinates(sineMagnitude, phase);
                var sine = new LeakingSine(bin + offset, phasor, MeasureBroadening(bin, sineMagnitude));
                _leaking.Add(sine);
                if (spectrum.GetFoldingFactor(bin) == 2)
                {
                    _leaking.Add(sine with { Position = -sine.Position, Phasor = Complex.Conjugate(phasor) });
                }
            }

            // What a window leaves of a removed mean has side lobes too, but is not a sine.
            if (bin != 0 || spectrum.HasMean)
            {
                double frequency = _axis[bin + offset - _axis.FirstBin];
                peaks.Add(new Peak(bin, GetAmplitude(bin), frequency, sineMagnitude * spectrum.GetFoldingFactor(bin)));
            }
        }

        return [.. peaks.OrderByDescending(peak => peak.SineAmplitude)];
    }

    private double GetAmplitude(int bin) => spectrum.Amplitudes[bin - _axis.FirstBin];

    private bool IsLocalMaximum(int bin)
    {
        double magnitude = GetMagnitude(bin);
        return GetAmplitude(bin) > spectrum.RoundingNoise
            && (magnitude > GetMagnitude(bin - 1) || _axis.TransformLength == 1)
            && magnitude >= GetMagnitude(bin + 1);
    }

    /// <summary>The magnitude of any bin of the two-sided spectrum.</summary>
    private double GetMagnitude(int bin) => (uint)(bin - _axis.FirstBin) < _axis.Count
        ? GetAmplitude(bin) / spectrum.GetFoldingFactor(bin)
        : spectrum[bin].Magnitude;

    /// <summary>The offset of the sine from its bin. A peak that no single sine explains stays on its bin.</summary>
    private double EstimateOffset(int bin)
    {
        bool isOwnMirror = !_axis.IsComplex && spectrum.GetFoldingFactor(bin) == 1;
        if (isOwnMirror || _axis.TransformLength <= 4)
        {
            return 0;
        }

        // Removing the mean has zeroed bin 0, so a peak beside it uses only its other neighbour.
        double offset = IsBesideRemovedMean(bin)
            ? bin * (spectrum[2 * bin] / (spectrum[2 * bin] - spectrum[bin])).Real
            : window.EstimateOffset(spectrum[bin - 1], spectrum[bin], spectrum[bin + 1]);
        return Math.Abs(offset) < 0.6 ? Math.Round(Math.Clamp(offset, -0.4999, 0.4999), 6) : 0;
    }

    private bool IsBesideRemovedMean(int bin) => Math.Abs(bin) == 1 && !spectrum.HasMean && window.IsRectangular;

    /// <summary>The offset of a sine from a bin, the shorter way round the periodic spectrum.</summary>
    private double GetOffset(LeakingSine sine, int bin)
    {
        double offset = sine.Position - bin;
        return offset - (Math.Round(offset / _axis.TransformLength) * _axis.TransformLength);
    }

    /// <summary>The most that the stronger sines can plausibly put into a bin.</summary>
    private double GetLeakageBound(int bin)
    {
        double total = 0;
        foreach (LeakingSine sine in _leaking)
        {
            double distance = Math.Abs(GetOffset(sine, bin)) / sine.Broadening;
            total = double.Hypot(total, sine.Phasor.Magnitude * window.GetEnvelope(distance));
        }

        return LeakageMargin * total;
    }

    /// <summary>
    /// Whether a bin holds a sine of its own. A side lobe is either predicted by the window's response or, if its
    /// sine is not steady, one of a series of similar height.
    /// </summary>
    private bool IsNarrowLine(int bin)
    {
        // Removing the mean leaves a step beside bin 0, which is no line.
        if (IsBesideRemovedMean(bin) && GetMagnitude(bin) < 2 * GetMagnitude(2 * bin))
        {
            return false;
        }

        double height = GetUnexplainedCurvature(bin).Magnitude;
        bool IsHigh(int shift) => GetUnexplainedCurvature(bin, shift).Magnitude * Prominence >= height;
        int highNeighbors = 0;
        for (int step = 1; step <= NeighborsPerSide && highNeighbors <= MaxHighNeighbors; step++)
        {
            int distance = window.MainLobeRadius + step;
            highNeighbors += (IsHigh(-distance) ? 1 : 0) + (IsHigh(distance) ? 1 : 0);
        }

        return highNeighbors <= MaxHighNeighbors && height > GetCurvature(bin).Magnitude / 2;
    }

    /// <summary>The second difference at or beside a bin, less the response to the sines found near that bin.</summary>
    private Complex GetUnexplainedCurvature(int bin, int shift = 0)
    {
        Complex curvature = GetCurvature(bin + shift);
        foreach (LeakingSine sine in _leaking)
        {
            double offset = GetOffset(sine, bin);
            if (Math.Abs(offset) < WindowResponse.MaxDistance)
            {
                curvature -= sine.Phasor * window.GetCurvature(offset - shift);
            }
        }

        return curvature;
    }

    /// <summary>The second difference of the complex bins.</summary>
    private Complex GetCurvature(int bin) => (2 * spectrum[bin]) - spectrum[bin - 1] - spectrum[bin + 1];

    /// <summary>How many times wider a peak is than a steady sine's, as that of a short burst is.</summary>
    private double MeasureBroadening(int bin, double sineMagnitude)
    {
        int CountHighBins(int direction)
        {
            int count = 0;
            while (count < _axis.TransformLength / 2
                && GetMagnitude(bin + (direction * (count + 1))) is double magnitude
                && magnitude >= sineMagnitude / 2
                && magnitude <= GetMagnitude(bin + (direction * count)))
            {
                count++;
            }

            return count;
        }

        return Math.Max(1, (CountHighBins(-1) + CountHighBins(1)) / window.HalfAmplitudeWidth);
    }

    /// <summary>A complex sine that was found, with its position in bins. A real sine is two of these.</summary>
    private readonly record struct LeakingSine(double Position, Complex Phasor, double Broadening);
}
