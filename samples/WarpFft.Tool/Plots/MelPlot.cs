using OxyPlot;
using OxyPlot.Axes;
using WarpFft.Tool.Data;

namespace WarpFft.Tool.Plots;

/// <summary>The heat map of a mel spectrogram, over the numbers of its filters.</summary>
internal sealed class MelPlot(SignalArray signal, long frameCount, MelOptions options)
    : HeatMap(frameCount, options.Mels)
{
    protected override string LevelTitle => "Level (dB)";

    protected override PlotModel CreateModel() => Svg.CreateModel("Mel spectrogram", signal);

    protected override Axis CreateVerticalAxis() =>
        new LinearAxis { Minimum = -0.5, Maximum = options.Mels - 0.5, MinimumMajorStep = 1 }
            .WithTitle(AxisPosition.Left, $"Mel filter ({options.MinFrequency:G6} to {options.MaxFrequency:G6} Hz)");

    protected override Range GetIndices(int row)
    {
        int first = row * options.Mels / Rows;
        return first..Math.Max(first + 1, (row + 1) * options.Mels / Rows);
    }

    protected override double ToDecibels(double value) => options.Level switch
    {
        MelLevel.Linear => 10 * Math.Log10(value),
        MelLevel.NaturalLog => 10 * value / Math.Log(10),
        MelLevel.Whisper => 10 * ((4 * value) - 4),
        _ => value,
    };
}
