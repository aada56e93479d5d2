using System.CommandLine;
using WarpFft.Tool.Cli;
using WarpFft.Tool.Data;
using WarpFft.Tool.Formats;

namespace WarpFft.Tool.Commands;

/// <summary>The base of the commands that compare the images of two files.</summary>
internal abstract class ImagePairCommand : ComputeCommand
{
    private readonly Argument<string> _first;
    private readonly Argument<string> _second;

    protected ImagePairCommand(
        string name,
        string description,
        string example,
        Argument<string> first,
        Argument<string> second,
        Terminal terminal)
        : base(name, description, example, ExtraOutputs.Image, terminal)
    {
        _first = first;
        _second = second;
        Add(first);
        Add(second);
        InputOptions.AddTo(this, readsSignals: false);
    }

    /// <summary>Computes in one precision, and finishes the run.</summary>
    protected abstract void Run<T>(CommandRun run, ImagePlanner<T, T> planner, SignalArray first, SignalArray second)
        where T : unmanaged;

    protected sealed override void Run(CommandRun run)
    {
        SignalArray first = run.Open(run.Get(_first), InputOptions.ForFirstFile(run.Parsed, ReadMode.Matrix)).Select();
        SignalArray second =
            run.Open(run.Get(_second), InputOptions.ForSecondFile(run.Parsed, ReadMode.Matrix, first)).Select();
        if (run.IsSingle)
        {
            Run(run, ImagePlan.ForSingle, first, second);
        }
        else
        {
            Run(run, ImagePlan.ForDouble, first, second);
        }
    }
}
