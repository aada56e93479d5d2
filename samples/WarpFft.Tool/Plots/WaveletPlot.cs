using OxyPlot;
using OxyPlot.Axes;
using OxyPlot.Series;

namespace WarpFft.Tool.Plots;

/// <summary>Sequences one above another over the signal's time: its wavelet levels, or the signal before and after.</summary>
internal static class WaveletPlot
{
    /// <summary>Each is spread over the whole time.</summary>
    public static void Write(Stream stream, Signals signal, string title, IReadOnlyList<(string Name, ArraySegment<double> Values)> panels)
    {
        Rate rate = signal.Rate ?? Rate.PerSample;
        (double size, string unit) = Chart.TimeScale(rate, signal.Length / rate.Value);
        double duration = signal.Length / rate.Value / size, share = 1.0 / panels.Count;
        PlotModel page = Svg.Page($"{title}{(signal.Rows > 1 ? ", first row" : "")}", signal);
        page.Axes.Add(new LinearAxis { MajorGridlineStyle = LineStyle.Solid, Minimum = 0, Maximum = duration }.Titled(AxisPosition.Bottom, $"Time ({unit})"));
        foreach ((int index, (string name, ArraySegment<double> values)) in panels.Index())
        {
            var axis = new LinearAxis { Key = name, StartPosition = 1 - ((index + 0.92) * share), EndPosition = 1 - ((index + 0.08) * share), IntervalLength = 24, StringFormat = "G4" };
            page.Axes.Add(axis.Titled(AxisPosition.Left, $"{name} ({Chart.UnitOf(signal)})"));
            LineSeries line = Svg.Line(values, at => at * duration / values.Count);
            line.YAxisKey = name;
            page.Series.Add(line);
        }

        Svg.Write(stream, page, 130 + Math.Max(300, 100 * panels.Count));
    }
}
