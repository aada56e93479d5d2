using System.Text.RegularExpressions;
using CsvHelper;
using WarpFft.Tool.Data;

namespace WarpFft.Tool.Formats.Tables;

/// <summary>What parts a table's cells. A space stands for any run of white space, and so for a single column too.</summary>
internal sealed partial record Separator(char Mark)
{
    private const int SampleRows = 1000;

    public static Separator Spaces { get; } = new(' ');

    public static Separator Comma { get; } = new(',');

    /// <summary>The one that puts the most digits into cells that are numbers.</summary>
    public static Separator Find(string sample, ReadOptions options)
    {
        (Separator best, double most) = (Spaces, Spaces.Score(sample, options.Skip));
        foreach (Separator other in ",|;\t".Where(sample.Contains).Select(mark => new Separator(mark)))
        {
            double score = other.Score(sample, options.Skip);
            if (score > 0 && score >= most && !(other == Comma && score == most && IsDecimalComma(sample, options)))
            {
                (best, most) = (other, score);
            }
        }

        return best;
    }

    public Row[] Sample(string text, int skip) => [.. Split(new StringReader(text), skip).Take(SampleRows)];

    public IEnumerable<Row> Split(TextReader text, int skip)
    {
        int line = 0;
        while (line < skip && text.ReadLine() is not null)
        {
            line++;
        }

        return this == Spaces ? SplitAtSpaces(text, line) : SplitAtMarks(text, line);
    }

    private static IEnumerable<Row> SplitAtSpaces(TextReader text, int line)
    {
        while (text.ReadLine() is string cells)
        {
            yield return new Row(++line, cells.AsSpan().ContainsAny("\"([\u00A0\u202F")
                ? [.. Word().Matches(cells).Select(word => word.Value.Trim('"').Trim())]
                : cells.Split((char[]?)null, StringSplitOptions.RemoveEmptyEntries));
        }
    }

    /// <summary>Lines such as <c>1,5</c> are one number or two.</summary>
    private static bool IsDecimalComma(string sample, ReadOptions options)
    {
        Row[] rows = Array.FindAll(Comma.Sample(sample, options.Skip), row => row.Width > 0);
        int first = Array.FindIndex(rows, row => NumberStyle.IsNumber(row[0]));
        Row[] data = Array.FindAll(rows, row => NumberStyle.IsNumber(row[0]));
        if (options.DecimalMark is not null || options.Mode == ReadMode.Matrix || data.Length < 2)
        {
            return options.DecimalMark == ',';
        }

        double[] left = Array.ConvertAll(data, row => NumberStyle.Point.Parse(row[0]));
        int names = first > 0 ? rows[first - 1].Width : 0;
        bool isOne = names == 1 || data.Any(row => row[0] == "-0" || row[1] is ['0', _, ..] || row[1].Contains('e', StringComparison.OrdinalIgnoreCase));
        bool isTwo = names > 1 || data.Count(row => row.Width > 2) > data.Length / 2 || (left.Length > 3 && new Steps(left).IsSteady);
        return isOne != isTwo ? isOne : throw new InvalidDataException(
            $"Line {data[0].Line}, '{UserText.Abbreviate(string.Join(',', data[0].Cells))}', may be one number or two. Give --decimal comma for one, or --decimal point for two.");
    }

    /// <summary>Quoted text, or a word with the unit in brackets that follows it. A space that does not break parts nothing.</summary>
    [GeneratedRegex("""
        "[^"]{0,200}"|[\S\u00A0\u202F]+(?<![)\]])( ?[(\[][^)\]]{0,40}[)\]])?(?!\S)|\S+
        """)]
    private static partial Regex Word();

    private IEnumerable<Row> SplitAtMarks(TextReader text, int skipped)
    {
        var rules = new CsvReaderOptions { Separator = Mark, HasHeader = false, SkipEmptyLines = false, TrimWhitespace = true, TrackLineNumbers = true };
        using var reader = CsvReader.Create(text, rules, leaveOpen: true);
        while (reader.Read())
        {
            string[] cells = Array.ConvertAll(reader.Current.ToArray(), cell => cell.Trim());
            yield return new Row(skipped + (int)reader.LineNumber, cells) { RunsOn = reader.Current.RawRecord.ContainsAny("\r\n"u8) };
        }
    }

    private double Score(string sample, int skip)
    {
        Row[] body = Row.Body(Sample(sample, skip), cell => cell.AsSpan().ContainsAnyInRange('0', '9'));
        (double inNumbers, double all) = (0, 1);
        foreach (string cell in body.SelectMany(row => row.Cells))
        {
            int digits = cell.Count(char.IsAsciiDigit);
            (inNumbers, all) = (inNumbers + (NumberStyle.IsNumber(cell) ? digits : 0), all + digits);
        }

        return this == Spaces || 2 * body.Count(row => row.Cells.Length > 1) > body.Length ? inNumbers / all : 0;
    }
}
