namespace WarpFft.Tool.Data;

/// <summary>A row-major array in memory. A complex value is two adjacent numbers.</summary>
internal sealed record NumericArray(int[] Shape, double[] Numbers, bool IsComplex)
{
    /// <summary>The most values that an array in memory may have.</summary>
    public const int MaxValues = 1 << 29;

    public int NumbersPerValue => IsComplex ? 2 : 1;

    /// <summary>The number of values.</summary>
    public int Count => Numbers.Length / NumbersPerValue;

    public int RowLength => Shape[^1];

    /// <summary>Refuses, before anything is allocated, a number of values that is 0 or past the limit.</summary>
    public static int CheckCount(double count) => count switch
    {
        0 => throw new InvalidDataException("The input holds no samples."),
        > MaxValues => throw new InvalidDataException(
            $"An array of {count:F0} values would have to be held in memory; the limit is {MaxValues}."),
        _ => (int)count,
    };

    /// <summary>A copy of one row, as a 1-D array.</summary>
    public NumericArray Row(int row)
    {
        int rowNumbers = RowLength * NumbersPerValue;
        return this with { Shape = [RowLength], Numbers = Numbers.AsSpan(row * rowNumbers, rowNumbers).ToArray() };
    }
}
