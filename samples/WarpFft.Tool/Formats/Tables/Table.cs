using WarpFft.Tool.Data;

namespace WarpFft.Tool.Formats.Tables;

/// <summary>The values of a text table, by column, with the line that each row came from.</summary>
internal sealed class Table
{
    /// <summary>
    /// This many numbers in a row, in a column of names, show that the rows above them were settings.
    /// </summary>
    private const int RowsThatShowNewLayout = 8;

    private readonly List<int> _lines = [];

    /// <summary>Infers the columns from the sample. <see cref="Load"/> then reads the values.</summary>
    public Table(Row[] sample, Separator separator, NumberStyle style)
    {
        Sample = sample;
        Separator = separator;
        Style = style;
        Layout = new TableLayout(sample, style);
        Header = new TableHeader(Layout, separator);
        Columns = new ColumnFactory(Layout, Header, style).CreateAll();
        NumericColumns = Array.FindAll(Columns, column => column.Timestamps is null);
    }

    /// <summary>The file's first rows, titles included.</summary>
    public Row[] Sample { get; }

    public Separator Separator { get; }

    public NumberStyle Style { get; }

    public TableLayout Layout { get; }

    public TableHeader Header { get; }

    /// <summary>The columns of numbers and of time stamps. Columns of text are not kept.</summary>
    public Column[] Columns { get; }

    public Column[] NumericColumns { get; }

    /// <summary>The line of each row, counted from 1.</summary>
    public IReadOnlyList<int> Lines => _lines;

    /// <summary>The first line inside the data that may be a row of empty cells, and not just a blank line.</summary>
    public int? EmptyLine { get; private set; }

    /// <summary>The rate that the instrument's settings state, if they do.</summary>
    public TimeAxis? StatedRate => TableSettings.FindRate(Sample, Layout.FirstLine, Style);

    public void Load(TableText text, Action<string> warn)
    {
        if (Header.Names is Row names && names.Width <= Layout.NumericColumns[^1] && names.Cells.Length < Layout.Width)
        {
            warn($"Line {names.Line} has {names.Width} names for {Layout.Width} columns, "
                + "so a name may be over the wrong one.");
        }

        Reserve(Math.Max(1, text.CountLines() - Layout.FirstLine + 1));
        Row? footer = null;
        int? pendingEmptyLine = null;
        int rowsAfterEmptyLines = 0;
        bool startsWithNames = Layout.IsTextColumn(0);
        int rowsWithoutNames = 0;
        foreach (Row row in text.ReadRows(Separator, Layout.FirstLine).Where(row => !TableLayout.IsComment(row)))
        {
            RequireClosedQuotes(row);
            if (row.Width == 0)
            {
                pendingEmptyLine ??= row.Cells.Length > 1 || Layout.Width == 1 ? row.Line : null;
                continue;
            }

            if (Layout.IsText(row))
            {
                footer ??= row;
                continue;
            }

            rowsWithoutNames = startsWithNames && NumberStyle.IsNumber(row[0]) ? rowsWithoutNames + 1 : 0;
            RequireSameLayout(row, footer, rowsWithoutNames);
            rowsAfterEmptyLines += pendingEmptyLine is null ? 0 : 1;
            EmptyLine ??= pendingEmptyLine;
            pendingEmptyLine = null;
            _lines.Add(row.Line);
            foreach (Column column in Columns)
            {
                column.Add(row);
            }
        }

        NumericArray.CheckCount((double)_lines.Count * NumericColumns.Length);

        // In a double-spaced file, the empty lines stand for no samples.
        if (rowsAfterEmptyLines > 1 && rowsAfterEmptyLines == _lines.Count - 1)
        {
            EmptyLine = null;
        }

        if (footer is not null)
        {
            string start = UserText.Abbreviate(string.Join(' ', footer.Cells).Trim());
            warn($"The text from line {footer.Line} on, '{start}', is below the data and was left out.");
        }
    }

    /// <summary>A sentence about the first cell among the rows that has no value, or null if all have one.</summary>
    public string? FindFault(Column column, Range rows)
    {
        int offset = column.Values[rows].IndexOf(double.NaN);
        return offset < 0 ? null : DescribeFault(column, rows.Start.Value + offset);
    }

    /// <summary>A sentence that says why a cell has no value.</summary>
    public string DescribeFault(Column column, int row)
    {
        if (column.GetBadCell(row) is not string cell)
        {
            return $"Line {_lines[row]} has an empty cell in {column}.";
        }

        string start = $"Line {_lines[row]} has '{UserText.Abbreviate(cell)}' in {column}, which is";
        if (column.Timestamps is not null)
        {
            return $"{start} not a time.";
        }

        if (Column.IsInstrumentCode(Style.Parse(Quantity.WithoutUnit(cell))))
        {
            return $"{start} an instrument's code for an overload or a missing value.";
        }

        string mark = Style.DecimalMark == '.' ? "point" : "comma";
        return NumberStyle.IsNumber(cell) && !Style.CanParse(cell)
            ? $"{start} not a number with the table's decimal {mark}. See --decimal."
            : $"{start} not a number{(Quantity.UnitOf(cell).Length > 0 ? " in the column's unit" : "")}.";
    }

    /// <summary>Checks the limits before the rows are read.</summary>
    private void Reserve(long rows)
    {
        double values = NumericArray.CheckCount((double)rows * Columns.Length);
        MemoryLimit.Require((2 * values * sizeof(double)) + (rows * sizeof(int)), "The table", "Save it as .npy.");

        // Blank lines are counted too, so a wide table with many of them must not reserve a row for each.
        if (Columns.Length <= 16)
        {
            _lines.EnsureCapacity((int)rows);
            Array.ForEach(Columns, column => column.Reserve((int)rows));
        }
    }

    /// <summary>A note may hold line breaks. A stray quote would take in whole rows of data, and lose them.</summary>
    private void RequireClosedQuotes(Row row)
    {
        if (!row.SpansLines)
        {
            return;
        }

        bool IsDataLine(string line) => line.Split(Separator.Mark) is string[] cells
            && cells.Length > Layout.NumericColumns[^1]
            && Layout.NumericColumns.All(column => NumberStyle.StartsWithDigit(cells[column].Trim(' ', '"')));

        if (row.Cells.SelectMany(cell => cell.Split('\r', '\n').Skip(1)).Any(IsDataLine))
        {
            throw new InvalidDataException($"Line {row.Line} opens a quote and does not close it.");
        }
    }

    private void RequireSameLayout(Row row, Row? textAbove, int rowsWithoutNames)
    {
        if (textAbove is not null)
        {
            string cell = Layout.FindWord(textAbove);
            throw new InvalidDataException(
                $"Line {textAbove.Line} has '{UserText.Abbreviate(cell)}', which is not a number. "
                + $"If the data starts below it, give --skip {textAbove.Line - 1}.");
        }

        if (rowsWithoutNames == RowsThatShowNewLayout)
        {
            int line = _lines[^(RowsThatShowNewLayout - 1)];
            throw new InvalidDataException(
                $"Its rows start with names down to line {line - 1}, and then with numbers. Up to "
                + $"{TableText.MaxLinesAboveData} lines above the data are skipped. For more, give --skip {line - 1}.");
        }

        // With one separator too many or too few, cells would move into other columns.
        int width = row.Width;
        if (row.Cells.Length <= Columns[^1].Index || (width > Layout.Width && Style.CanParse(row[width - 1])))
        {
            throw new InvalidDataException(
                $"Line {row.Line} has {width} {(width == 1 ? "cell" : "cells")}, "
                + $"where other lines have {Layout.Width}.");
        }
    }
}
