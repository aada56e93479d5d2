using System.CommandLine;
using WarpFft.Tool.Cli;
using static WarpFft.Tool.Cli.OptionFactory;

namespace WarpFft.Tool.Commands;

internal sealed class MfccCommand : FeatureCommand
{
    private readonly Option<int?> _coefficients = Positive<int>(
        "--coefficients",
        "N",
        "The number of coefficients, up to --mels. [default: 20, 40 for torchaudio, 13 for kaldi]");

    public MfccCommand(Terminal terminal)
        : base(
            "mfcc",
            "Mel-frequency cepstral coefficients, as frames x coefficients.",
            "speech.wav --preset kaldi -o mfcc.csv",
            ["librosa", "torchaudio", "kaldi"],
            ExtraOutputs.None,
            terminal) => Add(_coefficients);

    protected override bool IsCepstrum => true;

    protected override void Configure(CommandRun run, MelOptions options)
    {
        options.Coefficients = run.Get(_coefficients) ?? options.Coefficients;
        if (options.Coefficients > options.Mels)
        {
            throw new InvalidDataException(
                $"--coefficients must be from 1 to {options.Mels}, which is the number of --mels, but is "
                + $"{options.Coefficients}.");
        }
    }
}
