namespace WarpFft.Tool.Data;

/// <summary>A row-major array. A complex value is two neighbouring numbers.</summary>
internal sealed record NumericArray(int[] Shape, double[] Numbers, bool IsComplex)
{
    /// <summary>The most values that are held in memory.</summary>
    public const int MaxValues = 1 << 29;

    public int NumbersPerValue => IsComplex ? 2 : 1;

    public int Count => Numbers.Length / NumbersPerValue;

    public int RowLength => Shape[^1];

    public string Description => SignalArray.Describe([.. Shape], IsComplex);

    /// <summary>Refuses, before anything is allocated, a count that is 0 or past the limit.</summary>
    public static int CheckCount(double count) => count switch
    {
        0 => throw new InvalidDataException("It holds no samples."),
        > MaxValues => throw new InvalidDataException($"It needs {count:F0} values; the limit is {MaxValues}."),
        _ => (int)count,
    };

    /// <summary>Equal 1-D arrays as the rows of one.</summary>
    public static NumericArray Stack(NumericArray[] rows) =>
        rows[0] with { Shape = [rows.Length, rows[0].Count], Numbers = [.. rows.SelectMany(row => row.Numbers)] };

    public NumericArray Row(int row) => this with { Shape = [RowLength], Numbers = Numbers.AsSpan(row * RowLength * NumbersPerValue, RowLength * NumbersPerValue).ToArray() };

    /// <summary>Cuts each row into consecutive frames, and fills its last frame up with zeros.</summary>
    public NumericArray ToFrames(int length)
    {
        int rows = Count / RowLength, frames = ((RowLength - 1) / length) + 1;
        double[] padded = new double[CheckCount((double)rows * frames * length) * NumbersPerValue];
        for (int row = 0; row < rows; row++)
        {
            Array.Copy(Numbers, row * RowLength * NumbersPerValue, padded, row * frames * length * NumbersPerValue, RowLength * NumbersPerValue);
        }

        return this with { Shape = [.. Shape[..^1], frames, length], Numbers = padded };
    }
}
