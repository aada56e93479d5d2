using System.CommandLine;
using System.Globalization;
using System.Text;
using System.Text.Json.Nodes;
using WarpFft.Tool.Cli;

namespace WarpFft.Tool.Commands;

internal sealed class CompileCommand : ToolCommand
{
    private readonly Argument<string[]> _sources = new("SOURCE") { Description = "One or more .cu files, or a dash for standard input.", Arity = ArgumentArity.OneOrMore };
    private readonly Option<string?> _output = new("--output", "-o") { Description = "Write the PTX to a file, not to standard output.", HelpName = "FILE" };
    private readonly Option<string[]> _defines = new("--define", "-D") { Description = "A macro.", HelpName = "NAME[=VALUE]" };
    private readonly Option<string[]> _includes = new("--include", "-I") { Description = "A folder of headers.", HelpName = "FOLDER" };
    private readonly Option<string[]> _instances = new("--instance") { Description = "An instance of a template kernel.", HelpName = "\"scale<float>\"" };
    private readonly Option<string[]> _flags = new("--flag") { Description = "One of NVRTC's own options, as --flag=--use_fast_math.", HelpName = "OPTION" };
    private readonly Option<string?> _compiler = new("--nvrtc") { Description = "NVRTC's library or its folder.", HelpName = "PATH" };
    private readonly Option<Version?> _architecture = new("--arch")
    {
        Description = "The oldest card to run on, as 8.6 or sm_86. [default: the compiler's]",
        HelpName = "SM",
        Arity = ArgumentArity.ExactlyOne,
        CustomParser = result =>
        {
            string digits = result.Tokens[0].Value.Split('_')[^1].Replace(".", "", StringComparison.Ordinal);
            bool isValid = int.TryParse(digits, NumberStyles.None, CultureInfo.InvariantCulture, out int number) && number >= 10;
            return isValid ? new Version(number / 10, number % 10) : OptionFactory.Refuse<Version>(result, "a compute capability such as 8.6 or sm_86");
        },
    };

    public CompileCommand(Terminal terminal)
        : base("compile", "Compile CUDA C++ to PTX that an app can ship. It needs NVRTC, and no GPU.", "scale.cu --arch 7.5 -o scale.ptx")
    {
        Add(_sources);
        AddAll(_output, _defines, _includes, _instances, _architecture, _flags, _compiler);
        SetAction(parsed => Run(parsed, terminal));
    }

    private void Run(ParseResult parsed, Terminal terminal)
    {
        var options = new CompileOptions { ComputeCapability = parsed.GetValue(_architecture), CompilerPath = parsed.GetValue(_compiler) };
        void Each(Option<string[]> option, Action<string> add) => Array.ForEach(parsed.GetValue(option) ?? [], add);
        Each(_defines, define => options.Defines[define.Split('=')[0]] = define.Split('=', 2).ElementAtOrDefault(1) ?? "1");
        Each(_includes, options.IncludeDirectories.Add);
        Each(_instances, options.Instances.Add);
        Each(_flags, options.Flags.Add);
        (string[] sources, string? output) = (parsed.GetRequiredValue(_sources), parsed.GetValue(_output));
        if (output is not null && !CommandRun.HasType(output, ".ptx"))
        {
            throw new InvalidDataException($"The output must end in .ptx, so that no source is overwritten, but it is {output}.");
        }

        KernelCode code = sources is ["-"] ? KernelCode.Compile(new StreamReader(terminal.OpenInput()).ReadToEnd(), options) : KernelCode.CompileFiles(sources, options);
        string? ptx = output is null ? Encoding.UTF8.GetString(code.ToArray()) : null;
        if (output is not null)
        {
            using var draft = new PendingFile(output);
            draft.Stream.Write(code.ToArray());
            PendingFile.Commit(draft);
        }

        var json = new JsonObject { ["kernels"] = new JsonArray([.. code.KernelNames.Select(name => (JsonNode)name)]), ["log"] = code.Log, ["output"] = output, ["ptx"] = ptx };
        terminal.Results.Write(parsed.GetValue(Json) ? json.ToJsonString() + Environment.NewLine : ptx);
        terminal.Say(code.Log + (code.KernelNames.Count > 0 ? $"Kernels: {string.Join("; ", code.KernelNames)}" : "There is no kernel. A template needs --instance."));
    }
}
