using System.Buffers.Binary;

namespace WarpFft.Tool.Formats;

internal enum NumberKind
{
    Signed,
    Unsigned,
    Float,
}

/// <summary>How a binary file stores one number: an integer of 1 to 8 bytes, or a float of 2, 4 or 8.</summary>
internal readonly record struct NumberFormat(NumberKind Kind, int Bytes, bool IsBigEndian)
{
    /// <summary>Every number is loaded as a 64-bit word, so a source buffer needs this much padding.</summary>
    public const int PaddingBytes = sizeof(ulong);

    /// <summary>Whether integers are scaled so that their full range is -1 to 1, as for audio samples.</summary>
    public bool IsScaled { get; init; }

    public bool IsValid => Kind == NumberKind.Float ? Bytes is 2 or 4 or 8 : Bytes is >= 1 and <= 8;

    /// <summary>Converts stored numbers to doubles. Both strides count numbers, not bytes.</summary>
    public void Decode(
        ReadOnlySpan<byte> source, int sourceStride, Span<double> destination, int destinationStride, int count)
    {
        int unusedBits = 64 - (8 * Bytes);
        int strideBytes = sourceStride * Bytes;
        double scale = IsScaled ? Math.ScaleB(1, unusedBits - 63) : 1;
        double unsignedOffset = IsScaled ? 1 : 0;
        NumberKind kind = Kind;
        bool isBigEndian = IsBigEndian;
        for (int index = 0; index < count; index++)
        {
            ulong word = BinaryPrimitives.ReadUInt64LittleEndian(source[(index * strideBytes)..]);
            ulong leftAligned = isBigEndian ? BinaryPrimitives.ReverseEndianness(word) : word << unusedBits;
            destination[index * destinationStride] = kind switch
            {
                NumberKind.Signed => ((long)leftAligned >> unusedBits) * scale,
                NumberKind.Unsigned => ((leftAligned >> unusedBits) * scale) - unsignedOffset,
                _ when unusedBits == 32 => BitConverter.UInt32BitsToSingle((uint)(leftAligned >> 32)),
                _ when unusedBits == 0 => BitConverter.UInt64BitsToDouble(leftAligned),
                _ => (double)BitConverter.UInt16BitsToHalf((ushort)(leftAligned >> 48)),
            };
        }
    }
}
