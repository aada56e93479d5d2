using System.CommandLine;
using WarpFft.Tool.Cli;
using WarpFft.Tool.Data;
using static WarpFft.Tool.Cli.OptionFactory;

namespace WarpFft.Tool.Commands;

/// <summary>The base of the commands that transform a whole array in memory.</summary>
internal abstract class TransformCommand : SignalCommand
{
    private readonly Option<string> _norm =
        Choice("--norm", "Which direction is scaled by 1/N, as in SciPy.", "backward", "ortho", "forward");

    private readonly Option<int?> _dimensions =
        Positive<int>("--dims", "K", "Transform K axes: the last K, or those that end at --axis. [default: 1]");

    protected TransformCommand(string name, string description, string example, ExtraOutputs outputs, Terminal terminal)
        : base(name, description, example, outputs, terminal) => AddOptions(_norm, _dimensions);

    /// <summary>The heading of a CSV's column of positions.</summary>
    protected abstract string PositionName { get; }

    /// <summary>The number of axes that the command adds to its input before it transforms it.</summary>
    protected virtual int AddedAxes(CommandRun run) => 0;

    /// <summary>Describes the work for an input, without reading its values.</summary>
    protected abstract Transform Prepare(CommandRun run, SignalArray input, Transformer transformer);

    protected sealed override void Run(CommandRun run)
    {
        int dimensions = run.Get(_dimensions) ?? 1;
        var transformer = new Transformer(run, run.GetEnum<FftNorm>(_norm), dimensions);
        SignalArray input = ReadSignals(run, Math.Max(1, dimensions - AddedAxes(run)));
        Transform transform = Prepare(run, input, transformer);
        transform.Memory
            .AddArray(transform.Shape, transform.IsComplex)
            .Require($"Transforming {input.Description}", "Use a shorter input, or --precision single.");

        var metadata = new ResultMetadata(new Coordinate(PositionName))
        {
            InputTime = input.Time,
            ChannelMask = input.ChannelMask,
        };
        run.StartResult(transform.Shape, transform.IsComplex, metadata, input.AxisMove).Write(transform.Compute());
        run.Finish(transformer.Device);
    }

    /// <summary>A transform that is ready to run.</summary>
    /// <param name="Shape">The shape of the result.</param>
    /// <param name="IsComplex">Whether the result is complex.</param>
    /// <param name="Memory">The memory for the input and the plan.</param>
    /// <param name="Compute">Reads the input and returns the result's numbers.</param>
    protected sealed record Transform(long[] Shape, bool IsComplex, MemoryEstimate Memory, Func<double[]> Compute);
}
