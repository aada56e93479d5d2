using System.Numerics;
using System.Runtime.CompilerServices;

namespace WarpFft;

// The transfer function and the zoom FFT.
public static partial class Signal
{
    /// <summary>
    /// Estimates the transfer function from one reference to each response, with its coherence, in one pass over
    /// Welch's frames. It is the H1 estimate: the cross-spectral density divided by the reference's power.
    /// </summary>
    /// <param name="reference">
    /// The one channel that excites the system. A <see cref="short"/> is divided by 32,768.
    /// </param>
    /// <param name="responses">The options' channels, each as long as the reference.</param>
    /// <param name="options">
    /// The sample rate, the framing, the number of responses and the device, or null for the defaults.
    /// </param>
    /// <returns>The gain and the coherence of each response.</returns>
    /// <exception cref="ArgumentException">
    /// The channels differ in length or are shorter than the segment, or the options contradict each other.
    /// </exception>
    public static TransferFunction<double, Complex> TransferFunction(
        ReadOnlySpan<double> reference, ReadOnlySpan<double> responses, SpectralOptions? options = null) =>
        OneCall.Double.TransferFunction(reference, responses, options);

    /// <inheritdoc cref="TransferFunction(ReadOnlySpan{double}, ReadOnlySpan{double}, SpectralOptions)"/>
    public static TransferFunction<float, ComplexF> TransferFunction(
        ReadOnlySpan<float> reference, ReadOnlySpan<float> responses, SpectralOptions? options = null) =>
        OneCall.Single.TransferFunction(reference, responses, options);

    /// <inheritdoc cref="TransferFunction(ReadOnlySpan{double}, ReadOnlySpan{double}, SpectralOptions)"/>
    [OverloadResolutionPriority(-1)]
    public static TransferFunction<float, ComplexF> TransferFunction(
        ReadOnlySpan<short> reference, ReadOnlySpan<short> responses, SpectralOptions? options = null) =>
        OneCall.Single.TransferFunction(reference, responses, options);

    /// <inheritdoc cref="TransferFunction(ReadOnlySpan{double}, ReadOnlySpan{double}, SpectralOptions)"/>
    public static TransferFunction<double, Complex> TransferFunction(
        ReadOnlySpan<Complex> reference, ReadOnlySpan<Complex> responses, SpectralOptions? options = null) =>
        OneCall.Complex.TransferFunction(reference, responses, options);

    /// <inheritdoc cref="TransferFunction(ReadOnlySpan{double}, ReadOnlySpan{double}, SpectralOptions)"/>
    public static TransferFunction<float, ComplexF> TransferFunction(
        ReadOnlySpan<ComplexF> reference, ReadOnlySpan<ComplexF> responses, SpectralOptions? options = null) =>
        OneCall.ComplexF.TransferFunction(reference, responses, options);

    /// <summary>
    /// Computes the unscaled DFT at evenly spaced frequencies within a band, as SciPy's <c>zoom_fft</c>.
    /// </summary>
    /// <param name="signal">The samples of every channel. A <see cref="short"/> is divided by 32,768.</param>
    /// <param name="low">The frequency of the first bin.</param>
    /// <param name="high">The frequency that would follow the last bin.</param>
    /// <param name="sampleRate">The number of samples in the frequencies' unit of time.</param>
    /// <param name="bins">The number of bins, up to 2^26.</param>
    /// <param name="options">The channels and the device, or null for the defaults.</param>
    /// <returns>The bins of each channel, with their frequencies.</returns>
    /// <exception cref="ArgumentException">
    /// The signal is empty or has more than 2^26 samples in a channel, the rate or the number of bins is out of range,
    /// the band is empty, or a frequency's magnitude is above the rate.
    /// </exception>
    public static Spectrum<Complex> ZoomFft(
        ReadOnlySpan<double> signal,
        double low,
        double high,
        double sampleRate,
        int bins,
        SignalOptions? options = null) =>
        OneCall.Double.ZoomFft(signal, low, high, sampleRate, bins, options);

    /// <inheritdoc cref="ZoomFft(ReadOnlySpan{double}, double, double, double, int, SignalOptions)"/>
    public static Spectrum<ComplexF> ZoomFft(
        ReadOnlySpan<float> signal,
        double low,
        double high,
        double sampleRate,
        int bins,
        SignalOptions? options = null) =>
        OneCall.Single.ZoomFft(signal, low, high, sampleRate, bins, options);

    /// <inheritdoc cref="ZoomFft(ReadOnlySpan{double}, double, double, double, int, SignalOptions)"/>
    [OverloadResolutionPriority(-1)]
    public static Spectrum<ComplexF> ZoomFft(
        ReadOnlySpan<short> signal,
        double low,
        double high,
        double sampleRate,
        int bins,
        SignalOptions? options = null) =>
        OneCall.Single.ZoomFft(signal, low, high, sampleRate, bins, options);

    /// <inheritdoc cref="ZoomFft(ReadOnlySpan{double}, double, double, double, int, SignalOptions)"/>
    public static Spectrum<Complex> ZoomFft(
        ReadOnlySpan<Complex> signal,
        double low,
        double high,
        double sampleRate,
        int bins,
        SignalOptions? options = null) =>
        OneCall.Complex.ZoomFft(signal, low, high, sampleRate, bins, options);

    /// <inheritdoc cref="ZoomFft(ReadOnlySpan{double}, double, double, double, int, SignalOptions)"/>
    public static Spectrum<ComplexF> ZoomFft(
        ReadOnlySpan<ComplexF> signal,
        double low,
        double high,
        double sampleRate,
        int bins,
        SignalOptions? options = null) =>
        OneCall.ComplexF.ZoomFft(signal, low, high, sampleRate, bins, options);

    /// <summary>Estimates the transfer function to each response, with its coherence, on the thread pool.</summary>
    /// <param name="reference">
    /// The one channel that excites the system. A <see cref="short"/> is divided by 32,768.
    /// </param>
    /// <param name="responses">The options' channels, each as long as the reference.</param>
    /// <param name="options">
    /// The sample rate, the framing, the number of responses and the device, or null for the defaults.
    /// </param>
    /// <param name="progress">Receives the fraction that is done, which rises and ends at 1.</param>
    /// <param name="cancellationToken">Stops the call after the chunk of work in progress.</param>
    /// <returns>A task whose result is the gain and the coherence of each response.</returns>
    /// <exception cref="ArgumentException">
    /// The channels differ in length or are shorter than the segment, or the options contradict each other.
    /// </exception>
    /// <exception cref="OperationCanceledException">The call was cancelled.</exception>
    public static Task<TransferFunction<double, Complex>> TransferFunctionAsync(
        ReadOnlyMemory<double> reference,
        ReadOnlyMemory<double> responses,
        SpectralOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.Double.TransferFunctionAsync(reference, responses, options, progress, cancellationToken);

    /// <inheritdoc cref="TransferFunctionAsync(ReadOnlyMemory{double}, ReadOnlyMemory{double}, SpectralOptions,
    ///     IProgress{double}, CancellationToken)"/>
    public static Task<TransferFunction<float, ComplexF>> TransferFunctionAsync(
        ReadOnlyMemory<float> reference,
        ReadOnlyMemory<float> responses,
        SpectralOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.Single.TransferFunctionAsync(reference, responses, options, progress, cancellationToken);

    /// <inheritdoc cref="TransferFunctionAsync(ReadOnlyMemory{double}, ReadOnlyMemory{double}, SpectralOptions,
    ///     IProgress{double}, CancellationToken)"/>
    public static Task<TransferFunction<float, ComplexF>> TransferFunctionAsync(
        ReadOnlyMemory<short> reference,
        ReadOnlyMemory<short> responses,
        SpectralOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.Single.TransferFunctionAsync(reference, responses, options, progress, cancellationToken);

    /// <inheritdoc cref="TransferFunctionAsync(ReadOnlyMemory{double}, ReadOnlyMemory{double}, SpectralOptions,
    ///     IProgress{double}, CancellationToken)"/>
    public static Task<TransferFunction<double, Complex>> TransferFunctionAsync(
        ReadOnlyMemory<Complex> reference,
        ReadOnlyMemory<Complex> responses,
        SpectralOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.Complex.TransferFunctionAsync(reference, responses, options, progress, cancellationToken);

    /// <inheritdoc cref="TransferFunctionAsync(ReadOnlyMemory{double}, ReadOnlyMemory{double}, SpectralOptions,
    ///     IProgress{double}, CancellationToken)"/>
    public static Task<TransferFunction<float, ComplexF>> TransferFunctionAsync(
        ReadOnlyMemory<ComplexF> reference,
        ReadOnlyMemory<ComplexF> responses,
        SpectralOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.ComplexF.TransferFunctionAsync(reference, responses, options, progress, cancellationToken);

    /// <summary>Computes the DFT at evenly spaced frequencies within a band on the thread pool.</summary>
    /// <param name="signal">The samples of every channel. A <see cref="short"/> is divided by 32,768.</param>
    /// <param name="low">The frequency of the first bin.</param>
    /// <param name="high">The frequency that would follow the last bin.</param>
    /// <param name="sampleRate">The number of samples in the frequencies' unit of time.</param>
    /// <param name="bins">The number of bins, up to 2^26.</param>
    /// <param name="options">The channels and the device, or null for the defaults.</param>
    /// <param name="progress">Receives the fraction that is done, which rises and ends at 1.</param>
    /// <param name="cancellationToken">Stops the call after the chunk of work in progress.</param>
    /// <returns>A task whose result is the bins of each channel, with their frequencies.</returns>
    /// <exception cref="ArgumentException">
    /// The signal is empty or has more than 2^26 samples in a channel, the rate or the number of bins is out of range,
    /// the band is empty, or a frequency's magnitude is above the rate.
    /// </exception>
    /// <exception cref="OperationCanceledException">The call was cancelled.</exception>
    public static Task<Spectrum<Complex>> ZoomFftAsync(
        ReadOnlyMemory<double> signal,
        double low,
        double high,
        double sampleRate,
        int bins,
        SignalOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.Double.ZoomFftAsync(signal, low, high, sampleRate, bins, options, progress, cancellationToken);

    /// <inheritdoc cref="ZoomFftAsync(ReadOnlyMemory{double}, double, double, double, int, SignalOptions,
    ///     IProgress{double}, CancellationToken)"/>
    public static Task<Spectrum<ComplexF>> ZoomFftAsync(
        ReadOnlyMemory<float> signal,
        double low,
        double high,
        double sampleRate,
        int bins,
        SignalOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.Single.ZoomFftAsync(signal, low, high, sampleRate, bins, options, progress, cancellationToken);

    /// <inheritdoc cref="ZoomFftAsync(ReadOnlyMemory{double}, double, double, double, int, SignalOptions,
    ///     IProgress{double}, CancellationToken)"/>
    public static Task<Spectrum<ComplexF>> ZoomFftAsync(
        ReadOnlyMemory<short> signal,
        double low,
        double high,
        double sampleRate,
        int bins,
        SignalOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.Single.ZoomFftAsync(signal, low, high, sampleRate, bins, options, progress, cancellationToken);

    /// <inheritdoc cref="ZoomFftAsync(ReadOnlyMemory{double}, double, double, double, int, SignalOptions,
    ///     IProgress{double}, CancellationToken)"/>
    public static Task<Spectrum<Complex>> ZoomFftAsync(
        ReadOnlyMemory<Complex> signal,
        double low,
        double high,
        double sampleRate,
        int bins,
        SignalOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.Complex.ZoomFftAsync(signal, low, high, sampleRate, bins, options, progress, cancellationToken);

    /// <inheritdoc cref="ZoomFftAsync(ReadOnlyMemory{double}, double, double, double, int, SignalOptions,
    ///     IProgress{double}, CancellationToken)"/>
    public static Task<Spectrum<ComplexF>> ZoomFftAsync(
        ReadOnlyMemory<ComplexF> signal,
        double low,
        double high,
        double sampleRate,
        int bins,
        SignalOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.ComplexF.ZoomFftAsync(signal, low, high, sampleRate, bins, options, progress, cancellationToken);
}
