using WarpFft.Tool.Cli;
using WarpFft.Tool.Data;
using WarpFft.Tool.Plots;

namespace WarpFft.Tool.Commands;

internal sealed class PsdCommand(Terminal terminal) : FrameCommand(
    "psd",
    "Welch's power spectral density.",
    "take.wav --segment 1024 -o psd.csv --plot psd.svg",
    defaultWindow: "hann",
    overlapDivisor: 2,
    terminal)
{
    protected override void Analyze<TSample, TReal, TComplex>(
        CommandRun run, StreamingPlanner<TSample, TReal, TComplex> planner, FrameFeed feed)
    {
        SignalArray signal = feed.Signal;
        int bins = feed.Axis.Count;
        ResultWriter result = run.StartResult([.. signal.Shape[..^1], bins], isComplex: false, feed.Metadata);
        StreamingOptions blocks = feed.ChooseBlocks(BlockReader.BlockValues);
        using StreamingWelch<TSample, TReal> welch = planner.Welch(feed.Options, blocks);
        feed.ForEachBlock<TSample>(blocks, welch.Write);

        var powers = new PlanBuffer<TReal>(new double[signal.Rows * bins]);
        welch.CopyTo(powers.Elements);
        result.Write(powers.ToNumbers());
        if (run.Plot is not null)
        {
            List<ChannelSpectrum> channels =
            [
                .. powers.Numbers.Chunk(bins).Select((values, row) =>
                    new ChannelSpectrum(Chart.NameOf(signal, row), signal.IsComplex ? Fft.Shift(values) : values, [])),
            ];
            SpectrumPlot.WritePowers(run.Plot.Stream, signal, feed.Axis, channels, feed.Options);
        }

        run.Finish($"The mean of {feed.FrameCount} frames of {feed.Segment} samples, in {bins} bins", welch.Device);
    }
}
