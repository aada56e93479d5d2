using WarpFft.Tool.Data;

namespace WarpFft.Tool.Formats.Tables;

/// <summary>The columns that say when each row was taken, or only count the rows, and the rate that follows from them.</summary>
internal sealed class Timeline
{
    private const double Day = 86_400;

    private readonly Table _table;
    private readonly List<Column> _times = [], _counts = [];

    public Timeline(Table table)
    {
        _table = table;
        foreach (Column column in table.Columns.Length > 1 ? table.Columns : [])
        {
            (Label label, bool isFirst) = (column.Label, column == table.Columns[0]);
            bool isNamed = TimeUnit.IsNameOfTime(label.Name), hasUnit = TimeUnit.Find(label) is not null, isIndex = TimeUnit.IsNameOfIndex(label.Unit.Length > 0 ? label.Unit : label.Name);
            if (!(column.IsStamped || isNamed || hasUnit || isIndex || isFirst))
            {
                continue;
            }

            // T may be a temperature, and a delay in ms may be the signal.
            double[] values = Array.FindAll(column.Values.ToArray(), double.IsFinite);
            Steps steps = new(values.Length > 0 ? values : [0]);
            bool isCalendar = hasUnit && label.Unit.Length == 0 && !isNamed && steps.AreWhole && label.Name.Length > 2;
            if (column.IsStamped || (!isIndex && (isNamed || hasUnit) && (steps.Rises || isCalendar || (isFirst && isNamed && (hasUnit || label.Name.Length > 1)))))
            {
                _times.Add(column);
            }
            else if ((isIndex && steps.Rises) || (isFirst && (steps.IsCount || (values.Length > 4 && steps.IsSteady))))
            {
                _counts.Add(column);
            }
        }
    }

    public bool Holds(Column column) => _times.Contains(column) || _counts.Contains(column);

    /// <summary>Whether one of its columns shows that no row is missing.</summary>
    public bool IsUnbroken(Range rows) => _times.Concat(_counts).Any(column => new Steps(column.Values[rows]).IsSteady);

    /// <summary>From the best time column, else from the instrument's settings. With <paramref name="isGiven"/>, only gaps are worth a word.</summary>
    public TimeAxis? FindRate(Range rows, bool isGiven, Action<string> warn)
    {
        (Column Column, Steps Steps)[] candidates = [.. _times.Concat(_counts).Select(each => (each, new Steps(each.Values[rows])))];
        TimeAxis? stated = StatedRate.Find(_table);
        if (candidates.Length == 0 || candidates[0].Column.Values[rows].Length < 2)
        {
            return stated;
        }

        (Column column, Steps steps) = candidates.MaxBy(each =>
            (_times.Contains(each.Column) ? 2 : 0) + (each.Steps.IsSteady ? 1.5 : 0) + (TimeUnit.Find(each.Column.Label) is null ? 0 : 0.25));
        if (_table.FindFault(column, rows) is string fault)
        {
            throw new InvalidDataException(fault);
        }

        if (!steps.IsEven)
        {
            warn($"The steps of {column} are uneven: their mean is {steps.Mean:G4}, but the one to line {_table.Lines[rows.Start.Value + steps.WorstRow]} is {steps.Worst:G4}. "
                + (steps.IsSteady ? "The samples are taken to be evenly spaced." : "Rows may be missing, repeated or out of order, so it gives no rate."));
        }

        TimeUnit? unit = column.IsStamped ? steps.Mean > 0.9 * Day ? new TimeUnit(1 / Day, "day") : new TimeUnit(1) : TimeUnit.Find(column.Label);
        if (isGiven || !steps.IsSteady || (unit is null && (stated is not null || steps.IsCount || TimeUnit.IsNameOfIndex(column.Label.Name))))
        {
            return stated;
        }

        // Whole numbers may as well be milliseconds or ticks.
        if (unit is null && (!_times.Contains(column) || steps.AreWhole || column.Label.Unit.Length > 0 || column.Label.Name.Contains('\uFFFD', StringComparison.Ordinal)))
        {
            warn($"The steps of {column} are {steps.Mean:G6}, in no known unit of time. If they are seconds, give --rate {1 / steps.Mean:G9}.");
            return null;
        }

        (double size, string basis) = unit ?? new TimeUnit(1);
        return TimeAxis.Measured(1 / (steps.Mean * size), basis, unit is null ? $"{column}, taken to be in seconds" : $"{column}") with { Start = column.Values[rows][0] * size };
    }
}
