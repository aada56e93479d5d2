using WarpFft.Tool.Data;
using WarpFft.Tool.Formats.Codecs;
using WarpFft.Tool.Formats.MatrixMarket;
using WarpFft.Tool.Formats.Npy;
using WarpFft.Tool.Formats.Raw;
using WarpFft.Tool.Formats.Tables;
using WarpFft.Tool.Formats.Wav;

namespace WarpFft.Tool.Formats;

/// <summary>Finds an input file's format, checks the user's flags against it, and calls its reader.</summary>
internal static class InputFile
{
    /// <summary>The most samples that a compressed recording or array may expand to in a temporary file.</summary>
    public const long MaxExpandedValues = 1L << 32;

    /// <summary>Opens the file as an array. Its stream must stay open while the array is in use.</summary>
    /// <exception cref="InvalidDataException">The file is damaged, ambiguous, or does not fit the flags.</exception>
    public static SignalArray Read(InputSource source, ReadOptions options)
    {
        if (source.Stream.Length == 0)
        {
            throw new InvalidDataException("It is empty.");
        }

        FileFormat format = FindFormat(source, options);
        if (format.Kind == FormatKind.Unsupported)
        {
            throw new InvalidDataException($"It is {format.Name}, which the tool does not read. {format.Advice}");
        }

        if (FindInapplicableFlag(format, options) is string flag)
        {
            throw new InvalidDataException($"{flag} does not apply, because the file is {format.Name}.");
        }

        SignalArray array = ReadAs(format.Kind, source, options);
        if (options.IsIq)
        {
            array = IqChannels.Combine(array);
        }

        return options.Rate is double rate ? array with { Time = new TimeAxis(rate, "s", "--rate") } : array;
    }

    /// <summary>
    /// The content decides. Only raw samples, which have no signature, are known by a flag or a name.
    /// </summary>
    private static FileFormat FindFormat(InputSource source, ReadOptions options)
    {
        FileFormat format = FileFormat.Detect(source.Stream);
        if (format.IsCertain)
        {
            return format;
        }

        if (SigMFReader.IsMetadata(source.Path) || (SigMFReader.IsData(source.Path) && options.Raw is null))
        {
            return FileFormat.SigMF;
        }

        return (options.Raw ?? RawType.FromExtension(source.Path)) is null ? format : FileFormat.Raw;
    }

    private static string? FindInapplicableFlag(FileFormat format, ReadOptions options)
    {
        bool isTable = format.Kind == FormatKind.Table;
        bool hasUnusedTextFlags = !isTable && !options.OtherFileMayBeTable;
        return options switch
        {
            { Raw: not null } when format.Kind != FormatKind.Raw => "--raw",
            { Channels: > 1 } when format.Kind != FormatKind.Raw => "--channels",
            { ArrayName: not null } when format.Kind != FormatKind.Npz => "--array",
            { Skip: > 0 } when !isTable => "--skip",
            { DecimalMark: not null } when hasUnusedTextFlags => "--decimal",
            { Separator: not null } when hasUnusedTextFlags => "--separator",
            { Encoding: not null } when hasUnusedTextFlags => "--encoding",
            _ => null,
        };
    }

    private static SignalArray ReadAs(FormatKind kind, InputSource source, ReadOptions options)
    {
        source.Stream.Position = 0;
        try
        {
            return kind switch
            {
                FormatKind.Table => TableReader.Read(source, options),
                FormatKind.Wav => WavReader.Read(source),
                FormatKind.Npy => NpyReader.Read(source.Stream),
                FormatKind.Npz => NpzReader.Read(source, options.ArrayName),
                FormatKind.MatrixMarket => MatrixMarketReader.Read(source.Stream),
                FormatKind.SigMF => SigMFReader.Read(source),
                FormatKind.Raw => (options.Raw ?? RawType.FromExtension(source.Path)!).Read(source, options.Channels),
                _ => CodecReader.Read(source, kind),
            };
        }
        catch (EndOfStreamException cause)
        {
            throw new InvalidDataException("It is cut short: it ends inside its header.", cause);
        }
    }
}
