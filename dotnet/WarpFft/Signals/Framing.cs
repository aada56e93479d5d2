using WarpFft.Interop;

namespace WarpFft;

/// <summary>
/// Spectral options with SciPy's defaults filled in, and the frequency and time axes that follow from them.
/// </summary>
internal sealed class Framing
{
    public const int MaxSegment = 1 << 28;

    private const int DefaultSegment = 256;

    private static readonly SpectralOptions s_defaults = new();
    private readonly bool _isReal;

    /// <summary>
    /// Resolves the options for channels of <paramref name="length"/> samples. With <paramref name="isWholeSignal"/>, a
    /// channel is one frame.
    /// </summary>
    public Framing(
        NativeSignalOperation operation, long length, bool isReal, SpectralOptions? options, bool isWholeSignal = false)
    {
        options ??= s_defaults;
        bool isSpectrogram = operation
            is NativeSignalOperation.ComplexSpectrogram or NativeSignalOperation.MagnitudeSpectrogram
            or NativeSignalOperation.PowerSpectrogram or NativeSignalOperation.DecibelSpectrogram;
        bool isStft = operation is NativeSignalOperation.Stft or NativeSignalOperation.InverseStft;
        bool isAmplitude = operation == NativeSignalOperation.Amplitude;
        _isReal = isReal;
        Operation = operation;
        SampleRate = options.SampleRate;
        Window =
            options.Window ?? (isWholeSignal ? Window.Rectangular : isSpectrogram ? Window.Spectrogram : Window.Hann);
        Segment = isWholeSignal
            ? length
            : options.Segment ?? Window.CustomWeights?.Length ?? Math.Min(DefaultSegment, length);
        Overlap = isWholeSignal ? 0 : options.Overlap ?? (Segment / (isSpectrogram ? 8 : 2));
        TransformLength = options.TransformLength ?? Segment;
        IsDetrended = options.Detrend ?? !(isStft || isAmplitude);
        Scaling = isAmplitude
            ? SpectralScaling.Spectrum
            : options.Scaling ?? (isStft ? SpectralScaling.Spectrum : SpectralScaling.Density);
    }

    public NativeSignalOperation Operation { get; }

    public Window Window { get; }

    public long Segment { get; }

    public long Overlap { get; }

    public long Hop => Segment - Overlap;

    public long TransformLength { get; }

    public bool IsDetrended { get; }

    public SpectralScaling Scaling { get; }

    public double SampleRate { get; }

    /// <summary>What the operation's values measure.</summary>
    public SpectralQuantity Quantity => Operation switch
    {
        NativeSignalOperation.DecibelSpectrogram => SpectralQuantity.Decibels,
        NativeSignalOperation.Stft or NativeSignalOperation.ComplexSpectrogram => SpectralQuantity.Amplitude,
        NativeSignalOperation.MagnitudeSpectrogram or NativeSignalOperation.Amplitude => SpectralQuantity.Amplitude,
        _ => SpectralQuantity.Power,
    };

    /// <summary>Returns the operation for the options' <see cref="SpectralOptions.Mode"/>.</summary>
    public static NativeSignalOperation SpectrogramOperation(SpectralOptions? options) =>
        (options ?? s_defaults).Mode switch
        {
            SpectrogramMode.Power => NativeSignalOperation.PowerSpectrogram,
            SpectrogramMode.Magnitude => NativeSignalOperation.MagnitudeSpectrogram,
            SpectrogramMode.Decibels => NativeSignalOperation.DecibelSpectrogram,
            var mode => throw new ArgumentOutOfRangeException(
                nameof(options), $"The mode must be Power, Magnitude or Decibels, but is {mode}."),
        };

    public double[] GetFrequencies() => _isReal
        ? Fft.RealFftFreq((int)TransformLength, 1 / SampleRate)
        : Fft.FftFreq((int)TransformLength, 1 / SampleRate);

    /// <summary>Returns the time of a frame's centre.</summary>
    public double GetTime(long frame) =>
        ((frame * Hop) + (Operation == NativeSignalOperation.Stft ? 0 : Segment / 2.0)) / SampleRate;

    public Axis FrequencyAxis() => new((int)(_isReal ? (TransformLength / 2) + 1 : TransformLength), GetFrequencies);

    public Axis TimeAxis(int frames) =>
        new(frames, () => [.. Enumerable.Range(0, frames).Select(frame => GetTime(frame))]);
}
