using WarpFft.Tool.Data;

namespace WarpFft.Tool.Formats.Tables;

/// <summary>Reads one signal that is printed several values to a line, as seismic records often are.</summary>
internal static class WrappedRows
{
    /// <summary>
    /// The signal, if a setting states a count that only all the cells together reach. Otherwise null.
    /// </summary>
    public static SignalArray? TryRead(Table table, TableText text)
    {
        TableLayout layout = table.Layout;
        if (layout.Width < 2
            || table.NumericColumns.Length < layout.Width
            || TableSettings.FindSampleCount(layout.RowsAboveData) is not (int count, int countLine)
            || table.Header.Names?.Line > countLine
            || count < 1.5 * (text.CountLines() - layout.FirstLine)
            || HasAxis(table))
        {
            return null;
        }

        List<double> values = [];
        int lastLine = layout.FirstLine;
        foreach (Row row in text.ReadRows(table.Separator, layout.FirstLine).Where(row => row.Width > 0))
        {
            if (values.Count >= count && layout.IsText(row))
            {
                break;
            }

            lastLine = row.Line;
            values.AddRange(row.Cells.Take(row.Width).Select(cell => Parse(cell, row, table.Style)));
            NumericArray.CheckCount(values.Count);
        }

        // Some programs fill the last line up with zeros.
        bool isPadded = values.Count < count + layout.Width && values.Skip(count).All(value => value == 0);
        if (values.Count < count || !isPadded)
        {
            throw new InvalidDataException(
                $"Line {countLine} states {count} samples, which is neither the number of its rows nor that of its "
                + $"{values.Count} cells. If each column is a signal, pick one with --column.");
        }

        return SignalArray.From(new NumericArray([count], [.. values.Take(count)], IsComplex: false)) with
        {
            Source = $"lines {layout.FirstLine} to {lastLine}, {layout.Width} values to a line",
            Time = table.StatedRate,
            HasChannels = true,
        };
    }

    private static bool HasAxis(Table table)
    {
        double[] firstColumn = Array.ConvertAll(table.Layout.TypicalRows, row => table.Style.Parse(row[0]));
        return firstColumn.Length > 3 && new StepStatistics(firstColumn).IsRegular;
    }

    private static double Parse(string cell, Row row, NumberStyle style) =>
        style.Parse(cell) is double value and not double.NaN
            ? value
            : throw new InvalidDataException(
                $"Line {row.Line} has '{UserText.Abbreviate(cell)}', which is not a number.");
}
