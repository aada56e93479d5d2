using WarpFft.Interop;

namespace WarpFft;

/// <summary>The values are the native library's, but for the last, which is a power spectrogram of one frame.</summary>
internal enum SignalOperation : uint
{
    Stft = 0,
    InverseStft = 1,
    ComplexSpectrogram = 2,
    MagnitudeSpectrogram = 3,
    PowerSpectrogram = 4,
    DecibelSpectrogram = 5,
    Amplitude = 6,
    Welch = 7,
    Cross = 8,
    Coherence = 9,
    Convolution = 10,
    Correlation = 11,
    Analytic = 12,
    Resampling = 13,
    Periodogram = 100,
}

/// <summary>Puts operations on samples of one type to the native library.</summary>
internal readonly unsafe struct SignalJob(Type sample, SignalOptions? options, bool isCached)
{
    public const int MaxSegment = 1 << 28;

    private static readonly SignalOptions s_defaults = new();

    public bool IsReal => sample == typeof(float) || sample == typeof(double);

    public NativeHandle Spectral(Framing framing, long length)
    {
        SignalRequest request = Request(framing.Operation, length);
        (request.overlap, request.transform_length) = ((ulong)framing.Overlap, (ulong)framing.TransformLength);
        (request.rate, request.scaling, request.is_detrended) = (framing.Rate, (uint)framing.Scaling, framing.IsDetrended ? 1u : 0u);
        fixed (double* own = framing.Window.OwnWeights)
        {
            request.window = framing.Window.ToRequest(framing.Segment, own);
            return Create(request);
        }
    }

    public NativeHandle Filter<T>(SignalOperation operation, (long Rows, long Columns) signal, ReadOnlySpan<T> filter, int filterRows, ConvolutionMode? mode)
        where T : unmanaged
    {
        Require.InRange(signal.Rows, 0, long.MaxValue, "count of rows");
        SignalRequest request = Request(operation, signal.Columns);
        (request.rows, request.mode) = ((ulong)signal.Rows, (uint)(mode ?? ConvolutionMode.Full));
        (request.filter_rows, request.filter_length) = ((ulong)filterRows, (ulong)(filter.Length / Math.Max(1, filterRows)));
        fixed (T* taps = &filter.Start())
        {
            request.filter = (IntPtr)taps;
            return Create(request);
        }
    }

    public NativeHandle Whole(SignalOperation operation, long length, long newLength)
    {
        Require.InRange(newLength, 0, long.MaxValue, nameof(newLength));
        SignalRequest request = Request(operation, length);
        request.transform_length = (ulong)newLength;
        return Create(request);
    }

    private static NativeHandle Create(SignalRequest request)
    {
        IntPtr plan;
        for (bool again = false; NativeMethods.warpfft_signal_create(request, out plan).NeedsRetry(ref again);)
        {
        }

        return new NativeHandle(plan, NativeMethods.warpfft_signal_free, nameof(SignalPlan));
    }

    private SignalRequest Request(SignalOperation operation, long length)
    {
        Require.InRange(length, 0, long.MaxValue, nameof(length));
        NativeLoader.Ensure();
        SignalOptions choices = options ?? s_defaults;
        return new SignalRequest
        {
            operation = (uint)(operation == SignalOperation.Periodogram ? SignalOperation.PowerSpectrogram : operation),
            rows = 1,
            length = (ulong)length,
            precision = sample == typeof(float) || sample == typeof(ComplexF) ? 0u : 1u,
            domain = IsReal ? 1u : 0u,
            device = choices.Device.Id,
            threads = (uint)(choices.MaxThreads ?? 0),
            expected_calls = (uint)(choices.ExpectedCalls ?? 0),
            memory_budget = (ulong)(choices.MemoryBudget ?? 0),
            is_cached = isCached ? 1u : 0u,
        };
    }
}
