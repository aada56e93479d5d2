using WarpFft.Tool.Files;
using WarpFft.Tool.Tables;

namespace WarpFft.Tool;

/// <summary>Part of an array whose axes before the last are taken as one.</summary>
internal readonly record struct Tile(long FirstRow, int Rows, long Start, int Length);

/// <summary>Fills the destination with a tile's rows, end to end. A complex value is two neighbouring numbers.</summary>
internal delegate void TileReader(Tile tile, Span<double> destination);

/// <summary>An array whose rows are signals, which may still lie in its file, and what the file says about it.</summary>
internal sealed record Signals(long[] Shape, bool IsComplex, TileReader Read)
{
    public Rate? Rate { get; init; }

    /// <summary>Whether the rows are the channels of one recording.</summary>
    public bool IsRecording { get; init; }

    public bool IsTable { get; init; }

    /// <summary>Which part of the file it is, in words.</summary>
    public string Source { get; init; } = "";

    /// <summary>That of the column or channel, from 1, if one was picked.</summary>
    public long? Number { get; init; }

    public Label Label { get; init; } = Label.None;

    public long Length => Shape[^1];

    public long Rows => Shape[..^1].Aggregate(1L, (product, size) => product * size);

    public int Parts => IsComplex ? 2 : 1;

    public string Description => Describe(Shape, IsComplex);

    public static string Describe(long[] shape, bool isComplex) => $"{string.Join(" x ", shape)} {(isComplex ? "complex" : "real")} values";

    public static Signals Of(NumericArray array) => new([.. array.Shape], array.IsComplex, (tile, destination) =>
    {
        for (int row = 0, each = tile.Length * array.Parts; row < tile.Rows; row++)
        {
            array.Numbers.AsSpan((int)(((tile.FirstRow + row) * array.RowLength) + tile.Start) * array.Parts, each).CopyTo(destination[(row * each)..]);
        }
    });

    public NumericArray ToArray()
    {
        double[] numbers = new double[NumericArray.CheckCount((double)Rows * Length) * Parts];
        Read(new Tile(0, (int)Rows, 0, (int)Length), numbers);
        return new NumericArray(Array.ConvertAll(Shape, size => (int)size), numbers, IsComplex);
    }

    public Signals Row(long row) => this with { Shape = [Length], Read = (tile, destination) => Read(tile with { FirstRow = row }, destination) };

    /// <summary>One of a recording's channels, or one of an array's columns. A single row is a signal too.</summary>
    public Signals Pick(string? choice)
    {
        (bool isRow, long count) = Shape switch
        {
            [_] or [1, _] => (true, 1),
            [long channels, _] when IsRecording => (true, channels),
            [long rows, long columns] when rows >= columns || choice is not null => (false, columns),
            [long rows, long columns] => throw new InvalidDataException(
                $"The array has {rows} rows and {columns} columns, and a signal is read down a column. Transpose it, or confirm with --column."),
            _ => throw new InvalidDataException($"One signal needs a 1-D or 2-D array, but the file has {Description}."),
        };
        string kind = IsRecording ? "channel" : "column";
        if (!long.TryParse(choice ?? "1", out long number) || number < 1 || number > count)
        {
            throw new InvalidDataException($"There is no {kind} '{Quote.Short(choice!)}'. The file has {count}, numbered from 1.");
        }

        Signals one = isRow ? Row(number - 1) : this with { Shape = [Rows], Read = (tile, destination) => Read(new Tile(tile.Start, tile.Length, number - 1, 1), destination) };
        return one with { Source = $"{kind} {number} of {count}", Number = number };
    }

    /// <summary>The same values, with imaginary parts of 0.</summary>
    public Signals ToComplex() => IsComplex ? this : this with
    {
        IsComplex = true,
        Read = (tile, destination) =>
        {
            int count = tile.Rows * tile.Length;
            Read(tile, destination[..count]);
            while (count-- > 0)
            {
                (destination[2 * count], destination[(2 * count) + 1]) = (destination[count], 0);
            }
        },
    };
}
