using System.Text.RegularExpressions;
using CsvHelper;

namespace WarpFft.Tool.Formats.Tables;

/// <summary>The character between a table's cells. A space means any run of white space, or a single column.</summary>
internal sealed partial record Separator(char Mark)
{
    public static Separator Spaces { get; } = new(' ');

    public static Separator Comma { get; } = new(',');

    /// <summary>Splits the rest of a text into rows.</summary>
    /// <param name="text">The text, positioned at the start of a line.</param>
    /// <param name="linesRead">The number of lines before that position.</param>
    public IEnumerable<Row> Split(TextReader text, int linesRead) =>
        this == Spaces ? SplitAtSpaces(text, linesRead) : SplitAtMarks(text, linesRead);

    private static IEnumerable<Row> SplitAtSpaces(TextReader text, int lineNumber)
    {
        while (text.ReadLine() is string line)
        {
            bool isPlain = !line.AsSpan().ContainsAny("\"([\u00A0\u202F") && !Timestamps.MonthName().IsMatch(line);
            string[] cells = isPlain
                ? line.Split((char[]?)null, StringSplitOptions.RemoveEmptyEntries)
                : [.. SpaceSeparatedCell().Matches(line).Select(cell => cell.Value.Trim('"').Trim())];
            yield return new Row(++lineNumber, cells);
        }
    }

    /// <summary>
    /// Quoted text, a date with a month's name, or a word with the bracketed unit that follows it.
    /// A no-break space does not separate cells.
    /// </summary>
    [GeneratedRegex(
        @"""[^""]{0,200}""|(?i:" + Timestamps.NamedDatePattern + @")(?!\S)"
        + @"|[\S\u00A0\u202F]+(?<![)\]])( ?[(\[][^)\]]{0,40}[)\]])?(?!\S)|\S+")]
    private static partial Regex SpaceSeparatedCell();

    private IEnumerable<Row> SplitAtMarks(TextReader text, int linesRead)
    {
        var options = new CsvReaderOptions
        {
            Separator = Mark,
            HasHeader = false,
            SkipEmptyLines = false,
            TrimWhitespace = true,
            TrackLineNumbers = true,
        };
        using var reader = CsvReader.Create(text, options, leaveOpen: true);
        while (reader.Read())
        {
            string[] cells = Array.ConvertAll(reader.Current.ToArray(), cell => cell.Trim());
            bool spansLines = reader.Current.RawRecord.ContainsAny("\r\n"u8);
            yield return new Row(linesRead + (int)reader.LineNumber, cells) { SpansLines = spansLines };
        }
    }
}
