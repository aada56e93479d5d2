using System.CommandLine;
using System.CommandLine.Parsing;
using System.Globalization;
using WarpFft.Tool.Files;
using static WarpFft.Tool.Commands.Parsers;

namespace WarpFft.Tool.Commands;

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

    private readonly Option<string?> _column = new("--column")
    {
        Description = "A table's column by name or number, a WAV's channel or a 2-D array's column. Numbers count from 1.",
        HelpName = "C",
    };

    private readonly Option<RawType?> _raw = new("--raw")
    {
        Description = $"The file is raw samples: {RawType.Names}.",
        HelpName = "TYPE",
        Arity = ArgumentArity.ExactlyOne,
        CustomParser = result => RawType.Parse(result.Tokens[0].Value) ?? Refuse<RawType>(result, RawType.Names),
    };

    private readonly Option<double?> _rate = Positive<double>("--rate", "HZ", "Samples per second, in place of the file's own.");
    private readonly Option<int?> _channels = Positive<int>("--channels", "N", "The interleaved channels of a raw file. [default: 1]");
    private readonly Option<int?> _skip = Count("--skip", "lines", "Pass over a table's first N lines.");
    private readonly Option<string> _decimal = Choice("--decimal", "A table's decimal mark.", "auto", "point", "comma");
    private readonly Option<string?> _plot = OutputFile("--plot", "Draw the result in an SVG file.", ".svg"), _output;

    protected ComputeCommand(string name, string description, string example, Extras extras, Terminal terminal, Argument<string>? input = null)
        : base(name, description, example)
    {
        string[] types = extras.HasFlag(Extras.Wav) ? [".npy", ".csv", ".wav"] : [".npy", ".csv"];
        _output = OutputFile("--output", $"Write the result to a {string.Join(" or ", types)} file.", types);
        _output.Aliases.Add("-o");
        Add(Input = input ?? FileArgument("IN", "A WAV file, a table, a .npy file or raw samples. A dash is standard input."));
        AddAll([_output, .. extras.HasFlag(Extras.Plot) ? [_plot] : (Option[])[], .. input is null ? [_column, _rate, _raw, _channels] : (Option[])[], _skip, _decimal, _device, _precision]);
        Validators.Add(result =>
        {
            if (result.GetResult(_channels) is not null && result.GetResult(_raw) is null)
            {
                result.AddError("--channels describes a raw file, and needs --raw. --column picks a channel.");
            }
        });
        SetAction(parsed =>
        {
            using var job = new Job(parsed, terminal)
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

    protected static Transformer CreateTransformer(Job job, FftNorm norm) => new(new FftOptions { ExpectedCalls = 1, Device = job.Device, Norm = norm }, job.IsSingle);

    protected abstract void Run(Job job);

    /// <summary>What holds for a second file too.</summary>
    protected ReadOptions CommonOptions(Job job, Reading reading) => new(reading) { DecimalMark = job.Get(_decimal) switch { "point" => '.', "comma" => ',', _ => null } };

    protected Signals Read(Job job, Reading reading)
    {
        Signals signals = job.Read(job.Get(Input), CommonOptions(job, reading) with
        {
            Column = job.Get(_column),
            Rate = job.Get(_rate),
            Raw = job.Get(_raw),
            Channels = job.Get(_channels) ?? 1,
            Skip = job.Get(_skip) ?? 0,
        });
        Rate rate = signals.Rate ?? Rate.PerSample;
        job.Describe(json =>
        {
            (json["samples"], json["rate"], json["unit"]) = (signals.Length, rate.Value, rate.FrequencyUnit);
            (json["column"], json["name"]) = (signals.Number, signals.Label.Name.Length > 0 ? signals.Label.Name : null);
        });
        if (reading == Reading.Series && signals.Rate is null)
        {
            job.Terminal.Say("With no rate, frequencies are in cycles per sample. --rate gives one.");
        }

        return signals;
    }

    /// <summary>The same, with a warning when the first sample that is not finite is met.</summary>
    protected Signals ReadWatched(Job job, Reading reading)
    {
        (Signals signals, bool hasWarned) = (Read(job, reading), false);
        return signals with
        {
            Read = (tile, destination) =>
            {
                signals.Read(tile, destination);
                for (int index = 0, count = hasWarned ? 0 : tile.Rows * tile.Length * signals.Parts; index < count; index++)
                {
                    if (!double.IsFinite(destination[index]))
                    {
                        (int row, int sample) = Math.DivRem(index / signals.Parts, tile.Length);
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
