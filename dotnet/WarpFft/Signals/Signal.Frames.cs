using System.Numerics;
using WarpFft.Interop;

namespace WarpFft;

/// <summary>
/// One-call spectra and filters, with the results and defaults of <c>scipy.signal</c>. Real samples have one-sided
/// spectra. An input holds <see cref="SignalOptions.Channels"/> signals, one after another or interleaved. For repeated
/// work or device buffers, see <see cref="SignalPlan"/>. For blocks as they arrive, see <see cref="StreamingPlan"/>.
/// </summary>
/// <remarks>
/// Every method can throw a <see cref="DeviceUnavailableException"/> or a <see cref="DeviceOutOfMemoryException"/>. Do
/// not change the input of an asynchronous method until its task ends.
/// </remarks>
/// <example>
/// <code>
/// Spectrum&lt;float&gt; spectrum = Signal.Welch(samples, new SpectralOptions { SampleRate = 48_000, Segment = 4096 });
/// int peak = Array.IndexOf(spectrum.Values, spectrum.Values.Max());
/// Console.WriteLine($"{spectrum.Frequencies[peak]} Hz");
/// </code>
/// </example>
public static partial class Signal
{
    /// <summary>
    /// Computes the short-time Fourier transform, as SciPy's <c>stft</c>. A frame is centred on every hop from the
    /// first sample, and the signal is zero-padded at both ends.
    /// </summary>
    /// <param name="signal">The samples of every channel.</param>
    /// <param name="options">
    /// The sample rate, the framing, the channels and the device, or null for the defaults.
    /// </param>
    /// <returns>The bins of each frame, with their frequencies and times.</returns>
    /// <exception cref="ArgumentException">The signal is empty, or the options contradict each other.</exception>
    public static Spectrogram<Complex> Stft(ReadOnlySpan<double> signal, SpectralOptions? options = null) =>
        OneCall.Double.Frames<Complex>(NativeSignalOperation.Stft, signal, options);

    /// <inheritdoc cref="Stft(ReadOnlySpan{double}, SpectralOptions)"/>
    public static Spectrogram<ComplexF> Stft(ReadOnlySpan<float> signal, SpectralOptions? options = null) =>
        OneCall.Single.Frames<ComplexF>(NativeSignalOperation.Stft, signal, options);

    /// <inheritdoc cref="Stft(ReadOnlySpan{double}, SpectralOptions)"/>
    public static Spectrogram<Complex> Stft(ReadOnlySpan<Complex> signal, SpectralOptions? options = null) =>
        OneCall.Complex.Frames<Complex>(NativeSignalOperation.Stft, signal, options);

    /// <inheritdoc cref="Stft(ReadOnlySpan{double}, SpectralOptions)"/>
    public static Spectrogram<ComplexF> Stft(ReadOnlySpan<ComplexF> signal, SpectralOptions? options = null) =>
        OneCall.ComplexF.Frames<ComplexF>(NativeSignalOperation.Stft, signal, options);

    /// <summary>Computes the real signal whose STFT is closest to the given one, as SciPy's <c>istft</c>.</summary>
    /// <param name="stft">The bins of each frame of each channel, as in <see cref="Spectrogram{T}.Values"/>.</param>
    /// <param name="length">The number of samples in a channel.</param>
    /// <param name="options">The options that the STFT was computed with.</param>
    /// <returns>The samples of each channel.</returns>
    /// <exception cref="ArgumentException">
    /// The window and hop cannot be inverted, or the STFT is not that of this length.
    /// </exception>
    public static double[] InverseStftReal(ReadOnlySpan<Complex> stft, int length, SpectralOptions? options = null) =>
        OneCall.Double.InverseStft(stft, length, options);

    /// <inheritdoc cref="InverseStftReal(ReadOnlySpan{Complex}, int, SpectralOptions)"/>
    public static float[] InverseStftReal(ReadOnlySpan<ComplexF> stft, int length, SpectralOptions? options = null) =>
        OneCall.Single.InverseStft(stft, length, options);

    /// <summary>
    /// Computes the complex signal whose two-sided STFT is closest to the given one, as SciPy's <c>istft</c>.
    /// </summary>
    /// <param name="stft">The bins of each frame of each channel, as in <see cref="Spectrogram{T}.Values"/>.</param>
    /// <param name="length">The number of samples in a channel.</param>
    /// <param name="options">The options that the STFT was computed with.</param>
    /// <returns>The samples of each channel.</returns>
    /// <exception cref="ArgumentException">
    /// The window and hop cannot be inverted, or the STFT is not that of this length.
    /// </exception>
    public static Complex[] InverseStft(ReadOnlySpan<Complex> stft, int length, SpectralOptions? options = null) =>
        OneCall.Complex.InverseStft(stft, length, options);

    /// <inheritdoc cref="InverseStft(ReadOnlySpan{Complex}, int, SpectralOptions)"/>
    public static ComplexF[] InverseStft(ReadOnlySpan<ComplexF> stft, int length, SpectralOptions? options = null) =>
        OneCall.ComplexF.InverseStft(stft, length, options);

    /// <summary>
    /// Computes a spectrogram, as SciPy's <c>spectrogram</c>: the power, magnitude or decibels of each frame that is
    /// entirely inside the signal.
    /// </summary>
    /// <param name="signal">The samples of every channel.</param>
    /// <param name="options">
    /// The sample rate, the framing, the channels and the device, or null for the defaults.
    /// </param>
    /// <returns>The values of each frame, with their frequencies and times.</returns>
    /// <exception cref="ArgumentException">
    /// The signal is empty or shorter than the segment, or the options contradict each other.
    /// </exception>
    public static Spectrogram<double> Spectrogram(ReadOnlySpan<double> signal, SpectralOptions? options = null) =>
        OneCall.Double.Frames<double>(Framing.SpectrogramOperation(options), signal, options);

    /// <inheritdoc cref="Spectrogram(ReadOnlySpan{double}, SpectralOptions)"/>
    public static Spectrogram<float> Spectrogram(ReadOnlySpan<float> signal, SpectralOptions? options = null) =>
        OneCall.Single.Frames<float>(Framing.SpectrogramOperation(options), signal, options);

    /// <inheritdoc cref="Spectrogram(ReadOnlySpan{double}, SpectralOptions)"/>
    public static Spectrogram<double> Spectrogram(ReadOnlySpan<Complex> signal, SpectralOptions? options = null) =>
        OneCall.Complex.Frames<double>(Framing.SpectrogramOperation(options), signal, options);

    /// <inheritdoc cref="Spectrogram(ReadOnlySpan{double}, SpectralOptions)"/>
    public static Spectrogram<float> Spectrogram(ReadOnlySpan<ComplexF> signal, SpectralOptions? options = null) =>
        OneCall.ComplexF.Frames<float>(Framing.SpectrogramOperation(options), signal, options);

    /// <summary>
    /// Computes a complex spectrogram, as SciPy's <c>spectrogram</c> with <c>mode='complex'</c>: the scaled bins of
    /// each frame that is entirely inside the signal.
    /// </summary>
    /// <param name="signal">The samples of every channel.</param>
    /// <param name="options">
    /// The sample rate, the framing, the channels and the device, or null for the defaults.
    /// </param>
    /// <returns>The bins of each frame, with their frequencies and times.</returns>
    /// <exception cref="ArgumentException">
    /// The signal is empty or shorter than the segment, or the options contradict each other.
    /// </exception>
    public static Spectrogram<Complex> ComplexSpectrogram(
        ReadOnlySpan<double> signal, SpectralOptions? options = null) =>
        OneCall.Double.Frames<Complex>(NativeSignalOperation.ComplexSpectrogram, signal, options);

    /// <inheritdoc cref="ComplexSpectrogram(ReadOnlySpan{double}, SpectralOptions)"/>
    public static Spectrogram<ComplexF> ComplexSpectrogram(
        ReadOnlySpan<float> signal, SpectralOptions? options = null) =>
        OneCall.Single.Frames<ComplexF>(NativeSignalOperation.ComplexSpectrogram, signal, options);

    /// <inheritdoc cref="ComplexSpectrogram(ReadOnlySpan{double}, SpectralOptions)"/>
    public static Spectrogram<Complex> ComplexSpectrogram(
        ReadOnlySpan<Complex> signal, SpectralOptions? options = null) =>
        OneCall.Complex.Frames<Complex>(NativeSignalOperation.ComplexSpectrogram, signal, options);

    /// <inheritdoc cref="ComplexSpectrogram(ReadOnlySpan{double}, SpectralOptions)"/>
    public static Spectrogram<ComplexF> ComplexSpectrogram(
        ReadOnlySpan<ComplexF> signal, SpectralOptions? options = null) =>
        OneCall.ComplexF.Frames<ComplexF>(NativeSignalOperation.ComplexSpectrogram, signal, options);
}
