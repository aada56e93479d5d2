using System.Globalization;

namespace WarpFft.Tool.Data;

/// <summary>The times of evenly spaced samples.</summary>
/// <param name="Rate">Samples per unit of time.</param>
/// <param name="Unit">The unit of time: "s", "day", "week", "month" or "year", or "sample" when it is unknown.</param>
/// <param name="Source">Where the rate came from, for messages: "the header", "--rate" or a column.</param>
internal sealed record TimeAxis(double Rate, string Unit, string Source)
{
    private const double SecondsPerDay = 86_400;

    /// <summary>The axis of a signal that has no rate: times count samples.</summary>
    public static TimeAxis PerSample { get; } = new(1, "sample", "");

    /// <summary>The time of the first sample, in <see cref="Unit"/>.</summary>
    public double Start { get; init; }

    /// <summary>
    /// The date of time 0, when the file had time stamps. <see cref="Unit"/> is then "s" or "day". The kind is UTC if
    /// the stamps named a time zone, and unspecified otherwise. Stamps with only a time of day fall on 0001-01-01.
    /// </summary>
    public DateTime? Epoch { get; init; }

    /// <summary>The dates of the samples from time 0 on, if they are calendar months apart.</summary>
    public MonthlyDates? Months { get; init; }

    public string FrequencyUnit => Unit == "s" ? "Hz" : $"cycles/{Unit}";

    /// <summary>The time of a sample position, in <see cref="Unit"/>, rounded to 15 significant digits.</summary>
    public double TimeOf(double sample)
    {
        string digits = (Start + (sample / Rate)).ToString("G15", CultureInfo.InvariantCulture);
        return double.Parse(digits, CultureInfo.InvariantCulture);
    }

    /// <summary>The date of a sample position, or null when the axis has no <see cref="Epoch"/>.</summary>
    public DateTime? DateOf(double sample)
    {
        double position = (Start * Rate) + sample;
        bool isOnSample = Math.Abs(position - Math.Round(position)) < 1e-6;
        if (isOnSample && Months?.DateOf((long)Math.Round(position)) is DateTime monthly)
        {
            return monthly;
        }

        double seconds = (Start + (sample / Rate)) * (Unit == "day" ? SecondsPerDay : 1);
        return Epoch?.AddTicks((long)Math.Round(seconds * TimeSpan.TicksPerSecond));
    }

    /// <summary>The same axis, starting at another sample position, which may be negative.</summary>
    public TimeAxis StartingAt(double sample) => this with { Start = Start + (sample / Rate) };

    /// <summary>The rate with its unit, such as "8000 Hz" or "24 a day".</summary>
    public override string ToString()
    {
        string format = Rate switch
        {
            < 1 => "0.############",
            < 1e15 => "0.######",
            _ => "G9",
        };
        return $"{Rate.ToString(format, CultureInfo.InvariantCulture)} {(Unit == "s" ? "Hz" : $"a {Unit}")}";
    }
}
