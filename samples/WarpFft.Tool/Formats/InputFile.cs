using System.Text;
using WarpFft.Tool.Data;
using WarpFft.Tool.Formats.MatrixMarket;
using WarpFft.Tool.Formats.Npy;
using WarpFft.Tool.Formats.Raw;
using WarpFft.Tool.Formats.Tables;
using WarpFft.Tool.Formats.Wav;

namespace WarpFft.Tool.Formats;

/// <summary>Reads a file by what it holds, whatever it is called.</summary>
internal static class InputFile
{
    /// <summary>The stream can seek, and must stay open while the signals are in use.</summary>
    public static SignalArray Read(InputSource source, ReadOptions options)
    {
        try
        {
            SignalArray signals = Recognise(source.Stream, options, source.Warn);
            return options.Rate is double rate ? signals with { Time = new TimeAxis(rate, "s", "--rate") } : signals;
        }
        catch (EndOfStreamException cause)
        {
            throw new InvalidDataException("It is cut short: it ends inside its header.", cause);
        }
    }

    private static SignalArray Recognise(Stream stream, ReadOptions options, Action<string> warn)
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
            : MatrixMarketReader.TryRead(stream) is NumericArray matrix ? SignalArray.From(matrix)
            : new TableSignals(new Table(stream, options, warn), options, warn).Read();
    }
}
