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
        "One row for all rows or channels, a 2-D array for an image, or a recording with a channel for each.");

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
            ExtraOutputs.Wav,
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
        bool canBeImage = inputFile.Array.Shape.Length > 1 && inputFile.Options.Column is null;
        SignalArray input = SelectSignals(run, inputFile, dimensions: isImageFilter && canBeImage ? 2 : 1);
        SignalArray filter = filterFile.Select();
        RequireMatchingShapes(input, filter, isImageFilter);
        RequireMatchingRates(input, filter);

        bool isComplex = input.IsComplex || filter.IsComplex;
        filter = run.Guard.Watch(filter, warning => run.Warn($"In the filter: {warning}"));
        var convolution = new Convolution(
            isComplex ? input.ToComplex() : input,
            isComplex ? filter.ToComplex() : filter,
            isImageFilter,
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
            ? filter.Shape.Length == 2 && input is { HasChannels: false, Shape.Length: >= 2 }
            : filter.Rows == 1 || input.Rows == 1 || input.Rows == filter.Rows;
        if (!fits)
        {
            throw new InvalidDataException(
                $"A filter of {filter.Description} does not fit an input of {input.Description}. "
                + "It must be one row, a 2-D array for an image, or a recording with a channel for each.");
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
