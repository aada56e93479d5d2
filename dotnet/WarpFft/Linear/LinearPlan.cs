using WarpFft.Interop;

namespace WarpFft;

/// <summary>Makes plans for linear systems.</summary>
public static class LinearPlan
{
    /// <summary>A plan for systems of <paramref name="order"/> unknowns, with <paramref name="sideCount"/> right-hand sides each.</summary>
    /// <exception cref="ArgumentException">A count is below 1, or a system has more than 2^29 values.</exception>
    /// <exception cref="DeviceUnavailableException">A named GPU cannot be used.</exception>
    /// <exception cref="UnsupportedTransformException">A GPU is named, and there are more than 16,384 unknowns.</exception>
    public static LinearPlan<double> ForDouble(int order, int sideCount = 1, LinearOptions? options = null) => new(order, sideCount, options, isCached: false);

    /// <inheritdoc cref="ForDouble"/>
    public static LinearPlan<float> ForSingle(int order, int sideCount = 1, LinearOptions? options = null) => new(order, sideCount, options, isCached: false);
}

/// <summary>
/// Solves A X = B for systems of one shape, for repeated work and for data on a device. It takes any number of them,
/// row-major and end to end, and one that fails does not affect the others. Running it allocates no managed memory, and any
/// number of threads may run it at once. With buffers on a GPU the work is queued, on the stream if there is one.
/// </summary>
/// <typeparam name="T"><see cref="float"/> or <see cref="double"/>.</typeparam>
public sealed class LinearPlan<T> : IDisposable
    where T : unmanaged
{
    private static readonly RoutineAction s_apart = new() { operation = (uint)RoutineOperation.Solve }, s_augmented = new() { operation = (uint)RoutineOperation.SolveAugmented };

    private readonly Routine<T> _routine;

    internal LinearPlan(int order, int sideCount, LinearOptions? options, bool isCached)
    {
        Require.InRange(order, 1, int.MaxValue, nameof(order));
        Require.InRange(sideCount, 1, int.MaxValue, nameof(sideCount));
        RoutineOptions settings = Routine<T>.Options(options?.Common ?? new(), isCached);
        IntPtr plan;
        for (bool again = false; NativeMethods.warpfft_linear_create((ulong)order, (ulong)sideCount, settings, out plan).NeedsRetry(ref again);)
        {
        }

        (_routine, Order, SideCount) = (new(plan, nameof(LinearPlan)), order, sideCount);
    }

    /// <summary>The unknowns in a system: the rows and the columns of A.</summary>
    public int Order { get; }

    /// <summary>The columns of B and of X.</summary>
    public int SideCount { get; }

    /// <summary>Where its latest call on host memory ran or, before any, where one system would.</summary>
    /// <exception cref="ObjectDisposedException">The plan was disposed.</exception>
    public Device Device => _routine.Describe().Device;

    /// <inheritdoc cref="SignalPlan.Reason"/>
    public string Reason => _routine.Describe().Reason;

    /// <summary>Solves each matrix with its right-hand sides, and writes an X and a status for each.</summary>
    /// <exception cref="ArgumentException">A length is wrong, a destination overlaps an input, or a buffer is on another device.</exception>
    /// <exception cref="ObjectDisposedException">The plan or a buffer was disposed.</exception>
    public void Solve(ReadOnlySpan<T> matrices, ReadOnlySpan<T> sides, Span<T> destination, Span<SolveStatus> statuses) =>
        _routine.Run(s_apart, matrices, destination, sides, statuses);

    /// <inheritdoc cref="Solve(ReadOnlySpan{T}, ReadOnlySpan{T}, Span{T}, Span{SolveStatus})"/>
    public void Solve(DeviceBuffer<T> matrices, DeviceBuffer<T> sides, DeviceBuffer<T> destination, DeviceBuffer<SolveStatus> statuses, DeviceStream? stream = null) =>
        _routine.Run(s_apart, Require.NotNull(matrices, nameof(matrices)), destination, stream, Require.NotNull(sides, nameof(sides)), Require.NotNull(statuses, nameof(statuses)));

    /// <summary>
    /// Solves each matrix with its right-hand sides, and writes an X, a status and an estimate of the reciprocal
    /// condition number for each, as <see cref="Solutions{T}.ReciprocalConditions"/> has them.
    /// </summary>
    /// <inheritdoc cref="Solve(ReadOnlySpan{T}, ReadOnlySpan{T}, Span{T}, Span{SolveStatus})" path="/exception"/>
    public void Solve(
        ReadOnlySpan<T> matrices,
        ReadOnlySpan<T> sides,
        Span<T> destination,
        Span<SolveStatus> statuses,
        Span<T> reciprocalConditions)
    {
        Require.Length(reciprocalConditions.Length, statuses.Length, nameof(reciprocalConditions));
        _routine.Run(s_apart, matrices, destination, sides, statuses, reciprocalConditions);
    }

    /// <inheritdoc cref="Solve(ReadOnlySpan{T}, ReadOnlySpan{T}, Span{T}, Span{SolveStatus}, Span{T})"/>
    public void Solve(
        DeviceBuffer<T> matrices,
        DeviceBuffer<T> sides,
        DeviceBuffer<T> destination,
        DeviceBuffer<SolveStatus> statuses,
        DeviceBuffer<T> reciprocalConditions,
        DeviceStream? stream = null) => _routine.Run(
            s_apart,
            Require.NotNull(matrices, nameof(matrices)),
            destination,
            stream,
            Require.NotNull(sides, nameof(sides)),
            Require.NotNull(statuses, nameof(statuses)),
            Require.NotNull(reciprocalConditions, nameof(reciprocalConditions)));

    /// <summary>The same for matrices [A | B], in which each row's right-hand sides follow it.</summary>
    /// <inheritdoc cref="Solve(ReadOnlySpan{T}, ReadOnlySpan{T}, Span{T}, Span{SolveStatus})" path="/exception"/>
    public void SolveAugmented(ReadOnlySpan<T> matrices, Span<T> destination, Span<SolveStatus> statuses) =>
        _routine.Run(s_augmented, matrices, destination, default, statuses);

    /// <inheritdoc cref="SolveAugmented(ReadOnlySpan{T}, Span{T}, Span{SolveStatus})"/>
    public void SolveAugmented(DeviceBuffer<T> matrices, DeviceBuffer<T> destination, DeviceBuffer<SolveStatus> statuses, DeviceStream? stream = null) =>
        _routine.Run(s_augmented, Require.NotNull(matrices, nameof(matrices)), destination, stream, null, Require.NotNull(statuses, nameof(statuses)));

    /// <summary>Solves matrices [A | B], and writes an estimate of each one's reciprocal condition number too.</summary>
    /// <inheritdoc cref="Solve(ReadOnlySpan{T}, ReadOnlySpan{T}, Span{T}, Span{SolveStatus})" path="/exception"/>
    public void SolveAugmented(
        ReadOnlySpan<T> matrices, Span<T> destination, Span<SolveStatus> statuses, Span<T> reciprocalConditions)
    {
        Require.Length(reciprocalConditions.Length, statuses.Length, nameof(reciprocalConditions));
        _routine.Run(s_augmented, matrices, destination, default, statuses, reciprocalConditions);
    }

    /// <inheritdoc cref="SolveAugmented(ReadOnlySpan{T}, Span{T}, Span{SolveStatus}, Span{T})"/>
    public void SolveAugmented(
        DeviceBuffer<T> matrices,
        DeviceBuffer<T> destination,
        DeviceBuffer<SolveStatus> statuses,
        DeviceBuffer<T> reciprocalConditions,
        DeviceStream? stream = null) => _routine.Run(
            s_augmented,
            Require.NotNull(matrices, nameof(matrices)),
            destination,
            stream,
            null,
            Require.NotNull(statuses, nameof(statuses)),
            Require.NotNull(reciprocalConditions, nameof(reciprocalConditions)));

    /// <inheritdoc cref="SignalPlan.Dispose"/>
    public void Dispose() => _routine.Handle.Dispose();
}
