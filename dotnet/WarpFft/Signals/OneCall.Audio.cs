using WarpFft.Interop;

namespace WarpFft;

// The operations whose input may be 16-bit integers. TInput is short, or else TSample.
internal sealed partial class OneCall<TSample, TReal, TComplex>
{
    private readonly SignalPlanner<TSample, TReal, TComplex> _transferPlanner =
        new(NativeUsage.OneCall, ParameterNames.SizedBy("reference"));

    public MelFeatures<TSample> Mel<TInput>(
        ReadOnlySpan<TInput> signal, MelOptions options, bool isCepstrum, IntPtr progressState = default)
        where TInput : unmanaged
    {
        using MelPlan<TSample> plan = _planner.Mel(ChannelLength(signal, options), options, isCepstrum);
        TSample[] values = plan.FrameCount == 0 ? [] : RunIntoArray(plan, signal, options, progressState);
        return new MelFeatures<TSample>(plan, options.Channels, values);
    }

    public Task<MelFeatures<TSample>> MelAsync<TInput>(
        ReadOnlyMemory<TInput> signal,
        MelOptions options,
        bool isCepstrum,
        IProgress<double>? progress,
        CancellationToken cancellationToken)
        where TInput : unmanaged
    {
        MelFeatures<TSample> Work(MelOptions? copy, IntPtr state) => Mel(signal.Span, copy!, isCepstrum, state);
        return AsyncCall.RunFunction(Work, options, [signal.Pin], progress, cancellationToken);
    }

    public TSample[] ResamplePoly<TInput>(
        ReadOnlySpan<TInput> signal, int up, int down, SignalOptions? options, IntPtr progressState = default)
        where TInput : unmanaged
    {
        using SignalPlan<TSample, TSample> plan =
            _planner.ResamplePoly(ChannelLength(signal, options), up, down, options);
        return RunIntoArray(plan, signal, options, progressState);
    }

    public Task<TSample[]> ResamplePolyAsync<TInput>(
        ReadOnlyMemory<TInput> signal,
        int up,
        int down,
        SignalOptions? options,
        IProgress<double>? progress,
        CancellationToken cancellationToken)
        where TInput : unmanaged
    {
        TSample[] Work(SignalOptions? copy, IntPtr state) => ResamplePoly(signal.Span, up, down, copy, state);
        return AsyncCall.RunFunction(Work, options, [signal.Pin], progress, cancellationToken);
    }

    public TransferFunction<TReal, TComplex> TransferFunction<TInput>(
        ReadOnlySpan<TInput> reference,
        ReadOnlySpan<TInput> responses,
        SpectralOptions? options,
        IntPtr progressState = default)
        where TInput : unmanaged
    {
        using TransferFunctionPlan<TSample, TReal, TComplex> plan =
            _transferPlanner.TransferFunction(reference.Length, options);
        int channels = Channels(options);
        if (responses.Length != (long)channels * reference.Length)
        {
            throw new ArgumentException(
                $"The responses must hold {reference.Length} values, as the reference does, for each of the options' " +
                $"{channels} channels, but hold {responses.Length}.",
                nameof(responses));
        }

        TComplex[] gain = plan.CreateResult<TComplex>(channels);
        TReal[] coherence = plan.CreateResult<TReal>(channels);
        plan.RunOn(reference, responses, gain, coherence, progressState);
        return new(
            new Spectrum<TComplex>(plan.Framing.FrequencyAxis(), gain, SpectralQuantity.Amplitude),
            new Spectrum<TReal>(plan.Framing.FrequencyAxis(), coherence, SpectralQuantity.Power));
    }

    public Task<TransferFunction<TReal, TComplex>> TransferFunctionAsync<TInput>(
        ReadOnlyMemory<TInput> reference,
        ReadOnlyMemory<TInput> responses,
        SpectralOptions? options,
        IProgress<double>? progress,
        CancellationToken cancellationToken)
        where TInput : unmanaged
    {
        TransferFunction<TReal, TComplex> Work(SpectralOptions? copy, IntPtr state) =>
            TransferFunction(reference.Span, responses.Span, copy, state);
        return AsyncCall.RunFunction(Work, options, [reference.Pin, responses.Pin], progress, cancellationToken);
    }

    public Spectrum<TComplex> ZoomFft<TInput>(
        ReadOnlySpan<TInput> signal,
        double low,
        double high,
        double sampleRate,
        int bins,
        SignalOptions? options,
        IntPtr progressState = default)
        where TInput : unmanaged
    {
        using SignalPlan<TSample, TComplex> plan =
            _planner.ZoomFft(ChannelLength(signal, options), low, high, sampleRate, bins, options);
        TComplex[] values = RunIntoArray(plan, signal, options, progressState);
        double[] Frequencies() => [.. Enumerable.Range(0, bins).Select(bin => low + ((high - low) * bin / bins))];
        return new Spectrum<TComplex>(new Axis(bins, Frequencies), values, SpectralQuantity.Amplitude);
    }

    public Task<Spectrum<TComplex>> ZoomFftAsync<TInput>(
        ReadOnlyMemory<TInput> signal,
        double low,
        double high,
        double sampleRate,
        int bins,
        SignalOptions? options,
        IProgress<double>? progress,
        CancellationToken cancellationToken)
        where TInput : unmanaged
    {
        Spectrum<TComplex> Work(SignalOptions? copy, IntPtr state) =>
            ZoomFft(signal.Span, low, high, sampleRate, bins, copy, state);
        return AsyncCall.RunFunction(Work, options, [signal.Pin], progress, cancellationToken);
    }
}
