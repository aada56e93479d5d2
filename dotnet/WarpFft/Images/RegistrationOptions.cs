namespace WarpFft;

/// <summary>
/// The options of a registration, with the defaults of scikit-image's <c>phase_cross_correlation</c>.
/// </summary>
public sealed class RegistrationOptions : ExecutionOptions
{
    /// <summary>
    /// The number of steps in a pixel to which the shift is refined, as <c>upsample_factor</c>. It may be up to 1,000
    /// for images, and 200 for volumes.
    /// </summary>
    /// <exception cref="ArgumentOutOfRangeException">The value is below 1.</exception>
    public int UpsampleFactor
    {
        get;
        set => field = (int)Require.AtLeast(value, 1)!;
    } = 1;

    /// <summary>
    /// Whether every frequency counts the same, as with <c>normalization="phase"</c>. That resists changes of
    /// illumination. Without it, the correlation is the plain, circular one, which suits very noisy objects on an
    /// even background.
    /// </summary>
    public bool IsWhitened { get; set; } = true;
}
