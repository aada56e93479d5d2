namespace WarpFft;

/// <summary>The size of a grid or a block. An integer converts to one of a single row.</summary>
public readonly record struct Dim3
{
    /// <summary>Takes the counts along each axis.</summary>
    /// <exception cref="ArgumentOutOfRangeException">One is negative.</exception>
    public Dim3(int x, int y = 1, int z = 1)
    {
        Require.InRange(Math.Min(x, Math.Min(y, z)), 0, int.MaxValue, "size of a grid or block");
        (X, Y, Z) = (x, y, z);
    }

    /// <summary>The count along the first axis.</summary>
    public int X { get; }

    /// <summary>The count along the second.</summary>
    public int Y { get; }

    /// <summary>The count along the third.</summary>
    public int Z { get; }

    /// <summary>A single row.</summary>
    public static implicit operator Dim3(int x) => new(x);
}
