using System.Globalization;
using System.Text;
using System.Text.RegularExpressions;
using WarpFft.Tool.Data;

namespace WarpFft.Tool.Formats.Npy;

/// <summary>The header of a .npy file of version 1 to 3, which is a Python dictionary in text.</summary>
internal sealed partial record NpyHeader(NumberFormat Format, bool IsComplex, bool IsFortranOrder, long[] Shape)
{
    public const string Magic = "\x93NUMPY";

    private const int MaxBytes = 1 << 16;

    /// <summary>Reads the header, and checks it against the file's length. The stream need not seek.</summary>
    public static NpyHeader Read(Stream stream, long fileBytes)
    {
        string text = ReadText(stream, out long headerBytes);
        (NumberFormat format, bool isComplex) = ParseType(text);
        Match order = OrderEntry().Match(text);
        Match shape = ShapeEntry().Match(text);
        if (!order.Success || !shape.Success)
        {
            throw new InvalidDataException("Its .npy header is damaged: it gives no valid shape or axis order.");
        }

        // The lengths are doubles until they are checked, so that a false one cannot overflow.
        double[] lengths =
            [.. shape.Groups[1].Captures.Select(length => double.Parse(length.Value, CultureInfo.InvariantCulture))];
        double valueBytes = (isComplex ? 2 : 1) * format.Bytes;
        double needed = lengths.Contains(0) ? 0 : lengths.Aggregate(valueBytes, (product, length) => product * length);
        long present = fileBytes - headerBytes;
        if (needed > present)
        {
            throw new InvalidDataException(
                $"It is cut short: the header promises {needed:G19} bytes of data and {present} are present.");
        }

        long[] axes = lengths.Length == 0 ? [1] : Array.ConvertAll(lengths, length => (long)length);
        return new NpyHeader(format, isComplex, order.Groups[1].Value == "True", axes);
    }

    private static string ReadText(Stream stream, out long headerBytes)
    {
        using var reader = new BinaryReader(stream, Encoding.UTF8, leaveOpen: true);
        if (Encoding.Latin1.GetString(reader.ReadBytes(Magic.Length)) != Magic)
        {
            throw new InvalidDataException("Its array does not start with a .npy header.");
        }

        byte major = reader.ReadByte();
        byte minor = reader.ReadByte();
        long length = major switch
        {
            1 => reader.ReadUInt16(),
            2 or 3 => reader.ReadUInt32(),
            _ => throw new InvalidDataException($"It is .npy version {major}.{minor}; the tool reads versions 1 to 3."),
        };
        if (length > MaxBytes)
        {
            throw new InvalidDataException($"Its .npy header claims {length} bytes; the limit is {MaxBytes}.");
        }

        byte[] text = new byte[length];
        stream.ReadExactly(text);
        headerBytes = Magic.Length + 2 + (major == 1 ? sizeof(ushort) : sizeof(uint)) + length;
        return Encoding.UTF8.GetString(text);
    }

    private static (NumberFormat Format, bool IsComplex) ParseType(string text)
    {
        Match type = TypeEntry().Match(text);
        if (!type.Success)
        {
            throw new InvalidDataException(RecordTypeEntry().IsMatch(text)
                ? "It holds a record type. Save one field as a plain numeric array."
                : "Its .npy header is damaged: it gives no type.");
        }

        string code = type.Groups["code"].Value;
        bool isComplex = code[0] == 'c';
        NumberKind? kind = code[0] switch
        {
            'i' => NumberKind.Signed,
            'u' or 'b' => NumberKind.Unsigned,
            'f' or 'c' => NumberKind.Float,
            _ => null,
        };
        int valueBytes = int.TryParse(code.AsSpan(1), out int size) ? size : 0;
        bool isBigEndian = type.Groups["order"].Value == ">";
        var format = new NumberFormat(kind ?? default, isComplex ? valueBytes / 2 : valueBytes, isBigEndian);
        if (kind is null || !format.IsValid)
        {
            throw new InvalidDataException(
                $"Its type, {UserText.Escape(code)}, is not an integer, float or complex type "
                + "of up to 64 bits a part.");
        }

        return (format, isComplex);
    }

    [GeneratedRegex("""['"]descr['"]\s*:\s*['"](?<order>[<>|=]?)(?<code>[^'"]{1,20})['"]""")]
    private static partial Regex TypeEntry();

    [GeneratedRegex("""['"]descr['"]\s*:\s*\[""")]
    private static partial Regex RecordTypeEntry();

    [GeneratedRegex("""['"]fortran_order['"]\s*:\s*(True|False)""")]
    private static partial Regex OrderEntry();

    [GeneratedRegex("""['"]shape['"]\s*:\s*\((?>\s*([0-9]{1,30})L?\s*(?:,|(?=\)))){0,64}\s*\)""")]
    private static partial Regex ShapeEntry();
}
