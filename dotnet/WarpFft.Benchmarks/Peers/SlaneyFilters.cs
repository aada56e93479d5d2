namespace WarpFft.Benchmarks;

/// <summary>The mel filters of the peers: triangles of unit area on Slaney's scale, from 0 to half the rate.</summary>
internal static class SlaneyFilters
{
    // The scale is linear up to 1 kHz, which is 15 mels. Above that, 27 mels are a factor of 6.4.
    private const double KneeHertz = 1000;
    private const double KneeMels = 15;
    private static readonly double s_logStep = Math.Log(6.4) / 27;

    /// <summary>Returns each filter's weight for each bin.</summary>
    public static float[][] Create(int mels, int transformLength, double rate)
    {
        double step = (KneeMels + (Math.Log(rate / 2 / KneeHertz) / s_logStep)) / (mels + 1);
        float[] Triangle(int mel)
        {
            (double low, double peak, double high) =
                (ToHertz(mel * step), ToHertz((mel + 1) * step), ToHertz((mel + 2) * step));
            return
            [
                .. from bin in Enumerable.Range(0, (transformLength / 2) + 1)
                   let frequency = bin * rate / transformLength
                   let height = Math.Min((frequency - low) / (peak - low), (high - frequency) / (high - peak))
                   select (float)(2 * Math.Max(0, height) / (high - low)),
            ];
        }

        return [.. Enumerable.Range(0, mels).Select(Triangle)];
    }

    private static double ToHertz(double mel) =>
        KneeHertz * (mel < KneeMels ? mel / KneeMels : Math.Exp(s_logStep * (mel - KneeMels)));
}
