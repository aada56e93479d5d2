namespace WarpFft.Tool.Data;

/// <summary>A row-major array that is read on demand, often from its file, and what the file says about it.</summary>
internal sealed record SignalArray(long[] Shape, bool IsComplex, TileReader Read)
{
    /// <summary>The times along the signals, or null when the file gives no rate.</summary>
    public TimeAxis? Time { get; init; }

    /// <summary>
    /// Whether the last axis is known to be time, and each row is a channel of one recording or a column of one table.
    /// The shape is then channels x samples, or only samples for a single channel.
    /// </summary>
    public bool HasChannels { get; init; }

    /// <summary>Whether the file is a text table.</summary>
    public bool IsTable { get; init; }

    /// <summary>The part of the file that the array holds, in words, such as "column 2 of 3". May be empty.</summary>
    public string Source { get; init; } = "";

    /// <summary>The number, from 1, of the column or channel, when only one was selected.</summary>
    public long? ChannelNumber { get; init; }

    /// <summary>One label for each channel, or none at all.</summary>
    public IReadOnlyList<Label> Labels { get; init; } = [];

    /// <summary>The speaker positions of the channels (a WAV file's dwChannelMask), if the file gives them.</summary>
    public uint? ChannelMask { get; init; }

    /// <summary>The label of the first channel.</summary>
    public Label Label => Labels.Count > 0 ? Labels[0] : Label.None;

    public long Length => Shape[^1];

    public long Rows => Shape[..^1].Aggregate(1L, (product, size) => product * size);

    public int NumbersPerValue => IsComplex ? 2 : 1;

    public string Description => Describe(Shape, IsComplex);

    public static string Describe(long[] shape, bool isComplex) => $"{string.Join(" x ", shape)} {(isComplex ? "complex" : "real")} values";

    public static SignalArray From(NumericArray array) => new([.. array.Shape], array.IsComplex, (tile, destination) =>
    {
        for (int row = 0, each = tile.Length * array.NumbersPerValue; row < tile.Rows; row++)
        {
            array.Numbers.AsSpan((int)(((tile.FirstRow + row) * array.RowLength) + tile.Start) * array.NumbersPerValue, each).CopyTo(destination[(row * each)..]);
        }
    });

    public NumericArray ToArray()
    {
        double[] numbers = new double[NumericArray.CheckCount((double)Rows * Length) * NumbersPerValue];
        Read(new Tile(0, (int)Rows, 0, (int)Length), numbers);
        return new NumericArray(Array.ConvertAll(Shape, size => (int)size), numbers, IsComplex);
    }

    public SignalArray Row(long row) => this with { Shape = [Length], Read = (tile, destination) => Read(tile with { FirstRow = row }, destination) };

    /// <summary>One of a recording's channels, or one of an array's columns. A single row is a signal too.</summary>
    public SignalArray Pick(string? choice)
    {
        (bool isRow, long count) = Shape switch
        {
            [_] or [1, _] => (true, 1),
            [long channels, _] when HasChannels => (true, channels),
            [long rows, long columns] when rows >= columns || choice is not null => (false, columns),
            [long rows, long columns] => throw new InvalidDataException(
                $"The array has {rows} rows and {columns} columns, and a signal is read down a column. Transpose it, or confirm with --column."),
            _ => throw new InvalidDataException($"One signal needs a 1-D or 2-D array, but the file has {Description}."),
        };
        string kind = HasChannels ? "channel" : "column";
        if (!long.TryParse(choice ?? "1", out long number) || number < 1 || number > count)
        {
            throw new InvalidDataException($"There is no {kind} '{UserText.Abbreviate(choice!)}'. The file has {count}, numbered from 1.");
        }

        SignalArray one = isRow ? Row(number - 1) : this with { Shape = [Rows], Read = (tile, destination) => Read(new Tile(tile.Start, tile.Length, number - 1, 1), destination) };
        return one with { Source = $"{kind} {number} of {count}", ChannelNumber = number };
    }

    /// <summary>The same values, with imaginary parts of 0.</summary>
    public SignalArray ToComplex() => IsComplex ? this : this with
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
