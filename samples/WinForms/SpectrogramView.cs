using System.Drawing.Imaging;

namespace WarpFft.Spectrum;

/// <summary>A live spectrogram that scrolls to the left. Its text says why it has stopped, if it has.</summary>
internal sealed class SpectrogramView : PlotControl
{
    private const int Ticks = 4;

    private readonly System.Windows.Forms.Timer _refresh = new() { Interval = 40, Enabled = true };
    private CancellationTokenSource? _cancellation;
    private Waterfall? _waterfall;
    private Bitmap? _bitmap;

    public SpectrogramView() => _refresh.Tick += (_, _) => Invalidate();

    public long Frames => _waterfall?.Frames ?? 0;

    /// <summary>Switches the view to a recording, or to the microphone if the recording is null.</summary>
    public async void Follow(Recording? recording, Device device)
    {
        _cancellation?.Cancel();
        CancellationToken cancellation = (_cancellation = new CancellationTokenSource()).Token;
        _waterfall = null;
        Text = "";
        try
        {
            using Waterfall waterfall = await Task.Run(() =>
                new Waterfall(recording?.Rate ?? LiveSources.MicrophoneRate, device));
            cancellation.ThrowIfCancellationRequested();
            _bitmap?.Dispose();
            _waterfall = waterfall;
            _bitmap = new Bitmap(waterfall.Bins, Waterfall.ShownFrames, PixelFormat.Format32bppRgb);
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
        if (_waterfall is { } waterfall && _bitmap is { } bitmap && Plot is { Width: >= 2, Height: >= 2 } plot)
        {
            BitmapData pixels = bitmap.LockBits(
                new Rectangle(Point.Empty, bitmap.Size), ImageLockMode.WriteOnly, bitmap.PixelFormat);
            waterfall.CopyTo(pixels.Scan0);
            bitmap.UnlockBits(pixels);

            // DrawImage puts the bitmap's top-left, top-right and bottom-left corners at these points. The bitmap has
            // a row for each frame, so time runs to the right and frequency upwards.
            PointF[] corners = [new(plot.Left, plot.Bottom), new(plot.Left, plot.Top), new(plot.Right, plot.Bottom)];
            e.Graphics.DrawImage(bitmap, corners);
            for (int tick = 0; tick <= Ticks; tick++)
            {
                float fraction = (float)tick / Ticks;
                DrawLabel(
                    e.Graphics,
                    Hertz(fraction * waterfall.Rate / 2),
                    ForeColor,
                    new PointF(plot.Left - 6, plot.Bottom - (fraction * plot.Height)),
                    1);
                DrawLabel(
                    e.Graphics,
                    $"{(fraction - 1) * waterfall.Seconds:G3} s",
                    ForeColor,
                    new PointF(plot.Left + (fraction * plot.Width), plot.Bottom + Font.Height),
                    0.5f);
            }
        }

        DrawLabel(e.Graphics, Text, ForeColor, new PointF(Width / 2f, Height / 2f), 0.5f);
    }

    protected override void Dispose(bool disposing)
    {
        if (disposing)
        {
            _cancellation?.Cancel();
            _refresh.Dispose();
            _bitmap?.Dispose();
        }

        base.Dispose(disposing);
    }
}
