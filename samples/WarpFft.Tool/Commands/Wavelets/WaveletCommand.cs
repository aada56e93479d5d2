using System.CommandLine;
using System.Globalization;
using System.Text.Json.Nodes;
using WarpFft.Tool.Cli;
using WarpFft.Tool.Data;
using WarpFft.Tool.Formats;
using WarpFft.Tool.Plots;
using static WarpFft.Tool.Cli.OptionFactory;

namespace WarpFft.Tool.Commands;

/// <summary>A command on the wavelet transform of each row or image.</summary>
internal abstract class WaveletCommand : ComputeCommand
{
    private readonly Option<string> _wavelet = new("--wavelet") { Description = "haar, dbN, symN, coifN, biorN.M or rbioN.M.", HelpName = "W", DefaultValueFactory = _ => "db4" };
    private readonly Option<string> _mode = Choice("--mode", "What lies past the edges, as in PyWavelets.", Array.ConvertAll(Enum.GetNames<WaveletMode>(), name => name.ToLowerInvariant()));
    private readonly Option<int?> _levels = Count("--levels", "levels", "The count of levels. [default: the most that the length allows]");
    private readonly Option<string> _dims = Choice("--dims", "Transform rows, or images.", "1", "2");

    protected WaveletCommand(string name, string description, string example, Extras extras, Terminal terminal)
        : base(name, description, example, extras | Extras.Plot, terminal) => AddAll(_wavelet, _mode, _levels, _dims);

    /// <summary>The result, and the sequences to plot.</summary>
    protected abstract (NumericArray Result, ResultMetadata Columns, List<(string, ArraySegment<double>)> Panels) Apply<T>(CommandRun job, WaveletPlan<T> plan, SignalArray signals, NumericArray input)
        where T : unmanaged;

    protected sealed override void Run(CommandRun job)
    {
        (Wavelet wavelet, bool isImage) = (job.Get(_wavelet)!, job.Get(_dims) == "2");
        SignalArray signals = ReadWatched(job, isImage ? ReadMode.Matrix : ReadMode.Signals);
        if (signals.IsComplex || (isImage && (signals.Shape.Length < 2 || job.PlotPath is not null)))
        {
            throw new InvalidDataException(signals.IsComplex ? "A wavelet transform needs real samples."
                : signals.Shape.Length < 2 ? $"--dims 2 needs as many dimensions, but the input is {signals.Description}." : "--plot draws signals, not images.");
        }

        NumericArray input = signals.ToArray();
        var options = new WaveletOptions { Device = job.Device, ExpectedCalls = 1, Levels = job.Get(_levels), Mode = Enum.Parse<WaveletMode>(job.Get(_mode)!, ignoreCase: true) };
        void With<T>(WaveletPlan<T> plan)
            where T : unmanaged
        {
            using (plan)
            {
                int levels = plan.Layout.Levels;
                if (levels == 0 && options.Levels is null)
                {
                    job.Warn($"It is too short for a level of {wavelet}, so it is unchanged. Give a shorter --wavelet, or --levels.");
                }

                (NumericArray result, ResultMetadata columns, List<(string, ArraySegment<double>)> panels) = Apply(job, plan, signals, input);
                job.Deliver(result, columns);
                job.Describe(json => (json["wavelet"], json["mode"], json["levels"]) = (wavelet.Name, job.Get(_mode), levels));
                string method = $"{levels} {(levels == 1 ? "level" : "levels")} of {wavelet}";
                if (job.PlotPath is string path)
                {
                    WaveletPlot.Write(job.Create(path), signals, method, panels);
                }

                job.Finish($"{result.Description}, by {method}", plan.Device);
            }
        }

        if (job.IsSingle)
        {
            With(isImage ? WaveletPlan.ForSingle(input.Shape[^2], input.RowLength, wavelet, options) : WaveletPlan.ForSingle(input.RowLength, wavelet, options));
        }
        else
        {
            With(isImage ? WaveletPlan.ForDouble(input.Shape[^2], input.RowLength, wavelet, options) : WaveletPlan.ForDouble(input.RowLength, wavelet, options));
        }
    }
}

internal sealed class DwtCommand(Terminal terminal)
    : WaveletCommand("dwt", "The wavelet coefficients of each row or channel, end to end in wavedec's order.", "scope.csv --wavelet sym5 --levels 4 --plot levels.svg", Extras.None, terminal)
{
    protected override (NumericArray, ResultMetadata, List<(string, ArraySegment<double>)>) Apply<T>(CommandRun job, WaveletPlan<T> plan, SignalArray signals, NumericArray input)
    {
        WaveletLayout layout = plan.Layout;
        int count = NumericArray.CheckCount((double)input.Count / layout.Rows / layout.Columns * layout.CoefficientCount);
        var output = new PlanBuffer<T>(new double[count]);
        plan.Forward(new PlanBuffer<T>(input.Numbers).Load(), output.Room);

        string letters = layout.IsImage ? "HVD" : "D";
        List<(string Name, WaveletBand Place)> bands = [($"cA{layout.Levels}", layout.Approximation)];
        bands.AddRange(Enumerable.Range(1, layout.Levels).Reverse().SelectMany(level => letters.Select((letter, way) => ($"c{letter}{level}", layout.GetDetail(level, (WaveletOrientation)way)))));
        job.Terminal.Say($"Bands: {string.Join(", ", bands.Select(band => $"{band.Name} {(layout.IsImage ? $"{band.Place.Rows} x " : "")}{band.Place.Columns}"))}");
        job.Describe(json => json["bands"] = new JsonArray([.. bands.Select(band =>
            new JsonObject { ["name"] = band.Name, ["start"] = band.Place.Start, ["rows"] = band.Place.Rows, ["columns"] = band.Place.Columns })]));
        string Position(long index) => bands.FindLast(band => band.Place.Start <= index) is var (name, place) ? $"{name},{index - place.Start}" : "";
        var result = new NumericArray([.. input.Shape[..^(layout.IsImage ? 2 : 1)], (int)layout.CoefficientCount], output.Unload(), IsComplex: false);
        return (result, new ResultMetadata(new Coordinate("band,index", Position)), bands.ConvertAll(band => (band.Name, new ArraySegment<double>(result.Numbers, (int)band.Place.Start, (int)band.Place.Length))));
    }
}

internal sealed class DenoiseCommand : WaveletCommand
{
    private readonly Option<bool> _hard = new("--hard") { Description = "Keep what reaches the threshold as it is, and do not shrink it." };
    private readonly Option<Func<ThresholdMode, Thresholding>?> _threshold = new("--threshold")
    {
        Description = "BayesShrink, VisuShrink, or the threshold itself. [default: bayes]",
        HelpName = "bayes|universal|T",
        Arity = ArgumentArity.ExactlyOne,
        CustomParser = result => result.Tokens[0].Value.ToLowerInvariant() switch
        {
            "bayes" => Thresholding.Bayes,
            "universal" => Thresholding.Universal,
            var text when double.TryParse(text, NumberStyles.Float, CultureInfo.InvariantCulture, out double size) && size >= 0 => mode => Thresholding.Fixed(size, mode),
            _ => Refuse<Func<ThresholdMode, Thresholding>>(result, "bayes, universal or a number from 0 up"),
        },
    };

    public DenoiseCommand(Terminal terminal)
        : base("denoise", "Remove noise by thresholding wavelet coefficients.", "take.wav --wavelet sym8 -o clean.wav", Extras.Wav, terminal) => AddAll(_threshold, _hard);

    protected override (NumericArray, ResultMetadata, List<(string, ArraySegment<double>)>) Apply<T>(CommandRun job, WaveletPlan<T> plan, SignalArray signals, NumericArray input)
    {
        var output = new PlanBuffer<T>(new double[input.Count]);
        plan.Denoise(new PlanBuffer<T>(input.Numbers).Load(), output.Room, (job.Get(_threshold) ?? Thresholding.Bayes)(job.Get(_hard) ? ThresholdMode.Hard : ThresholdMode.Soft));
        NumericArray result = input with { Numbers = output.Unload() };
        return (result, ResultMetadata.ForSignal(signals), [("Input", new(input.Numbers, 0, input.RowLength)), ("Denoised", new(result.Numbers, 0, input.RowLength))]);
    }
}
