using System.Text.RegularExpressions;

namespace WarpFft.Tool.Formats.Tables;

/// <summary>Which columns hold values, and on which line the data starts, as a file's first rows show.</summary>
internal sealed partial class TableLayout
{
    private const int MinSettingsBesideData = 4;

    private readonly NumberStyle _style;
    private readonly HashSet<int> _columnsWithUnits;

    /// <summary>The first column that holds numbers or dates. A word in it marks a row that is not data.</summary>
    private readonly int _keyColumn;

    public TableLayout(Row[] rows, NumberStyle style)
    {
        _style = style;
        TypicalRows = Row.FindTypical(rows, IsNumberOrQuantity);
        int[] widths = [.. TypicalRows.Select(row => row.Width).Order()];
        Width = widths.ElementAtOrDefault(widths.Length * 2 / 3);
        NumericColumns = FindColumns(IsNumberOrQuantity);
        if (NumericColumns.Length == 0)
        {
            throw new InvalidDataException(
                $"It has no column of numbers in its first {TableText.MaxLinesAboveData} lines. "
                + "If the data starts below them, give --skip N. "
                + "If commas, semicolons, tabs or spaces do not separate its cells, give --separator.");
        }

        TimestampColumns = FindColumns(Timestamps.IsTimestamp);
        _columnsWithUnits = [.. FindColumns(cell => Quantity.UnitOf(cell).Length > 0)];
        _keyColumn = FindColumns(cell => cell.Length > 0 && !IsWord(cell))[0];

        int first = FindFirstDataRow(rows, maxWidth: widths[^1]);
        RowsAboveData = rows[..first];
        FirstLine = rows[first].Line;
    }

    /// <summary>Rows of the sample that are almost certainly data.</summary>
    public Row[] TypicalRows { get; }

    /// <summary>The indices, in ascending order, of the columns of numbers, with or without units.</summary>
    public int[] NumericColumns { get; }

    /// <summary>The indices of the columns of dates or times of day.</summary>
    public int[] TimestampColumns { get; }

    /// <summary>The number of cells in a typical data row.</summary>
    public int Width { get; }

    /// <summary>The titles, settings and header.</summary>
    public Row[] RowsAboveData { get; }

    public int FirstLine { get; }

    public static bool IsComment(Row row) =>
        row[0] is ['#' or '%', ..] or ['/', '/', ..] && !MissingValue().IsMatch(row[0]);

    /// <summary>
    /// Whether the cell is text, as opposed to a number, a damaged number or a mark for a missing one.
    /// </summary>
    public static bool IsWord(string cell) =>
        cell.Length > 0 && !NumberStyle.StartsWithDigit(cell) && !MissingValue().IsMatch(cell);

    /// <summary>Whether the cells of a numeric column carry their unit.</summary>
    public bool HasUnits(int column) => _columnsWithUnits.Contains(column);

    /// <summary>Whether every typical row has text in the column.</summary>
    public bool IsTextColumn(int column) => TypicalRows.All(row => IsWord(row[column]));

    /// <summary>Whether the row is a title, a header or a footer.</summary>
    public bool IsText(Row row) => row[_keyColumn].Length > 0
        ? IsWord(row[_keyColumn])
        : row.Cells.Any(IsWord) && !NumericColumns.Any(column => HasValue(row, column));

    /// <summary>The cell that makes a row count as text.</summary>
    public string FindWord(Row row) => IsWord(row[_keyColumn]) ? row[_keyColumn] : row.Cells.First(IsWord);

    /// <summary>What programs write where a number is missing.</summary>
    [GeneratedRegex(
        @"^([-+]?(nan|inf|infinity|\u221E)|n/?a|null|none|err|error|overload|\?+|#(n/a|nv|[a-z/0]+[!?]))$",
        RegexOptions.IgnoreCase)]
    private static partial Regex MissingValue();

    private bool IsNumberOrQuantity(string cell) => _style.CanParse(Quantity.WithoutUnit(cell));

    private bool HasValue(Row row, int column) =>
        HasUnits(column) ? IsNumberOrQuantity(row[column]) : _style.CanParse(row[column]);

    /// <summary>The columns in which over a third of the typical rows pass a test.</summary>
    private int[] FindColumns(Func<string, bool> test) =>
    [
        .. Enumerable.Range(0, Width)
            .Where(column => 3 * TypicalRows.Count(row => test(row[column])) > TypicalRows.Length),
    ];

    private int FindFirstDataRow(Row[] rows, int maxWidth)
    {
        // Some instruments name their settings in a first column that the data leaves empty.
        int namedRows = _keyColumn == 1 ? Array.FindIndex(rows, row => row.Width > 0 && row[0].Length == 0) : 0;
        int top = namedRows >= MinSettingsBesideData && TypicalRows.All(row => row[0].Length == 0) ? namedRows : 0;
        bool IsComplete(Row row) =>
            !IsText(row) && row.Width <= maxWidth && NumericColumns.All(column => HasValue(row, column));

        int first = Array.FindIndex(rows, top, IsComplete);
        if (first < 0)
        {
            first = Array.IndexOf(rows, TypicalRows[0]);
        }

        for (int index = first - 1; index >= top; index--)
        {
            Row row = rows[index];
            if (row.Width == 0)
            {
                continue;
            }

            if (row.Width > maxWidth || !IsIncompleteData(row, index > 0 ? rows[index - 1] : null))
            {
                break;
            }

            first = index;
        }

        return first;
    }

    /// <summary>Whether a row just above the complete rows is data with a bad cell, and so is not a header.</summary>
    private bool IsIncompleteData(Row row, Row? above)
    {
        int[] others = Array.FindAll(NumericColumns, column => column != _keyColumn);
        bool hasNumberedNames = others.Length > 0
            && others.All(column => row[column].Length <= 2 && row[column].All(char.IsAsciiDigit));
        if (IsText(row))
        {
            bool followsHeader = above is not null && NumericColumns.All(column => IsWord(above[column]));
            bool isSetting = TableSettings.IsSettingName(row[_keyColumn]) || IsComment(row);
            return followsHeader && !isSetting && !hasNumberedNames
                && others.Length > 0 && others.All(column => HasValue(row, column));
        }

        // pandas numbers unnamed columns, and leaves the corner empty.
        bool isPandasHeader = row[_keyColumn].Length == 0 && hasNumberedNames && above is null;
        bool isDated = row.Width == Width && TimestampColumns.Any(column => Timestamps.IsTimestamp(row[column]));
        return isDated || (!isPandasHeader
            && NumericColumns.Any(column =>
                NumberStyle.IsNumber(row[column]) || HasValue(row, column) || MissingValue().IsMatch(row[column])));
    }
}
