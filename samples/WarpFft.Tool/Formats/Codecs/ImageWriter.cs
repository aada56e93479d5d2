using System.Buffers.Binary;
using System.Runtime.InteropServices;
using System.Text;
using WarpFft.Tool.Data;

namespace WarpFft.Tool.Formats.Codecs;

/// <summary>Gathers a result, and writes it as a grey PNG image or as a TIFF stack of floats.</summary>
internal sealed class ImageWriter : ArrayWriter
{
    /// <summary>A TIFF's offsets have 32 bits. This leaves room for its directories.</summary>
    private const double MaxTiffBytes = 4e9;

    private readonly CodecKind _codec;
    private readonly FileStream _file;
    private readonly ArrayHeader _header;
    private readonly Action<string> _warn;
    private readonly double[] _pixels;

    public ImageWriter(CodecKind codec, FileStream file, ArrayHeader header, Action<string> warn)
    {
        double count = SignalArray.CountValues(header.Shape);
        string result = SignalArray.Describe(header.Shape, header.IsComplex);
        if (header.IsComplex || header.Shape.Length is not (2 or 3))
        {
            throw new InvalidDataException(
                $"An image file holds real values along 2 or 3 axes, but the result is {result}. Write .npy or .csv.");
        }

        if (codec == CodecKind.Png && header.Shape is [> 1, _, _])
        {
            throw new InvalidDataException($"A PNG file holds one image, but the result is {result}. Write .tif.");
        }

        if (codec == CodecKind.Tiff && count * (header.IsSingle ? sizeof(float) : sizeof(double)) > MaxTiffBytes)
        {
            throw new InvalidDataException($"A TIFF file holds up to 4 GB, but the result is {result}. Write .npy.");
        }

        MemoryLimit.Require(count * (sizeof(double) + sizeof(float)), $"An image file of {result}", "Write .npy.");
        _codec = codec;
        _file = file;
        _header = header;
        _warn = warn;
        _pixels = new double[NumericArray.CheckCount(count)];
    }

    public override bool AcceptsAnyOrder => true;

    public override void Write(Tile tile, ReadOnlySpan<double> numbers)
    {
        for (int row = 0; row < tile.Rows; row++)
        {
            int first = (int)(((tile.FirstRow + row) * _header.Shape[^1]) + tile.Start);
            numbers.Slice(row * tile.Length, tile.Length).CopyTo(_pixels.AsSpan(first));
        }
    }

    public override void Complete()
    {
        if (_codec == CodecKind.Png)
        {
            EncodePng();
        }
        else if (_header.IsSingle)
        {
            Encode(Array.ConvertAll(_pixels, pixel => (float)pixel));
        }
        else
        {
            Encode(_pixels);
        }
    }

    /// <summary>
    /// Keeps the values of what looks like an 8-bit or a 16-bit image, and stretches any other range.
    /// </summary>
    private void EncodePng()
    {
        // Ringing may pass the ends of a format's range by this share of the image's own range.
        const double MaxOvershoot = 0.05;

        // An image whose values stay below these would look black if it kept them.
        const double MinByteHigh = 2;
        const double MinUInt16High = 1024;

        // A range below this share of the values is only their rounding.
        double rounding = _header.IsSingle ? 1e-5 : 1e-13;
        IEnumerable<double> finite = _pixels.Where(double.IsFinite).DefaultIfEmpty();
        (double low, double high) = (finite.Min(), finite.Max());
        double margin = MaxOvershoot * (high - low);
        bool isFlat = high - low <= rounding * Math.Abs(high);
        bool Fits(double minHigh, double max) => (high > minHigh || isFlat) && low >= -margin && high <= max + margin;
        void EncodeUInt16(Func<double, double> toLevel) => Encode(Array.ConvertAll(
            _pixels, pixel => BinaryPrimitives.ReverseEndianness(ushort.CreateSaturating(Math.Round(toLevel(pixel))))));

        bool isByte = Fits(MinByteHigh, byte.MaxValue);
        if (!isByte && !Fits(MinUInt16High, ushort.MaxValue))
        {
            _warn($"In the PNG file, black is {low:G6} and white is {high:G6}. A .tif file keeps the values.");
            EncodeUInt16(pixel => isFlat ? 0 : (pixel - low) / (high - low) * ushort.MaxValue);
            return;
        }

        int white = isByte ? byte.MaxValue : ushort.MaxValue;
        if (Math.Round(low) < 0 || Math.Round(high) > white)
        {
            _warn($"The PNG file clips values from {low:G6} to {high:G6} at 0 and {white}. A .tif file keeps them.");
        }

        if (isByte)
        {
            Encode(Array.ConvertAll(_pixels, pixel => byte.CreateSaturating(Math.Round(pixel))));
        }
        else
        {
            EncodeUInt16(pixel => pixel);
        }
    }

    private void Encode<T>(T[] pixels)
        where T : unmanaged
    {
        var layout = new SampleLayout
        {
            Pages = _header.Shape.Length == 3 ? _header.Shape[0] : 1,
            Rows = _header.Shape[^2],
            Columns = _header.Shape[^1],
            SampleBytes = Marshal.SizeOf<T>(),
        };
        byte[] message = new byte[NativeCodecs.MessageBytes];
        ref byte first = ref MemoryMarshal.GetArrayDataReference((Array)pixels);
        nint length = NativeCodecs.Encode(_codec, first, layout, _file.SafeFileHandle, message, message.Length);
        if (length != 0)
        {
            throw new IOException($"The image cannot be written. {Encoding.UTF8.GetString(message, 0, (int)length)}");
        }
    }
}
