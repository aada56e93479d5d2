using WarpFft.Tool.Data;

namespace WarpFft.Tool.Formats.Tables;

/// <summary>The times of a table's rows, from its best axis column, and what it takes to space them evenly.</summary>
internal sealed class RowTiming
{
    private const double SecondsPerDay = 86_400;
    private const string IgnoreAdvice = "To ignore the times, give --rate.";

    private readonly Table _table;
    private readonly AxisColumn _axis;
    private readonly Range _rows;
    private readonly SampleTimes _times;

    /// <summary>Whether the order of day and month is unknown, though it does not affect the intervals.</summary>
    private bool _isDateUnknown;

    private RowTiming(Table table, AxisColumn axis, Range rows)
    {
        _table = table;
        _axis = axis;
        _rows = rows;
        double[] positions = axis.GetPositions(rows);
        IsReversed = new StepStatistics(positions).IsFalling;
        if (IsReversed)
        {
            Array.Reverse(positions);
        }

        _times = new SampleTimes(positions);
    }

    /// <summary>Whether the times fall, so that the table is read from its end.</summary>
    public bool IsReversed { get; }

    private Column Column => _axis.Column;

    private bool IsUsable => _times.HasInterval && _times.GapShare <= SampleTimes.MaxGapShare;

    /// <summary>
    /// Scores a day-first or a month-first parse. Misread monthly dates look like twelve consecutive days each year.
    /// </summary>
    private (bool IsUsable, bool IsEven, bool IsFine) Regularity => (IsUsable, _times.IsEven, !_times.IsCoarse);

    /// <summary>Measures the rows by the best axis column. Null if none can place them.</summary>
    /// <exception cref="InvalidDataException">The times are damaged, out of order or have too many gaps.</exception>
    public static RowTiming? Measure(Table table, AxisColumn[] axes, Range rows, Action<string> warn)
    {
        AxisColumn? best = axes.Where(CanPlaceRows).MaxBy(Rank);
        if (best is null || best.Column.Values[rows].Length < 2)
        {
            return null;
        }

        RowTiming timing = MeasureInBestOrder(table, best, rows);
        timing.RequireOrderAndFewGaps();
        if (!timing._times.HasInterval)
        {
            warn($"The times in {best.Column} change too seldom to give a rate.");
            return null;
        }

        return timing;
    }

    /// <summary>The time axis of a column whose times have been measured.</summary>
    public static TimeAxis ToTimeAxis(Column column, SampleTimes times, TimeUnit? unit, string source)
    {
        // Time stamps are in seconds. Daily or slower ones give cycles per day.
        unit ??= times.Interval > 0.9 * SecondsPerDay ? new TimeUnit(1 / SecondsPerDay, "day") : new TimeUnit(1);
        double rate = RateRounding.Simplest(1 / (times.Interval * unit.Factor), times.RelativeError);
        if (!double.IsNormal(rate))
        {
            throw new InvalidDataException($"The steps of {column} are too large or too small. {IgnoreAdvice}");
        }

        var axis = new TimeAxis(rate, unit.BaseUnit, source);
        if (column.Timestamps?.First is not DateTime first)
        {
            return axis with { Start = times.Times[0] * unit.Factor };
        }

        long ticks = first.Ticks + (long)Math.Round(times.Times[0] * TimeSpan.TicksPerSecond);
        ticks = first.Year == 1 ? TimestampFormat.TimeOfDay(ticks) : Math.Clamp(ticks, 0, DateTime.MaxValue.Ticks);
        var epoch = new DateTime(ticks, first.Kind);
        return axis with { Epoch = epoch, Months = MonthlyDates.TryFit(epoch, times.Times) };
    }

    /// <summary>
    /// Puts one channel's values in the order of time, and onto an even grid if the times are uneven.
    /// </summary>
    public void MakeEven(Span<double> values)
    {
        if (IsReversed)
        {
            values.Reverse();
        }

        if (!_times.IsEven)
        {
            SplineResampler.Resample(_times.Times, values);
        }
    }

    /// <summary>
    /// The times of the evenly spaced samples. Null if neither the column nor a setting gives a unit.
    /// </summary>
    public TimeAxis? GetTimeAxis(Action<string> warn)
    {
        if (!_times.IsEven)
        {
            string gap = _times.RowAfterLongestGap is int row
                ? $", with the longest gap before line {LineOf(row)}"
                : "";
            warn($"The steps of {Column} are uneven{gap}. "
                + "The samples were interpolated onto an even grid of the same count and span.");
        }

        if (Column.Timestamps is not null)
        {
            TimeAxis dated = ToTimeAxis(Column, _times, unit: null, $"{Column}");
            return !_isDateUnknown ? dated : dated with
            {
                Epoch = DateTime.MinValue + dated.Epoch!.Value.TimeOfDay,
                Months = null,
                Source = $"{Column}, whose order of day and month is unknown",
            };
        }

        if (TimeUnitInference.FromColumn(_axis) is TimeUnit unit)
        {
            return ToTimeAxis(Column, _times, unit, $"{Column}");
        }

        if (_table.StatedRate is TimeAxis stated)
        {
            double rowsPerSample = _times.IsEven ? 1 : _times.Interval / _times.TypicalStep;
            return stated with { Rate = RateRounding.Simplest(stated.Rate / rowsPerSample) };
        }

        if (_axis.Kind == AxisKind.Time && TableSettings.FindTimeUnit(_table.Layout.RowsAboveData) is TimeUnit setting)
        {
            return ToTimeAxis(Column, _times, setting, $"{Column}, in the unit that is stated above the data");
        }

        if (TimeUnitInference.IsProbablySeconds(_axis))
        {
            TimeAxis assumed = ToTimeAxis(Column, _times, new TimeUnit(1), $"{Column}, taken to be in seconds");
            TimeUnitInference.RequirePlausibleSeconds(Column, assumed);
            return assumed;
        }

        bool countsRows = (_axis.Steps.AreWhole && _times.TypicalStep == 1) || ColumnNames.IsIndex(Column.Label.Name);
        if (!countsRows)
        {
            // With --rate, uneven samples would not be interpolated.
            string advice = _times.IsEven ? $"give --rate {1 / _times.Interval:G9}" : "name the column 'time (s)'";
            warn($"The steps of {Column} are {_times.Interval:G6}, in no known unit of time. "
                + $"If they are seconds, {advice}.");
        }

        return null;
    }

    /// <summary>Excludes an index that numbers groups of rows, and a calendar field that is not in order.</summary>
    private static bool CanPlaceRows(AxisColumn axis) => axis.Kind switch
    {
        AxisKind.Time => axis.Steps.IsMonotonic || axis.Column.Timestamps is not null
            || ColumnNames.IsTime(axis.Column.Label.Name),
        AxisKind.Index => axis.Steps.ChangingShare > 0.9,
        _ => false,
    };

    /// <summary>Prefers a time that changes and has a unit, then the finer clock, then a stated unit.</summary>
    private static (int Quality, double Fineness, bool HasUnit) Rank(AxisColumn axis)
    {
        bool hasUnit = axis.Column.Timestamps is not null || TimeUnitInference.FromColumn(axis) is not null;
        int quality = axis switch
        {
            { Steps.ChangingShare: 0, Column.MonthFirst: null } => 0,
            { Kind: AxisKind.Time } when hasUnit || TimeUnitInference.IsProbablySeconds(axis) => 3,
            { Kind: AxisKind.Time } => 2,
            _ => 1,
        };
        return (quality, Math.Round(axis.Steps.ChangingShare, 1), hasUnit);
    }

    /// <summary>Reads dates such as 03/04/2025 in whichever order makes them all valid and evenly spaced.</summary>
    private static RowTiming MeasureInBestOrder(Table table, AxisColumn axis, Range rows)
    {
        Column[] orders = axis.Column.MonthFirst is Column monthFirst ? [axis.Column, monthFirst] : [axis.Column];
        RowTiming[] valid =
        [
            .. orders.Where(order => table.FindFault(order, rows) is null)
                .Select(order => new RowTiming(table, axis with { Column = order }, rows))
                .OrderByDescending(timing => (timing.Regularity, -timing._times.GapShare)),
        ];
        if (valid.Length == 0)
        {
            Column furthest = orders.MaxBy(order => order.Values[rows].IndexOf(double.NaN))!;
            throw new InvalidDataException($"{table.FindFault(furthest, rows)} {IgnoreAdvice}");
        }

        if (valid is [RowTiming first, RowTiming second] && second.IsUsable && first.Regularity == second.Regularity)
        {
            if (!first.Column.Values[rows].SequenceEqual(second.Column.Values[rows]))
            {
                throw new InvalidDataException(
                    $"The dates in {axis.Column}, from line {table.Lines[rows.Start.Value]} on, may be day first or "
                    + "month first. Write them as 2025-03-04, or give --rate.");
            }

            first._isDateUnknown = first.Column.Timestamps!.First != second.Column.Timestamps!.First;
        }

        return valid[0];
    }

    /// <summary>The line of a row, which is counted in the order of time.</summary>
    private int LineOf(int row) => _table.Lines[IsReversed ? _rows.End.Value - 1 - row : _rows.Start.Value + row];

    private void RequireOrderAndFewGaps()
    {
        if (_times.FirstRowOutOfOrder is int row)
        {
            // In a falling table, the row that breaks the order is the lower of the two.
            throw new InvalidDataException(
                $"Line {LineOf(IsReversed ? row - 1 : row)} is out of order in {Column}. "
                + $"Sort the rows. {IgnoreAdvice}");
        }

        if (_times is { GapShare: > SampleTimes.MaxGapShare, RowAfterLongestGap: int after })
        {
            throw new InvalidDataException(
                $"Gaps in {Column} are {100 * _times.GapShare:F0}% of the record, "
                + $"and over a tenth cannot be filled in. The longest ends at line {LineOf(after)}. "
                + $"Cut the table there. {IgnoreAdvice}");
        }

        if (_times is { HasInterval: true, IsEven: true })
        {
            RequireOneChannelPerRow();
            RequireNoCycleOfMissingRows();
        }
    }

    private void RequireNoCycleOfMissingRows()
    {
        if (_times.FindCycleOfDoubleSteps() is (int row, int cycle))
        {
            throw new InvalidDataException(
                $"One step in every {cycle} of {Column} is twice as long, as before line {LineOf(row)}. Either a row "
                + "is missing at each, which is too many to fill in, or the times are rounded too coarsely to show. "
                + "If no row is missing, give --rate.");
        }
    }

    /// <summary>A table with a row for each sensor at each time looks like one signal with a coarse clock.</summary>
    private void RequireOneChannelPerRow()
    {
        Row[] rows = _table.Layout.TypicalRows;
        int period = (int)Math.Round(1 / _axis.Steps.ChangingShare);
        if (period < 2 || rows.Length < 2 * period)
        {
            return;
        }

        bool MayNameSensors(int column) =>
            _table.Layout.IsTextColumn(column) || ColumnNames.IsSensor(_table.Header.Names?[column] ?? "");

        foreach (int column in Enumerable.Range(0, _table.Layout.Width).Where(MayNameSensors))
        {
            bool cycles = rows.Skip(period).Zip(rows).All(pair => pair.First[column] == pair.Second[column]);
            if (cycles && rows[0][column] != rows[1][column])
            {
                throw new InvalidDataException(
                    $"It has {period} rows for each time, which column {column + 1} names, as on line {rows[0].Line}. "
                    + "Keep the rows of one name, or give each name a column.");
            }
        }
    }
}
