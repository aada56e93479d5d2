using WarpFft.Interop;

namespace WarpFft;

/// <summary>A plan with one input.</summary>
/// <typeparam name="TInput">The type of the input's values.</typeparam>
/// <typeparam name="TOutput">The type of the result's.</typeparam>
public class SignalPlan<TInput, TOutput> : SignalPlan
    where TInput : unmanaged
    where TOutput : unmanaged
{
    internal SignalPlan(NativeHandle handle)
        : base(handle)
    {
    }

    /// <summary>Computes each channel's result.</summary>
    /// <param name="input">Whole channels.</param>
    /// <param name="destination">Exactly the room for their results, apart from the input.</param>
    /// <exception cref="ArgumentException">A length is wrong, the two overlap, or a buffer is on another device.</exception>
    /// <exception cref="ObjectDisposedException">The plan or a buffer was disposed.</exception>
    public void Run(ReadOnlySpan<TInput> input, Span<TOutput> destination) => RunHost(input, default, destination);

    /// <summary>Computes each channel's result where the buffers lie. On a GPU the work is queued, on the stream if there is one.</summary>
    /// <inheritdoc cref="Run(ReadOnlySpan{TInput}, Span{TOutput})" path="/exception"/>
    public void Run(DeviceBuffer<TInput> input, DeviceBuffer<TOutput> destination, DeviceStream? stream = null) =>
        RunBuffers(Require.NotNull(input, nameof(input)).Handle, null, Require.NotNull(destination, nameof(destination)).Handle, stream);
}

/// <summary>A plan whose result, for each channel, is one spectrum or a spectrum for each frame.</summary>
/// <typeparam name="TSample">The type of a sample.</typeparam>
/// <typeparam name="TValue">The type of a bin's value.</typeparam>
public sealed class SpectralPlan<TSample, TValue> : SignalPlan<TSample, TValue>
    where TSample : unmanaged
    where TValue : unmanaged
{
    internal SpectralPlan(NativeHandle handle, Framing framing)
        : base(handle) => Framing = framing;

    /// <summary>The spectra in a channel's result: its frames, or 1 for an average.</summary>
    public long FrameCount => OutputLength / OutputRowLength;

    internal Framing Framing { get; }

    /// <summary>The frequency of each bin. For complex samples the negative ones come last.</summary>
    public double[] GetFrequencies() => Framing.Frequencies();

    /// <summary>The time of the middle of each spectrum's frame. An average has that of the signal's middle.</summary>
    public double[] GetTimes()
    {
        double[] times = new double[FrameCount];
        for (int frame = 0; frame < times.Length; frame++)
        {
            times[frame] = Framing.Operation == SignalOperation.Welch ? InputLength / 2.0 / Framing.Rate : Framing.Time(frame);
        }

        return times;
    }
}

/// <summary>A plan whose result is one spectrum for each pair of channels.</summary>
/// <typeparam name="TSample">The type of a sample.</typeparam>
/// <typeparam name="TValue">The type of a bin's value.</typeparam>
public sealed class CrossSpectralPlan<TSample, TValue> : SignalPlan
    where TSample : unmanaged
    where TValue : unmanaged
{
    private readonly Framing _framing;

    internal CrossSpectralPlan(NativeHandle handle, Framing framing)
        : base(handle) => _framing = framing;

    /// <inheritdoc cref="SpectralPlan{TSample, TValue}.GetFrequencies"/>
    public double[] GetFrequencies() => _framing.Frequencies();

    /// <summary>Computes the spectrum of each channel of <paramref name="x"/> with the same one of <paramref name="y"/>.</summary>
    /// <param name="x">Whole channels.</param>
    /// <param name="y">As many.</param>
    /// <param name="destination">Exactly the room for their results, apart from the inputs.</param>
    /// <exception cref="ArgumentException">A length is wrong, the destination overlaps an input, or a buffer is on another device.</exception>
    /// <exception cref="ObjectDisposedException">The plan or a buffer was disposed.</exception>
    public void Run(ReadOnlySpan<TSample> x, ReadOnlySpan<TSample> y, Span<TValue> destination)
    {
        Require.Length(y.Length, x.Length, nameof(y));
        RunHost(x, y, destination);
    }

    /// <summary>The same where the buffers lie. On a GPU the work is queued, on the stream if there is one.</summary>
    /// <inheritdoc cref="Run(ReadOnlySpan{TSample}, ReadOnlySpan{TSample}, Span{TValue})" path="/exception"/>
    public void Run(DeviceBuffer<TSample> x, DeviceBuffer<TSample> y, DeviceBuffer<TValue> destination, DeviceStream? stream = null) =>
        RunBuffers(Require.NotNull(x, nameof(x)).Handle, Require.NotNull(y, nameof(y)).Handle, Require.NotNull(destination, nameof(destination)).Handle, stream);
}
