using System.Buffers;
using System.Numerics;
using WarpFft.Interop;

namespace WarpFft;

/// <summary>What a <see cref="PipelineBuilder"/> hands to a new pipeline.</summary>
internal sealed class PipelineParts(
    PipelineBuilder builder, NativePlan plan, PipelineConstants constants, ArrayNode[] inputs, ArrayNode[] outputs)
{
    public PipelineBuilder Builder => builder;

    public NativePlan Plan => plan;

    public PipelineConstants Constants => constants;

    public ArrayNode[] Inputs => inputs;

    public ArrayNode[] Outputs => outputs;
}

/// <summary>
/// A compiled graph from <see cref="PipelineBuilder"/>, which runs on any number of items. A run allocates no managed
/// memory, and uses the constants and parameters as they are when it is called.
/// </summary>
/// <remarks>
/// An output may be exactly the same memory as a contiguous input whose items have the same size in bytes. The inputs
/// are read as if before any output is written. Any other overlap of an output is refused.
/// </remarks>
/// <example>
/// <code>
/// using Pipeline pipeline = builder.Build(new[] { level, level.ArgMax() });
/// var arrays = new PipelineArrays().Add(samples).Add(levels).Add(peaks);
/// pipeline.Run(arrays);
/// </code>
/// </example>
public class Pipeline : IDisposable
{
    private readonly PipelineParts _parts;

    internal Pipeline(PipelineParts parts) => _parts = parts;

    /// <summary>The device of the latest run on host memory, or the one that the pipeline was prepared on.</summary>
    public Device Device => Plan.Description.Device;

    /// <summary>Why the pipeline runs on <see cref="Device"/>.</summary>
    public string Reason => Plan.Description.Reason;

    /// <summary>The kernels and transforms in order, with what each one does. The wording may change.</summary>
    public string Recipe => Plan.Description.Recipe;

    internal NativePlan Plan => _parts.Plan;

    internal PipelineConstants Constants => _parts.Constants;

    /// <summary>Replaces a parameter for later runs. Nothing is compiled.</summary>
    /// <param name="parameter">A parameter of this pipeline's builder.</param>
    /// <param name="value">The new value, which is converted to the parameter's type.</param>
    /// <exception cref="ArgumentException">
    /// The parameter is not this pipeline's, or its type cannot hold the value.
    /// </exception>
    public void Set(ScalarParameter parameter, double value) => Set(parameter, new Complex(value, 0));

    /// <inheritdoc cref="Set(ScalarParameter, double)"/>
    public void Set(ScalarParameter parameter, Complex value)
    {
        int index = Require.NotNull(parameter, nameof(parameter)).ConstantIndex;
        RequireOwn(parameter, index, nameof(parameter));
        if (!parameter.Type.CanHold(value))
        {
            throw new ArgumentException($"The parameter is {parameter.Type}, but the value is {value}.", nameof(value));
        }

        switch (parameter.Type.Native)
        {
            case NativeElement.Int:
                Constants.Set(index, (int)value.Real);
                break;

            case NativeElement.Float:
                Constants.Set(index, (float)value.Real);
                break;

            case NativeElement.Double:
                Constants.Set(index, value.Real);
                break;

            case NativeElement.ComplexF:
                Constants.Set(index, (ComplexF)value);
                break;

            default:
                Constants.Set(index, value);
                break;
        }
    }

    /// <summary>
    /// Replaces a parameter with the one element of a buffer. It is read after the work that is queued on the buffer's
    /// device, and the call waits for that.
    /// </summary>
    /// <typeparam name="T">The parameter's type.</typeparam>
    /// <param name="parameter">A parameter of this pipeline's builder.</param>
    /// <param name="value">A buffer of one element, which is copied.</param>
    /// <exception cref="ArgumentException">
    /// The parameter is not this pipeline's, or the buffer has another type or length.
    /// </exception>
    public void Set<T>(ScalarParameter parameter, DeviceBuffer<T> value)
        where T : unmanaged
    {
        int index = Require.NotNull(parameter, nameof(parameter)).ConstantIndex;
        RequireOwn(parameter, index, nameof(parameter));
        RequireFit<T>(parameter, Require.NotNull(value, nameof(value)).Length, nameof(value));
        Constants.Set(index, value.Handle);
    }

    /// <summary>Replaces the values of a constant for later runs. Nothing is compiled.</summary>
    /// <typeparam name="T">The type of the constant's elements.</typeparam>
    /// <param name="constant">A constant of this pipeline's builder.</param>
    /// <param name="values">As many elements as the constant has, in row-major order. They are copied.</param>
    /// <exception cref="ArgumentException">
    /// The constant is not this pipeline's, or the values have another type or length.
    /// </exception>
    public void Set<T>(ConstantNode constant, ReadOnlySpan<T> values)
        where T : unmanaged => Constants.Set(CheckConstant<T>(constant, values.Length, nameof(values)), values);

    /// <inheritdoc cref="Set{T}(ConstantNode, ReadOnlySpan{T})"/>
    public void Set<T>(ConstantNode constant, Span<T> values)
        where T : unmanaged => Set(constant, (ReadOnlySpan<T>)values);

    /// <inheritdoc cref="Set{T}(ConstantNode, ReadOnlySpan{T})"/>
    public void Set<T>(ConstantNode constant, T[] values)
        where T : unmanaged => Set(constant, new ReadOnlySpan<T>(Require.NotNull(values, nameof(values))));

    /// <inheritdoc cref="Set{T}(ConstantNode, ReadOnlySpan{T})"/>
    public unsafe void Set<T>(ConstantNode constant, T[,] values)
        where T : unmanaged
    {
        fixed (T* start = Require.NotNull(values, nameof(values)))
        {
            Set(constant, new ReadOnlySpan<T>(start, values.Length));
        }
    }

    /// <summary>
    /// Replaces the values of a constant with a copy of a buffer. The copy stays on the buffer's device. It follows the
    /// work that is queued there, and the call waits for it.
    /// </summary>
    /// <inheritdoc cref="Set{T}(ConstantNode, ReadOnlySpan{T})"/>
    public void Set<T>(ConstantNode constant, DeviceBuffer<T> values)
        where T : unmanaged
    {
        long length = Require.NotNull(values, nameof(values)).Length;
        Constants.Set(CheckConstant<T>(constant, length, nameof(values)), values.Handle);
    }

    /// <summary>Runs the pipeline on all the items of its inputs. On a GPU's buffers, it queues the work.</summary>
    /// <param name="arrays">The inputs and then the outputs: all in host memory, or all on one device.</param>
    /// <param name="stream">For buffers, the stream to queue the work on, or null for the default stream.</param>
    /// <exception cref="ArgumentException">
    /// An array has the wrong type or length, or overlaps another in a way that is not allowed.
    /// </exception>
    /// <exception cref="ObjectDisposedException">The pipeline or a buffer was disposed.</exception>
    public void Run(PipelineArrays arrays, DeviceStream? stream = null)
    {
        Require.NotNull(arrays, nameof(arrays)).Check(_parts.Inputs, _parts.Outputs);
        using NativeHandle.Lease constants = Constants.Handle.Borrow();
        arrays.Run(Plan, new PlanCall { constants = constants.Value }, stream);
    }

    /// <summary>Runs the pipeline on host memory, on the thread pool.</summary>
    /// <param name="arrays">The inputs and then the outputs. Do not use their memory until the task ends.</param>
    /// <param name="progress">Receives the fraction that is done, which rises and ends at 1.</param>
    /// <param name="cancellationToken">Stops the call after the chunk of work in progress.</param>
    /// <returns>A task that ends when the call no longer uses the memory.</returns>
    /// <exception cref="ArgumentException">An array is a device buffer, or has the wrong type or length.</exception>
    /// <exception cref="OperationCanceledException">The call was cancelled.</exception>
    public Task RunAsync(
        PipelineArrays arrays, IProgress<double>? progress = null, CancellationToken cancellationToken = default)
    {
        Require.NotNull(arrays, nameof(arrays)).Check(_parts.Inputs, _parts.Outputs);
        PipelineArrays copy = arrays.CopyHostArrays(out Func<MemoryHandle>[] pins);
        return RunAsync(call => copy.Run(Plan, call, stream: null), pins, progress, cancellationToken);
    }

    /// <summary>Frees the pipeline's kernels, constants and scratch, after any work that is using them.</summary>
    public void Dispose()
    {
        Plan.Dispose();
        Constants.Dispose();
        GC.SuppressFinalize(this);
    }

    /// <summary>Calls <paramref name="run"/> on the thread pool, with the constants as they are now.</summary>
    internal async Task RunAsync(
        Action<PlanCall> run,
        Func<MemoryHandle>[] pins,
        IProgress<double>? progress,
        CancellationToken cancellationToken)
    {
        using var snapshot = new PipelineConstants(count: 0, Constants);
        using NativeHandle.Lease constants = snapshot.Handle.Borrow();
        var call = new PlanCall { constants = constants.Value };
        void Work(IntPtr progressState) => run(call with { progress = progressState });
        await Plan.RunAsync(Work, pins, progress, cancellationToken).ConfigureAwait(false);
    }

    private static void RequireFit<T>(ArrayNode node, long length, string parameter)
    {
        if (node.ElementType != typeof(T) || node.Length != length)
        {
            throw new ArgumentException(
                $"The node is {node}, but was given {length} values of {typeof(T).Name}.", parameter);
        }
    }

    private int CheckConstant<T>(ConstantNode constant, long length, string parameter)
    {
        int index = Require.NotNull(constant, nameof(constant)).ConstantIndex;
        RequireOwn(constant, index, nameof(constant));
        RequireFit<T>(constant, length, parameter);
        return index;
    }

    private void RequireOwn(ArrayNode node, int constantIndex, string parameter)
    {
        _parts.Builder.RequireOwn(node, parameter);
        if (constantIndex >= Constants.Count)
        {
            throw new ArgumentException($"The {parameter} was added after this pipeline was built.", parameter);
        }
    }
}
