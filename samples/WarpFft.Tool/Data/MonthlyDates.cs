namespace WarpFft.Tool.Data;

/// <summary>The dates of samples that are whole calendar months apart, and so not evenly spaced in days.</summary>
/// <param name="First">The date of the first sample.</param>
/// <param name="MonthsPerSample">The months from one sample to the next.</param>
/// <param name="IsMonthEnd">Whether each date is the last of its month.</param>
internal sealed record MonthlyDates(DateTime First, int MonthsPerSample, bool IsMonthEnd)
{
    private const double SecondsPerMonth = 365.25 / 12 * 86_400;

    /// <summary>The monthly dates that give exactly these times, which are in seconds, or null if none do.</summary>
    public static MonthlyDates? TryFit(DateTime first, double[] times)
    {
        int months = (int)Math.Round((times[1] - times[0]) / SecondsPerMonth);
        bool Fits(MonthlyDates dates) => Enumerable.Range(0, times.Length)
            .All(sample => (dates.DateOf(sample) - first)?.TotalSeconds == times[sample] - times[0]);

        MonthlyDates[] candidates = [new(first, months, IsMonthEnd: false), new(first, months, IsMonthEnd: true)];
        return months > 0 ? Array.Find(candidates, Fits) : null;
    }

    /// <summary>The date of a sample, or null if it lies outside the calendar.</summary>
    public DateTime? DateOf(long sample)
    {
        long months = sample * MonthsPerSample;
        if (First.Year + (months / 12) is < 2 or > 9998)
        {
            return null;
        }

        DateTime date = First.AddMonths((int)months);
        return IsMonthEnd ? date.AddDays(DateTime.DaysInMonth(date.Year, date.Month) - date.Day) : date;
    }
}
