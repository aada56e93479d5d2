namespace WarpFft.Tool.Files;

internal enum NumberKind
{
    Signed,
    Unsigned,
    Float,
}

/// <summary>How a file stores one number: an integer of 1 to 8 bytes, or a float of 2, 4 or 8.</summary>
internal readonly record struct NumberFormat(NumberKind Kind, int Bytes, bool IsBigEndian)
{
    private const int ChunkNumbers = 1 << 14;

    public bool IsValid => Kind == NumberKind.Float ? Bytes is 2 or 4 or 8 : Bytes is >= 1 and <= 8;

    /// <summary>Reads <paramref name="count"/> numbers a chunk at a time.</summary>
    public IEnumerable<double> Read(Stream stream, int count)
    {
        byte[] chunk = new byte[ChunkNumbers * Bytes];
        for (int left = count; left > 0; left -= ChunkNumbers)
        {
            int bytes = Math.Min(left, ChunkNumbers) * Bytes;
            stream.ReadExactly(chunk, 0, bytes);
            for (int offset = 0; offset < bytes; offset += Bytes)
            {
                yield return Decode(chunk.AsSpan(offset));
            }
        }
    }

    /// <summary>The number at the start of <paramref name="source"/>.</summary>
    public double Decode(ReadOnlySpan<byte> source)
    {
        ulong bits = 0;
        for (int index = 0; index < Bytes; index++)
        {
            bits = (bits << 8) | source[IsBigEndian ? index : Bytes - 1 - index];
        }

        int spare = 64 - (8 * Bytes);
        return (Kind, Bytes) switch
        {
            (NumberKind.Unsigned, _) => (double)bits,
            (NumberKind.Signed, _) => (long)(bits << spare) >> spare,
            (_, 2) => (double)BitConverter.UInt16BitsToHalf((ushort)bits),
            (_, 4) => BitConverter.UInt32BitsToSingle((uint)bits),
            _ => BitConverter.UInt64BitsToDouble(bits),
        };
    }
}
