using System.CommandLine;
using System.Globalization;
using WarpFft.Tool.Cli;
using WarpFft.Tool.Data;
using static WarpFft.Tool.Cli.OptionFactory;

namespace WarpFft.Tool.Commands;

/// <summary>The <c>dct</c> and <c>dst</c> commands.</summary>
internal sealed class TrigonometricCommand : TransformCommand
{
    private readonly Option<string> _type = Choice("--type", "The type, as in SciPy.", "1", "2", "3", "4");
    private readonly Option<bool> _inverse = new("--inverse") { Description = "Undo the transform of this type." };
    private readonly bool _isSine;

    public TrigonometricCommand(bool isSine, Terminal terminal)
        : base(
            isSine ? "dst" : "dct",
            $"The discrete {(isSine ? "sine" : "cosine")} transform of each row or channel.",
            "scope.csv --column CH1 --norm ortho -o modes.csv",
            ExtraOutputs.Wav,
            terminal)
    {
        _isSine = isSine;
        _type.DefaultValueFactory = _ => "2";
        AddOptions(_type, _inverse);
    }

    protected override string PositionName => "index";

    protected override Transform Prepare(CommandRun run, SignalArray input, Transformer transformer)
    {
        const int ScratchPerSample = 3;
        int type = int.Parse(run.Get(_type)!, CultureInfo.InvariantCulture);

        // Type 1 is the FFT of the signal followed by its mirror image.
        long fftLength = type == 1 ? 2 * (input.Length + (_isSine ? 1 : -1)) : input.Length;
        MemoryEstimate memory = transformer.EstimateFft([.. input.Shape[..^1], fftLength], isReal: true)
            .AddScratch(ScratchPerSample * input.Length, input.Rows)
            .AddArray(input.Shape, input.IsComplex);
        return new(
            input.Shape,
            input.IsComplex,
            memory,
            () => transformer.Trigonometric(input.ToArray(), _isSine, type, run.Get(_inverse)));
    }
}
