using WarpFft.Interop;

namespace WarpFft;

/// <summary>A plan whose result, for each channel, is the mel features of one clip after another.</summary>
/// <typeparam name="T">The type of a sample and of a feature.</typeparam>
public sealed class MelPlan<T> : SignalPlan<T, T>
    where T : unmanaged
{
    internal MelPlan(NativePlan plan, PlanCall call, MelLayout layout)
        : base(plan, call) => HasRowPerFrame = layout == MelLayout.FramesByFeatures;

    /// <summary>The number of clips in a channel.</summary>
    public long ClipCount => Native.Dimensions[0];

    /// <inheritdoc cref="MelFeatures{T}.FrameCount"/>
    public long FrameCount => Native.Dimensions[HasRowPerFrame ? 1 : 2];

    /// <inheritdoc cref="MelFeatures{T}.FeatureCount"/>
    public int FeatureCount => (int)Native.Dimensions[HasRowPerFrame ? 2 : 1];

    internal bool HasRowPerFrame { get; }
}
