using System.CommandLine;

namespace WarpFft.Tool.Commands;

/// <summary>A command on one channel or column of its file.</summary>
internal abstract class SeriesCommand : ComputeCommand
{
    private readonly Option<string?> _column = new("--column")
    {
        Description = "A WAV's channel or a 2-D array's column, from 1. [default: 1]",
        HelpName = "C",
    };

    private readonly Option<double?> _rate = Positive<double>("--rate", "HZ", "Samples per second, in place of a WAV's own.");

    protected SeriesCommand(string name, string description, Terminal terminal)
        : base(name, description, terminal)
    {
        Add(_column);
        Add(_rate);
    }

    protected Series ReadSeries(ParseResult parsed) => Series.Select(Read(parsed), parsed.GetValue(_column), parsed.GetValue(_rate));
}
