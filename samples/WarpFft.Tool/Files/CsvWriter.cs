namespace WarpFft.Tool.Files;

/// <summary>Writes a line for each value, with the fewest digits that read back exactly.</summary>
internal static class CsvWriter
{
    /// <summary>The columns are the row, if there are several, the position in it, and the value.</summary>
    public static void Write(TextWriter writer, NumericArray array, Columns columns)
    {
        bool hasRows = array.Shape.Length > 1;
        writer.Write($"{(hasRows ? $"{columns.Rows?.Name ?? "row"}," : "")}{columns.Position},{(array.IsComplex ? "real,imaginary" : columns.Value)}\n");
        for (int index = 0; index < array.Count; index++)
        {
            (int row, int position) = Math.DivRem(index, array.RowLength);
            writer.Write(hasRows ? $"{columns.Rows?.Axis[row] ?? row}," : "");
            writer.Write(columns.Axis?[position] ?? position);
            foreach (double number in array.Numbers.AsSpan(index * array.Parts, array.Parts))
            {
                writer.Write(array.IsSingle ? $",{(float)number}" : $",{number}");
            }

            writer.Write('\n');
        }
    }
}

/// <summary>The names of a table's columns. Positions count from 0 unless an axis gives them values.</summary>
internal sealed record Columns(string Position, string Value = "value", double[]? Axis = null)
{
    /// <summary>What the rows stand for, if not their numbers.</summary>
    public (string Name, double[] Axis)? Rows { get; init; }
}
