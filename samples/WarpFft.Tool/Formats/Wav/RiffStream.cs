using System.Text;

namespace WarpFft.Tool.Formats.Wav;

/// <summary>A chunk of a RIFF file.</summary>
/// <param name="Tag">The four characters that name the chunk.</param>
/// <param name="Start">The position of the chunk's content.</param>
/// <param name="Size">The size of the content in bytes, as the chunk states it.</param>
internal sealed record Chunk(string Tag, long Start, long Size)
{
    public const int HeaderBytes = 8;

    /// <summary>The position after the content, and after the byte that pads an odd size.</summary>
    public long End => Start + Size + (Size & 1);
}

/// <summary>Reads the tags and numbers of a RIFF file, in the byte order that its first tag gives.</summary>
internal sealed class RiffStream
{
    private readonly Stream _stream;

    public RiffStream(Stream stream)
    {
        _stream = stream;
        Length = stream.Length;
        IsBigEndian = ReadTag(0) == "RIFX";
    }

    public long Length { get; }

    public bool IsBigEndian { get; }

    /// <summary>The chunk whose header is at the position, or null if the bytes there cannot be a header.</summary>
    public Chunk? ReadChunk(long position)
    {
        if (position > Length - Chunk.HeaderBytes)
        {
            return null;
        }

        string tag = ReadTag(position);
        return tag.Any(char.IsControl)
            ? null
            : new Chunk(tag, position + Chunk.HeaderBytes, ReadNumber(position + 4, 4));
    }

    public string ReadTag(long position) => Encoding.Latin1.GetString(ReadBytes(position, 4));

    public long ReadNumber(long position, int bytes)
    {
        byte[] stored = ReadBytes(position, bytes);
        return (IsBigEndian ? stored : stored.Reverse()).Aggregate(0L, (number, part) => (number << 8) | part);
    }

    /// <summary>Whether every byte from the position to the end of the file is 0.</summary>
    public bool IsZeroFrom(long position)
    {
        byte[] buffer = new byte[1 << 16];
        _stream.Position = position;
        for (int count = _stream.Read(buffer); count > 0; count = _stream.Read(buffer))
        {
            if (buffer.AsSpan(0, count).ContainsAnyExcept((byte)0))
            {
                return false;
            }
        }

        return true;
    }

    public byte[] ReadBytes(long position, int count)
    {
        byte[] bytes = new byte[count];
        _stream.Position = position;
        _stream.ReadExactly(bytes);
        return bytes;
    }
}
