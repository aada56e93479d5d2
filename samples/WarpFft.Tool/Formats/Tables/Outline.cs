using System.Text.RegularExpressions;

namespace WarpFft.Tool.Formats.Tables;

/// <summary>Which columns hold data, and which rows do, as a file's first rows show.</summary>
internal sealed partial class Outline
{
    private const int FewestSettings = 4;

    private readonly NumberStyle _style;

    /// <summary>The first column that holds numbers or dates. Words in it mark a row that is not data.</summary>
    private readonly int _key;

    public Outline(Row[] rows, NumberStyle style)
    {
        Row[] body = Row.Body(rows, style.Reads);
        int[] widths = [.. body.Select(row => row.Width).Order()];
        Width = widths.ElementAtOrDefault(widths.Length * 2 / 3);
        int[] Columns(Func<string, bool> holds) => [.. Enumerable.Range(0, Width).Where(column => 3 * body.Count(row => holds(row[column])) > body.Length)];
        (_style, Numeric, Stamped) = (style, Columns(style.Reads), Columns(Column.IsStamp));
        if (Numeric.Length == 0)
        {
            throw new InvalidDataException("It has no column of numbers. A table's cells are parted by commas, semicolons, tabs or spaces, and hold no units.");
        }

        _key = Columns(cell => cell.Length > 0 && !IsWord(cell))[0];

        // Some instruments name their settings in a first column that the data leaves empty.
        int named = _key == 1 ? Array.FindIndex(rows, row => row.Width > 0 && row[0].Length == 0) : 0;
        int top = named >= FewestSettings && body.All(row => row[0].Length == 0) ? named : 0;
        int first = Array.FindIndex(rows, top, row => !IsText(row) && row.Width <= widths[^1] && Numeric.All(column => style.Reads(row[column])));
        for (int above = (first = first < 0 ? Array.IndexOf(rows, body[0]) : first) - 1; above >= top; above--)
        {
            if (rows[above].Width > 0)
            {
                first = rows[above].Width <= widths[^1] && IsDamagedData(rows[above], above > 0 ? rows[above - 1] : null) ? above : first;
                above = first == above ? above : 0;
            }
        }

        (Preamble, FirstLine) = (rows[..first], rows[first].Line);
    }

    public int[] Numeric { get; }

    /// <summary>The columns of dates or times of day.</summary>
    public int[] Stamped { get; }

    /// <summary>That of a usual row.</summary>
    public int Width { get; }

    public Row[] Preamble { get; }

    public int FirstLine { get; }

    public static bool IsComment(Row row) => row[0] is ['#' or '%', ..] or ['/', '/', ..] && !NoValue().IsMatch(row[0]);

    /// <summary>Whether it is a title, a header or a footer.</summary>
    public bool IsText(Row row) => row[_key].Length > 0 ? IsWord(row[_key]) : row.Cells.Any(IsWord) && !Numeric.Any(column => _style.Reads(row[column]));

    private static bool IsWord(string cell) =>
        cell.AsSpan().TrimStart("+-\u2212.,") is var rest && cell.Length > 0 && !(rest.Length > 0 && char.IsAsciiDigit(rest[0])) && !NoValue().IsMatch(cell);

    /// <summary>What programs write where a number is missing.</summary>
    [GeneratedRegex(@"^([-+]?(nan|inf|infinity|\u221E)|n/?a|null|none|err|error|overload|\?+|#(n/a|nv|[a-z/0]+[!?]))$", RegexOptions.IgnoreCase)]
    private static partial Regex NoValue();

    /// <summary>A row just above the data, which must be refused and not taken for a header.</summary>
    private bool IsDamagedData(Row row, Row? above)
    {
        int[] others = Array.FindAll(Numeric, column => column != _key);
        bool areNumbered = others.Length > 0 && others.All(column => row[column].Length <= 2 && row[column].All(char.IsAsciiDigit));
        if (IsText(row))
        {
            return others.Length > 0 && !areNumbered && others.All(column => _style.Reads(row[column])) && !StatedRate.IsSetting(row[_key]) && !IsComment(row)
                && above is not null && Numeric.All(column => IsWord(above[column]));
        }

        // pandas numbers unnamed columns, and leaves the corner empty.
        return !(row[_key].Length == 0 && areNumbered && above is null) && Numeric.Any(column => NumberStyle.IsNumber(row[column]) || NoValue().IsMatch(row[column]));
    }
}
