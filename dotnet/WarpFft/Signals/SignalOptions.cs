namespace WarpFft;

/// <summary>The options that every operation on signals has.</summary>
public class SignalOptions : ExecutionOptions
{
    /// <summary>
    /// The number of signals of equal length in the input of a one-call function, or in each block of a streaming
    /// object. The default is 1. A plan ignores this, and counts the channels in each call's input.
    /// </summary>
    /// <exception cref="ArgumentOutOfRangeException">The value is below 1.</exception>
    public int Channels
    {
        get;
        set => field = (int)Require.AtLeast(value, 1)!;
    } = 1;

    /// <summary>
    /// Whether the channels alternate sample by sample, as in a WAV file, in every input and result that is a signal.
    /// By default they follow one another. Spectra, features and wavelet coefficients always have one
    /// channel after another.
    /// </summary>
    public bool IsInterleaved { get; set; }
}
