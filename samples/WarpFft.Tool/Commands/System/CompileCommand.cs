using System.CommandLine;
using System.CommandLine.Parsing;
using System.Text;
using WarpFft.Tool.Cli;
using static WarpFft.Tool.Cli.OptionFactory;

namespace WarpFft.Tool.Commands;

internal sealed class CompileCommand : ToolCommand
{
    private readonly Argument<string[]> _sources = new("SOURCE")
    {
        Description = "One or more .cu files, or a dash for standard input.",
        Arity = ArgumentArity.OneOrMore,
    };

    private readonly Option<string?> _output =
        Text<string?>("--output", "FILE", "Write the PTX to a file, not to standard output.", "-o");

    private readonly Option<string[]> _defines = Text<string[]>("--define", "NAME[=VALUE]", "A macro.", "-D");
    private readonly Option<string[]> _includes = Text<string[]>("--include", "FOLDER", "A folder of headers.", "-I");
    private readonly Option<string?> _compiler = Text<string?>("--nvrtc", "PATH", "NVRTC's library or its folder.");
    private readonly Option<string[]> _instances =
        Text<string[]>("--instance", "\"scale<float>\"", "An instance of a template kernel.");

    private readonly Option<string[]> _flags =
        Text<string[]>("--flag", "OPTION", "One of NVRTC's own options, as --flag=--use_fast_math.");

    private readonly Option<Version?> _architecture = new("--arch")
    {
        Description = "The oldest GPU to run on, as 8.6 or sm_86. [default: the compiler's]",
        HelpName = "SM",
        Arity = ArgumentArity.ExactlyOne,
        CustomParser = ParseArchitecture,
    };

    public CompileCommand(Terminal terminal)
        : base(
            "compile",
            "Compile CUDA C++ to PTX that an app can ship. It needs NVRTC, and no GPU.",
            "scale.cu --arch 7.5 -o scale.ptx")
    {
        Add(_sources);
        AddOptions(_output, _defines, _includes, _instances, _architecture, _flags, _compiler);
        SetAction(parsed => Run(parsed, terminal));
    }

    private static Option<T> Text<T>(string name, string valueName, string description, params string[] aliases) =>
        new(name, aliases) { Description = description, HelpName = valueName };

    private static Version? ParseArchitecture(ArgumentResult result)
    {
        string digits = result.Tokens[0].Value.Split('_')[^1].Replace(".", "", StringComparison.Ordinal);
        return ParseNumber<int>(digits) is int number and >= 10
            ? new Version(number / 10, number % 10)
            : Refuse<Version>(result, "a compute capability such as 8.6 or sm_86");
    }

    private void Run(ParseResult parsed, Terminal terminal)
    {
        string[] sources = parsed.GetRequiredValue(_sources);
        string? path = parsed.GetValue(_output);
        if (path is not null && !FileSet.HasExtension(path, ".ptx"))
        {
            throw new InvalidDataException(
                $"The output must end in .ptx, so that no source is overwritten, but it is {path}.");
        }

        using var files = new FileSet(terminal);
        PendingFile? output = path is null ? null : files.AddOutput(path);
        Array.ForEach(sources, files.CheckInput);
        KernelCode code = sources is [FileSet.StandardInput]
            ? KernelCode.Compile(new StreamReader(terminal.OpenInput()).ReadToEnd(), GetOptions(parsed))
            : KernelCode.CompileFiles(sources, GetOptions(parsed));
        output?.Stream.Write(code.ToArray());
        string? ptx = output is null ? Encoding.UTF8.GetString(code.ToArray()) : null;
        if (parsed.GetValue(Json))
        {
            using var report = new JsonReport(terminal);
            report.Writer.WriteArray("kernels", code.KernelNames, name => report.Writer.WriteStringValue(name));
            report.Writer.WriteString("log", code.Log);
            report.Writer.WriteString("output", path);
            report.Writer.WriteString("ptx", ptx);
            report.Complete();
        }
        else
        {
            terminal.Output.Write(ptx);
        }

        files.Commit();
        string kernels = code.KernelNames.Count > 0
            ? $"Kernels: {string.Join("; ", code.KernelNames)}"
            : "There is no kernel. A template needs --instance.";
        terminal.WriteMessage(code.Log + kernels);
    }

    private CompileOptions GetOptions(ParseResult parsed)
    {
        var options = new CompileOptions
        {
            ComputeCapability = parsed.GetValue(_architecture),
            CompilerPath = parsed.GetValue(_compiler),
        };
        foreach (string define in parsed.GetValue(_defines) ?? [])
        {
            string[] nameAndValue = define.Split('=', 2);
            options.Defines[nameAndValue[0]] = nameAndValue.ElementAtOrDefault(1) ?? "1";
        }

        Array.ForEach(parsed.GetValue(_includes) ?? [], options.IncludeDirectories.Add);
        Array.ForEach(parsed.GetValue(_instances) ?? [], options.Instances.Add);
        Array.ForEach(parsed.GetValue(_flags) ?? [], options.Flags.Add);
        return options;
    }
}
