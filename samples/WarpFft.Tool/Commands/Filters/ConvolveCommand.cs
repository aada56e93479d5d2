using System.CommandLine;
using WarpFft.Tool.Cli;
using WarpFft.Tool.Data;
using WarpFft.Tool.Formats;
using static WarpFft.Tool.Cli.OptionFactory;

namespace WarpFft.Tool.Commands;

internal sealed class ConvolveCommand : SignalCommand
{
    private readonly Argument<string> _filter = FileArgument(
        "FILTER",
        "One row for all rows or channels, an array with the axes of an image or a volume, "
        + "or a recording with a channel for each.");

    private readonly Option<string> _mode =
        Choice("--mode", "The part that is kept, as in SciPy.", "full", "same", "valid", "circular");

    private readonly Option<bool> _correlate = new("--correlate")
    {
        Description = "Reverse and conjugate the filter. Each value is labelled by where the pattern starts.",
    };

    public ConvolveCommand(Terminal terminal)
        : base(
            "convolve",
            "Convolve signals or images with a filter.",
            "take.wav taps.csv --mode same -o filtered.wav",
            ExtraOutputs.Wav | ExtraOutputs.Image,
            terminal)
    {
        Add(_filter);
        AddOptions(_mode, _correlate);
    }

    protected override void Run(CommandRun run)
    {
        OpenedInput inputFile = OpenSignals(run, ReadMode.Signals);
        ReadOptions filterOptions = InputOptions.ForSecondFile(run.Parsed, ReadMode.SignalsOrMatrix, inputFile.Array);
        OpenedInput filterFile = run.Open(run.Get(_filter), filterOptions);

        // The filter's shape decides whether the input holds signals or images.
        bool isImageFilter = filterFile.Array is { Rows: > 1, HasChannels: false };
        int rank = isImageFilter ? filterFile.Array.Shape.Length : 1;
        bool canBeImage = inputFile.Array.Shape.Length >= rank && inputFile.Options.Column is null;
        SignalArray input = SelectSignals(run, inputFile, dimensions: canBeImage ? rank : 1);
        SignalArray filter = filterFile.Select();
        RequireMatchingShapes(input, filter, isImageFilter);
        RequireMatchingRates(input, filter);

        bool isComplex = input.IsComplex || filter.IsComplex;
        filter = run.Guard.Watch(filter, warning => run.Warn($"In the filter: {warning}"));
        var convolution = new Convolution(
            isComplex ? input.ToComplex() : input,
            isComplex ? filter.ToComplex() : filter,
            rank,
            run.GetEnum<ConvolutionMode>(_mode),
            run.Get(_correlate));
        if (!isImageFilter)
        {
            ReportStart(run, (input.Time ?? TimeAxis.PerSample).StartingAt(convolution.FirstPosition));
        }

        run.Finish((isComplex, run.IsSingle) switch
        {
            (false, false) => Convolve(SignalPlan.ForDouble),
            (false, true) => Convolve(SignalPlan.ForSingle),
            (true, false) => Convolve(SignalPlan.ForComplex),
            (true, true) => Convolve(SignalPlan.ForComplexF),
        });

        Device Convolve<TSample, TReal, TComplex>(SignalPlanner<TSample, TReal, TComplex> planner)
            where TSample : unmanaged
            where TReal : unmanaged
            where TComplex : unmanaged => new Convolver<TSample, TReal, TComplex>(planner, convolution, run).Run();
    }

    private static void RequireMatchingShapes(SignalArray input, SignalArray filter, bool isImageFilter)
    {
        bool fits = isImageFilter
            ? !input.HasChannels && input.Shape.Length >= filter.Shape.Length
            : filter.Rows == 1 || input.Rows == 1 || input.Rows == filter.Rows;
        if (!fits)
        {
            throw new InvalidDataException(
                $"A filter of {filter.Description} does not fit an input of {input.Description}. "
                + "It must be one row, an array with no more axes than an image or a volume, or a recording with a "
                + "channel for each.");
        }
    }

    private static void RequireMatchingRates(SignalArray input, SignalArray filter)
    {
        if (input.Time is not TimeAxis signalTime || filter.Time is not TimeAxis filterTime)
        {
            return;
        }

        // A rate measured from a table's rounded times is inexact. That is harmless while no tap moves noticeably.
        const double MaxRelativeError = 1e-3;
        const double MaxDriftInSamples = 0.25;
        const double Rounding = 1e-6;
        double tolerance = Math.Clamp(MaxDriftInSamples / filter.Length, Rounding, MaxRelativeError);
        bool isMeasured = input.IsTable || filter.IsTable;
        double error = Math.Abs((signalTime.Rate / filterTime.Rate) - 1);
        if (signalTime.Unit != filterTime.Unit || error > (isMeasured ? tolerance : Rounding))
        {
            throw new InvalidDataException(
                $"The signal is at {signalTime} and the filter at {filterTime}, so the filter would act on the wrong "
                + "frequencies. Resample one of them or, if the signal's rate is wrong, give --rate.");
        }
    }
}
