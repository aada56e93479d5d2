using System.Text;
using WarpFft.Tool.Data;

namespace WarpFft.Tool.Formats.Wav;

/// <summary>Reads RIFF, RIFX and RF64 files of PCM or float samples, scaled so that full scale is 1.</summary>
internal sealed class WavReader(Stream stream, string container)
{
    private const int Pcm = 1;
    private const int IeeeFloat = 3;
    private const int Extensible = 0xFFFE;

    /// <summary>In RF64, "see the ds64 chunk"; from a recorder that could not seek, "to the end".</summary>
    private const long UnknownSize = uint.MaxValue;

    private readonly bool _isBigEndian = container == "RIFX";

    public static bool Recognises(string magic) => magic is "RIFF" or "RIFX" or "RF64" or "BW64";

    /// <summary>One row for each channel; a single channel is a plain vector.</summary>
    public SignalArray Read(Action<string> warn)
    {
        stream.Position = 8;
        if (ReadTag() != "WAVE")
        {
            throw new InvalidDataException("It is a RIFF file, but not a WAV file.");
        }

        Layout? layout = null;
        (long Start, long Size)? data = null;
        long longSize = UnknownSize;
        while (layout is null || data is null)
        {
            string? tag = stream.Length - stream.Position >= 8 ? ReadTag() : null;
            if (tag is null || tag.Any(char.IsControl))
            {
                throw new InvalidDataException($"The WAV file is cut short or damaged: it has no {(layout is null ? "fmt" : "data")} chunk.");
            }

            long size = ReadNumber(4), start = stream.Position;
            switch (tag)
            {
                case "fmt ":
                    layout = ReadLayout(size);
                    break;
                case "ds64":
                    ReadNumber(8);
                    longSize = ReadNumber(8);
                    break;
                case "data":
                    data = (start, size == UnknownSize ? longSize : size);
                    break;
            }

            stream.Position = Math.Min(stream.Length, start + size + (size & 1));
        }

        stream.Position = data.Value.Start;
        return ReadSamples(layout, data.Value.Size, warn);
    }

    private Layout ReadLayout(long size)
    {
        long encoding = ReadNumber(2), channels = ReadNumber(2), rate = ReadNumber(4);
        ReadNumber(4);
        long frameBytes = ReadNumber(2), bits = ReadNumber(2);
        if (encoding == Extensible && size >= 40)
        {
            // Past the extension's size, the valid bits and the speaker mask, a GUID starts with the encoding.
            ReadNumber(8);
            encoding = ReadNumber(4);
        }

        if (encoding is not (Pcm or IeeeFloat))
        {
            throw new InvalidDataException($"Its samples are compressed (WAV format 0x{encoding:X4}). Save it as PCM or float.");
        }

        int bytes = channels == 0 ? 0 : (int)(frameBytes / channels);
        NumberKind kind = encoding == IeeeFloat ? NumberKind.Float : bytes == 1 ? NumberKind.Unsigned : NumberKind.Signed;
        var format = new NumberFormat(kind, bytes, _isBigEndian) { IsScaled = true };
        return size >= 16 && format.IsValid && rate > 0 && bytes * channels == frameBytes && bits <= 8 * bytes
            ? new Layout(format, (int)channels, rate)
            : throw new InvalidDataException(
                $"Its fmt chunk makes no sense: {channels} channels of {bits} bits in frames of {frameBytes} bytes, at {rate} Hz.");
    }

    private SignalArray ReadSamples(Layout layout, long size, Action<string> warn)
    {
        (NumberFormat format, int channels, long rate) = layout;
        long frameBytes = format.Bytes * channels, present = stream.Length - stream.Position;
        long frames = Math.Clamp(size == UnknownSize ? present : size, 0, present) / frameBytes;
        if (frames > 0 && size > present && size != UnknownSize)
        {
            warn($"It is cut short: the header promises {size / frameBytes} frames and {frames} are present.");
        }

        return StoredArray.Recording(stream, format, channels, frames) with { Time = new TimeAxis(rate, "s", "the header") };
    }

    private string ReadTag() => Encoding.Latin1.GetString(ReadBytes(4), 0, 4);

    private long ReadNumber(int bytes)
    {
        Span<double> number = [0];
        new NumberFormat(NumberKind.Unsigned, bytes, _isBigEndian).Decode(ReadBytes(bytes), 1, number, 1, 1);
        return (long)number[0];
    }

    private byte[] ReadBytes(int count)
    {
        byte[] bytes = new byte[NumberFormat.Reach];
        stream.ReadExactly(bytes, 0, count);
        return bytes;
    }

    private sealed record Layout(NumberFormat Format, int Channels, long Rate);
}
