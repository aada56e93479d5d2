using System.Text.RegularExpressions;
using WarpFft.Tool.Data;

namespace WarpFft.Tool.Formats.Tables;

/// <summary>A unit of time, as a multiple of the one that results are given in: seconds, or a unit of the calendar.</summary>
internal sealed partial record TimeUnit(double Size, string Base = "s")
{
    public static TimeUnit? Find(string text) => text.ToLowerInvariant().TrimEnd('.') switch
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

    /// <summary>The unit that a label gives, as <c>Time (ms)</c>, <c>t_ms</c>, <c>ms_elapsed</c>, <c>in s</c> and <c>YEAR</c> do.</summary>
    public static TimeUnit? Find(Label label) => label.Unit.Length > 0 ? Find(label.Unit)
        : label.Name.Length > 1 && Find(label.Name.Replace('_', ' ')) is TimeUnit whole ? whole
        : IsNameOfTime(label.Name) || Words(label.Name) is [.., "in", _] ? Words(label.Name).Select(Find).LastOrDefault(unit => unit is not null)
        : null;

    public static bool IsNameOfTime(string name) =>
        Words(name).Any(word => word is "t" or "time" or "timestamp" or "elapsed" or "date" or "datetime" or "zeit" or "temps" or "tiempo" or "tempo" or "tijd");

    public static bool IsNameOfIndex(string name) => name == "#"
        || Words(name) is [_, ..] words && words.All(word => word is "index" or "idx" or "sample" or "samples" or "sequence" or "seq" or "n" or "no" or "nr" or "number" or "row" or "bin" or "id" or "frame" or "point");

    private static string[] Words(string name) => [.. Word().Matches(name).Select(word => word.Value.ToLowerInvariant())];

    [GeneratedRegex(@"\p{Lu}?\p{Ll}+|\p{Lu}+(?!\p{Ll})")]
    private static partial Regex Word();
}
