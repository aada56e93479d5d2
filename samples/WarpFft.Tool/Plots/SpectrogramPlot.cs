using OxyPlot;
using OxyPlot.Axes;
using OxyPlot.Series;
using WarpFft.Tool.Data;

namespace WarpFft.Tool.Plots;

/// <summary>
/// A heat map in decibels, accumulated as the frames arrive. Each cell shows its strongest value, so that a short
/// tone stays visible.
/// </summary>
internal sealed class SpectrogramPlot
{
    private const int MaxColumns = 700;
    private const int Rows = 320;
    private const int DynamicRangeInDecibels = 90;

    private readonly SignalArray _signal;
    private readonly FrequencyAxis _axis;
    private readonly SpectralOptions _options;
    private readonly FrequencyBand _band;
    private readonly long _frameCount;

    /// <summary>The strongest value of each bin, in ascending order of frequency, over the current column.</summary>
    private readonly double[] _strongest;

    /// <summary>The level of each cell in decibels, by column and row.</summary>
    private readonly double[,] _levels;

    public SpectrogramPlot(SignalArray signal, FrequencyAxis axis, long frameCount, SpectralOptions options)
    {
        _signal = signal;
        _axis = axis;
        _options = options;
        _band = FrequencyBand.Choose(axis);
        _frameCount = frameCount;
        _strongest = new double[axis.Count];
        Array.Fill(_strongest, double.NegativeInfinity);
        _levels = new double[Math.Min(frameCount, MaxColumns), Rows];
    }

    /// <summary>Adds the next frames, which are the rows of the tile.</summary>
    public void Add(Tile tile, ReadOnlySpan<double> values)
    {
        for (int row = 0; row < tile.Rows; row++)
        {
            for (int bin = 0; bin < tile.Length; bin++)
            {
                ref double strongest = ref _strongest[_axis.IndexOfOutput(bin)];
                strongest = Math.Max(strongest, values[(row * tile.Length) + bin]);
            }

            long frame = tile.FirstRow + row;
            if (GetColumn(frame + 1) != GetColumn(frame))
            {
                CompleteColumn(GetColumn(frame));
            }
        }
    }

    public void Write(Stream stream, TimeAxis frameTimes)
    {
        double top = Math.Ceiling(_levels.Cast<double>().Where(double.IsFinite).DefaultIfEmpty(0).Max());
        double bottom = top - DynamicRangeInDecibels;

        // Viewers blur an image that they enlarge, so it is enlarged here.
        int repeats = MaxColumns / _levels.GetLength(0);
        double[,] image = new double[_levels.GetLength(0) * repeats, Rows];
        for (int index = 0; index < image.Length; index++)
        {
            (int column, int row) = Math.DivRem(index, Rows);
            image[column, row] = Math.Clamp(_levels[column / repeats, row], bottom, top);
        }

        PlotModel model = Svg.CreateModel("Spectrogram", _signal);
        LinearAxis times = Svg.CreateTimeAxis(frameTimes, -0.5, _frameCount - 0.5);
        model.Axes.Add(times);
        model.Axes.Add(Svg.CreateFrequencyAxis(_band, AxisPosition.Left));

        // The rows are already spaced for the frequency axis, so the image lies on a hidden linear one.
        var rows = new LinearAxis
        {
            Key = "rows",
            Position = AxisPosition.Left,
            IsAxisVisible = false,
            Minimum = 0,
            Maximum = 1,
        };
        model.Axes.Add(rows);
        var colors = new LinearColorAxis
        {
            Palette = OxyPalettes.Viridis(),
            Minimum = bottom,
            Maximum = top,
            RenderAsImage = true,
        };
        string unit = Chart.GetSpectralUnit(_signal, _options);
        model.Axes.Add(colors.WithTitle(AxisPosition.Right, $"Level (dB re 1 {unit})"));
        model.Series.Add(new HeatMapSeries
        {
            Data = image,
            X0 = times.Minimum,
            X1 = times.Maximum,
            Y0 = rows.Minimum,
            Y1 = rows.Maximum,
            YAxisKey = rows.Key,
            CoordinateDefinition = HeatMapCoordinateDefinition.Edge,
            Interpolate = false,
        });
        Svg.Write(stream, model, height: 460);
    }

    private long GetColumn(long frame) => frame * _levels.GetLength(0) / _frameCount;

    private void CompleteColumn(long column)
    {
        for (int row = 0; row < Rows; row++)
        {
            double value = new ArraySegment<double>(_strongest)[_band.GetIndices(row, Rows)].Max();
            _levels[column, row] = _options.Mode switch
            {
                SpectrogramMode.Power => 10 * Math.Log10(value),
                SpectrogramMode.Magnitude => 20 * Math.Log10(value),
                _ => value,
            };
        }

        Array.Fill(_strongest, double.NegativeInfinity);
    }
}
