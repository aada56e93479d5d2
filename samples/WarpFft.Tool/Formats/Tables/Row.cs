namespace WarpFft.Tool.Formats.Tables;

/// <summary>One record of a table.</summary>
/// <param name="Line">The line on which the record starts, counted from 1.</param>
/// <param name="Cells">The cells, without quotes or surrounding white space.</param>
internal sealed record Row(int Line, string[] Cells)
{
    private const int MinNumericRun = 8;

    /// <summary>Whether a quoted cell continues on further lines.</summary>
    public bool SpansLines { get; init; }

    /// <summary>The number of cells up to the last one that is not empty.</summary>
    public int Width => Array.FindLastIndex(Cells, cell => cell.Length > 0) + 1;

    /// <summary>The cell in a column, or an empty string past the end of the row.</summary>
    public string this[int column] => column < Cells.Length ? Cells[column] : "";

    /// <summary>Picks, from a file's first rows, the ones that are most likely to be data.</summary>
    /// <param name="rows">The first rows of the file.</param>
    /// <param name="isValue">A test that some cell of every data row passes.</param>
    public static Row[] FindTypical(Row[] rows, Func<string, bool> isValue)
    {
        Row[] candidates = Array.FindAll(rows, row => row.Cells.Any(isValue));

        // Settings start with a name. A long run of rows that start with a number is the data, however many precede it.
        int end = Array.FindLastIndex(candidates, StartsWithNumber) + 1;
        int start = end == 0 ? 0 : Array.FindLastIndex(candidates, end - 1, row => !StartsWithNumber(row)) + 1;
        if (end - start >= Math.Max(MinNumericRun, candidates.Length - end))
        {
            candidates = candidates[start..end];
        }

        // Titles come first, so only the later half is used.
        return candidates[Math.Max(0, Math.Min(candidates.Length / 2, candidates.Length - 3))..];
    }

    private static bool StartsWithNumber(Row row) =>
        NumberStyle.StartsWithDigit(row.Cells.First(cell => cell.Length > 0));
}
