using System.CommandLine;
using WarpFft.Tool.Cli;
using WarpFft.Tool.Data;
using static WarpFft.Tool.Cli.OptionFactory;

namespace WarpFft.Tool.Commands;

internal sealed class IfftCommand : TransformCommand
{
    private readonly Option<int?> _length =
        Positive<int>("--length", "N", "Turn each half spectrum of N/2+1 bins into N real samples.");

    private readonly Option<bool> _complex = new("--complex")
    {
        Description = "The input is a full spectrum, even if it looks like a half spectrum. Give complex samples.",
    };

    public IfftCommand(Terminal terminal)
        : base(
            "ifft",
            "The inverse of fft: real samples with --length, and otherwise complex ones.",
            "bins.npy --length 1024 -o frames.npy",
            ExtraOutputs.Wav,
            terminal)
    {
        AddOptions(_length, _complex);
        Validators.Add(result =>
        {
            if (result.GetResult(_length) is not null && result.GetResult(_complex) is { Implicit: false })
            {
                result.AddError("--length gives real samples and --complex gives complex ones. Choose one.");
            }
        });
    }

    protected override string PositionName => "sample";

    protected override Transform Prepare(CommandRun run, SignalArray input, Transformer transformer)
    {
        int? length = run.Get(_length);
        long bins = input.Length;
        if (length is not null && (length / 2) + 1 != bins)
        {
            throw new InvalidDataException(
                $"--length {length} needs rows of {(length / 2) + 1} bins, but the input's have {bins}, "
                + $"which come from {DescribeLengths(bins)} samples.");
        }

        if (length is null && run.WritesWav)
        {
            throw new InvalidDataException(
                $"A WAV file holds real samples. Give --length ({DescribeLengths(bins)} for {bins} bins).");
        }

        bool mayBeHalfSpectrum = length is null && input.IsComplex && !run.Get(_complex);
        double[] Compute()
        {
            NumericArray spectrum = input.ToComplex().ToArray();
            if (mayBeHalfSpectrum && SpectrumSymmetry.LooksLikeHalfSpectrum(spectrum, transformer.Dimensions))
            {
                throw new InvalidDataException(
                    "The input looks like the half spectrum of a real signal, whose length it does not record. "
                    + $"Give --length ({DescribeLengths(bins)}) to get that signal back, "
                    + $"or --complex for the complex inverse of {bins} bins.");
            }

            return transformer.Inverse(spectrum, length);
        }

        long[] shape = [.. input.Shape[..^1], length ?? bins];
        MemoryEstimate memory = transformer.EstimateFft(shape, isReal: length is not null);
        return new(shape, IsComplex: length is null, memory.AddArray(input.Shape, isComplex: true), Compute);
    }

    /// <summary>The lengths of the real signals whose half spectra have that many bins.</summary>
    private static string DescribeLengths(long bins) => bins > 1 ? $"{(2 * bins) - 2} or {(2 * bins) - 1}" : "1";
}
