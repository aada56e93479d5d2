namespace WarpFft;

/// <summary>The size of a row-major image or volume, and the distance between its rows in memory.</summary>
/// <example>
/// <code>
/// var frame = new ImageShape(1080, 1920) { RowStride = bitmapData.Stride };
/// var volume = new ImageShape(128, 512, 512);
/// </code>
/// </example>
public sealed class ImageShape
{
    private const int MaxRank = 6;
    private const int MaxRowStride = 1 << 29;

    private readonly long[] _dimensions;
    private int? _rowStride;

    /// <summary>Describes an array whose rows have no gaps.</summary>
    /// <param name="dimensions">
    /// The number of pixels along each axis, outermost first: planes, rows and columns. A convolution takes 1 to 6
    /// axes, and <see cref="Imaging"/> takes 1 to 3.
    /// </param>
    /// <exception cref="ArgumentException">
    /// The number of axes or a dimension is out of range, or the array has 2^31 pixels or more.
    /// </exception>
    public ImageShape(params int[] dimensions)
        : this(Require.NotNull(dimensions, nameof(dimensions)), nameof(dimensions))
    {
    }

    private ImageShape(int[] dimensions, string parameter)
    {
        Require.InRange(dimensions.Length, 1, MaxRank, parameter, "number of axes");
        _dimensions = Array.ConvertAll(dimensions, count => (long)count);
        NodeShapes.Check(_dimensions, parameter);
        Dimensions = Array.AsReadOnly((int[])dimensions.Clone());
        PixelCount = (int)NodeShapes.Volume(_dimensions);
    }

    /// <summary>The number of pixels along each axis, outermost first.</summary>
    public IReadOnlyList<int> Dimensions { get; }

    /// <summary>The product of the dimensions.</summary>
    public int PixelCount { get; }

    /// <summary>
    /// The number of pixels, not bytes, from the start of one row to the start of the next. By default it is the number
    /// of columns. Each plane, and each image of a batch, starts one stride after the last row of the one before.
    /// </summary>
    /// <exception cref="ArgumentOutOfRangeException">The value is shorter than a row.</exception>
    public int RowStride
    {
        get => _rowStride ?? Columns;
        set => _rowStride = value >= Columns && value <= MaxRowStride
            ? value
            : throw new ArgumentOutOfRangeException(
                nameof(value),
                $"The row stride must be from {Columns}, the pixels in a row, to {MaxRowStride}, but is {value}. " +
                "It counts pixels, not bytes.");
    }

    internal int Rank => _dimensions.Length;

    internal int Columns => Dimensions[Rank - 1];

    /// <summary>The number of elements from one image of a batch to the next.</summary>
    internal long Distance => (long)PixelCount / Columns * RowStride;

    /// <summary>Describes the dimensions, such as "1080 x 1920".</summary>
    /// <returns>The text.</returns>
    public override string ToString() => string.Join(" x ", Dimensions);

    internal static ImageShape Of<T>(T[,] array, string parameter) =>
        new([Require.NotNull(array, parameter).GetLength(0), array.GetLength(1)], parameter);

    internal static ImageShape Of(IEnumerable<long> dimensions, string parameter) =>
        new([.. dimensions.Select(count => (int)Math.Min(Math.Max(count, -1), int.MaxValue))], parameter);

    internal ImageShape Copy() => (ImageShape)MemberwiseClone();

    internal long[] GetDimensions() => [.. _dimensions];

    /// <summary>Returns the number of whole images in an array. The gap after its last row may be missing.</summary>
    internal long CountImages(long length, string parameter)
    {
        long count = (length + RowStride - Columns) / Distance;
        return count > 0 && length <= count * Distance
            ? count
            : throw new ArgumentException(
                $"An image of {this} with a row stride of {RowStride} takes {Distance} values, but the array has " +
                $"{length}. It must hold one or more whole images of that size.",
                parameter);
    }

    /// <summary>Copies the pixels of exactly one image, without the gaps between its rows.</summary>
    internal T[] Pack<T>(ReadOnlySpan<T> pixels, string parameter)
    {
        Require.InRange(CountImages(pixels.Length, parameter), 1, 1, parameter, $"number of images of {this}");
        var packed = new T[PixelCount];
        for (int row = 0; row < PixelCount / Columns; row++)
        {
            pixels.Slice(row * RowStride, Columns).CopyTo(packed.AsSpan(row * Columns));
        }

        return packed;
    }

    /// <summary>Adds an input of this shape to a graph.</summary>
    internal ArrayNode AddInput<TPixel>(PipelineBuilder builder)
        where TPixel : unmanaged
    {
        long[] strides = new long[Rank];
        strides[Rank - 1] = 1;
        for (int axis = Rank - 2; axis >= 0; axis--)
        {
            strides[axis] = axis == Rank - 2 ? RowStride : strides[axis + 1] * _dimensions[axis + 1];
        }

        return builder.Input<TPixel>(new FftLayout { Strides = strides, Distance = Distance }, _dimensions);
    }
}
