using System.CommandLine;

namespace WarpFft.Tool.Cli;

/// <summary>The base of every command: an example for its help, and the <c>--json</c> flag.</summary>
internal abstract class ToolCommand : Command
{
    protected ToolCommand(string name, string description, string exampleArguments)
        : base(name, description)
    {
        Example = $"warpfft {name} {exampleArguments}".TrimEnd();
        Add(Json);
    }

    public string Example { get; }

    protected Option<bool> Json { get; } = new("--json") { Description = "Print one JSON object." };

    protected void AddOptions(params Option[] options) => Array.ForEach(options, Add);
}
