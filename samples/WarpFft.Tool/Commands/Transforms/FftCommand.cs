using System.CommandLine;
using WarpFft.Tool.Cli;
using WarpFft.Tool.Data;
using static WarpFft.Tool.Cli.OptionFactory;

namespace WarpFft.Tool.Commands;

internal sealed class FftCommand : TransformCommand
{
    private readonly Option<int?> _frame = Positive<int>(
        "--frame", "N", "First cut each signal into frames of N samples, padding the last frame with zeros.");

    public FftCommand(Terminal terminal)
        : base(
            "fft",
            "The Fourier transform of each row or channel. Real input gives the half spectrum.",
            "take.wav --frame 1024 -o bins.npy",
            ExtraOutputs.None,
            terminal) => Add(_frame);

    protected override string PositionName => "bin";

    protected override int AddedAxes(CommandRun run) => run.Get(_frame) is null ? 0 : 1;

    protected override Transform Prepare(CommandRun run, SignalArray input, Transformer transformer)
    {
        long[] shape = run.Get(_frame) is int frame
            ? [.. input.Shape[..^1], ((input.Length - 1) / frame) + 1, frame]
            : input.Shape;
        long bins = input.IsComplex ? shape[^1] : (shape[^1] / 2) + 1;
        MemoryEstimate memory = transformer.EstimateFft(shape, !input.IsComplex).AddArray(shape, input.IsComplex);
        return new(
            [.. shape[..^1], bins], IsComplex: true, memory, () => transformer.Forward(ReadPadded(input, shape)));
    }

    /// <summary>Reads the input into an array of the shape, in which zeros may follow each signal.</summary>
    private static NumericArray ReadPadded(SignalArray input, long[] shape)
    {
        long count = (long)SignalArray.CountValues(shape);
        double[] numbers = new double[count * input.NumbersPerValue];
        int rowNumbers = (int)input.Length * input.NumbersPerValue;
        int paddedNumbers = (int)(numbers.Length / input.Rows);
        input.Read(new Tile(0, (int)input.Rows, 0, (int)input.Length), numbers.AsSpan(0, (int)input.Rows * rowNumbers));
        for (int row = (int)input.Rows - 1; row >= 0 && paddedNumbers > rowNumbers; row--)
        {
            Array.Copy(numbers, row * rowNumbers, numbers, row * paddedNumbers, rowNumbers);
            Array.Clear(numbers, (row * paddedNumbers) + rowNumbers, paddedNumbers - rowNumbers);
        }

        return new NumericArray(Array.ConvertAll(shape, length => (int)length), numbers, input.IsComplex);
    }
}
