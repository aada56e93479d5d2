using WarpFft.Tool.Data;

namespace WarpFft.Tool.Formats.Tables;

/// <summary>Creates a table's columns, each with the parser that its typical cells need.</summary>
internal sealed class ColumnFactory(TableLayout layout, TableHeader header, NumberStyle style)
{
    public Column[] CreateAll()
    {
        List<Column> columns = [];
        HashSet<int> timestamps = [.. layout.TimestampColumns];
        foreach (int index in layout.NumericColumns.Union(timestamps).Order())
        {
            if (columns is [.., Column previous] && index < previous.Index + previous.CellCount)
            {
                continue;
            }

            Label label = header.GetLabel(index);
            bool isDate = ColumnNames.IsDate(label.Name) && Always(index, Timestamps.IsCompactDate);
            columns.Add(timestamps.Contains(index) || isDate ? CreateTimes(index, label) : CreateNumbers(index, label));
        }

        return [.. columns];
    }

    /// <summary>Whether every typical cell of a column that is not empty passes a test, and there is one.</summary>
    private bool Always(int index, Func<string, bool> test) =>
        layout.TypicalRows.Any(row => row[index].Length > 0)
        && layout.TypicalRows.All(row => row[index].Length == 0 || test(row[index]));

    private Column CreateTimes(int index, Label label)
    {
        // A date may be followed by a column with its time, and a time by one with AM or PM.
        int cells = 1;
        bool isDateOnly = Always(index, cell => !cell.Contains(':') && !Timestamps.IsTimeOfDay(cell));
        if (isDateOnly && Always(index + 1, Timestamps.IsTimeOfDay))
        {
            cells++;
        }

        if (Always(index + cells, cell => cell.ToUpperInvariant() is "AM" or "PM"))
        {
            cells++;
        }

        bool hasTwoOrders = layout.TypicalRows.Any(row => Timestamps.HasTwoOrders(row[index]));
        return Create(
            new Timestamps(isDayFirst: true), hasTwoOrders ? Create(new Timestamps(isDayFirst: false)) : null);

        Column Create(Timestamps parser, Column? monthFirst = null) =>
            new(index, label, parser.Parse) { CellCount = cells, Timestamps = parser, MonthFirst = monthFirst };
    }

    private Column CreateNumbers(int index, Label label)
    {
        if (layout.HasUnits(index))
        {
            string unit = layout.TypicalRows.Select(row => Quantity.UnitOf(row[index])).First(each => each.Length > 0);
            return CreateQuantities(index, label, unit, cells: 1);
        }

        // A meter's log has the unit in the next column. A single capital there is more often a label, except V.
        if (Always(index + 1, Quantity.IsUnit) && !Always(index + 1, cell => cell is "A" or "N" or "W"))
        {
            string unit = layout.TypicalRows.Select(row => row[index + 1]).First(each => each.Length > 0);
            return CreateQuantities(index, label, unit, cells: 2);
        }

        return new Column(index, label, style.Parse);
    }

    private Column CreateQuantities(int index, Label label, string unit, int cells) =>
        new(index, label with { Unit = unit }, cell => Quantity.Parse(cell, unit, style)) { CellCount = cells };
}
