using System.Runtime.InteropServices;
using System.Text;
using WarpFft.Tool.Data;

namespace WarpFft.Tool.Formats.Npy;

/// <summary>Writes .npy version 1.0, little-endian and row-major.</summary>
internal sealed class NpyWriter : ArrayWriter
{
    /// <summary>The data starts at a multiple of this.</summary>
    private const int Alignment = 64;

    private readonly Stream _stream;
    private readonly ArrayHeader _form;
    private readonly long _start;
    private readonly int _valueBytes;
    private readonly float[] _singles = new float[1 << 14];

    public NpyWriter(Stream stream, ArrayHeader form)
    {
        (_stream, _form, _valueBytes) = (stream, form, (form.IsSingle ? 4 : 8) * form.NumbersPerValue);
        string shape = string.Join(", ", form.Shape) + (form.Shape.Length == 1 ? "," : "");
        string header = $"{{'descr': '<{(form.IsComplex ? 'c' : 'f')}{_valueBytes}', 'fortran_order': False, 'shape': ({shape}), }}";
        int unpadded = NpyReader.Magic.Length + 4 + header.Length + 1;
        header += new string(' ', -unpadded & (Alignment - 1)) + '\n';

        using var writer = new BinaryWriter(stream, Encoding.Latin1, leaveOpen: true);
        writer.Write($"{NpyReader.Magic}\x01\x00".AsSpan());
        writer.Write((ushort)header.Length);
        writer.Write(header.AsSpan());
        _start = stream.Position;
    }

    public override bool AcceptsAllRows => true;

    public override void Write(Tile tile, ReadOnlySpan<double> numbers)
    {
        int runs = tile.Length == _form.Shape[^1] ? 1 : tile.Rows, each = numbers.Length / runs;
        for (int run = 0; run < runs; run++)
        {
            _stream.Position = _start + ((((tile.FirstRow + run) * _form.Shape[^1]) + tile.Start) * _valueBytes);
            for (int done = 0; done < each; done += _singles.Length)
            {
                ReadOnlySpan<double> chunk = numbers.Slice((run * each) + done, Math.Min(_singles.Length, each - done));
                for (int index = 0; _form.IsSingle && index < chunk.Length; index++)
                {
                    _singles[index] = (float)chunk[index];
                }

                _stream.Write(_form.IsSingle ? MemoryMarshal.AsBytes(_singles.AsSpan(0, chunk.Length)) : MemoryMarshal.AsBytes(chunk));
            }
        }
    }
}
