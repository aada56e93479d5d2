using WarpFft.Tool.Data;

namespace WarpFft.Tool.Formats.Tables;

/// <summary>Takes from a text table what a command needs: signals with their times, or the whole as a matrix.</summary>
internal sealed class TableReader
{
    private readonly Table _table;
    private readonly ReadOptions _options;
    private readonly Action<string> _warn;
    private readonly AxisColumn[] _axes;
    private readonly ColumnSelector _selector;

    private TableReader(Table table, ReadOptions options, Action<string> warn)
    {
        _table = table;
        _options = options;
        _warn = warn;
        _axes = AxisColumn.FindAll(table);
        _selector = new ColumnSelector(table, _axes, warn);
    }

    public static SignalArray Read(InputSource source, ReadOptions options)
    {
        var text = new TableText(source, options);
        Separator separator = options.Separator is char mark ? new(mark) : SeparatorDetector.Detect(text, options);
        Row[] sample = text.ReadSampleRows(separator);
        NumberStyle style = NumberStyle.Detect(sample, separator, options.DecimalMark);
        SignalArray array = ResultCsvReader.TryRead(text, sample, separator, style, options)
            ?? ReadOrdinary(new Table(sample, separator, style), text, options, source.Warn);
        return array with { IsTable = true };
    }

    private static SignalArray ReadOrdinary(Table table, TableText text, ReadOptions options, Action<string> warn)
    {
        bool wantsSignals = options.Mode is not (ReadMode.Matrix or ReadMode.RightHandSides);
        if (wantsSignals && TableSettings.FindDecibelNote(table.Layout.RowsAboveData) is int line)
        {
            throw new InvalidDataException(
                $"Line {line} says that the samples are in dB, so they have lost their sign. Export linear values. "
                + $"To analyse the levels themselves, give --skip {line}.");
        }

        if (wantsSignals && options.Column is null && WrappedRows.TryRead(table, text) is SignalArray wrapped)
        {
            return wrapped;
        }

        table.Load(text, warn);
        return new TableReader(table, options, warn).ReadLoaded();
    }

    private SignalArray ReadLoaded()
    {
        Column[] numeric = _table.NumericColumns;
        int rows = _table.Lines.Count;
        RequireNotEditedResult();
        if (_options.Column is not null || _options.AllColumns || _options.IsIq)
        {
            return ReadSignals();
        }

        if (_options.Mode is ReadMode.Matrix or ReadMode.RightHandSides)
        {
            return ReadMatrix();
        }

        if (_table.Header.Names is null && numeric.Length > 1)
        {
            if (rows == 1 && numeric.Length == _table.Columns.Length)
            {
                return ReadMatrix().Row(0);
            }

            if (_options.Mode == ReadMode.SignalsOrMatrix && (!_selector.IsAxis(numeric[0]) || numeric.Length > 2))
            {
                return ReadMatrix();
            }

            if (numeric.Length > rows)
            {
                throw new InvalidDataException(
                    $"It has {rows} rows and {numeric.Length} columns, and a signal is read down a column. "
                    + "Transpose it, or confirm with --column.");
            }
        }

        return ReadSignals();
    }

    private SignalArray ReadSignals()
    {
        Column[] columns = _selector.Select(_options);
        RequireNotSpectrum(columns);
        Range rows = FindCommonRows(columns);
        RequireValues(columns, rows);
        RowTiming? timing = _options.Rate is null ? RowTiming.Measure(_table, _axes, rows, _warn) : null;
        if (timing is null)
        {
            RequireNoEmptyLine(rows);
        }

        WarnOfOtherCells(columns, rows);
        TimeAxis? time = timing is null ? _table.StatedRate : timing.GetTimeAxis(_warn);
        bool isComplex = ColumnSelector.IsComplexPair(columns);
        bool isOneSignal = isComplex || columns.Length == 1;
        string names = isOneSignal ? string.Join<Column>(" and ", columns) : $"{columns.Length} columns";
        string order = timing is { IsReversed: true } ? ", read from the end" : "";
        return SignalArray.From(Gather(columns, rows, timing, isComplex)) with
        {
            Source = $"{names} of {_table.Layout.Width}, {DescribeLines(rows)}{order}",
            ChannelNumber = isOneSignal ? columns[0].Index + 1 : null,
            Labels = isComplex ? [columns[0].Label] : [.. columns.Select(column => column.Label)],
            Time = time,
            HasChannels = true,
        };
    }

    /// <summary>
    /// The table as rows x columns, without a first column that numbers the rows or gives their times.
    /// </summary>
    private SignalArray ReadMatrix()
    {
        Column[] columns = _table.NumericColumns;
        string omitted = "";
        if (_table.Header.Names is not null && _axes is [AxisColumn axis, ..] && IsRowLabel(axis))
        {
            columns = Array.FindAll(columns, column => column != axis.Column);
            omitted = $", without {axis.Column}";

            // One signal beside its axis is a 1-D array, as in the tool's own results.
            if (ColumnSelector.IsComplexPair(columns) || (columns.Length == 1 && _options.Mode == ReadMode.Matrix))
            {
                RequireValues(columns, ..);
                return ReadSignals();
            }
        }

        int next = columns[0].Index;
        foreach (Column column in columns.TakeWhile(column => column.Index == next))
        {
            next += column.CellCount;
        }

        if (next < _table.Layout.Width)
        {
            throw new InvalidDataException(
                $"Column {next + 1} has text or nothing from line {_table.Lines[0]} on, and a matrix needs numbers.");
        }

        RequireValues(columns, ..);
        int rows = _table.Lines.Count;
        double[] numbers = new double[rows * columns.Length];
        for (int column = 0; column < columns.Length; column++)
        {
            Scatter(columns[column].Values, numbers.AsSpan(column), columns.Length);
        }

        var matrix = new NumericArray([rows, columns.Length], numbers, IsComplex: false);
        return SignalArray.From(matrix) with { Source = DescribeLines(..rows) + omitted };
    }

    private bool IsRowLabel(AxisColumn axis)
    {
        Label label = axis.Column.Label;
        if (axis.Column != _table.Columns[0] || axis.Column == _table.NumericColumns[^1])
        {
            return false;
        }

        bool isIndex = label.Name.Length == 0 || ColumnNames.IsIndex(label.Name);
        return axis.Kind switch
        {
            AxisKind.Index =>
                isIndex && (axis.Steps.IsCount || (_table.Lines.Count == 1 && axis.Column.Values[0] == 0)),
            AxisKind.Time => axis.Column.Timestamps is not null || label.Unit.Length > 0 || label.Name.Length > 1,
            _ => true,
        };
    }

    private static void Scatter(ReadOnlySpan<double> values, Span<double> destination, int stride)
    {
        for (int index = 0; index < values.Length; index++)
        {
            destination[index * stride] = values[index];
        }
    }

    /// <summary>Copies the columns, evenly spaced, into one complex signal or into channels x samples.</summary>
    private static NumericArray Gather(Column[] columns, Range rows, RowTiming? timing, bool isComplex)
    {
        int count = columns[0].Values[rows].Length;
        double[] numbers = new double[count * columns.Length];
        for (int index = 0; index < columns.Length; index++)
        {
            Span<double> values = columns[index].Values[rows];
            timing?.MakeEven(values);
            Scatter(values, numbers.AsSpan(isComplex ? index : index * count), isComplex ? 2 : 1);
        }

        int[] shape = isComplex || columns.Length == 1 ? [count] : [columns.Length, count];
        return new NumericArray(shape, numbers, isComplex);
    }

    private string DescribeLines(Range rows)
    {
        int first = _table.Lines[rows.Start.Value];
        int last = _table.Lines[rows.End.Value - 1];
        return first == last ? $"line {first}" : $"lines {first} to {last}";
    }

    /// <summary>Refuses a result whose columns were edited, since its rows would be read as one signal.</summary>
    private void RequireNotEditedResult()
    {
        Column? rowNumbers = Array.Find(_table.NumericColumns, column => column.Label.Name == "row");
        bool hasPositions = _table.NumericColumns.Any(column => column.Label.Name is "bin" or "sample" or "index");
        if (_options.Column is null && hasPositions && rowNumbers is not null
            && new StepStatistics(rowNumbers.Values).ChangingShare is > 0 and <= 0.5)
        {
            throw new InvalidDataException(
                "It holds several rows of an array, one below another, but not in the columns that the tool writes. "
                + "To read it as a plain table, name a column with --column.");
        }
    }

    private void RequireNotSpectrum(Column[] columns)
    {
        bool hasTimes = Array.Exists(_axes, axis => axis.Kind == AxisKind.Time);
        if (_options is { Mode: ReadMode.OneSignal, Rate: null }
            && !hasTimes
            && _axes is [{ Kind: AxisKind.Frequency } axis, ..]
            && !columns.Contains(axis.Column))
        {
            throw new InvalidDataException(
                $"It is a spectrum already: its axis, {axis.Column}, is frequency. Give the recording that it came "
                + "from. To treat its rows as samples, give --rate.");
        }
    }

    /// <summary>A channel may start late or end early. The rows that all the columns share are used.</summary>
    private Range FindCommonRows(Column[] columns)
    {
        Column latest = columns.MaxBy(column => column.Values.IndexOfAnyExcept(double.NaN))!;
        Column earliest = columns.MinBy(column => column.Values.LastIndexOfAnyExcept(double.NaN))!;
        int start = Math.Max(0, latest.Values.IndexOfAnyExcept(double.NaN));
        int end = earliest.Values.LastIndexOfAnyExcept(double.NaN) + 1;
        foreach (Column column in columns)
        {
            if (column.FirstMalformedRow is int row && (row < start || row >= end))
            {
                throw new InvalidDataException(_table.DescribeFault(column, row));
            }
        }

        NumericArray.CheckCount(Math.Max(0, end - start));
        if (start > 0)
        {
            _warn($"{_table.DescribeFault(latest, 0)} The rows above line {_table.Lines[start]} were left out.");
        }

        if (end < _table.Lines.Count)
        {
            _warn($"{_table.DescribeFault(earliest, end)} The rows below line {_table.Lines[end - 1]} were left out.");
        }

        return start..end;
    }

    private void RequireValues(Column[] columns, Range rows)
    {
        if (FindFirstFault(columns, rows) is string fault)
        {
            throw new InvalidDataException(fault);
        }
    }

    /// <summary>An empty line may be a missing sample, unless an axis column shows that no row is missing.</summary>
    private void RequireNoEmptyLine(Range rows)
    {
        bool IsComplete(AxisColumn axis) => new StepStatistics(axis.GetPositions(rows)) is StepStatistics steps
            && steps.Share(step => Math.Abs((step / steps.Mean) - 1) < 0.5) == 1;

        if (_table.EmptyLine is int line && !_axes.Any(IsComplete))
        {
            throw new InvalidDataException(
                $"Line {line} is empty, so a sample may be missing. Fill it in or remove it.");
        }
    }

    private void WarnOfOtherCells(Column[] columns, Range rows)
    {
        if (FindFirstFault(_selector.Signals.Except(columns), rows) is string fault)
        {
            _warn($"{fault} That column is not used.");
        }
    }

    private string? FindFirstFault(IEnumerable<Column> columns, Range rows) =>
        columns.Select(column => _table.FindFault(column, rows)).FirstOrDefault(fault => fault is not null);
}
