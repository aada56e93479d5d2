using CsvHelper;
using WarpFft.Tool.Data;

namespace WarpFft.Tool.Formats.Tables;

/// <summary>A line for each value: the row, if there are several, the position in it, and the value.</summary>
internal sealed class CsvWriter(TextWriter text, ArrayHeader form) : ArrayWriter
{
    public override void Write(Tile tile, ReadOnlySpan<double> numbers)
    {
        ResultMetadata metadata = form.Metadata;
        bool hasRows = form.Shape.Length > 1;
        Coordinate rows = metadata.RowTime is TimeAxis frames ? new("time", row => $"{frames.TimeOf(row)}") : new("row");
        Coordinate positions = metadata.Time is TimeAxis time ? new($"time ({time.Unit})", sample => $"{time.TimeOf(sample)}") : metadata.LastAxis;
        string name = metadata.Labels is [{ Name.Length: > 0 } label] ? label.ToString() : metadata.ValueName;
        if (tile is { FirstRow: 0, Start: 0 })
        {
            text.Write($"{(hasRows ? $"{rows.Header}," : "")}{positions.Header},{(form.IsComplex ? "real,imaginary" : AsText(name))}\n");
        }

        for (long row = tile.FirstRow; row < tile.FirstRow + tile.Rows; row++)
        {
            string start = hasRows ? $"{rows.Format?.Invoke(row) ?? $"{row}"}," : "";
            for (long position = tile.Start; position < tile.Start + tile.Length; position++, numbers = numbers[form.NumbersPerValue..])
            {
                text.Write($"{start}{positions.Format?.Invoke(position) ?? $"{position}"},{Format(numbers[0])}{(form.IsComplex ? $",{Format(numbers[1])}" : "")}\n");
            }
        }
    }

    public override void Complete() => text.Flush();

    private string Format(double number) => form.IsSingle ? $"{(float)number}" : $"{number}";

    /// <summary>A name may be the user's, and a spreadsheet must not take it for a formula, whatever it splits lines at.</summary>
    private static string AsText(string name)
    {
        using var cell = new StringWriter();
        using var writer = CsvHelper.CsvWriter.Create(cell, new CsvWriterOptions { Injection = CsvInjection.Escape });
        writer.WriteField(UserText.Escape(name), name.Contains(';', StringComparison.Ordinal) ? CsvQuoting.Always : CsvQuoting.WhenNeeded);
        writer.Flush();
        return cell.ToString();
    }
}
