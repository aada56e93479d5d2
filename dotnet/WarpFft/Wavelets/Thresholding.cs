using WarpFft.Interop;

namespace WarpFft;

/// <summary>What happens to a value whose magnitude reaches the threshold. Smaller ones become 0.</summary>
public enum ThresholdMode
{
    /// <summary>It moves towards 0 by the threshold.</summary>
    Soft = 0,

    /// <summary>It stays.</summary>
    Hard = 1,
}

/// <summary>
/// A rule for the thresholds of a decomposition's details, as in scikit-image's <c>denoise_wavelet</c>. The noise's deviation
/// σ is the median magnitude of a channel's finest details, the diagonal ones of an image, over 0.6745. Details that are 0,
/// the rounding error of a flat stretch, or not finite do not count.
/// </summary>
public sealed class Thresholding
{
    private readonly RoutineAction _action;

    private Thresholding(uint rule, ThresholdMode mode, double threshold = 0) => _action = new() { rule = rule, is_hard = (uint)mode, threshold = threshold };

    /// <summary>Changes nothing.</summary>
    internal static Thresholding None { get; } = Fixed(0, ThresholdMode.Hard);

    /// <summary>BayesShrink: each band has its own threshold, σ² over the deviation of what is not noise in it.</summary>
    public static Thresholding Bayes(ThresholdMode mode = ThresholdMode.Soft) => new(0, mode);

    /// <summary>VisuShrink: σ √(2 ln N) for N samples. It leaves almost no noise, and smooths more.</summary>
    public static Thresholding Universal(ThresholdMode mode = ThresholdMode.Soft) => new(1, mode);

    /// <summary>The caller's own threshold, for every band.</summary>
    /// <exception cref="ArgumentOutOfRangeException">It is not 0 or more.</exception>
    public static Thresholding Fixed(double threshold, ThresholdMode mode = ThresholdMode.Soft) => threshold >= 0
        ? new(2, mode, threshold)
        : throw new ArgumentOutOfRangeException(nameof(threshold), FormattableString.Invariant($"A threshold must be 0 or more, but is {threshold}."));

    /// <summary>With no rule, soft BayesShrink.</summary>
    internal static RoutineAction Action(Thresholding? thresholding, RoutineOperation operation)
    {
        RoutineAction action = thresholding?._action ?? default;
        action.operation = (uint)operation;
        return action;
    }
}
