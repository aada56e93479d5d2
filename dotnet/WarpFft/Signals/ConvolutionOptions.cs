namespace WarpFft;

/// <summary>The part of a convolution or correlation that is kept, along each axis, for N samples and K taps.</summary>
public enum ConvolutionMode
{
    /// <summary>All N + K - 1 values.</summary>
    Full = 0,

    /// <summary>The N in the middle.</summary>
    Same = 1,

    /// <summary>The |N - K| + 1 that depend on no padding.</summary>
    Valid = 2,

    /// <summary>N values, where the signal repeats for ever. Value n is at lag n.</summary>
    Circular = 3,
}

/// <summary>The choices for a convolution or a correlation.</summary>
public sealed class ConvolutionOptions : SignalOptions
{
    /// <summary>What is kept: <see cref="ConvolutionMode.Full"/> unless set.</summary>
    public ConvolutionMode Mode { get; set; }
}
