using System.Runtime.InteropServices;
using System.Text;
using WarpFft.Tool.Cli;

var results = new StreamWriter(Console.OpenStandardOutput(), new UTF8Encoding(false), bufferSize: 1 << 16);
var terminal = new Terminal(results, Console.Error)
{
    OpenInput = Console.OpenStandardInput,
    ShowsMessages = !Console.IsErrorRedirected,
    ShowsResults = !Console.IsOutputRedirected,
};

// The signal then ends the process, wherever it is, as a shell expects.
void Stop(PosixSignalContext signal)
{
    terminal.Say("warpfft: Stopped. An unfinished output file is not kept.", isLast: true);
    PendingFile.RemoveAll();
}

using PosixSignalRegistration interrupt = PosixSignalRegistration.Create(PosixSignal.SIGINT, Stop), terminate = PosixSignalRegistration.Create(PosixSignal.SIGTERM, Stop);
return Application.Run(args, terminal);
