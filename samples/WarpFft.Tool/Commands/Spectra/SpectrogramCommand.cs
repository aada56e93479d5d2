using System.CommandLine;
using WarpFft.Tool.Cli;
using WarpFft.Tool.Data;
using WarpFft.Tool.Plots;
using static WarpFft.Tool.Cli.OptionFactory;

namespace WarpFft.Tool.Commands;

internal sealed class SpectrogramCommand : FrameCommand
{
    private readonly Option<string> _mode = Choice("--mode", "What each bin holds.", "power", "magnitude", "decibels");

    public SpectrogramCommand(Terminal terminal)
        : base(
            "spectrogram",
            "The spectrum of each frame, as frames x bins.",
            "radio.iq --raw cu8 --rate 2400000 --plot radio.svg",
            defaultWindow: "tukey:0.25",
            overlapDivisor: 8,
            terminal) => Add(_mode);

    protected override void Analyze<TSample, TReal, TComplex>(
        CommandRun run, StreamingPlanner<TSample, TReal, TComplex> planner, FrameFeed feed)
    {
        SignalArray signal = feed.Signal;
        if (run.Plot is not null && signal.Rows > 1)
        {
            throw new InvalidDataException("--plot draws the spectrogram of one channel. Choose it with --column.");
        }

        feed.Options.Mode = run.GetEnum<SpectrogramMode>(_mode);
        run.Guard.AllowsNegativeInfinity = feed.Options.Mode == SpectrogramMode.Decibels;

        // As in SciPy, a frame's time is that of its middle.
        TimeAxis frameTimes =
            feed.Axis.Time.StartingAt(feed.Segment / 2.0) with { Rate = feed.Axis.Time.Rate / feed.Hop };
        int bins = feed.Axis.Count;
        long[] shape = [.. signal.Shape[..^1], feed.FrameCount, bins];
        ResultWriter result = run.StartResult(shape, isComplex: false, feed.Metadata with { RowTime = frameTimes });
        SpectrogramPlot? plot = run.Plot is null ? null : new(signal, feed.Axis, feed.FrameCount, feed.Options);

        long framesPerBlock = Math.Max(1, BlockReader.BlockValues / signal.Rows / feed.Axis.TransformLength);
        StreamingOptions blocks = feed.ChooseBlocks(feed.Hop * framesPerBlock);
        using StreamingSpectrogram<TSample, TReal> spectrogram = planner.Spectrogram(feed.Options, blocks);
        var values = new PlanBuffer<TReal>(new double[spectrogram.GetMaxDestinationLength(blocks.BlockLength)]);
        feed.ForEachBlock<TSample>(blocks, block =>
        {
            long firstFrame = spectrogram.FrameCount;
            int frames = spectrogram.Write(block, values.Elements);
            double[] numbers = frames > 0 ? values.ToNumbers() : [];
            for (int channel = 0; frames > 0 && channel < signal.Rows; channel++)
            {
                var tile = new Tile((channel * feed.FrameCount) + firstFrame, frames, 0, bins);
                Span<double> channelFrames = numbers.AsSpan(channel * frames * bins, frames * bins);
                result.Write(tile, channelFrames, signal.Rows == 1 ? TileOrder.RowMajor : TileOrder.Any);
                plot?.Add(channelFrames);
            }
        });
        plot?.Write(run.Plot!.Stream, frameTimes);
        ReportStart(run, frameTimes);
        run.AddToReport(json => json.WriteNumber("timeStep", feed.Hop / feed.Axis.Time.Rate));
        run.Finish($"{feed.FrameCount} frames of {feed.Segment} samples x {bins} bins", spectrogram.Device);
    }
}
