using System.CommandLine;
using System.CommandLine.Parsing;
using System.Globalization;
using System.Numerics;
using WarpFft.Tool.Files;
using static WarpFft.Tool.Commands.Parsers;

namespace WarpFft.Tool.Commands;

/// <summary>A command that reads a file and computes: the options that all of them take.</summary>
internal abstract class ComputeCommand : Command
{
    private readonly Argument<string> _input = FileArgument("IN", "A WAV or .npy file.");

    private readonly Option<Func<Device>?> _device = new("--device")
    {
        Description = "Where to run. A named GPU never falls back to the CPU. [default: auto]",
        HelpName = "auto|cpu|gpu|gpu:N",
        Arity = ArgumentArity.ExactlyOne,
        CustomParser = ParseDevice,
    };

    private readonly Option<string> _precision = Choice("--precision", "The precision of the arithmetic and the result.", "double", "single");

    private readonly Option<string?> _output = new("--output", "-o")
    {
        Description = "Write the result to a .npy or .csv file.",
        HelpName = "FILE",
        CustomParser = result => OutputFile.HasKnownType(result.Tokens[0].Value)
            ? result.Tokens[0].Value
            : Refuse<string>(result, "a file ending in .npy or .csv"),
    };

    protected ComputeCommand(string name, string description, Terminal terminal)
        : base(name, description)
    {
        Terminal = terminal;
        Add(_input);
        Add(_output);
        Add(_device);
        Add(_precision);
        SetAction(Run);
    }

    protected Terminal Terminal { get; }

    protected static Argument<string> FileArgument(string name, string description) => new(name) { Description = description, CustomParser = ParseInput };

    /// <summary>An option that takes one of some words, in any letter case. The first is the default.</summary>
    protected static Option<string> Choice(string name, string description, params string[] words) => new(name)
    {
        Description = description,
        HelpName = string.Join('|', words),
        DefaultValueFactory = _ => words[0],
        CustomParser = result => words.FirstOrDefault(word => word.Equals(result.Tokens[0].Value, StringComparison.OrdinalIgnoreCase))
            ?? Refuse<string>(result, string.Join(" or ", words)),
    };

    protected static Option<T?> Positive<T>(string name, string valueName, string description)
        where T : struct, INumber<T> => new(name)
        {
            Description = description,
            HelpName = valueName,
            CustomParser = result => T.TryParse(result.Tokens[0].Value, NumberStyles.Float, CultureInfo.InvariantCulture, out T value)
                && value > T.Zero && T.IsFinite(value)
                ? value
                : Refuse<T?>(result, value is int ? "a whole number from 1 up" : "a number above 0, such as 44100 or 0.5"),
        };

    protected abstract void Run(ParseResult parsed);

    protected NumericArray Read(ParseResult parsed) => InputFile.Read(parsed.GetRequiredValue(_input), Terminal);

    protected Transformer CreateTransformer(ParseResult parsed, FftNorm norm) =>
        new(new FftOptions { ExpectedCalls = 1, Device = ChosenDevice(parsed), Norm = norm }, IsSingle(parsed));

    protected SignalRunner CreateRunner(ParseResult parsed) => new(ChosenDevice(parsed), IsSingle(parsed));

    /// <summary>Writes the output file, or else CSV to standard output.</summary>
    protected void Deliver(ParseResult parsed, NumericArray result, Columns columns)
    {
        if (!Save(parsed, result, columns))
        {
            CsvWriter.Write(Terminal.Results, result, columns);
        }
    }

    /// <summary>Writes the output file, and says whether one was asked for.</summary>
    protected bool Save(ParseResult parsed, NumericArray result, Columns columns)
    {
        string? path = parsed.GetValue(_output);
        if (path is not null)
        {
            OutputFile.Write(path, result, columns);
        }

        return path is not null;
    }

    /// <summary>The parser would take a mistyped option for the file, and then complain of the file.</summary>
    private static string ParseInput(ArgumentResult result)
    {
        string path = result.Tokens[0].Value;
        if (path.StartsWith('-') && !File.Exists(path))
        {
            result.AddError($"There is no option {path}.");
        }

        return path;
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

    private Device ChosenDevice(ParseResult parsed) => parsed.GetValue(_device)?.Invoke() ?? Device.Auto;

    private bool IsSingle(ParseResult parsed) => parsed.GetValue(_precision) == "single";
}
