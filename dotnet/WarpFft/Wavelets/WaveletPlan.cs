using WarpFft.Interop;

namespace WarpFft;

/// <summary>Makes plans for wavelet transforms.</summary>
public static class WaveletPlan
{
    /// <summary>A plan for signals of <paramref name="length"/> samples.</summary>
    /// <exception cref="ArgumentException">There are not from 1 to 2^29 samples, or they do not suit the mode or the levels.</exception>
    /// <exception cref="DeviceUnavailableException">A named GPU cannot be used.</exception>
    public static WaveletPlan<double> ForDouble(int length, Wavelet wavelet, WaveletOptions? options = null) => new(null, length, wavelet, options, isCached: false);

    /// <inheritdoc cref="ForDouble(int, Wavelet, WaveletOptions)"/>
    public static WaveletPlan<float> ForSingle(int length, Wavelet wavelet, WaveletOptions? options = null) => new(null, length, wavelet, options, isCached: false);

    /// <summary>A plan for row-major images.</summary>
    /// <inheritdoc cref="ForDouble(int, Wavelet, WaveletOptions)" path="/exception"/>
    public static WaveletPlan<double> ForDouble(int rows, int columns, Wavelet wavelet, WaveletOptions? options = null) => new(rows, columns, wavelet, options, isCached: false);

    /// <inheritdoc cref="ForDouble(int, int, Wavelet, WaveletOptions)"/>
    public static WaveletPlan<float> ForSingle(int rows, int columns, Wavelet wavelet, WaveletOptions? options = null) => new(rows, columns, wavelet, options, isCached: false);
}

/// <summary>
/// The wavelet transform of signals or images of one shape, for repeated work and for data on a device. It runs on any
/// number of channels, which lie end to end. Running it allocates no managed memory, and any number of threads may run it at
/// once. With buffers on a GPU the work is queued, on the stream if there is one.
/// </summary>
/// <typeparam name="T"><see cref="float"/> or <see cref="double"/>.</typeparam>
public sealed class WaveletPlan<T> : IDisposable
    where T : unmanaged
{
    private readonly Routine<T> _routine;

    internal unsafe WaveletPlan(int? rows, int columns, Wavelet wavelet, WaveletOptions? options, bool isCached)
    {
        Require.InRange(rows ?? 0, 0, int.MaxValue, "count of rows");
        Require.InRange(columns, 0, int.MaxValue, "length");
        options ??= new();
        IntPtr plan;
        fixed (double* filters = Require.NotNull(wavelet, nameof(wavelet)).Filters)
        {
            var request = new WaveletRequest
            {
                filters = (IntPtr)filters,
                taps = (ulong)wavelet.FilterLength,
                rows = (ulong)(rows ?? 1),
                columns = (ulong)columns,
                is_image = rows is null ? 0u : 1u,
                mode = (uint)options.Mode,
                levels = options.Levels ?? -1,
            };
            RoutineOptions settings = Routine<T>.Options(options, isCached);
            for (bool again = false; NativeMethods.warpfft_wavelet_create(request, settings, out plan).NeedsRetry(ref again);)
            {
            }
        }

        (_routine, Layout) = (new(plan, nameof(WaveletPlan)), new WaveletLayout(plan, rows is not null));
    }

    /// <summary>A channel's shape, and where its coefficients lie.</summary>
    public WaveletLayout Layout { get; }

    /// <inheritdoc cref="SignalPlan.Device"/>
    public Device Device => _routine.Describe().Device;

    /// <inheritdoc cref="SignalPlan.Reason"/>
    public string Reason => _routine.Describe().Reason;

    /// <summary>Decomposes whole channels into exactly the room for their coefficients.</summary>
    /// <exception cref="ArgumentException">A length is wrong, the two overlap, or a buffer is on another device.</exception>
    /// <exception cref="ObjectDisposedException">The plan or a buffer was disposed.</exception>
    public void Forward(ReadOnlySpan<T> input, Span<T> destination) => _routine.Run(Thresholding.Action(null, RoutineOperation.Decompose), input, destination);

    /// <inheritdoc cref="Forward(ReadOnlySpan{T}, Span{T})"/>
    public void Forward(DeviceBuffer<T> input, DeviceBuffer<T> destination, DeviceStream? stream = null) =>
        _routine.Run(Thresholding.Action(null, RoutineOperation.Decompose), input, destination, stream);

    /// <summary>Reconstructs whole channels from their coefficients.</summary>
    /// <inheritdoc cref="Forward(ReadOnlySpan{T}, Span{T})" path="/exception"/>
    public void Inverse(ReadOnlySpan<T> input, Span<T> destination) => _routine.Run(Thresholding.Action(null, RoutineOperation.Reconstruct), input, destination);

    /// <inheritdoc cref="Inverse(ReadOnlySpan{T}, Span{T})"/>
    public void Inverse(DeviceBuffer<T> input, DeviceBuffer<T> destination, DeviceStream? stream = null) =>
        _routine.Run(Thresholding.Action(null, RoutineOperation.Reconstruct), input, destination, stream);

    /// <summary>Thresholds the details among whole channels' coefficients, by soft BayesShrink unless told otherwise. It may work in place.</summary>
    /// <inheritdoc cref="Forward(ReadOnlySpan{T}, Span{T})" path="/exception"/>
    public void Threshold(ReadOnlySpan<T> input, Span<T> destination, Thresholding? thresholding = null) => Shrink(input, destination, OfDetails(thresholding));

    /// <inheritdoc cref="Threshold(ReadOnlySpan{T}, Span{T}, Thresholding)"/>
    public void Threshold(DeviceBuffer<T> input, DeviceBuffer<T> destination, Thresholding? thresholding = null, DeviceStream? stream = null) =>
        _routine.Run(Thresholding.Action(OfDetails(thresholding), RoutineOperation.Threshold), input, destination, stream);

    /// <summary>Decomposes, thresholds and reconstructs whole channels. On a GPU the coefficients never leave the GPU.</summary>
    /// <inheritdoc cref="Forward(ReadOnlySpan{T}, Span{T})" path="/exception"/>
    public void Denoise(ReadOnlySpan<T> input, Span<T> destination, Thresholding? thresholding = null) =>
        _routine.Run(Thresholding.Action(thresholding, RoutineOperation.Denoise), input, destination);

    /// <inheritdoc cref="Denoise(ReadOnlySpan{T}, Span{T}, Thresholding)"/>
    public void Denoise(DeviceBuffer<T> input, DeviceBuffer<T> destination, Thresholding? thresholding = null, DeviceStream? stream = null) =>
        _routine.Run(Thresholding.Action(thresholding, RoutineOperation.Denoise), input, destination, stream);

    /// <inheritdoc cref="SignalPlan.Dispose"/>
    public void Dispose() => _routine.Handle.Dispose();

    /// <summary>A plan for one call, whose kernels come from the cache.</summary>
    internal static WaveletPlan<T> Once(ReadOnlySpan<T> signal, Wavelet wavelet, WaveletOptions? options) =>
        new(null, OneCall.Length(signal.Length, options?.Channels ?? 1, nameof(signal)), wavelet, options, isCached: true);

    internal static WaveletPlan<T> Once(T[,] image, Wavelet wavelet, WaveletOptions? options) => new(
        OneCall.Length(Require.NotNull(image, nameof(image)).GetLength(0), options?.Channels ?? 1, "image's first dimension"), image.GetLength(1), wavelet, options, isCached: true);

    internal void Shrink(ReadOnlySpan<T> input, Span<T> destination, Thresholding? thresholding) =>
        _routine.Run(Thresholding.Action(thresholding, RoutineOperation.Threshold), input, destination);

    /// <summary>With no levels there are no details, and nothing may change.</summary>
    private Thresholding? OfDetails(Thresholding? thresholding) => Layout.Levels > 0 ? thresholding : Thresholding.None;
}
