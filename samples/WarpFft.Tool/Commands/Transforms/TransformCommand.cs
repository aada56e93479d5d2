using System.CommandLine;
using System.Globalization;
using WarpFft.Tool.Cli;
using WarpFft.Tool.Data;
using WarpFft.Tool.Formats;
using static WarpFft.Tool.Cli.OptionFactory;

namespace WarpFft.Tool.Commands;

/// <summary>A transform whose result goes to a file or else to standard output as CSV.</summary>
internal abstract class TransformCommand : ComputeCommand
{
    private readonly Option<string> _norm = Choice("--norm", "Which direction is scaled by 1/N, as in SciPy.", "backward", "ortho", "forward");
    private readonly Option<int?> _dims = Positive<int>("--dims", "K", "Transform the last K axes. [default: 1]");
    private readonly string _position;

    protected TransformCommand(string name, string description, string example, string position, Extras extras, Terminal terminal)
        : base(name, description, example, extras, terminal)
    {
        _position = position;
        AddAll(_norm, _dims);
    }

    protected int Dims(CommandRun job) => job.Get(_dims) ?? 1;

    protected abstract NumericArray Transform(CommandRun job, NumericArray input, Transformer transformer);

    protected sealed override void Run(CommandRun job)
    {
        Transformer transformer = CreateTransformer(job, Enum.Parse<FftNorm>(job.Get(_norm)!, ignoreCase: true));
        SignalArray input = ReadWatched(job, Dims(job) > 1 ? ReadMode.Matrix : ReadMode.Signals);
        NumericArray result = Transform(job, input.ToArray(), transformer);
        job.Deliver(result, new ResultMetadata(new Coordinate(_position)) { InputTime = input.Time });
        job.Finish(result.Description, transformer.Device);
    }
}

internal sealed class FftCommand : TransformCommand
{
    private readonly Option<int?> _frame =
        Positive<int>("--frame", "N", "First cut the last axis into frames of N samples, filling the last frame up with zeros.");

    public FftCommand(Terminal terminal)
        : base("fft", "Transform the last axis, or each channel. Real input gives the half spectrum.", "take.wav --frame 1024 -o bins.npy", "bin", Extras.None, terminal)
    {
        Add(_frame);
    }

    protected override NumericArray Transform(CommandRun job, NumericArray input, Transformer transformer) =>
        transformer.Forward(job.Get(_frame) is int length ? input.ToFrames(length) : input, Dims(job));
}

internal sealed class IfftCommand : TransformCommand
{
    private readonly Option<int?> _length = Positive<int>("--length", "N", "Turn each half spectrum of N/2+1 bins into N real samples.");

    public IfftCommand(Terminal terminal)
        : base("ifft", "The inverse of fft: complex, or real with --length.", "bins.npy --length 1024 -o frames.npy", "sample", Extras.Wav, terminal)
    {
        Add(_length);
    }

    protected override NumericArray Transform(CommandRun job, NumericArray input, Transformer transformer)
    {
        int? length = job.Get(_length);
        int bins = input.RowLength;
        return length is null || (length / 2) + 1 == bins
            ? transformer.Inverse(input, Dims(job), length)
            : throw new InvalidDataException(
                $"--length {length} needs rows of {(length / 2) + 1} bins, but the input's have {bins}, "
                + $"which come from {(bins > 1 ? $"{(2 * bins) - 2} or " : "")}{(2 * bins) - 1} samples.");
    }
}

internal sealed class TrigonometricCommand : TransformCommand
{
    private readonly Option<string> _type = Choice("--type", "The type, as in SciPy.", "1", "2", "3", "4");
    private readonly Option<bool> _inverse = new("--inverse") { Description = "Undo the transform of this type." };
    private readonly bool _isSine;

    public TrigonometricCommand(bool isSine, Terminal terminal)
        : base(isSine ? "dst" : "dct", $"The discrete {(isSine ? "sine" : "cosine")} transform of the last axis, or of each channel.", "scope.csv --column CH1 --norm ortho -o modes.csv", "index", Extras.Wav, terminal)
    {
        _isSine = isSine;
        _type.DefaultValueFactory = _ => "2";
        Add(_type);
        Add(_inverse);
    }

    protected override NumericArray Transform(CommandRun job, NumericArray input, Transformer transformer) =>
        transformer.Trigonometric(input, Dims(job), _isSine, int.Parse(job.Get(_type)!, CultureInfo.InvariantCulture), job.Get(_inverse));
}
