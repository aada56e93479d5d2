using System.Runtime.InteropServices;
using System.Text;
using WarpFft.Tool.Data;

namespace WarpFft.Tool.Formats.Wav;

/// <summary>Writes 32-bit floats, which never clip, with a channel for each row. Past 4 GB the file is RF64.</summary>
internal sealed class WavWriter : ArrayWriter
{
    private const int MostChannels = ushort.MaxValue / sizeof(float);

    private readonly Stream _stream;
    private readonly float[] _chunk = new float[MostChannels];

    public WavWriter(Stream stream, ArrayHeader form, Action<string> warn)
    {
        if (form.IsComplex || form.Shape.Length > 2 || form.Rows > MostChannels)
        {
            throw new InvalidDataException($"A WAV file holds up to {MostChannels} channels of real samples, but the result is {SignalArray.Describe(form.Shape, form.IsComplex)}. Write .npy or .csv.");
        }

        TimeAxis? time = form.Metadata.Time ?? form.Metadata.InputTime;
        double exact = time is { Unit: "s", Rate: >= 0.5 and <= int.MaxValue } known ? known.Rate : throw new InvalidDataException(
            $"A WAV file needs a rate from 1 to {int.MaxValue} Hz, and the signal has {time?.ToString() ?? "none"}. Give --rate.");
        (long rate, long frameBytes, long frames) = ((long)(exact + 0.5), form.Rows * sizeof(float), form.Shape[^1]);
        if (rate != exact)
        {
            warn($"A WAV file's rate is a whole number, so {time} is written as {rate} Hz.");
        }

        _stream = stream;
        using var writer = new BinaryWriter(stream, Encoding.Latin1, leaveOpen: true);
        long data = frames * frameBytes, rest = data + 50;
        bool isLong = rest >= uint.MaxValue;
        void Chunk(string tag, long size)
        {
            writer.Write(tag.AsSpan());
            writer.Write((uint)size);
        }

        Chunk(isLong ? "RF64" : "RIFF", isLong ? uint.MaxValue : rest);
        writer.Write("WAVE".AsSpan());
        if (isLong)
        {
            Chunk("ds64", 28);
            Array.ForEach([rest + 36, data, frames], writer.Write);
            writer.Write(0);
        }

        Chunk("fmt ", 18);
        Array.ForEach<ushort>([3, (ushort)form.Rows], writer.Write);
        Array.ForEach([(uint)rate, uint.CreateSaturating(rate * frameBytes)], writer.Write);
        Array.ForEach<ushort>([(ushort)frameBytes, 32, 0], writer.Write);
        Chunk("fact", 4);
        writer.Write(isLong ? uint.MaxValue : (uint)frames);
        Chunk("data", isLong ? uint.MaxValue : data);
    }

    public override bool AcceptsAllRows => true;

    public override void Write(Tile tile, ReadOnlySpan<double> numbers)
    {
        for (int first = 0, most = _chunk.Length / tile.Rows; first < tile.Length; first += most)
        {
            int frames = Math.Min(most, tile.Length - first);
            for (int channel = 0; channel < tile.Rows; channel++)
            {
                for (int frame = 0; frame < frames; frame++)
                {
                    _chunk[(frame * tile.Rows) + channel] = (float)numbers[(channel * tile.Length) + first + frame];
                }
            }

            _stream.Write(MemoryMarshal.AsBytes(_chunk.AsSpan(0, frames * tile.Rows)));
        }
    }
}
