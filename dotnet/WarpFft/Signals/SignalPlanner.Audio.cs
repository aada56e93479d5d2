using WarpFft.Interop;

namespace WarpFft;

// The plans that have a native operation of their own: mel features, polyphase resampling and the zoom FFT.
public sealed partial class SignalPlanner<TSample, TReal, TComplex>
{
    /// <summary>Creates a plan for the mel spectrogram of real samples.</summary>
    /// <param name="length">The number of samples in a channel.</param>
    /// <param name="options">The conventions and the device.</param>
    /// <returns>The plan, which the caller disposes.</returns>
    /// <exception cref="ArgumentException">
    /// The length is out of range or has no frame, the options are null or out of range, or the samples are complex.
    /// </exception>
    /// <exception cref="DeviceUnavailableException">The options name a GPU that cannot be used.</exception>
    /// <exception cref="DeviceOutOfMemoryException">The device has too little free memory.</exception>
    public MelPlan<TSample> MelSpectrogram(long length, MelOptions options) => Mel(length, options, isCepstrum: false);

    /// <summary>Creates a plan for the MFCCs of real samples.</summary>
    /// <inheritdoc cref="MelSpectrogram"/>
    public MelPlan<TSample> Mfcc(long length, MelOptions options) => Mel(length, options, isCepstrum: true);

    /// <summary>Creates a plan for polyphase resampling.</summary>
    /// <param name="length">The number of samples in a channel of the input.</param>
    /// <param name="up">The new rate, or the numerator of the ratio.</param>
    /// <param name="down">The old rate, or the denominator of the ratio.</param>
    /// <param name="options">The layout and the device, or null for the defaults.</param>
    /// <returns>The plan, which the caller disposes.</returns>
    /// <exception cref="ArgumentException">
    /// The length is out of range, a factor is below 1, or in lowest terms a factor is above 400,000.
    /// </exception>
    /// <exception cref="DeviceUnavailableException">The options name a GPU that cannot be used.</exception>
    /// <exception cref="DeviceOutOfMemoryException">The device has too little free memory.</exception>
    public unsafe SignalPlan<TSample, TSample> ResamplePoly(
        long length, int up, int down, SignalOptions? options = null)
    {
        Require.InRange(up, 1, int.MaxValue, nameof(up), "new rate or factor up");
        Require.InRange(down, 1, int.MaxValue, nameof(down), "old rate or factor down");
        int* deviceIds = stackalloc int[NativeMethods.WARPFFT_MAX_DEVICES];
        var request = new ResamplingRequest
        {
            options = ToNative(options, deviceIds),
            length = CheckLength(length, _names),
            up = (ulong)up,
            down = (ulong)down,
            precision = ElementType.Precision<TSample>(),
            domain = ElementType.Domain<TSample>(),
        };
        PlanCall call = CreateCall(options, length);
        return new(Create(NativeMethods.warpfft_resampling_create, request, request.options, _names, call), call);
    }

    /// <summary>Creates a plan for the zoom FFT. Bin k has the frequency low + k (high - low) / bins.</summary>
    /// <param name="length">The number of samples in a channel, up to 2^26.</param>
    /// <param name="low">The frequency of the first bin.</param>
    /// <param name="high">The frequency that would follow the last bin.</param>
    /// <param name="sampleRate">The number of samples in the frequencies' unit of time.</param>
    /// <param name="bins">The number of bins, up to 2^26.</param>
    /// <param name="options">The layout and the device, or null for the defaults.</param>
    /// <returns>The plan, which the caller disposes.</returns>
    /// <exception cref="ArgumentException">
    /// A size or the rate is out of range, the band is empty, or a frequency's magnitude is above the rate.
    /// </exception>
    /// <exception cref="DeviceUnavailableException">The options name a GPU that cannot be used.</exception>
    /// <exception cref="DeviceOutOfMemoryException">The device has too little free memory.</exception>
    public unsafe SignalPlan<TSample, TComplex> ZoomFft(
        long length, double low, double high, double sampleRate, int bins, SignalOptions? options = null)
    {
        Require.InRange(bins, 1, int.MaxValue, nameof(bins), "number of bins");
        int* deviceIds = stackalloc int[NativeMethods.WARPFFT_MAX_DEVICES];
        var request = new ZoomRequest
        {
            options = ToNative(options, deviceIds),
            length = CheckLength(length, _names),
            bins = (ulong)bins,
            low = low,
            high = high,
            sample_rate = sampleRate,
            precision = ElementType.Precision<TSample>(),
            domain = ElementType.Domain<TSample>(),
        };
        PlanCall call = CreateCall(options);
        return new(Create(NativeMethods.warpfft_zoom_create, request, request.options, _names, call), call);
    }

    internal unsafe MelPlan<TSample> Mel(long length, MelOptions options, bool isCepstrum)
    {
        Require.NotNull(options, nameof(options));
        if (!IsReal)
        {
            throw new ArgumentException("Mel features are those of real samples, but these are complex.");
        }

        int* deviceIds = stackalloc int[NativeMethods.WARPFFT_MAX_DEVICES];
        fixed (double* weights = options.Window.CustomWeights)
        {
            MelRequest request = options.ToRequest(isCepstrum, weights, nameof(options));
            request.options = ToNative(options, deviceIds);
            request.length = CheckLength(length, _names);
            request.precision = ElementType.Precision<TSample>();
            PlanCall call = CreateCall(options, length);
            return new(
                Create(NativeMethods.warpfft_mel_create, request, request.options, _names, call), call, options.Layout);
        }
    }
}
