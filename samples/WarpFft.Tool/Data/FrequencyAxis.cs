namespace WarpFft.Tool.Data;

/// <summary>An interval of frequencies, with <paramref name="Low"/> below <paramref name="High"/>.</summary>
internal sealed record FrequencyRange(double Low, double High);

/// <summary>
/// The frequencies of an FFT's bins, and the part of them that a plot shows. An index counts the bins in ascending
/// order of frequency: from 0 for real samples, and from minus half the rate for complex ones.
/// </summary>
internal sealed record FrequencyAxis(TimeAxis Time, int TransformLength, bool IsComplex)
{
    /// <summary>The frequency of bin 0: the one that an IQ recording was tuned to.</summary>
    public double Center { get; init; }

    /// <summary>The frequencies that the user wants plotted, or null to choose them from the values.</summary>
    public FrequencyRange? Range { get; init; }

    public bool IsLogarithmic { get; init; }

    /// <summary>The number of bins.</summary>
    public int Count => IsComplex ? TransformLength : (TransformLength / 2) + 1;

    /// <summary>The signed number of the bin at index 0.</summary>
    public int FirstBin => IsComplex ? -(TransformLength / 2) : 0;

    public double BinWidth => Time.Rate / TransformLength;

    /// <summary>The frequency at an index, which may lie between bins.</summary>
    public double this[double index] => Center + ((FirstBin + index) * Time.Rate / TransformLength);

    /// <summary>The index, with its fraction, of a frequency.</summary>
    public double IndexOf(double frequency) => ((frequency - Center) / BinWidth) - FirstBin;

    /// <summary>The index of a position in an FFT's output, where negative frequencies come last.</summary>
    public int IndexOfOutput(long position) => (int)((position - FirstBin) % Count);

    /// <summary>Narrows a range to the frequencies that the bins cover and that the axis can show.</summary>
    public FrequencyRange Clip(FrequencyRange range)
    {
        double lowest = IsLogarithmic && this[0] <= 0 ? this[Math.Floor(IndexOf(0) + 1e-6) + 1] : this[0];
        return new FrequencyRange(Math.Max(range.Low, lowest), Math.Min(range.High, this[Count - 1]));
    }

    /// <summary>Refuses a plot that would be empty, or that would silently leave out negative frequencies.</summary>
    public void Validate()
    {
        if (IsLogarithmic && Math.Max(Range?.Low ?? this[0], this[0]) < 0)
        {
            throw new InvalidDataException("--log cannot show negative frequencies. Give a --range from 0 up.");
        }

        FrequencyRange shown = Clip(Range ?? new FrequencyRange(double.MinValue, double.MaxValue));
        if ((Range is not null || IsLogarithmic) && shown.Low >= shown.High)
        {
            throw new InvalidDataException(
                $"{(Range is null ? "--log" : "--range")} leaves nothing to plot: the spectrum runs from "
                + $"{this[0]:G12} to {this[Count - 1]:G12} {Time.FrequencyUnit}.");
        }
    }
}
