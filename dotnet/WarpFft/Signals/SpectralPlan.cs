using WarpFft.Interop;

namespace WarpFft;

/// <summary>A plan whose result, for each channel, is one spectrum or a spectrum for each frame.</summary>
/// <typeparam name="TSample">The type of a sample.</typeparam>
/// <typeparam name="TValue">The type of a bin's value.</typeparam>
public sealed class SpectralPlan<TSample, TValue> : SignalPlan<TSample, TValue>
    where TSample : unmanaged
    where TValue : unmanaged
{
    internal SpectralPlan(NativePlan plan, PlanCall call, Framing framing)
        : base(plan, call) => Framing = framing;

    /// <summary>The number of spectra in a channel's result: one for each frame, or 1 for an average.</summary>
    public long FrameCount => OutputLength / OutputRowLength;

    internal Framing Framing { get; }

    /// <summary>Computes the frequency of each bin.</summary>
    /// <returns>A new array. For complex samples the negative frequencies come last.</returns>
    public double[] GetFrequencies() => Framing.GetFrequencies();

    /// <summary>Computes the time of each frame's centre.</summary>
    /// <returns>A new array. An average has one time, that of the signal's centre.</returns>
    public double[] GetTimes() => Framing.Operation == NativeSignalOperation.Welch
        ? [InputLength / 2.0 / Framing.SampleRate]
        : Framing.TimeAxis(checked((int)FrameCount)).Values;
}
