using WarpFft.Tool.Data;

namespace WarpFft.Tool.Formats.Tables;

/// <summary>The data of a text table, with the line that each row came from.</summary>
internal sealed class Table
{
    public const long MaxBytes = 1L << 31;

    /// <summary>The letters from which a file's form is judged.</summary>
    private const int SampleLetters = 1 << 20;

    private readonly List<int> _lines = [];

    public Table(Stream stream, ReadOptions options, Action<string> warn)
    {
        string sample = ReadSample(stream);
        var separator = Separator.Find(sample, options);
        Head = separator.Sample(sample, options.Skip);
        Style = NumberStyle.Find(Head, separator, options.DecimalMark);
        var outline = new Outline(Head, Style);
        var heading = new Heading(outline, separator);
        Columns = [.. outline.Numeric.Union(outline.Stamped).Order().Select(index => new Column(index, heading.Describe(index), Array.BinarySearch(outline.Numeric, index) >= 0 ? Style : null))];
        (Width, Names) = (outline.Width, [.. Enumerable.Range(0, outline.Width).Select(index => heading.Names?[index] ?? "")]);
        if (heading.Names is Row names && names.Width <= outline.Numeric[^1] && names.Cells.Length < Width)
        {
            warn($"Line {names.Line} has {names.Width} names for {Width} columns, so a name may be over the wrong one.");
        }

        stream.Position = 0;
        using var text = new StreamReader(stream, leaveOpen: true);
        Fill(separator.Split(text, outline.FirstLine - 1), outline, warn);
    }

    /// <summary>The file's first rows, titles included.</summary>
    public Row[] Head { get; }

    public NumberStyle Style { get; }

    /// <summary>Those that hold numbers or time stamps.</summary>
    public Column[] Columns { get; }

    /// <summary>The count of all columns.</summary>
    public int Width { get; }

    /// <summary>Their names as they are written.</summary>
    public string[] Names { get; }

    public IReadOnlyList<int> Lines => _lines;

    /// <summary>The first line inside the data that may be a row of empty cells, and not just a blank line.</summary>
    public int? EmptyLine { get; private set; }

    /// <summary>What is wrong with the first cell in those rows that has no value.</summary>
    public string? FindFault(Column column, Range rows)
    {
        int at = column.Values[rows].IndexOf(double.NaN), row = column.Fault?.Row is int text && (at < 0 || text < rows.Start.Value + at) ? text : at < 0 ? -1 : rows.Start.Value + at;
        return row < 0 ? null
            : row != column.Fault?.Row ? $"Line {_lines[row]} has an empty cell in {column}."
            : $"Line {_lines[row]} has '{UserText.Abbreviate(column.Fault.Value.Text)}' in {column}, which is not a {(column.IsStamped ? "time" : "number")}"
                + (NumberStyle.IsNumber(column.Fault.Value.Text) ? $" with the table's decimal {(Style.DecimalMark == '.' ? "point" : "comma")}. See --decimal." : ".");
    }

    private static string ReadSample(Stream stream)
    {
        stream.Position = 0;
        using var text = new StreamReader(stream, leaveOpen: true);
        char[] letters = new char[Math.Min(stream.Length, SampleLetters)];
        Span<char> sample = letters.AsSpan(0, text.ReadBlock(letters));
        return sample.ContainsAnyInRange('\0', '\x06')
            ? throw new InvalidDataException("It is neither a WAV file, a .npy file nor text in UTF-8. If it holds raw samples, state their type with --raw.")
            : stream.Length > MaxBytes ? throw new InvalidDataException($"It has {stream.Length} bytes; the limit for a table is {MaxBytes}.")
            : text.EndOfStream ? new string(sample)
            : sample.LastIndexOfAny('\r', '\n') is > 0 and int end ? new string(sample[..end])
            : throw new InvalidDataException($"Its first line is longer than {SampleLetters} letters. Write a sample to a line.");
    }

    private void Fill(IEnumerable<Row> rows, Outline outline, Action<string> warn)
    {
        (Row? footer, int? empty, int blanks) = (null, null, 0);
        foreach (Row row in rows.Where(row => !Outline.IsComment(row)))
        {
            int width = row.Width;
            if (row.RunsOn)
            {
                throw new InvalidDataException($"Line {row.Line} opens a quote and does not close it.");
            }

            if (width == 0)
            {
                empty ??= row.Cells.Length > 1 || Width == 1 ? row.Line : null;
                continue;
            }

            if (outline.IsText(row))
            {
                footer ??= row;
                continue;
            }

            if (footer is not null)
            {
                throw new InvalidDataException($"Line {footer.Line} has '{UserText.Abbreviate(footer.Cells.First(cell => cell.Length > 0 && !Style.Reads(cell)))}', which is not a number."
                    + (_lines.Count < 10 ? $" If the data starts below it, give --skip {footer.Line - 1}." : ""));
            }

            // With a separator too many or too few, cells would slip into other columns.
            if (row.Cells.Length <= Columns[^1].Index || (width > Width && Style.Reads(row[width - 1])))
            {
                throw new InvalidDataException($"Line {row.Line} has {width} {(width == 1 ? "cell" : "cells")}, where other lines have {Width}.");
            }

            NumericArray.CheckCount((_lines.Count + 1.0) * Columns.Length);
            blanks += empty is null ? 0 : 1;
            (EmptyLine, empty) = (EmptyLine ?? empty, null);
            _lines.Add(row.Line);
            foreach (Column column in Columns)
            {
                column.Add(row[column.Index]);
            }
        }

        NumericArray.CheckCount(_lines.Count);

        // A double-spaced file has no empty cells.
        EmptyLine = blanks > 1 && blanks == _lines.Count - 1 ? null : EmptyLine;
        if (footer is not null)
        {
            warn($"The text from line {footer.Line} on, '{UserText.Abbreviate(string.Join(' ', footer.Cells).Trim())}', is below the data and was left out.");
        }
    }
}
