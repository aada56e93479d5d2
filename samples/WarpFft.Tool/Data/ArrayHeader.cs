namespace WarpFft.Tool.Data;

/// <summary>Everything that a writer must know about a result before it receives the values.</summary>
/// <param name="Shape">The length of each axis, in row-major order.</param>
/// <param name="IsComplex">Whether each value is a real part followed by an imaginary part.</param>
/// <param name="IsSingle">Whether the values were computed, and are to be stored, in single precision.</param>
/// <param name="Metadata">What the axes and the values mean.</param>
internal sealed record ArrayHeader(long[] Shape, bool IsComplex, bool IsSingle, ResultMetadata Metadata)
{
    public int NumbersPerValue => IsComplex ? 2 : 1;

    /// <summary>The product of all axes but the last.</summary>
    public long Rows => Shape[..^1].Aggregate(1L, (product, length) => product * length);
}
