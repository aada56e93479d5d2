using OxyPlot;
using OxyPlot.Annotations;
using OxyPlot.Axes;
using WarpFft.Tool.Commands;
using WarpFft.Tool.Data;

namespace WarpFft.Tool.Plots;

/// <summary>Amplitudes or powers over ascending frequencies, on a logarithmic axis.</summary>
internal static class SpectrumPlot
{
    private const int MostLabels = 5;

    /// <summary>With peaks, the values are amplitudes.</summary>
    public static void Write(Stream stream, SignalArray signal, string title, string quantity, string unit, double[] frequencies, double[] values, Peak[] peaks)
    {
        double top = values.Where(value => value is > 0 and < double.PositiveInfinity).DefaultIfEmpty(1).Max(), floor = top * (peaks.Length > 0 ? 1e-4 : 1e-12);
        (int first, int count) = Chart.Band(frequencies, values, floor);
        (double low, double high) = (frequencies[first], frequencies[first + count - 1]);
        (double size, string scale) = Chart.FrequencyScale(signal.Time ?? TimeAxis.PerSample, Math.Max(-low, high));
        floor = Math.Max(floor, values.Where(value => value > 0).DefaultIfEmpty(0).Min() / 2);

        PlotModel page = Svg.Page(title, signal);
        page.Axes.Add(new LinearAxis { MajorGridlineStyle = LineStyle.Solid, MinimumPadding = 0, MaximumPadding = 0 }.Titled(AxisPosition.Bottom, $"Frequency ({scale})"));
        page.Axes.Add(new LogarithmicAxis { MajorGridlineStyle = LineStyle.Solid, Minimum = floor, Maximum = 4 * top, StringFormat = "G3" }.Titled(AxisPosition.Left, $"{quantity} ({unit})"));
        page.Series.Add(Svg.Line(values.AsSpan(first, count), index => frequencies[first + index] / size, floor));

        // A label is left out where it would run into a stronger peak's.
        List<Peak> labelled = [];
        foreach (Peak peak in peaks.Take(MostLabels).Where(peak => peak.Amplitude > top / 100 && labelled.TrueForAll(other => Math.Abs(other.Frequency - peak.Frequency) > (high - low) / 16)))
        {
            labelled.Add(peak);
            page.Annotations.Add(new PointAnnotation
            {
                X = peak.Frequency / size,
                Y = peak.Amplitude,
                Size = 3,
                Fill = OxyColor.FromRgb(200, 80, 30),
                Text = $"{peak.Frequency / size:G5}",
                TextVerticalAlignment = VerticalAlignment.Bottom,
                TextHorizontalAlignment = peak.Frequency - low < (high - low) / 30 ? HorizontalAlignment.Left : HorizontalAlignment.Center,
                TextMargin = 6,
            });
        }

        Svg.Write(stream, page);
    }
}
