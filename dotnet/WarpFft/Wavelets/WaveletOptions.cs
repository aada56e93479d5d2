namespace WarpFft;

/// <summary>How a signal <c>a b c</c> goes on past its ends. These are PyWavelets' modes.</summary>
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

    /// <summary>Along the straight line through the two samples at each end.</summary>
    Smooth = 5,

    /// <summary><c>-b -a | a b c | -c -b</c></summary>
    Antisymmetric = 6,

    /// <summary><c>2a-c 2a-b | a b c | 2c-b 2c-a</c></summary>
    Antireflect = 7,

    /// <summary>Periodic, with the fewest coefficients: a band has half the samples, rounded up.</summary>
    Periodization = 8,
}

/// <summary>The choices for a wavelet transform.</summary>
public sealed class WaveletOptions : SignalOptions
{
    /// <summary>What lies past the edges: <see cref="WaveletMode.Symmetric"/> unless set.</summary>
    public WaveletMode Mode { get; set; }

    /// <summary>
    /// The count of levels, up to 32. Unless set, the most at which a coefficient is still clear of the edges, as in
    /// PyWavelets: 0, a plain copy, for a signal under twice the filter's length. Denoising then takes one level.
    /// </summary>
    /// <exception cref="ArgumentOutOfRangeException">The value is below 0.</exception>
    public int? Levels
    {
        get;
        set => field = (int?)Require.AtLeast(value, 0, nameof(Levels));
    }

    internal WaveletOptions Copy() => (WaveletOptions)MemberwiseClone();
}
