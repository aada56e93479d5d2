using System.Runtime.InteropServices;

namespace WarpFft.Spectrum;

/// <summary>
/// The spectrogram image of a live signal's latest frames. One thread writes samples while another reads pixels.
/// </summary>
internal sealed class Waterfall : IDisposable
{
    public const int Columns = 800;
    public const int ColumnsPerSecond = 100;
    public const int MaxSamples = 4096;

    private const int RangeDecibels = 110;

    private static readonly int[] s_palette =
        Palette((20, 24, 31), (28, 60, 120), (94, 200, 255), (255, 196, 87), (255, 255, 240));

    private readonly StreamingSpectrogram<float, float> _stream;
    private readonly float[] _levels;
    private readonly int[] _pixels;

    /// <summary>Creates the streaming plan, which may compile kernels, so call it off the UI thread.</summary>
    public Waterfall(int rate, Device device)
    {
        int hop = Math.Max(1, rate / ColumnsPerSecond);
        int segment = Math.Max(hop, rate > 16_000 ? 1024 : 512);
        _stream = StreamingPlan.ForSingle.Spectrogram(new SpectralOptions
        {
            Device = device,
            SampleRate = rate,
            Window = Window.Hann,
            Segment = segment,
            Overlap = segment - hop,
            Detrend = false,
            Scaling = SpectralScaling.Spectrum,
            Mode = SpectrogramMode.Decibels,
        });
        Rate = rate;
        Seconds = (double)Columns * hop / rate;
        _levels = new float[_stream.GetMaxDestinationLength(MaxSamples)];
        _pixels = [.. Enumerable.Repeat(s_palette[0], Rows * Columns)];
    }

    public int Rate { get; }

    /// <summary>The time in seconds that the image spans.</summary>
    public double Seconds { get; }

    public int Rows => _stream.BinCount;

    /// <summary>
    /// The number of frames so far. Modulo <see cref="Columns"/>, it is the column of the oldest frame shown.
    /// </summary>
    public long Frames { get; private set; }

    /// <summary>
    /// Adds up to <see cref="MaxSamples"/> samples. It allocates nothing, so an audio callback may call it.
    /// </summary>
    public void Write(ReadOnlySpan<float> samples)
    {
        int frames = _stream.Write(samples, _levels);
        lock (_pixels)
        {
            for (int frame = 0; frame < frames; frame++, Frames++)
            {
                for (int bin = 0; bin < Rows; bin++)
                {
                    float fraction = 1 + (_levels[(frame * Rows) + bin] / RangeDecibels);
                    _pixels[((Rows - 1 - bin) * Columns) + (Frames % Columns)] =
                        s_palette[fraction > 0 ? (int)(Math.Min(fraction, 1) * 255) : 0];
                }
            }
        }
    }

    /// <summary>Copies the image to a bitmap's memory, with the newest frame on the right.</summary>
    public void CopyTo(IntPtr bitmap)
    {
        lock (_pixels)
        {
            int oldest = (int)(Frames % Columns);
            for (int start = 0; start < _pixels.Length; start += Columns)
            {
                Marshal.Copy(_pixels, start + oldest, bitmap + (4 * start), Columns - oldest);
                Marshal.Copy(_pixels, start, bitmap + (4 * (start + Columns - oldest)), oldest);
            }
        }
    }

    public void Dispose() => _stream.Dispose();

    private static int[] Palette(params (int Red, int Green, int Blue)[] stops) =>
        [.. Enumerable.Range(0, 256).Select(index =>
        {
            int stop = Math.DivRem(index * (stops.Length - 1), 256, out int rest);
            int Mix(int from, int to) => from + ((to - from) * rest / 256);
            int red = Mix(stops[stop].Red, stops[stop + 1].Red);
            int green = Mix(stops[stop].Green, stops[stop + 1].Green);
            int blue = Mix(stops[stop].Blue, stops[stop + 1].Blue);
            return Color.FromArgb(red, green, blue).ToArgb();
        })];
}
