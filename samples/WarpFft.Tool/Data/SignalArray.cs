namespace WarpFft.Tool.Data;

/// <summary>A row-major array that is read on demand, often from its file, and what the file says about it.</summary>
internal sealed record SignalArray(long[] Shape, bool IsComplex, TileReader Read)
{
    /// <summary>The times along the signals, or null when the file gives no rate.</summary>
    public TimeAxis? Time { get; init; }

    /// <summary>The axis that the file gives times for, if that is not the last.</summary>
    public int? TimeDimension { get; init; }

    /// <summary>
    /// Whether the last axis is known to be time, and each row is a channel of one recording or a column of one table.
    /// The shape is then channels x samples, or only samples for a single channel.
    /// </summary>
    public bool HasChannels { get; init; }

    /// <summary>Whether the file is a text table.</summary>
    public bool IsTable { get; init; }

    /// <summary>Whether the values are 16-bit integers that have not been scaled to a full scale of 1.</summary>
    public bool IsUnscaledInt16 { get; init; }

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

    /// <summary>How the file's axes were moved to give <see cref="Shape"/>, if they were.</summary>
    public AxisMove? AxisMove { get; init; }

    /// <summary>The length of the last axis.</summary>
    public long Length => Shape[^1];

    /// <summary>The product of all axes but the last.</summary>
    public long Rows => Shape[..^1].Aggregate(1L, (product, length) => product * length);

    public int NumbersPerValue => IsComplex ? 2 : 1;

    /// <summary>The shape and type in words, such as "2 x 8000 real values".</summary>
    public string Description => Describe(Shape, IsComplex);

    /// <inheritdoc cref="Description"/>
    public static string Describe(long[] shape, bool isComplex) =>
        $"{string.Join(" x ", shape)} {(isComplex ? "complex" : "real")} values";

    /// <summary>The number of values in a shape, as a double so that the product cannot overflow.</summary>
    public static double CountValues(long[] shape) => shape.Aggregate(1.0, (product, length) => product * length);

    /// <summary>Wraps an array that is already in memory.</summary>
    public static SignalArray From(NumericArray array) => new([.. array.Shape], array.IsComplex, (tile, destination) =>
    {
        int rowNumbers = tile.Length * array.NumbersPerValue;
        for (int row = 0; row < tile.Rows; row++)
        {
            int first = (int)(((tile.FirstRow + row) * array.RowLength) + tile.Start) * array.NumbersPerValue;
            array.Numbers.AsSpan(first, rowNumbers).CopyTo(destination[(row * rowNumbers)..]);
        }
    });

    /// <summary>The shape of the images that the last axes make.</summary>
    public ImageShape GetImageShape(int rank) =>
        new(Array.ConvertAll(Shape[^rank..], length => NumericArray.CheckCount(length)));

    /// <summary>Reads the whole array into memory.</summary>
    public NumericArray ToArray()
    {
        double[] numbers = new double[NumericArray.CheckCount(CountValues(Shape)) * NumbersPerValue];
        Read(new Tile(0, (int)Rows, 0, (int)Length), numbers);
        return new NumericArray(Array.ConvertAll(Shape, length => (int)length), numbers, IsComplex);
    }
}
