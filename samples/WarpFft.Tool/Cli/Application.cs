using System.CommandLine;
using System.CommandLine.Help;
using WarpFft.Tool.Commands;

namespace WarpFft.Tool.Cli;

/// <summary>The commands, and the exit codes that they share.</summary>
internal static class Application
{
    public const int Done = 0;
    public const int Failed = 1;
    public const int WrongUsage = 2;

    public static int Run(string[] arguments, Terminal terminal)
    {
        var tool = new Command("warpfft", "Spectra, filters, wavelets and linear solves of recordings, tables and arrays, on the GPU or the CPU.")
        {
            new HelpOption(),
            new VersionOption(),
            new SpectrumCommand(terminal),
            new FrameCommand(isAverage: true, terminal),
            new FrameCommand(isAverage: false, terminal),
            new ConvolveCommand(terminal),
            new FftCommand(terminal),
            new IfftCommand(terminal),
            new TrigonometricCommand(isSine: false, terminal),
            new TrigonometricCommand(isSine: true, terminal),
            new DwtCommand(terminal),
            new DenoiseCommand(terminal),
            new SolveCommand(terminal),
            new CompileCommand(terminal),
            new DevicesCommand(terminal),
            new DoctorCommand(terminal),
        };

        // A file may be called @take1.wav, so there are no response files.
        ParseResult parsed = tool.Parse(arguments, new ParserConfiguration { ResponseFileTokenReplacer = null });
        if (parsed.Errors.Count > 0)
        {
            terminal.Say($"warpfft: {string.Join(' ', parsed.Errors.Select(error => error.Message))}\nSee warpfft {(parsed.CommandResult.Command is ToolCommand command ? $"{command.Name} " : "")}--help.");
            return WrongUsage;
        }

        try
        {
            int exit = parsed.Invoke(new InvocationConfiguration { Output = terminal.Results, EnableDefaultExceptionHandler = false });
            if (parsed.Action is HelpAction)
            {
                terminal.Results.WriteLine($"Example:\n  {(parsed.CommandResult.Command as ToolCommand ?? tool.Subcommands.OfType<ToolCommand>().First()).Example}");
            }

            terminal.Results.Flush();
            return exit;
        }
        catch (Exception failure) when (failure is WarpFftException or InvalidDataException or IOException
            or UnauthorizedAccessException or ArgumentException or OutOfMemoryException or OperationCanceledException)
        {
            terminal.Say($"warpfft: {failure.Message}");
            return Failed;
        }
    }
}
