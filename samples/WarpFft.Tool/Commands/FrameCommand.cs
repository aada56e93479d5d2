using System.CommandLine;
using System.CommandLine.Parsing;
using System.Globalization;
using WarpFft.Tool.Files;
using static WarpFft.Tool.Commands.Parsers;

namespace WarpFft.Tool.Commands;

/// <summary><c>psd</c> and <c>spectrogram</c>.</summary>
internal sealed class FrameCommand : SeriesCommand
{
    private const string Windows = "hann, hamming, blackman, blackmanharris, flattop, bartlett, rectangular, tukey:ALPHA, kaiser:BETA or gaussian:DEVIATION";

    private readonly Option<int?> _segment = Positive<int>("--segment", "N", "The samples in a frame. [default: 256]");
    private readonly Option<int?> _padding = Positive<int>("--nfft", "N", "Pad each frame with zeros to N samples.");
    private readonly Option<string> _scaling = Choice("--scaling", "Power per hertz, or the power of a tone.", "density", "spectrum");
    private readonly Option<string> _detrend = Choice("--detrend", "Whether each frame loses its mean.", "constant", "none");
    private readonly Option<string> _mode = Choice("--mode", "What each bin holds.", "power", "magnitude", "decibels");
    private readonly Option<Window?> _window = new("--window") { HelpName = "W", Arity = ArgumentArity.ExactlyOne, CustomParser = ParseWindow };
    private readonly Option<int?> _overlap = new("--overlap")
    {
        HelpName = "N",
        CustomParser = result => int.TryParse(result.Tokens[0].Value, NumberStyles.None, CultureInfo.InvariantCulture, out int samples)
            ? samples
            : Refuse<int?>(result, "a whole number of samples from 0 up"),
    };

    private readonly bool _isAverage;

    public FrameCommand(bool isAverage, Terminal terminal)
        : base(isAverage ? "psd" : "spectrogram", isAverage ? "Welch's power spectral density." : "The spectrum of each frame, as frames x bins.", terminal)
    {
        _isAverage = isAverage;
        _overlap.Description = $"The samples that a frame shares with the next. [default: {(isAverage ? "half" : "an eighth")}]";
        _window.Description = $"One of {Windows}. [default: {(isAverage ? "hann" : "tukey:0.25")}]";
        Array.ForEach<Option>([_segment, _overlap, _window, _scaling, _detrend, _padding], Add);
        if (!isAverage)
        {
            Add(_mode);
        }
    }

    protected override void Run(ParseResult parsed)
    {
        var options = new SpectralOptions
        {
            Segment = parsed.GetValue(_segment),
            Overlap = parsed.GetValue(_overlap),
            TransformLength = parsed.GetValue(_padding),
            Window = parsed.GetValue(_window),
            Detrend = parsed.GetValue(_detrend) == "constant",
            Scaling = Enum.Parse<SpectralScaling>(parsed.GetRequiredValue(_scaling), ignoreCase: true),
            Mode = _isAverage ? default : Enum.Parse<SpectrogramMode>(parsed.GetRequiredValue(_mode), ignoreCase: true),
        };
        SignalRunner runner = CreateRunner(parsed);
        Series series = ReadSeries(parsed);
        options.SampleRate = series.Rate ?? 1;
        (NumericArray result, double[] frequencies, double[] times) = runner.For(series.Signal.IsComplex).Frames(series.Signal, options, _isAverage);
        Deliver(parsed, result, new Columns("frequency", options.Mode.ToString().ToLowerInvariant(), frequencies) { Rows = ("time", times) });
        series.Report(Terminal, runner.Device);
    }

    private static Window? ParseWindow(ArgumentResult result)
    {
        string[] parts = result.Tokens[0].Value.ToLowerInvariant().Split(':');
        double? number = parts is [_, string text] && double.TryParse(text, NumberStyles.Float, CultureInfo.InvariantCulture, out double value) ? value : null;
        try
        {
            return (parts[0].Replace("-", "", StringComparison.Ordinal), parts.Length, number) switch
            {
                ("hann" or "hanning", 1, _) => Window.Hann,
                ("hamming", 1, _) => Window.Hamming,
                ("blackman", 1, _) => Window.Blackman,
                ("blackmanharris", 1, _) => Window.BlackmanHarris,
                ("flattop", 1, _) => Window.FlatTop,
                ("bartlett", 1, _) => Window.Bartlett,
                ("rectangular" or "boxcar", 1, _) => Window.Rectangular,
                ("tukey", 1, _) => Window.Tukey(),
                ("tukey", _, double alpha) => Window.Tukey(alpha),
                ("kaiser", _, double beta) => Window.Kaiser(beta),
                ("gaussian", _, double deviation) => Window.Gaussian(deviation),
                _ => Refuse<Window>(result, Windows),
            };
        }
        catch (Exception refusal) when (refusal is ArgumentException or WarpFftException)
        {
            result.AddError(refusal.Message);
            return null;
        }
    }
}
