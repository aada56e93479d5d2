using System.Numerics;
using WarpFft.Interop;

namespace WarpFft;

/// <summary>
/// An operation on signals of one length, for repeated work and for data on a device: <c>SignalPlan.ForSingle.Welch(length)</c>.
/// It runs on any number of channels, which lie end to end. It keeps its kernels, and its window or its filter's spectrum.
/// Running it allocates no managed memory, and any number of threads may run it at once.
/// </summary>
public abstract class SignalPlan : IDisposable
{
    private readonly NativeHandle _handle;

    private protected SignalPlan(NativeHandle handle)
    {
        _handle = handle;
        using NativeHandle.Lease plan = handle.Borrow();
        NativeMethods.warpfft_signal_sizes(plan.Value, out ulong input, out ulong output, out ulong row).Check();
        (InputLength, OutputLength, OutputRowLength) = ((long)input, (long)output, (long)row);
    }

    /// <summary>Makes plans for real doubles.</summary>
    public static SignalPlanner<double, double, Complex> ForDouble { get; } = new(isCached: false);

    /// <summary>Makes plans for real floats.</summary>
    public static SignalPlanner<float, float, ComplexF> ForSingle { get; } = new(isCached: false);

    /// <summary>Makes plans for double-precision complex samples.</summary>
    public static SignalPlanner<Complex, double, Complex> ForComplex { get; } = new(isCached: false);

    /// <summary>Makes plans for single-precision complex samples.</summary>
    public static SignalPlanner<ComplexF, float, ComplexF> ForComplexF { get; } = new(isCached: false);

    /// <summary>The values in a channel's input.</summary>
    public long InputLength { get; }

    /// <summary>The values in a channel's result.</summary>
    public long OutputLength { get; }

    /// <summary>The values in a row of that result: a frame's bins, an image's columns, or else all of it.</summary>
    public long OutputRowLength { get; }

    /// <summary>Where its latest call on host memory ran or, before any, where one channel would.</summary>
    /// <exception cref="ObjectDisposedException">The plan was disposed.</exception>
    public Device Device => Describe().Device;

    /// <summary>Why there, for people to read.</summary>
    /// <exception cref="ObjectDisposedException">The plan was disposed.</exception>
    public string Reason => Describe().Reason;

    /// <summary>How its transforms are computed there, for people to read.</summary>
    /// <exception cref="ObjectDisposedException">The plan was disposed.</exception>
    public string Recipe => Describe().Recipe;

    /// <summary>Frees the plan, after its queued work.</summary>
    public void Dispose()
    {
        _handle.Dispose();
        GC.SuppressFinalize(this);
    }

    /// <summary>The second input is empty for an operation with one. A length of 0 is the plan's.</summary>
    internal unsafe void RunHost<TIn, TOut>(ReadOnlySpan<TIn> input, ReadOnlySpan<TIn> second, Span<TOut> destination, int channelLength = 0)
        where TIn : unmanaged
        where TOut : unmanaged
    {
        using NativeHandle.Lease plan = _handle.Borrow();
        fixed (void* x = &input.Start(), y = &second.Start(), to = destination)
        {
            for (bool again = false;
                NativeMethods.warpfft_signal_run_host(plan.Value, (IntPtr)x, (IntPtr)y, (ulong)input.Length, (IntPtr)to, (ulong)destination.Length, (ulong)channelLength)
                    .NeedsRetry(ref again);)
            {
            }
        }
    }

    /// <summary>An array for the results of that many channels.</summary>
    internal T[] NewResult<T>(int channels) => (double)OutputLength * channels <= int.MaxValue
        ? new T[OutputLength * channels]
        : throw new ArgumentException($"The result has {(double)OutputLength * channels} values, more than an array holds. Use a stream, or a plan and device buffers.");

    private protected void RunBuffers(NativeHandle input, NativeHandle? second, NativeHandle destination, DeviceStream? stream)
    {
        using NativeHandle.Lease plan = _handle.Borrow(), x = input.Borrow(), y = (second ?? input).Borrow(), to = destination.Borrow(), queue = DeviceStream.Borrow(stream);
        for (bool again = false;
            NativeMethods.warpfft_signal_run_buffers(plan.Value, x.Value, second is null ? IntPtr.Zero : y.Value, to.Value, queue.Value).NeedsRetry(ref again);)
        {
        }
    }

    private (Device Device, string Reason, string Recipe) Describe()
    {
        using NativeHandle.Lease plan = _handle.Borrow();
        NativeMethods.warpfft_signal_describe(plan.Value, out int device, out Text reason, out Text recipe).Check();
        return (Device.FromId(device), reason.Take(), recipe.Take());
    }
}
