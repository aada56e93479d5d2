using System.CommandLine;
using WarpFft.Tool.Cli;
using WarpFft.Tool.Data;
using static WarpFft.Tool.Cli.OptionFactory;

namespace WarpFft.Tool.Commands;

internal sealed class FilterCommand : SignalCommand
{
    private const int DefaultOrder = 4;

    private const int MinBlockLength = 1 << 8;

    private readonly Option<double?> _lowPass =
        Positive<double>("--lowpass", "HZ", "Pass the frequencies below this cutoff.");

    private readonly Option<double?> _highPass =
        Positive<double>("--highpass", "HZ", "Pass the frequencies above this cutoff.");

    private readonly Option<FrequencyRange?> _bandPass =
        Frequencies("--bandpass", "Pass the frequencies between these two cutoffs.");

    private readonly Option<FrequencyRange?> _bandStop =
        Frequencies("--bandstop", "Stop the frequencies between these two cutoffs.");

    private readonly Option<double?> _notch =
        Positive<double>("--notch", "HZ", "Remove this frequency with a notch filter whose quality factor is 30.");

    private readonly Option<int?> _order =
        Positive<int>("--order", "N", $"The order of the Butterworth filter. [default: {DefaultOrder}]");

    private readonly Option<bool> _zeroPhase = new("--zero-phase")
    {
        Description = "Filter forwards and backwards, which delays nothing and squares the gain.",
    };

    public FilterCommand(Terminal terminal)
        : base(
            "filter",
            "Filter signals with a Butterworth or a notch filter.",
            "take.wav --highpass 80 -o filtered.wav",
            ExtraOutputs.Wav,
            terminal)
    {
        Option[] bands = [_lowPass, _highPass, _bandPass, _bandStop, _notch];
        AddOptions([.. bands, _order, _zeroPhase]);
        Validators.Add(result =>
        {
            if (bands.Count(band => result.GetResult(band) is not null) != 1)
            {
                result.AddError("Give exactly one of --lowpass, --highpass, --bandpass, --bandstop and --notch.");
            }
            else if (result.GetResult(_notch) is not null && result.GetResult(_order) is not null)
            {
                result.AddError("--order applies to a Butterworth filter. A notch always has order 2.");
            }
        });
    }

    protected override void Run(CommandRun run)
    {
        if (run.Device.IsGpu)
        {
            throw new InvalidDataException("These filters run on the CPU only. Leave out --device.");
        }

        SignalArray input = ReadSignals(run, dimensions: 1);
        TimeAxis time = input.Time
            ?? throw new InvalidDataException("A cutoff is a frequency, and the signal has no rate. Give --rate.");
        IirFilter filter = Design(run, time.Rate);
        ReportStart(run, time);

        int blockLength = (int)Math.Min(input.Length, Math.Max(MinBlockLength, BlockReader.BlockValues / input.Rows));
        long[] blockShape = [input.Rows, blockLength];
        new MemoryEstimate(run)
            .AddArray(blockShape, input.IsComplex)
            .AddDoubles(3 * SignalArray.CountValues(blockShape) * input.NumbersPerValue)
            .Require($"Filtering {input.Description}", "Use fewer channels.");
        ResultWriter result =
            run.StartResult(input.Shape, input.IsComplex, ResultMetadata.ForSignal(input, 0), input.AxisMove);

        // The real and the imaginary parts of a row are two channels.
        int channels = (int)input.Rows * input.NumbersPerValue;
        void Read(long start, Span<double> block)
        {
            int length = block.Length / channels;
            input.Read(new Tile(0, (int)input.Rows, start, length), block);
            TransposeEach(block, input.NumbersPerValue, length);
        }

        ChannelReader readFiltered;
        if (run.Get(_zeroPhase))
        {
            var zeroPhase = new ZeroPhaseFilter(filter, channels, blockLength, run.CreateTemporaryFile());
            zeroPhase.Filter(Read, input.Length, run.ShowProgress);
            readFiltered = zeroPhase.Read;
        }
        else
        {
            StreamingIir stream = filter.CreateStream(new IirOptions { Channels = channels });
            readFiltered = (start, block) =>
            {
                Read(start, block);
                stream.Write(block, block);
            };
        }

        double[] buffer = new double[channels * blockLength];
        for (long start = 0; start < input.Length; start += blockLength)
        {
            var tile = new Tile(0, (int)input.Rows, start, (int)Math.Min(blockLength, input.Length - start));
            Span<double> block = buffer.AsSpan(0, channels * tile.Length);
            readFiltered(start, block);
            TransposeEach(block, tile.Length, input.NumbersPerValue);
            if (run.IsSingle)
            {
                RoundToSingle(block);
            }

            result.Write(tile, block, TileOrder.AllRows);
            run.ShowProgress((double)(start + tile.Length) / input.Length);
        }

        run.Finish(Device.Cpu);
    }

    /// <summary>
    /// Transposes each of the consecutive matrices of that size in a block. With two columns, this turns a row of
    /// complex values into its real parts and then its imaginary parts. With two rows, it undoes that.
    /// </summary>
    private static void TransposeEach(Span<double> block, int columns, int rows)
    {
        if (columns == 1 || rows == 1)
        {
            return;
        }

        double[] copy = new double[columns * rows];
        for (int first = 0; first < block.Length; first += copy.Length)
        {
            block.Slice(first, copy.Length).CopyTo(copy);
            for (int index = 0; index < copy.Length; index++)
            {
                (int row, int column) = Math.DivRem(index, columns);
                block[first + (column * rows) + row] = copy[index];
            }
        }
    }

    /// <summary>Rounds the results before they are written, so that the check for overflow sees infinities.</summary>
    private static void RoundToSingle(Span<double> numbers)
    {
        foreach (ref double number in numbers)
        {
            number = (float)number;
        }
    }

    private IirFilter Design(CommandRun run, double rate)
    {
        if (run.Get(_notch) is double frequency)
        {
            return FilterDesign.Notch(frequency, rate);
        }

        FilterBand band =
            run.Get(_bandPass) is FrequencyRange passed ? FilterBand.BandPass(passed.Low, passed.High, rate)
            : run.Get(_bandStop) is FrequencyRange stopped ? FilterBand.BandStop(stopped.Low, stopped.High, rate)
            : run.Get(_lowPass) is double cutoff ? FilterBand.LowPass(cutoff, rate)
            : FilterBand.HighPass(run.Get(_highPass)!.Value, rate);
        return FilterDesign.Butterworth(band, run.Get(_order) ?? DefaultOrder);
    }
}
