using System.Text.RegularExpressions;
using WarpFft.Tool.Data;

namespace WarpFft.Tool.Formats.Tables;

/// <summary>
/// Chooses a table's separator by its structure. A tab, semicolon, bar or comma that divides the data rows into
/// columns always wins over spaces, which labels and dates may contain.
/// </summary>
internal static partial class SeparatorDetector
{
    /// <summary>The marks that are tried. Of two that explain the data equally well, the earlier wins.</summary>
    private const string Marks = "\t;|,";

    public static Separator Detect(TableText text, ReadOptions options)
    {
        Trial? best = Marks.Where(text.Sample.Contains)
            .Select(mark => new Trial(text, new Separator(mark)))
            .Where(trial => trial.GivesColumns())
            .MaxBy(trial => trial.ValueShare());
        if (best is null || (best.Separator == Separator.Comma && CommasAreInNumbers(best, text, options)))
        {
            return Separator.Spaces;
        }

        return best.Separator;
    }

    private static bool IsValue(string cell) =>
        NumberStyle.IsNumber(Quantity.WithoutUnit(cell)) || Timestamps.IsTimestamp(cell);

    /// <summary>
    /// Whether the commas are decimal marks or group thousands, as <c>1,5</c> may be one number or two.
    /// </summary>
    private static bool CommasAreInNumbers(Trial commas, TableText text, ReadOptions options)
    {
        var spaces = new Trial(text, Separator.Spaces);
        string[] cellsWithCommas = [.. spaces.Data.SelectMany(row => row.Cells).Where(cell => cell.Contains(','))];
        if (10 * cellsWithCommas.Count(IsValue) < 9 * cellsWithCommas.Length)
        {
            return false;
        }

        if (options.DecimalMark is char mark)
        {
            return mark == ',';
        }

        if (spaces.Width > 1)
        {
            bool hasOnlyValues = spaces.Data.All(row => row.Cells.All(IsValue));
            if (commas.HasHeader || hasOnlyValues || spaces.HasHeader)
            {
                return !commas.HasHeader;
            }

            throw Ambiguous(commas.Data[0], "Give --separator comma or --separator space.");
        }

        Row[] data = Array.FindAll(commas.Rows, row => NumberStyle.IsNumber(row[0]));
        if (options.Mode == ReadMode.Matrix || data.Length < 2)
        {
            return false;
        }

        double[] left = Array.ConvertAll(data, row => NumberStyle.Point.Parse(row[0]));
        bool isOneNumber = commas.RowAboveData?.Width == 1
            || data.Any(row => row[0] == "-0" || row[1] is ['0', _, ..])
            || (!commas.HasHeader && data.Any(row => row[1].Contains('e', StringComparison.OrdinalIgnoreCase)));
        bool isTwoNumbers = commas.RowAboveData?.Width > 1
            || commas.Width > 2
            || (left.Length > 3 && new StepStatistics(left).IsRegular);
        return isOneNumber != isTwoNumbers
            ? isOneNumber
            : throw Ambiguous(data[0], "Give --decimal comma for one, or --decimal point for two.");
    }

    private static InvalidDataException Ambiguous(Row row, string advice) =>
        new($"Line {row.Line}, '{UserText.Abbreviate(string.Join(',', row.Cells))}', "
            + $"may hold one number or two. {advice}");

    /// <summary>A cell that starts with two numbers, with white space between them.</summary>
    [GeneratedRegex(@"^[-+0-9.,eE]+\s+[-+0-9.,eE]+(\s|$)")]
    private static partial Regex SeveralNumbers();

    /// <summary>The start of a file, as one separator splits it.</summary>
    private sealed class Trial
    {
        public Trial(TableText text, Separator separator)
        {
            Separator = separator;
            Rows = text.ReadSampleRows(separator);
            Row[] withDigits = Row.FindTypical(Rows, cell => cell.AsSpan().ContainsAnyInRange('0', '9'));

            // In a table of a few rows, these include a header that has digits in its names.
            Data = withDigits.Length > 1 && IsAllText(withDigits[0]) ? withDigits[1..] : withDigits;
            Width = Data.Select(row => row.Width).Order().ElementAtOrDefault(Data.Length / 2);
            RowAboveData = Rows.LastOrDefault(row => Data.Length > 0 && row.Line < Data[0].Line && IsAllText(row));
        }

        public Separator Separator { get; }

        public Row[] Rows { get; }

        public Row[] Data { get; }

        /// <summary>The median number of cells in a data row.</summary>
        public int Width { get; }

        /// <summary>The last row of text above the data, which is a header or a title.</summary>
        public Row? RowAboveData { get; }

        public bool HasHeader => Width > 1 && RowAboveData?.Width == Width;

        /// <summary>Whether most data rows are split, some column has values, and none has several in a cell.</summary>
        public bool GivesColumns()
        {
            bool IsUsual(Func<Row, bool> test) => 2 * Data.Count(test) > Data.Length;
            bool HoldsSeveral(string cell) => SeveralNumbers().IsMatch(cell) && !IsValue(cell);

            return IsUsual(row => row.Cells.Length > 1)
                && IsUsual(row => row.Cells.Any(cell => NumberStyle.IsNumber(Quantity.WithoutUnit(cell))))
                && (HasHeader || !IsUsual(row => row.Cells.Any(HoldsSeveral)));
        }

        /// <summary>The share of the data's digits that are in cells that hold a number or a time stamp.</summary>
        public double ValueShare()
        {
            IEnumerable<string> cells = Data.SelectMany(row => row.Cells);
            return (double)CountDigits(cells.Where(IsValue)) / CountDigits(cells);

            static int CountDigits(IEnumerable<string> cells) => cells.Sum(cell => cell.Count(char.IsAsciiDigit));
        }

        private static bool IsAllText(Row row) => row.Width > 0 && !row.Cells.Any(NumberStyle.StartsWithDigit)
            && row.Cells.Any(cell => cell.Any(char.IsLetter));
    }
}
