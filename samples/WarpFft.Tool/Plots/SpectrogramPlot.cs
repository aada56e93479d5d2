using OxyPlot;
using OxyPlot.Axes;
using OxyPlot.Series;
using WarpFft.Tool.Data;

namespace WarpFft.Tool.Plots;

/// <summary>A heat map in decibels, gathered as the frames go by. Each cell shows its strongest value, so a short tone stays visible.</summary>
internal sealed class SpectrogramPlot(SignalArray signal, long frames, double[] frequencies, SpectrogramMode mode)
{
    private const int MostColumns = 700, MostRows = 320, Decibels = 90;

    private readonly double[,] _cells = Lowest((int)Math.Min(frames, MostColumns), Math.Min(frequencies.Length, MostRows));

    /// <summary>The row of each bin. A complex signal's negative frequencies come last.</summary>
    private readonly int[] _rows = [.. Enumerable.Range(signal.IsComplex ? frequencies.Length / 2 : 0, frequencies.Length)
        .Select(rank => (int)((long)(rank % frequencies.Length) * Math.Min(frequencies.Length, MostRows) / frequencies.Length))];

    public void Add(Tile tile, ReadOnlySpan<double> values)
    {
        for (int frame = 0; frame < tile.Rows; frame++)
        {
            long column = (tile.FirstRow + frame) * _cells.GetLength(0) / frames;
            for (int bin = 0; bin < tile.Length; bin++)
            {
                ref double cell = ref _cells[column, _rows[bin]];
                cell = Math.Max(cell, values[(frame * tile.Length) + bin]);
            }
        }
    }

    public void Write(Stream stream, double firstTime, double timeStep, string unit)
    {
        (int columns, int rows, TimeAxis rate) = (_cells.GetLength(0), _cells.GetLength(1), signal.Time ?? TimeAxis.PerSample);
        double Level(double value) => mode == SpectrogramMode.Decibels ? value : (mode == SpectrogramMode.Power ? 10 : 20) * Math.Log10(value);
        double top = Math.Ceiling(_cells.Cast<double>().Select(Level).Where(double.IsFinite).DefaultIfEmpty(0).Max());

        // Viewers blur an image that they enlarge, so it is enlarged here.
        double[,] levels = new double[columns * (MostColumns / columns), rows * (MostRows / rows)];
        for (int index = 0; index < levels.Length; index++)
        {
            (int x, int y) = Math.DivRem(index, levels.GetLength(1));
            levels[x, y] = Math.Clamp(Level(_cells[x * columns / levels.GetLength(0), y * rows / levels.GetLength(1)]), top - Decibels, top);
        }

        double binWidth = frequencies.Length > 1 ? Math.Abs(frequencies[1]) : rate.Rate, start = firstTime - (timeStep / 2), end = start + (frames * timeStep);
        (double low, double high) = (frequencies.Min() - (binWidth / 2), frequencies.Max() + (binWidth / 2));
        ((double hertz, string upwards), (double seconds, string across)) = (Chart.FrequencyScale(rate, high), Chart.TimeScale(rate, end));
        PlotModel page = Svg.Page("Spectrogram", signal);
        page.Axes.Add(new LinearAxis { MinimumPadding = 0, MaximumPadding = 0 }.Titled(AxisPosition.Bottom, $"Time ({across})"));
        page.Axes.Add(new LinearAxis { MinimumPadding = 0, MaximumPadding = 0 }.Titled(AxisPosition.Left, $"Frequency ({upwards})"));
        page.Axes.Add(new LinearColorAxis { Palette = OxyPalettes.Viridis(), Minimum = top - Decibels, Maximum = top, RenderAsImage = true }.Titled(AxisPosition.Right, $"Level (dB re 1 {unit})"));
        page.Series.Add(new HeatMapSeries
        {
            Data = levels,
            X0 = start / seconds,
            X1 = end / seconds,
            Y0 = low / hertz,
            Y1 = high / hertz,
            CoordinateDefinition = HeatMapCoordinateDefinition.Edge,
            Interpolate = false,
        });
        Svg.Write(stream, page, 460);
    }

    private static double[,] Lowest(int columns, int rows)
    {
        double[,] cells = new double[columns, rows];
        System.Runtime.InteropServices.MemoryMarshal.CreateSpan(ref cells[0, 0], cells.Length).Fill(double.NegativeInfinity);
        return cells;
    }
}
