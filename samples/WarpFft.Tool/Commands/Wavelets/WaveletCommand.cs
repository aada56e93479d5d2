using System.CommandLine;
using WarpFft.Tool.Cli;
using WarpFft.Tool.Data;
using WarpFft.Tool.Plots;
using static WarpFft.Tool.Cli.OptionFactory;

namespace WarpFft.Tool.Commands;

/// <summary>The base of the commands that take the wavelet transform of each signal or image.</summary>
internal abstract class WaveletCommand : SignalCommand
{
    private readonly Option<string> _wavelet = new("--wavelet")
    {
        Description = "haar, dbN, symN, coifN, biorN.M or rbioN.M.",
        HelpName = "W",
        DefaultValueFactory = _ => "db4",
    };

    private readonly Option<string> _mode = Choice(
        "--mode",
        "How the signal is extended past its edges, as in PyWavelets.",
        Array.ConvertAll(Enum.GetNames<WaveletMode>(), name => name.ToLowerInvariant()));

    private readonly Option<int?> _levels =
        Count("--levels", "levels", "The number of levels. [default: the most that the length allows]");

    private readonly Option<string> _dimensions = Choice("--dims", "Transform signals, or images.", "1", "2");

    protected WaveletCommand(string name, string description, string example, ExtraOutputs outputs, Terminal terminal)
        : base(name, description, example, outputs | ExtraOutputs.Plot, terminal) =>
        AddOptions(_wavelet, _mode, _levels, _dimensions);

    /// <summary>Computes and writes the result, and returns the panels of its plot.</summary>
    protected abstract List<WaveletPanel> Apply<T>(CommandRun run, WaveletPlan<T> plan, SignalArray input)
        where T : unmanaged;

    /// <summary>The number of levels that <see cref="Apply"/> takes when <c>--levels</c> is not given.</summary>
    protected virtual int GetDefaultLevels(WaveletLayout layout, Wavelet wavelet) => layout.Levels;

    /// <summary>Refuses an input and a result that the machine cannot hold.</summary>
    protected static void RequireMemory(
        CommandRun run, WaveletLayout layout, SignalArray input, long[] resultShape, double scratchPerSample)
    {
        double itemSamples = (double)layout.Rows * layout.Columns;
        new MemoryEstimate(run)
            .AddArray(input.Shape, isComplex: false)
            .AddArray(resultShape, isComplex: false)
            .AddScratch(scratchPerSample * itemSamples, SignalArray.CountValues(input.Shape) / itemSamples)
            .Require($"The wavelet transform of {input.Description}", "Use a shorter input, or --precision single.");
    }

    protected sealed override void Run(CommandRun run)
    {
        var wavelet = Wavelet.FromName(run.Get(_wavelet)!);
        bool isImage = run.Get(_dimensions) == "2";
        if (isImage && run.Plot is not null)
        {
            throw new InvalidDataException("--plot draws signals, not images.");
        }

        SignalArray input = ReadSignals(run, isImage ? 2 : 1);
        if (input.IsComplex)
        {
            throw new InvalidDataException("A wavelet transform needs real samples.");
        }

        NumericArray.CheckCount(SignalArray.CountValues(input.Shape));
        int rows = isImage ? (int)input.Shape[^2] : 1;
        int length = (int)input.Length;
        var options = new WaveletOptions
        {
            Device = run.Device,
            ExpectedCalls = 1,
            Levels = run.Get(_levels),
            Mode = run.GetEnum<WaveletMode>(_mode),
        };
        Action execute = (run.IsSingle, isImage) switch
        {
            (false, false) => () => Execute(run, WaveletPlan.ForDouble(length, wavelet, options), wavelet, input),
            (false, true) => () => Execute(run, WaveletPlan.ForDouble(rows, length, wavelet, options), wavelet, input),
            (true, false) => () => Execute(run, WaveletPlan.ForSingle(length, wavelet, options), wavelet, input),
            (true, true) => () => Execute(run, WaveletPlan.ForSingle(rows, length, wavelet, options), wavelet, input),
        };
        execute();
    }

    /// <summary>Runs a plan once, finishes the run, and disposes of the plan.</summary>
    private void Execute<T>(CommandRun run, WaveletPlan<T> plan, Wavelet wavelet, SignalArray input)
        where T : unmanaged
    {
        using (plan)
        {
            int levels = run.Get(_levels) ?? GetDefaultLevels(plan.Layout, wavelet);
            if (levels == 0 && run.Get(_levels) is null)
            {
                run.Warn(
                    $"The input is too short for a level of {wavelet}, so it is unchanged. "
                    + "Give a shorter --wavelet, or --levels.");
            }

            List<WaveletPanel> panels = Apply(run, plan, input);
            string method = $"{levels} {(levels == 1 ? "level" : "levels")} of {wavelet}";
            if (run.Plot is not null)
            {
                WaveletPlot.Write(run.Plot.Stream, input, method, panels);
            }

            run.AddToReport(json =>
            {
                json.WriteString("wavelet", wavelet.Name);
                json.WriteString("mode", run.Get(_mode));
                json.WriteNumber("levels", levels);
            });
            run.Finish($"{run.ResultDescription}, by {method}", plan.Device);
        }
    }
}
