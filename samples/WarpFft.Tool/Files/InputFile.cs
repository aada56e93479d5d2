using System.Text;
using WarpFft.Tool.Tables;

namespace WarpFft.Tool.Files;

/// <summary>Reads a file by what it holds, whatever it is called.</summary>
internal static class InputFile
{
    /// <summary>The stream can seek, and must stay open while the signals are in use.</summary>
    public static Signals Read(Stream stream, ReadOptions options, Action<string> warn)
    {
        try
        {
            Signals signals = Recognise(stream, options, warn);
            signals = signals.Number is null && (options.Reading == Reading.Series || options.Column is not null) ? signals.Pick(options.Column) : signals;
            return options.Rate is double rate ? signals with { Rate = new Rate(rate, "s", "--rate") } : signals;
        }
        catch (EndOfStreamException cause)
        {
            throw new InvalidDataException("It is cut short: it ends inside its header.", cause);
        }
    }

    private static Signals Recognise(Stream stream, ReadOptions options, Action<string> warn)
    {
        byte[] start = new byte[NpyReader.Magic.Length];
        stream.ReadAtLeast(start, start.Length, throwOnEndOfStream: false);
        string magic = Encoding.Latin1.GetString(start);
        (bool isNpy, bool isWav) = (magic == NpyReader.Magic, WavReader.Recognises(magic[..4]));
        if (options.Raw is not null && (isNpy || isWav))
        {
            warn($"It starts like a {(isNpy ? ".npy" : "WAV")} file, and --raw reads that header as samples.");
        }

        return stream.Length == 0 ? throw new InvalidDataException("It is empty.")
            : options.Raw is RawType raw ? raw.Read(stream, options.Channels, warn)
            : isNpy ? NpyReader.Read(stream)
            : isWav ? new WavReader(stream, magic[..4]).Read(warn)
            : MatrixMarketReader.TryRead(stream) is NumericArray matrix ? Signals.Of(matrix)
            : new TableSignals(new Table(stream, options, warn), options, warn).Read();
    }
}
