using OxyPlot;
using OxyPlot.Axes;
using OxyPlot.Series;
using WarpFft.Tool.Data;

namespace WarpFft.Tool.Plots;

/// <summary>Sequences one above another over the signal's time: its wavelet levels, or the signal before and after.</summary>
internal static class WaveletPlot
{
    /// <summary>Each is spread over the whole time.</summary>
    public static void Write(Stream stream, SignalArray signal, string title, IReadOnlyList<(string Name, ArraySegment<double> Values)> panels)
    {
        TimeAxis rate = signal.Time ?? TimeAxis.PerSample;
        (double size, string unit) = Chart.TimeScale(rate, signal.Length / rate.Rate);
        double duration = signal.Length / rate.Rate / size, share = 1.0 / panels.Count;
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
