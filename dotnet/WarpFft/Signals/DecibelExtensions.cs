using System.Numerics;

namespace WarpFft;

/// <summary>What the values of a spectrum measure, which decides their level in decibels.</summary>
internal enum SpectralQuantity
{
    Amplitude,
    Power,
    Decibels,
}

/// <summary>Converts the results of <see cref="Signal"/> to decibels.</summary>
/// <example>
/// <code>Spectrum&lt;float&gt; levels = Signal.Welch(samples, options).ToDecibels();</code>
/// </example>
public static class DecibelExtensions
{
    private static readonly double s_singleSilence = 20 * Math.Log10(float.Epsilon);
    private static readonly double s_doubleSilence = 20 * Math.Log10(double.Epsilon);

    /// <summary>
    /// Converts a result to decibels: 10 log10 of a power, a cross spectrum's magnitude or a coherence, and 20 log10 of
    /// an amplitude or a complex bin's magnitude. Decibels are only copied. A value of 0 gets the level of silence in
    /// <see cref="SpectrogramMode.Decibels"/>.
    /// </summary>
    /// <remarks>
    /// A power in single precision can represent amplitudes from 1e-19 to 1e19. For signals outside that range, convert
    /// an amplitude spectrum, or use <see cref="SpectrogramMode.Decibels"/> or double precision.
    /// </remarks>
    /// <param name="spectrum">The result to convert, which is not changed.</param>
    /// <returns>The levels, with the same axes.</returns>
    /// <exception cref="ArgumentNullException">The argument is null.</exception>
    public static Spectrum<double> ToDecibels(this Spectrum<double> spectrum) => Convert(spectrum, Level);

    /// <inheritdoc cref="ToDecibels(Spectrum{double})"/>
    public static Spectrum<float> ToDecibels(this Spectrum<float> spectrum) => Convert(spectrum, Level);

    /// <inheritdoc cref="ToDecibels(Spectrum{double})"/>
    public static Spectrum<double> ToDecibels(this Spectrum<Complex> spectrum) => Convert(spectrum, Level);

    /// <inheritdoc cref="ToDecibels(Spectrum{double})"/>
    public static Spectrum<float> ToDecibels(this Spectrum<ComplexF> spectrum) => Convert(spectrum, Level);

    /// <inheritdoc cref="ToDecibels(Spectrum{double})" path="/*[not(self::param)]"/>
    /// <param name="spectrogram">The result to convert, which is not changed.</param>
    public static Spectrogram<double> ToDecibels(this Spectrogram<double> spectrogram) => Convert(spectrogram, Level);

    /// <inheritdoc cref="ToDecibels(Spectrogram{double})"/>
    public static Spectrogram<float> ToDecibels(this Spectrogram<float> spectrogram) => Convert(spectrogram, Level);

    /// <inheritdoc cref="ToDecibels(Spectrogram{double})"/>
    public static Spectrogram<double> ToDecibels(this Spectrogram<Complex> spectrogram) => Convert(spectrogram, Level);

    /// <inheritdoc cref="ToDecibels(Spectrogram{double})"/>
    public static Spectrogram<float> ToDecibels(this Spectrogram<ComplexF> spectrogram) => Convert(spectrogram, Level);

    private static Spectrum<TLevel> Convert<T, TLevel>(Spectrum<T> spectrum, Func<T, SpectralQuantity, TLevel> level)
    {
        SpectralQuantity quantity = Require.NotNull(spectrum, nameof(spectrum)).Quantity;
        TLevel[] levels = Array.ConvertAll(spectrum.Values, value => level(value, quantity));
        return new(spectrum.FrequencyAxis.Copy(), levels, SpectralQuantity.Decibels);
    }

    private static Spectrogram<TLevel> Convert<T, TLevel>(
        Spectrogram<T> spectrogram, Func<T, SpectralQuantity, TLevel> level)
    {
        SpectralQuantity quantity = Require.NotNull(spectrogram, nameof(spectrogram)).Quantity;
        TLevel[] levels = Array.ConvertAll(spectrogram.Values, value => level(value, quantity));
        return new(spectrogram.FrequencyAxis.Copy(), spectrogram.TimeAxis.Copy(), levels, SpectralQuantity.Decibels);
    }

    private static double Level(double value, SpectralQuantity quantity) => Decibels(value, quantity, s_doubleSilence);

    private static float Level(float value, SpectralQuantity quantity) =>
        (float)Decibels(value, quantity, s_singleSilence);

    private static double Level(Complex value, SpectralQuantity quantity) => Level(value.Magnitude, quantity);

    private static float Level(ComplexF value, SpectralQuantity quantity) =>
        (float)Decibels(new Complex(value.Real, value.Imaginary).Magnitude, quantity, s_singleSilence);

    private static double Decibels(double value, SpectralQuantity quantity, double silence) => quantity switch
    {
        SpectralQuantity.Decibels => value,
        SpectralQuantity.Power => Math.Max(10 * Math.Log10(value), silence),
        _ => Math.Max(20 * Math.Log10(value), silence),
    };
}
