using WarpFft.Tool.Data;

namespace WarpFft.Tool.Formats.Tables;

/// <summary>What a column that is not a signal says about each row.</summary>
internal enum AxisKind
{
    Time,

    /// <summary>A row's number, or a position in no unit of time.</summary>
    Index,

    /// <summary>The frequency of a row of a spectrum.</summary>
    Frequency,
}

/// <summary>A column that places the rows along an axis, as opposed to a signal.</summary>
/// <param name="Column">The column.</param>
/// <param name="Kind">What its values mean.</param>
/// <param name="Steps">The statistics of its steps, after unwrapping.</param>
/// <param name="Wraps">Whether it is a counter that starts again, such as a packet number or an hour.</param>
internal sealed record AxisColumn(Column Column, AxisKind Kind, StepStatistics Steps, bool Wraps)
{
    private const int MinRegularRows = 5;
    private const int MinMonotonicRows = 8;

    /// <summary>The table's axis columns, from left to right. A table of one column has none.</summary>
    public static AxisColumn[] FindAll(Table table) => table.Columns.Length > 1
        ? [.. table.Columns.Select(column => Classify(column, column == table.Columns[0])).OfType<AxisColumn>()]
        : [];

    /// <summary>The column's values among some rows, unwrapped if it is a counter that starts again.</summary>
    public double[] GetPositions(Range rows)
    {
        double[] positions = Column.Values[rows].ToArray();
        return Wraps ? Unwrap(positions, isCalendar: Kind == AxisKind.Time) : positions;
    }

    private static AxisColumn? Classify(Column column, bool isFirst)
    {
        Label label = column.Label;
        bool isIndex = ColumnNames.IsIndex(label.Unit.Length > 0 ? label.Unit : label.Name);
        bool hasTimeUnit = TimeUnit.FromLabel(label) is not null;

        // "T (degC)" is a temperature.
        bool hasTimeName =
            ColumnNames.IsTime(label.Name) && (label.Name.Length > 1 || hasTimeUnit || !IsOtherUnit(label));
        if (!(column.Timestamps is not null || hasTimeName || hasTimeUnit || isIndex || isFirst))
        {
            return null;
        }

        double[] values = Array.FindAll(column.Values.ToArray(), double.IsFinite);
        var steps = new StepStatistics(values);
        bool isCalendar = hasTimeUnit && !hasTimeName && label is { Unit: "", Name.Length: > 2 } && steps.AreWhole;
        bool wraps =
            column.Timestamps is null && (isFirst || isIndex || isCalendar) && IsWrappingCounter(values, steps);
        if (wraps)
        {
            steps = new StepStatistics(Unwrap(values, isCalendar));
        }

        // A column further right that only has a unit of time, or is named T, may be a signal such as a delay.
        bool isClearlyTime = hasTimeName && (hasTimeUnit || label.Name.Length > 1);
        bool movesLikeTime = isFirst || isClearlyTime ? steps.IsMonotonic : steps.IsRegular;
        bool isNumericTime =
            isCalendar || (isFirst && isClearlyTime) || ((hasTimeName || hasTimeUnit) && movesLikeTime);
        bool isTime = column.Timestamps is not null || (isNumericTime && !isIndex);
        AxisKind? kind = isTime ? AxisKind.Time : ClassifyOther(label, steps, values.Length, isFirst, isIndex);
        return kind is null ? null : new AxisColumn(column, kind.Value, steps, wraps);
    }

    private static AxisKind? ClassifyOther(Label label, StepStatistics steps, int rows, bool isFirst, bool isIndex)
    {
        if (isFirst && ColumnNames.IsFrequency(label) && (steps.IsMonotonic || rows == 1))
        {
            return AxisKind.Frequency;
        }

        bool isNamed =
            (isIndex && (steps.IsMonotonic || rows == 1)) || (isFirst && ColumnNames.IsHorizontalAxis(label.Name));
        bool looksLikeAxis = steps.IsCount
            || (rows >= MinRegularRows && steps.IsRegular)
            || (rows >= MinMonotonicRows && steps.IsStrictlyMonotonic && label.Name is "" or "x" or "X");
        return isNamed || (isFirst && looksLikeAxis) ? AxisKind.Index : null;
    }

    private static bool IsOtherUnit(Label label) => label.Unit.Length > 0 && !label.Unit.EndsWith('s');

    /// <summary>
    /// Whether whole numbers mostly rise by 1, and fall only from near their top to near their bottom.
    /// </summary>
    private static bool IsWrappingCounter(double[] values, StepStatistics steps)
    {
        if (!steps.AreWhole || values.Length < MinMonotonicRows || steps.Share(step => step == 1) < 2.0 / 3)
        {
            return false;
        }

        double halfRange = (values.Max() - values.Min()) / 2;
        return steps.SortedSteps[0] < 0 && steps.SortedSteps.All(step => step >= 0 || step < -halfRange);
    }

    /// <summary>
    /// Months differ in length, so a calendar's wrap counts as one step. A counter's period is its range.
    /// </summary>
    private static double[] Unwrap(double[] values, bool isCalendar)
    {
        double period = values.Max() - values.Min() + 1;
        double[] unwrapped = [.. values];
        for (int row = 1; row < values.Length; row++)
        {
            double step = values[row] - values[row - 1];
            double wrappedStep = isCalendar ? 1 : step + period;
            unwrapped[row] = unwrapped[row - 1] + (step < 0 ? wrappedStep : step);
        }

        return unwrapped;
    }
}
