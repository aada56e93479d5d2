using System.Globalization;
using System.Text.RegularExpressions;

namespace WarpFft.Tool.Formats.Tables;

/// <summary>Parses one column's dates and times of day, as seconds from the first of them.</summary>
/// <param name="isDayFirst">Whether 03/04/2025 is in April. Other forms of date are not affected.</param>
internal sealed partial class Timestamps(bool isDayFirst)
{
    /// <summary>A date with an English month name, such as 04 Mar 2025 or March 4, 2025.</summary>
    public const string NamedDatePattern =
        @"(\d\d?[- /]" + MonthPattern + @"[- /,]+\d\d(\d\d)?|" + MonthPattern + @"[- /]\d\d?[- /,]+\d{4})";

    private const string MonthPattern = @"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?";
    private const double SecondsPerDay = 86_400;

    private static readonly DateTimeFormatInfo s_dayFirst = new() { ShortDatePattern = "dd/MM/yyyy" };
    private static readonly string[] s_compactForms = ["yyyyMMdd", "yyyyMMdd H:mm", "yyyyMMdd H:mm:ss.FFFFFFF"];

    private double _previous;

    /// <summary>The first stamp that was parsed. A time with no date is on 0001-01-01.</summary>
    public DateTime? First { get; private set; }

    public static bool IsTimestamp(string cell) =>
        Shape().IsMatch(cell) && (ToDateTime(cell, dayFirst: true) ?? ToDateTime(cell, dayFirst: false)) is not null;

    public static bool IsTimeOfDay(string cell) => TimeOfDay().IsMatch(cell);

    /// <summary>Whether the cell is a date that some countries read day first and others month first.</summary>
    public static bool HasTwoOrders(string cell) => DateWithTwoOrders().IsMatch(cell);

    /// <summary>Whether the cell is a date written as eight digits, such as 20250304.</summary>
    public static bool IsCompactDate(string cell) => ParseCompactDate(cell) is not null;

    [GeneratedRegex(MonthPattern, RegexOptions.IgnoreCase)]
    public static partial Regex MonthName();

    /// <summary>The seconds from the first stamp to this one, or NaN if the cell is not a stamp.</summary>
    public double Parse(string cell)
    {
        DateTime? parsed = Shape().IsMatch(cell) ? ToDateTime(cell, isDayFirst) : ParseCompactDate(cell);
        if (parsed is not DateTime stamp)
        {
            return double.NaN;
        }

        First ??= stamp;
        double seconds = (stamp - First.Value).TotalSeconds;
        if (stamp.Year == 1)
        {
            // A time of day starts again at midnight, so it is put on the day that is nearest to the previous row.
            seconds += SecondsPerDay * Math.Round((_previous - seconds) / SecondsPerDay);
        }

        _previous = seconds;
        return seconds;
    }

    private static DateTime? ToDateTime(string cell, bool dayFirst)
    {
        const DateTimeStyles Styles = DateTimeStyles.AdjustToUniversal | DateTimeStyles.NoCurrentDateDefault;

        // Minutes and seconds, as in 12:30.5, get their hour.
        string text = MinutesAndSeconds().IsMatch(cell) ? $"0:{cell}" : cell;
        text = CommaBeforeFraction().Replace(text, ".").Replace(" UTC", "Z", StringComparison.Ordinal);
        DateTimeFormatInfo format = dayFirst ? s_dayFirst : DateTimeFormatInfo.InvariantInfo;
        return DateTime.TryParse(text, format, Styles, out DateTime stamp) ? stamp : null;
    }

    private static DateTime? ParseCompactDate(string cell) =>
        DateTime.TryParseExact(cell, s_compactForms, CultureInfo.InvariantCulture, default, out DateTime date)
            ? date
            : null;

    /// <summary>
    /// The start of a full date or a time with seconds. <see cref="DateTime"/> alone accepts far more.
    /// </summary>
    [GeneratedRegex(
        @"^(\d{4}([-/.])\d\d?\2\d\d?(?!\d)|\d\d?([-/.])\d\d?\3\d\d(\d\d)?(?!\d)|\d\d?:\d\d[:.,]\d"
        + @"|([a-z]{3,9},? )?" + NamedDatePattern + ")",
        RegexOptions.IgnoreCase)]
    private static partial Regex Shape();

    [GeneratedRegex(@"^\d\d?:\d\d")]
    private static partial Regex TimeOfDay();

    [GeneratedRegex(@"^\d\d?:\d\d[.,]\d+$")]
    private static partial Regex MinutesAndSeconds();

    [GeneratedRegex(@"(?<=:\d\d),(?=\d)")]
    private static partial Regex CommaBeforeFraction();

    /// <summary>A date with points, as in 04.03.2025, is always day first.</summary>
    [GeneratedRegex(@"^\d\d?[-/]\d\d?[-/]")]
    private static partial Regex DateWithTwoOrders();
}
