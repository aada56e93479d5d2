using System.Numerics;
using WarpFft.Interop;

namespace WarpFft;

/// <summary>
/// An operation on signals of one length, for repeated work and for data on a device. A call takes any number of
/// channels. The plan keeps its kernels, and its window or its filter's spectrum. A synchronous call
/// allocates no managed memory, and any number of threads may use a plan at once.
/// </summary>
/// <example>
/// <code>
/// using SpectralPlan&lt;float, float&gt; plan = SignalPlan.ForSingle.Welch(samples.Length);
/// var power = new float[plan.OutputLength];
/// plan.Run(samples, power);
/// </code>
/// </example>
public abstract class SignalPlan : IDisposable
{
    /// <summary>Wraps a native plan, each of whose calls starts from <paramref name="call"/>.</summary>
    private protected SignalPlan(NativePlan plan, PlanCall call)
    {
        Native = plan;
        Call = call;
    }

    /// <summary>Creates plans for real doubles.</summary>
    public static SignalPlanner<double, double, Complex> ForDouble { get; } = new(NativeUsage.Repeated);

    /// <summary>Creates plans for real floats.</summary>
    public static SignalPlanner<float, float, ComplexF> ForSingle { get; } = new(NativeUsage.Repeated);

    /// <summary>Creates plans for double-precision complex samples.</summary>
    public static SignalPlanner<Complex, double, Complex> ForComplex { get; } = new(NativeUsage.Repeated);

    /// <summary>Creates plans for single-precision complex samples.</summary>
    public static SignalPlanner<ComplexF, float, ComplexF> ForComplexF { get; } = new(NativeUsage.Repeated);

    /// <summary>The number of values in one channel's input.</summary>
    public long InputLength => Native.InputLength;

    /// <summary>The number of values in one channel's result.</summary>
    public long OutputLength => Native.OutputLength;

    /// <summary>
    /// The number of values in one row of a channel's result: a frame's bins, an image's columns, or else the whole
    /// result.
    /// </summary>
    public long OutputRowLength =>
        Native.Dimensions.Length == 0 ? OutputLength : Native.Dimensions[Native.Dimensions.Length - 1];

    /// <summary>
    /// Where the plan runs: the CPU, a GPU, or the first of several devices. Under <see cref="Device.Auto"/>, it is
    /// where the latest call on host memory ran or, before any call, where one channel would run.
    /// </summary>
    public Device Device => Native.Description.Device;

    /// <summary>Why the plan runs on its device. The text is for people to read.</summary>
    public string Reason => Native.Description.Reason;

    /// <summary>How the operation is computed on the plan's device. The text is for people to read.</summary>
    public string Recipe => Native.Description.Recipe;

    internal NativePlan Native { get; }

    internal PlanCall Call { get; }

    /// <summary>The number of values from one row of an input to the next, if a channel has several rows.</summary>
    internal long? InputRowLength { get; set; }

    /// <summary>Frees the plan. Work that has been queued still runs.</summary>
    public void Dispose()
    {
        Native.Dispose();
        GC.SuppressFinalize(this);
    }

    /// <summary>Returns the call for an input of the plan's own samples, or of 16-bit integers.</summary>
    internal PlanCall CallFor<TInput>() =>
        typeof(TInput) == typeof(short) ? Call with { is_int16 = NativeSwitch.On } : Call;

    /// <summary>Allocates an array for the results of that many channels.</summary>
    internal T[] CreateResult<T>(int channels) =>
        new T[Require.ResultLength(OutputLength, channels, Native.SizeParameter)];
}

/// <summary>A signal plan with one input.</summary>
/// <typeparam name="TInput">The type of the input's values.</typeparam>
/// <typeparam name="TOutput">The type of the result's values.</typeparam>
public class SignalPlan<TInput, TOutput> : SignalPlan
    where TInput : unmanaged
    where TOutput : unmanaged
{
    internal SignalPlan(NativePlan plan, PlanCall call)
        : base(plan, call)
    {
    }

    /// <summary>Computes each channel's result.</summary>
    /// <param name="input">One or more whole channels.</param>
    /// <param name="destination">Receives the results, and must have exactly their length.</param>
    /// <exception cref="ArgumentException">A length is wrong, or the input and the destination overlap.</exception>
    /// <exception cref="ObjectDisposedException">The plan was disposed.</exception>
    public void Run(ReadOnlySpan<TInput> input, Span<TOutput> destination) => Native.Run(Call, input, destination);

    /// <summary>Computes each channel's result, where the channels or their images are stacked vertically.</summary>
    /// <inheritdoc cref="Run(ReadOnlySpan{TInput}, Span{TOutput})"/>
    public unsafe void Run(TInput[,] input, TOutput[,] destination)
    {
        if (Call.channel_order == NativeChannelOrder.Planar)
        {
            Require.Columns(input, InputRowLength ?? InputLength, nameof(input));
            Require.Columns(destination, OutputRowLength, nameof(destination));
        }

        fixed (TInput* samples = Require.NotNull(input, nameof(input)))
        fixed (TOutput* results = Require.NotNull(destination, nameof(destination)))
        {
            Run(new ReadOnlySpan<TInput>(samples, input.Length), new Span<TOutput>(results, destination.Length));
        }
    }

    /// <summary>Computes each channel's result on the buffers' device. On a GPU the work is queued.</summary>
    /// <param name="input">One or more whole channels.</param>
    /// <param name="destination">Receives the results, and must have exactly their length.</param>
    /// <param name="stream">The stream to queue the work on, or null for the default stream.</param>
    /// <exception cref="ArgumentException">
    /// A length is wrong, the buffers overlap, a buffer is null, or the devices differ.
    /// </exception>
    /// <exception cref="ObjectDisposedException">The plan, a buffer or the stream was disposed.</exception>
    public void Run(DeviceBuffer<TInput> input, DeviceBuffer<TOutput> destination, DeviceStream? stream = null) =>
        Native.Run(
            Call, stream, Require.Buffer(input, nameof(input)), Require.Buffer(destination, nameof(destination)));

    /// <summary>Computes each channel's result on the thread pool.</summary>
    /// <param name="input">One or more whole channels. Do not change them until the task ends.</param>
    /// <param name="destination">
    /// Receives the results, and must have exactly their length. A cancelled call may have written a part of it.
    /// </param>
    /// <param name="progress">Receives the fraction that is done, which rises and ends at 1.</param>
    /// <param name="cancellationToken">Stops the call after the chunk of work in progress.</param>
    /// <returns>A task that ends when the call no longer uses either memory.</returns>
    /// <exception cref="ArgumentException">A length is wrong, or the input and the destination overlap.</exception>
    /// <exception cref="ObjectDisposedException">The plan was disposed before the call.</exception>
    /// <exception cref="OperationCanceledException">The call was cancelled.</exception>
    public Task RunAsync(
        ReadOnlyMemory<TInput> input,
        Memory<TOutput> destination,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        Native.RunAsync(Call, input, destination, progress, cancellationToken);
}
