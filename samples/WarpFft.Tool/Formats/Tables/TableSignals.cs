using WarpFft.Tool.Data;

namespace WarpFft.Tool.Formats.Tables;

/// <summary>Takes from a table what a command asks for: one column with its rate, or the whole as a matrix.</summary>
internal sealed class TableSignals(Table table, ReadOptions options, Action<string> warn)
{
    private readonly Column[] _numeric = Array.FindAll(table.Columns, column => !column.IsStamped);

    public SignalArray Read()
    {
        bool isBare = options.Column is null && table.Names.All(name => name.Length == 0) && _numeric.Length > 1;
        if (options.Column is null && options.Mode is ReadMode.Matrix or ReadMode.RightHandSides)
        {
            return Matrix();
        }

        var timeline = new Timeline(table);
        if (isBare && (table.Lines.Count == 1 || (options.Mode == ReadMode.SignalsOrMatrix && (!timeline.Holds(_numeric[0]) || _numeric.Length > 2))))
        {
            SignalArray matrix = Matrix();
            return table.Lines.Count == 1 ? matrix.Row(0) : matrix;
        }

        if (isBare && _numeric.Length > table.Lines.Count)
        {
            throw new InvalidDataException($"It has {table.Lines.Count} rows and {_numeric.Length} columns, and a signal is read down a column. Transpose it, or confirm with --column.");
        }

        if (options.Column is null && table.Names is ["row", "bin" or "sample" or "index" or "band", _, ..])
        {
            throw new InvalidDataException("It holds several rows of an array, one below another. Save that array as .npy.");
        }

        Column chosen = options.Column is string choice ? Choose(choice) : _numeric.FirstOrDefault(column => !timeline.Holds(column)) ?? _numeric[^1];
        if (timeline.Holds(chosen))
        {
            warn($"The signal is {chosen}, which looks like a time or an index.");
        }

        Column? imaginary = options.Column is null ? Array.Find(_numeric, column => column.Index == chosen.Index + 1 && ArePair(chosen.Label, column.Label)) : null;
        return Series(imaginary is null ? [chosen] : [chosen, imaginary], timeline);
    }

    private static bool ArePair(Label real, Label imaginary) =>
        (Plain(real.Name), Plain(imaginary.Name)) is ("REAL", "IMAGINARY" or "IMAG") or ("RE", "IM") || ((real.Name, imaginary.Name) is ("I", "Q") or ("i", "q") && real.Unit == imaginary.Unit);

    private static string Plain(string name) => string.Concat(name.Where(letter => !char.IsWhiteSpace(letter))).ToUpperInvariant();

    /// <summary>A number is always a position. A name is looked for as it is written, then more loosely.</summary>
    private Column Choose(string choice)
    {
        Column[] Named(Func<string[], bool> fits) => Array.FindAll(_numeric, column => fits([column.Label.ToString(), .. column.Label.Spellings]));
        bool Same(string name) => name.Length > 0 && Plain(name) == Plain(choice);
        Column[] exact = Named(names => names[1] == choice), found = int.TryParse(choice, out int number) && number <= table.Width
            ? Array.FindAll(_numeric, column => column.Index == number - 1)
            : new[] { exact, Named(names => names[..3].Any(Same)), Named(names => names.Any(Same)) }.FirstOrDefault(some => some.Length > 0) ?? [];
        if (found is [Column one] && exact is [Column named] && one != named)
        {
            warn($"--column {number} counts from the left. The column with that name is --column {named.Index + 1}.");
        }

        return found switch
        {
            [Column only] => only,
            [] => throw new InvalidDataException($"There is no column '{UserText.Abbreviate(choice)}' with numbers. It has {List(_numeric)}."),
            _ => throw new InvalidDataException($"'{UserText.Abbreviate(choice)}' fits {List(found)}. Give its number."),
        };

        static string List(Column[] columns) => string.Join<Column>(", ", columns.Take(12)) + (columns.Length > 12 ? " and more" : "");
    }

    /// <summary>A channel may start late or end early. Between, it must have every value.</summary>
    private SignalArray Series(Column[] parts, Timeline timeline)
    {
        Column column = parts[0];
        Range rows = Math.Max(0, column.Values.IndexOfAnyExcept(double.NaN))..(column.Values.LastIndexOfAnyExcept(double.NaN) + 1);
        int count = NumericArray.CheckCount(column.Values[rows].Length), first = table.Lines[rows.Start.Value], last = table.Lines[rows.End.Value - 1];
        Require(parts, rows, isEmptyLineHarmless: table.EmptyLine is null || timeline.IsUnbroken(rows));
        foreach (int line in new[] { table.Lines[0], table.Lines[^1] }.Except([first, last]))
        {
            warn($"The data {(line < first ? $"starts on line {first}" : $"ends on line {last}")}, since {column} is empty {(line < first ? "from" : "down to")} line {line}.");
        }

        TimeAxis? rate = timeline.FindRate(rows, options.Rate is not null, warn);
        if (_numeric.Except(parts).Select(other => table.FindFault(other, rows)).FirstOrDefault(fault => fault is not null) is string elsewhere)
        {
            warn($"{elsewhere} That column is not used.");
        }

        return SignalArray.From(Gather(parts, rows, [count], isComplex: parts.Length == 2)) with
        {
            Source = $"{string.Join<Column>(" and ", parts)} of {table.Width}, {(first == last ? $"line {first}" : $"lines {first} to {last}")}",
            ChannelNumber = column.Index + 1,
            Labels = [column.Label],
            Time = rate,
            IsTable = true,
        };
    }

    /// <summary>An unnamed or index column beside named ones numbers the rows.</summary>
    private SignalArray Matrix()
    {
        bool isNumbered = _numeric.Length > 1 && table.Names[_numeric[1].Index].Length > 0 && new Steps(_numeric[0].Values).IsCount
            && (_numeric[0].Label.Name.Length == 0 || TimeUnit.IsNameOfIndex(_numeric[0].Label.Name));
        Column[] columns = _numeric[(isNumbered ? 1 : 0)..];
        if (Enumerable.Range(columns[0].Index, table.Width - columns[0].Index).Except(columns.Select(column => column.Index)).FirstOrDefault(-1) is >= 0 and int gap)
        {
            throw new InvalidDataException($"Column {gap + 1} has text or nothing from line {table.Lines[0]} on, and a matrix needs numbers.");
        }

        Require(columns, .., isEmptyLineHarmless: true);
        return SignalArray.From(Gather(columns, .., [table.Lines.Count, columns.Length], isComplex: false)) with { Source = $"lines {table.Lines[0]} to {table.Lines[^1]}" };
    }

    private void Require(Column[] columns, Range rows, bool isEmptyLineHarmless)
    {
        string? fault = columns.Select(column => table.FindFault(column, rows)).FirstOrDefault(each => each is not null)
            ?? (isEmptyLineHarmless ? null : $"Line {table.EmptyLine} is empty, so a sample may be missing. Fill it in or remove it.");
        if (fault is not null)
        {
            throw new InvalidDataException(fault);
        }
    }

    private static NumericArray Gather(Column[] columns, Range rows, int[] shape, bool isComplex)
    {
        double[] numbers = new double[columns[0].Values[rows].Length * columns.Length];
        for (int column = 0, place = 0; column < columns.Length; place = ++column)
        {
            foreach (double value in columns[column].Values[rows])
            {
                (numbers[place], place) = (value, place + columns.Length);
            }
        }

        return new NumericArray(shape, numbers, isComplex);
    }
}
