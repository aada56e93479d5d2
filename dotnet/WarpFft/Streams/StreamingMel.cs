namespace WarpFft;

/// <summary>
/// A streaming mel spectrogram or streaming MFCCs, with a row for each frame. A stream never sees a whole clip, so it
/// leaves out the step of <see cref="MelOptions.DynamicRange"/>, which needs the clip's maximum. Its levels can
/// therefore be lower than those of one call. It is not cut into clips either.
/// </summary>
/// <typeparam name="T">The type of a sample and of a feature.</typeparam>
public sealed class StreamingMel<T> : DelayedStreamingPlan<T>
    where T : unmanaged
{
    internal StreamingMel(MelPlan<T> plan, MelOptions options, StreamingOptions blocks)
        : base(plan, options, blocks, outputsSamples: false)
    {
    }

    /// <inheritdoc cref="MelFeatures{T}.FeatureCount"/>
    public int FeatureCount => FrameLength;
}
