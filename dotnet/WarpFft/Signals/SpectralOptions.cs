namespace WarpFft;

/// <summary>The unit of a power, as SciPy's <c>scaling</c>. Complex values and magnitudes have its square root.</summary>
public enum SpectralScaling
{
    /// <summary>V^2/Hz: the integral over frequency is the signal's mean square.</summary>
    Density = 0,

    /// <summary>V^2: a tone at a bin's centre reads as its mean square.</summary>
    Spectrum = 1,
}

/// <summary>What a spectrogram holds.</summary>
public enum SpectrogramMode
{
    /// <summary>The power, one-sided for real samples.</summary>
    Power = 0,

    /// <summary>The absolute value of each scaled bin. As in SciPy, it is never doubled.</summary>
    Magnitude = 1,

    /// <summary>
    /// 10 log10 of the power. Silence reads as the least positive magnitude does, which is below every other level: -897 in
    /// single precision and -6466 in double.
    /// </summary>
    Decibels = 2,
}

/// <summary>How a signal is cut into frames. What is not set has the default of SciPy's function of the same name.</summary>
public sealed class SpectralOptions : SignalOptions
{
    /// <summary>Samples in a second, or in any unit of time: 1 unless set. It gives the axes and a density their units.</summary>
    public double SampleRate { get; set; } = 1;

    /// <summary>
    /// Unless set, it is Tukey(0.25) for a spectrogram, rectangular for a periodogram or an amplitude spectrum, and else Hann.
    /// </summary>
    public Window? Window { get; set; }

    /// <summary>
    /// The samples in a frame, up to 2^28. Unless set, it is the count of the window's own weights, or else 256 or a shorter
    /// signal's length. A periodogram and an amplitude spectrum take the whole signal.
    /// </summary>
    public int? Segment
    {
        get;
        set => field = (int?)Require.AtLeast(value, 1, nameof(Segment));
    }

    /// <summary>The samples that a frame shares with the next: unless set, an eighth for a spectrogram and else half.</summary>
    public int? Overlap
    {
        get;
        set => field = (int?)Require.AtLeast(value, 0, nameof(Overlap));
    }

    /// <summary>What each frame is padded to with zeros, as SciPy's <c>nfft</c>: the segment unless set.</summary>
    public int? TransformLength
    {
        get;
        set => field = (int?)Require.AtLeast(value, 1, nameof(TransformLength));
    }

    /// <summary>Whether each frame loses its mean. Unless set it does, except in an STFT and an amplitude spectrum.</summary>
    public bool? Detrend { get; set; }

    /// <summary>Unless set, it is spectrum for an STFT and else density. An amplitude spectrum and coherence ignore it.</summary>
    public SpectralScaling? Scaling { get; set; }

    /// <summary>
    /// What <c>Spectrogram</c> gives: power unless set. No other call reads it; for their levels, call
    /// <see cref="DecibelExtensions.ToDecibels(Spectrum{double})"/> on the result.
    /// </summary>
    public SpectrogramMode Mode { get; set; }
}
