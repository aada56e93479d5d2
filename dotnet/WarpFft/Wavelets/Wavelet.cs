using System.Text;
using WarpFft.Interop;

namespace WarpFft;

/// <summary>
/// The four filters of a discrete wavelet, and one-call transforms with PyWavelets' results. A wavelet's name converts
/// implicitly to the wavelet. For repeated work and for device buffers, see <see cref="WaveletPlan"/>.
/// </summary>
/// <example>
/// <code>
/// Decomposition&lt;double&gt; decomposition = Wavelet.Decompose(samples, "db4");
/// decomposition.GetDetail(level: 1).Clear();
/// double[] smoothed = decomposition.Reconstruct();
/// </code>
/// </example>
public sealed partial class Wavelet
{
    private const int FilterCount = 4;
    private const int MaxFilterLength = 128;

    private Wavelet(string name, double[] filters)
    {
        Name = name;
        Filters = filters;
    }

    /// <summary>
    /// The names that <see cref="FromName"/> accepts: haar, db1 to db38, sym2 to sym20, coif1 to coif17, and the bior
    /// and rbio families.
    /// </summary>
    public static IReadOnlyList<string> Names
    {
        get
        {
            NativeLoader.EnsureLoaded();
            NativeMethods.warpfft_wavelet_names(out Text names).Check();
            return names.Consume().Split(' ');
        }
    }

    /// <summary>The wavelet's name in lower case, or "own" for a wavelet from <see cref="FromFilters"/>.</summary>
    public string Name { get; }

    /// <summary>The number of taps in each filter.</summary>
    public int FilterLength => Filters.Length / FilterCount;

    /// <summary>The low-pass decomposition filter: PyWavelets' <c>dec_lo</c>.</summary>
    public ReadOnlyMemory<double> DecompositionLow => GetFilter(0);

    /// <summary>The high-pass decomposition filter: PyWavelets' <c>dec_hi</c>.</summary>
    public ReadOnlyMemory<double> DecompositionHigh => GetFilter(1);

    /// <summary>The low-pass reconstruction filter: PyWavelets' <c>rec_lo</c>.</summary>
    public ReadOnlyMemory<double> ReconstructionLow => GetFilter(2);

    /// <summary>The high-pass reconstruction filter: PyWavelets' <c>rec_hi</c>.</summary>
    public ReadOnlyMemory<double> ReconstructionHigh => GetFilter(3);

    /// <summary>The four filters, contiguous and in the order of their properties.</summary>
    internal double[] Filters { get; }

    /// <inheritdoc cref="FromName"/>
    public static implicit operator Wavelet(string name) => FromName(name);

    /// <summary>Looks up a wavelet by its name in PyWavelets.</summary>
    /// <param name="name">One of <see cref="Names"/>, in any letter case.</param>
    /// <returns>The wavelet, with PyWavelets' taps.</returns>
    /// <exception cref="ArgumentException">There is no such wavelet. The message lists similar names.</exception>
    public static unsafe Wavelet FromName(string name)
    {
        byte[] utf8 = Encoding.UTF8.GetBytes(Require.NotNull(name, nameof(name)));
        NativeLoader.EnsureLoaded();
        fixed (byte* nameStart = utf8)
        {
            HostArray nativeName = Spans.AsNative(nameStart, utf8.Length);
            NativeMethods.warpfft_wavelet_filters(nativeName, default, out ulong taps).Check(nameof(name));
            double[] filters = new double[FilterCount * taps];
            fixed (double* start = filters)
            {
                NativeMethods.warpfft_wavelet_filters(nativeName, Spans.AsNative(start, filters.Length), out _).Check();
            }

            return new Wavelet(name.Trim().ToLowerInvariant(), filters);
        }
    }

    /// <summary>
    /// Creates a wavelet from copies of custom filters, in the order of PyWavelets' <c>filter_bank</c>.
    /// </summary>
    /// <param name="decompositionLow">The low-pass decomposition filter.</param>
    /// <param name="decompositionHigh">The high-pass decomposition filter.</param>
    /// <param name="reconstructionLow">The low-pass reconstruction filter.</param>
    /// <param name="reconstructionHigh">The high-pass reconstruction filter.</param>
    /// <returns>The wavelet.</returns>
    /// <exception cref="ArgumentException">
    /// The filters' lengths differ or are not from 1 to 128, or a tap is not finite.
    /// </exception>
    public static Wavelet FromFilters(
        ReadOnlySpan<double> decompositionLow,
        ReadOnlySpan<double> decompositionHigh,
        ReadOnlySpan<double> reconstructionLow,
        ReadOnlySpan<double> reconstructionHigh)
    {
        int length = decompositionLow.Length;
        if (length is < 1 or > MaxFilterLength)
        {
            throw new ArgumentException(
                $"A wavelet's filters must have from 1 to {MaxFilterLength} taps, but have {length}.",
                nameof(decompositionLow));
        }

        double[] filters =
        [
            .. CopyTaps(decompositionLow, length, nameof(decompositionLow)),
            .. CopyTaps(decompositionHigh, length, nameof(decompositionHigh)),
            .. CopyTaps(reconstructionLow, length, nameof(reconstructionLow)),
            .. CopyTaps(reconstructionHigh, length, nameof(reconstructionHigh)),
        ];
        return new Wavelet("own", filters);
    }

    /// <summary>Returns the wavelet's name.</summary>
    /// <returns><see cref="Name"/>.</returns>
    public override string ToString() => Name;

    private static double[] CopyTaps(ReadOnlySpan<double> filter, int length, string parameter)
    {
        Require.Length(filter.Length, length, parameter);
        double[] taps = filter.ToArray();
        return taps.Any(tap => double.IsNaN(tap) || double.IsInfinity(tap))
            ? throw new ArgumentException("A wavelet's taps must be finite.", parameter)
            : taps;
    }

    private ReadOnlyMemory<double> GetFilter(int index) => Filters.AsMemory(index * FilterLength, FilterLength);
}
