using System.Runtime.InteropServices;
using WarpFft.Tool.Data;

namespace WarpFft.Tool.Formats.Tables;

/// <summary>A column of numbers, or of time stamps in seconds. A cell that holds no value is NaN.</summary>
/// <param name="index">The position in the table, counted from 0.</param>
/// <param name="label">The name and unit.</param>
/// <param name="parse">Converts a cell to its value, or to NaN.</param>
internal sealed class Column(int index, Label label, Func<string, double> parse)
{
    private readonly List<double> _values = [];

    /// <summary>The text of the first bad cell, and of the first bad cell that follows a value, by row.</summary>
    private readonly Dictionary<int, string> _badCells = [];

    private bool _hasValue;
    private bool _hasBadCellAfterValue;

    public int Index => index;

    public Label Label => label;

    /// <summary>
    /// The number of adjacent cells that make one value: a date and its time, or a number and its unit.
    /// </summary>
    public int CellCount { get; init; } = 1;

    /// <summary>The parser of a column of time stamps. Null for a column of numbers.</summary>
    public Timestamps? Timestamps { get; init; }

    /// <summary>The same dates read month first, if their form allows either order.</summary>
    public Column? MonthFirst { get; init; }

    public Span<double> Values => CollectionsMarshal.AsSpan(_values);

    /// <summary>The first row whose cell has digits but is no value. Such a cell is never left out.</summary>
    public int? FirstMalformedRow { get; private set; }

    /// <summary>Whether a value is one of SCPI's codes: 9.9e37 for overload and 9.91e37 for no value.</summary>
    public static bool IsInstrumentCode(double value) =>
        Math.Abs((Math.Abs(value) / 9.9e37) - 1) < 1e-6 || Math.Abs((value / 9.91e37) - 1) < 1e-6;

    public void Reserve(int rows) => _values.EnsureCapacity(rows);

    /// <summary>The value of this column's cell in a row, or NaN. The value is not added to the column.</summary>
    public double Parse(Row row) => parse(GetCell(row));

    public void Add(Row row)
    {
        string cell = GetCell(row);
        double value = parse(cell);
        if (IsInstrumentCode(value))
        {
            value = double.NaN;
        }

        if (!double.IsNaN(value))
        {
            _hasValue = true;
        }
        else if (cell.Length > 0)
        {
            RememberBadCell(cell);
        }

        _values.Add(value);
        MonthFirst?.Add(row);
    }

    /// <summary>The text of a bad cell. Null if the cell is empty, or if it was not among the first.</summary>
    public string? GetBadCell(int row) => _badCells.GetValueOrDefault(row);

    public override string ToString() => label == Label.None
        ? $"column {index + 1}"
        : $"column {index + 1} '{UserText.Abbreviate(label.ToString())}'";

    private string GetCell(Row row) =>
        CellCount == 1 ? row[index] : string.Join(' ', row.Cells.Skip(index).Take(CellCount)).Trim();

    private void RememberBadCell(string cell)
    {
        bool isFirstMalformed = FirstMalformedRow is null && cell.Any(char.IsDigit);
        if (_badCells.Count == 0 || isFirstMalformed || (_hasValue && !_hasBadCellAfterValue))
        {
            _badCells[_values.Count] = cell;
        }

        FirstMalformedRow = isFirstMalformed ? _values.Count : FirstMalformedRow;
        _hasBadCellAfterValue |= _hasValue;
    }
}
