using System.Globalization;
using System.Text.RegularExpressions;
using WarpFft.Tool.Data;

namespace WarpFft.Tool.Formats.Tables;

/// <summary>Reads the settings that an instrument writes above or beside its data.</summary>
internal static partial class TableSettings
{
    private const int MaxCells = 32;
    private const int MaxCellLength = 200;

    /// <summary>Settings may continue beside the data for this many lines.</summary>
    private const int MaxLinesBesideData = 200;

    /// <summary>A setting's name and value may be split over this many cells, if spaces separate them.</summary>
    private const int CellsPerSetting = 5;

    public static bool IsSettingName(string cell) => cell is [.., ':' or '='] || RateName().IsMatch(cell);

    /// <summary>
    /// The first stated sample rate or interval. Its value follows its name, or is in the cell below.
    /// </summary>
    public static TimeAxis? FindRate(Row[] sample, int firstDataLine, NumberStyle style)
    {
        for (int index = 0; index < sample.Length && sample[index].Line < firstDataLine + MaxLinesBesideData; index++)
        {
            Row row = sample[index];
            Row? below = index + 1 < sample.Length && sample[index + 1].Line < firstDataLine ? sample[index + 1] : null;
            for (int column = 0; column < Math.Min(row.Width, MaxCells); column++)
            {
                if (ReadRate(row, column, below, style) is TimeAxis time)
                {
                    return time;
                }
            }
        }

        return null;
    }

    /// <summary>The number of samples that a setting such as <c>NPTS= 4000</c> states, with its line.</summary>
    public static (int Count, int Line)? FindSampleCount(Row[] rowsAboveData)
    {
        foreach (Row row in rowsAboveData)
        {
            if (SampleCount().Match(TextOf(row)) is { Success: true } match)
            {
                return (int.Parse(match.Groups["count"].Value, CultureInfo.InvariantCulture), row.Line);
            }
        }

        return null;
    }

    /// <summary>The unit that a setting such as <c>Time unit: ms</c> gives the time column, if there is one.</summary>
    public static TimeUnit? FindTimeUnit(Row[] rowsAboveData) => rowsAboveData
        .Select(row => TimeUnit.Parse(TimeUnitSetting().Match(TextOf(row)).Groups["unit"].Value))
        .FirstOrDefault(unit => unit is not null);

    /// <summary>The line that says that the samples are on a decibel scale, if there is one.</summary>
    public static int? FindDecibelNote(Row[] rowsAboveData) =>
        Array.Find(rowsAboveData, row => DecibelNote().IsMatch(TextOf(row)))?.Line;

    private static string TextOf(Row row) =>
        string.Join(' ', row.Cells.Take(MaxCells).Where(cell => cell.Length <= MaxCellLength));

    private static TimeAxis? ReadRate(Row row, int column, Row? below, NumberStyle style)
    {
        if (row[column].Length is 0 or > MaxCellLength || NumberStyle.IsNumber(row[column]))
        {
            return null;
        }

        string text = string.Join(' ', row.Cells.Skip(column).Take(CellsPerSetting));
        Match name = RateName().Match(text);
        if (!name.Success || name.Index >= row[column].Length)
        {
            return null;
        }

        Match value = RateValue().Match(text[(name.Index + name.Length)..]);
        if (!value.Success && below is not null)
        {
            value = RateValue().Match(below[column]);
        }

        // A setting may have a decimal point whatever the data has. Only 1,000 and 0,5 need the table's style.
        string digits = value.Groups["number"].Value;
        bool needsStyle = digits is [not '0', .., ',', _, _, _] || !NumberStyle.Point.CanParse(digits);
        double number = (needsStyle ? style with { IsGrouped = true } : NumberStyle.Point).Parse(digits);
        string unit = name.Groups["unit"].Success ? name.Groups["unit"].Value : value.Groups["unit"].Value.TrimEnd('.');
        double? rate = name.Groups["rate"].Success ? number * HertzIn(unit) : 1 / (number * SecondsIn(unit));
        string source = $"'{UserText.Abbreviate(name.Value.Trim())}' on line {row.Line}";
        return rate is > 0 and < double.PositiveInfinity
            ? new TimeAxis(RateRounding.Simplest(rate.Value), "s", source)
            : null;
    }

    private static double? SecondsIn(string unit) =>
        TimeUnit.Parse(unit.Length == 0 ? "s" : unit) is { BaseUnit: "s" } known ? known.Factor : null;

    private static double? HertzIn(string unit) => FrequencyUnit().Match(unit) is { Success: true } match
        ? match.Groups["prefix"].Value switch { "" => 1, "k" or "K" => 1e3, "m" => 1e-3, "M" => 1e6, _ => 1e9 }
        : null;

    [GeneratedRegex(
        @"(?<![a-z])((?<rate>sampl(e|ing)[ _]?(rate|freq(uency)?)|fs(?= *[:=]))"
        + @"|sampl(e|ing)[ _]?(interval|period)|time[ _]?(step|increment|interval)"
        + @"|(?<=^|x[ _]?)increment|[tx]incr?|delta[ _]?[xt]|dt(?= *[:=]))"
        + @"(?![a-z])( ?[(\[](?<unit>[^)\]]{1,12})[)\]]|_(?<unit>[a-z]{1,3}))?",
        RegexOptions.IgnoreCase)]
    private static partial Regex RateName();

    /// <summary>Above a table of one column, a setting's commas and semicolons have not split it into cells.</summary>
    [GeneratedRegex(
        @"^[ :=,;]*(?<number>\+?\.?[0-9][0-9.,]*(?<![.,])([eE][-+]?[0-9]+)?)"
        + @"([,;] ?(?=([kKmMG]?(?i:hz)|[mun]?s)\b)| ?)(?<unit>[^\s0-9,;)+-]*)")]
    private static partial Regex RateValue();

    [GeneratedRegex(
        @"(?<![a-z])((time|x|horizontal)[ _]?(units?|base)|times? (is |are )?in)[ :=,;]+(?<unit>\p{L}+)",
        RegexOptions.IgnoreCase)]
    private static partial Regex TimeUnitSetting();

    [GeneratedRegex("^(?:(?<prefix>[kKmMG]?)(?i:hz|sa/s|s/s|sps|samples/s)|)$")]
    private static partial Regex FrequencyUnit();

    [GeneratedRegex(
        @"(?<![a-z])(n_?pts|n?points|n?samples|(sample|point)[ _]?count|record[ _]?length)"
        + @"[ :=]+(?<count>[0-9]{1,9})(?![0-9.])"
        + @"|(?<![0-9.])(?<count>[0-9]{1,9}) (data )?(points|samples|values)\b(?! ?(/|per))",
        RegexOptions.IgnoreCase)]
    private static partial Regex SampleCount();

    [GeneratedRegex(
        @"\b(samples?|values?)\b.{0,20}\b(in|on|as) (a )?(dB|dBFS|decibels?)\b|\b(dB|decibel) scale\b",
        RegexOptions.IgnoreCase)]
    private static partial Regex DecibelNote();
}
