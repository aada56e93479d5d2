using System.Text.Json.Nodes;
using WarpFft.Tool.Cli;
using WarpFft.Tool.Data;
using WarpFft.Tool.Formats;
using WarpFft.Tool.Plots;

namespace WarpFft.Tool.Commands;

/// <summary>Streams one signal through Welch's method or a spectrogram. The options state the segment and the overlap.</summary>
internal sealed class Framer<TSample, TReal, TComplex>(StreamingPlanner<TSample, TReal, TComplex> planner, SignalArray signal, SpectralOptions options, CommandRun job)
    where TSample : unmanaged
    where TReal : unmanaged
    where TComplex : unmanaged
{
    /// <summary>The most samples in a block, and about the most values in its frames.</summary>
    private const int BlockValues = 1 << 20;

    private readonly int _segment = options.Segment!.Value, _hop = Math.Max(1, options.Segment.Value - options.Overlap!.Value);
    private readonly TimeAxis _rate = signal.Time ?? TimeAxis.PerSample;

    private delegate void Consumer(ReadOnlySpan<TSample> block);

    private long Frames => ((signal.Length - _segment) / _hop) + 1;

    public void Average()
    {
        StreamingOptions blocks = Blocks(BlockValues);
        using StreamingWelch<TSample, TReal> welch = planner.Welch(options, blocks);
        Feed(blocks.BlockLength, welch.Write);
        var powers = new PlanBuffer<TReal>(new double[welch.BinCount]);
        welch.CopyTo(powers.Room);
        double[] frequencies = welch.GetSpectrum().Frequencies, values = powers.Unload();
        job.Deliver(new NumericArray([values.Length], values, IsComplex: false), Columns(frequencies));
        if (job.PlotPath is string path)
        {
            (double[] axis, double[] heights) = signal.IsComplex ? (Fft.Shift(frequencies), Fft.Shift(values)) : (frequencies, values);
            string quantity = options.Scaling == SpectralScaling.Density ? "Power spectral density" : "Power";
            SpectrumPlot.Write(job.Create(path), signal, title: quantity, quantity, Unit(isPower: true), axis, heights, []);
        }

        job.Finish($"The mean of {Frames} frames of {_segment} samples, in {values.Length} bins", welch.Device);
    }

    public void EachFrame()
    {
        StreamingOptions blocks = Blocks((long)_hop * Math.Max(1, BlockValues / (options.TransformLength ?? _segment)));
        using StreamingSpectrogram<TSample, TReal> stream = planner.Spectrogram(options, blocks);
        (double[] frequencies, int bins) = (stream.GetFrequencies(), stream.BinCount);
        ArrayWriter? writer = job.Start([Frames, bins], isComplex: false, Columns(frequencies) with { RowTime = _rate.StartingAt(_segment / 2.0) with { Rate = _rate.Rate / _hop } });
        SpectrogramPlot? plot = job.PlotPath is null ? null : new SpectrogramPlot(signal, Frames, frequencies, options.Mode);
        var values = new PlanBuffer<TReal>(new double[stream.GetMaxDestinationLength(blocks.BlockLength)]);
        Feed(blocks.BlockLength, block =>
        {
            var tile = new Tile(stream.FrameCount, stream.Write(block, values.Room), 0, bins);
            if (tile.Rows > 0)
            {
                Span<double> frames = values.Unload().AsSpan(0, tile.Rows * bins);
                writer?.Write(tile, frames);
                plot?.Add(tile, frames);
            }
        });
        (double first, double step) = (stream.GetTime(0), _hop / _rate.Rate);
        plot?.Write(job.Create(job.PlotPath!), first, step, Unit(isPower: options.Mode != SpectrogramMode.Magnitude));
        job.Describe(json => (json["firstTime"], json["timeStep"]) = (first, step));
        job.Finish($"{Frames} frames of {_segment} samples x {bins} bins", stream.Device);
    }

    private ResultMetadata Columns(double[] frequencies)
    {
        job.Describe(json => (json["frames"], json["frequencies"]) = (Frames, new JsonArray([.. frequencies.Select(value => (JsonNode)value)])));
        return new ResultMetadata(new Coordinate("frequency", bin => $"{frequencies[bin]}"), options.Mode.ToString().ToLowerInvariant());
    }

    private string Unit(bool isPower)
    {
        string unit = Chart.Grouped(Chart.UnitOf(signal)), per = Chart.Grouped(_rate.FrequencyUnit);
        return (isPower ? $"{unit}²" : unit) + (options.Scaling == SpectralScaling.Spectrum ? "" : isPower ? $"/{per}" : $"/√{per}");
    }

    private StreamingOptions Blocks(long most)
    {
        int length = (int)Math.Min(signal.Length, Math.Min(most, BlockValues));
        (options.Device, options.ExpectedCalls) = (job.Device, int.CreateSaturating(signal.Length / length));
        return new StreamingOptions { BlockLength = length };
    }

    private void Feed(int blockLength, Consumer consume)
    {
        var block = new PlanBuffer<TSample>(new double[blockLength * signal.NumbersPerValue]);
        for (long start = 0; start < signal.Length; start += blockLength)
        {
            int count = (int)Math.Min(blockLength, signal.Length - start);
            signal.Read(new Tile(0, 1, start, count), block.Numbers);
            consume(block.Load()[..count]);
            job.ShowProgress((double)(start + count) / signal.Length);
        }
    }
}
