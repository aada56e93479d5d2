using OxyPlot;
using OxyPlot.Axes;
using WarpFft.Tool.Data;

namespace WarpFft.Tool.Plots;

/// <summary>The heat map of a spectrogram, over frequency.</summary>
internal sealed class SpectrogramPlot(SignalArray signal, FrequencyAxis axis, long frameCount, SpectralOptions options)
    : HeatMap(frameCount, axis.Count)
{
    private readonly FrequencyBand _band = FrequencyBand.Choose(axis);

    protected override string LevelTitle => $"Level (dB re 1 {Chart.GetSpectralUnit(signal, options)})";

    protected override PlotModel CreateModel() => Svg.CreateModel("Spectrogram", signal);

    protected override Axis CreateVerticalAxis() => Svg.CreateFrequencyAxis(_band, AxisPosition.Left);

    protected override int IndexOf(int position) => axis.IndexOfOutput(position);

    protected override Range GetIndices(int row) => _band.GetIndices(row, Rows);

    protected override double ToDecibels(double value) => options.Mode switch
    {
        SpectrogramMode.Power => 10 * Math.Log10(value),
        SpectrogramMode.Magnitude => 20 * Math.Log10(value),
        _ => value,
    };
}
