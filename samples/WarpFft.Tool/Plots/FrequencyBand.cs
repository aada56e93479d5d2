using WarpFft.Tool.Data;

namespace WarpFft.Tool.Plots;

/// <summary>The frequencies that a chart shows, and their places along its linear or logarithmic axis.</summary>
internal sealed class FrequencyBand(FrequencyAxis axis, FrequencyRange range)
{
    private const int MinBinsFromCenter = 16;

    public double Low => range.Low;

    public double High => range.High;

    public bool IsLogarithmic => axis.IsLogarithmic;

    public Scale Scale { get; } = Chart.GetFrequencyScale(axis.Time, Math.Max(-range.Low, range.High));

    /// <summary>
    /// The user's range, or else all frequencies, out to the edges of the outer bins on a linear axis.
    /// </summary>
    public static FrequencyBand Choose(FrequencyAxis axis)
    {
        var all = new FrequencyRange(axis[-0.5], axis[axis.Count - 0.5]);
        return new FrequencyBand(axis, axis.Range is null && !axis.IsLogarithmic ? all : axis.Clip(axis.Range ?? all));
    }

    /// <summary>
    /// The user's range, or else the bins around bin 0 that hold every value above a floor, and a margin.
    /// </summary>
    public static FrequencyBand Choose(FrequencyAxis axis, IEnumerable<double[]> channels, double floor)
    {
        if (axis.Range is not null || axis.IsLogarithmic || axis.Count == 1)
        {
            return Choose(axis);
        }

        int center = -axis.FirstBin;
        int radius = channels.Max(values => Math.Max(
            center - Array.FindIndex(values, value => value > floor),
            Array.FindLastIndex(values, value => value > floor) - center));
        radius = Math.Max(MinBinsFromCenter, radius + (radius / 4));
        return new FrequencyBand(axis, axis.Clip(new FrequencyRange(axis[center - radius], axis[center + radius])));
    }

    /// <summary>The frequency at a fraction of the way along the axis.</summary>
    public double GetFrequency(double fraction) =>
        IsLogarithmic ? Low * Math.Pow(High / Low, fraction) : double.Lerp(Low, High, fraction);

    /// <summary>The fraction of the way along the axis at which a frequency lies.</summary>
    public double GetFraction(double frequency) =>
        IsLogarithmic ? Math.Log(frequency / Low) / Math.Log(High / Low) : (frequency - Low) / (High - Low);

    /// <summary>
    /// The bins in one of the equal cells that the axis is divided into, or else the bin nearest to it.
    /// </summary>
    public Range GetIndices(int cell, int cellCount)
    {
        double start = axis.IndexOf(GetFrequency((double)cell / cellCount));
        double end = axis.IndexOf(GetFrequency((cell + 1.0) / cellCount));
        int first = (int)Math.Clamp(Math.Ceiling(start - 1e-6), 0, axis.Count - 1);
        int last = (int)Math.Clamp(Math.Floor(end + 1e-6), 0, axis.Count - 1);
        int nearest = (int)Math.Clamp(Math.Round((start + end) / 2), 0, axis.Count - 1);
        return first <= last ? first..(last + 1) : nearest..(nearest + 1);
    }

    /// <summary>A frequency in the axis's unit, with enough digits to place it in a narrow band far from 0.</summary>
    public string Format(double frequency)
    {
        double relativeWidth = (High - Low) / Math.Max(-Low, High);
        int digits = Math.Clamp(5 - (int)Math.Log10(relativeWidth), 5, 15);
        return (frequency / Scale.Size).ToString($"G{digits}", null);
    }
}
