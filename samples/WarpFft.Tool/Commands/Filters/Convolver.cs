using System.Runtime.InteropServices;
using WarpFft.Tool.Cli;
using WarpFft.Tool.Data;
using WarpFft.Tool.Formats;

namespace WarpFft.Tool.Commands;

/// <summary>A convolution or a correlation. Each row of the filter gives a row of the result, unless the filter is an image's.</summary>
internal sealed record Convolution(SignalArray Input, NumericArray Filter, bool IsImage, ConvolutionMode Mode, bool IsCorrelation)
{
    public int Taps => Filter.RowLength;

    /// <summary>The count of filters.</summary>
    public int Kinds => IsImage ? 1 : Filter.Count / Taps;

    public ResultMetadata Columns => ResultMetadata.ForSignal(Input, Mode == ConvolutionMode.Valid ? Math.Min(Taps, Input.Length) - 1 : 0);
}

/// <summary>Convolves samples of one type: all at once or, for long rows, a block at a time.</summary>
internal sealed class Convolver<TSample, TReal, TComplex>(SignalPlanner<TSample, TReal, TComplex> planner, Convolution work, CommandRun job)
    where TSample : unmanaged
    where TReal : unmanaged
    where TComplex : unmanaged
{
    /// <summary>The samples of all rows in a block, and the fewest of one row.</summary>
    private const int BlockSamples = 1 << 20, ShortestBlock = 1 << 12;

    private readonly SignalArray _input = work.Input;
    private readonly int _parts = work.Input.NumbersPerValue;

    public (long[] Shape, Device Device) Run()
    {
        bool isLong = !work.IsImage && _input.Rows * _input.Length > BlockSamples && _input.Length > 4L * Math.Max(work.Taps, ShortestBlock);
        return isLong ? Stream() : RunWhole();
    }

    private SignalPlan<TSample, TSample> Plan(int kind, long length, ConvolutionMode mode, long calls)
    {
        NumericArray filter = work.IsImage ? work.Filter : work.Filter.Row(kind);
        var taps = new TSample[filter.Count / work.Taps, work.Taps];
        new PlanBuffer<TSample>(filter.Numbers).Load().CopyTo(MemoryMarshal.CreateSpan(ref taps[0, 0], taps.Length));
        var options = new ConvolutionOptions { Mode = mode, Device = job.Device, ExpectedCalls = int.CreateSaturating(calls) };
        long rows = work.IsImage ? _input.Shape[^2] : 1;
        return work.IsCorrelation ? planner.Correlate(rows, length, taps, options) : planner.Convolve(rows, length, taps, options);
    }

    private long[] Shape(params long[] own) => work.Kinds > 1 ? [work.Kinds, .. own] : [.. _input.Shape[..^own.Length], .. own];

    private (long[], Device) RunWhole()
    {
        NumericArray all = _input.ToArray();
        (long[] shape, Device device, List<NumericArray> results) = ([], Device.Cpu, []);
        for (int kind = 0; kind < work.Kinds; kind++)
        {
            using SignalPlan<TSample, TSample> plan = Plan(kind, _input.Length, work.Mode, 1);
            shape = work.IsImage ? Shape(plan.OutputLength / plan.OutputRowLength, plan.OutputRowLength) : Shape(plan.OutputRowLength);
            int count = NumericArray.CheckCount(shape.Aggregate(1.0, (product, size) => product * size)) / work.Kinds;
            var output = new PlanBuffer<TSample>(new double[count * _parts]);
            plan.Run(new PlanBuffer<TSample>((work.Kinds > 1 ? all.Row((int)(kind % _input.Rows)) : all).Numbers).Load(), output.Room);
            results.Add(new NumericArray([count], output.Unload(), all.IsComplex));
            device = plan.Device;
        }

        job.Deliver((work.Kinds > 1 ? NumericArray.Stack([.. results]) : results[0]) with { Shape = Array.ConvertAll(shape, size => (int)size) }, work.Columns);
        return (shape, device);
    }

    /// <summary>Each block of the result is the valid part for the samples that it depends on, which start some before it.</summary>
    private (long[], Device) Stream()
    {
        int margin = work.Taps - 1;
        (long length, int before) = work.Mode switch
        {
            ConvolutionMode.Full => (_input.Length + margin, margin),
            ConvolutionMode.Same => (_input.Length, margin - (margin / 2)),
            ConvolutionMode.Valid => (_input.Length - margin, 0),
            _ => (_input.Length, work.IsCorrelation ? 0 : margin),
        };
        ArrayWriter writer = job.Start(Shape(length), _input.IsComplex, work.Columns)!;
        long rows = work.Kinds > 1 ? work.Kinds : _input.Rows, blocks;
        int together = writer.AcceptsAllRows ? (int)rows : 1, block = (int)Math.Min(length, Math.Max(BlockSamples / together, Math.Max(ShortestBlock, 3L * margin)));
        int wide = block + margin, read = _input.Rows == 1 ? 1 : together;
        PlanBuffer<TSample> input = new(new double[NumericArray.CheckCount((double)together * wide) * _parts]), output = new(new double[together * block * _parts]);
        List<SignalPlan<TSample, TSample>> plans = [];
        try
        {
            blocks = ((length - 1) / block) + 1;
            plans.AddRange(Enumerable.Range(0, work.Kinds).Select(kind => Plan(kind, wide, ConvolutionMode.Valid, blocks * rows / together)));
            for (long step = 0, steps = rows / together * blocks; step < steps; step++)
            {
                (long row, long start) = (step / blocks * together, step % blocks * block);
                ReadPadded(new Tile(row % _input.Rows, read, start - before, wide), input.Numbers);
                Span<TSample> samples = input.Load();
                for (int each = work.Kinds > 1 ? 1 : together, at = 0; at < together; at += each)
                {
                    plans[(int)((row + at) % work.Kinds)].Run(samples.Slice(at % read * wide, each * wide), output.Room.Slice(at * block, each * block));
                }

                var tile = new Tile(row, together, start, (int)Math.Min(block, length - start));
                double[] results = output.Unload();
                for (int at = 1; at < together && tile.Length < block; at++)
                {
                    Array.Copy(results, at * block * _parts, results, at * tile.Length * _parts, tile.Length * _parts);
                }

                writer.Write(tile, results.AsSpan(0, together * tile.Length * _parts));
                job.ShowProgress((step + 1.0) / steps);
            }

            return (Shape(length), plans[0].Device);
        }
        finally
        {
            plans.ForEach(plan => plan.Dispose());
        }
    }

    /// <summary>Past its ends a row is 0 or, for a circular convolution, goes round.</summary>
    private void ReadPadded(Tile tile, Span<double> destination)
    {
        long length = _input.Length;
        if (tile.Start >= 0 && tile.Start + tile.Length <= length)
        {
            _input.Read(tile, destination);
            return;
        }

        destination.Clear();
        foreach (long shift in work.Mode == ConvolutionMode.Circular ? (long[])[-length, 0, length] : [0])
        {
            long first = Math.Max(0, tile.Start - shift);
            int count = (int)Math.Max(0, Math.Min(length, tile.Start + tile.Length - shift) - first);
            double[] piece = new double[tile.Rows * count * _parts];
            _input.Read(tile with { Start = first, Length = count }, piece);
            for (int row = 0; row < tile.Rows && count > 0; row++)
            {
                piece.AsSpan(row * count * _parts, count * _parts).CopyTo(destination[(int)(((row * tile.Length) + first + shift - tile.Start) * _parts)..]);
            }
        }
    }
}
