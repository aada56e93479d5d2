using System.Text.Json.Nodes;
using OxyPlot;
using OxyPlot.Axes;
using OxyPlot.Legends;
using OxyPlot.Series;

namespace WarpFft.Benchmarks;

/// <summary>Plots our speed and cuFFT's against the FFT length, from the lines that <c>--json</c> prints.</summary>
internal static class Plot
{
    public static string ToSvg(IEnumerable<string> lines)
    {
        var model = new PlotModel { Background = OxyColors.White, DefaultFont = "sans-serif", DefaultFontSize = 13 };
        model.Legends.Add(
            new Legend { LegendPosition = LegendPosition.TopRight, LegendPadding = 16, LegendLineSpacing = 6 });
        model.Axes.Add(new LogarithmicAxis
        {
            Position = AxisPosition.Bottom,
            Title = "Length",
            StringFormat = "N0",
            MinimumPadding = 0.02,
            MaximumPadding = 0.02,
            AxisTitleDistance = 16,
        });
        model.Axes.Add(new LinearAxis
        {
            Title = "Speed, as a share of a copy's",
            Minimum = 0,
            Maximum = 1.1,
            MajorGridlineStyle = LineStyle.Dot,
            AxisTitleDistance = 20,
        });

        var peer = new ScatterSeries
        {
            Title = "cuFFT",
            MarkerType = MarkerType.Diamond,
            MarkerSize = 4,
            MarkerFill = OxyColors.DarkOrange,
        };
        var ours = new ScatterSeries
        {
            Title = "WarpFft",
            MarkerType = MarkerType.Circle,
            MarkerSize = 3,
            MarkerFill = OxyColors.RoyalBlue,
        };
        foreach (JsonNode result in lines.Where(line => line.Length > 0).Select(line => JsonNode.Parse(line)!))
        {
            if (Problem.Parse((string)result["case"]!) is { Prefix: "", Dimensions: [long length] })
            {
                peer.Points.Add(
                    new ScatterPoint(length, (double)result["floorSeconds"]! / (double)result["peerSeconds"]!));
                ours.Points.Add(new ScatterPoint(length, (double)result["floorSeconds"]! / (double)result["seconds"]!));
            }
        }

        model.Series.Add(peer);
        model.Series.Add(ours);
        return new SvgExporter { Width = 860, Height = 420, UseVerticalTextAlignmentWorkaround = true }
            .ExportToString(model);
    }
}
