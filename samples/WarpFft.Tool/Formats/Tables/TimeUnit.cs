using WarpFft.Tool.Data;

namespace WarpFft.Tool.Formats.Tables;

/// <summary>A unit of time, as a multiple of the unit that results are given in.</summary>
/// <param name="Factor">The length of the unit in base units.</param>
/// <param name="BaseUnit">"s", or a unit of the calendar: "day", "week", "month" or "year".</param>
internal sealed record TimeUnit(double Factor, string BaseUnit = "s")
{
    public static TimeUnit? Parse(string text) => text.ToLowerInvariant().TrimEnd('.') switch
    {
        "ps" or "picosecond" or "picoseconds" => new(1e-12),
        "ns" or "nsec" or "nanos" or "nanosecond" or "nanoseconds" => new(1e-9),
        "us" or "\u00B5s" or "\u03BCs" or "usec" or "micros" or "microsecond" or "microseconds" => new(1e-6),
        "ms" or "msec" or "millis" or "millisecond" or "milliseconds" => new(1e-3),
        "s" or "sec" or "secs" or "second" or "seconds" => new(1),
        "min" or "mins" or "minute" or "minutes" => new(60),
        "h" or "hr" or "hrs" or "hour" or "hours" => new(3600),
        "d" or "day" or "days" => new(1, "day"),
        "week" or "weeks" => new(1, "week"),
        "month" or "months" => new(1, "month"),
        "yr" or "year" or "years" or "decimal year" or "decimal date" => new(1, "year"),
        _ => null,
    };

    /// <summary>The unit in a label such as <c>Time (ms)</c>, <c>t_ms</c>, <c>in s</c> or <c>YEAR</c>.</summary>
    public static TimeUnit? FromLabel(Label label)
    {
        if (label.Unit.Length > 0)
        {
            return Parse(label.Unit);
        }

        if (label.Name.Length > 1 && Parse(label.Name.Replace('_', ' ')) is TimeUnit wholeName)
        {
            return wholeName;
        }

        string[] words = ColumnNames.SplitWords(label.Name);
        bool namesTime = ColumnNames.IsTime(label.Name) || words is [.., "in", _];
        return namesTime ? words.Select(Parse).LastOrDefault(unit => unit is not null) : null;
    }
}
