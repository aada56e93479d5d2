using WarpFft.Tool.Cli;

namespace WarpFft.Tool.Commands;

internal sealed class MelCommand(Terminal terminal)
    : FeatureCommand(
        "mel",
        "The mel spectrogram, as frames x mels.",
        "speech.wav --preset whisper -o features.npy",
        ["librosa", "whisper", "torchaudio", "kaldi"],
        ExtraOutputs.Plot,
        terminal)
{
    protected override bool IsCepstrum => false;
}
