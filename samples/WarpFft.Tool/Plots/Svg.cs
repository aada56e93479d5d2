using System.Text;
using OxyPlot;
using OxyPlot.Axes;
using OxyPlot.Series;
using WarpFft.Tool.Data;

namespace WarpFft.Tool.Plots;

/// <summary>The appearance that every plot shares. OxyPlot escapes text for XML.</summary>
internal static class Svg
{
    /// <summary>The width of a plot, in pixels.</summary>
    public const int Width = 900;

    private const int MaxMarkedPoints = 19;

    private static readonly OxyColor[] s_lineColors = Array.ConvertAll(
        ["#1F5FA8", "#D9822B", "#2E8B57", "#B03060", "#6A5ACD", "#8B5A2B", "#008B8B", "#696969"], OxyColor.Parse);

    public static PlotModel CreateModel(string title, SignalArray signal)
    {
        string source = signal.Source.Length > 0 ? $"{signal.Source}: " : "";
        string rate = signal.Time is null ? "" : $" at {signal.Time}";
        return new PlotModel
        {
            Title = title,
            TitleFontSize = 16,
            SubtitleFontSize = 12,
            Subtitle = EscapeMarkup($"\r\n{source}{signal.Length} samples{rate}"),
            Background = OxyColors.White,
            DefaultFont = "Helvetica, Arial, sans-serif",
            PlotAreaBorderColor = OxyColors.Gray,
            Padding = new OxyThickness(16, 12, 28, 12),
        };
    }

    /// <summary>Gives an axis its place, its title and the shared style.</summary>
    public static T WithTitle<T>(this T axis, AxisPosition position, string title)
        where T : Axis
    {
        axis.Position = position;
        axis.Title = EscapeMarkup(title);
        axis.AxisTitleDistance = position == AxisPosition.Bottom ? 14 : 24;
        axis.MajorGridlineColor = OxyColor.FromRgb(228, 228, 228);
        return axis;
    }

    /// <summary>An axis over a band of frequencies, in the band's unit.</summary>
    public static Axis CreateFrequencyAxis(FrequencyBand band, AxisPosition position)
    {
        Axis axis = band.IsLogarithmic ? new LogarithmicAxis() : new LinearAxis();
        axis.Minimum = band.Low / band.Scale.Size;
        axis.Maximum = band.High / band.Scale.Size;
        axis.StringFormat = "G12";
        return axis.WithTitle(position, $"Frequency ({band.Scale.Unit})");
    }

    /// <summary>
    /// An axis between two sample positions. A time axis with dates counts from the date in its title.
    /// </summary>
    public static LinearAxis CreateTimeAxis(TimeAxis time, double first, double last)
    {
        double start = time.TimeOf(first);
        double end = time.TimeOf(last);
        Scale scale = Chart.GetTimeScale(time, Math.Max(-start, end));
        string origin = time.Epoch switch
        {
            null => "",
            { Year: 1 } epoch => $" after {epoch:HH:mm:ss.FFFFFFF}",
            DateTime epoch => $" after {epoch:yyyy-MM-dd HH:mm:ss.FFFFFFFK}",
        };
        var axis = new LinearAxis { Minimum = start / scale.Size, Maximum = end / scale.Size, StringFormat = "G14" };
        return axis.WithTitle(AxisPosition.Bottom, $"Time ({scale.Unit}){origin}");
    }

    /// <summary>
    /// A line through the lowest and the highest value in each range of indices, so that a long series stays small and
    /// loses no extreme. A value that is not finite leaves a gap.
    /// </summary>
    /// <param name="values">The values of the series.</param>
    /// <param name="pixels">The indices that share each pixel, from left to right.</param>
    /// <param name="getPoint">The point to draw for an index.</param>
    /// <param name="number">The number of the line in its plot, from 0, which chooses its colour.</param>
    public static LineSeries CreateLine(
        ReadOnlySpan<double> values, IEnumerable<Range> pixels, Func<int, DataPoint> getPoint, int number = 0)
    {
        OxyColor color = s_lineColors[number % s_lineColors.Length];
        var line = new LineSeries
        {
            Color = color,
            MarkerFill = color,
            StrokeThickness = 1,
            MinimumSegmentLength = 0.5,
        };
        int lastDrawn = -1;
        foreach (Range pixel in pixels)
        {
            int lowest = pixel.Start.Value;
            int highest = lowest;
            for (int index = lowest; index < pixel.End.Value; index++)
            {
                lowest = values[index] < values[lowest] ? index : lowest;
                highest = values[index] > values[highest] ? index : highest;
            }

            foreach (int index in (int[])[Math.Min(lowest, highest), Math.Max(lowest, highest)])
            {
                if (index > lastDrawn)
                {
                    line.Points.Add(double.IsFinite(values[index]) ? getPoint(index) : DataPoint.Undefined);
                    lastDrawn = index;
                }
            }
        }

        line.MarkerType = line.Points.Count <= MaxMarkedPoints ? MarkerType.Circle : MarkerType.None;
        return line;
    }

    public static void Write(Stream stream, PlotModel model, int height = 420)
    {
        var exporter = new SvgExporter { Width = Width, Height = height, UseVerticalTextAlignmentWorkaround = true };
        string text = exporter.ExportToString(model);

        // OxyPlot draws a failure into the plot instead of throwing it.
        if (model.GetLastPlotException() is Exception failure)
        {
            throw new InvalidDataException($"The values cannot be plotted: {failure.Message}", failure);
        }

        stream.Write(Encoding.UTF8.GetBytes(text));
    }

    /// <summary>
    /// Stops OxyPlot from setting what follows <c>_{</c> or <c>^{</c> as a subscript or a superscript.
    /// </summary>
    public static string EscapeMarkup(string text) => text
        .Replace("_{", "_\u2060{", StringComparison.Ordinal)
        .Replace("^{", "^\u2060{", StringComparison.Ordinal);
}
