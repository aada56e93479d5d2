namespace WarpFft.Spectrum;

/// <summary>The colours, margins and labels that both views share.</summary>
internal abstract class PlotControl : Control
{
    protected PlotControl()
    {
        SetStyle(
            ControlStyles.OptimizedDoubleBuffer | ControlStyles.AllPaintingInWmPaint | ControlStyles.ResizeRedraw,
            true);
        BackColor = Color.FromArgb(20, 24, 31);
        ForeColor = Color.FromArgb(176, 186, 199);
    }

    protected RectangleF Plot =>
        RectangleF.FromLTRB(
            5 * Font.Height, 1.5f * Font.Height, Width - (2 * Font.Height), Height - (2.5f * Font.Height));

    protected static string Hertz(double frequency) =>
        frequency < 1000 ? $"{frequency:G4} Hz" : $"{frequency / 1000:G4} kHz";

    /// <summary>
    /// Draws text at a point. <paramref name="anchor"/> is the fraction of its width to the left of the point.
    /// </summary>
    protected void DrawLabel(Graphics graphics, string text, Color colour, PointF at, float anchor)
    {
        Size size = TextRenderer.MeasureText(text, Font);
        TextRenderer.DrawText(
            graphics,
            text,
            Font,
            new Point((int)(at.X - (anchor * size.Width)), (int)at.Y - (size.Height / 2)),
            colour);
    }
}
