using OxyPlot;
using OxyPlot.Axes;
using OxyPlot.Series;
using WarpFft.Tool.Data;

namespace WarpFft.Tool.Plots;

/// <summary>The look of every plot. OxyPlot escapes text.</summary>
internal static class Svg
{
    private const int Width = 900;

    public static PlotModel Page(string title, SignalArray signal) => new()
    {
        Title = title,
        TitleFontSize = 16,
        SubtitleFontSize = 12,
        Subtitle = Text($"\r\n{signal.Source}{(signal.Source.Length > 0 ? ": " : "")}{signal.Length} samples{(signal.Time is null ? "" : $" at {signal.Time}")}"),
        Background = OxyColors.White,
        DefaultFont = "Helvetica, Arial, sans-serif",
        PlotAreaBorderColor = OxyColors.Gray,
        Padding = new OxyThickness(16, 12, 28, 12),
    };

    public static T Titled<T>(this T axis, AxisPosition position, string title)
        where T : Axis
    {
        (axis.Position, axis.Title, axis.AxisTitleDistance, axis.MajorGridlineColor) = (position, Text(title), position == AxisPosition.Bottom ? 14 : 24, OxyColor.FromRgb(228, 228, 228));
        return axis;
    }

    /// <summary>Of the values that share a pixel, the lowest and the highest. One that is not finite leaves a gap.</summary>
    public static LineSeries Line(ReadOnlySpan<double> values, Func<int, double> position, double floor = double.MinValue)
    {
        var line = new LineSeries { Color = OxyColor.FromRgb(31, 95, 168), StrokeThickness = 1, MinimumSegmentLength = 0.5, MarkerType = values.Length < 20 ? MarkerType.Circle : MarkerType.None };
        line.MarkerFill = line.Color;
        for (int first = 0, each = (values.Length / Width) + 1; first < values.Length; first += each)
        {
            (int lowest, int highest) = (first, first);
            for (int index = first; index < Math.Min(values.Length, first + each); index++)
            {
                (lowest, highest) = (values[index] < values[lowest] ? index : lowest, values[index] > values[highest] ? index : highest);
            }

            foreach (int index in new[] { lowest, highest }.Distinct().Order())
            {
                line.Points.Add(double.IsFinite(values[index]) ? new DataPoint(position(index), Math.Max(floor, values[index])) : DataPoint.Undefined);
            }
        }

        return line;
    }

    public static void Write(Stream stream, PlotModel page, int height = 420)
    {
        string text = new SvgExporter { Width = Width, Height = height, UseVerticalTextAlignmentWorkaround = true }.ExportToString(page);

        // OxyPlot draws a failure, and does not throw it.
        stream.Write(page.GetLastPlotException() is Exception failure
            ? throw new InvalidDataException($"The values cannot be plotted: {failure.Message}", failure)
            : System.Text.Encoding.UTF8.GetBytes(text));
    }

    /// <summary>OxyPlot would set what follows <c>_{</c> or <c>^{</c> as a formula.</summary>
    private static string Text(string text) => text.Replace("_{", "_\u2060{", StringComparison.Ordinal).Replace("^{", "^\u2060{", StringComparison.Ordinal);
}
