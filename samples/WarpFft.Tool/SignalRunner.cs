using System.Runtime.InteropServices;
using WarpFft.Tool.Files;

namespace WarpFft.Tool;

/// <summary>Operations on arrays whose samples are of one type.</summary>
internal interface ISignalOperations
{
    /// <summary>Welch's spectrum of a signal, or its spectrogram.</summary>
    (NumericArray Values, double[] Frequencies, double[] Times) Frames(NumericArray signal, SpectralOptions options, bool isAverage);

    /// <summary>Along as many of the input's last axes as the filter has.</summary>
    NumericArray Convolve(NumericArray input, NumericArray filter, ConvolutionOptions options, bool isCorrelation);
}

/// <summary>Runs operations on signals, in one precision and on one choice of device.</summary>
internal sealed class SignalRunner(Device choice, bool isSingle)
{
    /// <summary>Where the latest one ran.</summary>
    public Device? Device { get; private set; }

    public ISignalOperations For(bool isComplex) => (isSingle, isComplex) switch
    {
        (false, false) => Of(SignalPlan.ForDouble),
        (false, true) => Of(SignalPlan.ForComplex),
        (true, false) => Of(SignalPlan.ForSingle),
        (true, true) => Of(SignalPlan.ForComplexF),
    };

    private Operations<TSample, TReal, TComplex> Of<TSample, TReal, TComplex>(SignalPlanner<TSample, TReal, TComplex> planner)
        where TSample : unmanaged
        where TReal : unmanaged
        where TComplex : unmanaged => new(this, planner);

    private T Placed<T>(T options)
        where T : SignalOptions
    {
        (options.Device, options.ExpectedCalls) = (choice, 1);
        return options;
    }

    private Span<T> Values<T>(NumericArray array)
        where T : unmanaged => isSingle
            ? MemoryMarshal.Cast<float, T>(Array.ConvertAll(array.Numbers, number => (float)number).AsSpan())
            : MemoryMarshal.Cast<double, T>(array.Numbers.AsSpan());

    private NumericArray Run<TIn, TOut>(SignalPlan<TIn, TOut> plan, NumericArray input, long[] shape, bool isComplex)
        where TIn : unmanaged
        where TOut : unmanaged
    {
        int count = NumericArray.CheckCount(shape.Aggregate(1.0, (product, size) => product * size)) * (isComplex ? 2 : 1);
        (double[] doubles, float[] singles) = (new double[isSingle ? 0 : count], new float[isSingle ? count : 0]);
        plan.Run(Values<TIn>(input), isSingle ? MemoryMarshal.Cast<float, TOut>(singles.AsSpan()) : MemoryMarshal.Cast<double, TOut>(doubles.AsSpan()));
        Device = plan.Device;
        double[] numbers = isSingle ? Array.ConvertAll(singles, number => (double)number) : doubles;
        return new NumericArray(Array.ConvertAll(shape, size => (int)size), numbers, isComplex) { IsSingle = isSingle };
    }

    private sealed class Operations<TSample, TReal, TComplex>(SignalRunner runner, SignalPlanner<TSample, TReal, TComplex> planner) : ISignalOperations
        where TSample : unmanaged
        where TReal : unmanaged
        where TComplex : unmanaged
    {
        public (NumericArray Values, double[] Frequencies, double[] Times) Frames(NumericArray signal, SpectralOptions options, bool isAverage)
        {
            runner.Placed(options);
            using SpectralPlan<TSample, TReal> plan = isAverage ? planner.Welch(signal.Count, options) : planner.Spectrogram(signal.Count, options);
            long[] shape = isAverage ? [plan.OutputRowLength] : [plan.FrameCount, plan.OutputRowLength];
            return (runner.Run(plan, signal, shape, isComplex: false), plan.GetFrequencies(), plan.GetTimes());
        }

        public NumericArray Convolve(NumericArray input, NumericArray filter, ConvolutionOptions options, bool isCorrelation)
        {
            int axes = filter.Shape.Length, rows = axes == 2 ? input.Shape[^2] : 1;
            var taps = new TSample[filter.Count / filter.RowLength, filter.RowLength];
            runner.Values<TSample>(filter).CopyTo(MemoryMarshal.CreateSpan(ref taps[0, 0], taps.Length));
            runner.Placed(options);
            using SignalPlan<TSample, TSample> plan = isCorrelation
                ? planner.Correlate(rows, input.RowLength, taps, options)
                : planner.Convolve(rows, input.RowLength, taps, options);
            long[] own = [plan.OutputLength / plan.OutputRowLength, plan.OutputRowLength];
            return runner.Run(plan, input, [.. input.Shape[..^axes], .. own[^axes..]], input.IsComplex);
        }
    }
}
