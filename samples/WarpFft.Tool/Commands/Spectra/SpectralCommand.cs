using System.CommandLine;
using WarpFft.Tool.Cli;
using WarpFft.Tool.Data;
using static WarpFft.Tool.Cli.OptionFactory;

namespace WarpFft.Tool.Commands;

/// <summary>The base of the commands that measure a signal against frequency.</summary>
internal abstract class SpectralCommand : SignalCommand
{
    private readonly Option<Window?> _window;
    private readonly Option<double?> _from = Number<double>(
        "--from", "SECONDS", "Use the samples from this time on.", "a time in seconds, such as 1.5");

    private readonly Option<double?> _to = Number<double>(
        "--to", "SECONDS", "Use the samples before this time.", "a time in seconds, such as 1.5");

    private readonly Option<double?> _center = Number<double>(
        "--center",
        "HZ",
        "The frequency that an IQ recording was tuned to. It is added to every frequency.",
        "a frequency in hertz, such as 100.1e6");

    private readonly Option<FrequencyRange?> _range =
        Frequencies("--range", "The frequencies that the plot shows, in hertz.");

    private readonly Option<bool> _log = new("--log") { Description = "Give the plot a logarithmic frequency axis." };

    protected SpectralCommand(string name, string description, string example, string defaultWindow, Terminal terminal)
        : base(name, description, example, ExtraOutputs.Plot, terminal)
    {
        _window = WindowOption.Create(defaultWindow);
        AddOptions(_window, _from, _to, _center, _range, _log);
    }

    protected Window? GetWindow(CommandRun run) => run.Get(_window);

    /// <summary>The value of <c>--center</c>, if it was given.</summary>
    protected double? GetCenter(CommandRun run) => run.Get(_center);

    /// <summary>Whether the run draws anything that <c>--range</c> and <c>--log</c> apply to.</summary>
    protected virtual bool Draws(CommandRun run) => run.Plot is not null;

    /// <summary>Reads the part of the signal, or of every channel, that the flags select.</summary>
    protected SignalArray ReadSignal(CommandRun run)
    {
        var interval = new TimeInterval(run.Get(_from), run.Get(_to));
        if (interval.From >= interval.To)
        {
            throw new InvalidDataException($"--from {interval.From} must be before --to {interval.To}.");
        }

        if ((run.Get(_range) is not null || run.Get(_log)) && !Draws(run))
        {
            throw new InvalidDataException("--range and --log apply to a plot. Give --plot FILE.svg.");
        }

        SignalArray signal = ReadChannels(run, interval.Crop);
        if (GetCenter(run) is not null && !signal.IsComplex)
        {
            throw new InvalidDataException(
                "--center applies to IQ recordings, and these samples are real. --iq reads two channels as I and Q.");
        }

        if (GetCenter(run) is not null && signal.Time?.Unit != "s")
        {
            throw new InvalidDataException("--center is in hertz, so the recording needs a rate. Give --rate.");
        }

        if (signal.Time is null)
        {
            run.Terminal.WriteMessage("With no rate, frequencies are in cycles per sample. --rate gives one.");
        }

        return signal;
    }

    /// <summary>The frequencies of a signal's bins, and those that its plot shows.</summary>
    protected FrequencyAxis CreateFrequencyAxis(CommandRun run, SignalArray signal, int transformLength)
    {
        var axis = new FrequencyAxis(signal.Time ?? TimeAxis.PerSample, transformLength, signal.IsComplex)
        {
            Center = GetCenter(run) ?? 0,
            Range = run.Get(_range),
            IsLogarithmic = run.Get(_log),
        };
        axis.Validate();
        return axis;
    }
}
