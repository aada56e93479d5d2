namespace WarpFft;

/// <summary>The part of a convolution or correlation that is kept, along each axis, for N samples and K taps.</summary>
public enum ConvolutionMode
{
    /// <summary>All N + K - 1 values.</summary>
    Full = 0,

    /// <summary>The N values in the middle.</summary>
    Same = 1,

    /// <summary>The |N - K| + 1 values that do not depend on padding.</summary>
    Valid = 2,

    /// <summary>N values, with the signal treated as periodic. Value n is at lag n.</summary>
    Circular = 3,
}

/// <summary>The options of a convolution or a correlation.</summary>
public sealed class ConvolutionOptions : SignalOptions
{
    /// <summary>The part of the result that is kept. The default is <see cref="ConvolutionMode.Full"/>.</summary>
    public ConvolutionMode Mode { get; set; }

    /// <summary>
    /// What lies beyond the signal's edges, in the modes <see cref="ConvolutionMode.Full"/> and
    /// <see cref="ConvolutionMode.Same"/>. The default is zeros.
    /// </summary>
    /// <exception cref="ArgumentOutOfRangeException">The value is not one of the enumeration.</exception>
    public PadMode Edge
    {
        get;
        set
        {
            Require.InRange((long)value, (long)PadMode.Zero, (long)PadMode.Wrap, nameof(value), "edge mode");
            field = value;
        }
    }
}
