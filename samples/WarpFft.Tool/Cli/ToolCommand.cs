using System.CommandLine;

namespace WarpFft.Tool.Cli;

/// <summary>What every command has: an example in its help, and a form for scripts.</summary>
internal abstract class ToolCommand : Command
{
    protected ToolCommand(string name, string description, string example)
        : base(name, description)
    {
        Example = $"warpfft {name} {example}".TrimEnd();
        Add(Json);
    }

    public string Example { get; }

    protected Option<bool> Json { get; } = new("--json") { Description = "Print one JSON object." };

    protected void AddAll(params Option[] options) => Array.ForEach(options, Add);
}
