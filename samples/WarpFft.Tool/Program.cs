using WarpFft.Tool.Cli;

var terminal = new Terminal(StandardStream.OpenOutput(), StandardStream.OpenError())
{
    OpenInput = Console.OpenStandardInput,
    IsErrorInteractive = !Console.IsErrorRedirected,
    IsOutputInteractive = !Console.IsOutputRedirected,
};
using var signals = new TerminationSignals(terminal);
return Application.Run(args, terminal);
