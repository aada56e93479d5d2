using OxyPlot;
using OxyPlot.Axes;
using OxyPlot.Series;
using WarpFft.Tool.Data;

namespace WarpFft.Tool.Plots;

/// <summary>
/// A heat map in decibels, accumulated as the frames arrive. Each cell shows its strongest value, so that a short
/// tone stays visible.
/// </summary>
internal abstract class HeatMap
{
    protected const int Rows = 320;

    private const int MaxColumns = 700;
    private const int DynamicRangeInDecibels = 90;

    private readonly long _frameCount;

    /// <summary>The strongest value at each position of a frame, over the current column.</summary>
    private readonly double[] _strongest;

    /// <summary>The level of each cell in decibels, by column and row.</summary>
    private readonly double[,] _levels;

    private long _nextFrame;

    protected HeatMap(long frameCount, int frameLength)
    {
        _frameCount = frameCount;
        _strongest = new double[frameLength];
        Array.Fill(_strongest, double.NegativeInfinity);
        _levels = new double[Math.Min(frameCount, MaxColumns), Rows];
    }

    /// <summary>The title of the colour scale.</summary>
    protected abstract string LevelTitle { get; }

    /// <summary>Adds the next whole frames.</summary>
    public void Add(ReadOnlySpan<double> frames)
    {
        for (int first = 0; first < frames.Length; first += _strongest.Length)
        {
            for (int position = 0; position < _strongest.Length; position++)
            {
                ref double strongest = ref _strongest[IndexOf(position)];
                strongest = Math.Max(strongest, frames[first + position]);
            }

            long column = GetColumn(_nextFrame++);
            if (GetColumn(_nextFrame) != column)
            {
                CompleteColumn(column);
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

        PlotModel model = CreateModel();
        LinearAxis times = Svg.CreateTimeAxis(frameTimes, -0.5, _frameCount - 0.5);
        model.Axes.Add(times);
        model.Axes.Add(CreateVerticalAxis());

        // The rows are already spaced for the vertical axis, so the image lies on a hidden linear one.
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
        model.Axes.Add(colors.WithTitle(AxisPosition.Right, LevelTitle));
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

    protected abstract PlotModel CreateModel();

    protected abstract Axis CreateVerticalAxis();

    /// <summary>The index, in ascending order of frequency, of a position in a frame.</summary>
    protected virtual int IndexOf(int position) => position;

    /// <summary>The indices that a row of the image shows.</summary>
    protected abstract Range GetIndices(int row);

    protected abstract double ToDecibels(double value);

    private long GetColumn(long frame) => frame * _levels.GetLength(0) / _frameCount;

    private void CompleteColumn(long column)
    {
        for (int row = 0; row < Rows; row++)
        {
            _levels[column, row] = ToDecibels(new ArraySegment<double>(_strongest)[GetIndices(row)].Max());
        }

        Array.Fill(_strongest, double.NegativeInfinity);
    }
}
