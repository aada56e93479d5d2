namespace WarpFft.Tool.Files;

/// <summary>Writes a result beside its destination and then moves it there, so a failure leaves the old file whole.</summary>
internal static class OutputFile
{
    public static bool HasKnownType(string path) => Is(path, ".npy") || Is(path, ".csv");

    public static void Write(string path, NumericArray array, Columns columns) => Replace(path, stream =>
    {
        if (Is(path, ".npy"))
        {
            NpyWriter.Write(stream, array);
        }
        else
        {
            using var writer = new StreamWriter(stream);
            CsvWriter.Write(writer, array, columns);
        }
    });

    public static void Replace(string path, Action<Stream> write)
    {
        string folder = Path.GetDirectoryName(Path.GetFullPath(path))!;
        if (!Directory.Exists(folder))
        {
            throw new DirectoryNotFoundException($"{path} cannot be written: the folder {folder} does not exist.");
        }

        string draft = Path.Combine(folder, $".warpfft-{Path.GetRandomFileName()}");
        try
        {
            using (FileStream stream = File.Create(draft))
            {
                write(stream);
            }

            File.Move(draft, path, overwrite: true);
        }
        finally
        {
            File.Delete(draft);
        }
    }

    private static bool Is(string path, string extension) => path.EndsWith(extension, StringComparison.OrdinalIgnoreCase);
}
