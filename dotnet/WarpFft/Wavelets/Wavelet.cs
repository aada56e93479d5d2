using System.Text;
using WarpFft.Interop;

namespace WarpFft;

/// <summary>
/// The four filters of a discrete wavelet, and transforms in one call with PyWavelets' results. Wherever a wavelet is
/// expected, its name will do: <c>Wavelet.Decompose(samples, "db4")</c>.
/// </summary>
public sealed partial class Wavelet
{
    private Wavelet(string name, double[] filters) => (Name, Filters) = (name, filters);

    /// <summary>Those that <see cref="FromName"/> knows: haar, db1 to db38, sym2 to sym20, coif1 to coif17, and the bior and rbio families.</summary>
    public static IReadOnlyList<string> Names
    {
        get
        {
            NativeLoader.Ensure();
            NativeMethods.warpfft_wavelet_names(out Text names).Check();
            return names.Take().Split(' ');
        }
    }

    /// <summary>In lower case. A caller's own wavelet is called "own".</summary>
    public string Name { get; }

    /// <summary>The taps in each filter.</summary>
    public int FilterLength => Filters.Length / 4;

    /// <summary>PyWavelets' <c>dec_lo</c>.</summary>
    public ReadOnlyMemory<double> DecompositionLow => Filter(0);

    /// <summary>PyWavelets' <c>dec_hi</c>.</summary>
    public ReadOnlyMemory<double> DecompositionHigh => Filter(1);

    /// <summary>PyWavelets' <c>rec_lo</c>.</summary>
    public ReadOnlyMemory<double> ReconstructionLow => Filter(2);

    /// <summary>PyWavelets' <c>rec_hi</c>.</summary>
    public ReadOnlyMemory<double> ReconstructionHigh => Filter(3);

    internal double[] Filters { get; }

    /// <inheritdoc cref="FromName"/>
    public static implicit operator Wavelet(string name) => FromName(name);

    /// <summary>The wavelet of that name, in any letter case, with PyWavelets' taps.</summary>
    /// <exception cref="ArgumentException">There is none. The message lists near names.</exception>
    public static unsafe Wavelet FromName(string name)
    {
        byte[] text = Encoding.UTF8.GetBytes(Require.NotNull(name, nameof(name)));
        NativeLoader.Ensure();
        fixed (byte* letters = text)
        {
            NativeMethods.warpfft_wavelet_filters(Spans.AsNative(letters, text.Length), default, out ulong taps).Check();
            double[] filters = new double[4 * taps];
            fixed (double* start = filters)
            {
                NativeMethods.warpfft_wavelet_filters(Spans.AsNative(letters, text.Length), Spans.AsNative(start, filters.Length), out _).Check();
            }

            return new Wavelet(name.Trim().ToLowerInvariant(), filters);
        }
    }

    /// <summary>A copy of the caller's own filters, in the order of PyWavelets' <c>filter_bank</c>.</summary>
    /// <exception cref="ArgumentException">Their lengths differ or are not from 1 to 128, or a tap is not finite.</exception>
    public static Wavelet FromFilters(
        ReadOnlySpan<double> decompositionLow, ReadOnlySpan<double> decompositionHigh, ReadOnlySpan<double> reconstructionLow, ReadOnlySpan<double> reconstructionHigh)
    {
        Require.Length(decompositionHigh.Length, decompositionLow.Length, nameof(decompositionHigh));
        Require.Length(reconstructionLow.Length, decompositionLow.Length, nameof(reconstructionLow));
        Require.Length(reconstructionHigh.Length, decompositionLow.Length, nameof(reconstructionHigh));
        var wavelet = new Wavelet("own", [.. decompositionLow.ToArray(), .. decompositionHigh.ToArray(), .. reconstructionLow.ToArray(), .. reconstructionHigh.ToArray()]);

        // The native library is what checks taps.
        new WaveletPlan<double>(null, 1, wavelet, null, isCached: true).Dispose();
        return wavelet;
    }

    /// <summary>Its name.</summary>
    public override string ToString() => Name;

    private ReadOnlyMemory<double> Filter(int number) => Filters.AsMemory(number * FilterLength, FilterLength);
}
