using WarpFft.Interop;

namespace WarpFft;

// What goes with a transform: the frequencies of its bins, and a good length.
public static partial class Fft
{
    /// <summary>The frequency of each bin of a complex transform: 0, the positive ones, then the negative ones.</summary>
    /// <param name="length">The count of samples.</param>
    /// <param name="spacing">The time between samples: 1 over the sample rate.</param>
    /// <exception cref="ArgumentOutOfRangeException">The length is out of range, or the spacing is 0 or not finite.</exception>
    public static double[] FftFreq(int length, double spacing = 1) =>
        Frequencies(length, length, spacing, (length + 1) / 2);

    /// <summary>The frequency of each of the <c>length / 2 + 1</c> bins of a real transform.</summary>
    /// <inheritdoc cref="FftFreq"/>
    public static double[] RealFftFreq(int length, double spacing = 1) =>
        Frequencies(length, (length / 2) + 1, spacing, length);

    /// <summary>
    /// The least length from <paramref name="length"/> up with no prime factor above 11, or above 5 for
    /// <paramref name="real"/> samples, as SciPy's <c>next_fast_len</c>.
    /// </summary>
    /// <exception cref="ArgumentOutOfRangeException">The length is not from 1 to 2^29.</exception>
    public static long NextFastLength(long length, bool real = false)
    {
        Require.InRange(length, 1, Job.MaxLength, nameof(length));
        NativeLoader.Ensure();
        NativeMethods.warpfft_next_fast_length((ulong)length, real ? 1u : 0u, out ulong fast).Check();
        return (long)fast;
    }

    /// <inheritdoc cref="NextFastLength(long, bool)"/>
    public static int NextFastLength(int length, bool real = false) => (int)NextFastLength((long)length, real);

    private static double[] Frequencies(int length, int bins, double spacing, int firstNegative)
    {
        Require.InRange(length, 1, Job.MaxLength, nameof(length));
        if (spacing == 0 || double.IsNaN(spacing) || double.IsInfinity(spacing))
        {
            throw new ArgumentOutOfRangeException(nameof(spacing), $"The spacing must be finite and not 0, but is {spacing}.");
        }

        double step = 1 / (length * spacing);
        double[] frequencies = new double[bins];
        for (int bin = 0; bin < frequencies.Length; bin++)
        {
            frequencies[bin] = (bin < firstNegative ? bin : bin - length) * step;
        }

        return frequencies;
    }
}
