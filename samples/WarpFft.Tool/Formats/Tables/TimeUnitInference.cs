using WarpFft.Tool.Data;

namespace WarpFft.Tool.Formats.Tables;

/// <summary>Finds the unit of a numeric time column, and refuses to assume seconds where that is doubtful.</summary>
internal static class TimeUnitInference
{
    private const double SecondsPerDay = 86_400;

    /// <summary>As seconds since 1970 this is past the year 5000. As milliseconds it is in 1973.</summary>
    private const double MaxUnixSeconds = 1e11;

    /// <summary>The unit in the label. Numbers under the name "date" are years or a program's serial days.</summary>
    public static TimeUnit? FromColumn(AxisColumn axis)
    {
        Label label = axis.Column.Label;
        TimeUnit? unit = axis.Kind == AxisKind.Time ? TimeUnit.FromLabel(label) : null;
        if (unit is not null || label.Unit.Length > 0 || !ColumnNames.IsDate(label.Name))
        {
            return unit;
        }

        return axis.Column.Values[axis.Column.Values.Length / 2] switch
        {
            >= 1000 and < 3000 => new TimeUnit(1, "year"),
            >= 3000 and < 3_000_000 => new TimeUnit(1, "day"),
            _ => null,
        };
    }

    /// <summary>Times with fractions and no unit are seconds. Whole numbers may as well be milliseconds.</summary>
    public static bool IsProbablySeconds(AxisColumn axis) =>
        axis is { Kind: AxisKind.Time, Steps.AreWhole: false, Column.Label.Unit: "" }
        && !axis.Column.Label.Name.Contains('\uFFFD');

    /// <summary>Refuses times, taken to be in seconds, that look like Unix milliseconds or serial dates.</summary>
    public static void RequirePlausibleSeconds(Column column, TimeAxis assumed)
    {
        if (assumed.Start > MaxUnixSeconds)
        {
            throw new InvalidDataException(
                $"The times in {column} are too large to be seconds, and may be milliseconds or a finer unit. "
                + "Put the unit in the column's name, as in 'time (ms)', or give --rate.");
        }

        // A spreadsheet's dates from 2000 to 2050, in steps of whole seconds, look like the seconds of a day.
        bool isWholeSeconds = Math.Abs(Math.IEEERemainder(SecondsPerDay / assumed.Rate, 1)) < 0.01;
        bool isRoundStep = Math.Abs(Math.IEEERemainder(1000 / assumed.Rate, 1)) < 1e-6;
        if (assumed.Start is > 36_526 and < 54_789 && isWholeSeconds && !isRoundStep && assumed.Rate <= SecondsPerDay)
        {
            throw new InvalidDataException(
                $"The times in {column} may be seconds, or a spreadsheet's dates in days. "
                + "Put the unit in the column's name, as in 'time (day)', or give --rate.");
        }
    }
}
