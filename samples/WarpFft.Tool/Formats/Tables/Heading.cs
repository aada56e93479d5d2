using System.Text.RegularExpressions;
using WarpFft.Tool.Data;

namespace WarpFft.Tool.Formats.Tables;

/// <summary>The rows of names and of units above the data, where there are any.</summary>
internal sealed partial class Heading
{
    private readonly Row[] _rows;
    private readonly Row? _units;

    public Heading(Outline outline, Separator separator)
    {
        // A comment mark or a single quote is no part of a name, and a lone column's name may have spaces.
        Row Cleaned(Row row)
        {
            string[] cells = Outline.IsComment(row) && row[0] != "#" ? [row[0].TrimStart('#', '%', '/', ' '), .. row.Cells[1..]]
                : row[0] == "#" && separator == Separator.Spaces && row.Width > outline.Width ? row.Cells[1..]
                : Array.ConvertAll(row.Cells, cell => cell is ['\'', .. string inner, '\''] ? inner : cell);
            return row with { Cells = outline.Width == 1 && separator == Separator.Spaces ? [string.Join(' ', cells)] : cells };
        }

        bool Covers(Row row) => row.Width > outline.Numeric[^1] / 2 && (row.Width > 1 || outline.Width == 1) && (separator != Separator.Spaces || row.Width == outline.Width);
        _rows = [.. outline.Preamble.Where(row => row.Cells.Any(cell => cell.AsSpan().ContainsAnyExcept("-=_*#"))).Select(Cleaned).Reverse()];
        (Names, _units) = _rows.Take(2).TakeWhile(Covers).ToArray() switch
        {
            [Row below, Row above] when outline.Numeric.Any(column => UsualUnit().IsMatch(below[column]) || TimeUnit.Find(below[column]) is not null)
                && !TimeUnit.IsNameOfTime(below[0]) && !StatedRate.IsSetting(above[0]) => (above, below),
            [Row only, ..] when !StatedRate.IsSetting(only[0]) => (only, null),
            _ => default((Row?, Row?)),
        };
    }

    public Row? Names { get; }

    /// <summary>A column's name and unit, each empty if it has none, and all else that stands above it.</summary>
    public ColumnLabel Describe(int column)
    {
        (string name, string unit) = (Names?[column] ?? "", _units?[column].Trim('(', ')', '[', ']', ' ') ?? "");
        GroupCollection parts = NameWithUnit().Match(name.Length <= 200 ? name : "").Groups;
        string[] spellings = [name, parts["name"].Value, .. _rows.Where(row => row.Width > 1 && !NumberStyle.IsNumber(row[column])).Select(row => row[column])];
        return unit.Length == 0 && parts[0].Success ? new ColumnLabel(parts["name"].Value, parts["unit"].Value.Trim(), spellings) : new ColumnLabel(name, unit, spellings);
    }

    [GeneratedRegex(@"^(?<name>.*?)\s*[(\[](?<unit>[^()\[\]]+)[)\]]$")]
    private static partial Regex NameWithUnit();

    [GeneratedRegex(@"^([(\[].*[)\]]|[mkuµμ]?(v|volts?|a|amps?|amperes?|w|pa|n|g|m|hz)|m/s.{0,2}|db.?|°.?|deg.?|%|-|counts?|sequence)$", RegexOptions.IgnoreCase)]
    private static partial Regex UsualUnit();
}

/// <summary>What a column is called. The first two spellings are its name, with its unit and without.</summary>
internal sealed record ColumnLabel(string Name, string Unit, string[] Spellings) : Label(Name, Unit);
