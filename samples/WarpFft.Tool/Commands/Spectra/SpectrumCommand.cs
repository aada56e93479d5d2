using System.CommandLine;
using System.Text.Json.Nodes;
using WarpFft.Tool.Cli;
using WarpFft.Tool.Data;
using WarpFft.Tool.Formats;
using WarpFft.Tool.Plots;
using static WarpFft.Tool.Cli.OptionFactory;

namespace WarpFft.Tool.Commands;

internal sealed class SpectrumCommand : ComputeCommand
{
    private const int UsualPeaks = 10;

    /// <summary>Unless a count is asked for, the table leaves out peaks 100 dB below the first, such as the noise of 16 bits.</summary>
    private const double Faintest = 1e-5;

    private static readonly string[] s_trends = ["constant", "linear", "quadratic"];

    private readonly Option<string> _detrend = Choice("--detrend", "The trend that is removed first.", s_trends);
    private readonly Option<int?> _peaks = Positive<int>("--peaks", "N", $"The most peaks to list. [default: {UsualPeaks}]");

    public SpectrumCommand(Terminal terminal)
        : base("spectrum", "The amplitude spectrum of the whole record, mean removed, strongest peaks first.", "scope.csv --column CH1 --plot spectrum.svg", Extras.Plot, terminal) =>
        AddAll(_detrend, _peaks);

    protected override void Run(CommandRun job)
    {
        Transformer transformer = CreateTransformer(job, FftNorm.Backward);
        SignalArray signal = Read(job, ReadMode.OneSignal);
        TimeAxis rate = signal.Time ?? TimeAxis.PerSample;
        var spectrum = new Spectrum(signal.ToArray(), rate.Rate, Array.IndexOf(s_trends, job.Get(_detrend)), transformer);
        Peak[] peaks = spectrum.Peaks(job.Get(_peaks) ?? UsualPeaks);
        job.Describe(json => json["peaks"] = new JsonArray([.. peaks.Select(peak =>
            new JsonObject { ["frequency"] = peak.Frequency, ["amplitude"] = peak.Amplitude, ["sineAmplitude"] = peak.SineAmplitude, ["bin"] = peak.Bin })]));
        if (job.OutputPath is not null)
        {
            job.Deliver(new NumericArray([spectrum.Amplitudes.Length], spectrum.Amplitudes, IsComplex: false), new ResultMetadata(new Coordinate("frequency", bin => $"{spectrum.Frequencies[bin]}"), "amplitude"));
        }

        if (job.PlotPath is string path)
        {
            SpectrumPlot.Write(job.Create(path), signal, "Amplitude spectrum", "Amplitude", Chart.UnitOf(signal), spectrum.Frequencies, spectrum.Amplitudes, peaks);
        }

        job.Finish($"{spectrum.Amplitudes.Length} bins of {spectrum.BinWidth:G6} {rate.FrequencyUnit}", transformer.Device);
        if (peaks is [{ Bin: 1 or -1 }, ..] && signal.Length > 8)
        {
            job.Terminal.Say("The strongest peak is as slow as the record is long. If that is a drift, try --detrend linear or quadratic.");
        }

        if (!job.IsJson)
        {
            new SpectrumText(spectrum, Array.FindAll(peaks, peak => job.Get(_peaks) is not null || peak.Amplitude > Faintest * peaks[0].Amplitude), rate).Write(job.Terminal.Results);
        }
    }
}
