using System.Drawing.Drawing2D;

namespace WarpFft.Spectrum;

/// <summary>Draws level against a logarithmic frequency axis, and reads out the bin under the mouse.</summary>
internal sealed class SpectrumView : PlotControl
{
    private const int RangeDecibels = 120;
    private const int DecibelStep = 20;

    private static readonly Color s_grid = Color.FromArgb(46, 54, 66);
    private static readonly Color s_trace = Color.FromArgb(94, 200, 255);
    private static readonly Color s_marker = Color.FromArgb(255, 196, 87);

    private Analysis? _analysis;
    private (double Frequency, double Level)? _peak;
    private int? _mouse;

    public void Display(Analysis analysis)
    {
        _analysis = analysis;
        _peak = analysis.Peak();
        Invalidate();
    }

    protected override void OnMouseMove(MouseEventArgs e)
    {
        base.OnMouseMove(e);
        _mouse = Plot.Contains(e.Location) ? e.X : null;
        Invalidate();
    }

    protected override void OnPaint(PaintEventArgs e)
    {
        base.OnPaint(e);
        if (_analysis is not { } analysis || Plot.Width < 2 || Plot.Height < 2)
        {
            return;
        }

        DrawAxes(e.Graphics, analysis);
        e.Graphics.SmoothingMode = SmoothingMode.AntiAlias;
        DrawTrace(e.Graphics, analysis);
        if (_mouse is { } x)
        {
            int bin = (int)Math.Round(Math.Pow(analysis.Levels.Length - 1, Math.Min(1, (x - Plot.Left) / Plot.Width)));
            DrawMarker(e.Graphics, analysis, bin * analysis.BinWidth, analysis.Levels[bin]);
        }
        else if (_peak is var (frequency, level))
        {
            DrawMarker(e.Graphics, analysis, frequency, level);
        }
    }

    private float X(Analysis analysis, double frequency) =>
        Plot.Left + (float)(Plot.Width * Math.Log(frequency / analysis.BinWidth, analysis.Levels.Length - 1));

    private float Y(double level) => Plot.Top + (float)(Plot.Height * Math.Max(0, Math.Min(1, -level / RangeDecibels)));

    private void DrawAxes(Graphics graphics, Analysis analysis)
    {
        using var grid = new Pen(s_grid);
        for (int level = 0; level >= -RangeDecibels; level -= DecibelStep)
        {
            graphics.DrawLine(grid, Plot.Left, Y(level), Plot.Right, Y(level));
            DrawLabel(graphics, $"{level} dB", ForeColor, new PointF(Plot.Left - 6, Y(level)), 1);
        }

        for (double decade = 1; decade < 1e9; decade *= 10)
        {
            for (int step = 1; step < 10; step++)
            {
                double frequency = step * decade;
                float x = X(analysis, frequency);
                if (x < Plot.Left || x > Plot.Right)
                {
                    continue;
                }

                graphics.DrawLine(grid, x, Plot.Top, x, Plot.Bottom);
                if (step is 1 or 2 or 5)
                {
                    DrawLabel(graphics, Hertz(frequency), ForeColor, new PointF(x, Plot.Bottom + Font.Height), 0.5f);
                }
            }
        }
    }

    private void DrawTrace(Graphics graphics, Analysis analysis)
    {
        // Where many bins share a column of pixels, the strongest is drawn, so that no peak is lost.
        PointF[] trace =
        [
            .. Enumerable.Range(1, analysis.Levels.Length - 1)
                .GroupBy(bin => (int)X(analysis, bin * analysis.BinWidth), bin => analysis.Levels[bin])
                .Select(column => new PointF(column.Key, Y(column.Max()))),
        ];
        PointF[] area = [new(Plot.Left, Plot.Bottom), .. trace, new(Plot.Right, Plot.Bottom)];
        using var fill = new SolidBrush(Color.FromArgb(48, s_trace));
        using var line = new Pen(s_trace, 1.5f) { LineJoin = LineJoin.Round };
        graphics.FillPolygon(fill, area);
        graphics.DrawLines(line, trace);
    }

    private void DrawMarker(Graphics graphics, Analysis analysis, double frequency, double level)
    {
        var at = new PointF(X(analysis, frequency), Y(level));
        using var brush = new SolidBrush(s_marker);
        graphics.FillEllipse(brush, at.X - 4, at.Y - 4, 8, 8);
        bool toTheLeft = at.X > Plot.Left + (Plot.Width / 2);
        DrawLabel(
            graphics,
            $"{frequency:F1} Hz, {level:F1} dB",
            s_marker,
            new PointF(at.X + (toTheLeft ? -10 : 10), at.Y),
            toTheLeft ? 1 : 0);
    }
}
