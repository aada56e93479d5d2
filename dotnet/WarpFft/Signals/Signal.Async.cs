using System.Numerics;
using WarpFft.Interop;

namespace WarpFft;

// Operations that are planned and run on the thread pool.
public static partial class Signal
{
    /// <summary>Computes the short-time Fourier transform on the thread pool.</summary>
    /// <param name="signal">The samples of every channel.</param>
    /// <param name="options">
    /// The sample rate, the framing, the channels and the device, or null for the defaults.
    /// </param>
    /// <param name="progress">Receives the fraction that is done, which rises and ends at 1.</param>
    /// <param name="cancellationToken">Stops the call after the chunk of work in progress.</param>
    /// <returns>A task whose result is the bins of each frame, with their frequencies and times.</returns>
    /// <exception cref="ArgumentException">The signal is empty, or the options contradict each other.</exception>
    /// <exception cref="OperationCanceledException">The call was cancelled.</exception>
    public static Task<Spectrogram<Complex>> StftAsync(
        ReadOnlyMemory<double> signal,
        SpectralOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.Double.FramesAsync<Complex>(NativeSignalOperation.Stft, signal, options, progress, cancellationToken);

    /// <inheritdoc cref="StftAsync(ReadOnlyMemory{double}, SpectralOptions, IProgress{double}, CancellationToken)"/>
    public static Task<Spectrogram<ComplexF>> StftAsync(
        ReadOnlyMemory<float> signal,
        SpectralOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.Single.FramesAsync<ComplexF>(NativeSignalOperation.Stft, signal, options, progress, cancellationToken);

    /// <inheritdoc cref="StftAsync(ReadOnlyMemory{double}, SpectralOptions, IProgress{double}, CancellationToken)"/>
    public static Task<Spectrogram<Complex>> StftAsync(
        ReadOnlyMemory<Complex> signal,
        SpectralOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.Complex.FramesAsync<Complex>(NativeSignalOperation.Stft, signal, options, progress, cancellationToken);

    /// <inheritdoc cref="StftAsync(ReadOnlyMemory{double}, SpectralOptions, IProgress{double}, CancellationToken)"/>
    public static Task<Spectrogram<ComplexF>> StftAsync(
        ReadOnlyMemory<ComplexF> signal,
        SpectralOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.ComplexF.FramesAsync<ComplexF>(
            NativeSignalOperation.Stft, signal, options, progress, cancellationToken);

    /// <summary>Computes the real signal whose STFT is closest to the given one on the thread pool.</summary>
    /// <param name="stft">The bins of each frame of each channel, as in <see cref="Spectrogram{T}.Values"/>.</param>
    /// <param name="length">The number of samples in a channel.</param>
    /// <param name="options">The options that the STFT was computed with.</param>
    /// <param name="progress">Receives the fraction that is done, which rises and ends at 1.</param>
    /// <param name="cancellationToken">Stops the call after the chunk of work in progress.</param>
    /// <returns>A task whose result is the samples of each channel.</returns>
    /// <exception cref="ArgumentException">
    /// The window and hop cannot be inverted, or the STFT is not that of this length.
    /// </exception>
    /// <exception cref="OperationCanceledException">The call was cancelled.</exception>
    public static Task<double[]> InverseStftRealAsync(
        ReadOnlyMemory<Complex> stft,
        int length,
        SpectralOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.Double.InverseStftAsync(stft, length, options, progress, cancellationToken);

    /// <inheritdoc cref="InverseStftRealAsync(ReadOnlyMemory{Complex}, int, SpectralOptions, IProgress{double},
    ///     CancellationToken)"/>
    public static Task<float[]> InverseStftRealAsync(
        ReadOnlyMemory<ComplexF> stft,
        int length,
        SpectralOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.Single.InverseStftAsync(stft, length, options, progress, cancellationToken);

    /// <summary>
    /// Computes the complex signal whose two-sided STFT is closest to the given one on the thread pool.
    /// </summary>
    /// <param name="stft">The bins of each frame of each channel, as in <see cref="Spectrogram{T}.Values"/>.</param>
    /// <param name="length">The number of samples in a channel.</param>
    /// <param name="options">The options that the STFT was computed with.</param>
    /// <param name="progress">Receives the fraction that is done, which rises and ends at 1.</param>
    /// <param name="cancellationToken">Stops the call after the chunk of work in progress.</param>
    /// <returns>A task whose result is the samples of each channel.</returns>
    /// <exception cref="ArgumentException">
    /// The window and hop cannot be inverted, or the STFT is not that of this length.
    /// </exception>
    /// <exception cref="OperationCanceledException">The call was cancelled.</exception>
    public static Task<Complex[]> InverseStftAsync(
        ReadOnlyMemory<Complex> stft,
        int length,
        SpectralOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.Complex.InverseStftAsync(stft, length, options, progress, cancellationToken);

    /// <inheritdoc cref="InverseStftAsync(ReadOnlyMemory{Complex}, int, SpectralOptions, IProgress{double},
    ///     CancellationToken)"/>
    public static Task<ComplexF[]> InverseStftAsync(
        ReadOnlyMemory<ComplexF> stft,
        int length,
        SpectralOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.ComplexF.InverseStftAsync(stft, length, options, progress, cancellationToken);

    /// <summary>Computes a spectrogram on the thread pool.</summary>
    /// <param name="signal">The samples of every channel.</param>
    /// <param name="options">
    /// The sample rate, the framing, the channels and the device, or null for the defaults.
    /// </param>
    /// <param name="progress">Receives the fraction that is done, which rises and ends at 1.</param>
    /// <param name="cancellationToken">Stops the call after the chunk of work in progress.</param>
    /// <returns>A task whose result is the values of each frame, with their frequencies and times.</returns>
    /// <exception cref="ArgumentException">
    /// The signal is empty or shorter than the segment, or the options contradict each other.
    /// </exception>
    /// <exception cref="OperationCanceledException">The call was cancelled.</exception>
    public static Task<Spectrogram<double>> SpectrogramAsync(
        ReadOnlyMemory<double> signal,
        SpectralOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.Double.FramesAsync<double>(
            Framing.SpectrogramOperation(options), signal, options, progress, cancellationToken);

    /// <inheritdoc cref="SpectrogramAsync(ReadOnlyMemory{double}, SpectralOptions, IProgress{double},
    ///     CancellationToken)"/>
    public static Task<Spectrogram<float>> SpectrogramAsync(
        ReadOnlyMemory<float> signal,
        SpectralOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.Single.FramesAsync<float>(
            Framing.SpectrogramOperation(options), signal, options, progress, cancellationToken);

    /// <inheritdoc cref="SpectrogramAsync(ReadOnlyMemory{double}, SpectralOptions, IProgress{double},
    ///     CancellationToken)"/>
    public static Task<Spectrogram<double>> SpectrogramAsync(
        ReadOnlyMemory<Complex> signal,
        SpectralOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.Complex.FramesAsync<double>(
            Framing.SpectrogramOperation(options), signal, options, progress, cancellationToken);

    /// <inheritdoc cref="SpectrogramAsync(ReadOnlyMemory{double}, SpectralOptions, IProgress{double},
    ///     CancellationToken)"/>
    public static Task<Spectrogram<float>> SpectrogramAsync(
        ReadOnlyMemory<ComplexF> signal,
        SpectralOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.ComplexF.FramesAsync<float>(
            Framing.SpectrogramOperation(options), signal, options, progress, cancellationToken);

    /// <summary>Computes a complex spectrogram on the thread pool.</summary>
    /// <param name="signal">The samples of every channel.</param>
    /// <param name="options">
    /// The sample rate, the framing, the channels and the device, or null for the defaults.
    /// </param>
    /// <param name="progress">Receives the fraction that is done, which rises and ends at 1.</param>
    /// <param name="cancellationToken">Stops the call after the chunk of work in progress.</param>
    /// <returns>A task whose result is the bins of each frame, with their frequencies and times.</returns>
    /// <exception cref="ArgumentException">
    /// The signal is empty or shorter than the segment, or the options contradict each other.
    /// </exception>
    /// <exception cref="OperationCanceledException">The call was cancelled.</exception>
    public static Task<Spectrogram<Complex>> ComplexSpectrogramAsync(
        ReadOnlyMemory<double> signal,
        SpectralOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.Double.FramesAsync<Complex>(
            NativeSignalOperation.ComplexSpectrogram, signal, options, progress, cancellationToken);

    /// <inheritdoc cref="ComplexSpectrogramAsync(ReadOnlyMemory{double}, SpectralOptions, IProgress{double},
    ///     CancellationToken)"/>
    public static Task<Spectrogram<ComplexF>> ComplexSpectrogramAsync(
        ReadOnlyMemory<float> signal,
        SpectralOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.Single.FramesAsync<ComplexF>(
            NativeSignalOperation.ComplexSpectrogram, signal, options, progress, cancellationToken);

    /// <inheritdoc cref="ComplexSpectrogramAsync(ReadOnlyMemory{double}, SpectralOptions, IProgress{double},
    ///     CancellationToken)"/>
    public static Task<Spectrogram<Complex>> ComplexSpectrogramAsync(
        ReadOnlyMemory<Complex> signal,
        SpectralOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.Complex.FramesAsync<Complex>(
            NativeSignalOperation.ComplexSpectrogram, signal, options, progress, cancellationToken);

    /// <inheritdoc cref="ComplexSpectrogramAsync(ReadOnlyMemory{double}, SpectralOptions, IProgress{double},
    ///     CancellationToken)"/>
    public static Task<Spectrogram<ComplexF>> ComplexSpectrogramAsync(
        ReadOnlyMemory<ComplexF> signal,
        SpectralOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.ComplexF.FramesAsync<ComplexF>(
            NativeSignalOperation.ComplexSpectrogram, signal, options, progress, cancellationToken);

    /// <summary>Computes the amplitude spectrum of the whole signal on the thread pool.</summary>
    /// <param name="signal">The samples of every channel.</param>
    /// <param name="options">
    /// The sample rate, the framing, the channels and the device, or null for the defaults.
    /// </param>
    /// <param name="progress">Receives the fraction that is done, which rises and ends at 1.</param>
    /// <param name="cancellationToken">Stops the call after the chunk of work in progress.</param>
    /// <returns>A task whose result is the spectrum of each channel, with its frequencies.</returns>
    /// <exception cref="ArgumentException">
    /// The signal is empty or has more than 2^28 samples, or the options contradict each other.
    /// </exception>
    /// <exception cref="OperationCanceledException">The call was cancelled.</exception>
    public static Task<Spectrum<double>> AmplitudeSpectrumAsync(
        ReadOnlyMemory<double> signal,
        SpectralOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.Double.SpectrumAsync(NativeSignalOperation.Amplitude, signal, options, progress, cancellationToken);

    /// <inheritdoc cref="AmplitudeSpectrumAsync(ReadOnlyMemory{double}, SpectralOptions, IProgress{double},
    ///     CancellationToken)"/>
    public static Task<Spectrum<float>> AmplitudeSpectrumAsync(
        ReadOnlyMemory<float> signal,
        SpectralOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.Single.SpectrumAsync(NativeSignalOperation.Amplitude, signal, options, progress, cancellationToken);

    /// <inheritdoc cref="AmplitudeSpectrumAsync(ReadOnlyMemory{double}, SpectralOptions, IProgress{double},
    ///     CancellationToken)"/>
    public static Task<Spectrum<double>> AmplitudeSpectrumAsync(
        ReadOnlyMemory<Complex> signal,
        SpectralOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.Complex.SpectrumAsync(NativeSignalOperation.Amplitude, signal, options, progress, cancellationToken);

    /// <inheritdoc cref="AmplitudeSpectrumAsync(ReadOnlyMemory{double}, SpectralOptions, IProgress{double},
    ///     CancellationToken)"/>
    public static Task<Spectrum<float>> AmplitudeSpectrumAsync(
        ReadOnlyMemory<ComplexF> signal,
        SpectralOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.ComplexF.SpectrumAsync(NativeSignalOperation.Amplitude, signal, options, progress, cancellationToken);

    /// <summary>Computes the power spectrum of the whole signal on the thread pool.</summary>
    /// <param name="signal">The samples of every channel.</param>
    /// <param name="options">
    /// The sample rate, the framing, the channels and the device, or null for the defaults.
    /// </param>
    /// <param name="progress">Receives the fraction that is done, which rises and ends at 1.</param>
    /// <param name="cancellationToken">Stops the call after the chunk of work in progress.</param>
    /// <returns>A task whose result is the spectrum of each channel, with its frequencies.</returns>
    /// <exception cref="ArgumentException">
    /// The signal is empty or has more than 2^28 samples, or the options contradict each other.
    /// </exception>
    /// <exception cref="OperationCanceledException">The call was cancelled.</exception>
    public static Task<Spectrum<double>> PeriodogramAsync(
        ReadOnlyMemory<double> signal,
        SpectralOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.Double.SpectrumAsync(
            NativeSignalOperation.PowerSpectrogram, signal, options, progress, cancellationToken);

    /// <inheritdoc cref="PeriodogramAsync(ReadOnlyMemory{double}, SpectralOptions, IProgress{double},
    ///     CancellationToken)"/>
    public static Task<Spectrum<float>> PeriodogramAsync(
        ReadOnlyMemory<float> signal,
        SpectralOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.Single.SpectrumAsync(
            NativeSignalOperation.PowerSpectrogram, signal, options, progress, cancellationToken);

    /// <inheritdoc cref="PeriodogramAsync(ReadOnlyMemory{double}, SpectralOptions, IProgress{double},
    ///     CancellationToken)"/>
    public static Task<Spectrum<double>> PeriodogramAsync(
        ReadOnlyMemory<Complex> signal,
        SpectralOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.Complex.SpectrumAsync(
            NativeSignalOperation.PowerSpectrogram, signal, options, progress, cancellationToken);

    /// <inheritdoc cref="PeriodogramAsync(ReadOnlyMemory{double}, SpectralOptions, IProgress{double},
    ///     CancellationToken)"/>
    public static Task<Spectrum<float>> PeriodogramAsync(
        ReadOnlyMemory<ComplexF> signal,
        SpectralOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.ComplexF.SpectrumAsync(
            NativeSignalOperation.PowerSpectrogram, signal, options, progress, cancellationToken);

    /// <summary>Computes the mean power spectrum of overlapping frames on the thread pool.</summary>
    /// <param name="signal">The samples of every channel.</param>
    /// <param name="options">
    /// The sample rate, the framing, the channels and the device, or null for the defaults.
    /// </param>
    /// <param name="progress">Receives the fraction that is done, which rises and ends at 1.</param>
    /// <param name="cancellationToken">Stops the call after the chunk of work in progress.</param>
    /// <returns>A task whose result is the spectrum of each channel, with its frequencies.</returns>
    /// <exception cref="ArgumentException">
    /// The signal is empty or shorter than the segment, or the options contradict each other.
    /// </exception>
    /// <exception cref="OperationCanceledException">The call was cancelled.</exception>
    public static Task<Spectrum<double>> WelchAsync(
        ReadOnlyMemory<double> signal,
        SpectralOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.Double.SpectrumAsync(NativeSignalOperation.Welch, signal, options, progress, cancellationToken);

    /// <inheritdoc cref="WelchAsync(ReadOnlyMemory{double}, SpectralOptions, IProgress{double}, CancellationToken)"/>
    public static Task<Spectrum<float>> WelchAsync(
        ReadOnlyMemory<float> signal,
        SpectralOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.Single.SpectrumAsync(NativeSignalOperation.Welch, signal, options, progress, cancellationToken);

    /// <inheritdoc cref="WelchAsync(ReadOnlyMemory{double}, SpectralOptions, IProgress{double}, CancellationToken)"/>
    public static Task<Spectrum<double>> WelchAsync(
        ReadOnlyMemory<Complex> signal,
        SpectralOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.Complex.SpectrumAsync(NativeSignalOperation.Welch, signal, options, progress, cancellationToken);

    /// <inheritdoc cref="WelchAsync(ReadOnlyMemory{double}, SpectralOptions, IProgress{double}, CancellationToken)"/>
    public static Task<Spectrum<float>> WelchAsync(
        ReadOnlyMemory<ComplexF> signal,
        SpectralOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.ComplexF.SpectrumAsync(NativeSignalOperation.Welch, signal, options, progress, cancellationToken);

    /// <summary>Computes the cross-spectral density on the thread pool.</summary>
    /// <param name="x">The first signal's channels.</param>
    /// <param name="y">The second signal's channels, as long as <paramref name="x"/>.</param>
    /// <param name="options">
    /// The sample rate, the framing, the channels and the device, or null for the defaults.
    /// </param>
    /// <param name="progress">Receives the fraction that is done, which rises and ends at 1.</param>
    /// <param name="cancellationToken">Stops the call after the chunk of work in progress.</param>
    /// <returns>A task whose result is the spectrum of each channel, with its frequencies.</returns>
    /// <exception cref="ArgumentException">
    /// The signals differ in length or are shorter than the segment, or the options contradict each other.
    /// </exception>
    /// <exception cref="OperationCanceledException">The call was cancelled.</exception>
    public static Task<Spectrum<Complex>> CrossSpectralDensityAsync(
        ReadOnlyMemory<double> x,
        ReadOnlyMemory<double> y,
        SpectralOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.Double.CrossAsync<Complex>(NativeSignalOperation.Cross, x, y, options, progress, cancellationToken);

    /// <inheritdoc cref="CrossSpectralDensityAsync(ReadOnlyMemory{double}, ReadOnlyMemory{double}, SpectralOptions,
    ///     IProgress{double}, CancellationToken)"/>
    public static Task<Spectrum<ComplexF>> CrossSpectralDensityAsync(
        ReadOnlyMemory<float> x,
        ReadOnlyMemory<float> y,
        SpectralOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.Single.CrossAsync<ComplexF>(NativeSignalOperation.Cross, x, y, options, progress, cancellationToken);

    /// <inheritdoc cref="CrossSpectralDensityAsync(ReadOnlyMemory{double}, ReadOnlyMemory{double}, SpectralOptions,
    ///     IProgress{double}, CancellationToken)"/>
    public static Task<Spectrum<Complex>> CrossSpectralDensityAsync(
        ReadOnlyMemory<Complex> x,
        ReadOnlyMemory<Complex> y,
        SpectralOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.Complex.CrossAsync<Complex>(NativeSignalOperation.Cross, x, y, options, progress, cancellationToken);

    /// <inheritdoc cref="CrossSpectralDensityAsync(ReadOnlyMemory{double}, ReadOnlyMemory{double}, SpectralOptions,
    ///     IProgress{double}, CancellationToken)"/>
    public static Task<Spectrum<ComplexF>> CrossSpectralDensityAsync(
        ReadOnlyMemory<ComplexF> x,
        ReadOnlyMemory<ComplexF> y,
        SpectralOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.ComplexF.CrossAsync<ComplexF>(NativeSignalOperation.Cross, x, y, options, progress, cancellationToken);

    /// <summary>Computes the magnitude-squared coherence on the thread pool.</summary>
    /// <param name="x">The first signal's channels.</param>
    /// <param name="y">The second signal's channels, as long as <paramref name="x"/>.</param>
    /// <param name="options">
    /// The sample rate, the framing, the channels and the device, or null for the defaults.
    /// </param>
    /// <param name="progress">Receives the fraction that is done, which rises and ends at 1.</param>
    /// <param name="cancellationToken">Stops the call after the chunk of work in progress.</param>
    /// <returns>A task whose result is the spectrum of each channel, with its frequencies.</returns>
    /// <exception cref="ArgumentException">
    /// The signals differ in length or are shorter than the segment, or the options contradict each other.
    /// </exception>
    /// <exception cref="OperationCanceledException">The call was cancelled.</exception>
    public static Task<Spectrum<double>> CoherenceAsync(
        ReadOnlyMemory<double> x,
        ReadOnlyMemory<double> y,
        SpectralOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.Double.CrossAsync<double>(NativeSignalOperation.Coherence, x, y, options, progress, cancellationToken);

    /// <inheritdoc cref="CoherenceAsync(ReadOnlyMemory{double}, ReadOnlyMemory{double}, SpectralOptions,
    ///     IProgress{double}, CancellationToken)"/>
    public static Task<Spectrum<float>> CoherenceAsync(
        ReadOnlyMemory<float> x,
        ReadOnlyMemory<float> y,
        SpectralOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.Single.CrossAsync<float>(NativeSignalOperation.Coherence, x, y, options, progress, cancellationToken);

    /// <inheritdoc cref="CoherenceAsync(ReadOnlyMemory{double}, ReadOnlyMemory{double}, SpectralOptions,
    ///     IProgress{double}, CancellationToken)"/>
    public static Task<Spectrum<double>> CoherenceAsync(
        ReadOnlyMemory<Complex> x,
        ReadOnlyMemory<Complex> y,
        SpectralOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.Complex.CrossAsync<double>(NativeSignalOperation.Coherence, x, y, options, progress, cancellationToken);

    /// <inheritdoc cref="CoherenceAsync(ReadOnlyMemory{double}, ReadOnlyMemory{double}, SpectralOptions,
    ///     IProgress{double}, CancellationToken)"/>
    public static Task<Spectrum<float>> CoherenceAsync(
        ReadOnlyMemory<ComplexF> x,
        ReadOnlyMemory<ComplexF> y,
        SpectralOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.ComplexF.CrossAsync<float>(NativeSignalOperation.Coherence, x, y, options, progress, cancellationToken);

    /// <summary>Computes a convolution on the thread pool.</summary>
    /// <param name="signal">The samples of every channel.</param>
    /// <param name="filter">The filter's taps.</param>
    /// <param name="options">The mode, the channels and the device, or null for the defaults.</param>
    /// <param name="progress">Receives the fraction that is done, which rises and ends at 1.</param>
    /// <param name="cancellationToken">Stops the call after the chunk of work in progress.</param>
    /// <returns>A task whose result is the convolution of each channel.</returns>
    /// <exception cref="ArgumentException">The signal or the filter is empty.</exception>
    /// <exception cref="OperationCanceledException">The call was cancelled.</exception>
    public static Task<double[]> ConvolveAsync(
        ReadOnlyMemory<double> signal,
        ReadOnlyMemory<double> filter,
        ConvolutionOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.Double.FilterAsync(
            NativeSignalOperation.Convolution, signal, filter, options, progress, cancellationToken);

    /// <inheritdoc cref="ConvolveAsync(ReadOnlyMemory{double}, ReadOnlyMemory{double}, ConvolutionOptions,
    ///     IProgress{double}, CancellationToken)"/>
    public static Task<float[]> ConvolveAsync(
        ReadOnlyMemory<float> signal,
        ReadOnlyMemory<float> filter,
        ConvolutionOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.Single.FilterAsync(
            NativeSignalOperation.Convolution, signal, filter, options, progress, cancellationToken);

    /// <inheritdoc cref="ConvolveAsync(ReadOnlyMemory{double}, ReadOnlyMemory{double}, ConvolutionOptions,
    ///     IProgress{double}, CancellationToken)"/>
    public static Task<Complex[]> ConvolveAsync(
        ReadOnlyMemory<Complex> signal,
        ReadOnlyMemory<Complex> filter,
        ConvolutionOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.Complex.FilterAsync(
            NativeSignalOperation.Convolution, signal, filter, options, progress, cancellationToken);

    /// <inheritdoc cref="ConvolveAsync(ReadOnlyMemory{double}, ReadOnlyMemory{double}, ConvolutionOptions,
    ///     IProgress{double}, CancellationToken)"/>
    public static Task<ComplexF[]> ConvolveAsync(
        ReadOnlyMemory<ComplexF> signal,
        ReadOnlyMemory<ComplexF> filter,
        ConvolutionOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.ComplexF.FilterAsync(
            NativeSignalOperation.Convolution, signal, filter, options, progress, cancellationToken);

    /// <summary>Computes a cross-correlation on the thread pool.</summary>
    /// <param name="signal">The samples of every channel.</param>
    /// <param name="filter">The filter's taps.</param>
    /// <param name="options">The mode, the channels and the device, or null for the defaults.</param>
    /// <param name="progress">Receives the fraction that is done, which rises and ends at 1.</param>
    /// <param name="cancellationToken">Stops the call after the chunk of work in progress.</param>
    /// <returns>A task whose result is the correlation of each channel.</returns>
    /// <exception cref="ArgumentException">The signal or the filter is empty.</exception>
    /// <exception cref="OperationCanceledException">The call was cancelled.</exception>
    public static Task<double[]> CorrelateAsync(
        ReadOnlyMemory<double> signal,
        ReadOnlyMemory<double> filter,
        ConvolutionOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.Double.FilterAsync(
            NativeSignalOperation.Correlation, signal, filter, options, progress, cancellationToken);

    /// <inheritdoc cref="CorrelateAsync(ReadOnlyMemory{double}, ReadOnlyMemory{double}, ConvolutionOptions,
    ///     IProgress{double}, CancellationToken)"/>
    public static Task<float[]> CorrelateAsync(
        ReadOnlyMemory<float> signal,
        ReadOnlyMemory<float> filter,
        ConvolutionOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.Single.FilterAsync(
            NativeSignalOperation.Correlation, signal, filter, options, progress, cancellationToken);

    /// <inheritdoc cref="CorrelateAsync(ReadOnlyMemory{double}, ReadOnlyMemory{double}, ConvolutionOptions,
    ///     IProgress{double}, CancellationToken)"/>
    public static Task<Complex[]> CorrelateAsync(
        ReadOnlyMemory<Complex> signal,
        ReadOnlyMemory<Complex> filter,
        ConvolutionOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.Complex.FilterAsync(
            NativeSignalOperation.Correlation, signal, filter, options, progress, cancellationToken);

    /// <inheritdoc cref="CorrelateAsync(ReadOnlyMemory{double}, ReadOnlyMemory{double}, ConvolutionOptions,
    ///     IProgress{double}, CancellationToken)"/>
    public static Task<ComplexF[]> CorrelateAsync(
        ReadOnlyMemory<ComplexF> signal,
        ReadOnlyMemory<ComplexF> filter,
        ConvolutionOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.ComplexF.FilterAsync(
            NativeSignalOperation.Correlation, signal, filter, options, progress, cancellationToken);

    /// <summary>Computes the analytic signal on the thread pool.</summary>
    /// <param name="signal">The samples of every channel.</param>
    /// <param name="options">The channels and the device, or null for the defaults.</param>
    /// <param name="progress">Receives the fraction that is done, which rises and ends at 1.</param>
    /// <param name="cancellationToken">Stops the call after the chunk of work in progress.</param>
    /// <returns>A task whose result is the analytic signal of each channel.</returns>
    /// <exception cref="ArgumentException">The signal is empty.</exception>
    /// <exception cref="OperationCanceledException">The call was cancelled.</exception>
    public static Task<Complex[]> HilbertAsync(
        ReadOnlyMemory<double> signal,
        SignalOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.Double.HilbertAsync(signal, options, progress, cancellationToken);

    /// <inheritdoc cref="HilbertAsync(ReadOnlyMemory{double}, SignalOptions, IProgress{double}, CancellationToken)"/>
    public static Task<ComplexF[]> HilbertAsync(
        ReadOnlyMemory<float> signal,
        SignalOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.Single.HilbertAsync(signal, options, progress, cancellationToken);

    /// <summary>Computes a resampled signal on the thread pool.</summary>
    /// <param name="signal">The samples of every channel.</param>
    /// <param name="newLength">The number of samples in each channel of the result.</param>
    /// <param name="options">The channels and the device, or null for the defaults.</param>
    /// <param name="progress">Receives the fraction that is done, which rises and ends at 1.</param>
    /// <param name="cancellationToken">Stops the call after the chunk of work in progress.</param>
    /// <returns>A task whose result is the resampled channels.</returns>
    /// <exception cref="ArgumentException">The signal is empty, or the new length is below 1.</exception>
    /// <exception cref="OperationCanceledException">The call was cancelled.</exception>
    public static Task<double[]> ResampleAsync(
        ReadOnlyMemory<double> signal,
        int newLength,
        SignalOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.Double.ResampleAsync(signal, newLength, options, progress, cancellationToken);

    /// <inheritdoc cref="ResampleAsync(ReadOnlyMemory{double}, int, SignalOptions, IProgress{double},
    ///     CancellationToken)"/>
    public static Task<float[]> ResampleAsync(
        ReadOnlyMemory<float> signal,
        int newLength,
        SignalOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.Single.ResampleAsync(signal, newLength, options, progress, cancellationToken);

    /// <inheritdoc cref="ResampleAsync(ReadOnlyMemory{double}, int, SignalOptions, IProgress{double},
    ///     CancellationToken)"/>
    public static Task<Complex[]> ResampleAsync(
        ReadOnlyMemory<Complex> signal,
        int newLength,
        SignalOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.Complex.ResampleAsync(signal, newLength, options, progress, cancellationToken);

    /// <inheritdoc cref="ResampleAsync(ReadOnlyMemory{double}, int, SignalOptions, IProgress{double},
    ///     CancellationToken)"/>
    public static Task<ComplexF[]> ResampleAsync(
        ReadOnlyMemory<ComplexF> signal,
        int newLength,
        SignalOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.ComplexF.ResampleAsync(signal, newLength, options, progress, cancellationToken);
}
