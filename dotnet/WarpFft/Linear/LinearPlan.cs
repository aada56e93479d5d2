using WarpFft.Interop;

namespace WarpFft;

/// <summary>Creates plans for linear systems.</summary>
/// <example>
/// <code>
/// using LinearPlan&lt;float&gt; plan = LinearPlan.ForSingle(order: 8);
/// var solutions = new float[count * 8];
/// var statuses = new SolveStatus[count];
/// plan.Solve(matrices, sides, solutions, statuses);
/// </code>
/// </example>
public static class LinearPlan
{
    /// <summary>Creates a plan for systems of one size.</summary>
    /// <param name="order">The number of unknowns in a system.</param>
    /// <param name="sideCount">The number of right-hand sides of a system.</param>
    /// <param name="options">The device, or null for the defaults.</param>
    /// <returns>The plan, which the caller disposes.</returns>
    /// <exception cref="ArgumentException">A count is below 1, or a system has more than 2^29 values.</exception>
    /// <exception cref="DeviceUnavailableException">The options name a GPU that cannot be used.</exception>
    /// <exception cref="DeviceOutOfMemoryException">The device has too little free memory.</exception>
    /// <exception cref="UnsupportedTransformException">
    /// The options name a GPU, and there are more than 16,384 unknowns.
    /// </exception>
    public static LinearPlan<double> ForDouble(int order, int sideCount = 1, LinearOptions? options = null) =>
        new(order, sideCount, options, NativeUsage.Repeated, nameof(order));

    /// <inheritdoc cref="ForDouble"/>
    public static LinearPlan<float> ForSingle(int order, int sideCount = 1, LinearOptions? options = null) =>
        new(order, sideCount, options, NativeUsage.Repeated, nameof(order));
}

/// <summary>
/// Solves A X = B for systems of one size, for repeated work and for data on a device. A call takes any number of
/// contiguous, row-major systems, and one that fails does not affect the others. A synchronous call allocates no
/// managed memory, and any number of threads may use a plan at once.
/// </summary>
/// <typeparam name="T"><see cref="float"/> or <see cref="double"/>.</typeparam>
public sealed class LinearPlan<T> : IDisposable
    where T : unmanaged
{
    private readonly NativePlan _plan;

    internal unsafe LinearPlan(
        int order, int sideCount, LinearOptions? options, NativeUsage usage, string orderParameter)
    {
        Require.InRange(order, 1, int.MaxValue, nameof(order));
        Require.InRange(sideCount, 1, int.MaxValue, nameof(sideCount));
        int* deviceIds = stackalloc int[NativeMethods.WARPFFT_MAX_DEVICES];
        var request = new SolveRequest
        {
            options = ExecutionOptions.ToNative(options, usage, deviceIds),
            order = (ulong)order,
            right_hand_sides = (ulong)sideCount,
            precision = ElementType.Precision<T>(),
        };
        var names = new ParameterNames(orderParameter, input: "matrices");
        _plan =
            NativePlan.Create(NativeMethods.warpfft_solve_create, request, request.options, nameof(LinearPlan), names);
        Order = order;
        SideCount = sideCount;
    }

    /// <summary>The number of unknowns in a system, which is the number of rows and of columns of A.</summary>
    public int Order { get; }

    /// <summary>The number of right-hand sides, which is the number of columns of B and of X.</summary>
    public int SideCount { get; }

    /// <summary>
    /// Where the plan runs: the CPU, a GPU, or the first of several devices. Under <see cref="Device.Auto"/>, it is
    /// where the latest call on host memory ran or, before any call, where one system would run.
    /// </summary>
    public Device Device => _plan.Description.Device;

    /// <inheritdoc cref="SignalPlan.Reason"/>
    public string Reason => _plan.Description.Reason;

    /// <inheritdoc cref="SignalPlan.Recipe"/>
    public string Recipe => _plan.Description.Recipe;

    /// <summary>Solves each system.</summary>
    /// <param name="matrices">The matrix A of each system.</param>
    /// <param name="sides">The right-hand sides B of each system.</param>
    /// <param name="destination">Receives the solution X of each system.</param>
    /// <param name="statuses">Receives the status of each system.</param>
    /// <exception cref="ArgumentException">A length is wrong, or an output overlaps another array.</exception>
    /// <exception cref="ObjectDisposedException">The plan was disposed.</exception>
    public void Solve(
        ReadOnlySpan<T> matrices, ReadOnlySpan<T> sides, Span<T> destination, Span<SolveStatus> statuses) =>
        Run(NativeAction.Solve, matrices, sides, destination, statuses, reciprocalConditions: default);

    /// <summary>Solves each system, and estimates its condition.</summary>
    /// <param name="matrices">The matrix A of each system.</param>
    /// <param name="sides">The right-hand sides B of each system.</param>
    /// <param name="destination">Receives the solution X of each system.</param>
    /// <param name="statuses">Receives the status of each system.</param>
    /// <param name="reciprocalConditions">
    /// Receives each system's estimate, as in <see cref="Solutions{T}.ReciprocalConditions"/>.
    /// </param>
    /// <exception cref="ArgumentException">A length is wrong, or an output overlaps another array.</exception>
    /// <exception cref="ObjectDisposedException">The plan was disposed.</exception>
    public void Solve(
        ReadOnlySpan<T> matrices,
        ReadOnlySpan<T> sides,
        Span<T> destination,
        Span<SolveStatus> statuses,
        Span<T> reciprocalConditions)
    {
        Require.Length(reciprocalConditions.Length, statuses.Length, nameof(reciprocalConditions));
        Run(NativeAction.Solve, matrices, sides, destination, statuses, reciprocalConditions);
    }

    /// <summary>Solves each system on the buffers' device. On a GPU the work is queued.</summary>
    /// <inheritdoc cref="Solve(DeviceBuffer{T}, DeviceBuffer{T}, DeviceBuffer{T}, DeviceBuffer{SolveStatus},
    ///     DeviceBuffer{T}, DeviceStream)"/>
    public void Solve(
        DeviceBuffer<T> matrices,
        DeviceBuffer<T> sides,
        DeviceBuffer<T> destination,
        DeviceBuffer<SolveStatus> statuses,
        DeviceStream? stream = null) =>
        Run(matrices, Require.Buffer(sides, nameof(sides)), destination, statuses, reciprocalConditions: null, stream);

    /// <summary>
    /// Solves each system and estimates its condition, on the buffers' device. On a GPU the work is queued.
    /// </summary>
    /// <param name="matrices">The matrix A of each system.</param>
    /// <param name="sides">The right-hand sides B of each system.</param>
    /// <param name="destination">Receives the solution X of each system.</param>
    /// <param name="statuses">Receives the status of each system.</param>
    /// <param name="reciprocalConditions">
    /// Receives each system's estimate, as in <see cref="Solutions{T}.ReciprocalConditions"/>.
    /// </param>
    /// <param name="stream">The stream to queue the work on, or null for the default stream.</param>
    /// <exception cref="ArgumentException">
    /// A length is wrong, an output overlaps another buffer, a buffer is null, or the devices differ.
    /// </exception>
    /// <exception cref="ObjectDisposedException">The plan, a buffer or the stream was disposed.</exception>
    public void Solve(
        DeviceBuffer<T> matrices,
        DeviceBuffer<T> sides,
        DeviceBuffer<T> destination,
        DeviceBuffer<SolveStatus> statuses,
        DeviceBuffer<T> reciprocalConditions,
        DeviceStream? stream = null)
    {
        NativeHandle conditions = Require.Buffer(reciprocalConditions, nameof(reciprocalConditions));
        Run(matrices, Require.Buffer(sides, nameof(sides)), destination, statuses, conditions, stream);
    }

    /// <summary>Solves each system on the thread pool.</summary>
    /// <inheritdoc cref="SolveAsync(ReadOnlyMemory{T}, ReadOnlyMemory{T}, Memory{T}, Memory{SolveStatus}, Memory{T},
    ///     IProgress{double}, CancellationToken)"/>
    public Task SolveAsync(
        ReadOnlyMemory<T> matrices,
        ReadOnlyMemory<T> sides,
        Memory<T> destination,
        Memory<SolveStatus> statuses,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        RunAsync(NativeAction.Solve, matrices, sides, destination, statuses, default, progress, cancellationToken);

    /// <summary>Solves each system and estimates its condition, on the thread pool.</summary>
    /// <param name="matrices">The matrix A of each system.</param>
    /// <param name="sides">The right-hand sides B of each system.</param>
    /// <param name="destination">Receives the solution X of each system.</param>
    /// <param name="statuses">Receives the status of each system.</param>
    /// <param name="reciprocalConditions">
    /// Receives each system's estimate, as in <see cref="Solutions{T}.ReciprocalConditions"/>.
    /// </param>
    /// <param name="progress">Receives the fraction that is done, which rises and ends at 1.</param>
    /// <param name="cancellationToken">Stops the call after the chunk of work in progress.</param>
    /// <returns>
    /// A task that ends when the call no longer uses any of the memory. Leave the memory alone until then.
    /// </returns>
    /// <exception cref="ArgumentException">A length is wrong, or an output overlaps another array.</exception>
    /// <exception cref="ObjectDisposedException">The plan was disposed before the call.</exception>
    /// <exception cref="OperationCanceledException">The call was cancelled.</exception>
    public Task SolveAsync(
        ReadOnlyMemory<T> matrices,
        ReadOnlyMemory<T> sides,
        Memory<T> destination,
        Memory<SolveStatus> statuses,
        Memory<T> reciprocalConditions,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default)
    {
        Require.Length(reciprocalConditions.Length, statuses.Length, nameof(reciprocalConditions));
        return RunAsync(
            NativeAction.Solve,
            matrices,
            sides,
            destination,
            statuses,
            reciprocalConditions,
            progress,
            cancellationToken);
    }

    /// <summary>Solves each augmented matrix.</summary>
    /// <inheritdoc cref="SolveAugmented(ReadOnlySpan{T}, Span{T}, Span{SolveStatus}, Span{T})"/>
    public void SolveAugmented(ReadOnlySpan<T> matrices, Span<T> destination, Span<SolveStatus> statuses) =>
        Run(NativeAction.SolveAugmented, matrices, default, destination, statuses, reciprocalConditions: default);

    /// <summary>Solves each augmented matrix, and estimates its condition.</summary>
    /// <param name="matrices">
    /// The matrix [A | B] of each system, in which each row ends with its right-hand sides.
    /// </param>
    /// <param name="destination">Receives the solution X of each system.</param>
    /// <param name="statuses">Receives the status of each system.</param>
    /// <param name="reciprocalConditions">
    /// Receives each system's estimate, as in <see cref="Solutions{T}.ReciprocalConditions"/>.
    /// </param>
    /// <exception cref="ArgumentException">A length is wrong, or an output overlaps another array.</exception>
    /// <exception cref="ObjectDisposedException">The plan was disposed.</exception>
    public void SolveAugmented(
        ReadOnlySpan<T> matrices, Span<T> destination, Span<SolveStatus> statuses, Span<T> reciprocalConditions)
    {
        Require.Length(reciprocalConditions.Length, statuses.Length, nameof(reciprocalConditions));
        Run(NativeAction.SolveAugmented, matrices, default, destination, statuses, reciprocalConditions);
    }

    /// <summary>Solves each augmented matrix on the buffers' device. On a GPU the work is queued.</summary>
    /// <inheritdoc cref="SolveAugmented(DeviceBuffer{T}, DeviceBuffer{T}, DeviceBuffer{SolveStatus}, DeviceBuffer{T},
    ///     DeviceStream)"/>
    public void SolveAugmented(
        DeviceBuffer<T> matrices,
        DeviceBuffer<T> destination,
        DeviceBuffer<SolveStatus> statuses,
        DeviceStream? stream = null) =>
        Run(matrices, sides: null, destination, statuses, reciprocalConditions: null, stream);

    /// <summary>
    /// Solves each augmented matrix and estimates its condition, on the buffers' device. On a GPU the work is queued.
    /// </summary>
    /// <param name="matrices">
    /// The matrix [A | B] of each system, in which each row ends with its right-hand sides.
    /// </param>
    /// <param name="destination">Receives the solution X of each system.</param>
    /// <param name="statuses">Receives the status of each system.</param>
    /// <param name="reciprocalConditions">
    /// Receives each system's estimate, as in <see cref="Solutions{T}.ReciprocalConditions"/>.
    /// </param>
    /// <param name="stream">The stream to queue the work on, or null for the default stream.</param>
    /// <exception cref="ArgumentException">
    /// A length is wrong, an output overlaps another buffer, a buffer is null, or the devices differ.
    /// </exception>
    /// <exception cref="ObjectDisposedException">The plan, a buffer or the stream was disposed.</exception>
    public void SolveAugmented(
        DeviceBuffer<T> matrices,
        DeviceBuffer<T> destination,
        DeviceBuffer<SolveStatus> statuses,
        DeviceBuffer<T> reciprocalConditions,
        DeviceStream? stream = null)
    {
        NativeHandle conditions = Require.Buffer(reciprocalConditions, nameof(reciprocalConditions));
        Run(matrices, sides: null, destination, statuses, conditions, stream);
    }

    /// <summary>Solves each augmented matrix on the thread pool.</summary>
    /// <inheritdoc cref="SolveAugmentedAsync(ReadOnlyMemory{T}, Memory{T}, Memory{SolveStatus}, Memory{T},
    ///     IProgress{double}, CancellationToken)"/>
    public Task SolveAugmentedAsync(
        ReadOnlyMemory<T> matrices,
        Memory<T> destination,
        Memory<SolveStatus> statuses,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        RunAsync(
            NativeAction.SolveAugmented,
            matrices,
            default,
            destination,
            statuses,
            default,
            progress,
            cancellationToken);

    /// <summary>Solves each augmented matrix and estimates its condition, on the thread pool.</summary>
    /// <param name="matrices">
    /// The matrix [A | B] of each system, in which each row ends with its right-hand sides.
    /// </param>
    /// <param name="destination">Receives the solution X of each system.</param>
    /// <param name="statuses">Receives the status of each system.</param>
    /// <param name="reciprocalConditions">
    /// Receives each system's estimate, as in <see cref="Solutions{T}.ReciprocalConditions"/>.
    /// </param>
    /// <param name="progress">Receives the fraction that is done, which rises and ends at 1.</param>
    /// <param name="cancellationToken">Stops the call after the chunk of work in progress.</param>
    /// <returns>
    /// A task that ends when the call no longer uses any of the memory. Leave the memory alone until then.
    /// </returns>
    /// <exception cref="ArgumentException">A length is wrong, or an output overlaps another array.</exception>
    /// <exception cref="ObjectDisposedException">The plan was disposed before the call.</exception>
    /// <exception cref="OperationCanceledException">The call was cancelled.</exception>
    public Task SolveAugmentedAsync(
        ReadOnlyMemory<T> matrices,
        Memory<T> destination,
        Memory<SolveStatus> statuses,
        Memory<T> reciprocalConditions,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default)
    {
        Require.Length(reciprocalConditions.Length, statuses.Length, nameof(reciprocalConditions));
        return RunAsync(
            NativeAction.SolveAugmented,
            matrices,
            sides: default,
            destination,
            statuses,
            reciprocalConditions,
            progress,
            cancellationToken);
    }

    /// <inheritdoc cref="SignalPlan.Dispose"/>
    public void Dispose() => _plan.Dispose();

    /// <summary>Runs a call on host memory. The conditions are estimated unless their span is empty.</summary>
    internal unsafe void Run(
        NativeAction action,
        ReadOnlySpan<T> matrices,
        ReadOnlySpan<T> sides,
        Span<T> destination,
        Span<SolveStatus> statuses,
        Span<T> reciprocalConditions,
        IntPtr progressState = default)
    {
        fixed (void* a = &matrices.Start(), b = &sides.Start(), x = destination)
        fixed (void* statusesStart = statuses, conditionsStart = reciprocalConditions)
        {
            HostArray* arrays = stackalloc HostArray[5];
            int count = 0;
            arrays[count++] = Spans.AsNative(a, matrices.Length);
            if (action == NativeAction.Solve)
            {
                arrays[count++] = Spans.AsNative(b, sides.Length);
            }

            arrays[count++] = Spans.AsNative(x, destination.Length);
            arrays[count++] = Spans.AsNative(statusesStart, statuses.Length);
            if (!reciprocalConditions.IsEmpty)
            {
                arrays[count++] = Spans.AsNative(conditionsStart, reciprocalConditions.Length);
            }

            var call = new PlanCall { action = action, progress = progressState };
            _plan.Run(ref call, arrays, count);
        }
    }

    /// <summary>Runs a call on buffers. Without right-hand sides, the matrices are augmented.</summary>
    private void Run(
        DeviceBuffer<T> matrices,
        NativeHandle? sides,
        DeviceBuffer<T> destination,
        DeviceBuffer<SolveStatus> statuses,
        NativeHandle? reciprocalConditions,
        DeviceStream? stream) =>
        _plan.Run(
            new PlanCall { action = sides is null ? NativeAction.SolveAugmented : NativeAction.Solve },
            stream,
            Require.Buffer(matrices, nameof(matrices)),
            sides,
            Require.Buffer(destination, nameof(destination)),
            Require.Buffer(statuses, nameof(statuses)),
            reciprocalConditions);

    private Task RunAsync(
        NativeAction action,
        ReadOnlyMemory<T> matrices,
        ReadOnlyMemory<T> sides,
        Memory<T> destination,
        Memory<SolveStatus> statuses,
        Memory<T> conditions,
        IProgress<double>? progress,
        CancellationToken cancellationToken)
    {
        void Work(IntPtr progressState) =>
            Run(action, matrices.Span, sides.Span, destination.Span, statuses.Span, conditions.Span, progressState);
        return _plan.RunAsync(
            Work,
            [matrices.Pin, sides.Pin, destination.Pin, statuses.Pin, conditions.Pin],
            progress,
            cancellationToken);
    }
}
