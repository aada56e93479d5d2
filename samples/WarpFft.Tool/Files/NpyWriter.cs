using System.Runtime.InteropServices;
using System.Text;

namespace WarpFft.Tool.Files;

/// <summary>Writes .npy version 1.0, little-endian and row-major.</summary>
internal static class NpyWriter
{
    /// <summary>The data starts at a multiple of this.</summary>
    private const int Alignment = 64;

    public static void Write(Stream stream, NumericArray array)
    {
        string type = $"<{(array.IsComplex ? 'c' : 'f')}{(array.IsSingle ? 4 : 8) * array.Parts}";
        string shape = string.Join(", ", array.Shape) + (array.Shape.Length == 1 ? "," : "");
        string header = $"{{'descr': '{type}', 'fortran_order': False, 'shape': ({shape}), }}";
        int unpadded = NpyReader.Magic.Length + 4 + header.Length + 1;
        header += new string(' ', -unpadded & (Alignment - 1)) + '\n';

        using var writer = new BinaryWriter(stream, Encoding.Latin1, leaveOpen: true);
        writer.Write($"{NpyReader.Magic}\x01\x00".AsSpan());
        writer.Write((ushort)header.Length);
        writer.Write(header.AsSpan());
        foreach (double[] chunk in array.Numbers.Chunk(1 << 12))
        {
            writer.Write(array.IsSingle
                ? MemoryMarshal.AsBytes(Array.ConvertAll(chunk, number => (float)number).AsSpan())
                : MemoryMarshal.AsBytes(chunk.AsSpan()));
        }
    }
}
