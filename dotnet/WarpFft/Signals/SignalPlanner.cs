using WarpFft.Interop;

namespace WarpFft;

/// <summary>
/// Makes the plans for one type of sample, such as <see cref="SignalPlan.ForDouble"/>. Each computes what the method of
/// <see cref="Signal"/> with its name does, for channels of <c>length</c> samples.
/// </summary>
/// <remarks>
/// A size or an option that cannot work throws an <see cref="ArgumentException"/>, and a named GPU that cannot be used a
/// <see cref="DeviceUnavailableException"/>.
/// </remarks>
/// <typeparam name="TSample">The type of a sample.</typeparam>
/// <typeparam name="TReal">The real type of its precision.</typeparam>
/// <typeparam name="TComplex">The complex type of its precision.</typeparam>
public sealed class SignalPlanner<TSample, TReal, TComplex>
    where TSample : unmanaged
    where TReal : unmanaged
    where TComplex : unmanaged
{
    private readonly bool _isCached;

    internal SignalPlanner(bool isCached) => _isCached = isCached;

    /// <summary>A plan for the short-time Fourier transform.</summary>
    public SpectralPlan<TSample, TComplex> Stft(long length, SpectralOptions? options = null) => Spectral<TComplex>(SignalOperation.Stft, length, options);

    /// <summary>A plan that undoes the STFT of that length and those options.</summary>
    public SignalPlan<TComplex, TSample> InverseStft(long length, SpectralOptions? options = null) =>
        new(Create(SignalOperation.InverseStft, length, options, out _));

    /// <summary>A plan for a spectrogram of power, magnitude or decibels.</summary>
    public SpectralPlan<TSample, TReal> Spectrogram(long length, SpectralOptions? options = null) => Spectral<TReal>(Framing.Spectrogram(options), length, options);

    /// <summary>A plan for a spectrogram of complex bins.</summary>
    public SpectralPlan<TSample, TComplex> ComplexSpectrogram(long length, SpectralOptions? options = null) =>
        Spectral<TComplex>(SignalOperation.ComplexSpectrogram, length, options);

    /// <summary>A plan for the amplitude spectrum of a whole signal.</summary>
    public SpectralPlan<TSample, TReal> AmplitudeSpectrum(long length, SpectralOptions? options = null) => Spectral<TReal>(SignalOperation.Amplitude, length, options);

    /// <summary>A plan for the power spectrum of a whole signal.</summary>
    public SpectralPlan<TSample, TReal> Periodogram(long length, SpectralOptions? options = null) => Spectral<TReal>(SignalOperation.Periodogram, length, options);

    /// <summary>A plan for Welch's mean power spectrum.</summary>
    public SpectralPlan<TSample, TReal> Welch(long length, SpectralOptions? options = null) => Spectral<TReal>(SignalOperation.Welch, length, options);

    /// <summary>A plan for the cross-spectral density of two signals.</summary>
    public CrossSpectralPlan<TSample, TComplex> CrossSpectralDensity(long length, SpectralOptions? options = null) =>
        new(Create(SignalOperation.Cross, length, options, out Framing framing), framing);

    /// <summary>A plan for the coherence of two signals.</summary>
    public CrossSpectralPlan<TSample, TReal> Coherence(long length, SpectralOptions? options = null) =>
        new(Create(SignalOperation.Coherence, length, options, out Framing framing), framing);

    /// <summary>A plan for convolution with a filter.</summary>
    public SignalPlan<TSample, TSample> Convolve(long length, ReadOnlySpan<TSample> filter, ConvolutionOptions? options = null) =>
        Filter(SignalOperation.Convolution, length, filter, options?.Mode, options);

    /// <summary>A plan for convolution of row-major images with a filter.</summary>
    public SignalPlan<TSample, TSample> Convolve(long rows, long columns, TSample[,] filter, ConvolutionOptions? options = null) =>
        Filter(SignalOperation.Convolution, (rows, columns), filter, options);

    /// <summary>A plan for correlation with a pattern.</summary>
    public SignalPlan<TSample, TSample> Correlate(long length, ReadOnlySpan<TSample> filter, ConvolutionOptions? options = null) =>
        Filter(SignalOperation.Correlation, length, filter, options?.Mode, options);

    /// <summary>A plan for correlation of row-major images with a pattern.</summary>
    public SignalPlan<TSample, TSample> Correlate(long rows, long columns, TSample[,] filter, ConvolutionOptions? options = null) =>
        Filter(SignalOperation.Correlation, (rows, columns), filter, options);

    /// <summary>A plan for the analytic signal. The samples must be real.</summary>
    public SignalPlan<TSample, TComplex> Hilbert(long length, SignalOptions? options = null) => new(Job(options).Whole(SignalOperation.Analytic, length, length));

    /// <summary>A plan for Fourier resampling to <paramref name="newLength"/> samples.</summary>
    public SignalPlan<TSample, TSample> Resample(long length, long newLength, SignalOptions? options = null) =>
        new(Job(options).Whole(SignalOperation.Resampling, length, newLength));

    internal SpectralPlan<TSample, TValue> Spectral<TValue>(SignalOperation operation, long length, SpectralOptions? options)
        where TValue : unmanaged => new(Create(operation, length, options, out Framing framing), framing);

    internal SignalPlan<TSample, TSample> Filter(SignalOperation operation, long length, ReadOnlySpan<TSample> filter, ConvolutionMode? mode, SignalOptions? options) =>
        new(Job(options).Filter(operation, (1, length), filter, 1, mode));

    internal unsafe SignalPlan<TSample, TSample> Filter(SignalOperation operation, (long, long) image, TSample[,] filter, ConvolutionOptions? options)
    {
        fixed (TSample* taps = Require.NotNull(filter, nameof(filter)))
        {
            return new(Job(options).Filter(operation, image, new ReadOnlySpan<TSample>(taps, filter.Length), filter.GetLength(0), options?.Mode));
        }
    }

    private NativeHandle Create(SignalOperation operation, long length, SpectralOptions? options, out Framing framing)
    {
        SignalJob job = Job(options);
        framing = new Framing(operation, length, job.IsReal, options);
        return job.Spectral(framing, length);
    }

    private SignalJob Job(SignalOptions? options) => new(typeof(TSample), options, _isCached);
}
