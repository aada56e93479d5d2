using System.Runtime.InteropServices;

namespace WarpFft.Tool.Cli;

/// <summary>Deletes temporary files when a signal arrives. The signal then ends the process as usual.</summary>
internal sealed class TerminationSignals : IDisposable
{
    private static readonly PosixSignal[] s_portable =
        [PosixSignal.SIGINT, PosixSignal.SIGTERM, PosixSignal.SIGHUP, PosixSignal.SIGQUIT];

    /// <summary>SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU, SIGXFSZ, SIGVTALRM, SIGPROF, SIGIO and SIGPWR.</summary>
    private static readonly int[] s_linuxOnly = [10, 12, 14, 24, 25, 26, 27, 29, 30];

    private readonly List<PosixSignalRegistration> _registrations;

    public TerminationSignals(Terminal terminal)
    {
        IEnumerable<PosixSignal> signals = OperatingSystem.IsLinux()
            ? s_portable.Concat(s_linuxOnly.Select(number => (PosixSignal)number))
            : s_portable;
        _registrations = [.. signals.Select(signal => PosixSignalRegistration.Create(signal, _ => Stop(terminal)))];
    }

    public void Dispose() => _registrations.ForEach(registration => registration.Dispose());

    private static void Stop(Terminal terminal)
    {
        TemporaryFile.DeleteAll();

        // Standard error may be a pipe that nobody reads, and waiting on it must not keep the process alive.
        Task.Run(() => terminal.WriteLastMessage("warpfft: Stopped. An unfinished output file is not kept."))
            .Wait(TimeSpan.FromSeconds(2));
    }
}
