using WarpFft.Tool.Data;
using WarpFft.Tool.Formats.Codecs;
using WarpFft.Tool.Formats.Npy;
using WarpFft.Tool.Formats.Tables;
using WarpFft.Tool.Formats.Wav;

namespace WarpFft.Tool.Formats;

/// <summary>Chooses the format of a result by the extension of its file.</summary>
internal static class OutputFile
{
    /// <summary>Creates the writer, or refuses a result that the format cannot hold. The stream can seek.</summary>
    public static ArrayWriter CreateWriter(string path, Stream stream, ArrayHeader header, Action<string> warn) =>
        Path.GetExtension(path).ToLowerInvariant() switch
        {
            ".npy" => new NpyWriter(stream, header),
            ".wav" => new WavWriter(stream, header),
            ".png" => new ImageWriter(CodecKind.Png, (FileStream)stream, header, warn),
            ".tif" or ".tiff" => new ImageWriter(CodecKind.Tiff, (FileStream)stream, header, warn),
            _ => new CsvWriter(new StreamWriter(stream, bufferSize: 1 << 16), header),
        };

    /// <summary>Creates the writer of a result that goes to standard output.</summary>
    public static ArrayWriter CreateTextWriter(TextWriter text, ArrayHeader header) => new CsvWriter(text, header);
}
