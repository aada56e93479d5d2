using System.Drawing.Imaging;

namespace WarpFft.Spectrum;

/// <summary>A live spectrogram that scrolls to the left. Its text says why it has stopped, if it has.</summary>
internal sealed class SpectrogramView : PlotControl
{
    private const int Ticks = 4;

    private readonly System.Windows.Forms.Timer _refresh = new() { Interval = 40, Enabled = true };
    private CancellationTokenSource? _latest;
    private Waterfall? _waterfall;
    private Bitmap? _picture;

    public SpectrogramView() => _refresh.Tick += (_, _) => Invalidate();

    public long Frames => _waterfall?.Frames ?? 0;

    /// <summary>Shows a recording or, for none, the microphone, in place of what it showed.</summary>
    public async void Follow(Recording? recording, Device device)
    {
        _latest?.Cancel();
        CancellationToken cancellation = (_latest = new CancellationTokenSource()).Token;
        _waterfall = null;
        Text = "";
        try
        {
            using Waterfall waterfall = await Task.Run(() =>
                new Waterfall(recording?.Rate ?? LiveSources.MicrophoneRate, device));
            cancellation.ThrowIfCancellationRequested();
            _picture?.Dispose();
            _waterfall = waterfall;
            _picture = new Bitmap(Waterfall.Columns, waterfall.Rows, PixelFormat.Format32bppRgb);
            await Task.Run(() =>
                recording is null
                    ? LiveSources.Listen(waterfall, cancellation)
                    : LiveSources.Replay(recording, waterfall, cancellation));
        }
        catch (Exception failure)
        {
            if (!cancellation.IsCancellationRequested)
            {
                Text = $"The live view has stopped. {failure.Message}";
            }
        }
    }

    protected override void OnPaint(PaintEventArgs e)
    {
        base.OnPaint(e);
        if (_waterfall is { } waterfall && _picture is { } picture && Plot is { Width: >= 2, Height: >= 2 } plot)
        {
            BitmapData pixels = picture.LockBits(
                new Rectangle(Point.Empty, picture.Size), ImageLockMode.WriteOnly, picture.PixelFormat);
            waterfall.CopyTo(pixels.Scan0);
            picture.UnlockBits(pixels);
            e.Graphics.DrawImage(picture, plot);
            for (int tick = 0; tick <= Ticks; tick++)
            {
                float share = (float)tick / Ticks;
                DrawLabel(
                    e.Graphics,
                    Hertz(share * waterfall.Rate / 2),
                    ForeColor,
                    new PointF(plot.Left - 6, plot.Bottom - (share * plot.Height)),
                    1);
                DrawLabel(
                    e.Graphics,
                    $"{(share - 1) * waterfall.Seconds:G3} s",
                    ForeColor,
                    new PointF(plot.Left + (share * plot.Width), plot.Bottom + Font.Height),
                    0.5f);
            }
        }

        DrawLabel(e.Graphics, Text, ForeColor, new PointF(Width / 2f, Height / 2f), 0.5f);
    }

    protected override void Dispose(bool disposing)
    {
        if (disposing)
        {
            _latest?.Cancel();
            _refresh.Dispose();
            _picture?.Dispose();
        }

        base.Dispose(disposing);
    }
}
