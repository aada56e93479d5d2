using System.CommandLine;
using WarpFft.Tool.Cli;
using WarpFft.Tool.Data;
using WarpFft.Tool.Formats;
using static WarpFft.Tool.Cli.OptionFactory;

namespace WarpFft.Tool.Commands;

internal sealed class DeconvolveCommand : SignalCommand
{
    private const int DefaultIterations = 50;

    private readonly Argument<string> _psf =
        FileArgument("PSF", "The point spread function. Its 1 to 3 axes are the last of the input.");

    private readonly Option<int?> _iterations =
        Positive<int>("--iterations", "N", $"The number of iterations. [default: {DefaultIterations}]");

    public DeconvolveCommand(Terminal terminal)
        : base(
            "deconvolve",
            "Undo a known blur of signals, images or volumes, by the Richardson-Lucy iteration.",
            "cells.tif psf.tif --iterations 30 -o sharp.tif",
            ExtraOutputs.Image,
            terminal)
    {
        Add(_psf);
        Add(_iterations);
    }

    protected override void Run(CommandRun run)
    {
        OpenedInput inputFile = OpenSignals(run, ReadMode.SignalsOrMatrix);
        ReadOptions psfOptions = InputOptions.ForSecondFile(run.Parsed, ReadMode.SignalsOrMatrix, inputFile.Array);
        OpenedInput psfFile = run.Open(run.Get(_psf), psfOptions);
        int rank = psfFile.Array.Rows == 1 ? 1 : psfFile.Array.Shape.Length;
        SignalArray input = SelectSignals(run, inputFile, dimensions: rank <= inputFile.Array.Shape.Length ? rank : 1);
        SignalArray psf = psfFile.Select();
        if (rank > 1 && (psf.HasChannels || input.HasChannels))
        {
            throw new InvalidDataException(
                $"The channels of a recording or a table take one row as their point spread function, but it is "
                + $"{psf.Description}.");
        }

        psf = rank == 1 ? psf.Row(0) : psf;
        var images = new ImageBatch(run, input, psf, "point spread function");
        run.Finish(
            run.IsSingle
                ? Deconvolve(run, ImagePlan.ForSingle, images, psf)
                : Deconvolve(run, ImagePlan.ForDouble, images, psf));
    }

    private Device Deconvolve<T>(CommandRun run, ImagePlanner<T, T> planner, ImageBatch images, SignalArray psf)
        where T : unmanaged
    {
        using ImagePlan<T, T> plan = planner.RichardsonLucy(
            images.Shape,
            ImageBatch.ReadWhole<T>(psf),
            images.PatternShape,
            run.Get(_iterations) ?? DefaultIterations,
            images.CreateOptions<ExecutionOptions>());
        Action<int, T[]> write = images.StartResult<T>(plan.OutputDimensions);
        var sharp = new T[plan.OutputLength];
        images.ForEach<T>((index, pixels) =>
        {
            var progress = new DirectProgress(fraction => run.ShowProgress((index + fraction) / images.Count));
            plan.RunAsync(pixels, sharp, progress).GetAwaiter().GetResult();
            write(index, sharp);
        });
        return plan.Device;
    }

    /// <summary>Unlike <see cref="Progress{T}"/>, this never reports after the call has ended.</summary>
    private sealed class DirectProgress(Action<double> show) : IProgress<double>
    {
        public void Report(double value) => show(value);
    }
}
