using System.Numerics;
using WarpFft.Interop;

namespace WarpFft;

// Operations whose result is one spectrum for each channel.
public static partial class Signal
{
    /// <summary>
    /// Computes the amplitude spectrum of the whole signal. A tone at the centre of a bin reads as its peak value.
    /// </summary>
    /// <param name="signal">The samples of every channel.</param>
    /// <param name="options">
    /// The sample rate, the framing, the channels and the device, or null for the defaults.
    /// </param>
    /// <returns>The spectrum of each channel, with its frequencies.</returns>
    /// <exception cref="ArgumentException">
    /// The signal is empty or has more than 2^28 samples, or the options contradict each other.
    /// </exception>
    public static Spectrum<double> AmplitudeSpectrum(ReadOnlySpan<double> signal, SpectralOptions? options = null) =>
        OneCall.Double.Spectrum(NativeSignalOperation.Amplitude, signal, options);

    /// <inheritdoc cref="AmplitudeSpectrum(ReadOnlySpan{double}, SpectralOptions)"/>
    public static Spectrum<float> AmplitudeSpectrum(ReadOnlySpan<float> signal, SpectralOptions? options = null) =>
        OneCall.Single.Spectrum(NativeSignalOperation.Amplitude, signal, options);

    /// <inheritdoc cref="AmplitudeSpectrum(ReadOnlySpan{double}, SpectralOptions)"/>
    public static Spectrum<double> AmplitudeSpectrum(ReadOnlySpan<Complex> signal, SpectralOptions? options = null) =>
        OneCall.Complex.Spectrum(NativeSignalOperation.Amplitude, signal, options);

    /// <inheritdoc cref="AmplitudeSpectrum(ReadOnlySpan{double}, SpectralOptions)"/>
    public static Spectrum<float> AmplitudeSpectrum(ReadOnlySpan<ComplexF> signal, SpectralOptions? options = null) =>
        OneCall.ComplexF.Spectrum(NativeSignalOperation.Amplitude, signal, options);

    /// <summary>Computes the power spectrum of the whole signal, as SciPy's <c>periodogram</c>.</summary>
    /// <param name="signal">The samples of every channel.</param>
    /// <param name="options">
    /// The sample rate, the framing, the channels and the device, or null for the defaults.
    /// </param>
    /// <returns>The spectrum of each channel, with its frequencies.</returns>
    /// <exception cref="ArgumentException">
    /// The signal is empty or has more than 2^28 samples, or the options contradict each other.
    /// </exception>
    public static Spectrum<double> Periodogram(ReadOnlySpan<double> signal, SpectralOptions? options = null) =>
        OneCall.Double.Spectrum(NativeSignalOperation.PowerSpectrogram, signal, options);

    /// <inheritdoc cref="Periodogram(ReadOnlySpan{double}, SpectralOptions)"/>
    public static Spectrum<float> Periodogram(ReadOnlySpan<float> signal, SpectralOptions? options = null) =>
        OneCall.Single.Spectrum(NativeSignalOperation.PowerSpectrogram, signal, options);

    /// <inheritdoc cref="Periodogram(ReadOnlySpan{double}, SpectralOptions)"/>
    public static Spectrum<double> Periodogram(ReadOnlySpan<Complex> signal, SpectralOptions? options = null) =>
        OneCall.Complex.Spectrum(NativeSignalOperation.PowerSpectrogram, signal, options);

    /// <inheritdoc cref="Periodogram(ReadOnlySpan{double}, SpectralOptions)"/>
    public static Spectrum<float> Periodogram(ReadOnlySpan<ComplexF> signal, SpectralOptions? options = null) =>
        OneCall.ComplexF.Spectrum(NativeSignalOperation.PowerSpectrogram, signal, options);

    /// <summary>
    /// Computes the mean power spectrum of overlapping frames, as SciPy's <c>welch</c>. The memory that it uses does
    /// not grow with the signal.
    /// </summary>
    /// <param name="signal">The samples of every channel.</param>
    /// <param name="options">
    /// The sample rate, the framing, the channels and the device, or null for the defaults.
    /// </param>
    /// <returns>The spectrum of each channel, with its frequencies.</returns>
    /// <exception cref="ArgumentException">
    /// The signal is empty or shorter than the segment, or the options contradict each other.
    /// </exception>
    public static Spectrum<double> Welch(ReadOnlySpan<double> signal, SpectralOptions? options = null) =>
        OneCall.Double.Spectrum(NativeSignalOperation.Welch, signal, options);

    /// <inheritdoc cref="Welch(ReadOnlySpan{double}, SpectralOptions)"/>
    public static Spectrum<float> Welch(ReadOnlySpan<float> signal, SpectralOptions? options = null) =>
        OneCall.Single.Spectrum(NativeSignalOperation.Welch, signal, options);

    /// <inheritdoc cref="Welch(ReadOnlySpan{double}, SpectralOptions)"/>
    public static Spectrum<double> Welch(ReadOnlySpan<Complex> signal, SpectralOptions? options = null) =>
        OneCall.Complex.Spectrum(NativeSignalOperation.Welch, signal, options);

    /// <inheritdoc cref="Welch(ReadOnlySpan{double}, SpectralOptions)"/>
    public static Spectrum<float> Welch(ReadOnlySpan<ComplexF> signal, SpectralOptions? options = null) =>
        OneCall.ComplexF.Spectrum(NativeSignalOperation.Welch, signal, options);

    /// <summary>
    /// Computes the cross-spectral density, as SciPy's <c>csd</c>: the mean of conj(X) Y over overlapping frames.
    /// </summary>
    /// <param name="x">The first signal's channels.</param>
    /// <param name="y">The second signal's channels, as long as <paramref name="x"/>.</param>
    /// <param name="options">
    /// The sample rate, the framing, the channels and the device, or null for the defaults.
    /// </param>
    /// <returns>The spectrum of each channel, with its frequencies.</returns>
    /// <exception cref="ArgumentException">
    /// The signals differ in length or are shorter than the segment, or the options contradict each other.
    /// </exception>
    public static Spectrum<Complex> CrossSpectralDensity(
        ReadOnlySpan<double> x, ReadOnlySpan<double> y, SpectralOptions? options = null) =>
        OneCall.Double.Cross<Complex>(NativeSignalOperation.Cross, x, y, options);

    /// <inheritdoc cref="CrossSpectralDensity(ReadOnlySpan{double}, ReadOnlySpan{double}, SpectralOptions)"/>
    public static Spectrum<ComplexF> CrossSpectralDensity(
        ReadOnlySpan<float> x, ReadOnlySpan<float> y, SpectralOptions? options = null) =>
        OneCall.Single.Cross<ComplexF>(NativeSignalOperation.Cross, x, y, options);

    /// <inheritdoc cref="CrossSpectralDensity(ReadOnlySpan{double}, ReadOnlySpan{double}, SpectralOptions)"/>
    public static Spectrum<Complex> CrossSpectralDensity(
        ReadOnlySpan<Complex> x, ReadOnlySpan<Complex> y, SpectralOptions? options = null) =>
        OneCall.Complex.Cross<Complex>(NativeSignalOperation.Cross, x, y, options);

    /// <inheritdoc cref="CrossSpectralDensity(ReadOnlySpan{double}, ReadOnlySpan{double}, SpectralOptions)"/>
    public static Spectrum<ComplexF> CrossSpectralDensity(
        ReadOnlySpan<ComplexF> x, ReadOnlySpan<ComplexF> y, SpectralOptions? options = null) =>
        OneCall.ComplexF.Cross<ComplexF>(NativeSignalOperation.Cross, x, y, options);

    /// <summary>
    /// Computes the magnitude-squared coherence, |Pxy|^2 / (Pxx Pyy), as SciPy's <c>coherence</c>. It is NaN where a
    /// signal has no power.
    /// </summary>
    /// <param name="x">The first signal's channels.</param>
    /// <param name="y">The second signal's channels, as long as <paramref name="x"/>.</param>
    /// <param name="options">
    /// The sample rate, the framing, the channels and the device, or null for the defaults.
    /// </param>
    /// <returns>The spectrum of each channel, with its frequencies.</returns>
    /// <exception cref="ArgumentException">
    /// The signals differ in length or are shorter than the segment, or the options contradict each other.
    /// </exception>
    public static Spectrum<double> Coherence(
        ReadOnlySpan<double> x, ReadOnlySpan<double> y, SpectralOptions? options = null) =>
        OneCall.Double.Cross<double>(NativeSignalOperation.Coherence, x, y, options);

    /// <inheritdoc cref="Coherence(ReadOnlySpan{double}, ReadOnlySpan{double}, SpectralOptions)"/>
    public static Spectrum<float> Coherence(
        ReadOnlySpan<float> x, ReadOnlySpan<float> y, SpectralOptions? options = null) =>
        OneCall.Single.Cross<float>(NativeSignalOperation.Coherence, x, y, options);

    /// <inheritdoc cref="Coherence(ReadOnlySpan{double}, ReadOnlySpan{double}, SpectralOptions)"/>
    public static Spectrum<double> Coherence(
        ReadOnlySpan<Complex> x, ReadOnlySpan<Complex> y, SpectralOptions? options = null) =>
        OneCall.Complex.Cross<double>(NativeSignalOperation.Coherence, x, y, options);

    /// <inheritdoc cref="Coherence(ReadOnlySpan{double}, ReadOnlySpan{double}, SpectralOptions)"/>
    public static Spectrum<float> Coherence(
        ReadOnlySpan<ComplexF> x, ReadOnlySpan<ComplexF> y, SpectralOptions? options = null) =>
        OneCall.ComplexF.Cross<float>(NativeSignalOperation.Coherence, x, y, options);
}
