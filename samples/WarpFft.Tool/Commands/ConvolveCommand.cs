using System.CommandLine;
using WarpFft.Tool.Files;

namespace WarpFft.Tool.Commands;

internal sealed class ConvolveCommand : ComputeCommand
{
    private readonly Argument<string> _filter = FileArgument("FILTER", "The filter: one row for every row or channel, a 2-D array for an image, or a WAV with a channel for each.");
    private readonly Option<string> _mode = Choice("--mode", "The part that is kept, as in SciPy.", "full", "same", "valid", "circular");
    private readonly Option<bool> _correlate = new("--correlate") { Description = "Reverse and conjugate the filter." };

    public ConvolveCommand(Terminal terminal)
        : base("convolve", "Convolve signals or images with a filter.", terminal)
    {
        Add(_filter);
        Add(_mode);
        Add(_correlate);
    }

    protected override void Run(ParseResult parsed)
    {
        SignalRunner runner = CreateRunner(parsed);
        NumericArray input = Read(parsed), filter = InputFile.Read(parsed.GetRequiredValue(_filter), Terminal);
        if (input.Rate is double rate && filter.Rate is double other && rate != other)
        {
            Terminal.Say($"warpfft: warning: the signal is at {rate} Hz and the filter at {other} Hz. Neither is resampled.");
        }

        bool isComplex = input.IsComplex || filter.IsComplex;
        (input, filter) = isComplex ? (input.ToComplex(), filter.ToComplex()) : (input, filter);
        var options = new ConvolutionOptions { Mode = Enum.Parse<ConvolutionMode>(parsed.GetRequiredValue(_mode), ignoreCase: true) };
        NumericArray Apply(NumericArray signals, NumericArray taps) => runner.For(isComplex).Convolve(signals, taps, options, parsed.GetValue(_correlate));

        int signalRows = input.Count / input.RowLength, filterRows = filter.Count / filter.RowLength;
        NumericArray result = filter switch
        {
            _ when filterRows == 1 => Apply(input, filter.Row(0)),
            { Rate: not null } when signalRows == 1 || signalRows == filterRows =>
                NumericArray.Stack([.. Enumerable.Range(0, filterRows).Select(row => Apply(input.Row(row % signalRows), filter.Row(row)))]),
            { Rate: null, Shape.Length: 2 } when input is { Rate: null, Shape.Length: >= 2 } => Apply(input, filter),
            _ => throw new InvalidDataException(
                $"A filter of {filter.Description} does not fit an input of {input.Description}. It must be one row, a 2-D array for an image, or a WAV with a channel for each."),
        };
        Deliver(parsed, result, new Columns("sample"));
        Terminal.Say($"{input.Description} with {filter.Description} -> {result.Description}, on {runner.Device}");
    }
}
