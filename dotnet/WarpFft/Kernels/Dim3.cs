namespace WarpFft;

/// <summary>
/// The dimensions of a grid or a block, as CUDA's <c>dim3</c>. An integer converts to a one-dimensional size.
/// </summary>
public readonly record struct Dim3
{
    /// <summary>Creates a size of up to three dimensions.</summary>
    /// <param name="x">The size along the x axis.</param>
    /// <param name="y">The size along the y axis.</param>
    /// <param name="z">The size along the z axis.</param>
    /// <exception cref="ArgumentOutOfRangeException">A size is negative.</exception>
    public Dim3(int x, int y = 1, int z = 1)
    {
        Require.InRange(x, 0, int.MaxValue, nameof(x), "size along x");
        Require.InRange(y, 0, int.MaxValue, nameof(y), "size along y");
        Require.InRange(z, 0, int.MaxValue, nameof(z), "size along z");
        X = x;
        Y = y;
        Z = z;
    }

    /// <summary>The size along the x axis.</summary>
    public int X { get; }

    /// <summary>The size along the y axis.</summary>
    public int Y { get; }

    /// <summary>The size along the z axis.</summary>
    public int Z { get; }

    /// <summary>Creates a one-dimensional size.</summary>
    /// <param name="x">The size along the x axis.</param>
    /// <returns>The size (x, 1, 1).</returns>
    /// <exception cref="ArgumentOutOfRangeException">The size is negative.</exception>
    public static implicit operator Dim3(int x) => new(x);
}
