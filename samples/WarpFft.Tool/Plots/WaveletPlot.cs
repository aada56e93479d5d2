using OxyPlot;
using OxyPlot.Axes;
using OxyPlot.Series;
using WarpFft.Tool.Data;

namespace WarpFft.Tool.Plots;

/// <summary>One series of a wavelet plot. Whatever its length, it spans the signal's whole duration.</summary>
internal sealed record WaveletPanel(string Name, ArraySegment<double> Values);

/// <summary>Plots series one above another against time: a signal's wavelet levels, or it before and after.</summary>
internal static class WaveletPlot
{
    /// <summary>The fraction of a panel's height that is left empty above it and below it.</summary>
    private const double Gap = 0.08;

    public static void Write(Stream stream, SignalArray signal, string title, List<WaveletPanel> panels)
    {
        PlotModel model = Svg.CreateModel($"{title}{(signal.Rows > 1 ? ", first row" : "")}", signal);
        LinearAxis times = Svg.CreateTimeAxis(signal.Time ?? TimeAxis.PerSample, 0, signal.Length);
        times.MajorGridlineStyle = LineStyle.Solid;
        model.Axes.Add(times);
        foreach ((int index, (string name, ArraySegment<double> values)) in panels.Index())
        {
            var axis = new LinearAxis
            {
                Key = name,
                StartPosition = 1 - ((index + 1 - Gap) / panels.Count),
                EndPosition = 1 - ((index + Gap) / panels.Count),
                IntervalLength = 24,
                StringFormat = "G4",
            };
            model.Axes.Add(axis.WithTitle(AxisPosition.Left, $"{name} ({Chart.GetUnit(signal)})"));

            int step = (values.Count / Svg.Width) + 1;
            IEnumerable<Range> pixels = Enumerable.Range(0, ((values.Count - 1) / step) + 1)
                .Select(pixel => (pixel * step)..Math.Min(values.Count, (pixel + 1) * step));
            DataPoint GetPoint(int sample) =>
                new(double.Lerp(times.Minimum, times.Maximum, (double)sample / values.Count), values[sample]);
            LineSeries line = Svg.CreateLine(values, pixels, GetPoint);
            line.YAxisKey = name;
            model.Series.Add(line);
        }

        Svg.Write(stream, model, height: 130 + Math.Max(300, 100 * panels.Count));
    }
}
