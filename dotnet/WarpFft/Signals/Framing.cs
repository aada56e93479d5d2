namespace WarpFft;

/// <summary>Spectral options with SciPy's defaults filled in, and the axes that follow from them.</summary>
internal sealed class Framing
{
    private const int UsualSegment = 256;

    private static readonly SpectralOptions s_defaults = new();
    private readonly bool _isReal;

    /// <summary>For channels of <paramref name="length"/> samples.</summary>
    public Framing(SignalOperation operation, long length, bool isReal, SpectralOptions? options)
    {
        options ??= s_defaults;
        bool isWhole = operation is SignalOperation.Periodogram or SignalOperation.Amplitude;
        bool isSpectrogram = operation is >= SignalOperation.ComplexSpectrogram and <= SignalOperation.DecibelSpectrogram;
        bool isStft = operation is SignalOperation.Stft or SignalOperation.InverseStft, isAmplitude = operation == SignalOperation.Amplitude;
        (Operation, Rate, _isReal) = (operation, options.SampleRate, isReal);
        Window = options.Window ?? (isWhole ? Window.Rectangular : isSpectrogram ? Window.Tukey(0.25) : Window.Hann);
        Segment = isWhole ? length : options.Segment ?? Window.OwnWeights?.Length ?? Math.Min(UsualSegment, length);
        Overlap = isWhole ? 0 : options.Overlap ?? (Segment / (isSpectrogram ? 8 : 2));
        TransformLength = options.TransformLength ?? Segment;
        IsDetrended = options.Detrend ?? !(isStft || isAmplitude);
        Scaling = isAmplitude ? SpectralScaling.Spectrum : options.Scaling ?? (isStft ? SpectralScaling.Spectrum : SpectralScaling.Density);
    }

    public SignalOperation Operation { get; }

    public Window Window { get; }

    public long Segment { get; }

    public long Overlap { get; }

    public long Hop => Segment - Overlap;

    public long TransformLength { get; }

    public bool IsDetrended { get; }

    public SpectralScaling Scaling { get; }

    public double Rate { get; }

    /// <summary>What the operation's values measure.</summary>
    public SpectralQuantity Quantity => Operation switch
    {
        SignalOperation.DecibelSpectrogram => SpectralQuantity.Decibels,
        SignalOperation.Stft or SignalOperation.ComplexSpectrogram => SpectralQuantity.Amplitude,
        SignalOperation.MagnitudeSpectrogram or SignalOperation.Amplitude => SpectralQuantity.Amplitude,
        _ => SpectralQuantity.Power,
    };

    public static SignalOperation Spectrogram(SpectralOptions? options) => (options ?? s_defaults).Mode switch
    {
        SpectrogramMode.Power => SignalOperation.PowerSpectrogram,
        SpectrogramMode.Magnitude => SignalOperation.MagnitudeSpectrogram,
        SpectrogramMode.Decibels => SignalOperation.DecibelSpectrogram,
        var mode => throw new ArgumentOutOfRangeException(nameof(options), $"The mode must be Power, Magnitude or Decibels, but is {mode}."),
    };

    public double[] Frequencies() => _isReal ? Fft.RealFftFreq((int)TransformLength, 1 / Rate) : Fft.FftFreq((int)TransformLength, 1 / Rate);

    /// <summary>That of the frame's middle.</summary>
    public double Time(long frame) => ((frame * Hop) + (Operation == SignalOperation.Stft ? 0 : Segment / 2.0)) / Rate;
}
