using WarpFft.Interop;

namespace WarpFft;

/// <summary>The frequencies that a filter passes. Cutoffs are in the unit of the sample rate, such as hertz.</summary>
public sealed class FilterBand
{
    private FilterBand(NativeBandKind kind, double low, double high, double sampleRate)
    {
        Request = new BandRequest { kind = kind, low = low, high = high, sample_rate = sampleRate };
        NativeLoader.EnsureLoaded();
        NativeMethods.warpfft_band_check(Request).Check();
    }

    internal BandRequest Request { get; }

    /// <summary>Describes a filter that passes the frequencies below a cutoff.</summary>
    /// <param name="cutoff">A frequency above 0 and below half the sample rate.</param>
    /// <param name="sampleRate">The signal's sample rate.</param>
    /// <returns>The band.</returns>
    /// <exception cref="ArgumentException">The cutoff or the sample rate is out of range.</exception>
    public static FilterBand LowPass(double cutoff, double sampleRate) =>
        new(NativeBandKind.LowPass, cutoff, cutoff, sampleRate);

    /// <summary>Describes a filter that passes the frequencies above a cutoff.</summary>
    /// <inheritdoc cref="LowPass"/>
    public static FilterBand HighPass(double cutoff, double sampleRate) =>
        new(NativeBandKind.HighPass, cutoff, cutoff, sampleRate);

    /// <summary>Describes a filter that passes the frequencies between two cutoffs.</summary>
    /// <param name="low">The lower cutoff, which is above 0.</param>
    /// <param name="high">The higher cutoff, which is below half the sample rate.</param>
    /// <param name="sampleRate">The signal's sample rate.</param>
    /// <returns>The band.</returns>
    /// <exception cref="ArgumentException">
    /// A cutoff or the sample rate is out of range, or the band is empty.
    /// </exception>
    public static FilterBand BandPass(double low, double high, double sampleRate) =>
        new(NativeBandKind.BandPass, low, high, sampleRate);

    /// <summary>Describes a filter that stops the frequencies between two cutoffs.</summary>
    /// <inheritdoc cref="BandPass"/>
    public static FilterBand BandStop(double low, double high, double sampleRate) =>
        new(NativeBandKind.BandStop, low, high, sampleRate);
}
