using System.CommandLine;
using System.CommandLine.Parsing;
using System.Globalization;
using WarpFft.Tool.Commands;
using WarpFft.Tool.Data;
using WarpFft.Tool.Formats;
using static WarpFft.Tool.Cli.OptionFactory;

namespace WarpFft.Tool.Cli;

/// <summary>What a command can give besides an array.</summary>
[Flags]
internal enum Extras
{
    None = 0,
    Wav = 1,
    Plot = 2,
}

/// <summary>A command that reads a file and computes: the options that all of them take.</summary>
internal abstract class ComputeCommand : ToolCommand
{
    private readonly Option<Func<Device>?> _device = new("--device")
    {
        Description = "Where to run. A named GPU never falls back to the CPU. [default: auto]",
        HelpName = "auto|cpu|gpu|gpu:N",
        Arity = ArgumentArity.ExactlyOne,
        CustomParser = ParseDevice,
    };

    private readonly Option<string> _precision = Choice("--precision", "The precision of the arithmetic and the result.", "double", "single");

    private readonly InputOptions _inputOptions = new();
    private readonly Option<string?> _plot = OutputFile("--plot", "Draw the result in an SVG file.", ".svg"), _output;

    protected ComputeCommand(string name, string description, string example, Extras extras, Terminal terminal, Argument<string>? input = null)
        : base(name, description, example)
    {
        string[] types = extras.HasFlag(Extras.Wav) ? [".npy", ".csv", ".wav"] : [".npy", ".csv"];
        _output = OutputFile("--output", $"Write the result to a {string.Join(" or ", types)} file.", types);
        _output.Aliases.Add("-o");
        Add(Input = input ?? FileArgument("IN", InputOptions.FileDescription));
        AddAll([_output, .. extras.HasFlag(Extras.Plot) ? [_plot] : (Option[])[]]);
        _inputOptions.AddTo(this, readsSignals: input is null);
        AddAll(_device, _precision);
        SetAction(parsed =>
        {
            using var job = new CommandRun(parsed, terminal)
            {
                Device = parsed.GetValue(_device)?.Invoke() ?? Device.Auto,
                IsSingle = parsed.GetValue(_precision) == "single",
                IsJson = parsed.GetValue(Json),
                OutputPath = parsed.GetValue(_output),
                PlotPath = parsed.GetValue(_plot),
            };
            Run(job);
        });
    }

    protected Argument<string> Input { get; }

    protected static Transformer CreateTransformer(CommandRun job, FftNorm norm) => new(new FftOptions { ExpectedCalls = 1, Device = job.Device, Norm = norm }, job.IsSingle);

    protected abstract void Run(CommandRun job);

    /// <summary>What holds for a second file too.</summary>
    protected ReadOptions CommonOptions(CommandRun job, ReadMode reading, SignalArray first) => _inputOptions.ForSecondFile(job.Parsed, reading, first);

    protected SignalArray Read(CommandRun job, ReadMode reading)
    {
        SignalArray signals = job.Read(job.Get(Input), _inputOptions.ForFirstFile(job.Parsed, reading));
        TimeAxis rate = signals.Time ?? TimeAxis.PerSample;
        job.Describe(json =>
        {
            (json["samples"], json["rate"], json["unit"]) = (signals.Length, rate.Rate, rate.FrequencyUnit);
            (json["column"], json["name"]) = (signals.ChannelNumber, signals.Label.Name.Length > 0 ? signals.Label.Name : null);
        });
        if (reading == ReadMode.OneSignal && signals.Time is null)
        {
            job.Terminal.Say("With no rate, frequencies are in cycles per sample. --rate gives one.");
        }

        return signals;
    }

    /// <summary>The same, with a warning when the first sample that is not finite is met.</summary>
    protected SignalArray ReadWatched(CommandRun job, ReadMode reading)
    {
        (SignalArray signals, bool hasWarned) = (Read(job, reading), false);
        return signals with
        {
            Read = (tile, destination) =>
            {
                signals.Read(tile, destination);
                for (int index = 0, count = hasWarned ? 0 : tile.Rows * tile.Length * signals.NumbersPerValue; index < count; index++)
                {
                    if (!double.IsFinite(destination[index]))
                    {
                        (int row, int sample) = Math.DivRem(index / signals.NumbersPerValue, tile.Length);
                        job.Warn($"Sample {tile.Start + sample + 1}{(signals.Rows > 1 ? $" of row {tile.FirstRow + row + 1}" : "")} is {destination[index]}, which spreads into the result.");
                        (hasWarned, count) = (true, 0);
                    }
                }
            },
        };
    }

    /// <summary>The lookup is put off, because an absent GPU is a failed run and not wrong usage.</summary>
    private static Func<Device>? ParseDevice(ArgumentResult result) => result.Tokens[0].Value.ToLowerInvariant().Split(':') switch
    {
        ["auto"] => () => Device.Auto,
        ["cpu"] => () => Device.Cpu,
        ["gpu"] => () => Device.Gpu(0),
        ["gpu", string number] when int.TryParse(number, NumberStyles.None, CultureInfo.InvariantCulture, out int index) => () => Device.Gpu(index),
        _ => Refuse<Func<Device>>(result, "auto, cpu, gpu or gpu:N"),
    };
}
