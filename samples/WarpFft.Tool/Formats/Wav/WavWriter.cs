using System.Runtime.InteropServices;
using System.Text;
using WarpFft.Tool.Data;

namespace WarpFft.Tool.Formats.Wav;

/// <summary>Writes 32-bit floats, which never clip, with a channel for each row. Past 4 GB the file is RF64.</summary>
internal sealed class WavWriter : ArrayWriter
{
    private const int MaxChannels = ushort.MaxValue / sizeof(float);
    private const int FloatFormatBytes = 18;
    private const int Ds64Bytes = 28;

    /// <summary>KSDATAFORMAT_SUBTYPE_IEEE_FLOAT, which names the encoding in the extensible form.</summary>
    private static readonly Guid s_floatSubtype = new("00000003-0000-0010-8000-00aa00389b71");

    private readonly Stream _stream;
    private readonly float[] _interleaved = new float[MaxChannels];

    /// <exception cref="InvalidDataException">A WAV file cannot hold the result's shape or rate.</exception>
    public WavWriter(Stream stream, ArrayHeader header)
    {
        if (header.IsComplex || header.Shape.Length > 2 || header.Rows > MaxChannels)
        {
            throw new InvalidDataException(
                $"A WAV file holds up to {MaxChannels} channels of real samples, but the result is "
                + $"{SignalArray.Describe(header.Shape, header.IsComplex)}. Write .npy or .csv.");
        }

        int channels = (int)header.Rows;
        uint rate = RequireRate(header.Metadata.Time ?? header.Metadata.InputTime, channels);
        _stream = stream;
        using var writer = new BinaryWriter(stream, Encoding.Latin1, leaveOpen: true);
        WriteHeader(writer, channels, header.Shape[^1], rate, header.Metadata.ChannelMask);
    }

    public override bool AcceptsAllRows => true;

    public override void Write(Tile tile, ReadOnlySpan<double> numbers)
    {
        int framesPerBlock = _interleaved.Length / tile.Rows;
        for (int first = 0; first < tile.Length; first += framesPerBlock)
        {
            int frames = Math.Min(framesPerBlock, tile.Length - first);
            for (int channel = 0; channel < tile.Rows; channel++)
            {
                for (int frame = 0; frame < frames; frame++)
                {
                    double sample = numbers[(channel * tile.Length) + first + frame];
                    _interleaved[(frame * tile.Rows) + channel] = ToSingle(sample);
                }
            }

            _stream.Write(MemoryMarshal.AsBytes(_interleaved.AsSpan(0, frames * tile.Rows)));
        }
    }

    private static float ToSingle(double sample) => float.IsFinite((float)sample) || !double.IsFinite(sample)
        ? (float)sample
        : throw new InvalidDataException(
            $"The value {sample:G4} overflows a WAV file's 32-bit floats. Write .npy or .csv.");

    /// <summary>The header stores the rate, and the bytes in a second, as 32-bit integers.</summary>
    private static uint RequireRate(TimeAxis? time, int channels)
    {
        long maxRate = uint.MaxValue / (channels * sizeof(float));
        double rate = time is { Unit: "s" } ? time.Rate : 0;
        double whole = Math.Round(rate);
        if (whole < 1 || whole > maxRate || Math.Abs(rate - whole) > 1e-9 * rate)
        {
            throw new InvalidDataException(
                $"A WAV file needs a rate that is a whole number from 1 to {maxRate} Hz, and the signal has "
                + $"{time?.ToString() ?? "none"}. Give --rate (or --to, in resample), or write .csv or .npy.");
        }

        return (uint)whole;
    }

    private static void WriteHeader(BinaryWriter writer, int channels, long frames, uint rate, uint? channelMask)
    {
        int frameBytes = channels * sizeof(float);
        int formatBytes = channelMask is null ? FloatFormatBytes : WavFormat.ExtensibleBytes;
        long dataBytes = frames * frameBytes;
        long riffBytes = "WAVE".Length + (3 * Chunk.HeaderBytes) + formatBytes + sizeof(uint) + dataBytes;
        bool isRf64 = riffBytes >= uint.MaxValue;

        StartChunk(writer, isRf64 ? "RF64" : "RIFF", isRf64 ? uint.MaxValue : riffBytes);
        writer.Write("WAVE".AsSpan());
        if (isRf64)
        {
            StartChunk(writer, "ds64", Ds64Bytes);
            writer.Write(riffBytes + Chunk.HeaderBytes + Ds64Bytes);
            writer.Write(dataBytes);
            writer.Write(frames);

            // The table of other chunks' sizes is empty.
            writer.Write(0);
        }

        StartChunk(writer, "fmt ", formatBytes);
        writer.Write(channelMask is null ? WavFormat.IeeeFloat : WavFormat.Extensible);
        writer.Write((ushort)channels);
        writer.Write(rate);
        writer.Write((uint)(rate * frameBytes));
        writer.Write((ushort)frameBytes);
        writer.Write((ushort)(8 * sizeof(float)));
        writer.Write((ushort)(formatBytes - FloatFormatBytes));
        if (channelMask is uint mask)
        {
            writer.Write((ushort)(8 * sizeof(float)));
            writer.Write(mask);
            writer.Write(s_floatSubtype.ToByteArray());
        }

        StartChunk(writer, "fact", sizeof(uint));
        writer.Write(isRf64 ? uint.MaxValue : (uint)frames);
        StartChunk(writer, "data", isRf64 ? uint.MaxValue : dataBytes);
    }

    private static void StartChunk(BinaryWriter writer, string tag, long size)
    {
        writer.Write(tag.AsSpan());
        writer.Write((uint)size);
    }
}
