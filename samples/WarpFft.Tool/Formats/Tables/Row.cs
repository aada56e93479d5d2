namespace WarpFft.Tool.Formats.Tables;

/// <summary>The trimmed cells of a line, which is counted from 1.</summary>
internal sealed record Row(int Line, string[] Cells)
{
    /// <summary>Whether a quoted cell takes in further lines.</summary>
    public bool RunsOn { get; init; }

    /// <summary>The cells up to the last that is not empty.</summary>
    public int Width => Array.FindLastIndex(Cells, cell => cell.Length > 0) + 1;

    /// <summary>Empty past the end.</summary>
    public string this[int column] => column < Cells.Length ? Cells[column] : "";

    /// <summary>Those of a file's first rows that show its form: the later half of the ones that pass, since titles come first.</summary>
    public static Row[] Body(Row[] rows, Func<string, bool> someCell)
    {
        Row[] passed = Array.FindAll(rows, row => row.Cells.Any(someCell));
        return passed[Math.Max(0, Math.Min(passed.Length / 2, passed.Length - 3))..];
    }
}
