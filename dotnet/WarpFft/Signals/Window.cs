using WarpFft.Interop;

namespace WarpFft;

/// <summary>
/// The weights of a frame's samples, as SciPy's <c>get_window</c> gives them. A window is periodic, which suits spectra,
/// unless it is made <see cref="Symmetric"/>.
/// </summary>
public sealed class Window
{
    private const uint TukeyShape = 7, KaiserShape = 8, GaussianShape = 9, OwnShape = 10;

    private readonly string _name;
    private readonly uint _shape;
    private readonly double _parameter;

    private Window(string name, uint shape, double parameter = 0, double[]? weights = null, bool isSymmetric = false) =>
        (_name, _shape, _parameter, OwnWeights, IsSymmetric) = (name, shape, parameter, weights, isSymmetric);

    /// <summary>All ones: SciPy's <c>boxcar</c>.</summary>
    public static Window Rectangular { get; } = new(nameof(Rectangular), 0);

    /// <summary>A raised cosine that falls to 0.</summary>
    public static Window Hann { get; } = new(nameof(Hann), 1);

    /// <summary>A raised cosine that falls to 0.08.</summary>
    public static Window Hamming { get; } = new(nameof(Hamming), 2);

    /// <summary>Three cosine terms.</summary>
    public static Window Blackman { get; } = new(nameof(Blackman), 3);

    /// <summary>Four cosine terms, with the least side lobes.</summary>
    public static Window BlackmanHarris { get; } = new(nameof(BlackmanHarris), 4);

    /// <summary>Five cosine terms, under which a tone's level hardly depends on where it lies between bins.</summary>
    public static Window FlatTop { get; } = new(nameof(FlatTop), 5);

    /// <summary>A triangle that falls to 0.</summary>
    public static Window Bartlett { get; } = new(nameof(Bartlett), 6);

    /// <summary>Whether its last weight equals its first, as suits the design of filters.</summary>
    public bool IsSymmetric { get; }

    /// <summary>The same shape, symmetric. A caller's own weights stay as they are.</summary>
    public Window Symmetric => new(_name, _shape, _parameter, OwnWeights, isSymmetric: true);

    internal double[]? OwnWeights { get; }

    /// <summary>Flat, with cosine ends that take up the share <paramref name="alpha"/> of it, from 0 to 1.</summary>
    /// <exception cref="ArgumentException">The parameter is out of range.</exception>
    public static Window Tukey(double alpha = 0.5) => new Window(nameof(Tukey), TukeyShape, alpha).Checked();

    /// <summary>A Bessel function. A larger <paramref name="beta"/>, from 0 to 700, has lower side lobes and a wider peak.</summary>
    /// <exception cref="ArgumentException">The parameter is out of range.</exception>
    public static Window Kaiser(double beta) => new Window(nameof(Kaiser), KaiserShape, beta).Checked();

    /// <summary>A bell with this standard <paramref name="deviation"/>, in samples.</summary>
    /// <exception cref="ArgumentException">The deviation is not above 0.</exception>
    public static Window Gaussian(double deviation) => new Window(nameof(Gaussian), GaussianShape, deviation).Checked();

    /// <summary>A copy of the caller's own weights. Their count is the segment's length.</summary>
    /// <exception cref="ArgumentException">There are none, or one is not finite.</exception>
    public static Window FromWeights(ReadOnlySpan<double> weights) => new Window("Own", OwnShape, weights: weights.ToArray()).Checked();

    /// <summary>The weights for a frame of <paramref name="length"/> samples.</summary>
    /// <exception cref="ArgumentException">The length is not from 1 to 2^28, or is not that of the caller's own weights.</exception>
    public unsafe double[] GetWeights(int length)
    {
        Require.InRange(length, 1, SignalJob.MaxSegment, nameof(length));
        NativeLoader.Ensure();
        double[] weights = new double[length];
        fixed (double* own = OwnWeights, start = weights)
        {
            NativeMethods.warpfft_window(ToRequest(length, own), (IntPtr)start).Check();
        }

        return weights;
    }

    /// <summary>Its name and parameter, for people to read.</summary>
    public override string ToString() =>
        FormattableString.Invariant($"{_name}{(_shape is >= TukeyShape and < OwnShape ? FormattableString.Invariant($"({_parameter})") : "")}{(IsSymmetric ? ", symmetric" : "")}");

    internal unsafe WindowRequest ToRequest(long length, double* own) => OwnWeights is null || OwnWeights.Length == length
        ? new WindowRequest { weights = (IntPtr)own, length = (ulong)length, parameter = _parameter, shape = _shape, is_symmetric = IsSymmetric ? 1u : 0u }
        : throw new ArgumentException($"The window has {OwnWeights.Length} weights, but the segment has {length} samples.");

    private Window Checked()
    {
        GetWeights(OwnWeights?.Length ?? 1);
        return this;
    }
}
