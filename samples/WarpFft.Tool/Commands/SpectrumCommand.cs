using System.CommandLine;
using System.Text.Json.Nodes;
using WarpFft.Tool.Files;

namespace WarpFft.Tool.Commands;

internal sealed class SpectrumCommand : SeriesCommand
{
    private const int MostPeaks = 10;
    private const int BarWidth = 40;

    private readonly Option<bool> _json = new("--json") { Description = "Print the peaks as JSON." };

    public SpectrumCommand(Terminal terminal)
        : base("spectrum", "The amplitude spectrum of the whole record, mean removed, strongest peaks first.", terminal)
    {
        Add(_json);
    }

    protected override void Run(ParseResult parsed)
    {
        Transformer transformer = CreateTransformer(parsed, FftNorm.Backward);
        Series series = ReadSeries(parsed);
        (NumericArray signal, _, double? rate) = series;
        var spectrum = new Spectrum(signal, rate ?? 1, transformer);
        Save(
            parsed,
            new NumericArray([spectrum.Amplitudes.Length], spectrum.Amplitudes, IsComplex: false) { IsSingle = spectrum.IsSingle },
            new Columns("frequency", "amplitude", spectrum.Frequencies));

        series.Report(Terminal, transformer.Device);
        Peak[] peaks = spectrum.Peaks(MostPeaks);
        if (parsed.GetValue(_json))
        {
            JsonNode[] list = [.. peaks.Select(peak => new JsonObject { ["frequency"] = peak.Frequency, ["amplitude"] = peak.Amplitude })];
            var result = new JsonObject { ["samples"] = signal.Count, ["rate"] = rate ?? 1, ["peaks"] = new JsonArray(list) };
            Terminal.Results.WriteLine(result.ToJsonString());
        }
        else
        {
            WriteTable(peaks, (rate ?? 1) / signal.Count, rate is null ? "cycles/sample" : "Hz");
        }
    }

    private void WriteTable(Peak[] peaks, double binWidth, string unit)
    {
        if (peaks.Length == 0)
        {
            Terminal.Results.WriteLine("No peaks: the signal is constant.");
            return;
        }

        // Enough decimals to tell neighbouring bins apart.
        string format = $"F{Math.Clamp((int)Math.Ceiling(-Math.Log10(binWidth)), 1, 15)}";
        Terminal.Results.WriteLine($"{"Frequency",24}  {"Amplitude",10}");
        foreach ((double frequency, double amplitude) in peaks)
        {
            string bar = new('#', (int)Math.Round(amplitude / peaks[0].Amplitude * BarWidth));
            Terminal.Results.WriteLine($"{$"{frequency.ToString(format, null)} {unit}",24}  {amplitude,10:G4}  {bar}".TrimEnd());
        }
    }
}
