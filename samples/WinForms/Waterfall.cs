using System.Runtime.InteropServices;

namespace WarpFft.Spectrum;

/// <summary>
/// The spectrogram image of a live signal's latest frames, with a row of pixels for each frame. One pipeline turns
/// samples into colours. One thread writes samples while another reads pixels.
/// </summary>
internal sealed class Waterfall : IDisposable
{
    public const int ShownFrames = 800;
    public const int MaxSamples = 4096;

    private const int FramesPerSecond = 100;
    private const int RangeDecibels = 110;

    private static readonly int[] s_palette =
        Palette((20, 24, 31), (28, 60, 120), (94, 200, 255), (255, 196, 87), (255, 255, 240));

    private readonly Pipeline<float, int> _pipeline;
    private readonly int _hop;
    private readonly int _segment;

    /// <summary>The samples from the start of the next frame on.</summary>
    private readonly float[] _pending;

    /// <summary>A ring of rows, in which the oldest is the next to be replaced.</summary>
    private readonly int[] _pixels;

    private int _pendingCount;

    /// <summary>Creates the pipeline, which may compile kernels, so call it off the UI thread.</summary>
    public Waterfall(int rate, Device device)
    {
        _hop = Math.Max(1, rate / FramesPerSecond);
        _segment = Math.Max(_hop, rate > 16_000 ? 1024 : 512);

        // The input's items are overlapping frames. A full-scale sine has the last colour.
        var builder = new PipelineBuilder();
        ArrayNode frame = builder.Input<float>(new FftLayout { Distance = _hop }, _segment);
        ArrayNode hann = (builder.Range(_segment).Cast<float>() * (Math.PI / _segment)).Sin().AbsSquared();
        ArrayNode decibels = (frame * hann * (4.0 / _segment)).ForwardReal().AbsSquared().Log10() * 10;
        ArrayNode shade = ((decibels / RangeDecibels) + 1) * (s_palette.Length - 1);
        ArrayNode colour = builder.Constant(s_palette).Take(shade.Cast<int>());
        _pipeline = builder.Build<float, int>(colour, new ExecutionOptions { Device = device });

        Rate = rate;
        _pending = new float[_segment + MaxSamples];
        _pixels = [.. Enumerable.Repeat(s_palette[0], ShownFrames * Bins)];
    }

    public int Rate { get; }

    /// <summary>The time in seconds that the image spans.</summary>
    public double Seconds => (double)ShownFrames * _hop / Rate;

    public int Bins => (_segment / 2) + 1;

    /// <summary>The number of frames so far.</summary>
    public long Frames { get; private set; }

    private int OldestRow => (int)(Frames % ShownFrames);

    /// <summary>
    /// Adds up to <see cref="MaxSamples"/> samples. It allocates nothing, so an audio callback may call it.
    /// </summary>
    public void Write(ReadOnlySpan<float> samples)
    {
        samples.CopyTo(_pending.AsSpan(_pendingCount));
        Span<float> rest = _pending.AsSpan(0, _pendingCount + samples.Length);
        while (rest.Length >= _segment)
        {
            int frames = Math.Min(((rest.Length - _segment) / _hop) + 1, ShownFrames - OldestRow);
            lock (_pixels)
            {
                Span<int> rows = _pixels.AsSpan(OldestRow * Bins, frames * Bins);
                _pipeline.Run(rest.Slice(0, ((frames - 1) * _hop) + _segment), rows);
                Frames += frames;
            }

            rest = rest.Slice(frames * _hop);
        }

        rest.CopyTo(_pending);
        _pendingCount = rest.Length;
    }

    /// <summary>Copies the image to a bitmap's memory, with the oldest frame first.</summary>
    public void CopyTo(IntPtr bitmap)
    {
        lock (_pixels)
        {
            int oldest = OldestRow * Bins;
            Marshal.Copy(_pixels, oldest, bitmap, _pixels.Length - oldest);
            Marshal.Copy(_pixels, 0, bitmap + (sizeof(int) * (_pixels.Length - oldest)), oldest);
        }
    }

    public void Dispose() => _pipeline.Dispose();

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
