namespace WarpFft.Tool.Cli;

/// <summary>A file that is removed unless it is committed, so a run that fails or is stopped leaves everything as it was.</summary>
internal sealed class PendingFile : IDisposable
{
    private static readonly HashSet<string> s_open = [];
    private static bool s_isStopped;

    private readonly string _path;
    private readonly string? _destination;

    /// <summary>Beside its destination or, with none, among the temporary files.</summary>
    public PendingFile(string? destination)
    {
        string folder = destination is null ? Path.GetTempPath() : Path.GetDirectoryName(Path.GetFullPath(destination))!;
        if (!Directory.Exists(folder) || Directory.Exists(destination))
        {
            throw new IOException($"{destination ?? "A temporary file"} cannot be written: {(Directory.Exists(folder) ? "it is a folder" : $"the folder {folder} does not exist")}.");
        }

        (_path, _destination) = (Path.Combine(folder, $".warpfft-{Path.GetRandomFileName()}"), destination);
        var options = new FileStreamOptions { Mode = FileMode.CreateNew, Access = FileAccess.ReadWrite, Share = FileShare.Delete };
        if (destination is null && !OperatingSystem.IsWindows())
        {
            options.UnixCreateMode = UnixFileMode.UserRead | UnixFileMode.UserWrite;
        }

        lock (s_open)
        {
            Stream = s_isStopped ? throw new OperationCanceledException() : new FileStream(_path, options);
            s_open.Add(_path);
        }
    }

    public Stream Stream { get; }

    /// <summary>For a process that is about to end. None can be made or committed afterwards.</summary>
    public static void RemoveAll()
    {
        lock (s_open)
        {
            s_isStopped = true;
            s_open.ToList().ForEach(File.Delete);
        }
    }

    public static void Commit(params PendingFile[] drafts)
    {
        Array.ForEach(drafts, draft => draft.Stream.Dispose());
        lock (s_open)
        {
            Array.ForEach(s_isStopped ? throw new OperationCanceledException() : drafts, draft => File.Move(draft._path, draft._destination!, overwrite: true));
        }
    }

    public void Dispose()
    {
        lock (s_open)
        {
            s_open.Remove(_path);
            File.Delete(_path);
        }

        Stream.Dispose();
    }
}
