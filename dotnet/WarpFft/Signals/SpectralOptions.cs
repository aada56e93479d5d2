namespace WarpFft;

/// <summary>
/// The unit of a power, as SciPy's <c>scaling</c>. Complex values and magnitudes have the square root of that unit.
/// </summary>
public enum SpectralScaling
{
    /// <summary>V^2/Hz. The integral over frequency is the signal's mean square.</summary>
    Density = 0,

    /// <summary>V^2. A tone at the centre of a bin reads as its mean square.</summary>
    Spectrum = 1,
}

/// <summary>The quantity that a spectrogram holds.</summary>
public enum SpectrogramMode
{
    /// <summary>The power, one-sided for real samples.</summary>
    Power = 0,

    /// <summary>The absolute value of each scaled bin. As in SciPy, it is never doubled.</summary>
    Magnitude = 1,

    /// <summary>
    /// 10 log10 of the power. Silence gets the level of the smallest positive magnitude, which is below every other
    /// level: -897 in single precision and -6466 in double.
    /// </summary>
    Decibels = 2,
}

/// <summary>
/// The options of a spectral estimate, such as how a signal is divided into frames. Each default is that of the
/// matching SciPy function.
/// </summary>
public sealed class SpectralOptions : SignalOptions
{
    /// <summary>
    /// The number of samples in a second, or in any other unit of time. The default is 1. It sets the units of the axes
    /// and of a density.
    /// </summary>
    public double SampleRate { get; set; } = 1;

    /// <summary>
    /// The window of a frame. The default is Tukey(0.25) for a spectrogram, rectangular for a periodogram or an
    /// amplitude spectrum, and otherwise Hann.
    /// </summary>
    public Window? Window { get; set; }

    /// <summary>
    /// The number of samples in a frame, up to 2^28, as SciPy's <c>nperseg</c>. The default is the number of a custom
    /// window's weights, or else the smaller of 256 and the signal's length. A periodogram and an amplitude spectrum
    /// use the whole signal.
    /// </summary>
    /// <exception cref="ArgumentOutOfRangeException">The value is below 1.</exception>
    public int? Segment
    {
        get;
        set => field = Require.AtLeast(value, 1);
    }

    /// <summary>
    /// The number of samples that a frame shares with the next, as SciPy's <c>noverlap</c>. The default is an eighth of
    /// the segment for a spectrogram, and otherwise half.
    /// </summary>
    /// <exception cref="ArgumentOutOfRangeException">The value is negative.</exception>
    public int? Overlap
    {
        get;
        set => field = Require.AtLeast(value, 0);
    }

    /// <summary>
    /// The length that each frame is zero-padded to, as SciPy's <c>nfft</c>. The default is the segment's length.
    /// </summary>
    /// <exception cref="ArgumentOutOfRangeException">The value is below 1.</exception>
    public int? TransformLength
    {
        get;
        set => field = Require.AtLeast(value, 1);
    }

    /// <summary>
    /// Whether each frame's mean is subtracted. By default it is, except in an STFT and an amplitude spectrum.
    /// </summary>
    public bool? Detrend { get; set; }

    /// <summary>
    /// The unit of the result. The default is <see cref="SpectralScaling.Spectrum"/> for an STFT, and otherwise
    /// <see cref="SpectralScaling.Density"/>. An amplitude spectrum and a coherence ignore it.
    /// </summary>
    public SpectralScaling? Scaling { get; set; }

    /// <summary>
    /// The quantity that <c>Spectrogram</c> computes. The default is power. Other methods ignore it; to get their
    /// results in decibels, call <see cref="DecibelExtensions.ToDecibels(Spectrum{double})"/>.
    /// </summary>
    public SpectrogramMode Mode { get; set; }
}
