using System.Text.RegularExpressions;
using WarpFft.Tool.Data;

namespace WarpFft.Tool.Formats.Tables;

/// <summary>A rate or an interval among an instrument's settings. Its value follows its name, or stands below it.</summary>
internal static partial class StatedRate
{
    private const int MostRows = 200, MostCells = 32, MostLetters = 200;

    public static bool IsSetting(string cell) => cell is [.., ':' or '='] || Name().IsMatch(cell);

    public static TimeAxis? Find(Table table)
    {
        Row[] rows = [.. table.Head.Take(MostRows)];
        for (int at = 0; at < rows.Length * MostCells; at++)
        {
            (int index, int column) = Math.DivRem(at, MostCells);
            Row row = rows[index];
            if (row[column].Length is 0 or > MostLetters || char.IsAsciiDigit(row[column][^1]) && NumberStyle.IsNumber(row[column]))
            {
                continue;
            }

            // Spaces may have parted a name's words.
            string rest = string.Join(' ', row.Cells.Skip(column).Take(5));
            Match name = Name().Match(rest);
            if (!name.Success || name.Index >= row[column].Length)
            {
                continue;
            }

            // Under a column's name is data, which is no setting.
            Match value = Value().Match(rest[(name.Index + name.Length)..]);
            value = value.Success || index + 1 == rows.Length || rows[index + 1].Line >= table.Lines[0] ? value : Value().Match(rows[index + 1][column]);
            string digits = value.Groups["number"].Value, unit = name.Groups["unit"].Success ? name.Groups["unit"].Value : value.Groups["unit"].Value.TrimEnd('.');
            double number = digits is [not '0', .., ',', _, _, _] || !NumberStyle.Point.Reads(digits) ? (table.Style with { IsGrouped = true }).Parse(digits) : NumberStyle.Point.Parse(digits);
            double? rate = name.Groups["rate"].Success ? number * Hertz(unit) : 1 / (number * (unit.Length == 0 ? 1 : TimeUnit.Find(unit) is { Base: "s" } known ? known.Size : null));
            if (rate is > 0 and < double.PositiveInfinity)
            {
                return TimeAxis.Measured(rate.Value, "s", $"'{UserText.Abbreviate(name.Value.Trim())}' on line {row.Line}");
            }
        }

        return null;
    }

    private static double? Hertz(string unit) => Frequency().Match(unit) is { Success: true } match
        ? match.Groups[1].Value switch { "" => 1, "k" or "K" => 1e3, "m" => 1e-3, "M" => 1e6, _ => 1e9 }
        : null;

    [GeneratedRegex(
        @"(?<![a-z])((?<rate>sampl(e|ing)[ _]?(rate|freq(uency)?)|fs(?= *[:=]))|sampl(e|ing)[ _]?(interval|period)|time[ _]?(step|increment|interval)"
        + @"|(?<=^|x[ _]?)increment|[tx]incr?|delta[ _]?[xt]|dt(?= *[:=]))(?![a-z])( ?[(\[](?<unit>[^)\]]{1,12})[)\]]|_(?<unit>[a-z]{1,3}))?",
        RegexOptions.IgnoreCase)]
    private static partial Regex Name();

    [GeneratedRegex(@"^[ :=]*(?<number>\+?[0-9][0-9.,]*(?<![.,])([eE][-+]?[0-9]+)?) ?(?<unit>[^\s0-9,;)+-]*)")]
    private static partial Regex Value();

    [GeneratedRegex("^(?:([kKmMG]?)(?i:hz|sa/s|s/s|sps|samples/s)|)$")]
    private static partial Regex Frequency();
}
