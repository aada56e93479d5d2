using WarpFft.Tool.Data;

namespace WarpFft.Tool.Formats.Tables;

/// <summary>Chooses the columns that are a table's signals.</summary>
internal sealed class ColumnSelector(Table table, AxisColumn[] axes, Action<string> warn)
{
    private const int MaxColumnsListed = 12;

    private readonly HashSet<Column> _axisColumns = [.. axes.Select(axis => axis.Column)];

    /// <summary>Every numeric column that is not an axis or, if all are, the last one.</summary>
    public Column[] Signals => field ??=
        [.. table.NumericColumns.Where(column => !IsAxis(column)).DefaultIfEmpty(table.NumericColumns[^1])];

    /// <summary>Whether the columns are exactly the real and imaginary parts of one signal.</summary>
    public static bool IsComplexPair(Column[] columns) => columns is [Column real, Column imaginary]
        && imaginary.Index == real.Index + 1
        && ColumnNames.AreComplexParts(real.Label, imaginary.Label);

    public bool IsAxis(Column column) => _axisColumns.Contains(column);

    /// <summary>One column, the two parts of a complex signal, or all signals, as the options ask.</summary>
    public Column[] Select(ReadOptions options)
    {
        Column[] columns = options switch
        {
            { Column: string choice } => [Find(choice)],
            { AllColumns: true } or { IsIq: true } => Signals,

            // A filter's taps may well be constant.
            _ => SelectDefault(skipsConstants: options.Mode != ReadMode.SignalsOrMatrix),
        };
        if (IsAxis(columns[0]))
        {
            warn($"The signal is {columns[0]}, which looks like a time or an index.");
        }

        return columns;
    }

    private static bool IsConstant(Column column)
    {
        int first = Math.Max(0, column.Values.IndexOfAnyExcept(double.NaN));
        return !column.Values.ContainsAnyExcept(column.Values[first], double.NaN);
    }

    /// <summary>Whether the column numbers runs of rows, as the cycles or the trials of a test do.</summary>
    private static bool NumbersGroups(Column column) =>
        new StepStatistics(column.Values) is { AreWhole: true, ChangingShare: < 0.1 } steps
        && steps.SortedSteps.All(step => step is 0 or 1)
        && column.Values[^1] - column.Values[0] >= 2;

    private static string List(Column[] columns) =>
        string.Join(", ", columns.Take(MaxColumnsListed)) + (columns.Length > MaxColumnsListed ? " and more" : "");

    private Column[] SelectDefault(bool skipsConstants)
    {
        for (int index = 0; index < Signals.Length; index++)
        {
            Column[] pair = Signals[index..Math.Min(index + 2, Signals.Length)];
            if (IsComplexPair(pair))
            {
                return pair;
            }

            if (!skipsConstants || !(IsConstant(Signals[index]) || NumbersGroups(Signals[index])))
            {
                RequireNotPartOfLabel(Signals[index]);
                return [Signals[index]];
            }
        }

        return [Array.Find(Signals, column => !IsConstant(column)) ?? Signals[0]];
    }

    /// <summary>Where spaces separate cells, a label such as "Cycle 1" gives a column of whole numbers.</summary>
    private void RequireNotPartOfLabel(Column column)
    {
        bool followsText = column.Index > 0 && table.Layout.IsTextColumn(column.Index - 1);
        if (followsText && table.Separator == Separator.Spaces && table.Header.Names is null && column != Signals[^1]
            && new StepStatistics(column.Values).AreWhole)
        {
            throw new InvalidDataException(
                $"Spaces separate its cells, and {column} may be part of the label before it, as on line "
                + $"{table.Lines[0]}. Give the signal's number with --column.");
        }
    }

    /// <summary>A number is a position. A name is matched exactly, then loosely, then with any text above.</summary>
    private Column Find(string choice)
    {
        Column[] numeric = table.NumericColumns;
        string wanted = ColumnNames.Normalise(choice);
        Column[] Named(Func<Column, IEnumerable<string>> names) => Array.FindAll(
            numeric, column => names(column).Any(name => name.Length > 0 && ColumnNames.Normalise(name) == wanted));

        Column[] exact = Array.FindAll(numeric, column => table.Header.Names?[column.Index] == choice);
        Column[] found = exact;
        if (int.TryParse(choice, out int number) && number <= table.Layout.Width)
        {
            found = Array.FindAll(numeric, column => column.Index == number - 1);
            if (found is [Column counted] && exact is [Column named] && counted != named)
            {
                warn($"--column {number} counts from the left. "
                    + $"The column with that name is --column {named.Index + 1}.");
            }
        }
        else if (found.Length == 0)
        {
            found =
                Named(column => [column.Label.ToString(), column.Label.Name, table.Header.Names?[column.Index] ?? ""]);
            found = found.Length > 0 ? found : Named(column => table.Header.GetTextAbove(column.Index));
        }

        string quoted = UserText.Abbreviate(choice);
        return found switch
        {
            [Column only] => only,
            [] =>
                throw new InvalidDataException($"There is no column '{quoted}' with numbers. It has {List(numeric)}."),
            _ => throw new InvalidDataException($"'{quoted}' fits {List(found)}. Give its number."),
        };
    }
}
