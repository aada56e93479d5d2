using System.Globalization;
using WarpFft.Tool.Data;

namespace WarpFft.Tool.Formats.MatrixMarket;

/// <summary>Reads a real matrix in the Matrix Market format, coordinate or array, into a dense array.</summary>
internal sealed class MatrixMarketReader(TextReader text)
{
    private const string Magic = "%%MatrixMarket";

    private int _line = 1;

    /// <summary>Null if it is another kind of file.</summary>
    public static NumericArray? TryRead(Stream stream)
    {
        stream.Position = 0;
        using var text = new StreamReader(stream, leaveOpen: true);
        char[] start = new char[Magic.Length];
        text.ReadBlock(start);
        return Magic.Equals(new string(start), StringComparison.OrdinalIgnoreCase) ? new MatrixMarketReader(text).Read() : null;
    }

    private NumericArray Read()
    {
        string[] banner = [Magic, .. Words((text.ReadLine() ?? "").ToLowerInvariant())];
        if (banner is not [_, "matrix", "coordinate" or "array", "real" or "double" or "integer" or "pattern", "general" or "symmetric" or "skew-symmetric"]
            || banner is [_, _, "array", "pattern", _])
        {
            throw new InvalidDataException(
                $"It is a Matrix Market '{UserText.Abbreviate(string.Join(' ', banner.Skip(1)))}'. A matrix must be coordinate or array; real, integer or pattern; general, symmetric or skew-symmetric.");
        }

        (bool isSparse, int mirror) = (banner[2] == "coordinate", banner[4] switch { "general" => 0, "symmetric" => 1, _ => -1 });
        double[] sizes = Next(isSparse ? 3 : 2) ?? throw new InvalidDataException("It is cut short: it gives no size.");
        (int rows, int columns) = (Whole(sizes[0], int.MaxValue), Whole(sizes[1], int.MaxValue));
        int count = NumericArray.CheckCount((double)rows * columns);
        if (mirror != 0 && rows != columns)
        {
            throw new InvalidDataException($"It is {banner[4]}, but {rows} x {columns}.");
        }

        // The entries are all read before the matrix that the header claims is allocated.
        double promised = isSparse ? sizes[2] : mirror == 0 ? count : rows * (rows + mirror) / 2;
        List<(int Row, int Column, double Value)> entries = [];
        int Top(int column) => mirror == 0 ? 0 : column + (mirror < 0 ? 1 : 0);
        for ((int row, int column) = (Top(0), 0); Next(!isSparse ? 1 : banner[3] == "pattern" ? 2 : 3) is double[] numbers;)
        {
            entries.Add(isSparse ? (Whole(numbers[0], rows) - 1, Whole(numbers[1], columns) - 1, numbers is [_, _, double value] ? value : 1) : (row, column, numbers[0]));
            (row, column) = row + 1 < rows ? (row + 1, column) : (Top(column + 1), column + 1);
        }

        if (entries.Count != promised)
        {
            throw new InvalidDataException($"Its header promises {promised} entries, and {entries.Count} are present.");
        }

        if (mirror != 0 && entries.Any(entry => entry.Row < entry.Column) && entries.Any(entry => entry.Row > entry.Column))
        {
            throw new InvalidDataException($"It is {banner[4]}, but has entries on both sides of the diagonal. Keep one side, or call it general.");
        }

        double[] matrix = new double[count];
        foreach ((int row, int column, double value) in entries)
        {
            matrix[(row * columns) + column] += value;
            if (mirror != 0 && row != column)
            {
                matrix[(column * columns) + row] += mirror * value;
            }
        }

        return new NumericArray([rows, columns], matrix, IsComplex: false);
    }

    private static string[] Words(string line) => line.Split((char[]?)null, StringSplitOptions.RemoveEmptyEntries);

    /// <summary>The numbers of the next line that is neither empty nor a comment. Fortran writes an exponent with D.</summary>
    private double[]? Next(int count)
    {
        while (text.ReadLine() is string line)
        {
            _line++;
            if (Words(line) is [[not '%', ..], ..] words)
            {
                return words.Length == count
                    ? Array.ConvertAll(words, word => double.TryParse(word.ToUpperInvariant().Replace('D', 'E'), NumberStyles.Float, CultureInfo.InvariantCulture, out double number)
                        ? number
                        : throw new InvalidDataException($"Line {_line} has '{UserText.Abbreviate(word)}', which is not a number."))
                    : throw new InvalidDataException($"Line {_line} has {words.Length} fields in place of {count}.");
            }
        }

        return null;
    }

    private int Whole(double number, int most) => double.IsInteger(number) && number >= 1 && number <= most
        ? (int)number
        : throw new InvalidDataException($"Line {_line} has {number} where a whole number from 1 to {most} belongs.");
}
