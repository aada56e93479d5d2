using System.CommandLine;
using System.CommandLine.Help;
using WarpFft.Tool.Commands;

namespace WarpFft.Tool.Cli;

/// <summary>Parses the command line, runs the command, and turns a failure into a message and an exit code.</summary>
internal static class Application
{
    public const int Success = 0;
    public const int Failure = 1;
    public const int UsageError = 2;

    /// <summary>The exit code that a shell reports for a process ended by SIGPIPE.</summary>
    public const int BrokenPipe = 141;

    private const string Description =
        "Spectra, filters, wavelets and linear solves of recordings, images, tables and arrays, on the GPU or the CPU.";

    public static int Run(string[] arguments, Terminal terminal)
    {
        var root = new Command("warpfft", Description)
        {
            new HelpOption(),
            new VersionOption(),
            new SpectrumCommand(terminal),
            new PsdCommand(terminal),
            new SpectrogramCommand(terminal),
            new MelCommand(terminal),
            new MfccCommand(terminal),
            new ConvolveCommand(terminal),
            new FilterCommand(terminal),
            new ResampleCommand(terminal),
            new RegisterCommand(terminal),
            new MatchCommand(terminal),
            new DeconvolveCommand(terminal),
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
        ParseResult parsed = root.Parse(arguments, new ParserConfiguration { ResponseFileTokenReplacer = null });
        var command = parsed.CommandResult.Command as ToolCommand;
        if (parsed.Errors.Count > 0)
        {
            string errors = string.Join(' ', parsed.Errors.Select(error => error.Message));
            terminal.WriteMessage(
                $"warpfft: {errors}\nSee warpfft {(command is null ? "" : $"{command.Name} ")}--help.");
            return UsageError;
        }

        try
        {
            int exitCode = parsed.Invoke(
                new InvocationConfiguration { Output = terminal.Output, EnableDefaultExceptionHandler = false });
            if (parsed.Action is HelpAction)
            {
                command ??= root.Subcommands.OfType<ToolCommand>().First();
                terminal.Output.WriteLine($"Example:\n  {command.Example}");
            }

            terminal.Output.Flush();
            return exitCode;
        }
        catch (IOException failure) when (StandardStream.IsBrokenPipe(failure))
        {
            return BrokenPipe;
        }
        catch (Exception failure) when (Explain(failure) is string message)
        {
            terminal.WriteMessage($"warpfft: {message}");
            return Failure;
        }
    }

    /// <summary>
    /// An exception's message without the "(Parameter 'x')" suffix, which names nothing on the command line.
    /// </summary>
    public static string UserMessage(Exception failure) => failure is ArgumentException { ParamName: string name }
        ? failure.Message.Replace($" (Parameter '{name}')", "", StringComparison.Ordinal)
        : failure.Message;

    /// <summary>The message for an expected kind of failure, or null for a bug in the tool.</summary>
    private static string? Explain(Exception failure) => failure switch
    {
        OutOfMemoryException => "The machine ran out of memory. Use a shorter input or --precision single.",
        DeviceOutOfMemoryException =>
            "The device ran out of memory. Use a shorter input, --precision single or another --device.",
        WarpFftException or InvalidDataException or IOException or UnauthorizedAccessException
            or ArgumentException or OperationCanceledException => UserMessage(failure),
        _ => null,
    };
}
