using WarpFft.Interop;

namespace WarpFft;

/// <summary>
/// The weights of a frame's samples, as SciPy's <c>get_window</c> computes them. A window is periodic, which suits
/// spectral analysis, unless it is made <see cref="Symmetric"/>.
/// </summary>
/// <example>
/// <code>
/// var options = new SpectralOptions { Window = Window.Kaiser(8.6) };
/// double[] weights = Window.Hamming.Symmetric.GetWeights(101);
/// </code>
/// </example>
public sealed class Window
{
    private readonly NativeWindowShape _shape;
    private readonly double _parameter;

    private Window(NativeWindowShape shape, double parameter = 0, double[]? weights = null, bool isSymmetric = false)
    {
        _shape = shape;
        _parameter = parameter;
        CustomWeights = weights;
        IsSymmetric = isSymmetric;
    }

    /// <summary>The window whose weights are all 1: SciPy's <c>boxcar</c>.</summary>
    public static Window Rectangular { get; } = new(NativeWindowShape.Rectangular);

    /// <summary>The Hann window: a raised cosine that falls to 0.</summary>
    public static Window Hann { get; } = new(NativeWindowShape.Hann);

    /// <summary>The Hamming window: a raised cosine that falls to 0.08.</summary>
    public static Window Hamming { get; } = new(NativeWindowShape.Hamming);

    /// <summary>The Blackman window, which has three cosine terms.</summary>
    public static Window Blackman { get; } = new(NativeWindowShape.Blackman);

    /// <summary>The four-term Blackman-Harris window, which has very low side lobes.</summary>
    public static Window BlackmanHarris { get; } = new(NativeWindowShape.BlackmanHarris);

    /// <summary>
    /// The five-term flat-top window, with which a tone's level hardly depends on its position between bins.
    /// </summary>
    public static Window FlatTop { get; } = new(NativeWindowShape.FlatTop);

    /// <summary>Kaldi's window, which is Hann's to the power 0.85. Kaldi uses its symmetric form.</summary>
    public static Window Povey { get; } = new(NativeWindowShape.Povey);

    /// <summary>The Bartlett window: a triangle that falls to 0.</summary>
    public static Window Bartlett { get; } = new(NativeWindowShape.Bartlett);

    /// <summary>Whether the last weight equals the first, as filter design needs.</summary>
    public bool IsSymmetric { get; }

    /// <summary>
    /// The symmetric form of this window. The weights of a window from <see cref="FromWeights"/> do not change.
    /// </summary>
    public Window Symmetric => new(_shape, _parameter, CustomWeights, isSymmetric: true);

    /// <summary>SciPy's default window for a spectrogram.</summary>
    internal static Window Spectrogram { get; } = new(NativeWindowShape.Tukey, 0.25);

    /// <summary>Null unless the window came from <see cref="FromWeights"/>.</summary>
    internal double[]? CustomWeights { get; }

    /// <summary>Creates a Tukey window, which is flat with cosine tapers at its ends.</summary>
    /// <param name="alpha">The fraction of the window that is tapered, from 0 to 1.</param>
    /// <returns>The window.</returns>
    /// <exception cref="ArgumentException">The fraction is out of range.</exception>
    public static Window Tukey(double alpha = 0.5) =>
        new Window(NativeWindowShape.Tukey, alpha).Validate(nameof(alpha));

    /// <summary>Creates a Kaiser window.</summary>
    /// <param name="beta">
    /// The shape, from 0 to 700. A larger value gives lower side lobes and a wider main lobe.
    /// </param>
    /// <returns>The window.</returns>
    /// <exception cref="ArgumentException">The shape is out of range.</exception>
    public static Window Kaiser(double beta) => new Window(NativeWindowShape.Kaiser, beta).Validate(nameof(beta));

    /// <summary>Creates a Gaussian window.</summary>
    /// <param name="deviation">The standard deviation, in samples.</param>
    /// <returns>The window.</returns>
    /// <exception cref="ArgumentException">The deviation is not above 0.</exception>
    public static Window Gaussian(double deviation) =>
        new Window(NativeWindowShape.Gaussian, deviation).Validate(nameof(deviation));

    /// <summary>Creates a window from a copy of custom weights.</summary>
    /// <param name="weights">The weights. Their number is the segment's length.</param>
    /// <returns>The window.</returns>
    /// <exception cref="ArgumentException">There are no weights, or one is not finite.</exception>
    public static Window FromWeights(ReadOnlySpan<double> weights) =>
        new Window(NativeWindowShape.Custom, weights: weights.ToArray()).Validate(nameof(weights));

    /// <summary>Computes the window's weights.</summary>
    /// <param name="length">The number of samples in a frame.</param>
    /// <returns>A new array of that length.</returns>
    /// <exception cref="ArgumentException">
    /// The length is not from 1 to 2^28, or differs from the number of custom weights.
    /// </exception>
    public double[] GetWeights(int length) => GetWeights(length, nameof(length));

    /// <summary>Describes the window, for people to read.</summary>
    /// <returns>The window's name and parameter.</returns>
    public override string ToString()
    {
        string name = _shape switch
        {
            NativeWindowShape.Tukey or NativeWindowShape.Kaiser or NativeWindowShape.Gaussian =>
                FormattableString.Invariant($"{_shape}({_parameter})"),
            _ => _shape.ToString(),
        };
        return IsSymmetric ? $"{name}, symmetric" : name;
    }

    /// <summary>
    /// Describes the window for a segment of <paramref name="length"/> samples. <paramref name="customWeights"/> is the
    /// pinned <see cref="CustomWeights"/>.
    /// </summary>
    internal unsafe WindowRequest ToRequest(long length, double* customWeights, string parameter)
    {
        if (CustomWeights is not null && CustomWeights.Length != length)
        {
            throw new ArgumentException(
                $"The window has {CustomWeights.Length} weights, but the segment has {length} samples.", parameter);
        }

        return new WindowRequest
        {
            weights = (IntPtr)customWeights,
            length = (ulong)length,
            parameter = _parameter,
            shape = _shape,
            symmetry = IsSymmetric ? NativeWindowSymmetry.Symmetric : NativeWindowSymmetry.Periodic,
        };
    }

    internal unsafe double[] GetWeights(int length, string parameter)
    {
        Require.InRange(length, 1, Framing.MaxSegment, parameter, nameof(length));
        NativeLoader.EnsureLoaded();
        double[] weights = new double[length];
        fixed (double* customWeights = CustomWeights, start = weights)
        {
            NativeMethods.warpfft_window(ToRequest(length, customWeights, parameter), (IntPtr)start).Check(parameter);
        }

        return weights;
    }

    /// <summary>
    /// Has the native library check the window, and blames <paramref name="parameter"/> if it is wrong.
    /// </summary>
    private Window Validate(string parameter)
    {
        GetWeights(CustomWeights?.Length ?? 1, parameter);
        return this;
    }
}
