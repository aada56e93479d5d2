namespace WarpFft.Tool.Formats;

/// <summary>An open input file, and the services that the running command offers to its reader.</summary>
/// <param name="Stream">The file's content. It can seek, and stays open until the command ends.</param>
/// <param name="Path">The file's path, or null for standard input.</param>
/// <param name="Warn">Reports a warning about the file, on standard error and in the JSON report.</param>
/// <param name="OpenFile">Opens another input by its path, such as the data of a metadata file.</param>
/// <param name="CreateTemporaryFile">Creates an empty, seekable file that is deleted when the command ends.</param>
internal sealed record InputSource(
    Stream Stream,
    string? Path,
    Action<string> Warn,
    Func<string, Stream> OpenFile,
    Func<Stream> CreateTemporaryFile);
