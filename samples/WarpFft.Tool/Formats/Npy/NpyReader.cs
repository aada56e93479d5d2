using System.Globalization;
using System.Text;
using System.Text.RegularExpressions;
using WarpFft.Tool.Data;

namespace WarpFft.Tool.Formats.Npy;

/// <summary>Reads NumPy's .npy format, versions 1 to 3: any plain numeric type, byte order and axis order.</summary>
internal static partial class NpyReader
{
    public const string Magic = "\x93NUMPY";

    private const int MaxHeaderBytes = 1 << 16;

    public static SignalArray Read(Stream stream)
    {
        string header = ReadHeader(stream);
        (NumberFormat format, bool isComplex) = ParseType(header);
        Match order = Order().Match(header), dimensions = Shape().Match(header);
        if (!order.Success || !dimensions.Success)
        {
            throw new InvalidDataException("Its .npy header is damaged: it gives no valid shape or axis order.");
        }

        double[] lengths = [.. dimensions.Groups[1].Captures.Select(length => double.Parse(length.Value, CultureInfo.InvariantCulture))];
        double needed = lengths.Contains(0) ? 0 : lengths.Aggregate((isComplex ? 2.0 : 1) * format.Bytes, (product, length) => product * length);
        if (needed > stream.Length - stream.Position)
        {
            throw new InvalidDataException($"It is cut short: the header promises {needed:G19} bytes of data and {stream.Length - stream.Position} are present.");
        }

        long[] shape = lengths.Length == 0 ? [1] : Array.ConvertAll(lengths, length => (long)length);
        bool isFortran = order.Groups[1].Value == "True";
        return isFortran && shape.Length > 2
            ? SignalArray.From(ReverseAxes(StoredArray.Open(stream, format, [.. shape.Reverse()], isComplex, isColumnMajor: false).ToArray()))
            : StoredArray.Open(stream, format, shape, isComplex, isFortran);
    }

    private static string ReadHeader(Stream stream)
    {
        stream.Position = Magic.Length;
        using var reader = new BinaryReader(stream, Encoding.UTF8, leaveOpen: true);
        byte major = reader.ReadByte(), minor = reader.ReadByte();
        long length = major switch
        {
            1 => reader.ReadUInt16(),
            2 or 3 => reader.ReadUInt32(),
            _ => throw new InvalidDataException($"It is .npy version {major}.{minor}; versions 1 to 3 are known."),
        };
        byte[] header = length <= MaxHeaderBytes
            ? new byte[length]
            : throw new InvalidDataException($"Its .npy header claims {length} bytes; the limit is {MaxHeaderBytes}.");
        stream.ReadExactly(header);
        return Encoding.UTF8.GetString(header);
    }

    private static (NumberFormat Format, bool IsComplex) ParseType(string header)
    {
        Match type = Type().Match(header);
        if (!type.Success)
        {
            throw new InvalidDataException(Records().IsMatch(header)
                ? "It holds a record type. Save one field as a plain numeric array."
                : "Its .npy header is damaged: it gives no type.");
        }

        string code = type.Groups[2].Value;
        bool isComplex = code[0] == 'c';
        NumberKind? kind = code[0] switch
        {
            'i' => NumberKind.Signed,
            'u' or 'b' => NumberKind.Unsigned,
            'f' or 'c' => NumberKind.Float,
            _ => null,
        };
        int bytes = int.TryParse(code.AsSpan(1), out int size) ? size / (isComplex ? 2 : 1) : 0;
        var format = new NumberFormat(kind ?? default, bytes, IsBigEndian: type.Groups[1].Value == ">");
        return kind is not null && format.IsValid
            ? (format, isComplex)
            : throw new InvalidDataException($"Its type, {code}, is not an integer, float or complex type of up to 64 bits a part.");
    }

    private static NumericArray ReverseAxes(NumericArray array)
    {
        int[] shape = [.. array.Shape.Reverse()], axes = Array.FindAll(shape, length => length > 1);
        double[] numbers = new double[array.Numbers.Length];
        for (int value = 0; value < array.Count; value++)
        {
            (int rest, int place) = (value, 0);
            foreach (int length in axes)
            {
                (rest, int coordinate) = Math.DivRem(rest, length);
                place = (place * length) + coordinate;
            }

            Array.Copy(array.Numbers, value * array.NumbersPerValue, numbers, place * array.NumbersPerValue, array.NumbersPerValue);
        }

        return array with { Shape = shape, Numbers = numbers };
    }

    [GeneratedRegex("""['"]descr['"]\s*:\s*['"]([<>|=]?)([^'"]{1,20})['"]""")]
    private static partial Regex Type();

    [GeneratedRegex("""['"]descr['"]\s*:\s*\[""")]
    private static partial Regex Records();

    [GeneratedRegex("""['"]fortran_order['"]\s*:\s*(True|False)""")]
    private static partial Regex Order();

    [GeneratedRegex("""['"]shape['"]\s*:\s*\((?>\s*([0-9]{1,30})L?\s*(?:,|(?=\)))){0,64}\s*\)""")]
    private static partial Regex Shape();
}
