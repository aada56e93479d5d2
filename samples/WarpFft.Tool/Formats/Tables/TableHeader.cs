using System.Text.RegularExpressions;
using WarpFft.Tool.Data;

namespace WarpFft.Tool.Formats.Tables;

/// <summary>The row of names and the row of units above the data, where a table has them.</summary>
internal sealed partial class TableHeader
{
    private const int MaxNameLength = 200;

    private readonly TableLayout _layout;
    private readonly Separator _separator;

    /// <summary>The rows above the data that have text, nearest first.</summary>
    private readonly Row[] _rows;

    private readonly Row? _units;

    public TableHeader(TableLayout layout, Separator separator)
    {
        _layout = layout;
        _separator = separator;
        _rows = [.. layout.RowsAboveData.Where(row => !IsRule(row)).Select(Clean).Reverse()];
        switch (_rows.Take(2).TakeWhile(CoversColumns).ToArray())
        {
            case [Row lower, Row upper] when IsUnitRow(lower) && !TableSettings.IsSettingName(upper[0]):
                Names = upper;
                _units = lower;
                break;
            case [Row nearest, ..] when !TableSettings.IsSettingName(nearest[0]):
                Names = nearest;
                break;
        }
    }

    public Row? Names { get; }

    /// <summary>A column's name and unit, from <c>Time (s)</c> or from the two rows.</summary>
    public Label GetLabel(int column)
    {
        string name = Names?[column] ?? "";
        string unit = _units?[column].Trim('(', ')', '[', ']', ' ') ?? "";
        return unit.Length == 0 && SplitUnit(name) is Label label ? label : new Label(name, unit);
    }

    /// <summary>
    /// All text above a column, nearest first. <c>--column</c> accepts any of it as the column's name.
    /// </summary>
    public IEnumerable<string> GetTextAbove(int column) =>
        _rows.Where(row => row.Width > 1 && !NumberStyle.IsNumber(row[column])).Select(row => row[column]);

    /// <summary>Splits a name that ends with a unit in brackets. Null if it has none.</summary>
    public static Label? SplitUnit(string name) =>
        name.Length <= MaxNameLength && NameWithUnit().Match(name) is { Success: true } match
            ? new Label(match.Groups["name"].Value, match.Groups["unit"].Value.Trim())
            : null;

    /// <summary>Whether the row is empty, or only underlines a header.</summary>
    private static bool IsRule(Row row) => !row.Cells.Any(cell => cell.AsSpan().ContainsAnyExcept("-=_*#"));

    [GeneratedRegex(@"^(?<name>.*?)\s*[(\[](?<unit>[^()\[\]]+)[)\]]$")]
    private static partial Regex NameWithUnit();

    [GeneratedRegex(
        @"^([(\[].*[)\]]|[mkuµμ]?(v|volts?|a|amps?|amperes?|w|pa|n|g|m|hz)"
        + @"|m/s.{0,2}|db.?|°.?|deg.?|%|-|counts?|sequence)$",
        RegexOptions.IgnoreCase)]
    private static partial Regex CommonUnit();

    /// <summary>Removes comment marks and single quotes, and keeps the spaces in the name of a single column.</summary>
    private Row Clean(Row row)
    {
        string[] cells;
        if (TableLayout.IsComment(row) && row[0] != "#")
        {
            cells = [row[0].TrimStart('#', '%', '/', ' '), .. row.Cells[1..]];
        }
        else if (row[0] == "#" && _separator == Separator.Spaces && row.Width > _layout.Width)
        {
            cells = row.Cells[1..];
        }
        else
        {
            cells = Array.ConvertAll(row.Cells, cell => cell is ['\'', .. string inner, '\''] ? inner : cell);
        }

        bool isOneName = _layout.Width == 1 && _separator == Separator.Spaces;
        return row with { Cells = isOneName ? [string.Join(' ', cells)] : cells };
    }

    /// <summary>Whether the row has enough cells to name the columns, which a title does not.</summary>
    private bool CoversColumns(Row row) =>
        row.Width > _layout.NumericColumns[^1] / 2
        && (row.Width > 1 || _layout.Width == 1)
        && (_separator != Separator.Spaces || row.Width == _layout.Width);

    private bool IsUnitRow(Row row) => !ColumnNames.IsTime(row[0])
        && _layout.NumericColumns.Any(
            column => CommonUnit().IsMatch(row[column]) || TimeUnit.Parse(row[column]) is not null);
}
