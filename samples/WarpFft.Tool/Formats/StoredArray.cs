using WarpFft.Tool.Data;

namespace WarpFft.Tool.Formats;

/// <summary>
/// A binary array that starts at a stream's current position. Any tile of it is read through one small buffer.
/// A record is a run of values that are contiguous in the file: a row, or a frame of interleaved channels.
/// </summary>
internal sealed class StoredArray(Stream stream, NumberFormat format, long recordLength, int numbersPerValue)
{
    private const int ChunkValues = 1 << 14;

    private readonly long _start = stream.Position;
    private readonly int _valueBytes = numbersPerValue * format.Bytes;
    private readonly byte[] _chunk =
        new byte[(ChunkValues * numbersPerValue * format.Bytes) + NumberFormat.PaddingBytes];

    /// <summary>Opens interleaved channels as channels x samples, or a single channel as a 1-D array.</summary>
    public static SignalArray OpenChannels(
        Stream stream, NumberFormat format, int channels, long frames, bool isComplex = false)
    {
        long[] shape = channels == 1 ? [frames] : [channels, frames];
        return Open(stream, format, shape, isComplex, isColumnMajor: true) with { HasChannels = true };
    }

    /// <summary>Opens an array. A column-major one may have at most two axes.</summary>
    public static SignalArray Open(Stream stream, NumberFormat format, long[] shape, bool isComplex, bool isColumnMajor)
    {
        if (shape.Contains(0))
        {
            throw new InvalidDataException("It holds no samples.");
        }

        bool isTransposed = isColumnMajor && shape.Length > 1;
        var stored = new StoredArray(stream, format, isTransposed ? shape[0] : shape[^1], isComplex ? 2 : 1);
        return new SignalArray(shape, isComplex, isTransposed ? stored.ReadTransposed : stored.ReadRows)
        {
            IsUnscaledInt16 = format is { Kind: NumberKind.Signed, Bytes: 2, IsScaled: false },
        };
    }

    private void ReadRows(Tile tile, Span<double> destination) =>
        Read(tile, destination, recordStride: tile.Length, valueStride: 1);

    private void ReadTransposed(Tile tile, Span<double> destination)
    {
        var records = new Tile(tile.Start, tile.Length, tile.FirstRow, tile.Rows);
        Read(records, destination, recordStride: 1, valueStride: tile.Length);
    }

    /// <summary>Reads a tile whose rows are records. The strides place records and values in the destination.</summary>
    private void Read(Tile tile, Span<double> destination, int recordStride, int valueStride)
    {
        int recordsPerChunk = (int)Math.Max(1, ChunkValues / recordLength);
        int chunkPitch = (int)Math.Min(recordLength, ChunkValues);
        for (int record = 0; record < tile.Rows; record += recordsPerChunk)
        {
            for (int value = 0; value < tile.Length; value += ChunkValues)
            {
                var records = new Axis(Math.Min(recordsPerChunk, tile.Rows - record), chunkPitch, recordStride);
                var values = new Axis(Math.Min(ChunkValues, tile.Length - value), 1, valueStride);
                long firstValue = ((tile.FirstRow + record) * recordLength) + tile.Start + value;
                stream.Position = _start + (firstValue * _valueBytes);
                stream.ReadExactly(_chunk, 0, (((records.Count - 1) * chunkPitch) + values.Count) * _valueBytes);

                // The longer axis goes in the inner loop.
                (Axis outer, Axis inner) = records.Count > values.Count ? (values, records) : (records, values);
                int offset = ((record * recordStride) + (value * valueStride)) * numbersPerValue;
                DecodeChunk(outer, inner, destination[offset..]);
            }
        }
    }

    private void DecodeChunk(Axis outer, Axis inner, Span<double> destination)
    {
        for (int index = 0; index < outer.Count; index++)
        {
            for (int part = 0; part < numbersPerValue; part++)
            {
                format.Decode(
                    _chunk.AsSpan((index * outer.ChunkStride * _valueBytes) + (part * format.Bytes)),
                    inner.ChunkStride * numbersPerValue,
                    destination[((index * outer.DestinationStride * numbersPerValue) + part)..],
                    inner.DestinationStride * numbersPerValue,
                    inner.Count);
            }
        }
    }

    /// <summary>One axis of a chunk. The strides count values.</summary>
    private readonly record struct Axis(int Count, int ChunkStride, int DestinationStride);
}
