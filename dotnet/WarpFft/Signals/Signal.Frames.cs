using System.Numerics;

namespace WarpFft;

/// <summary>
/// Spectra and filters in one call, with the results and defaults of <c>scipy.signal</c>. Real samples have one-sided spectra.
/// An input holds <see cref="SignalOptions.Channels"/> signals end to end. For repeated work or device data, see
/// <see cref="SignalPlan"/>; for blocks as they arrive, <see cref="StreamingPlan"/>.
/// </summary>
public static partial class Signal
{
    /// <summary>
    /// The short-time Fourier transform, as SciPy's <c>stft</c>: a frame is centred on every hop from the first sample on, with
    /// zeros beyond both ends.
    /// </summary>
    /// <exception cref="ArgumentException">The signal is empty, or the options contradict each other.</exception>
    public static Spectrogram<Complex> Stft(ReadOnlySpan<double> signal, SpectralOptions? options = null) =>
        OneCall.Double.Frames<Complex>(SignalOperation.Stft, signal, options);

    /// <inheritdoc cref="Stft(ReadOnlySpan{double}, SpectralOptions)"/>
    public static Spectrogram<ComplexF> Stft(ReadOnlySpan<float> signal, SpectralOptions? options = null) =>
        OneCall.Single.Frames<ComplexF>(SignalOperation.Stft, signal, options);

    /// <inheritdoc cref="Stft(ReadOnlySpan{double}, SpectralOptions)"/>
    public static Spectrogram<Complex> Stft(ReadOnlySpan<Complex> signal, SpectralOptions? options = null) =>
        OneCall.Complex.Frames<Complex>(SignalOperation.Stft, signal, options);

    /// <inheritdoc cref="Stft(ReadOnlySpan{double}, SpectralOptions)"/>
    public static Spectrogram<ComplexF> Stft(ReadOnlySpan<ComplexF> signal, SpectralOptions? options = null) =>
        OneCall.ComplexF.Frames<ComplexF>(SignalOperation.Stft, signal, options);

    /// <summary>
    /// The <paramref name="length"/> real samples of each channel whose STFT with these options is nearest to the values given,
    /// as SciPy's <c>istft</c>.
    /// </summary>
    /// <exception cref="ArgumentException">The window and hop cannot be inverted, or the STFT is not that of this length.</exception>
    public static double[] InverseStftReal(ReadOnlySpan<Complex> stft, int length, SpectralOptions? options = null) =>
        OneCall.Double.InverseStft(stft, length, options);

    /// <inheritdoc cref="InverseStftReal(ReadOnlySpan{Complex}, int, SpectralOptions)"/>
    public static float[] InverseStftReal(ReadOnlySpan<ComplexF> stft, int length, SpectralOptions? options = null) =>
        OneCall.Single.InverseStft(stft, length, options);

    /// <summary>The same for complex samples, from a two-sided STFT.</summary>
    /// <exception cref="ArgumentException">The window and hop cannot be inverted, or the STFT is not that of this length.</exception>
    public static Complex[] InverseStft(ReadOnlySpan<Complex> stft, int length, SpectralOptions? options = null) =>
        OneCall.Complex.InverseStft(stft, length, options);

    /// <inheritdoc cref="InverseStft(ReadOnlySpan{Complex}, int, SpectralOptions)"/>
    public static ComplexF[] InverseStft(ReadOnlySpan<ComplexF> stft, int length, SpectralOptions? options = null) =>
        OneCall.ComplexF.InverseStft(stft, length, options);

    /// <summary>The power, magnitude or decibels of each frame that lies inside the signal, as SciPy's <c>spectrogram</c>.</summary>
    /// <exception cref="ArgumentException">The signal is empty or shorter than the segment, or the options contradict each other.</exception>
    public static Spectrogram<double> Spectrogram(ReadOnlySpan<double> signal, SpectralOptions? options = null) =>
        OneCall.Double.Frames<double>(Framing.Spectrogram(options), signal, options);

    /// <inheritdoc cref="Spectrogram(ReadOnlySpan{double}, SpectralOptions)"/>
    public static Spectrogram<float> Spectrogram(ReadOnlySpan<float> signal, SpectralOptions? options = null) =>
        OneCall.Single.Frames<float>(Framing.Spectrogram(options), signal, options);

    /// <inheritdoc cref="Spectrogram(ReadOnlySpan{double}, SpectralOptions)"/>
    public static Spectrogram<double> Spectrogram(ReadOnlySpan<Complex> signal, SpectralOptions? options = null) =>
        OneCall.Complex.Frames<double>(Framing.Spectrogram(options), signal, options);

    /// <inheritdoc cref="Spectrogram(ReadOnlySpan{double}, SpectralOptions)"/>
    public static Spectrogram<float> Spectrogram(ReadOnlySpan<ComplexF> signal, SpectralOptions? options = null) =>
        OneCall.ComplexF.Frames<float>(Framing.Spectrogram(options), signal, options);

    /// <summary>The scaled bins of each frame that lies inside the signal: SciPy's <c>spectrogram</c> with <c>mode='complex'</c>.</summary>
    /// <exception cref="ArgumentException">The signal is empty or shorter than the segment, or the options contradict each other.</exception>
    public static Spectrogram<Complex> ComplexSpectrogram(ReadOnlySpan<double> signal, SpectralOptions? options = null) =>
        OneCall.Double.Frames<Complex>(SignalOperation.ComplexSpectrogram, signal, options);

    /// <inheritdoc cref="ComplexSpectrogram(ReadOnlySpan{double}, SpectralOptions)"/>
    public static Spectrogram<ComplexF> ComplexSpectrogram(ReadOnlySpan<float> signal, SpectralOptions? options = null) =>
        OneCall.Single.Frames<ComplexF>(SignalOperation.ComplexSpectrogram, signal, options);

    /// <inheritdoc cref="ComplexSpectrogram(ReadOnlySpan{double}, SpectralOptions)"/>
    public static Spectrogram<Complex> ComplexSpectrogram(ReadOnlySpan<Complex> signal, SpectralOptions? options = null) =>
        OneCall.Complex.Frames<Complex>(SignalOperation.ComplexSpectrogram, signal, options);

    /// <inheritdoc cref="ComplexSpectrogram(ReadOnlySpan{double}, SpectralOptions)"/>
    public static Spectrogram<ComplexF> ComplexSpectrogram(ReadOnlySpan<ComplexF> signal, SpectralOptions? options = null) =>
        OneCall.ComplexF.Frames<ComplexF>(SignalOperation.ComplexSpectrogram, signal, options);
}
