using System.CommandLine;
using System.Text.Json;
using WarpFft.Tool.Cli;
using WarpFft.Tool.Data;
using WarpFft.Tool.Plots;
using static WarpFft.Tool.Cli.OptionFactory;

namespace WarpFft.Tool.Commands;

internal sealed class SpectrumCommand : SpectralCommand
{
    private const int DefaultPeaks = 10;

    /// <summary>Without <c>--peaks</c>, the table omits peaks 100 dB below the first, such as 16-bit noise.</summary>
    private const double MinRelativeAmplitude = 1e-5;

    private readonly Option<string> _detrend = OptionalChoice(
        "--detrend",
        "The trend that is removed first. [default: constant, or none for complex samples]",
        Array.ConvertAll(Enum.GetNames<Trend>(), name => name.ToLowerInvariant()));

    private readonly Option<int?> _peaks =
        Positive<int>("--peaks", "N", $"The most peaks to list. [default: {DefaultPeaks}]");

    public SpectrumCommand(Terminal terminal)
        : base(
            "spectrum",
            "The amplitude spectrum of the whole record, with its strongest sines first.",
            "scope.csv --column CH1 --plot spectrum.svg",
            defaultWindow: "rectangular",
            terminal) => AddOptions(_detrend, _peaks);

    protected override bool Draws(CommandRun run) => run.Plot is not null || run.Report is null;

    protected override void Run(CommandRun run)
    {
        SignalArray signal = ReadSignal(run);
        var transformer = new Transformer(run);
        FrequencyAxis axis = CreateFrequencyAxis(run, signal, NumericArray.CheckCount(signal.Length));
        RequireMemory(run, signal, axis, transformer);
        long[] shape = [.. signal.Shape[..^1], axis.Count];
        var metadata = new ResultMetadata(new Coordinate("frequency", index => $"{axis[index]}"), "amplitude");
        ResultWriter? result = run.Output is null ? null : run.StartResult(shape, isComplex: false, metadata);

        List<ChannelSpectrum> channels = Analyze(run, signal, axis, transformer);
        foreach ((int row, ChannelSpectrum channel) in channels.Index())
        {
            result?.Write(new Tile(row, 1, 0, axis.Count), channel.Values, TileOrder.RowMajor);
        }

        if (run.Plot is not null)
        {
            SpectrumPlot.WriteAmplitudes(run.Plot.Stream, signal, axis, channels);
        }

        run.AddToReport(json => WriteReport(json, signal, channels));
        run.Finish($"{axis.Count} bins of {axis.BinWidth:G6} {axis.Time.FrequencyUnit}", transformer.Device);
        if (!signal.IsComplex && signal.Length > 8 && channels.Exists(channel => channel.Peaks is [{ Bin: 1 }, ..]))
        {
            run.Terminal.WriteMessage(
                "The strongest peak is as slow as the record is long. "
                + "If that is a drift, try --detrend linear or quadratic.");
        }

        if (run.Report is null)
        {
            WriteTables(run, axis, channels);
        }
    }

    private static void WriteReport(Utf8JsonWriter json, SignalArray signal, List<ChannelSpectrum> channels)
    {
        void WritePeaks(ChannelSpectrum channel) => json.WriteObjects("peaks", channel.Peaks, peak =>
        {
            json.WriteNumber("frequency", peak.Frequency);
            json.WriteNumber("amplitude", peak.Amplitude);
            json.WriteNumber("sineAmplitude", peak.SineAmplitude);
            json.WriteNumber("bin", peak.Bin);
        });
        if (channels is [ChannelSpectrum only])
        {
            WritePeaks(only);
            return;
        }

        json.WriteObjects("channels", channels.Index(), channel =>
        {
            json.WriteString("name", signal.Labels.Count > 0 ? signal.Labels[channel.Index].Name : null);
            WritePeaks(channel.Item);
        });
    }

    private void RequireMemory(CommandRun run, SignalArray signal, FrequencyAxis axis, Transformer transformer)
    {
        // Every channel's samples are held while one is analysed. Candidates for peaks take about 4 bytes a bin.
        double samples =
            NumericArray.CheckCount(SignalArray.CountValues(signal.Shape)) * (double)signal.NumbersPerValue;
        transformer.EstimateFft([signal.Length], !signal.IsComplex)
            .AddArray([signal.Length], signal.IsComplex)
            .AddArray([axis.Count], isComplex: true)
            .AddDoubles((signal.Rows + 1.0) * axis.Count)
            .AddDoubles(signal.Rows > 1 ? samples : 0)
            .AddDoubles(GetWindow(run) is null ? 0 : signal.Length)
            .Require(
                $"The spectrum of {signal.Length} samples",
                "Select a part with --from and --to, or use psd, which takes any length.");
    }

    private List<ChannelSpectrum> Analyze(
        CommandRun run, SignalArray signal, FrequencyAxis axis, Transformer transformer)
    {
        // The mean of an IQ recording is a carrier at the centre frequency.
        Trend defaultTrend = signal.IsComplex ? Trend.None : Trend.Constant;
        Trend trend = run.Get(_detrend) is null ? defaultTrend : run.GetEnum<Trend>(_detrend);
        var window = new WindowResponse(GetWindow(run), axis.TransformLength);
        NumericArray samples = signal.ToArray();
        List<ChannelSpectrum> channels = [];
        for (int row = 0; row < signal.Rows; row++)
        {
            NumericArray channel = signal.Rows > 1 ? samples.Row(row) : samples;
            var spectrum = new Spectrum(channel, axis, trend, window, transformer);
            Peak[] peaks = new PeakFinder(spectrum, window).Find(run.Get(_peaks) ?? DefaultPeaks);
            channels.Add(new ChannelSpectrum(Chart.NameOf(signal, row), spectrum.Amplitudes, peaks));
        }

        return channels;
    }

    private void WriteTables(CommandRun run, FrequencyAxis axis, List<ChannelSpectrum> channels)
    {
        TextWriter text = run.Terminal.Output;
        foreach ((int row, ChannelSpectrum channel) in channels.Index())
        {
            if (channels.Count > 1)
            {
                text.WriteLine($"{(row > 0 ? text.NewLine : "")}{channel.Name}:");
            }

            bool IsListed(Peak peak) => run.Get(_peaks) is not null
                || peak.SineAmplitude > MinRelativeAmplitude * channel.Peaks[0].SineAmplitude;
            new SpectrumText(axis, channel.Values, Array.FindAll(channel.Peaks, IsListed)).Write(text);
        }
    }
}
