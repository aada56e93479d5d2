namespace WarpFft.Tool.Cli;

/// <summary>
/// An output file. It is written to a temporary file, and its destination changes only in <see cref="Commit"/>, so a
/// run that fails or is stopped leaves the destination as it was.
/// </summary>
internal sealed class PendingFile : IDisposable
{
    private const int MaxSymbolicLinks = 40;

    private readonly TemporaryFile _content;

    /// <summary>Whether the destination is a FIFO or a device.</summary>
    private readonly bool _isSpecial;

    /// <summary>The folder that holds the temporary file.</summary>
    private readonly string _folder;

    /// <summary>Creates the temporary file, or refuses a destination that cannot be written.</summary>
    public PendingFile(string path)
    {
        Name = path;
        _isSpecial = Libc.GetStatus(Path.GetFullPath(path)) is { IsRegularFile: false };
        Destination = _isSpecial ? Path.GetFullPath(path) : ResolveLinks(path);
        _folder = Path.GetDirectoryName(Destination)!;
        if (Directory.Exists(Destination))
        {
            throw new IOException($"{path} cannot be written: it is a folder.");
        }

        if (!Directory.Exists(_folder))
        {
            throw new IOException($"{path} cannot be written: the folder {_folder} does not exist.");
        }

        bool exists = File.Exists(Destination);
        try
        {
            if (exists && !_isSpecial)
            {
                // A rename would replace even a read-only file.
                OpenDestination().Dispose();
            }

            TemporaryFile? sibling = _isSpecial ? null : TryCreateSibling(exists);
            IsCopied = sibling is null || (exists && !CanReplaceByRename(sibling));
            _folder = sibling is null ? Path.GetTempPath() : _folder;
            _content = sibling ?? new TemporaryFile(_folder);
        }
        catch (UnauthorizedAccessException failure)
        {
            throw new IOException($"{path} cannot be written: permission is denied.", failure);
        }
    }

    /// <summary>The path as the user gave it.</summary>
    public string Name { get; }

    /// <summary>The full path of the file that will be written.</summary>
    public string Destination { get; }

    /// <summary>Whether the content will be copied into the destination, rather than renamed over it.</summary>
    public bool IsCopied { get; }

    public Stream Stream => _content.Stream;

    /// <summary>The full path that a chain of symbolic links leads to. The file there need not exist.</summary>
    public static string ResolveLinks(string path)
    {
        string current = Path.GetFullPath(path);
        for (int links = 0; links <= MaxSymbolicLinks; links++)
        {
            // A ".." in a link's target is relative to the link's real folder.
            string folder = Path.GetDirectoryName(current) ?? current;
            folder = (OperatingSystem.IsLinux() ? Libc.GetRealPath(folder) : null) ?? Path.GetFullPath(folder);
            current = Path.Combine(folder, Path.GetFileName(current));
            if (new FileInfo(current).LinkTarget is not string target)
            {
                return current;
            }

            current = Path.Combine(folder, target);
        }

        throw new IOException($"{path} is a loop of symbolic links.");
    }

    /// <summary>Refuses content that the disk has no room for.</summary>
    public void RequireSpace(double bytes)
    {
        const double SmallFileBytes = 1 << 26;
        bool isNetworkShare = _folder.StartsWith(@"\\", StringComparison.Ordinal);
        if (bytes < SmallFileBytes || isNetworkShare)
        {
            return;
        }

        // Some virtual file systems report no size at all.
        var drive = new DriveInfo(_folder);
        if (drive.TotalSize > 0 && bytes > drive.AvailableFreeSpace)
        {
            throw new IOException(
                $"{Name} needs at least {bytes / 1e9:0.##} GB, "
                + $"and the disk of {_folder} has {drive.AvailableFreeSpace / 1e9:0.##} GB free.");
        }
    }

    /// <summary>Puts the content in the destination.</summary>
    public void Commit()
    {
        if (_isSpecial)
        {
            using FileStream destination = OpenDestination();
            Stream.Position = 0;
            Stream.CopyTo(destination);
        }
        else if (IsCopied)
        {
            Overwrite();
        }
        else
        {
            if (!OperatingSystem.IsWindows() && File.Exists(Destination))
            {
                File.SetUnixFileMode(_content.Stream.SafeFileHandle, File.GetUnixFileMode(Destination));
            }

            _content.MoveTo(Destination);
        }
    }

    public void Dispose() => _content.Dispose();

    private FileStream OpenDestination() =>
        new(Destination, FileMode.Open, FileAccess.Write, FileShare.ReadWrite, bufferSize: 0);

    /// <summary>A temporary file beside the destination, or null if only the existing file is writable there.</summary>
    private TemporaryFile? TryCreateSibling(bool destinationExists)
    {
        try
        {
            return new TemporaryFile(_folder, isPrivate: destinationExists);
        }
        catch (UnauthorizedAccessException) when (destinationExists)
        {
            return null;
        }
    }

    /// <summary>Whether a rename keeps the destination's hard links, owner, group and access control list.</summary>
    private bool CanReplaceByRename(TemporaryFile replacement)
    {
        if (Libc.GetStatus(Destination) is not Libc.FileStatus old)
        {
            return true;
        }

        string newPath = Libc.GetPath(replacement.Stream.SafeFileHandle);
        return Libc.GetStatus(newPath) is Libc.FileStatus created
            && old.LinkCount == 1
            && old.User == created.User
            && old.Group == created.Group
            && old.Device == created.Device
            && !Libc.HasAccessControlList(Destination)
            && !Libc.HasAccessControlList(newPath);
    }

    /// <summary>Copies the content in. The file grows first, so a full disk leaves the old content intact.</summary>
    private void Overwrite()
    {
        using Lock.Scope scope = TemporaryFile.DeferSignals();
        using FileStream destination = OpenDestination();
        long oldLength = destination.Length;
        try
        {
            destination.Position = oldLength;
            Stream.Position = oldLength;
            Stream.CopyTo(destination);
        }
        catch
        {
            destination.SetLength(oldLength);
            throw;
        }

        long newLength = Stream.Length;
        Stream.SetLength(Math.Min(oldLength, newLength));
        Stream.Position = 0;
        destination.Position = 0;
        Stream.CopyTo(destination);
        destination.SetLength(newLength);
    }
}
