using System.Runtime.InteropServices;
using System.Text;
using WarpFft.Tool.Data;

namespace WarpFft.Tool.Formats.Npy;

/// <summary>Writes .npy version 1.0, little-endian and row-major. Tiles may arrive in any order.</summary>
internal sealed class NpyWriter : ArrayWriter
{
    /// <summary>The header is padded so that the data starts at a multiple of this many bytes.</summary>
    private const int Alignment = 64;

    private readonly Stream _stream;
    private readonly ArrayHeader _header;
    private readonly long _dataStart;
    private readonly int _valueBytes;
    private readonly float[] _singles = new float[1 << 14];

    public NpyWriter(Stream stream, ArrayHeader header)
    {
        _stream = stream;
        _header = header;
        _valueBytes = (header.IsSingle ? sizeof(float) : sizeof(double)) * header.NumbersPerValue;

        string type = $"<{(header.IsComplex ? 'c' : 'f')}{_valueBytes}";
        string shape = string.Join(", ", header.Shape) + (header.Shape.Length == 1 ? "," : "");
        string text = $"{{'descr': '{type}', 'fortran_order': False, 'shape': ({shape}), }}";
        string prefix = $"{NpyHeader.Magic}\x01\x00";
        int unpaddedBytes = prefix.Length + sizeof(ushort) + text.Length + 1;
        text += new string(' ', -unpaddedBytes & (Alignment - 1)) + '\n';

        using var writer = new BinaryWriter(stream, Encoding.Latin1, leaveOpen: true);
        writer.Write(prefix.AsSpan());
        writer.Write((ushort)text.Length);
        writer.Write(text.AsSpan());
        _dataStart = stream.Position;
    }

    public override bool AcceptsAllRows => true;

    public override bool AcceptsAnyOrder => true;

    public override void Write(Tile tile, ReadOnlySpan<double> numbers)
    {
        // Whole rows are contiguous in the file, and are written as one run.
        long rowLength = _header.Shape[^1];
        int runs = tile.Length == rowLength ? 1 : tile.Rows;
        int runLength = numbers.Length / runs;
        for (int run = 0; run < runs; run++)
        {
            _stream.Position = _dataStart + ((((tile.FirstRow + run) * rowLength) + tile.Start) * _valueBytes);
            for (int done = 0; done < runLength; done += _singles.Length)
            {
                WriteChunk(numbers.Slice((run * runLength) + done, Math.Min(_singles.Length, runLength - done)));
            }
        }
    }

    private void WriteChunk(ReadOnlySpan<double> numbers)
    {
        if (!_header.IsSingle)
        {
            _stream.Write(MemoryMarshal.AsBytes(numbers));
            return;
        }

        for (int index = 0; index < numbers.Length; index++)
        {
            _singles[index] = (float)numbers[index];
        }

        _stream.Write(MemoryMarshal.AsBytes(_singles.AsSpan(0, numbers.Length)));
    }
}
