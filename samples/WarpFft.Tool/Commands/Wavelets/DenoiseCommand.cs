using System.CommandLine;
using System.CommandLine.Parsing;
using WarpFft.Tool.Cli;
using WarpFft.Tool.Data;
using WarpFft.Tool.Plots;
using static WarpFft.Tool.Cli.OptionFactory;

namespace WarpFft.Tool.Commands;

internal sealed class DenoiseCommand : WaveletCommand
{
    private readonly Option<bool> _hard = new("--hard")
    {
        Description = "Keep the coefficients that reach the threshold unchanged, instead of shrinking them.",
    };

    private readonly Option<Func<ThresholdMode, Thresholding>?> _threshold = new("--threshold")
    {
        Description = "BayesShrink, VisuShrink, or the threshold itself. [default: bayes]",
        HelpName = "bayes|universal|T",
        Arity = ArgumentArity.ExactlyOne,
        CustomParser = ParseThreshold,
    };

    public DenoiseCommand(Terminal terminal)
        : base(
            "denoise",
            "Remove noise by thresholding wavelet coefficients.",
            "take.wav --wavelet sym8 -o clean.wav",
            ExtraOutputs.Wav,
            terminal) => AddOptions(_threshold, _hard);

    protected override List<WaveletPanel> Apply<T>(CommandRun run, WaveletPlan<T> plan, SignalArray input)
    {
        RequireMemory(run, plan.Layout, input, input.Shape, scratchPerSample: 2);
        ResultWriter result =
            run.StartResult(input.Shape, isComplex: false, ResultMetadata.ForSignal(input), input.AxisMove);
        ThresholdMode mode = run.Get(_hard) ? ThresholdMode.Hard : ThresholdMode.Soft;
        Thresholding thresholding = (run.Get(_threshold) ?? Thresholding.Bayes)(mode);
        var samples = new PlanBuffer<T>(input.ToArray().Numbers);
        var output = new PlanBuffer<T>(new double[samples.Numbers.Length]);
        plan.Denoise(samples.ToElements(), output.Elements, thresholding);
        result.Write(output.ToNumbers());
        return
        [
            new WaveletPanel("Input", new(samples.Numbers, 0, (int)input.Length)),
            new WaveletPanel("Denoised", new(output.Numbers, 0, (int)input.Length)),
        ];
    }

    /// <summary>Denoising takes at least one level, and treats an image of one row or column as a signal.</summary>
    protected override int GetDefaultLevels(WaveletLayout layout, Wavelet wavelet)
    {
        int samples = layout.Rows * layout.Columns;
        if (layout.Rows > 1 && layout.Columns > 1)
        {
            return Math.Max(layout.Levels, 1);
        }

        return samples == 1 ? 0 : Math.Max(int.Log2(samples / (wavelet.FilterLength - 1)), 1);
    }

    private static Func<ThresholdMode, Thresholding>? ParseThreshold(ArgumentResult result) =>
        result.Tokens[0].Value.ToLowerInvariant() switch
        {
            "bayes" => Thresholding.Bayes,
            "universal" => Thresholding.Universal,
            var text when ParseNumber<double>(text) is double value and >= 0 => mode => Thresholding.Fixed(value, mode),
            _ => Refuse<Func<ThresholdMode, Thresholding>>(result, "bayes, universal or a number from 0 up"),
        };
}
