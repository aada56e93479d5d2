using System.Diagnostics;

namespace WarpFft.Spectrum;

/// <summary>A recording's spectrum: the mean power of Hann frames that overlap by half.</summary>
internal sealed class Analysis
{
    /// <summary>The samples that go to the device in one call.</summary>
    private const int BatchSamples = 1 << 24;

    /// <summary>Does all the work, so call it off the window's thread.</summary>
    public Analysis(Recording recording, int length, Device device, CancellationToken cancellation)
    {
        float[] samples = recording.Samples;
        Length = length = Math.Min(length, samples.Length);
        if (length < 4)
        {
            throw new InvalidDataException($"It has {length} samples, too few for a spectrum.");
        }

        int hop = length / 2, bins = (length / 2) + 1;
        Frames = 1 + ((samples.Length - length) / hop);
        BinWidth = (double)recording.Rate / length;
        float[] window = [.. Enumerable.Range(0, length).Select(n => (float)(1 - Math.Cos(2 * Math.PI * n / length)) * 2 / length)];

        // One plan and one pair of pinned buffers serve every batch, the shorter last one too.
        int batch = Math.Min(Frames, BatchSamples / length);
        var clock = Stopwatch.StartNew();
        var options = new FftOptions { Device = device, ExpectedCalls = Frames / batch };
        using FftPlan<float, ComplexF> plan = FftPlan.ForSingle(length, batch, options);
        using PinnedBuffer<float> input = plan.Device.AllocatePinned<float>(batch * length);
        using PinnedBuffer<ComplexF> output = plan.Device.AllocatePinned<ComplexF>(batch * bins);
        PlanTime = clock.Elapsed;

        double[] power = new double[bins];
        for (int first = 0; first < Frames; first += batch)
        {
            cancellation.ThrowIfCancellationRequested();
            int rows = Math.Min(batch, Frames - first);
            Span<float> frames = input.Slice(0, rows * length);
            Span<ComplexF> spectra = output.Slice(0, rows * bins);
            for (int row = 0; row < rows; row++)
            {
                for (int n = 0; n < length; n++)
                {
                    frames[(row * length) + n] = samples[((first + row) * hop) + n] * window[n];
                }
            }

            clock.Restart();
            plan.Forward(frames, spectra);
            TransformTime += clock.Elapsed;

            for (int index = 0; index < spectra.Length; index++)
            {
                ComplexF value = spectra[index];
                power[index % bins] += (value.Real * value.Real) + (value.Imaginary * value.Imaginary);
            }
        }

        if (power.Any(sum => double.IsNaN(sum) || double.IsInfinity(sum)))
        {
            throw new InvalidDataException("Some of its samples are not finite, or are far past full scale.");
        }

        (Device, Reason) = (plan.Device, plan.Reason);
        Levels = [.. power.Select(sum => 10 * Math.Log10(Math.Max(sum / Frames, 1e-30)))];
    }

    public int Length { get; }

    public int Frames { get; }

    /// <summary>In hertz.</summary>
    public double BinWidth { get; }

    /// <summary>Each bin in decibels, where a full-scale sine reads 0.</summary>
    public double[] Levels { get; }

    public Device Device { get; }

    public string Reason { get; }

    public TimeSpan PlanTime { get; }

    /// <summary>With the transfers to and from the device.</summary>
    public TimeSpan TransformTime { get; }

    /// <summary>The top of a parabola through the strongest local maximum, if there is one.</summary>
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

        double before = Levels[top - 1], after = Levels[top + 1], shift = (before - after) / (2 * (before - (2 * Levels[top]) + after));
        return ((top + shift) * BinWidth, Levels[top] - ((before - after) * shift / 4));
    }
}
