namespace WarpFft;

/// <summary>The coefficients of each channel, with all that is needed to turn them back. They may be changed first.</summary>
/// <typeparam name="T"><see cref="float"/> or <see cref="double"/>.</typeparam>
public abstract class WaveletCoefficients<T>
    where T : unmanaged
{
    private readonly WaveletOptions _options;

    private protected WaveletCoefficients(WaveletPlan<T> plan, ReadOnlySpan<T> samples, Wavelet wavelet, WaveletOptions? options)
    {
        (Wavelet, Layout, _options) = (wavelet, plan.Layout, options?.Copy() ?? new());
        Require.InRange(Layout.CoefficientCount * Channels, 1, int.MaxValue, "count of coefficients");
        Values = new T[Layout.CoefficientCount * Channels];
        plan.Forward(samples, Values);
    }

    /// <summary>The wavelet that made them.</summary>
    public Wavelet Wavelet { get; }

    /// <summary>What was taken to lie past the edges.</summary>
    public WaveletMode Mode => _options.Mode;

    /// <summary>The original shape, the count of levels and the place of each band.</summary>
    public WaveletLayout Layout { get; }

    /// <summary>The count of channels.</summary>
    public int Channels => _options.Channels;

    /// <summary>The bands of one channel after another.</summary>
    public T[] Values { get; }

    /// <summary>What is left of a channel, counted from 0, after the last level.</summary>
    /// <exception cref="ArgumentOutOfRangeException">There is no such channel.</exception>
    public Span<T> GetApproximation(int channel = 0) => Get(Layout.Approximation, channel);

    /// <summary>Thresholds the details where they lie, by soft BayesShrink unless told otherwise.</summary>
    public void Threshold(Thresholding? thresholding = null)
    {
        using WaveletPlan<T> plan = Plan();
        plan.Threshold(Values, Values, thresholding);
    }

    private protected WaveletPlan<T> Plan() => new(Layout.IsImage ? Layout.Rows : null, Layout.Columns, Wavelet, _options, isCached: true);

    private protected Span<T> Get(WaveletBand band, int channel)
    {
        Require.InRange(channel, 0, Channels - 1, nameof(channel));
        return Values.AsSpan((int)((channel * Layout.CoefficientCount) + band.Start), (int)band.Length);
    }
}

/// <summary>The wavelet transform of signals.</summary>
/// <typeparam name="T"><see cref="float"/> or <see cref="double"/>.</typeparam>
public sealed class Decomposition<T> : WaveletCoefficients<T>
    where T : unmanaged
{
    internal Decomposition(WaveletPlan<T> plan, ReadOnlySpan<T> signal, Wavelet wavelet, WaveletOptions? options)
        : base(plan, signal, wavelet, options)
    {
    }

    /// <summary>A channel's detail at a level. Level 1 is the finest.</summary>
    /// <exception cref="ArgumentOutOfRangeException">There is no such level or channel.</exception>
    public Span<T> GetDetail(int level, int channel = 0) => Get(Layout.GetDetail(level), channel);

    /// <summary>The inverse transform, exactly as long as the signal was.</summary>
    public T[] Reconstruct()
    {
        using WaveletPlan<T> plan = Plan();
        var signal = new T[Layout.Columns * Channels];
        plan.Inverse(Values, signal);
        return signal;
    }
}

/// <summary>The wavelet transform of images. Each band is row-major.</summary>
/// <typeparam name="T"><see cref="float"/> or <see cref="double"/>.</typeparam>
public sealed unsafe class ImageDecomposition<T> : WaveletCoefficients<T>
    where T : unmanaged
{
    internal ImageDecomposition(WaveletPlan<T> plan, ReadOnlySpan<T> pixels, Wavelet wavelet, WaveletOptions? options)
        : base(plan, pixels, wavelet, options)
    {
    }

    /// <inheritdoc cref="Decomposition{T}.GetDetail"/>
    public Span<T> GetDetail(int level, WaveletOrientation orientation, int channel = 0) => Get(Layout.GetDetail(level, orientation), channel);

    /// <summary>The inverse transform, in exactly the shape that the image had.</summary>
    public T[,] Reconstruct()
    {
        using WaveletPlan<T> plan = Plan();
        var image = new T[Layout.Rows * Channels, Layout.Columns];
        fixed (T* pixels = image)
        {
            plan.Inverse(Values, new Span<T>(pixels, image.Length));
        }

        return image;
    }
}
