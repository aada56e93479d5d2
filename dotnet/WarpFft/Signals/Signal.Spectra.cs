using System.Numerics;

namespace WarpFft;

// One spectrum for each channel.
public static partial class Signal
{
    /// <summary>The amplitude at each frequency of the whole signal. A tone at a bin's centre reads as its peak value.</summary>
    /// <exception cref="ArgumentException">The signal is empty or has over 2^28 samples, or the options contradict each other.</exception>
    public static Spectrum<double> AmplitudeSpectrum(ReadOnlySpan<double> signal, SpectralOptions? options = null) =>
        OneCall.Double.Spectrum(SignalOperation.Amplitude, signal, options);

    /// <inheritdoc cref="AmplitudeSpectrum(ReadOnlySpan{double}, SpectralOptions)"/>
    public static Spectrum<float> AmplitudeSpectrum(ReadOnlySpan<float> signal, SpectralOptions? options = null) =>
        OneCall.Single.Spectrum(SignalOperation.Amplitude, signal, options);

    /// <inheritdoc cref="AmplitudeSpectrum(ReadOnlySpan{double}, SpectralOptions)"/>
    public static Spectrum<double> AmplitudeSpectrum(ReadOnlySpan<Complex> signal, SpectralOptions? options = null) =>
        OneCall.Complex.Spectrum(SignalOperation.Amplitude, signal, options);

    /// <inheritdoc cref="AmplitudeSpectrum(ReadOnlySpan{double}, SpectralOptions)"/>
    public static Spectrum<float> AmplitudeSpectrum(ReadOnlySpan<ComplexF> signal, SpectralOptions? options = null) =>
        OneCall.ComplexF.Spectrum(SignalOperation.Amplitude, signal, options);

    /// <summary>The power spectrum of the whole signal, as SciPy's <c>periodogram</c>.</summary>
    /// <exception cref="ArgumentException">The signal is empty or has over 2^28 samples, or the options contradict each other.</exception>
    public static Spectrum<double> Periodogram(ReadOnlySpan<double> signal, SpectralOptions? options = null) =>
        OneCall.Double.Spectrum(SignalOperation.Periodogram, signal, options);

    /// <inheritdoc cref="Periodogram(ReadOnlySpan{double}, SpectralOptions)"/>
    public static Spectrum<float> Periodogram(ReadOnlySpan<float> signal, SpectralOptions? options = null) =>
        OneCall.Single.Spectrum(SignalOperation.Periodogram, signal, options);

    /// <inheritdoc cref="Periodogram(ReadOnlySpan{double}, SpectralOptions)"/>
    public static Spectrum<double> Periodogram(ReadOnlySpan<Complex> signal, SpectralOptions? options = null) =>
        OneCall.Complex.Spectrum(SignalOperation.Periodogram, signal, options);

    /// <inheritdoc cref="Periodogram(ReadOnlySpan{double}, SpectralOptions)"/>
    public static Spectrum<float> Periodogram(ReadOnlySpan<ComplexF> signal, SpectralOptions? options = null) =>
        OneCall.ComplexF.Spectrum(SignalOperation.Periodogram, signal, options);

    /// <summary>The mean power spectrum of overlapping frames, as SciPy's <c>welch</c>. Its memory does not grow with the signal.</summary>
    /// <exception cref="ArgumentException">The signal is empty or shorter than the segment, or the options contradict each other.</exception>
    public static Spectrum<double> Welch(ReadOnlySpan<double> signal, SpectralOptions? options = null) =>
        OneCall.Double.Spectrum(SignalOperation.Welch, signal, options);

    /// <inheritdoc cref="Welch(ReadOnlySpan{double}, SpectralOptions)"/>
    public static Spectrum<float> Welch(ReadOnlySpan<float> signal, SpectralOptions? options = null) =>
        OneCall.Single.Spectrum(SignalOperation.Welch, signal, options);

    /// <inheritdoc cref="Welch(ReadOnlySpan{double}, SpectralOptions)"/>
    public static Spectrum<double> Welch(ReadOnlySpan<Complex> signal, SpectralOptions? options = null) =>
        OneCall.Complex.Spectrum(SignalOperation.Welch, signal, options);

    /// <inheritdoc cref="Welch(ReadOnlySpan{double}, SpectralOptions)"/>
    public static Spectrum<float> Welch(ReadOnlySpan<ComplexF> signal, SpectralOptions? options = null) =>
        OneCall.ComplexF.Spectrum(SignalOperation.Welch, signal, options);

    /// <summary>The mean of conj(X) Y over overlapping frames, as SciPy's <c>csd</c>.</summary>
    /// <exception cref="ArgumentException">The signals differ in length or are shorter than the segment, or the options contradict each other.</exception>
    public static Spectrum<Complex> CrossSpectralDensity(ReadOnlySpan<double> x, ReadOnlySpan<double> y, SpectralOptions? options = null) =>
        OneCall.Double.Cross(x, y, options);

    /// <inheritdoc cref="CrossSpectralDensity(ReadOnlySpan{double}, ReadOnlySpan{double}, SpectralOptions)"/>
    public static Spectrum<ComplexF> CrossSpectralDensity(ReadOnlySpan<float> x, ReadOnlySpan<float> y, SpectralOptions? options = null) =>
        OneCall.Single.Cross(x, y, options);

    /// <inheritdoc cref="CrossSpectralDensity(ReadOnlySpan{double}, ReadOnlySpan{double}, SpectralOptions)"/>
    public static Spectrum<Complex> CrossSpectralDensity(ReadOnlySpan<Complex> x, ReadOnlySpan<Complex> y, SpectralOptions? options = null) =>
        OneCall.Complex.Cross(x, y, options);

    /// <inheritdoc cref="CrossSpectralDensity(ReadOnlySpan{double}, ReadOnlySpan{double}, SpectralOptions)"/>
    public static Spectrum<ComplexF> CrossSpectralDensity(ReadOnlySpan<ComplexF> x, ReadOnlySpan<ComplexF> y, SpectralOptions? options = null) =>
        OneCall.ComplexF.Cross(x, y, options);

    /// <summary>|Pxy|^2 / (Pxx Pyy), as SciPy's <c>coherence</c>. It is NaN where a signal has no power.</summary>
    /// <exception cref="ArgumentException">The signals differ in length or are shorter than the segment, or the options contradict each other.</exception>
    public static Spectrum<double> Coherence(ReadOnlySpan<double> x, ReadOnlySpan<double> y, SpectralOptions? options = null) =>
        OneCall.Double.Coherence(x, y, options);

    /// <inheritdoc cref="Coherence(ReadOnlySpan{double}, ReadOnlySpan{double}, SpectralOptions)"/>
    public static Spectrum<float> Coherence(ReadOnlySpan<float> x, ReadOnlySpan<float> y, SpectralOptions? options = null) =>
        OneCall.Single.Coherence(x, y, options);

    /// <inheritdoc cref="Coherence(ReadOnlySpan{double}, ReadOnlySpan{double}, SpectralOptions)"/>
    public static Spectrum<double> Coherence(ReadOnlySpan<Complex> x, ReadOnlySpan<Complex> y, SpectralOptions? options = null) =>
        OneCall.Complex.Coherence(x, y, options);

    /// <inheritdoc cref="Coherence(ReadOnlySpan{double}, ReadOnlySpan{double}, SpectralOptions)"/>
    public static Spectrum<float> Coherence(ReadOnlySpan<ComplexF> x, ReadOnlySpan<ComplexF> y, SpectralOptions? options = null) =>
        OneCall.ComplexF.Coherence(x, y, options);
}
