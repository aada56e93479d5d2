using System.Globalization;
using WarpFft.Tool.Data;

namespace WarpFft.Tool.Formats.MatrixMarket;

/// <summary>Reads a real matrix in the Matrix Market format, coordinate or array, into a dense array.</summary>
internal sealed class MatrixMarketReader
{
    private readonly TextReader _text;
    private readonly bool _isCoordinate;
    private readonly bool _isPattern;
    private readonly string _symmetry;
    private int _line = 1;

    private MatrixMarketReader(TextReader text)
    {
        string[] banner = [.. SplitFields(text.ReadLine()!.ToLowerInvariant()).Skip(1)];
        if (banner is not ["matrix", "coordinate" or "array", _, "general" or "symmetric" or "skew-symmetric"]
            || banner[2] is not ("real" or "double" or "integer" or "unsigned-integer" or "pattern")
            || banner is [_, "array", "pattern", _])
        {
            throw new InvalidDataException(
                $"It is a Matrix Market '{UserText.Abbreviate(string.Join(' ', banner))}'. A matrix must be "
                + "coordinate or array; real, integer or pattern; general, symmetric or skew-symmetric.");
        }

        _text = text;
        _isCoordinate = banner[1] == "coordinate";
        _isPattern = banner[2] == "pattern";
        _symmetry = banner[3];
    }

    /// <summary>The factor that gives the entry across the diagonal, or 0 if the file stores both triangles.</summary>
    private int MirrorFactor => _symmetry switch
    {
        "general" => 0,
        "symmetric" => 1,
        _ => -1,
    };

    public static SignalArray Read(Stream stream)
    {
        using var text = new StreamReader(stream, leaveOpen: true);
        return SignalArray.From(new MatrixMarketReader(text).ReadMatrix());
    }

    private static string[] SplitFields(string line) =>
        line.Split((char[]?)null, StringSplitOptions.RemoveEmptyEntries);

    private NumericArray ReadMatrix()
    {
        double[] sizes = ReadNumbers(_isCoordinate ? 3 : 2)
            ?? throw new InvalidDataException("It is cut short: it gives no size.");
        int rows = RequireWhole(sizes[0], int.MaxValue);
        int columns = RequireWhole(sizes[1], int.MaxValue);
        int count = NumericArray.CheckCount((double)rows * columns);
        MemoryLimit.Require((double)count * sizeof(double), $"A dense matrix of {rows} x {columns}");
        if (MirrorFactor != 0 && rows != columns)
        {
            throw new InvalidDataException($"It is {_symmetry}, but {rows} x {columns}.");
        }

        // The entries are read first, so that a false size is refused before its matrix is allocated.
        List<Entry> entries = _isCoordinate ? ReadCoordinateEntries(rows, columns) : ReadArrayEntries(rows);
        double arrayEntries = MirrorFactor == 0 ? count : rows * (rows + MirrorFactor) / 2;
        double promised = _isCoordinate ? sizes[2] : arrayEntries;
        if (entries.Count != promised)
        {
            throw new InvalidDataException($"Its header promises {promised} entries, and {entries.Count} are present.");
        }

        if (MirrorFactor != 0
            && entries.Exists(entry => entry.Row < entry.Column)
            && entries.Exists(entry => entry.Row > entry.Column))
        {
            throw new InvalidDataException(
                $"It is {_symmetry}, but has entries on both sides of the diagonal. "
                + "Keep one side, or call it general.");
        }

        double[] matrix = new double[count];
        int mirrorFactor = MirrorFactor;
        foreach ((int row, int column, double value) in entries)
        {
            matrix[(row * columns) + column] += value;
            if (mirrorFactor != 0 && row != column)
            {
                matrix[(column * columns) + row] += mirrorFactor * value;
            }
        }

        return new NumericArray([rows, columns], matrix, IsComplex: false);
    }

    private List<Entry> ReadCoordinateEntries(int rows, int columns)
    {
        List<Entry> entries = [];
        while (ReadNumbers(_isPattern ? 2 : 3) is double[] numbers)
        {
            int row = RequireWhole(numbers[0], rows) - 1;
            int column = RequireWhole(numbers[1], columns) - 1;
            entries.Add(new Entry(row, column, _isPattern ? 1 : numbers[2]));
        }

        return entries;
    }

    /// <summary>The array form lists its values by columns, and only the lower triangle if it is symmetric.</summary>
    private List<Entry> ReadArrayEntries(int rows)
    {
        List<Entry> entries = [];
        int column = 0;
        int row = FirstStoredRow(column);
        while (ReadNumbers(1) is [double value])
        {
            entries.Add(new Entry(row, column, value));
            row++;
            if (row >= rows)
            {
                column++;
                row = FirstStoredRow(column);
            }
        }

        return entries;
    }

    private int FirstStoredRow(int column) => MirrorFactor switch
    {
        0 => 0,
        1 => column,
        _ => column + 1,
    };

    /// <summary>The numbers on the next line that is neither empty nor a comment, or null at the end.</summary>
    private double[]? ReadNumbers(int count)
    {
        while (_text.ReadLine() is string line)
        {
            _line++;
            if (SplitFields(line) is [[not '%', ..], ..] fields)
            {
                return fields.Length == count
                    ? Array.ConvertAll(fields, ParseNumber)
                    : throw new InvalidDataException($"Line {_line} has {fields.Length} fields in place of {count}.");
            }
        }

        return null;
    }

    private double ParseNumber(string field)
    {
        // Fortran writes the exponent of a double with D.
        string text = field.ToUpperInvariant().Replace('D', 'E');
        return double.TryParse(text, NumberStyles.Float, CultureInfo.InvariantCulture, out double number)
            ? number
            : throw new InvalidDataException(
                $"Line {_line} has '{UserText.Abbreviate(field)}', which is not a number.");
    }

    private int RequireWhole(double number, int max) => double.IsInteger(number) && number >= 1 && number <= max
        ? (int)number
        : throw new InvalidDataException($"Line {_line} has {number} where a whole number from 1 to {max} belongs.");

    private readonly record struct Entry(int Row, int Column, double Value);
}
