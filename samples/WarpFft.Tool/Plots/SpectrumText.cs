using WarpFft.Tool.Commands;
using WarpFft.Tool.Data;

namespace WarpFft.Tool.Plots;

/// <summary>A spectrum for the terminal, in ASCII: a table of its peaks and a small chart.</summary>
internal sealed class SpectrumText(Spectrum spectrum, Peak[] peaks, TimeAxis rate)
{
    private const int Width = 64, Height = 6, DecibelsPerRow = 10;

    public void Write(TextWriter text)
    {
        if (peaks.Length == 0)
        {
            text.WriteLine("No peaks: the signal is constant.");
            return;
        }

        // One decimal more than tells neighbouring bins apart.
        (double size, string unit) = Chart.FrequencyScale(rate, peaks[0].Frequency);
        string format = $"F{Math.Clamp((int)Math.Ceiling(-Math.Log10(spectrum.BinWidth / size)) + 1, 1, 15)}";
        text.WriteLine($"{"Frequency",24}  {"Amplitude",10}  {"As a sine",10}  {"Period",16}");
        foreach (Peak peak in peaks)
        {
            text.WriteLine($"{$"{(peak.Frequency / size).ToString(format, null)} {unit}",24}  {peak.Amplitude,10:G4}  {peak.SineAmplitude,10:G4}  {Period(1 / Math.Abs(peak.Frequency)),16}");
        }

        text.WriteLine();
        Draw(text);
    }

    private string Period(double period) => rate.Unit != "s" ? $"{period:G4} {rate.Unit}s" : period switch
    {
        < 0.99995e-6 => $"{period * 1e9:G4} ns",
        < 0.99995e-3 => $"{period * 1e6:G4} us",
        < 0.99995 => $"{period * 1e3:G4} ms",
        < 600 => $"{period:G4} s",
        < 7200 => $"{period / 60:G4} min",
        _ => $"{period / 3600:G4} h",
    };

    /// <summary>Each column shows its strongest bin, in decibels below the first peak. A dot is half a row.</summary>
    private void Draw(TextWriter text)
    {
        (int first, int count) = Chart.Band(spectrum.Frequencies, spectrum.Amplitudes, peaks[0].Amplitude * Math.Pow(10, -Height * DecibelsPerRow / 20.0));
        double[] heights = new double[Width];
        for (int column = 0; column < Width; column++)
        {
            int from = (int)((long)column * count / Width), bins = Math.Max(1, (int)((column + 1L) * count / Width) - from);
            heights[column] = Height + (20 * Math.Log10(new ArraySegment<double>(spectrum.Amplitudes, first + from, bins).Max() / peaks[0].Amplitude) / DecibelsPerRow);
        }

        for (int row = Height - 1; row >= 0; row--)
        {
            text.WriteLine($"{(row + 1 - Height) * DecibelsPerRow,4} dB |{string.Concat(heights.Select(height => height > row + 0.5 ? ':' : height > row ? '.' : ' '))}".TrimEnd());
        }

        (double low, double high) = (spectrum.Frequencies[first], spectrum.Frequencies[first + count - 1]);
        (double size, string unit) = Chart.FrequencyScale(rate, Math.Max(-low, high));
        string Tick(int quarter) => $"{(low + ((high - low) * quarter / 4)) / size:G5}";
        text.WriteLine($"{"",8}{string.Concat(Enumerable.Repeat("+".PadRight(Width / 4, '-'), 4))}+");
        text.WriteLine($"{"",8}{string.Concat(Enumerable.Range(0, 4).Select(quarter => Tick(quarter).PadRight(Width / 4)))}{Tick(4)} {unit}");
    }
}
