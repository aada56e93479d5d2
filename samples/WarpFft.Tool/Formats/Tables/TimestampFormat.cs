using System.Globalization;
using WarpFft.Tool.Data;

namespace WarpFft.Tool.Formats.Tables;

/// <summary>
/// Writes the times of an axis that has dates, in ISO 8601 forms that <see cref="Timestamps"/> reads.
/// </summary>
internal static class TimestampFormat
{
    /// <summary>The ticks since the last midnight.</summary>
    public static long TimeOfDay(long ticks) =>
        ((ticks % TimeSpan.TicksPerDay) + TimeSpan.TicksPerDay) % TimeSpan.TicksPerDay;

    /// <summary>The function that spells a sample's date and time. The axis must have an epoch.</summary>
    public static Func<long, string> For(TimeAxis time)
    {
        DateTime epoch = time.Epoch!.Value;
        if (epoch.Year == 1)
        {
            // The input had only times of day. A later epoch lets a time precede the first sample.
            TimeAxis shifted = time with { Epoch = epoch.AddYears(1000) };
            return sample => Format(shifted, sample, "HH:mm:ss.FFFFFFFK");
        }

        bool hasWholeDays = Enumerable.Range(0, 2).All(sample => time.DateOf(sample)!.Value.TimeOfDay == TimeSpan.Zero);
        string pattern = epoch.Kind == DateTimeKind.Utc
            ? "yyyy-MM-ddTHH:mm:ss.FFFFFFFK"
            : "yyyy-MM-dd HH:mm:ss.FFFFFFF";
        return sample => Format(time, sample, hasWholeDays && epoch.Kind != DateTimeKind.Utc ? "yyyy-MM-dd" : pattern);
    }

    private static string Format(TimeAxis time, long sample, string pattern) =>
        time.DateOf(sample)!.Value.ToString(pattern, CultureInfo.InvariantCulture);
}
