using OxyPlot;
using OxyPlot.Annotations;
using OxyPlot.Axes;
using OxyPlot.Legends;
using OxyPlot.Series;
using WarpFft.Tool.Data;

namespace WarpFft.Tool.Plots;

/// <summary>Plots amplitudes or powers, on a logarithmic axis, against frequency. Each channel has one line.</summary>
internal static class SpectrumPlot
{
    private const int MaxLabels = 5;

    public static void WriteAmplitudes(
        Stream stream, SignalArray signal, FrequencyAxis axis, List<ChannelSpectrum> channels)
    {
        PlotModel model = Svg.CreateModel("Amplitude spectrum", signal);
        Draw(model, $"Amplitude ({Chart.GetUnit(signal)})", axis, channels, dynamicRange: 1e4);
        Svg.Write(stream, model);
    }

    public static void WritePowers(
        Stream stream, SignalArray signal, FrequencyAxis axis, List<ChannelSpectrum> channels, SpectralOptions options)
    {
        string quantity = options.Scaling == SpectralScaling.Density ? "Power spectral density" : "Power";
        PlotModel model = Svg.CreateModel(quantity, signal);
        Draw(model, $"{quantity} ({Chart.GetSpectralUnit(signal, options)})", axis, channels, dynamicRange: 1e12);
        Svg.Write(stream, model);
    }

    private static void Draw(
        PlotModel model, string valueTitle, FrequencyAxis axis, List<ChannelSpectrum> channels, double dynamicRange)
    {
        Range selected = FrequencyBand.Choose(axis).GetIndices(0, 1);
        IEnumerable<double> values = channels
            .SelectMany(channel => new ArraySegment<double>(channel.Values)[selected])
            .Where(value => value is > 0 and < double.PositiveInfinity)
            .DefaultIfEmpty(1);
        double top = values.Max();
        var band = FrequencyBand.Choose(axis, channels.Select(channel => channel.Values), top / dynamicRange);
        double floor = Math.Max(top / dynamicRange, values.Min() / 2);

        Axis frequencies = Svg.CreateFrequencyAxis(band, AxisPosition.Bottom);
        frequencies.MajorGridlineStyle = LineStyle.Solid;
        model.Axes.Add(frequencies);
        var levels = new LogarithmicAxis
        {
            MajorGridlineStyle = LineStyle.Solid,
            Minimum = floor,
            Maximum = 4 * top,
            StringFormat = "G3",
        };
        model.Axes.Add(levels.WithTitle(AxisPosition.Left, valueTitle));
        Range[] pixels = [.. Enumerable.Range(0, Svg.Width).Select(pixel => band.GetIndices(pixel, Svg.Width))];
        foreach ((int number, ChannelSpectrum channel) in channels.Index())
        {
            DataPoint GetPoint(int index) => new(axis[index] / band.Scale.Size, Math.Max(floor, channel.Values[index]));
            LineSeries line = Svg.CreateLine(channel.Values, pixels, GetPoint, number);
            line.Title = Svg.EscapeMarkup(channel.Name);
            model.Series.Add(line);
        }

        if (channels.Count > 1)
        {
            AddLegend(model, longestName: channels.Max(channel => channel.Name.Length));
        }

        AddLabels(model, band, channels.SelectMany(channel => channel.Peaks).Where(peak => peak.Amplitude > top / 100));
    }

    private static void AddLegend(PlotModel model, int longestName)
    {
        model.Legends.Add(new Legend
        {
            LegendPosition = LegendPosition.RightTop,
            LegendPlacement = LegendPlacement.Outside,
            LegendLineSpacing = 8,
        });

        // OxyPlot's SVG export underestimates the width of text.
        OxyThickness padding = model.Padding;
        model.Padding = new OxyThickness(padding.Left, padding.Top, padding.Right + (3 * longestName), padding.Bottom);
    }

    /// <summary>Labels the strongest peaks in the band, except where a label would overlap a stronger peak's.</summary>
    private static void AddLabels(PlotModel model, FrequencyBand band, IEnumerable<Peak> peaks)
    {
        List<double> labelled = [];
        IEnumerable<Peak> visible = peaks.Where(peak => peak.Frequency >= band.Low && peak.Frequency <= band.High);
        foreach (Peak peak in visible.OrderByDescending(peak => peak.SineAmplitude).Take(MaxLabels))
        {
            double fraction = band.GetFraction(peak.Frequency);
            if (labelled.Exists(other => Math.Abs(other - fraction) <= 1.0 / 16))
            {
                continue;
            }

            labelled.Add(fraction);
            model.Annotations.Add(new PointAnnotation
            {
                X = peak.Frequency / band.Scale.Size,
                Y = peak.Amplitude,
                Size = 3,
                Fill = OxyColor.FromRgb(200, 80, 30),
                Text = band.Format(peak.Frequency),
                TextVerticalAlignment = VerticalAlignment.Bottom,
                TextHorizontalAlignment = fraction < 1.0 / 30 ? HorizontalAlignment.Left : HorizontalAlignment.Center,
                TextMargin = 6,
            });
        }
    }
}
