using WarpFft.Interop;

namespace WarpFft;

// The frequencies of a transform's bins, and lengths that transform quickly.
public static partial class Fft
{
    /// <summary>Computes the frequency of each bin of a complex transform, as SciPy's <c>fftfreq</c>.</summary>
    /// <param name="length">The number of samples.</param>
    /// <param name="spacing">The time between samples, which is 1 over the sample rate.</param>
    /// <returns>DC, then the positive frequencies, and then the negative ones.</returns>
    /// <exception cref="ArgumentOutOfRangeException">
    /// The length is out of range, or the spacing is 0 or not finite.
    /// </exception>
    public static double[] FftFreq(int length, double spacing = 1) =>
        Frequencies(length, length, spacing, (length + 1) / 2);

    /// <summary>Computes the frequency of each bin of a real transform, as SciPy's <c>rfftfreq</c>.</summary>
    /// <returns>The <c>length / 2 + 1</c> frequencies from DC upwards.</returns>
    /// <inheritdoc cref="FftFreq"/>
    public static double[] RealFftFreq(int length, double spacing = 1) =>
        Frequencies(length, (length / 2) + 1, spacing, length);

    /// <summary>Finds a length that transforms quickly, as SciPy's <c>next_fast_len</c>.</summary>
    /// <param name="length">The minimum length.</param>
    /// <param name="real">Whether the samples are real.</param>
    /// <returns>
    /// The smallest length from <paramref name="length"/> upwards that has no prime factor above 11, or above 5 for
    /// real samples.
    /// </returns>
    /// <exception cref="ArgumentOutOfRangeException">The length is not from 1 to 2^29.</exception>
    public static long NextFastLength(long length, bool real = false)
    {
        Require.InRange(length, 1, FftProblem.MaxLength, nameof(length));
        NativeLoader.EnsureLoaded();
        NativeDomain domain = real ? NativeDomain.Real : NativeDomain.Complex;
        NativeMethods.warpfft_next_fast_length((ulong)length, domain, out ulong fast).Check();
        return (long)fast;
    }

    /// <inheritdoc cref="NextFastLength(long, bool)"/>
    public static int NextFastLength(int length, bool real = false) => (int)NextFastLength((long)length, real);

    private static double[] Frequencies(int length, int bins, double spacing, int firstNegative)
    {
        Require.InRange(length, 1, FftProblem.MaxLength, nameof(length));
        if (spacing == 0 || double.IsNaN(spacing) || double.IsInfinity(spacing))
        {
            throw new ArgumentOutOfRangeException(
                nameof(spacing), $"The spacing must be finite and not 0, but is {spacing}.");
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
