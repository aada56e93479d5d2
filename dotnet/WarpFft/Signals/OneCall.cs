using System.Numerics;
using WarpFft.Interop;

namespace WarpFft;

/// <summary>The implementation of <see cref="Signal"/> for each type of sample.</summary>
internal static class OneCall
{
    public static OneCall<double, double, Complex> Double { get; } = new();

    public static OneCall<float, float, ComplexF> Single { get; } = new();

    public static OneCall<Complex, double, Complex> Complex { get; } = new();

    public static OneCall<ComplexF, float, ComplexF> ComplexF { get; } = new();
}

/// <summary>Takes a plan from the native cache, and runs it once into a new array.</summary>
internal sealed partial class OneCall<TSample, TReal, TComplex>
    where TSample : unmanaged
    where TReal : unmanaged
    where TComplex : unmanaged
{
    private readonly SignalPlanner<TSample, TReal, TComplex> _planner =
        new(NativeUsage.OneCall, ParameterNames.SizedBy("signal"));

    private readonly SignalPlanner<TSample, TReal, TComplex> _crossPlanner =
        new(NativeUsage.OneCall, ParameterNames.SizedBy("x"));

    private readonly SignalPlanner<TSample, TReal, TComplex> _imagePlanner =
        new(NativeUsage.OneCall, ParameterNames.SizedBy("image"));

    private readonly SignalPlanner<TSample, TReal, TComplex> _inverseStftPlanner =
        new(NativeUsage.OneCall, new ParameterNames("length", input: "stft"));

    public Spectrogram<TValue> Frames<TValue>(
        NativeSignalOperation operation,
        ReadOnlySpan<TSample> signal,
        SpectralOptions? options,
        IntPtr progressState = default)
        where TValue : unmanaged
    {
        using SpectralPlan<TSample, TValue> plan =
            _planner.Spectral<TValue>(operation, ChannelLength(signal, options), options);
        TValue[] values = RunIntoArray(plan, signal, options, progressState);
        Framing framing = plan.Framing;
        return new Spectrogram<TValue>(
            framing.FrequencyAxis(), framing.TimeAxis((int)plan.FrameCount), values, framing.Quantity);
    }

    public Task<Spectrogram<TValue>> FramesAsync<TValue>(
        NativeSignalOperation operation,
        ReadOnlyMemory<TSample> signal,
        SpectralOptions? options,
        IProgress<double>? progress,
        CancellationToken cancellationToken)
        where TValue : unmanaged
    {
        Spectrogram<TValue> Work(SpectralOptions? copy, IntPtr state) =>
            Frames<TValue>(operation, signal.Span, copy, state);
        return AsyncCall.RunFunction(Work, options, [signal.Pin], progress, cancellationToken);
    }

    /// <summary>
    /// Computes one spectrum for each channel. Except in Welch's method, the whole signal is one frame, so a power
    /// spectrogram is a periodogram.
    /// </summary>
    public Spectrum<TReal> Spectrum(
        NativeSignalOperation operation,
        ReadOnlySpan<TSample> signal,
        SpectralOptions? options,
        IntPtr progressState = default)
    {
        bool isWholeSignal = operation != NativeSignalOperation.Welch;
        using SpectralPlan<TSample, TReal> plan =
            _planner.Spectral<TReal>(operation, ChannelLength(signal, options), options, isWholeSignal);
        TReal[] values = RunIntoArray(plan, signal, options, progressState);
        return new Spectrum<TReal>(plan.Framing.FrequencyAxis(), values, plan.Framing.Quantity);
    }

    public Task<Spectrum<TReal>> SpectrumAsync(
        NativeSignalOperation operation,
        ReadOnlyMemory<TSample> signal,
        SpectralOptions? options,
        IProgress<double>? progress,
        CancellationToken cancellationToken)
    {
        Spectrum<TReal> Work(SpectralOptions? copy, IntPtr state) => Spectrum(operation, signal.Span, copy, state);
        return AsyncCall.RunFunction(Work, options, [signal.Pin], progress, cancellationToken);
    }

    public Spectrum<TValue> Cross<TValue>(
        NativeSignalOperation operation,
        ReadOnlySpan<TSample> x,
        ReadOnlySpan<TSample> y,
        SpectralOptions? options,
        IntPtr progressState = default)
        where TValue : unmanaged
    {
        int length = Require.ChannelLength(x.Length, Channels(options), nameof(x));
        using CrossSpectralPlan<TSample, TValue> plan = _crossPlanner.Cross<TValue>(operation, length, options);
        TValue[] values = plan.CreateResult<TValue>(Channels(options));
        plan.Run(x, y, values, progressState);
        return new Spectrum<TValue>(plan.Framing.FrequencyAxis(), values, SpectralQuantity.Power);
    }

    public Task<Spectrum<TValue>> CrossAsync<TValue>(
        NativeSignalOperation operation,
        ReadOnlyMemory<TSample> x,
        ReadOnlyMemory<TSample> y,
        SpectralOptions? options,
        IProgress<double>? progress,
        CancellationToken cancellationToken)
        where TValue : unmanaged
    {
        Spectrum<TValue> Work(SpectralOptions? copy, IntPtr state) =>
            Cross<TValue>(operation, x.Span, y.Span, copy, state);
        return AsyncCall.RunFunction(Work, options, [x.Pin, y.Pin], progress, cancellationToken);
    }

    public TSample[] InverseStft(
        ReadOnlySpan<TComplex> stft, int length, SpectralOptions? options, IntPtr progressState = default)
    {
        using SignalPlan<TComplex, TSample> plan = _inverseStftPlanner.InverseStft(length, options);
        Require.Length(stft.Length, plan.InputLength * Channels(options), nameof(stft));
        return RunIntoArray(plan, stft, options, progressState);
    }

    public Task<TSample[]> InverseStftAsync(
        ReadOnlyMemory<TComplex> stft,
        int length,
        SpectralOptions? options,
        IProgress<double>? progress,
        CancellationToken cancellationToken)
    {
        TSample[] Work(SpectralOptions? copy, IntPtr state) => InverseStft(stft.Span, length, copy, state);
        return AsyncCall.RunFunction(Work, options, [stft.Pin], progress, cancellationToken);
    }

    public TSample[] Filter(
        NativeSignalOperation operation,
        ReadOnlySpan<TSample> signal,
        ReadOnlySpan<TSample> filter,
        ConvolutionOptions? options,
        IntPtr progressState = default)
    {
        using SignalPlan<TSample, TSample> plan =
            _planner.Filter(operation, ChannelLength(signal, options), filter, options?.Mode, options);
        return RunIntoArray(plan, signal, options, progressState);
    }

    public Task<TSample[]> FilterAsync(
        NativeSignalOperation operation,
        ReadOnlyMemory<TSample> signal,
        ReadOnlyMemory<TSample> filter,
        ConvolutionOptions? options,
        IProgress<double>? progress,
        CancellationToken cancellationToken)
    {
        TSample[] Work(ConvolutionOptions? copy, IntPtr state) =>
            Filter(operation, signal.Span, filter.Span, copy, state);
        return AsyncCall.RunFunction(Work, options, [signal.Pin, filter.Pin], progress, cancellationToken);
    }

    public unsafe TSample[,] Filter(
        NativeSignalOperation operation, TSample[,] image, TSample[,] filter, ConvolutionOptions? options)
    {
        Require.NotNull(image, nameof(image));
        int sideBySide = options?.IsInterleaved == true ? Channels(options) : 1;
        int rows = Require.ChannelLength(image.GetLength(0), Channels(options) / sideBySide, nameof(image), "rows");
        int columns = Require.ChannelLength(image.GetLength(1), sideBySide, nameof(image), "columns");
        using SignalPlan<TSample, TSample> plan = _imagePlanner.FilterImage(operation, rows, columns, filter, options);
        int length = Require.ResultLength(plan.OutputLength, Channels(options), nameof(image));
        long rowLength = plan.OutputRowLength * sideBySide;
        var result = new TSample[length / rowLength, rowLength];
        fixed (TSample* pixels = image, resultStart = result)
        {
            plan.Run(new ReadOnlySpan<TSample>(pixels, image.Length), new Span<TSample>(resultStart, length));
        }

        return result;
    }

    public TComplex[] Hilbert(ReadOnlySpan<TSample> signal, SignalOptions? options, IntPtr progressState = default)
    {
        using SignalPlan<TSample, TComplex> plan = _planner.Hilbert(ChannelLength(signal, options), options);
        return RunIntoArray(plan, signal, options, progressState);
    }

    public Task<TComplex[]> HilbertAsync(
        ReadOnlyMemory<TSample> signal,
        SignalOptions? options,
        IProgress<double>? progress,
        CancellationToken cancellationToken)
    {
        TComplex[] Work(SignalOptions? copy, IntPtr state) => Hilbert(signal.Span, copy, state);
        return AsyncCall.RunFunction(Work, options, [signal.Pin], progress, cancellationToken);
    }

    public TSample[] Resample(
        ReadOnlySpan<TSample> signal, int newLength, SignalOptions? options, IntPtr progressState = default)
    {
        using SignalPlan<TSample, TSample> plan = _planner.Resample(ChannelLength(signal, options), newLength, options);
        return RunIntoArray(plan, signal, options, progressState);
    }

    public Task<TSample[]> ResampleAsync(
        ReadOnlyMemory<TSample> signal,
        int newLength,
        SignalOptions? options,
        IProgress<double>? progress,
        CancellationToken cancellationToken)
    {
        TSample[] Work(SignalOptions? copy, IntPtr state) => Resample(signal.Span, newLength, copy, state);
        return AsyncCall.RunFunction(Work, options, [signal.Pin], progress, cancellationToken);
    }

    private static int Channels(SignalOptions? options) => options?.Channels ?? 1;

    private static int ChannelLength<TInput>(ReadOnlySpan<TInput> signal, SignalOptions? options) =>
        Require.ChannelLength(signal.Length, Channels(options), nameof(signal));

    /// <summary>Runs a plan on an input of its own type, or of 16-bit integers.</summary>
    private static TOutput[] RunIntoArray<TPlanned, TInput, TOutput>(
        SignalPlan<TPlanned, TOutput> plan, ReadOnlySpan<TInput> input, SignalOptions? options, IntPtr progressState)
        where TPlanned : unmanaged
        where TInput : unmanaged
        where TOutput : unmanaged
    {
        TOutput[] result = plan.CreateResult<TOutput>(Channels(options));
        plan.Native.Run(plan.CallFor<TInput>() with { progress = progressState }, input, result.AsSpan());
        return result;
    }
}
