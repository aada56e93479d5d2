using System.Buffers.Binary;

namespace WarpFft.Tool.Formats;

internal enum NumberKind
{
    Signed,
    Unsigned,
    Float,
}

/// <summary>How a file stores one number: an integer of 1 to 8 bytes, or a float of 2, 4 or 8.</summary>
internal readonly record struct NumberFormat(NumberKind Kind, int Bytes, bool IsBigEndian)
{
    /// <summary>The bytes that must follow a number's start, since it is read as part of a whole word.</summary>
    public const int Reach = 8;

    /// <summary>Whether an integer's range stands for -1 to 1. Narrower samples lie at the top of their bytes.</summary>
    public bool IsScaled { get; init; }

    public bool IsValid => Kind == NumberKind.Float ? Bytes is 2 or 4 or 8 : Bytes is >= 1 and <= 8;

    /// <summary>Decodes numbers that are some numbers apart in the source, and others in the destination.</summary>
    public void Decode(ReadOnlySpan<byte> source, int sourceStep, Span<double> destination, int destinationStep, int count)
    {
        (NumberKind kind, int spare, bool isBigEndian) = (Kind, 64 - (8 * Bytes), IsBigEndian);
        (double scale, double silence) = IsScaled ? (Math.ScaleB(1, spare - 63), kind == NumberKind.Unsigned ? 1 : 0) : (1, 0);
        for (int index = 0, bytes = sourceStep * Bytes; index < count; index++)
        {
            ulong word = BinaryPrimitives.ReadUInt64LittleEndian(source[(index * bytes)..]);
            ulong top = isBigEndian ? BinaryPrimitives.ReverseEndianness(word) : word << spare;
            destination[index * destinationStep] = kind switch
            {
                NumberKind.Signed => ((long)top >> spare) * scale,
                NumberKind.Unsigned => ((top >> spare) * scale) - silence,
                _ when spare == 32 => BitConverter.UInt32BitsToSingle((uint)(top >> 32)),
                _ when spare == 0 => BitConverter.UInt64BitsToDouble(top),
                _ => (double)BitConverter.UInt16BitsToHalf((ushort)(top >> 48)),
            };
        }
    }
}
