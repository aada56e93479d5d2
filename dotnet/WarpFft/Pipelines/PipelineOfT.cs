using WarpFft.Interop;

namespace WarpFft;

/// <summary>A pipeline with one input and one output.</summary>
/// <typeparam name="TInput">The type of the input's elements.</typeparam>
/// <typeparam name="TOutput">The type of the output's elements.</typeparam>
/// <example>
/// <code>
/// using Pipeline&lt;ushort, byte&gt; pipeline = builder.Build&lt;ushort, byte&gt;(level.Cast&lt;byte&gt;());
/// pipeline.Run(lines, pixels);
/// </code>
/// </example>
public sealed class Pipeline<TInput, TOutput> : Pipeline
    where TInput : unmanaged
    where TOutput : unmanaged
{
    internal Pipeline(PipelineParts parts)
        : base(parts)
    {
    }

    /// <summary>Runs the pipeline on all the items of the input.</summary>
    /// <param name="input">One or more whole items.</param>
    /// <param name="destination">Receives the result of each item, or the one result of <c>SumItems</c>.</param>
    /// <exception cref="ArgumentException">
    /// The input is not whole items, the destination has the wrong length, or they partly overlap.
    /// </exception>
    /// <exception cref="ObjectDisposedException">The pipeline was disposed.</exception>
    public void Run(ReadOnlySpan<TInput> input, Span<TOutput> destination)
    {
        using NativeHandle.Lease constants = Constants.Handle.Borrow();
        Plan.Run(new PlanCall { constants = constants.Value }, input, destination);
    }

    /// <summary>Runs the pipeline where the buffers are. On a GPU, it queues the work and returns at once.</summary>
    /// <param name="input">One or more whole items.</param>
    /// <param name="destination">Receives the result of each item, or the one result of <c>SumItems</c>.</param>
    /// <param name="stream">The stream to queue the work on, or null for the default stream.</param>
    /// <exception cref="ArgumentException">
    /// A length is wrong, the buffers partly overlap, or they are not on the pipeline's device.
    /// </exception>
    /// <exception cref="ObjectDisposedException">The pipeline or a buffer was disposed.</exception>
    public void Run(DeviceBuffer<TInput> input, DeviceBuffer<TOutput> destination, DeviceStream? stream = null)
    {
        using NativeHandle.Lease constants = Constants.Handle.Borrow();
        Plan.Run(
            new PlanCall { constants = constants.Value },
            stream,
            Require.Buffer(input, nameof(input)),
            Require.Buffer(destination, nameof(destination)));
    }

    /// <summary>Runs the pipeline on all the items of the input, on the thread pool.</summary>
    /// <param name="input">One or more whole items. Do not change them until the task ends.</param>
    /// <param name="destination">Receives the result of each item, or the one result of <c>SumItems</c>.</param>
    /// <param name="progress">Receives the fraction that is done, which rises and ends at 1.</param>
    /// <param name="cancellationToken">Stops the call after the chunk of work in progress.</param>
    /// <returns>A task that ends when the call no longer uses the memory.</returns>
    /// <exception cref="ArgumentException">A length is wrong, or the arrays partly overlap.</exception>
    /// <exception cref="OperationCanceledException">The call was cancelled.</exception>
    public Task RunAsync(
        ReadOnlyMemory<TInput> input,
        Memory<TOutput> destination,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default)
    {
        void Work(PlanCall call) => Plan.Run(call, input.Span, destination.Span);
        return RunAsync(Work, [input.Pin, destination.Pin], progress, cancellationToken);
    }
}

/// <summary>A pipeline with two inputs and one output.</summary>
/// <typeparam name="TFirst">The type of the first input's elements.</typeparam>
/// <typeparam name="TSecond">The type of the second input's elements.</typeparam>
/// <typeparam name="TOutput">The type of the output's elements.</typeparam>
/// <example>
/// <code>
/// using Pipeline&lt;byte, byte, int&gt; register = builder.Build&lt;byte, byte, int&gt;(peak);
/// register.Run(references, moved, peaks);
/// </code>
/// </example>
public sealed class Pipeline<TFirst, TSecond, TOutput> : Pipeline
    where TFirst : unmanaged
    where TSecond : unmanaged
    where TOutput : unmanaged
{
    internal Pipeline(PipelineParts parts)
        : base(parts)
    {
    }

    /// <summary>Runs the pipeline on all the items of the inputs.</summary>
    /// <param name="first">One or more whole items.</param>
    /// <param name="second">As many items as the first input has.</param>
    /// <param name="destination">Receives the result of each item, or the one result of <c>SumItems</c>.</param>
    /// <exception cref="ArgumentException">A length is wrong, or the destination partly overlaps an input.</exception>
    /// <exception cref="ObjectDisposedException">The pipeline was disposed.</exception>
    public void Run(ReadOnlySpan<TFirst> first, ReadOnlySpan<TSecond> second, Span<TOutput> destination)
    {
        using NativeHandle.Lease constants = Constants.Handle.Borrow();
        Run(new PlanCall { constants = constants.Value }, first, second, destination);
    }

    /// <summary>Runs the pipeline where the buffers are. On a GPU, it queues the work and returns at once.</summary>
    /// <param name="first">One or more whole items.</param>
    /// <param name="second">As many items as the first input has.</param>
    /// <param name="destination">Receives the result of each item, or the one result of <c>SumItems</c>.</param>
    /// <param name="stream">The stream to queue the work on, or null for the default stream.</param>
    /// <exception cref="ArgumentException">
    /// A length is wrong, the buffers partly overlap, or they are not on the pipeline's device.
    /// </exception>
    /// <exception cref="ObjectDisposedException">The pipeline or a buffer was disposed.</exception>
    public void Run(
        DeviceBuffer<TFirst> first,
        DeviceBuffer<TSecond> second,
        DeviceBuffer<TOutput> destination,
        DeviceStream? stream = null)
    {
        using NativeHandle.Lease constants = Constants.Handle.Borrow();
        Plan.Run(
            new PlanCall { constants = constants.Value },
            stream,
            Require.Buffer(first, nameof(first)),
            Require.Buffer(second, nameof(second)),
            Require.Buffer(destination, nameof(destination)));
    }

    /// <summary>Runs the pipeline on all the items of the inputs, on the thread pool.</summary>
    /// <param name="first">One or more whole items. Do not change them until the task ends.</param>
    /// <param name="second">As many items as the first input has.</param>
    /// <param name="destination">Receives the result of each item, or the one result of <c>SumItems</c>.</param>
    /// <param name="progress">Receives the fraction that is done, which rises and ends at 1.</param>
    /// <param name="cancellationToken">Stops the call after the chunk of work in progress.</param>
    /// <returns>A task that ends when the call no longer uses the memory.</returns>
    /// <exception cref="ArgumentException">A length is wrong, or the destination partly overlaps an input.</exception>
    /// <exception cref="OperationCanceledException">The call was cancelled.</exception>
    public Task RunAsync(
        ReadOnlyMemory<TFirst> first,
        ReadOnlyMemory<TSecond> second,
        Memory<TOutput> destination,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default)
    {
        void Work(PlanCall call) => Run(call, first.Span, second.Span, destination.Span);
        return RunAsync(Work, [first.Pin, second.Pin, destination.Pin], progress, cancellationToken);
    }

    private unsafe void Run(
        PlanCall call, ReadOnlySpan<TFirst> first, ReadOnlySpan<TSecond> second, Span<TOutput> destination)
    {
        fixed (void* firstStart = &first.Start(), secondStart = &second.Start(), destinationStart = destination)
        {
            HostArray* arrays = stackalloc HostArray[3];
            arrays[0] = Spans.AsNative(firstStart, first.Length);
            arrays[1] = Spans.AsNative(secondStart, second.Length);
            arrays[2] = Spans.AsNative(destinationStart, destination.Length);
            Plan.Run(ref call, arrays, arrayCount: 3);
        }
    }
}
