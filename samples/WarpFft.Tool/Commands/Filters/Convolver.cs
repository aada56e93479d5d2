using WarpFft.Tool.Cli;
using WarpFft.Tool.Data;

namespace WarpFft.Tool.Commands;

/// <summary>Runs a convolution on one type of sample: all at once or, for long signals, one block at a time.</summary>
internal sealed class Convolver<TSample, TReal, TComplex>(
    SignalPlanner<TSample, TReal, TComplex> planner, Convolution convolution, CommandRun run)
    where TSample : unmanaged
    where TReal : unmanaged
    where TComplex : unmanaged
{
    private const int MinBlockLength = 1 << 12;

    /// <summary>The numbers of tables, spectra and scratch that a plan keeps for each sample of a signal.</summary>
    private const int ScratchPerSample = 12;

    /// <summary>The same for each pixel of an image, whose tables are small.</summary>
    private const int ScratchPerPixel = 6;

    private const string MemoryAdvice = "Use a shorter filter, fewer channels or --precision single.";

    private readonly SignalArray _input = convolution.Input;
    private readonly long[] _shape = convolution.ResultShape;
    private readonly int _width = convolution.Input.NumbersPerValue;

    /// <summary>Computes and writes the result, and returns the device that it ran on.</summary>
    public Device Run()
    {
        bool isLong = !convolution.IsImage
            && SignalArray.CountValues(_shape) > BlockReader.BlockValues
            && _input.Length > 4 * Math.Max(convolution.Taps, MinBlockLength);
        return isLong ? RunInBlocks() : RunWhole();
    }

    private Device RunWhole()
    {
        int rank = convolution.Rank;
        double transformed = SignalArray.CountValues(
            [.. _input.Shape[^rank..].Zip(convolution.Filter.Shape[^rank..], (length, taps) => length + taps - 1)]);
        double scratch = (convolution.IsImage ? ScratchPerPixel : ScratchPerSample) * transformed * _width;
        MemoryEstimate memory =
            EstimateMemory(_input.Shape, _shape).AddScratch(scratch, SignalArray.CountValues(_input.Shape[..^rank]));
        if (convolution.Mode == ConvolutionMode.Circular)
        {
            memory.AddFft(_input.Length, !_input.IsComplex, _input.Rows);
        }

        memory.Require($"Convolving {_input.Description} with {convolution.Filter.Description}", MemoryAdvice);
        ResultWriter result = StartResult();
        NumericArray filters = convolution.Filter.ToArray();
        var input = new PlanBuffer<TSample>(_input.ToArray().Numbers);
        var output = new PlanBuffer<TSample>(new double[(long)SignalArray.CountValues(_shape) * _width]);
        Span<TSample> samples = input.ToElements();
        Device device = Device.Cpu;
        for (int filter = 0; filter < convolution.FilterCount; filter++)
        {
            using SignalPlan<TSample, TSample> plan = CreatePlan(filters, filter, _input.Length, convolution.Mode, 1);
            RunFilter(plan, filter, samples, output.Elements);
            device = plan.Device;
        }

        result.Write(output.ToNumbers());
        return device;
    }

    /// <summary>
    /// Reads the input once. Each block of the result is the valid part of a slightly longer input block.
    /// </summary>
    private Device RunInBlocks()
    {
        long margin = convolution.Taps - 1;
        long length = _shape[^1];
        long rows = Math.Max(_input.Rows, convolution.FilterCount);
        long blockLength =
            Math.Min(length, Math.Max(BlockReader.BlockValues / rows, Math.Max(MinBlockLength, 3 * margin)));
        long blockCount = ((length - 1) / blockLength) + 1;
        long inputLength = blockLength + margin;
        EstimateMemory([_input.Rows, inputLength], [rows, blockLength])
            .AddScratch(ScratchPerSample * inputLength * _width, rows)
            .AddScratch(inputLength * _width * convolution.FilterCount, 1)
            .Require($"Convolving {rows} rows with a filter of {convolution.Taps} samples", MemoryAdvice);
        ResultWriter result = StartResult();
        NumericArray filters = convolution.Filter.ToArray();
        var input = new PlanBuffer<TSample>(new double[_input.Rows * inputLength * _width]);
        var output = new PlanBuffer<TSample>(new double[rows * blockLength * _width]);
        List<SignalPlan<TSample, TSample>> plans = [];
        try
        {
            for (int filter = 0; filter < convolution.FilterCount; filter++)
            {
                plans.Add(CreatePlan(filters, filter, inputLength, ConvolutionMode.Valid, blockCount));
            }

            for (long start = 0; start < length; start += blockLength)
            {
                long inputStart = start + convolution.FirstIndex - margin;
                ReadPadded(new Tile(0, (int)_input.Rows, inputStart, (int)inputLength), input.Numbers);
                Span<TSample> samples = input.ToElements();
                for (int filter = 0; filter < plans.Count; filter++)
                {
                    RunFilter(plans[filter], filter, samples, output.Elements);
                }

                var tile = new Tile(0, (int)rows, start, (int)Math.Min(blockLength, length - start));
                result.Write(tile, TrimRows(output.ToNumbers(), tile), TileOrder.AllRows);
                run.ShowProgress((double)(start + tile.Length) / length);
            }

            return plans[0].Device;
        }
        finally
        {
            plans.ForEach(plan => plan.Dispose());
        }
    }

    private MemoryEstimate EstimateMemory(long[] inputShape, long[] outputShape) => new MemoryEstimate(run)
        .AddArray(inputShape, _input.IsComplex)
        .AddArray(outputShape, _input.IsComplex)
        .AddArray(convolution.Filter.Shape, _input.IsComplex);

    private ResultWriter StartResult() =>
        run.StartResult(_shape, _input.IsComplex, convolution.Metadata, convolution.AxisMove);

    private SignalPlan<TSample, TSample> CreatePlan(
        NumericArray filters, int index, long length, ConvolutionMode mode, long calls)
    {
        NumericArray filter = convolution.FilterCount == 1 ? filters : filters.Row(index);
        Span<TSample> taps = new PlanBuffer<TSample>(filter.Numbers).ToElements();
        var options = new ConvolutionOptions
        {
            Mode = mode,
            Device = run.Device,
            ExpectedCalls = int.CreateSaturating(calls),
        };
        if (!convolution.IsImage)
        {
            return convolution.IsCorrelation
                ? planner.Correlate(length, taps, options)
                : planner.Convolve(length, taps, options);
        }

        ImageShape shape = _input.GetImageShape(convolution.Rank);
        return convolution.IsCorrelation
            ? planner.Correlate(shape, taps, new ImageShape(filter.Shape), options)
            : planner.Convolve(shape, taps, new ImageShape(filter.Shape), options);
    }

    /// <summary>Runs a single filter on all rows, or one of several filters on its own row.</summary>
    private void RunFilter(SignalPlan<TSample, TSample> plan, int filter, Span<TSample> input, Span<TSample> output)
    {
        if (convolution.FilterCount > 1)
        {
            int inputLength = (int)plan.InputLength;
            int outputLength = (int)plan.OutputLength;
            input = input.Slice(_input.Rows == 1 ? 0 : filter * inputLength, inputLength);
            output = output.Slice(filter * outputLength, outputLength);
        }

        plan.Run(input, output);
    }

    /// <summary>Makes the rows of the last block, which is shorter than its buffer, contiguous.</summary>
    private Span<double> TrimRows(double[] block, Tile tile)
    {
        int stride = block.Length / tile.Rows;
        int rowNumbers = tile.Length * _width;
        for (int row = 1; row < tile.Rows && rowNumbers < stride; row++)
        {
            Array.Copy(block, row * stride, block, row * rowNumbers, rowNumbers);
        }

        return block.AsSpan(0, tile.Rows * rowNumbers);
    }

    /// <summary>
    /// Reads a tile that may reach past the signal's ends, where it is 0 or, in circular mode, repeats.
    /// </summary>
    private void ReadPadded(Tile tile, Span<double> destination)
    {
        long length = _input.Length;
        if (tile.Start >= 0 && tile.Start + tile.Length <= length)
        {
            _input.Read(tile, destination);
            return;
        }

        destination.Clear();
        long[] shifts = convolution.Mode == ConvolutionMode.Circular ? [-length, 0, length] : [0];
        foreach (long shift in shifts)
        {
            long first = Math.Max(0, tile.Start - shift);
            long count = Math.Min(length, tile.Start + tile.Length - shift) - first;
            if (count <= 0)
            {
                continue;
            }

            int rowNumbers = (int)count * _width;
            double[] piece = new double[tile.Rows * rowNumbers];
            _input.Read(tile with { Start = first, Length = (int)count }, piece);
            for (int row = 0; row < tile.Rows; row++)
            {
                int position = (int)((row * tile.Length) + first + shift - tile.Start);
                piece.AsSpan(row * rowNumbers, rowNumbers).CopyTo(destination[(position * _width)..]);
            }
        }
    }
}
