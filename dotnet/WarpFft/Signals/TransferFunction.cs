namespace WarpFft;

/// <summary>The transfer function from one reference to each response, with its coherence.</summary>
/// <typeparam name="TReal">The type of a coherence.</typeparam>
/// <typeparam name="TComplex">The type of a complex gain.</typeparam>
public sealed class TransferFunction<TReal, TComplex>
{
    internal TransferFunction(Spectrum<TComplex> gain, Spectrum<TReal> coherence)
    {
        Gain = gain;
        Coherence = coherence;
    }

    /// <summary>The H1 estimate, Pxy / Pxx, for each response. It is NaN where the reference has no power.</summary>
    public Spectrum<TComplex> Gain { get; }

    /// <summary>
    /// The magnitude-squared coherence of each response with the reference. The gain can be trusted where this is near
    /// 1.
    /// </summary>
    public Spectrum<TReal> Coherence { get; }
}
