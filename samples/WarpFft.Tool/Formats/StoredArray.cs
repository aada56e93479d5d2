using WarpFft.Tool.Data;

namespace WarpFft.Tool.Formats;

/// <summary>Lines of binary values from the stream's position on, of which any part can be read with little memory.</summary>
internal sealed class StoredArray(Stream stream, NumberFormat format, long lineLength, int parts)
{
    private const int ChunkValues = 1 << 14;

    private readonly long _start = stream.Position;
    private readonly byte[] _chunk = new byte[(ChunkValues * parts * format.Bytes) + NumberFormat.Reach];

    /// <summary>Interleaved channels. A single one is a plain vector.</summary>
    public static SignalArray Recording(Stream stream, NumberFormat format, int channels, long frames, bool isComplex = false) =>
        Open(stream, format, channels == 1 ? [frames] : [channels, frames], isComplex, isColumnMajor: true) with { HasChannels = true };

    /// <summary>If it is column-major, it has two axes at most.</summary>
    public static SignalArray Open(Stream stream, NumberFormat format, long[] shape, bool isComplex, bool isColumnMajor)
    {
        if (shape.Contains(0))
        {
            throw new InvalidDataException("It holds no samples.");
        }

        isColumnMajor &= shape.Length > 1;
        var stored = new StoredArray(stream, format, isColumnMajor ? shape[0] : shape[^1], isComplex ? 2 : 1);
        return new SignalArray(shape, isComplex, isColumnMajor
            ? (tile, destination) => stored.Read(new Tile(tile.Start, tile.Length, tile.FirstRow, tile.Rows), destination, 1, tile.Length)
            : (tile, destination) => stored.Read(tile, destination, tile.Length, 1));
    }

    /// <summary>The tile's rows are lines. In the destination, its lines and a line's values are those steps apart.</summary>
    private void Read(Tile tile, Span<double> destination, int lineStep, int valueStep)
    {
        int together = (int)Math.Max(1, ChunkValues / lineLength), pitch = (int)Math.Min(lineLength, ChunkValues), size = parts * format.Bytes;
        for (int line = 0; line < tile.Rows; line += together)
        {
            for (int value = 0; value < tile.Length; value += ChunkValues)
            {
                (int lines, int values) = (Math.Min(together, tile.Rows - line), Math.Min(ChunkValues, tile.Length - value));
                stream.Position = _start + ((((tile.FirstRow + line) * lineLength) + tile.Start + value) * size);
                stream.ReadExactly(_chunk, 0, (((lines - 1) * pitch) + values) * size);

                // The inner loop takes the longer way.
                (int Count, int From, int To) down = (lines, pitch, lineStep), along = (values, 1, valueStep);
                ((int Count, int From, int To) outer, (int Count, int From, int To) inner) = lines > values ? (along, down) : (down, along);
                for (int index = 0; index < outer.Count * parts; index++)
                {
                    (int run, int part) = Math.DivRem(index, parts);
                    Span<double> to = destination[((((line * lineStep) + (value * valueStep) + (run * outer.To)) * parts) + part)..];
                    format.Decode(_chunk.AsSpan((run * outer.From * size) + (part * format.Bytes)), inner.From * parts, to, inner.To * parts, inner.Count);
                }
            }
        }
    }
}
