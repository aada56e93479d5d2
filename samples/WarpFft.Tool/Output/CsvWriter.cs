using CsvHelper;

namespace WarpFft.Tool.Output;

/// <summary>A line for each value: the row, if there are several, the position in it, and the value.</summary>
internal sealed class CsvWriter(TextWriter text, ArrayForm form) : ArrayWriter
{
    public override void Write(Tile tile, ReadOnlySpan<double> numbers)
    {
        (Columns columns, bool hasRows) = (form.Columns, form.Shape.Length > 1);
        if (tile is { FirstRow: 0, Start: 0 })
        {
            text.Write($"{(hasRows ? $"{columns.Rows?.Name ?? "row"}," : "")}{columns.Position},{(form.IsComplex ? "real,imaginary" : AsText(columns.Value))}\n");
        }

        for (long row = tile.FirstRow; row < tile.FirstRow + tile.Rows; row++)
        {
            string start = hasRows ? $"{columns.Rows?.Axis(row) ?? $"{row}"}," : "";
            for (long position = tile.Start; position < tile.Start + tile.Length; position++, numbers = numbers[form.Parts..])
            {
                text.Write($"{start}{columns.Axis?.Invoke(position) ?? $"{position}"},{form.Spell(numbers[0])}{(form.IsComplex ? $",{form.Spell(numbers[1])}" : "")}\n");
            }
        }
    }

    /// <summary>A name may be the user's, and a spreadsheet must not take it for a formula, whatever it splits lines at.</summary>
    private static string AsText(string name)
    {
        using var cell = new StringWriter();
        using var writer = CsvHelper.CsvWriter.Create(cell, new CsvWriterOptions { Injection = CsvInjection.Escape });
        writer.WriteField(Quote.Plain(name), name.Contains(';', StringComparison.Ordinal) ? CsvQuoting.Always : CsvQuoting.WhenNeeded);
        writer.Flush();
        return cell.ToString();
    }
}
