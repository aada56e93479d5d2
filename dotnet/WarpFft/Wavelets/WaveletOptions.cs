namespace WarpFft;

/// <summary>How a signal <c>a b c</c> is extended past its ends. These are PyWavelets' modes.</summary>
public enum WaveletMode
{
    /// <summary><c>b a | a b c | c b</c></summary>
    Symmetric = 0,

    /// <summary><c>0 0 | a b c | 0 0</c></summary>
    Zero = 1,

    /// <summary><c>a a | a b c | c c</c></summary>
    Constant = 2,

    /// <summary><c>c b | a b c | b a</c></summary>
    Reflect = 3,

    /// <summary><c>b c | a b c | a b</c></summary>
    Periodic = 4,

    /// <summary>Linear extrapolation from the two samples at each end.</summary>
    Smooth = 5,

    /// <summary><c>-b -a | a b c | -c -b</c></summary>
    Antisymmetric = 6,

    /// <summary><c>2a-c 2a-b | a b c | 2c-b 2c-a</c></summary>
    Antireflect = 7,

    /// <summary>Periodic extension with the fewest coefficients: a band has half the samples, rounded up.</summary>
    Periodization = 8,
}

/// <summary>The options of a wavelet transform.</summary>
public sealed class WaveletOptions : SignalOptions
{
    /// <summary>
    /// How the samples are extended past their edges. The default is <see cref="WaveletMode.Symmetric"/>.
    /// </summary>
    public WaveletMode Mode { get; set; }

    /// <summary>
    /// The number of levels, up to 32. As in PyWavelets, the default is the most at which some coefficient is
    /// unaffected by the edges. For a signal shorter than twice the filter that is 0, a plain copy, but denoising then
    /// uses one level.
    /// </summary>
    /// <exception cref="ArgumentOutOfRangeException">The value is negative.</exception>
    public int? Levels
    {
        get;
        set => field = Require.AtLeast(value, 0);
    }
}
