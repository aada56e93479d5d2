namespace WarpFft.Tool.Cli;

/// <summary>The files of one run. It refuses an output that is also an input or another output.</summary>
internal sealed class FileSet(Terminal terminal) : IDisposable
{
    public const string StandardInput = "-";

    private readonly List<IDisposable> _openFiles = [];
    private readonly List<PendingFile> _outputs = [];
    private bool _hasReadStandardInput;

    public static bool HasExtension(string path, string extension) =>
        path.EndsWith(extension, StringComparison.OrdinalIgnoreCase);

    /// <summary>Adds an output. All outputs are added before any input is checked or opened.</summary>
    public PendingFile AddOutput(string path)
    {
        if (FindOutput(path) is PendingFile other)
        {
            throw new IOException($"{other.Name} and {path} are the same file. Give each output its own.");
        }

        _outputs.Add(new PendingFile(path));
        return _outputs[^1];
    }

    /// <summary>Refuses an input that is missing, or that an output would overwrite.</summary>
    public void CheckInput(string path)
    {
        bool isStandardInput = path == StandardInput;
        if (!isStandardInput && !File.Exists(path))
        {
            throw new IOException(Directory.Exists(path) ? $"{path} is a folder." : $"{path} does not exist.");
        }

        if (FindOutput(isStandardInput ? "/dev/stdin" : path) is PendingFile output)
        {
            throw new IOException(
                $"The output {output.Name} is also an input, and writing it would destroy that data. "
                + "Give -o or --plot another file.");
        }
    }

    /// <summary>Opens an input as a seekable stream. A pipe is first copied to a temporary file.</summary>
    public Stream OpenInput(string path)
    {
        CheckInput(path);
        if (path == StandardInput && _hasReadStandardInput)
        {
            throw new IOException("Only one file can come from standard input.");
        }

        _hasReadStandardInput |= path == StandardInput;
        Stream stream = path == StandardInput
            ? terminal.OpenInput()
            : new FileStream(path, FileMode.Open, FileAccess.Read, FileShare.ReadWrite);
        _openFiles.Add(stream);
        if (stream.CanSeek)
        {
            return stream;
        }

        FileStream copy = CreateTemporaryFile();
        stream.CopyTo(copy);
        copy.Position = 0;
        return copy;
    }

    /// <summary>Creates an empty file that is deleted when the run ends.</summary>
    public FileStream CreateTemporaryFile()
    {
        var file = new TemporaryFile(Path.GetTempPath());
        _openFiles.Add(file);
        return file.Stream;
    }

    /// <summary>Puts the outputs in place. Everything that can still fail comes before the first rename.</summary>
    public void Commit()
    {
        terminal.Output.Flush();
        _outputs.ForEach(output => output.Stream.Flush());
        _outputs.FindAll(output => output.IsCopied).ForEach(output => output.Commit());
        using (TemporaryFile.DeferSignals())
        {
            _outputs.FindAll(output => !output.IsCopied).ForEach(output => output.Commit());
        }
    }

    public void Dispose()
    {
        _outputs.ForEach(output => output.Dispose());
        _openFiles.ForEach(file => file.Dispose());
    }

    /// <summary>The output that is the same file as the path, under any name or link.</summary>
    private PendingFile? FindOutput(string path)
    {
        if (Libc.GetStatus(Path.GetFullPath(path)) is Libc.FileStatus file)
        {
            return _outputs.Find(output => file.IsRegularFile
                && Libc.GetStatus(output.Destination) is Libc.FileStatus other
                && other.Device == file.Device
                && other.Inode == file.Inode);
        }

        var comparison = OperatingSystem.IsWindows() ? StringComparison.OrdinalIgnoreCase : StringComparison.Ordinal;
        return _outputs.Find(output => output.Destination.Equals(PendingFile.ResolveLinks(path), comparison));
    }
}
