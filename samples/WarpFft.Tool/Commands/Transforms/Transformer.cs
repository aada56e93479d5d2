using WarpFft.Tool.Data;

namespace WarpFft.Tool.Commands;

/// <summary>Transforms the last axes of arrays, in one precision and with one set of options.</summary>
internal sealed class Transformer(FftOptions options, bool isSingle)
{
    /// <summary>Where the latest transform ran.</summary>
    public Device Device { get; private set; } = Device.Cpu;

    public bool IsSingle => isSingle;

    /// <summary>Over the last <paramref name="axes"/> axes. Real input gives the half spectrum.</summary>
    public NumericArray Forward(NumericArray samples, int axes = 1) => Run(samples, axes, samples.RowLength, !samples.IsComplex, isInverse: false);

    /// <summary>With a <paramref name="realLength"/>, the real inverse of half spectra.</summary>
    public NumericArray Inverse(NumericArray bins, int axes, int? realLength) =>
        Run(bins.IsComplex ? bins : SignalArray.From(bins).ToComplex().ToArray(), axes, realLength ?? bins.RowLength, realLength is not null, isInverse: true);

    /// <summary>A DCT or DST of the last axes. The parts of complex values are transformed apart, as in SciPy.</summary>
    public NumericArray Trigonometric(NumericArray input, int axes, bool isSine, int type, bool isInverse)
    {
        int rows = Items(input, axes), count = input.Numbers.Length;
        var shape = new FftShape([.. input.Shape[^axes..], input.NumbersPerValue]) { Axes = [.. Enumerable.Range(0, axes)] };
        double[] numbers = isSingle
            ? Apply(isSine ? DstPlan.ForSingle(shape, rows, type, options) : DctPlan.ForSingle(shape, rows, type, options), isInverse, input, count)
            : Apply(isSine ? DstPlan.ForDouble(shape, rows, type, options) : DctPlan.ForDouble(shape, rows, type, options), isInverse, input, count);
        return new NumericArray(input.Shape, numbers, input.IsComplex);
    }

    /// <summary>The count of arrays that have the last <paramref name="axes"/> axes.</summary>
    private static int Items(NumericArray input, int axes) => axes <= input.Shape.Length
        ? input.Shape[..^axes].Aggregate(1, (product, size) => product * size)
        : throw new InvalidDataException($"--dims {axes} needs as many dimensions, but the input is {input.Description}.");

    private NumericArray Run(NumericArray input, int axes, int length, bool isReal, bool isInverse)
    {
        int rows = Items(input, axes);
        var shape = new FftShape([.. input.Shape[^axes..^1], length]);
        int outputLength = isReal && !isInverse ? (length / 2) + 1 : length;
        bool isComplex = !(isReal && isInverse);
        int count = input.Count / input.RowLength * outputLength * (isComplex ? 2 : 1);
        double[] numbers = (isSingle, isReal) switch
        {
            (false, true) => Apply(FftPlan.ForDouble(shape, rows, options), isInverse, input, count),
            (false, false) => Apply(FftPlan.ForComplex(shape, rows, options), isInverse, input, count),
            (true, true) => Apply(FftPlan.ForSingle(shape, rows, options), isInverse, input, count),
            (true, false) => Apply(FftPlan.ForComplexF(shape, rows, options), isInverse, input, count),
        };
        return new NumericArray([.. input.Shape[..^1], outputLength], numbers, isComplex);
    }

    private double[] Apply<TSample, TBin>(FftPlan<TSample, TBin> plan, bool isInverse, NumericArray input, int count)
        where TSample : unmanaged
        where TBin : unmanaged
    {
        using (plan)
        {
            (PlanBuffer<TSample> samples, PlanBuffer<TBin> bins) = (new(isInverse ? new double[count] : input.Numbers), new(isInverse ? input.Numbers : new double[count]));
            if (isInverse)
            {
                plan.Inverse(bins.Load(), samples.Room);
            }
            else
            {
                plan.Forward(samples.Load(), bins.Room);
            }

            Device = plan.Device;
            return isInverse ? samples.Unload() : bins.Unload();
        }
    }
}
