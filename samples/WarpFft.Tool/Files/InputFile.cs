using System.Text;

namespace WarpFft.Tool.Files;

/// <summary>Reads a file by what it holds, whatever it is called.</summary>
internal static class InputFile
{
    public static NumericArray Read(string path, Terminal terminal)
    {
        try
        {
            using FileStream stream = Directory.Exists(path) ? throw new InvalidDataException("It is a folder.") : File.OpenRead(path);
            return Read(stream, warning => terminal.Say($"warpfft: warning: {path}: {warning}"));
        }
        catch (InvalidDataException failure)
        {
            throw new InvalidDataException($"{path}: {failure.Message}", failure);
        }
    }

    public static NumericArray Read(Stream stream, Action<string> warn)
    {
        if (!stream.CanSeek)
        {
            throw new InvalidDataException("It is a pipe or a device. Save it to a file first.");
        }

        try
        {
            byte[] start = new byte[NpyReader.Magic.Length];
            stream.ReadAtLeast(start, start.Length, throwOnEndOfStream: false);
            string magic = Encoding.Latin1.GetString(start);
            stream.Position = 0;
            return magic == NpyReader.Magic ? NpyReader.Read(stream)
                : magic == MatrixMarketReader.Magic[..6] ? new MatrixMarketReader(new StreamReader(stream)).Read()
                : WavReader.Recognises(magic[..4]) ? new WavReader(stream, magic[..4]).Read(warn)
                : throw new InvalidDataException(stream.Length == 0 ? "It is empty." : "It is neither a WAV nor a .npy file.");
        }
        catch (EndOfStreamException cause)
        {
            throw new InvalidDataException("It is cut short: it ends inside its header.", cause);
        }
    }
}
