using System.Globalization;
using System.Text.RegularExpressions;
using WarpFft.Tool.Data;

namespace WarpFft.Tool.Formats.Tables;

/// <summary>How a table spells its numbers. If it is grouped, <c>1,234</c> beside decimal points is above a thousand.</summary>
internal sealed partial record NumberStyle(char DecimalMark, bool IsGrouped)
{
    private static readonly NumberFormatInfo s_commas = new() { NumberDecimalSeparator = ",", NumberGroupSeparator = "." };

    public static NumberStyle Point { get; } = new('.', IsGrouped: true);

    public static NumberStyle Comma { get; } = new(',', IsGrouped: true);

    /// <summary>In either style.</summary>
    public static bool IsNumber(string cell) => Point.Reads(cell) || Comma.Reads(cell);

    public static NumberStyle Find(Row[] rows, Separator separator, char? stated)
    {
        string[] cells = [.. rows.Where(row => row.Cells.Length > 0 && !char.IsLetter(row[0].FirstOrDefault())).Concat(Row.Body(rows, IsNumber)).SelectMany(row => row.Cells)];
        int points = cells.Count(cell => Point.Reads(cell) && !Comma.Reads(cell)), commas = cells.Count(cell => Comma.Reads(cell) && !Point.Reads(cell));
        char usual = separator.Mark == ';' ? ',' : '.', mark = stated ?? (points == commas ? usual : points > commas ? '.' : ',');
        var style = new NumberStyle(mark, IsGrouped: true);
        string[] grouped = Array.FindAll(cells, cell => cell.Contains(mark == '.' ? ',' : '.', StringComparison.Ordinal) && style.Reads(cell));
        return stated is null && points + commas == 0 && grouped is [string doubtful, ..]
            ? throw new InvalidDataException(
                $"Line {rows.First(row => row.Cells.Contains(doubtful)).Line} has '{UserText.Abbreviate(doubtful)}', which may have decimals or thousands. Give --decimal point or --decimal comma.")
            : style with { IsGrouped = stated is not null || grouped.Length > 2 };
    }

    public bool Reads(string cell) => !double.IsNaN(Parse(cell));

    /// <summary>NaN for all that is not a finite number.</summary>
    public double Parse(string cell)
    {
        NumberFormatInfo format = DecimalMark == ',' ? s_commas : NumberFormatInfo.InvariantInfo;
        if (!double.TryParse(cell, NumberStyles.Float, format, out double number))
        {
            cell = cell.Replace('\u2212', '-');
            string group = cell is [_, ..] && !char.IsLetter(cell[0]) ? Groups().Match(cell).Groups["mark"].Value : "";
            bool hasGroups = group.Length > 0 && group[0] != DecimalMark && (IsGrouped || group is not ("." or ",") || cell.Contains(DecimalMark, StringComparison.Ordinal));
            number = double.TryParse(hasGroups ? cell.Replace(group, "", StringComparison.Ordinal) : cell, NumberStyles.Float, format, out number) ? number : double.NaN;
        }

        return double.IsFinite(number) ? number : double.NaN;
    }

    [GeneratedRegex(@"^[-+]?[1-9][0-9]{0,2}(?<mark>[.,' \u00A0\u202F\u2019])[0-9]{3}(\k<mark>[0-9]{3})*((?!\k<mark>)[.,][0-9]+)?$")]
    private static partial Regex Groups();
}
