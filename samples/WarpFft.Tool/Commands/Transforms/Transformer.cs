using WarpFft.Tool.Cli;
using WarpFft.Tool.Data;

namespace WarpFft.Tool.Commands;

/// <summary>Transforms the last axes of arrays, in a run's precision and on its device.</summary>
internal sealed class Transformer(CommandRun run, FftNorm norm = FftNorm.Backward, int dimensions = 1)
{
    private readonly FftOptions _options = new() { ExpectedCalls = 1, Device = run.Device, Norm = norm };

    /// <summary>The device that the latest transform ran on.</summary>
    public Device Device { get; private set; } = Device.Cpu;

    public bool IsSingle => run.IsSingle;

    /// <summary>The number of axes that are transformed.</summary>
    public int Dimensions => dimensions;

    /// <summary>The memory that a plan needs for the FFTs of samples of the shape.</summary>
    public MemoryEstimate EstimateFft(long[] shape, bool isReal)
    {
        var memory = new MemoryEstimate(run);
        for (int axis = 1; axis <= dimensions; axis++)
        {
            memory.AddFft(
                shape[^axis], isReal && axis == 1, SignalArray.CountValues(shape) / Math.Max(1, shape[^axis]));
        }

        return memory;
    }

    /// <summary>The forward FFT. Real samples give the half spectrum.</summary>
    public double[] Forward(NumericArray samples)
    {
        int bins = samples.IsComplex ? samples.RowLength : (samples.RowLength / 2) + 1;
        return RunFft(samples, samples.RowLength, 2 * bins, isReal: !samples.IsComplex, isInverse: false);
    }

    /// <summary>
    /// The inverse FFT of complex bins. With a length, the bins are half spectra and the result is real.
    /// </summary>
    public double[] Inverse(NumericArray bins, int? realLength) => realLength is int length
        ? RunFft(bins, length, length, isReal: true, isInverse: true)
        : RunFft(bins, bins.RowLength, 2 * bins.RowLength, isReal: false, isInverse: true);

    /// <summary>A DCT or DST. As in SciPy, real and imaginary parts are transformed separately.</summary>
    public double[] Trigonometric(NumericArray input, bool isSine, int type, bool isInverse)
    {
        int batch = GetBatch(input);
        int count = input.Numbers.Length;
        var shape = new FftShape([.. input.Shape[^dimensions..], input.NumbersPerValue])
        {
            Axes = [.. Enumerable.Range(0, dimensions)],
        };
        return (run.IsSingle, isSine) switch
        {
            (false, false) => Execute(DctPlan.ForDouble(shape, batch, type, _options), isInverse, input, count),
            (false, true) => Execute(DstPlan.ForDouble(shape, batch, type, _options), isInverse, input, count),
            (true, false) => Execute(DctPlan.ForSingle(shape, batch, type, _options), isInverse, input, count),
            (true, true) => Execute(DstPlan.ForSingle(shape, batch, type, _options), isInverse, input, count),
        };
    }

    private int GetBatch(NumericArray input) =>
        input.Shape[..^dimensions].Aggregate(1, (product, length) => product * length);

    private double[] RunFft(NumericArray input, int length, int outputRowNumbers, bool isReal, bool isInverse)
    {
        int batch = GetBatch(input);
        int count = input.Count / input.RowLength * outputRowNumbers;
        var shape = new FftShape([.. input.Shape[^dimensions..^1], length]);
        return (run.IsSingle, isReal) switch
        {
            (false, true) => Execute(FftPlan.ForDouble(shape, batch, _options), isInverse, input, count),
            (false, false) => Execute(FftPlan.ForComplex(shape, batch, _options), isInverse, input, count),
            (true, true) => Execute(FftPlan.ForSingle(shape, batch, _options), isInverse, input, count),
            (true, false) => Execute(FftPlan.ForComplexF(shape, batch, _options), isInverse, input, count),
        };
    }

    /// <summary>Runs a plan once, and disposes of it.</summary>
    private double[] Execute<TSample, TBin>(
        FftPlan<TSample, TBin> plan, bool isInverse, NumericArray input, int outputNumbers)
        where TSample : unmanaged
        where TBin : unmanaged
    {
        using (plan)
        {
            double[] output = new double[outputNumbers];
            var samples = new PlanBuffer<TSample>(isInverse ? output : input.Numbers);
            var bins = new PlanBuffer<TBin>(isInverse ? input.Numbers : output);
            if (isInverse)
            {
                plan.Inverse(bins.ToElements(), samples.Elements);
            }
            else
            {
                plan.Forward(samples.ToElements(), bins.Elements);
            }

            Device = plan.Device;
            return isInverse ? samples.ToNumbers() : bins.ToNumbers();
        }
    }
}
