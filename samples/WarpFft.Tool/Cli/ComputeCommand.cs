using System.CommandLine;
using System.CommandLine.Parsing;
using WarpFft.Tool.Data;
using static WarpFft.Tool.Cli.OptionFactory;

namespace WarpFft.Tool.Cli;

/// <summary>The outputs that a command offers besides .npy, CSV and JSON.</summary>
[Flags]
internal enum ExtraOutputs
{
    None = 0,
    Wav = 1,
    Plot = 2,
    Image = 4,
}

/// <summary>The base of the commands that read files and compute a result.</summary>
internal abstract class ComputeCommand : ToolCommand
{
    private readonly Option<Func<Device>?> _device = new("--device")
    {
        Description = "Where to run. A named GPU never falls back to the CPU. [default: auto]",
        HelpName = "auto|cpu|gpu|gpu:N",
        Arity = ArgumentArity.ExactlyOne,
        CustomParser = ParseDevice,
    };

    private readonly Option<string> _precision =
        Choice("--precision", "The precision of the arithmetic and the result.", "double", "single");

    private readonly Option<string?> _plot = OutputPath("--plot", "Draw the result in an SVG file.", ".svg");
    private readonly Option<string?> _output;

    protected ComputeCommand(string name, string description, string example, ExtraOutputs outputs, Terminal terminal)
        : base(name, description, example)
    {
        string[] recordings = outputs.HasFlag(ExtraOutputs.Wav) ? [".wav"] : [];
        string[] images = outputs.HasFlag(ExtraOutputs.Image) ? [".png", ".tif", ".tiff"] : [];
        string[] extensions = [".npy", ".csv", .. recordings, .. images];
        _output = OutputPath("--output", $"Write the result to a {string.Join(" or ", extensions)} file.", extensions);
        _output.Aliases.Add("-o");
        Add(_output);
        if (outputs.HasFlag(ExtraOutputs.Plot))
        {
            Add(_plot);
        }

        AddOptions(_device, _precision);
        SetAction(parsed => Invoke(parsed, terminal));
    }

    protected InputOptions InputOptions { get; } = new();

    /// <summary>Reads the inputs, computes, and calls <see cref="CommandRun.Finish"/>.</summary>
    protected abstract void Run(CommandRun run);

    /// <summary>Adds the properties that describe the main input to the JSON report.</summary>
    protected static void ReportInput(CommandRun run, SignalArray input) => run.AddToReport(json =>
    {
        TimeAxis time = input.Time ?? TimeAxis.PerSample;
        json.WriteNumber("samples", input.Length);
        json.WriteNumber("rate", time.Rate);
        json.WriteString("unit", time.FrequencyUnit);
        json.WriteNumberOrNull("column", input.ChannelNumber);
        json.WriteString("name", input.Labels is [{ Name.Length: > 0 } label] ? label.Name : null);
        if (input.Labels.Count > 1)
        {
            json.WriteArray("names", input.Labels, each => json.WriteStringValue(each.Name));
        }
    });

    /// <summary>Returns a function, because an absent GPU is a failed run and not a usage error.</summary>
    private static Func<Device>? ParseDevice(ArgumentResult result) =>
        result.Tokens[0].Value.ToLowerInvariant().Split(':') switch
        {
            ["auto"] => () => Device.Auto,
            ["cpu"] => () => Device.Cpu,
            ["gpu"] => () => Device.Gpu(0),
            ["gpu", string number] when ParseNumber<int>(number) is int index and >= 0 => () => Device.Gpu(index),
            _ => Refuse<Func<Device>>(result, "auto, cpu, gpu or gpu:N"),
        };

    /// <summary>Checks the device and every path before any input is read, and commits the outputs last.</summary>
    private void Invoke(ParseResult parsed, Terminal terminal)
    {
        using var files = new FileSet(terminal);
        using JsonReport? report = parsed.GetValue(Json) ? new JsonReport(terminal) : null;
        var run = new CommandRun(parsed, terminal, files, isSingle: parsed.GetValue(_precision) == "single")
        {
            Device = parsed.GetValue(_device)?.Invoke() ?? Device.Auto,
            Output = parsed.GetValue(_output) is string output ? files.AddOutput(output) : null,
            Plot = parsed.GetValue(_plot) is string plot ? files.AddOutput(plot) : null,
            Report = report,
        };
        foreach (string path in Arguments.OfType<Argument<string>>().Select(parsed.GetValue).OfType<string>())
        {
            files.CheckInput(path);
        }

        Run(run);
        files.Commit();
    }
}
