using System.Globalization;
using System.Text.RegularExpressions;
using WarpFft.Tool.Data;

namespace WarpFft.Tool.Formats.Tables;

/// <summary>How a table spells its numbers.</summary>
/// <param name="DecimalMark">A point or a comma.</param>
/// <param name="IsGrouped">Whether the other mark groups thousands even in a whole number, as in 1,234.</param>
internal sealed partial record NumberStyle(char DecimalMark, bool IsGrouped)
{
    private const char MinusSign = '\u2212';

    private static readonly NumberFormatInfo s_decimalComma =
        new() { NumberDecimalSeparator = ",", NumberGroupSeparator = "." };

    public static NumberStyle Point { get; } = new('.', IsGrouped: true);

    public static NumberStyle Comma { get; } = new(',', IsGrouped: true);

    /// <summary>Whether the cell is a number with either decimal mark.</summary>
    public static bool IsNumber(string cell) => Point.CanParse(cell) || Comma.CanParse(cell);

    /// <summary>Whether the cell's first character after any sign or decimal mark is a digit.</summary>
    public static bool StartsWithDigit(string cell) => cell.AsSpan().TrimStart("+-\u2212.,") is [>= '0' and <= '9', ..];

    /// <summary>Finds the style that most of the sample's numbers need, unless the user has stated the mark.</summary>
    public static NumberStyle Detect(Row[] rows, Separator separator, char? statedMark)
    {
        IEnumerable<Row> data = rows.Where(row => !char.IsLetter(row[0].FirstOrDefault()))
            .Concat(Row.FindTypical(rows, cell => IsNumber(Quantity.WithoutUnit(cell))));
        string[] cells = [.. data.SelectMany(row => row.Cells).Select(Quantity.WithoutUnit)];
        int points = cells.Count(cell => Point.CanParse(cell) && !Comma.CanParse(cell));
        int commas = cells.Count(cell => Comma.CanParse(cell) && !Point.CanParse(cell));
        bool hasCommas = points == commas ? separator.Mark == ';' : commas > points;
        NumberStyle style = (statedMark is null ? hasCommas : statedMark == ',') ? Comma : Point;

        char groupMark = style == Comma ? '.' : ',';
        string[] grouped = Array.FindAll(cells, cell => cell.Contains(groupMark) && style.CanParse(cell));
        if (statedMark is null && points + commas == 0 && grouped is [string ambiguous, ..])
        {
            int line = rows.First(row => row.Cells.Select(Quantity.WithoutUnit).Contains(ambiguous)).Line;
            throw new InvalidDataException(
                $"Line {line} has '{UserText.Abbreviate(ambiguous)}', which may have decimals or thousands. "
                + "Give --decimal point or --decimal comma.");
        }

        return style with { IsGrouped = statedMark is not null || grouped.Length > 2 };
    }

    public bool CanParse(string cell) => !double.IsNaN(Parse(cell));

    /// <summary>The cell's value, or NaN if it is not a finite number in this style.</summary>
    public double Parse(string cell)
    {
        NumberFormatInfo format = DecimalMark == ',' ? s_decimalComma : NumberFormatInfo.InvariantInfo;
        bool isParsed = double.TryParse(cell, NumberStyles.Float, format, out double number)
            || double.TryParse(Normalise(cell), NumberStyles.Float, format, out number);
        return isParsed && double.IsFinite(number) && !cell.EndsWith(',') ? number : double.NaN;
    }

    [GeneratedRegex(
        @"^[-+]?[1-9][0-9]{0,2}(?<mark>[.,' \u00A0\u202F\u2019])[0-9]{3}(\k<mark>[0-9]{3})*((?!\k<mark>)[.,][0-9]+)?$")]
    private static partial Regex GroupedNumber();

    /// <summary>Replaces a typographic minus sign, and removes the marks that group thousands.</summary>
    private string Normalise(string cell)
    {
        cell = cell.Replace(MinusSign, '-');
        string mark = StartsWithDigit(cell) ? GroupedNumber().Match(cell).Groups["mark"].Value : "";
        bool isGroupMark = mark.Length > 0
            && mark[0] != DecimalMark
            && (IsGrouped || mark is not ("." or ",") || cell.Contains(DecimalMark));
        return isGroupMark ? cell.Replace(mark, "", StringComparison.Ordinal) : cell;
    }
}
