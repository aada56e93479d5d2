using WarpFft.Interop;

namespace WarpFft;

/// <summary>Designs FIR and IIR filters, with the responses of SciPy's.</summary>
/// <example>
/// <code>
/// IirFilter rumble = FilterDesign.Butterworth(FilterBand.HighPass(80, sampleRate: 48_000));
/// float[] clean = rumble.Apply(samples);
/// </code>
/// </example>
public static unsafe class FilterDesign
{
    /// <summary>
    /// Designs a linear-phase FIR filter by the window method, as SciPy's <c>firwin</c>. Its gain is about -6 dB at
    /// each cutoff, and it delays a signal by (taps - 1) / 2 samples.
    /// </summary>
    /// <param name="band">The frequencies to pass.</param>
    /// <param name="taps">The number of taps. It must be odd for a high-pass or a band-stop.</param>
    /// <param name="window">The window, whose symmetric form is used. The default is Hamming's.</param>
    /// <returns>The taps, for a convolution or a <see cref="StreamingFir{TSample}"/>.</returns>
    /// <exception cref="ArgumentException">
    /// The band is null, or the number of taps does not suit the band or the window.
    /// </exception>
    public static double[] Fir(FilterBand band, int taps, Window? window = null)
    {
        BandRequest request = Require.NotNull(band, nameof(band)).Request;
        Require.InRange(taps, 1, Framing.MaxSegment, nameof(taps), "number of taps");
        double[] weights = (window ?? Window.Hamming).Symmetric.GetWeights(taps, nameof(taps));
        fixed (double* start = weights)
        {
            NativeMethods.warpfft_design_fir(request, (IntPtr)start, (ulong)taps).Check();
        }

        return weights;
    }

    /// <summary>Designs a Butterworth filter, as SciPy's <c>butter</c>. Its gain is -3 dB at each cutoff.</summary>
    /// <param name="band">The frequencies to pass.</param>
    /// <param name="order">
    /// From 1 to 32. Beyond each cutoff, the gain falls by about 6 dB per octave for each order.
    /// </param>
    /// <returns>The filter.</returns>
    /// <exception cref="ArgumentException">
    /// The band is null or too extreme for a stable filter, or the order is out of range.
    /// </exception>
    public static IirFilter Butterworth(FilterBand band, int order = 4)
    {
        const int MaxSections = NativeMethods.WARPFFT_MAX_BUTTERWORTH_SECTIONS;
        BandRequest request = Require.NotNull(band, nameof(band)).Request;
        Require.InRange(order, 1, MaxSections, nameof(order));
        double* sections = stackalloc double[MaxSections * IirFilter.SectionLength];
        NativeMethods.warpfft_design_butterworth(request, (ulong)order, (IntPtr)sections, out ulong count).Check();
        return new IirFilter(new Span<double>(sections, (int)count * IirFilter.SectionLength).ToArray());
    }

    /// <summary>Designs a second-order filter that removes one frequency, as SciPy's <c>iirnotch</c>.</summary>
    /// <param name="frequency">A frequency above 0 and below half the sample rate.</param>
    /// <param name="sampleRate">The signal's sample rate.</param>
    /// <param name="quality">The frequency divided by the width of the notch at -3 dB.</param>
    /// <returns>The filter.</returns>
    /// <exception cref="ArgumentException">An argument is out of range.</exception>
    public static IirFilter Notch(double frequency, double sampleRate, double quality = 30)
    {
        NativeLoader.EnsureLoaded();
        double[] section = new double[IirFilter.SectionLength];
        fixed (double* start = section)
        {
            NativeMethods.warpfft_design_notch(frequency, quality, sampleRate, (IntPtr)start).Check();
        }

        return new IirFilter(section);
    }
}
