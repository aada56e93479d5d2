using System.Diagnostics;

namespace WarpFft.Spectrum;

/// <summary>A recording's spectrum: the mean power of Hann frames that overlap by half.</summary>
internal sealed class Analysis
{
    /// <summary>Computes the spectrum, which can be slow, so call it off the UI thread.</summary>
    public Analysis(Recording recording, int length, Device device, CancellationToken cancellation)
    {
        float[] samples = recording.Samples;
        Length = length = Math.Min(length, samples.Length);
        if (length < 4)
        {
            throw new InvalidDataException($"It has {length} samples, too few for a spectrum.");
        }

        Frames = 1 + ((samples.Length - length) / (length - (length / 2)));
        BinWidth = (double)recording.Rate / length;
        var options = new SpectralOptions
        {
            Device = device,
            ExpectedCalls = 1,
            Segment = length,
            Detrend = false,
            Scaling = SpectralScaling.Spectrum,
        };
        var clock = Stopwatch.StartNew();
        using SpectralPlan<float, float> plan = SignalPlan.ForSingle.Welch(samples.Length, options);
        PlanTime = clock.Elapsed;

        cancellation.ThrowIfCancellationRequested();
        float[] power = new float[plan.OutputLength];
        clock.Restart();
        plan.Run(samples, power);
        TransformTime = clock.Elapsed;

        if (power.Any(bin => float.IsNaN(bin) || float.IsInfinity(bin)))
        {
            throw new InvalidDataException("Some of its samples are not finite, or are far past full scale.");
        }

        Device = plan.Device;
        Reason = plan.Reason;
        Levels = [.. power.Select(bin => 10 * Math.Log10(Math.Max(2 * bin, 1e-30)))];
    }

    public int Length { get; }

    public int Frames { get; }

    /// <summary>The spacing of the bins in hertz.</summary>
    public double BinWidth { get; }

    /// <summary>Each bin in decibels, where a full-scale sine reads 0.</summary>
    public double[] Levels { get; }

    public Device Device { get; }

    public string Reason { get; }

    public TimeSpan PlanTime { get; }

    /// <summary>The time of the transform, including the transfers to and from the device.</summary>
    public TimeSpan TransformTime { get; }

    /// <summary>
    /// Returns the strongest local maximum, refined by parabolic interpolation, or null if there is none.
    /// </summary>
    public (double Frequency, double Level)? Peak()
    {
        int top = Enumerable.Range(1, Levels.Length - 2)
            .Where(bin => Levels[bin] > Levels[bin - 1] && Levels[bin] >= Levels[bin + 1])
            .OrderByDescending(bin => Levels[bin])
            .FirstOrDefault();
        if (top == 0)
        {
            return null;
        }

        double before = Levels[top - 1];
        double after = Levels[top + 1];
        double shift = (before - after) / (2 * (before - (2 * Levels[top]) + after));
        return ((top + shift) * BinWidth, Levels[top] - ((before - after) * shift / 4));
    }
}
