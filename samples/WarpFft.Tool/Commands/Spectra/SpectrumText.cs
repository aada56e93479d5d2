using WarpFft.Tool.Data;
using WarpFft.Tool.Plots;

namespace WarpFft.Tool.Commands;

/// <summary>A spectrum for the terminal, in ASCII: a table of its peaks and a small chart.</summary>
internal sealed class SpectrumText(FrequencyAxis axis, double[] amplitudes, Peak[] peaks)
{
    private const int Width = 64;
    private const int Height = 6;
    private const int DecibelsPerRow = 10;
    private const int Ticks = 4;

    public void Write(TextWriter text)
    {
        if (peaks.Length == 0)
        {
            text.WriteLine("No peaks: the signal is constant, or its spectrum is flat.");
            return;
        }

        WriteTable(text);
        text.WriteLine();
        WriteChart(text);
    }

    private void WriteTable(TextWriter text)
    {
        // The table has one more decimal than is needed to tell adjacent bins apart.
        Scale scale = Chart.GetFrequencyScale(axis.Time, peaks[0].Frequency);
        string format = $"F{Math.Clamp((int)Math.Ceiling(-Math.Log10(axis.BinWidth / scale.Size)) + 1, 1, 15)}";
        text.WriteLine($"{"Frequency",24}  {"Amplitude",10}  {"As a sine",10}  {"Period",16}");
        foreach (Peak peak in peaks)
        {
            string frequency = $"{(peak.Frequency / scale.Size).ToString(format, null)} {scale.Unit}";
            string period = FormatPeriod(1 / Math.Abs(peak.Frequency));
            text.WriteLine($"{frequency,24}  {peak.Amplitude,10:G4}  {peak.SineAmplitude,10:G4}  {period,16}");
        }
    }

    private string FormatPeriod(double period) => period switch
    {
        double.PositiveInfinity => "-",
        _ when axis.Time.Unit != "s" => $"{period:G4} {axis.Time.Unit}s",
        < 0.99995e-6 => $"{period * 1e9:G4} ns",
        < 0.99995e-3 => $"{period * 1e6:G4} us",
        < 0.99995 => $"{period * 1e3:G4} ms",
        < 600 => $"{period:G4} s",
        < 7200 => $"{period / 60:G4} min",
        _ => $"{period / 3600:G4} h",
    };

    /// <summary>Each column shows its strongest bin, in decibels below the highest peak. A dot is half a row.</summary>
    private void WriteChart(TextWriter text)
    {
        double top = peaks.Max(peak => peak.Amplitude);
        var band = FrequencyBand.Choose(axis, [amplitudes], floor: top * Math.Pow(10, -Height * DecibelsPerRow / 20.0));
        double[] heights = new double[Width];
        for (int column = 0; column < Width; column++)
        {
            double strongest = new ArraySegment<double>(amplitudes)[band.GetIndices(column, Width)].Max();
            heights[column] = Height + (20 * Math.Log10(strongest / top) / DecibelsPerRow);
        }

        for (int row = Height - 1; row >= 0; row--)
        {
            char GetMark(double height) => (height - row) switch
            {
                > 0.5 => ':',
                > 0 => '.',
                _ => ' ',
            };
            string marks = string.Concat(heights.Select(GetMark));
            text.WriteLine($"{(row + 1 - Height) * DecibelsPerRow,4} dB |{marks}".TrimEnd());
        }

        string GetLabel(int tick) => band.Format(band.GetFrequency((double)tick / Ticks));
        string labels =
            string.Concat(Enumerable.Range(0, Ticks).Select(tick => GetLabel(tick).PadRight(Width / Ticks)));
        text.WriteLine($"{"",8}{string.Concat(Enumerable.Repeat("+".PadRight(Width / Ticks, '-'), Ticks))}+");
        text.WriteLine($"{"",8}{labels}{GetLabel(Ticks)} {band.Scale.Unit}");
    }
}
