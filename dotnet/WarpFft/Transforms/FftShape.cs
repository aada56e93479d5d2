namespace WarpFft;

/// <summary>
/// One item of a batch: a row-major array of samples, the axes that are transformed, and the memory layouts of the
/// samples and the bins. A shape describes both directions, and is read when a call starts or a plan is created.
/// </summary>
/// <example>
/// <code>
/// // Transform only the columns of a 480 x 640 image.
/// Complex[] bins = Fft.Forward(pixels, new FftShape(480, 640) { Axes = [0] });
/// </code>
/// </example>
public sealed class FftShape
{
    /// <summary>Creates a shape whose every dimension is transformed.</summary>
    /// <param name="dimensions">From 1 to 32 dimensions of the samples, outermost first.</param>
    /// <exception cref="ArgumentNullException">The dimensions are null.</exception>
    public FftShape(params long[] dimensions) =>
        Dimensions = Array.AsReadOnly((long[])Require.NotNull(dimensions, nameof(dimensions)).Clone());

    /// <summary>The dimensions of the samples, outermost first.</summary>
    public IReadOnlyList<long> Dimensions { get; }

    /// <summary>
    /// The dimensions that are transformed, each listed once. A negative axis counts from the end. Real samples have
    /// N/2 + 1 bins along the last axis listed. The default is all dimensions, or the last ones if
    /// <see cref="Lengths"/> has fewer.
    /// </summary>
    public IReadOnlyList<int>? Axes { get; set; }

    /// <summary>
    /// The transform's length along each axis, as SciPy's <c>n</c> and <c>s</c>. Samples are zero-padded or truncated
    /// to it as they are read. The inverse transform writes only the samples that are within both these lengths and the
    /// dimensions.
    /// </summary>
    public IReadOnlyList<long>? Lengths { get; set; }

    /// <summary>
    /// The number of bins in memory along each axis, if it differs from the transform's. The forward transform writes
    /// only the bins that are within both, and the inverse transform treats missing bins as zeros.
    /// </summary>
    public IReadOnlyList<long>? BinCounts { get; set; }

    /// <summary>The memory layout of the samples. The default is row-major and contiguous.</summary>
    public FftLayout? Samples { get; set; }

    /// <summary>The memory layout of the bins. The default is row-major and contiguous.</summary>
    public FftLayout? Bins { get; set; }
}

/// <summary>
/// The strided memory layout of a batch, such as interleaved channels or a region of an image. Positions are counted in
/// elements. A call with a layout transforms the whole batch unless it is given a number of rows, and its arrays may be
/// longer than it needs. Elements may overlap in an input, but not in a destination.
/// </summary>
public sealed class FftLayout
{
    /// <summary>The position of the first element.</summary>
    public long Offset { get; set; }

    /// <summary>The stride of each dimension, at least 1. The default is row-major.</summary>
    public IReadOnlyList<long>? Strides { get; set; }

    /// <summary>
    /// The distance from one item to the next, at least 1. The default is the largest stride times its dimension.
    /// </summary>
    public long? Distance { get; set; }
}
