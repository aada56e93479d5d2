using System.Runtime.CompilerServices;

namespace WarpFft;

// Mel spectrograms and MFCCs.
public static partial class Signal
{
    /// <summary>Computes the mel spectrogram: the power spectrum of each frame, summed by triangular filters.</summary>
    /// <param name="signal">The samples of every channel. A <see cref="short"/> is divided by 32,768.</param>
    /// <param name="options">A preset, with any changes to its conventions, the channels and the device.</param>
    /// <returns>The features of each clip of each channel.</returns>
    /// <exception cref="ArgumentException">
    /// The signal is empty, or the options are null, out of range or contradict each other.
    /// </exception>
    public static MelFeatures<double> MelSpectrogram(ReadOnlySpan<double> signal, MelOptions options) =>
        OneCall.Double.Mel(signal, options, isCepstrum: false);

    /// <inheritdoc cref="MelSpectrogram(ReadOnlySpan{double}, MelOptions)"/>
    public static MelFeatures<float> MelSpectrogram(ReadOnlySpan<float> signal, MelOptions options) =>
        OneCall.Single.Mel(signal, options, isCepstrum: false);

    /// <inheritdoc cref="MelSpectrogram(ReadOnlySpan{double}, MelOptions)"/>
    [OverloadResolutionPriority(-1)]
    public static MelFeatures<float> MelSpectrogram(ReadOnlySpan<short> signal, MelOptions options) =>
        OneCall.Single.Mel(signal, options, isCepstrum: false);

    /// <summary>
    /// Computes the mel-frequency cepstral coefficients: the orthonormal DCT-II of each frame's logarithmic mel
    /// spectrum.
    /// </summary>
    /// <param name="signal">The samples of every channel. A <see cref="short"/> is divided by 32,768.</param>
    /// <param name="options">A preset, with any changes to its conventions, the channels and the device.</param>
    /// <returns>The features of each clip of each channel.</returns>
    /// <exception cref="ArgumentException">
    /// The signal is empty, or the options are null, out of range or contradict each other.
    /// </exception>
    public static MelFeatures<double> Mfcc(ReadOnlySpan<double> signal, MelOptions options) =>
        OneCall.Double.Mel(signal, options, isCepstrum: true);

    /// <inheritdoc cref="Mfcc(ReadOnlySpan{double}, MelOptions)"/>
    public static MelFeatures<float> Mfcc(ReadOnlySpan<float> signal, MelOptions options) =>
        OneCall.Single.Mel(signal, options, isCepstrum: true);

    /// <inheritdoc cref="Mfcc(ReadOnlySpan{double}, MelOptions)"/>
    [OverloadResolutionPriority(-1)]
    public static MelFeatures<float> Mfcc(ReadOnlySpan<short> signal, MelOptions options) =>
        OneCall.Single.Mel(signal, options, isCepstrum: true);

    /// <summary>Computes the mel spectrogram on the thread pool.</summary>
    /// <param name="signal">The samples of every channel. A <see cref="short"/> is divided by 32,768.</param>
    /// <param name="options">A preset, with any changes to its conventions, the channels and the device.</param>
    /// <param name="progress">Receives the fraction that is done, which rises and ends at 1.</param>
    /// <param name="cancellationToken">Stops the call after the chunk of work in progress.</param>
    /// <returns>A task whose result is the features of each clip of each channel.</returns>
    /// <exception cref="ArgumentException">
    /// The signal is empty, or the options are null, out of range or contradict each other.
    /// </exception>
    /// <exception cref="OperationCanceledException">The call was cancelled.</exception>
    public static Task<MelFeatures<double>> MelSpectrogramAsync(
        ReadOnlyMemory<double> signal,
        MelOptions options,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.Double.MelAsync(signal, options, isCepstrum: false, progress, cancellationToken);

    /// <inheritdoc cref="MelSpectrogramAsync(ReadOnlyMemory{double}, MelOptions, IProgress{double},
    ///     CancellationToken)"/>
    public static Task<MelFeatures<float>> MelSpectrogramAsync(
        ReadOnlyMemory<float> signal,
        MelOptions options,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.Single.MelAsync(signal, options, isCepstrum: false, progress, cancellationToken);

    /// <inheritdoc cref="MelSpectrogramAsync(ReadOnlyMemory{double}, MelOptions, IProgress{double},
    ///     CancellationToken)"/>
    public static Task<MelFeatures<float>> MelSpectrogramAsync(
        ReadOnlyMemory<short> signal,
        MelOptions options,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.Single.MelAsync(signal, options, isCepstrum: false, progress, cancellationToken);

    /// <summary>Computes the mel-frequency cepstral coefficients on the thread pool.</summary>
    /// <param name="signal">The samples of every channel. A <see cref="short"/> is divided by 32,768.</param>
    /// <param name="options">A preset, with any changes to its conventions, the channels and the device.</param>
    /// <param name="progress">Receives the fraction that is done, which rises and ends at 1.</param>
    /// <param name="cancellationToken">Stops the call after the chunk of work in progress.</param>
    /// <returns>A task whose result is the features of each clip of each channel.</returns>
    /// <exception cref="ArgumentException">
    /// The signal is empty, or the options are null, out of range or contradict each other.
    /// </exception>
    /// <exception cref="OperationCanceledException">The call was cancelled.</exception>
    public static Task<MelFeatures<double>> MfccAsync(
        ReadOnlyMemory<double> signal,
        MelOptions options,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.Double.MelAsync(signal, options, isCepstrum: true, progress, cancellationToken);

    /// <inheritdoc cref="MfccAsync(ReadOnlyMemory{double}, MelOptions, IProgress{double}, CancellationToken)"/>
    public static Task<MelFeatures<float>> MfccAsync(
        ReadOnlyMemory<float> signal,
        MelOptions options,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.Single.MelAsync(signal, options, isCepstrum: true, progress, cancellationToken);

    /// <inheritdoc cref="MfccAsync(ReadOnlyMemory{double}, MelOptions, IProgress{double}, CancellationToken)"/>
    public static Task<MelFeatures<float>> MfccAsync(
        ReadOnlyMemory<short> signal,
        MelOptions options,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        OneCall.Single.MelAsync(signal, options, isCepstrum: true, progress, cancellationToken);
}
