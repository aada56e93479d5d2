using System.CommandLine;
using WarpFft.Tool.Cli;
using WarpFft.Tool.Data;
using static WarpFft.Tool.Cli.OptionFactory;

namespace WarpFft.Tool.Commands;

internal sealed class ResampleCommand : SignalCommand
{
    private readonly Option<double?> _newRate = Positive<double>("--to", "HZ", "The new sample rate.");

    public ResampleCommand(Terminal terminal)
        : base(
            "resample",
            "Change the sample rate of signals.",
            "take.wav --to 16000 -o take-16k.wav",
            ExtraOutputs.Wav,
            terminal)
    {
        _newRate.Required = true;
        Add(_newRate);
    }

    protected override void Run(CommandRun run)
    {
        SignalArray input = ReadSignals(run, dimensions: 1);
        TimeAxis time = input.Time ?? throw new InvalidDataException("The signal has no rate to change. Give --rate.");
        var change = new RateChange(input, time, run.Get(_newRate)!.Value);
        ReportStart(run, time);
        run.AddToReport(json => json.WriteNumber("outputRate", change.Time.Rate));
        Action resample = (input.IsComplex, run.IsSingle) switch
        {
            (false, false) => () => Resample(run, StreamingPlan.ForDouble, input, change),
            (false, true) => () => Resample(run, StreamingPlan.ForSingle, input, change),
            (true, false) => () => Resample(run, StreamingPlan.ForComplex, input, change),
            (true, true) => () => Resample(run, StreamingPlan.ForComplexF, input, change),
        };
        resample();
    }

    private static void Resample<TSample, TReal, TComplex>(
        CommandRun run, StreamingPlanner<TSample, TReal, TComplex> planner, SignalArray input, RateChange change)
        where TSample : unmanaged
        where TReal : unmanaged
        where TComplex : unmanaged
    {
        using StreamingResampler<TSample> stream = change.CreateStream(run, planner);
        ResultWriter result = run.StartResult(
            [.. input.Shape[..^1], change.Length],
            input.IsComplex,
            ResultMetadata.ForSignal(input) with { Time = change.Time },
            input.AxisMove);
        long start = 0;
        change.Run(run, stream, (samples, length) =>
        {
            if (length > 0)
            {
                var tile = new Tile(0, (int)input.Rows, start, length);
                int count = tile.Rows * length * input.NumbersPerValue;
                result.Write(tile, samples.ToNumbers().AsSpan(0, count), TileOrder.AllRows);
                start += length;
            }
        });
        run.Finish($"{run.ResultDescription} at {change.Time}", stream.Device);
    }
}
