using System.Globalization;
using System.Text.RegularExpressions;
using WarpFft.Tool.Data;

namespace WarpFft.Tool.Formats.Tables;

/// <summary>
/// Reads the long form that <see cref="CsvWriter"/> gives an array of several rows, or wavelet coefficients: a line
/// for each value, which starts with the value's coordinates. Other results are ordinary tables, except a signal that
/// has no times and is not finite: an ordinary table would lose the NaNs at its ends, and so shift its samples.
/// </summary>
internal sealed partial class ResultCsvReader
{
    private readonly Row _header;
    private readonly NumberStyle _style;

    /// <summary>The number of columns that say which row of the array a value is in.</summary>
    private readonly int _rowColumns;

    /// <summary>The column that gives the position along the last axis. The values follow it.</summary>
    private readonly int _positionColumn;

    private readonly bool _isComplex;
    private readonly Column _positions;

    /// <summary>The times of the rows, if the array's time axis is not its last.</summary>
    private readonly Column? _rowTimes;

    private readonly List<double> _numbers = [];

    private ResultCsvReader(Row header, Match names, Row first, NumberStyle style)
    {
        _header = header;
        _style = style;
        _rowColumns = names.Groups["row"].Captures.Count;
        _positionColumn = _rowColumns + (names.Groups["band"].Success ? 1 : 0);
        _isComplex = names.Groups["complex"].Success;

        string name = header[_positionColumn];
        Timestamps? stamps = Timestamps.IsTimestamp(first[_positionColumn]) ? new Timestamps(isDayFirst: true) : null;
        Label label = TableHeader.SplitUnit(name) ?? new Label(name, "");
        _positions =
            new Column(_positionColumn, label, stamps is null ? style.Parse : stamps.Parse) { Timestamps = stamps };
        for (int column = 0; column < _rowColumns; column++)
        {
            if (TableHeader.SplitUnit(header[column]) is Label timeLabel)
            {
                _rowTimes = new Column(column, timeLabel, style.Parse);
            }
        }
    }

    /// <summary>
    /// The array, or null if the table is not in that form or <c>--column</c> names one of its columns.
    /// </summary>
    public static SignalArray? TryRead(
        TableText text, Row[] sample, Separator separator, NumberStyle style, ReadOptions options)
    {
        Row[] rows = Array.FindAll(sample, row => row.Width > 0);
        int index = Array.FindIndex(rows, row => MatchNames(row).Success);
        if (index < 0 || index + 1 == rows.Length
            || rows[index].Cells.Contains(options.Column, StringComparer.OrdinalIgnoreCase))
        {
            return null;
        }

        Match names = MatchNames(rows[index]);
        var reader = new ResultCsvReader(rows[index], names, rows[index + 1], style);
        IEnumerable<Row> data = text.ReadRows(separator, rows[index + 1].Line).Where(row => row.Width > 0);
        bool isArray = names.Groups["signal"].Success
            ? options is { Column: null, Mode: not ReadMode.OneSignal } && data.Any(row => row.Cells.Any(IsNotFinite))
            : reader.StartsLikeArray(rows[index + 1], rows.ElementAtOrDefault(index + 2));
        if (!isArray)
        {
            return null;
        }

        if (options is { Mode: ReadMode.OneSignal, Rate: null } && reader._positions.Label.Name == "frequency")
        {
            throw new InvalidDataException(
                "It is a spectrum already: its axis is frequency. Give the recording that it came from.");
        }

        long lines = text.CountLines();
        MemoryLimit.Require(NumericArray.CheckCount(lines) * 5.0 * sizeof(double), "The table", "Save it as .npy.");
        return reader.Read(data);
    }

    private static bool IsNotFinite(string cell) => cell is "NaN" or "Infinity" or "-Infinity";

    private static Match MatchNames(Row row) =>
        row.Width > 70 ? Match.Empty : HeaderPattern().Match(string.Join('\t', row.Cells.Take(row.Width)));

    /// <summary>The header's cells, joined by tabs.</summary>
    [GeneratedRegex(
        @"^((?<row>axis \d+)\t)*("
        + @"(?<row>row)\t(bin|sample|index|frequency|time|time \(\w+\))"
        + @"|((?<row>axis \d+|row|sample|time \(\w+\))\t)+index"
        + @"|(?<row>time)\tfrequency(?=\t(power|magnitude|decibels)$)"
        + @"|((?<row>row)\t)?(?<band>band)\tindex"
        + @"|^(?<signal>bin|sample|index)(?=\t(value|real\timaginary)$)"
        + @")\t((?<complex>real\timaginary)|[^\t]+)$",
        RegexOptions.IgnoreCase)]
    private static partial Regex HeaderPattern();

    /// <summary>
    /// Whether the first two lines follow an array's layout, as a table with the same names does not.
    /// </summary>
    private bool StartsLikeArray(Row first, Row? second) =>
        second is null || IsSameRow(first, second) || first[_positionColumn] == second[_positionColumn];

    private bool IsSameRow(Row first, Row second) =>
        first.Width > _rowColumns && second.Width > _rowColumns
        && first.Cells.AsSpan(0, _rowColumns).SequenceEqual(second.Cells.AsSpan(0, _rowColumns));

    private SignalArray Read(IEnumerable<Row> lines)
    {
        HashSet<string>[] coordinates = [.. Enumerable.Range(0, _rowColumns).Select(_ => new HashSet<string>())];
        Row? previous = null;
        int rows = 0;
        int position = 0;
        int rowLength = 0;
        foreach (Row line in lines)
        {
            if (previous is null || !IsSameRow(previous, line))
            {
                Require(position == rowLength, line);
                rows++;
                position = 0;
                for (int axis = 0; axis < _rowColumns; axis++)
                {
                    if (coordinates[axis].Add(line[axis]) && axis == _rowTimes?.Index)
                    {
                        _rowTimes.Add(line);
                    }
                }
            }

            // The first row gives the positions, and every other row must repeat them.
            if (rows == 1)
            {
                _positions.Add(line);
                rowLength++;
            }

            Require(position < rowLength && _positions.Parse(line) == _positions.Values[position], line);
            AddValues(line);
            position++;
            previous = line;
        }

        int[] shape = [.. coordinates.Select(values => values.Count), rowLength];
        Require(
            position == rowLength && shape[..^1].Aggregate(1.0, (count, length) => count * length) == rows, previous!);
        TimeAxis? time = MeasurePositions(_positions, linesPerPosition: 1);
        int? timeDimension = _rowTimes?.Index;
        if (_rowTimes is not null)
        {
            long linesPerTime = (long)SignalArray.CountValues([.. shape[(_rowTimes.Index + 1)..]]);
            time = MeasurePositions(_rowTimes, linesPerTime);
        }

        return SignalArray.From(new NumericArray(shape, [.. _numbers], _isComplex)) with
        {
            Source = $"lines {_header.Line + 1} to {previous!.Line}",
            Time = time,
            TimeDimension = timeDimension,
            HasChannels = shape.Length == 1 || (shape.Length == 2 && time is not null && timeDimension is null),
        };
    }

    private void AddValues(Row line)
    {
        Require(line.Width == _header.Width, line);
        foreach (string cell in line.Cells.AsSpan((_positionColumn + 1).._header.Width))
        {
            double number = IsNotFinite(cell) ? double.Parse(cell, CultureInfo.InvariantCulture) : _style.Parse(cell);
            _numbers.Add(!double.IsNaN(number) || cell == "NaN" ? number : throw new InvalidDataException(
                $"Line {line.Line} has '{UserText.Abbreviate(cell)}', which is not a number."));
        }
    }

    /// <summary>Checks that no position is missing, and returns the times if the positions are times.</summary>
    private TimeAxis? MeasurePositions(Column positions, long linesPerPosition)
    {
        bool hasBands = _positionColumn > _rowColumns;
        if (hasBands || positions.Values.Length < 2 || ColumnNames.IsFrequency(positions.Label))
        {
            return null;
        }

        var times = new SampleTimes(positions.Values.ToArray());
        if (!times.IsEven)
        {
            int position = times.FirstRowOutOfOrder ?? times.RowAfterLongestGap ?? 0;
            throw new InvalidDataException(
                $"It is an array with a line for each value, but {positions} is uneven near line "
                + $"{_header.Line + 1 + (position * linesPerPosition)}. "
                + "To read it as a plain table, name a column with --column.");
        }

        TimeUnit? unit = TimeUnit.FromLabel(positions.Label);
        bool isTime = unit is not null || positions.Timestamps is not null;
        return isTime ? RowTiming.ToTimeAxis(positions, times, unit, $"{positions}") : null;
    }

    private static void Require(bool fitsArray, Row line)
    {
        if (!fitsArray)
        {
            throw new InvalidDataException(
                $"It is an array with a line for each value, but its rows differ from line {line.Line} on, so lines "
                + "are missing or out of order. To read it as a plain table, name a column with --column.");
        }
    }
}
