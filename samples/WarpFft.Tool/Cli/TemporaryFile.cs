using Microsoft.Win32.SafeHandles;

namespace WarpFft.Tool.Cli;

/// <summary>
/// A file that disappears unless it is moved into place. Where the file system allows, it has no name until then, so
/// that even a crash or SIGKILL leaves nothing behind.
/// </summary>
internal sealed class TemporaryFile : IDisposable
{
    private const UnixFileMode OwnerOnly = UnixFileMode.UserRead | UnixFileMode.UserWrite;
    private const UnixFileMode Everyone = OwnerOnly
        | UnixFileMode.GroupRead | UnixFileMode.GroupWrite | UnixFileMode.OtherRead | UnixFileMode.OtherWrite;

    private static readonly Lock s_lock = new();
    private static readonly HashSet<string> s_paths = [];
    private static bool s_isTerminating;

    private readonly string _path;
    private bool _hasName;

    /// <summary>Creates the file in a folder. One that is not private gets the permissions of any new file.</summary>
    public TemporaryFile(string folder, bool isPrivate = true)
    {
        _path = Path.Combine(folder, $".warpfft-{Path.GetRandomFileName()}");
        UnixFileMode mode = isPrivate ? OwnerOnly : Everyone;
        if (OperatingSystem.IsLinux() && Libc.CreateUnnamedFile(folder, mode) is SafeFileHandle handle)
        {
            Stream = new FileStream(handle, FileAccess.ReadWrite);
            return;
        }

        var options = new FileStreamOptions
        {
            Mode = FileMode.CreateNew,
            Access = FileAccess.ReadWrite,
            Share = FileShare.Delete,
        };
        if (!OperatingSystem.IsWindows())
        {
            options.UnixCreateMode = mode;
        }

        using (DeferSignals())
        {
            Stream = new FileStream(_path, options);
            RegisterName();
        }
    }

    public FileStream Stream { get; }

    /// <summary>Makes <see cref="DeleteAll"/>, and with it the end of the process, wait until the scope ends.</summary>
    /// <exception cref="OperationCanceledException">A signal has already arrived.</exception>
    public static Lock.Scope DeferSignals()
    {
        Lock.Scope scope = s_lock.EnterScope();
        if (s_isTerminating)
        {
            scope.Dispose();
            throw new OperationCanceledException();
        }

        return scope;
    }

    /// <summary>Deletes the files of a process that is about to end. None can be created or moved afterwards.</summary>
    public static void DeleteAll()
    {
        lock (s_lock)
        {
            s_isTerminating = true;
            s_paths.ToList().ForEach(File.Delete);
        }
    }

    /// <summary>Closes the file and renames it, atomically replacing any file at the destination.</summary>
    public void MoveTo(string destination)
    {
        using (DeferSignals())
        {
            if (!_hasName)
            {
                Libc.Link(Stream.SafeFileHandle, _path);
                RegisterName();
            }

            Stream.Dispose();
            if (OperatingSystem.IsWindows() && File.Exists(destination))
            {
                // Unlike a move, this keeps the old file's access control list.
                File.Replace(_path, destination, destinationBackupFileName: null);
            }
            else
            {
                File.Move(_path, destination, overwrite: true);
            }
        }
    }

    public void Dispose()
    {
        lock (s_lock)
        {
            if (s_paths.Remove(_path))
            {
                File.Delete(_path);
            }
        }

        try
        {
            Stream.Dispose();
        }
        catch (IOException)
        {
            // Flushing a discarded file to a full disk must not hide the failure that discarded it.
        }
    }

    private void RegisterName()
    {
        s_paths.Add(_path);
        _hasName = true;
    }
}
