namespace WarpFft;

/// <summary>
/// A streaming polyphase resampler, whose frames are single samples. Its
/// <see cref="DelayedStreamingPlan{TSample}.Delay"/> is 10 samples at the lower of the two rates.
/// </summary>
/// <typeparam name="TSample">The type of a sample.</typeparam>
public sealed class StreamingResampler<TSample> : DelayedStreamingPlan<TSample>
    where TSample : unmanaged
{
    internal StreamingResampler(SignalPlan plan, SignalOptions? options, StreamingOptions blocks)
        : base(plan, options, blocks, outputsSamples: true)
    {
    }
}
