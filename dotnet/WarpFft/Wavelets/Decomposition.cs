using WarpFft.Interop;

namespace WarpFft;

/// <summary>
/// The wavelet coefficients of each channel, with all that is needed to reconstruct it. The coefficients may be changed
/// before that.
/// </summary>
/// <typeparam name="T"><see cref="float"/> or <see cref="double"/>.</typeparam>
public abstract class WaveletCoefficients<T>
    where T : unmanaged
{
    private readonly WaveletOptions _options;

    private protected WaveletCoefficients(WaveletLayout layout, Wavelet wavelet, WaveletOptions? options)
    {
        _options = ExecutionOptions.Copy(options) ?? new();
        Wavelet = wavelet;
        Layout = layout;
        Values = new T[Require.ResultLength(layout.CoefficientCount, Channels, layout.IsImage ? "image" : "signal")];
    }

    /// <summary>The wavelet that the coefficients were computed with.</summary>
    public Wavelet Wavelet { get; }

    /// <summary>How the samples were extended past their edges.</summary>
    public WaveletMode Mode => _options.Mode;

    /// <summary>The original shape, the number of levels, and the position of each band.</summary>
    public WaveletLayout Layout { get; }

    /// <summary>The number of channels.</summary>
    public int Channels => _options.Channels;

    /// <summary>The bands of each channel, one channel after another.</summary>
    public T[] Values { get; }

    /// <summary>Gets a channel's approximation coefficients at the coarsest level.</summary>
    /// <param name="channel">The channel's index, from 0.</param>
    /// <returns>A part of <see cref="Values"/>.</returns>
    /// <exception cref="ArgumentOutOfRangeException">There is no such channel.</exception>
    public Span<T> GetApproximation(int channel = 0) => GetBand(Layout.Approximation, channel);

    /// <summary>Thresholds the detail coefficients in place.</summary>
    /// <param name="thresholding">The thresholding rule, or null for soft BayesShrink.</param>
    public void Threshold(Thresholding? thresholding = null)
    {
        using WaveletPlan<T> plan = CreatePlan();
        plan.Threshold(Values, Values, thresholding);
    }

    private protected WaveletPlan<T> CreatePlan() =>
        new(Layout.IsImage ? Layout.Rows : null, Layout.Columns, Wavelet, _options, NativeUsage.OneCall, default);

    private protected Span<T> GetBand(WaveletBand band, int channel)
    {
        Require.InRange(channel, 0, Channels - 1, nameof(channel));
        return Values.AsSpan((int)((channel * Layout.CoefficientCount) + band.Start), (int)band.Length);
    }
}

/// <summary>The wavelet coefficients of signals.</summary>
/// <typeparam name="T"><see cref="float"/> or <see cref="double"/>.</typeparam>
public sealed class Decomposition<T> : WaveletCoefficients<T>
    where T : unmanaged
{
    internal Decomposition(WaveletLayout layout, Wavelet wavelet, WaveletOptions? options)
        : base(layout, wavelet, options)
    {
    }

    /// <summary>Gets a channel's detail coefficients at one level.</summary>
    /// <param name="level">The level, from 1 for the finest.</param>
    /// <param name="channel">The channel's index, from 0.</param>
    /// <returns>A part of <see cref="WaveletCoefficients{T}.Values"/>.</returns>
    /// <exception cref="ArgumentOutOfRangeException">There is no such level or channel.</exception>
    public Span<T> GetDetail(int level, int channel = 0) => GetBand(Layout.GetDetail(level), channel);

    /// <summary>Computes the inverse transform.</summary>
    /// <returns>The samples of each channel, exactly as many as the original had.</returns>
    public T[] Reconstruct() => Reconstruct(progressState: default);

    /// <summary>
    /// Computes the inverse transform on the thread pool. Do not change the coefficients until the task ends.
    /// </summary>
    /// <param name="progress">Receives the fraction that is done, which rises and ends at 1.</param>
    /// <param name="cancellationToken">Stops the call after the chunk of work in progress.</param>
    /// <returns>A task whose result is the samples of each channel.</returns>
    /// <exception cref="OperationCanceledException">The call was cancelled.</exception>
    public async Task<T[]> ReconstructAsync(
        IProgress<double>? progress = null, CancellationToken cancellationToken = default)
    {
        T[] signal = [];
        await AsyncCall.Run(progressState => signal = Reconstruct(progressState), pins: [], progress, cancellationToken)
            .ConfigureAwait(false);
        return signal;
    }

    private T[] Reconstruct(IntPtr progressState)
    {
        using WaveletPlan<T> plan = CreatePlan();
        var signal = new T[Layout.Columns * Channels];
        plan.Run(new PlanCall { action = NativeAction.Inverse, progress = progressState }, Values, signal);
        return signal;
    }
}

/// <summary>The wavelet coefficients of images. Each band is row-major.</summary>
/// <typeparam name="T"><see cref="float"/> or <see cref="double"/>.</typeparam>
public sealed class ImageDecomposition<T> : WaveletCoefficients<T>
    where T : unmanaged
{
    internal ImageDecomposition(WaveletLayout layout, Wavelet wavelet, WaveletOptions? options)
        : base(layout, wavelet, options)
    {
    }

    /// <summary>Gets a channel's detail coefficients at one level and orientation.</summary>
    /// <param name="level">The level, from 1 for the finest.</param>
    /// <param name="orientation">Which of the level's three details to get.</param>
    /// <param name="channel">The channel's index, from 0.</param>
    /// <returns>A part of <see cref="WaveletCoefficients{T}.Values"/>.</returns>
    /// <exception cref="ArgumentOutOfRangeException">There is no such level, orientation or channel.</exception>
    public Span<T> GetDetail(int level, WaveletOrientation orientation, int channel = 0) =>
        GetBand(Layout.GetDetail(level, orientation), channel);

    /// <summary>Computes the inverse transform.</summary>
    /// <returns>An image of exactly the original's shape.</returns>
    public unsafe T[,] Reconstruct()
    {
        using WaveletPlan<T> plan = CreatePlan();
        var image = new T[Layout.Rows * Channels, Layout.Columns];
        fixed (T* pixels = image)
        {
            plan.Inverse(Values, new Span<T>(pixels, image.Length));
        }

        return image;
    }
}
