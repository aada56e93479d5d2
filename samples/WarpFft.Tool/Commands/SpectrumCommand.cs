using System.CommandLine;
using System.Text.Json.Nodes;
using WarpFft.Tool.Files;

namespace WarpFft.Tool.Commands;

internal sealed class SpectrumCommand : ComputeCommand
{
    private const int MostPeaks = 10;
    private const int BarWidth = 40;

    private readonly Option<string?> _column = new("--column")
    {
        Description = "A WAV's channel or a 2-D array's column, from 1. [default: 1]",
        HelpName = "C",
    };

    private readonly Option<double?> _rate = Positive<double>("--rate", "HZ", "Samples per second, in place of a WAV's own.");
    private readonly Option<bool> _json = new("--json") { Description = "Print the peaks as JSON." };

    public SpectrumCommand(Terminal terminal)
        : base("spectrum", "The amplitude spectrum of the whole record, mean removed, strongest peaks first.", terminal)
    {
        Add(_column);
        Add(_rate);
        Add(_json);
    }

    protected override void Run(ParseResult parsed)
    {
        Transformer transformer = CreateTransformer(parsed, FftNorm.Backward);
        NumericArray file = Read(parsed);
        (NumericArray signal, string source) = Select(file, parsed.GetValue(_column));
        double? rate = parsed.GetValue(_rate) ?? file.Rate;
        var spectrum = new Spectrum(signal, rate ?? 1, transformer);
        Save(
            parsed,
            new NumericArray([spectrum.Amplitudes.Length], spectrum.Amplitudes, IsComplex: false) { IsSingle = spectrum.IsSingle },
            new Columns("frequency", "amplitude", spectrum.Frequencies));

        Terminal.Say($"{source}: {signal.Count} samples{(rate is null ? "" : $" at {rate} Hz")}, on {transformer.Device}");
        if (rate is null)
        {
            Terminal.Say("The file has no rate, so frequencies are in cycles per sample. --rate gives one.");
        }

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

    /// <summary>One of a recording's rows, or one of a table's columns. A single row is a signal too.</summary>
    private static (NumericArray Signal, string Source) Select(NumericArray file, string? choice)
    {
        bool isRecording = file.Rate is not null;
        (int count, int series) = file.Shape switch
        {
            [_] or [1, _] => (file.Count, 1),
            [int channels, int frames] when isRecording => (frames, channels),
            [int rows, int columns] when rows >= columns || choice is not null => (rows, columns),
            [int rows, int columns] => throw new InvalidDataException(
                $"The array has {rows} rows and {columns} columns, and a signal is read down a column. Transpose it, or confirm with --column."),
            _ => throw new InvalidDataException($"A spectrum needs a 1-D or 2-D array, but the file has {file.Description}."),
        };
        string kind = isRecording ? "channel" : "column";
        if (!int.TryParse(choice ?? "1", out int number) || number < 1 || number > series)
        {
            throw new InvalidDataException($"There is no {kind} '{choice}'. The file has {series}, numbered from 1.");
        }

        (int first, int step) = isRecording ? ((number - 1) * count, 1) : (number - 1, series);
        double[] numbers = new double[count * file.Parts];
        for (int index = 0; index < count; index++)
        {
            Array.Copy(file.Numbers, (first + (index * step)) * file.Parts, numbers, index * file.Parts, file.Parts);
        }

        return (file with { Shape = [count], Numbers = numbers }, $"{kind} {number} of {series}");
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
