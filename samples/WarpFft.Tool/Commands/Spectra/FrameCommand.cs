using System.CommandLine;
using System.CommandLine.Parsing;
using System.Globalization;
using WarpFft.Tool.Cli;
using WarpFft.Tool.Data;
using WarpFft.Tool.Formats;
using static WarpFft.Tool.Cli.OptionFactory;

namespace WarpFft.Tool.Commands;

/// <summary><c>psd</c> and <c>spectrogram</c>.</summary>
internal sealed class FrameCommand : ComputeCommand
{
    private const int UsualSegment = 256;
    private const string Windows = "hann, hamming, blackman, blackmanharris, flattop, bartlett, rectangular, tukey:ALPHA, kaiser:BETA or gaussian:DEVIATION";

    private readonly Option<int?> _segment = Positive<int>("--segment", "N", "The samples in a frame. [default: 256]");
    private readonly Option<int?> _padding = Positive<int>("--nfft", "N", "Pad each frame with zeros to N samples.");
    private readonly Option<string> _scaling = Choice("--scaling", "Power per hertz, or the power of a tone.", "density", "spectrum");
    private readonly Option<string> _detrend = Choice("--detrend", "Whether each frame loses its mean.", "constant", "none");
    private readonly Option<string> _mode = Choice("--mode", "What each bin holds.", "power", "magnitude", "decibels");
    private readonly Option<Window?> _window = new("--window") { HelpName = "W", Arity = ArgumentArity.ExactlyOne, CustomParser = ParseWindow };
    private readonly Option<int?> _overlap = Count("--overlap", "samples", "");
    private readonly bool _isAverage;

    public FrameCommand(bool isAverage, Terminal terminal)
        : base(
            isAverage ? "psd" : "spectrogram",
            isAverage ? "Welch's power spectral density." : "The spectrum of each frame, as frames x bins.",
            isAverage ? "take.wav --segment 1024 -o psd.csv --plot psd.svg" : "radio.iq --raw cu8 --rate 2400000 --plot radio.svg",
            Extras.Plot,
            terminal)
    {
        _isAverage = isAverage;
        _overlap.Description = $"The samples that a frame shares with the next. [default: {(isAverage ? "half" : "an eighth")}]";
        _window.Description = $"One of {Windows}. [default: {(isAverage ? "hann" : "tukey:0.25")}]";
        AddAll(_segment, _overlap, _window, _scaling, _detrend, _padding);
        if (!isAverage)
        {
            Add(_mode);
        }
    }

    protected override void Run(CommandRun job)
    {
        SignalArray signal = ReadWatched(job, ReadMode.OneSignal);
        int segment = job.Get(_segment) ?? (int)Math.Min(UsualSegment, signal.Length);
        var options = new SpectralOptions
        {
            Segment = segment <= signal.Length ? segment : throw new InvalidDataException($"A segment of {segment} samples is longer than the signal's {signal.Length} samples."),
            Overlap = job.Get(_overlap) ?? (segment / (_isAverage ? 2 : 8)),
            TransformLength = job.Get(_padding),
            Window = job.Get(_window),
            Detrend = job.Get(_detrend) == "constant",
            Scaling = Enum.Parse<SpectralScaling>(job.Get(_scaling)!, ignoreCase: true),
            Mode = _isAverage ? default : Enum.Parse<SpectrogramMode>(job.Get(_mode)!, ignoreCase: true),
            SampleRate = signal.Time?.Rate ?? 1,
        };
        Action With<TSample, TReal, TComplex>(StreamingPlanner<TSample, TReal, TComplex> planner)
            where TSample : unmanaged
            where TReal : unmanaged
            where TComplex : unmanaged
        {
            var framer = new Framer<TSample, TReal, TComplex>(planner, signal, options, job);
            return _isAverage ? framer.Average : framer.EachFrame;
        }

        Action run = signal.IsComplex
            ? job.IsSingle ? With(StreamingPlan.ForComplexF) : With(StreamingPlan.ForComplex)
            : job.IsSingle ? With(StreamingPlan.ForSingle) : With(StreamingPlan.ForDouble);
        run();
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
