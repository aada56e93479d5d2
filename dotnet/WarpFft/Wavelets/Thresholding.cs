using WarpFft.Interop;

namespace WarpFft;

/// <summary>What happens to a value whose magnitude reaches the threshold. Smaller values become 0.</summary>
public enum ThresholdMode
{
    /// <summary>The value shrinks towards 0 by the threshold.</summary>
    Soft = 0,

    /// <summary>The value is kept unchanged.</summary>
    Hard = 1,
}

/// <summary>
/// A rule that sets the thresholds of a decomposition's details, as in scikit-image's <c>denoise_wavelet</c>.
/// </summary>
/// <remarks>
/// The noise's standard deviation σ is estimated as the median magnitude of a channel's finest details, divided by
/// 0.6745. For an image, the diagonal details are used. Details that are 0, that are only the rounding error of a flat
/// region, or that are not finite are left out.
/// </remarks>
public sealed class Thresholding
{
    private readonly NativeThresholdRule _rule;
    private readonly NativeThresholdMode _mode;
    private readonly double _threshold;

    private Thresholding(NativeThresholdRule rule, ThresholdMode mode, double threshold = 0)
    {
        Require.InRange((int)mode, (int)ThresholdMode.Soft, (int)ThresholdMode.Hard, nameof(mode));
        _rule = rule;
        _mode = (NativeThresholdMode)mode;
        _threshold = threshold;
    }

    /// <summary>The rule that changes nothing.</summary>
    internal static Thresholding None { get; } = Fixed(0, ThresholdMode.Hard);

    /// <summary>
    /// Creates the BayesShrink rule. Each band has its own threshold: σ² divided by the estimated standard deviation of
    /// the band without its noise.
    /// </summary>
    /// <param name="mode">What happens to values that reach the threshold.</param>
    /// <returns>The rule.</returns>
    /// <exception cref="ArgumentOutOfRangeException">The mode is not defined.</exception>
    public static Thresholding Bayes(ThresholdMode mode = ThresholdMode.Soft) => new(NativeThresholdRule.Bayes, mode);

    /// <summary>
    /// Creates the VisuShrink rule, whose threshold is σ √(2 ln N) for N samples. It leaves almost no noise, and
    /// smooths more than BayesShrink.
    /// </summary>
    /// <inheritdoc cref="Bayes"/>
    public static Thresholding Universal(ThresholdMode mode = ThresholdMode.Soft) =>
        new(NativeThresholdRule.Universal, mode);

    /// <summary>Creates a rule with the same threshold for every band.</summary>
    /// <param name="threshold">The magnitude below which a value becomes 0.</param>
    /// <param name="mode">What happens to values that reach the threshold.</param>
    /// <returns>The rule.</returns>
    /// <exception cref="ArgumentOutOfRangeException">
    /// The threshold is negative or NaN, or the mode is not defined.
    /// </exception>
    public static Thresholding Fixed(double threshold, ThresholdMode mode = ThresholdMode.Soft) => threshold >= 0
        ? new(NativeThresholdRule.Fixed, mode, threshold)
        : throw new ArgumentOutOfRangeException(
            nameof(threshold), FormattableString.Invariant($"A threshold must be 0 or more, but is {threshold}."));

    /// <summary>Describes a call that applies a rule. Null stands for soft BayesShrink.</summary>
    internal static PlanCall ToCall(Thresholding? thresholding, NativeAction action) => new()
    {
        action = action,
        threshold_rule = thresholding?._rule ?? NativeThresholdRule.Bayes,
        threshold_mode = thresholding?._mode ?? NativeThresholdMode.Soft,
        threshold = thresholding?._threshold ?? 0,
    };
}
