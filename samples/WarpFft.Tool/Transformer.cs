using System.Numerics;
using System.Runtime.InteropServices;
using WarpFft.Tool.Files;

namespace WarpFft.Tool;

/// <summary>Transforms the last axis of arrays, in one precision and with one set of options.</summary>
internal sealed class Transformer(FftOptions options, bool isSingle)
{
    /// <summary>Where the latest transform ran.</summary>
    public Device? Device { get; private set; }

    /// <summary>Real input gives the half spectrum.</summary>
    public NumericArray Forward(NumericArray samples) => Run(samples, samples.RowLength, !samples.IsComplex, isInverse: false);

    /// <summary>With a <paramref name="realLength"/>, the real inverse of half spectra.</summary>
    public NumericArray Inverse(NumericArray bins, int? realLength) =>
        Run(bins.ToComplex(), realLength ?? bins.RowLength, realLength is not null, isInverse: true);

    private NumericArray Run(NumericArray input, int length, bool isReal, bool isInverse)
    {
        int rows = input.Count / input.RowLength;
        int outputLength = isReal && !isInverse ? (length / 2) + 1 : length;
        bool isComplex = !(isReal && isInverse);
        int count = rows * outputLength * (isComplex ? 2 : 1);
        double[] numbers = (isSingle, isReal) switch
        {
            (false, true) => Apply(FftPlan.ForDouble(length, rows, options), isInverse, input.Numbers, count),
            (false, false) => Apply(FftPlan.ForComplex(length, rows, options), isInverse, input.Numbers, count),
            (true, true) => Convert<float, double>(
                Apply(FftPlan.ForSingle(length, rows, options), isInverse, Convert<double, float>(input.Numbers), count)),
            (true, false) => Convert<float, double>(
                Apply(FftPlan.ForComplexF(length, rows, options), isInverse, Convert<double, float>(input.Numbers), count)),
        };
        return new NumericArray([.. input.Shape[..^1], outputLength], numbers, isComplex) { IsSingle = isSingle };
    }

    private T[] Apply<T, TSample, TBin>(FftPlan<TSample, TBin> plan, bool isInverse, T[] input, int count)
        where T : unmanaged
        where TSample : unmanaged
        where TBin : unmanaged
    {
        using (plan)
        {
            Device = plan.Device;
            var output = new T[count];
            if (isInverse)
            {
                plan.Inverse(MemoryMarshal.Cast<T, TBin>(input.AsSpan()), MemoryMarshal.Cast<T, TSample>(output.AsSpan()));
            }
            else
            {
                plan.Forward(MemoryMarshal.Cast<T, TSample>(input.AsSpan()), MemoryMarshal.Cast<T, TBin>(output.AsSpan()));
            }

            return output;
        }
    }

    private static TTo[] Convert<TFrom, TTo>(TFrom[] numbers)
        where TFrom : INumberBase<TFrom>
        where TTo : INumberBase<TTo> => Array.ConvertAll(numbers, TTo.CreateTruncating);
}
