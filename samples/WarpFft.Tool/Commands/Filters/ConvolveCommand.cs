using System.CommandLine;
using WarpFft.Tool.Cli;
using WarpFft.Tool.Data;
using WarpFft.Tool.Formats;
using static WarpFft.Tool.Cli.OptionFactory;

namespace WarpFft.Tool.Commands;

internal sealed class ConvolveCommand : ComputeCommand
{
    private readonly Argument<string> _filter = FileArgument("FILTER", "The filter: one row for every row or channel, a 2-D array for an image, or a WAV with a channel for each.");
    private readonly Option<string> _mode = Choice("--mode", "The part that is kept, as in SciPy.", "full", "same", "valid", "circular");
    private readonly Option<bool> _correlate = new("--correlate") { Description = "Reverse and conjugate the filter." };

    public ConvolveCommand(Terminal terminal)
        : base("convolve", "Convolve signals or images with a filter.", "take.wav taps.csv --mode same -o filtered.wav", Extras.Wav, terminal)
    {
        Add(_filter);
        AddAll(_mode, _correlate);
    }

    protected override void Run(CommandRun job)
    {
        SignalArray input = ReadWatched(job, ReadMode.Signals), filter = job.Read(job.Get(_filter), CommonOptions(job, ReadMode.SignalsOrMatrix, input));
        if (input.Time is TimeAxis rate && filter.Time is TimeAxis other && Math.Abs((rate.Rate / other.Rate) - 1) > 1e-6)
        {
            job.Warn($"The signal is at {rate} and the filter at {other}. Neither is resampled.");
        }

        bool isImage = filter switch
        {
            { Rows: 1 } => false,
            { HasChannels: true } when input.Rows == 1 || input.Rows == filter.Rows => false,
            { HasChannels: false, Shape.Length: 2 } when input is { HasChannels: false, Shape.Length: >= 2 } => true,
            _ => throw new InvalidDataException(
                $"A filter of {filter.Description} does not fit an input of {input.Description}. It must be one row, a 2-D array for an image, or a WAV with a channel for each."),
        };
        bool isComplex = input.IsComplex || filter.IsComplex;
        var work = new Convolution(
            isComplex ? input.ToComplex() : input, (isComplex ? filter.ToComplex() : filter).ToArray(), isImage, Enum.Parse<ConvolutionMode>(job.Get(_mode)!, ignoreCase: true), job.Get(_correlate));
        (long[], Device) With<TSample, TReal, TComplex>(SignalPlanner<TSample, TReal, TComplex> planner)
            where TSample : unmanaged
            where TReal : unmanaged
            where TComplex : unmanaged => new Convolver<TSample, TReal, TComplex>(planner, work, job).Run();

        (long[] shape, Device device) = isComplex
            ? job.IsSingle ? With(SignalPlan.ForComplexF) : With(SignalPlan.ForComplex)
            : job.IsSingle ? With(SignalPlan.ForSingle) : With(SignalPlan.ForDouble);
        job.Finish(SignalArray.Describe(shape, isComplex), device);
    }
}
