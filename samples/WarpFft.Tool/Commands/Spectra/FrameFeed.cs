using WarpFft.Tool.Cli;
using WarpFft.Tool.Data;

namespace WarpFft.Tool.Commands;

/// <summary>A signal's frames, and the reading of its samples in blocks for a streaming plan.</summary>
/// <param name="run">The current run, which shows the progress.</param>
/// <param name="signal">The samples: one signal, or channels x samples.</param>
/// <param name="options">The plan's options, with the segment and the overlap set.</param>
/// <param name="axis">The frequencies of a frame's bins.</param>
internal sealed class FrameFeed(CommandRun run, SignalArray signal, SpectralOptions options, FrequencyAxis axis)
{
    public SignalArray Signal => signal;

    public SpectralOptions Options => options;

    public FrequencyAxis Axis => axis;

    public int Segment => options.Segment!.Value;

    /// <summary>The samples from the start of one frame to the start of the next.</summary>
    public int Hop => Segment - options.Overlap!.Value;

    /// <summary>The number of frames in each channel.</summary>
    public long FrameCount => ((signal.Length - Segment) / Hop) + 1;

    /// <summary>The metadata of a result whose last axis is a frame's bins.</summary>
    public ResultMetadata Metadata =>
        new(new Coordinate("frequency", bin => $"{GetFrequency(bin)}"), options.Mode.ToString().ToLowerInvariant());

    /// <summary>The frequency of a bin of the result, in which negative frequencies come last.</summary>
    public double GetFrequency(long bin) => axis[axis.IndexOfOutput(bin)];

    /// <summary>Chooses a block length of at most the one given, and tells the plan how many calls to expect.</summary>
    public StreamingOptions ChooseBlocks(long maxLength)
    {
        int length = (int)Math.Clamp(Math.Min(maxLength, BlockReader.BlockValues / signal.Rows), 1, signal.Length);
        options.ExpectedCalls = int.CreateSaturating(signal.Length / length);
        return new StreamingOptions { BlockLength = length };
    }

    /// <inheritdoc cref="BlockReader.ForEachBlock"/>
    public void ForEachBlock<TSample>(StreamingOptions blocks, Action<ReadOnlySpan<TSample>> consume)
        where TSample : unmanaged => signal.ForEachBlock(blocks.BlockLength, run.ShowProgress, consume);
}
