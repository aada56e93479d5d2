using System.Numerics;

namespace WarpFft;

/// <summary>What <see cref="Signal"/> does for each type of sample.</summary>
internal static class OneCall
{
    public static OneCall<double, double, Complex> Double { get; } = new();

    public static OneCall<float, float, ComplexF> Single { get; } = new();

    public static OneCall<Complex, double, Complex> Complex { get; } = new();

    public static OneCall<ComplexF, float, ComplexF> ComplexF { get; } = new();

    /// <summary>The length of a channel in an input.</summary>
    public static int Length(int values, int channels, string name) => values % channels == 0
        ? values / channels
        : throw new ArgumentException($"The {name} must hold {channels} channels of equal length, but holds {values} values.", name);
}

/// <summary>Runs a plan once. Its kernels and tables come from the cache.</summary>
internal sealed class OneCall<TSample, TReal, TComplex>
    where TSample : unmanaged
    where TReal : unmanaged
    where TComplex : unmanaged
{
    private readonly SignalPlanner<TSample, TReal, TComplex> _planner = new(isCached: true);

    public Spectrogram<TValue> Frames<TValue>(SignalOperation operation, ReadOnlySpan<TSample> signal, SpectralOptions? options)
        where TValue : unmanaged
    {
        using SpectralPlan<TSample, TValue> plan = _planner.Spectral<TValue>(operation, Length(signal, options), options);
        TValue[] values = Run<TSample, TValue>(plan, signal, default, options);
        return new Spectrogram<TValue>(plan.GetFrequencies(), plan.GetTimes(), values, plan.Framing.Quantity);
    }

    public Spectrum<TReal> Spectrum(SignalOperation operation, ReadOnlySpan<TSample> signal, SpectralOptions? options)
    {
        using SpectralPlan<TSample, TReal> plan = _planner.Spectral<TReal>(operation, Length(signal, options), options);
        return new Spectrum<TReal>(plan.GetFrequencies(), Run<TSample, TReal>(plan, signal, default, options), plan.Framing.Quantity);
    }

    public Spectrum<TComplex> Cross(ReadOnlySpan<TSample> x, ReadOnlySpan<TSample> y, SpectralOptions? options) =>
        Pair(_planner.CrossSpectralDensity(Length(x, options), options), x, y, options);

    public Spectrum<TReal> Coherence(ReadOnlySpan<TSample> x, ReadOnlySpan<TSample> y, SpectralOptions? options) =>
        Pair(_planner.Coherence(Length(x, options), options), x, y, options);

    public TSample[] InverseStft(ReadOnlySpan<TComplex> stft, int length, SpectralOptions? options)
    {
        using SignalPlan plan = _planner.InverseStft(length, options);
        Require.Length(stft.Length, plan.InputLength * (options?.Channels ?? 1), nameof(stft));
        return Run<TComplex, TSample>(plan, stft, default, options);
    }

    public TSample[] Filter(SignalOperation operation, ReadOnlySpan<TSample> signal, ReadOnlySpan<TSample> filter, ConvolutionOptions? options)
    {
        using SignalPlan plan = _planner.Filter(operation, Length(signal, options), filter, options?.Mode, options);
        return Run<TSample, TSample>(plan, signal, default, options);
    }

    public unsafe TSample[,] Filter(SignalOperation operation, TSample[,] image, TSample[,] filter, ConvolutionOptions? options)
    {
        int channels = options?.Channels ?? 1, rows = OneCall.Length(Require.NotNull(image, nameof(image)).GetLength(0), channels, "image's first dimension");
        using SignalPlan plan = _planner.Filter(operation, (rows, image.GetLength(1)), filter, options);
        Require.InRange(plan.OutputLength * channels, 1, int.MaxValue, "count of results");
        var result = new TSample[plan.OutputLength / plan.OutputRowLength * channels, plan.OutputRowLength];
        fixed (TSample* from = image, to = result)
        {
            plan.RunHost(new ReadOnlySpan<TSample>(from, image.Length), default, new Span<TSample>(to, result.Length));
        }

        return result;
    }

    public TComplex[] Hilbert(ReadOnlySpan<TSample> signal, SignalOptions? options)
    {
        using SignalPlan plan = _planner.Hilbert(Length(signal, options), options);
        return Run<TSample, TComplex>(plan, signal, default, options);
    }

    public TSample[] Resample(ReadOnlySpan<TSample> signal, int newLength, SignalOptions? options)
    {
        using SignalPlan plan = _planner.Resample(Length(signal, options), newLength, options);
        return Run<TSample, TSample>(plan, signal, default, options);
    }

    private static int Length(ReadOnlySpan<TSample> signal, SignalOptions? options) => OneCall.Length(signal.Length, options?.Channels ?? 1, nameof(signal));

    private static Spectrum<TValue> Pair<TValue>(CrossSpectralPlan<TSample, TValue> plan, ReadOnlySpan<TSample> x, ReadOnlySpan<TSample> y, SignalOptions? options)
        where TValue : unmanaged
    {
        using (plan)
        {
            Require.Length(y.Length, x.Length, nameof(y));
            return new Spectrum<TValue>(plan.GetFrequencies(), Run<TSample, TValue>(plan, x, y, options), SpectralQuantity.Power);
        }
    }

    private static TOut[] Run<TIn, TOut>(SignalPlan plan, ReadOnlySpan<TIn> input, ReadOnlySpan<TIn> second, SignalOptions? options)
        where TIn : unmanaged
        where TOut : unmanaged
    {
        TOut[] result = plan.NewResult<TOut>(options?.Channels ?? 1);
        plan.RunHost(input, second, result.AsSpan());
        return result;
    }
}
