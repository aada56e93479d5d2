namespace WarpFft;

/// <summary>
/// One item of a batch: a row-major array of samples, the axes that are transformed, and where the samples and
/// their bins lie. It describes both directions, and is read when a call starts or a plan is made.
/// </summary>
public sealed class FftShape
{
    /// <summary>A shape whose every dimension is transformed.</summary>
    /// <param name="dimensions">The counts of the samples, outermost first: 1 to 32 of them.</param>
    public FftShape(params long[] dimensions) => Dimensions = Array.AsReadOnly((long[])Require.NotNull(dimensions, nameof(dimensions)).Clone());

    /// <summary>The counts of the samples, outermost first.</summary>
    public IReadOnlyList<long> Dimensions { get; }

    /// <summary>
    /// The dimensions that are transformed, each once; a negative one counts from the end. Real samples have
    /// N/2 + 1 bins along the last one listed. Unless set: all, or the last ones if <see cref="Lengths"/> has fewer.
    /// </summary>
    public IReadOnlyList<int>? Axes { get; set; }

    /// <summary>
    /// The transform's length along each axis, as SciPy's <c>n</c> and <c>s</c>. Samples are padded with zeros or
    /// cut to it as they are read. The inverse writes only the samples that both this and the dimensions cover.
    /// </summary>
    public IReadOnlyList<long>? Lengths { get; set; }

    /// <summary>
    /// The bins in memory along each axis, if not as many as the transform has. The forward transform writes
    /// only those that both cover, and the inverse takes missing ones for zero.
    /// </summary>
    public IReadOnlyList<long>? BinCounts { get; set; }

    /// <summary>Where the samples lie: row-major with no gaps, unless set.</summary>
    public FftLayout? Samples { get; set; }

    /// <summary>Where the bins lie: row-major with no gaps, unless set.</summary>
    public FftLayout? Bins { get; set; }
}

/// <summary>
/// Where the values of a batch lie, counted in values: interleaved channels, or a region of an image. A call with
/// a layout transforms the whole batch unless it is given a count, and its arrays may be longer than it needs.
/// Values may overlap in an input, but not in a destination.
/// </summary>
public sealed class FftLayout
{
    /// <summary>The values before the first one.</summary>
    public long Offset { get; set; }

    /// <summary>The step along each dimension, at least 1. Row-major unless set.</summary>
    public IReadOnlyList<long>? Strides { get; set; }

    /// <summary>The step from one item to the next, at least 1. The largest stride times its count, unless set.</summary>
    public long? Distance { get; set; }
}
