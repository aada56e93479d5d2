using System.CommandLine;
using System.Globalization;
using WarpFft.Tool.Files;

namespace WarpFft.Tool.Commands;

/// <summary>A transform whose result goes to a file or else to standard output as CSV.</summary>
internal abstract class TransformCommand : ComputeCommand
{
    private readonly Option<string> _norm = Choice("--norm", "Which direction is scaled by 1/N, as in SciPy.", "backward", "ortho", "forward");
    private readonly Option<int?> _dims = Positive<int>("--dims", "K", "Transform the last K axes. [default: 1]");
    private readonly Columns _columns;

    protected TransformCommand(string name, string description, Columns columns, Terminal terminal)
        : base(name, description, terminal)
    {
        _columns = columns;
        Add(_norm);
        Add(_dims);
    }

    protected int Dims(ParseResult parsed) => parsed.GetValue(_dims) ?? 1;

    protected abstract NumericArray Transform(ParseResult parsed, NumericArray input, Transformer transformer);

    protected sealed override void Run(ParseResult parsed)
    {
        Transformer transformer = CreateTransformer(parsed, Enum.Parse<FftNorm>(parsed.GetRequiredValue(_norm), ignoreCase: true));
        NumericArray input = Read(parsed), result = Transform(parsed, input, transformer);
        Deliver(parsed, result, _columns);
        Terminal.Say($"{input.Description} -> {result.Description}, on {transformer.Device}");
    }
}

internal sealed class FftCommand : TransformCommand
{
    private readonly Option<int?> _frame =
        Positive<int>("--frame", "N", "First cut the last axis into frames of N samples, filling the last frame up with zeros.");

    public FftCommand(Terminal terminal)
        : base("fft", "Transform the last axis, or each channel. Real input gives the half spectrum.", new Columns("bin"), terminal)
    {
        Add(_frame);
    }

    protected override NumericArray Transform(ParseResult parsed, NumericArray input, Transformer transformer) =>
        transformer.Forward(parsed.GetValue(_frame) is int length ? input.ToFrames(length) : input, Dims(parsed));
}

internal sealed class IfftCommand : TransformCommand
{
    private readonly Option<int?> _length = Positive<int>("--length", "N", "Turn each half spectrum of N/2+1 bins into N real samples.");

    public IfftCommand(Terminal terminal)
        : base("ifft", "The inverse of fft: complex, or real with --length.", new Columns("sample"), terminal)
    {
        Add(_length);
    }

    protected override NumericArray Transform(ParseResult parsed, NumericArray input, Transformer transformer)
    {
        int? length = parsed.GetValue(_length);
        int bins = input.RowLength;
        return length is null || (length / 2) + 1 == bins
            ? transformer.Inverse(input, Dims(parsed), length)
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
        : base(isSine ? "dst" : "dct", $"The discrete {(isSine ? "sine" : "cosine")} transform of the last axis, or of each channel.", new Columns("index"), terminal)
    {
        _isSine = isSine;
        _type.DefaultValueFactory = _ => "2";
        Add(_type);
        Add(_inverse);
    }

    protected override NumericArray Transform(ParseResult parsed, NumericArray input, Transformer transformer) =>
        transformer.Trigonometric(input, Dims(parsed), _isSine, int.Parse(parsed.GetRequiredValue(_type), CultureInfo.InvariantCulture), parsed.GetValue(_inverse));
}
