using WarpFft.Interop;

namespace WarpFft;

/// <summary>
/// Solves dense linear systems A X = B in one call, by LU factorisation with partial pivoting. As in LAPACK's
/// <c>gesvx</c>, rows and columns are equilibrated first, and the condition number decides whether a matrix is
/// singular. Matrices are row-major and are never changed. The CPU and a GPU give the same bits.
/// </summary>
/// <example>
/// <code>
/// double[,] matrix = { { 2, 1 }, { 1, 3 } };
/// double[] x = Linear.Solve(matrix, new double[] { 5, 10 }); // 1, 3
/// </code>
/// </example>
public static class Linear
{
    /// <summary>Solves a square matrix for one right-hand side.</summary>
    /// <param name="matrix">The matrix A.</param>
    /// <param name="side">The right-hand side b.</param>
    /// <param name="options">The device, or null for the defaults.</param>
    /// <returns>The solution x.</returns>
    /// <exception cref="ArgumentException">
    /// An array is null, or the shapes do not fit together. The message gives both shapes.
    /// </exception>
    /// <exception cref="UnsolvedSystemException">The system is singular or not finite.</exception>
    public static double[] Solve(double[,] matrix, ReadOnlySpan<double> side, LinearOptions? options = null) =>
        SolveSquare(matrix, side, side.Length, sideCount: 1, nameof(side), options);

    /// <inheritdoc cref="Solve(double[,], ReadOnlySpan{double}, LinearOptions)"/>
    public static float[] Solve(float[,] matrix, ReadOnlySpan<float> side, LinearOptions? options = null) =>
        SolveSquare(matrix, side, side.Length, sideCount: 1, nameof(side), options);

    /// <summary>Solves a square matrix for several right-hand sides.</summary>
    /// <param name="matrix">The matrix A.</param>
    /// <param name="sides">The matrix B, with one right-hand side in each column.</param>
    /// <param name="options">The device, or null for the defaults.</param>
    /// <returns>The matrix X, with one solution in each column.</returns>
    /// <exception cref="ArgumentException">
    /// An array is null, or the shapes do not fit together. The message gives both shapes.
    /// </exception>
    /// <exception cref="UnsolvedSystemException">The system is singular or not finite.</exception>
    public static double[,] Solve(double[,] matrix, double[,] sides, LinearOptions? options = null) =>
        SolveColumns(matrix, sides, options);

    /// <inheritdoc cref="Solve(double[,], double[,], LinearOptions)"/>
    public static float[,] Solve(float[,] matrix, float[,] sides, LinearOptions? options = null) =>
        SolveColumns(matrix, sides, options);

    /// <summary>Solves a system that is given as an augmented matrix.</summary>
    /// <param name="augmented">An n x (n + 1) matrix whose last column is the right-hand side.</param>
    /// <param name="options">The device, or null for the defaults.</param>
    /// <returns>The solution x.</returns>
    /// <exception cref="ArgumentException">
    /// An array is null, or the shapes do not fit together. The message gives both shapes.
    /// </exception>
    /// <exception cref="UnsolvedSystemException">The system is singular or not finite.</exception>
    public static double[] Solve(double[,] augmented, LinearOptions? options = null) =>
        SolveLastColumn(augmented, options);

    /// <inheritdoc cref="Solve(double[,], LinearOptions)"/>
    public static float[] Solve(float[,] augmented, LinearOptions? options = null) =>
        SolveLastColumn(augmented, options);

    /// <summary>
    /// Solves a batch of systems. A system that fails gets a status, and the others are still solved.
    /// </summary>
    /// <param name="matrices">Contiguous matrices, each <c>order</c> x <c>order</c>.</param>
    /// <param name="sides">Contiguous right-hand sides, each <c>order</c> x <c>sideCount</c>.</param>
    /// <param name="order">The number of unknowns in a system.</param>
    /// <param name="sideCount">The number of right-hand sides of a system.</param>
    /// <param name="options">The device, or null for the defaults.</param>
    /// <returns>The solution and the status of each system.</returns>
    /// <exception cref="ArgumentException">A count is out of range, or the lengths do not fit the counts.</exception>
    public static Solutions<double> Solve(
        ReadOnlySpan<double> matrices,
        ReadOnlySpan<double> sides,
        int order,
        int sideCount = 1,
        LinearOptions? options = null) =>
        SolveBatch(NativeAction.Solve, matrices, sides, order, sideCount, options);

    /// <inheritdoc cref="Solve(ReadOnlySpan{double}, ReadOnlySpan{double}, int, int, LinearOptions)"/>
    public static Solutions<float> Solve(
        ReadOnlySpan<float> matrices,
        ReadOnlySpan<float> sides,
        int order,
        int sideCount = 1,
        LinearOptions? options = null) =>
        SolveBatch(NativeAction.Solve, matrices, sides, order, sideCount, options);

    /// <summary>
    /// Solves a batch of augmented matrices. A system that fails gets a status, and the others are still solved.
    /// </summary>
    /// <param name="matrices">Contiguous matrices [A | B], each <c>order</c> x <c>(order + sideCount)</c>.</param>
    /// <param name="order">The number of unknowns in a system.</param>
    /// <param name="sideCount">The number of right-hand sides of a system.</param>
    /// <param name="options">The device, or null for the defaults.</param>
    /// <returns>The solution and the status of each system.</returns>
    /// <exception cref="ArgumentException">A count is out of range, or the lengths do not fit the counts.</exception>
    public static Solutions<double> SolveAugmented(
        ReadOnlySpan<double> matrices, int order, int sideCount = 1, LinearOptions? options = null) =>
        SolveBatch(NativeAction.SolveAugmented, matrices, sides: default, order, sideCount, options);

    /// <inheritdoc cref="SolveAugmented(ReadOnlySpan{double}, int, int, LinearOptions)"/>
    public static Solutions<float> SolveAugmented(
        ReadOnlySpan<float> matrices, int order, int sideCount = 1, LinearOptions? options = null) =>
        SolveBatch(NativeAction.SolveAugmented, matrices, sides: default, order, sideCount, options);

    /// <summary>Solves a batch of systems on the thread pool. Do not change the inputs until the task ends.</summary>
    /// <param name="matrices">Contiguous matrices, each <c>order</c> x <c>order</c>.</param>
    /// <param name="sides">Contiguous right-hand sides, each <c>order</c> x <c>sideCount</c>.</param>
    /// <param name="order">The number of unknowns in a system.</param>
    /// <param name="sideCount">The number of right-hand sides of a system.</param>
    /// <param name="options">The device, or null for the defaults.</param>
    /// <param name="progress">Receives the fraction that is done, which rises and ends at 1.</param>
    /// <param name="cancellationToken">Stops the call after the chunk of work in progress.</param>
    /// <returns>A task whose result is the solution and the status of each system.</returns>
    /// <exception cref="ArgumentException">A count is out of range, or the lengths do not fit the counts.</exception>
    /// <exception cref="OperationCanceledException">The call was cancelled.</exception>
    public static Task<Solutions<double>> SolveAsync(
        ReadOnlyMemory<double> matrices,
        ReadOnlyMemory<double> sides,
        int order,
        int sideCount = 1,
        LinearOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        SolveBatchAsync(NativeAction.Solve, matrices, sides, order, sideCount, options, progress, cancellationToken);

    /// <inheritdoc cref="SolveAsync(ReadOnlyMemory{double}, ReadOnlyMemory{double}, int, int, LinearOptions,
    ///     IProgress{double}, CancellationToken)"/>
    public static Task<Solutions<float>> SolveAsync(
        ReadOnlyMemory<float> matrices,
        ReadOnlyMemory<float> sides,
        int order,
        int sideCount = 1,
        LinearOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        SolveBatchAsync(NativeAction.Solve, matrices, sides, order, sideCount, options, progress, cancellationToken);

    /// <summary>
    /// Solves a batch of augmented matrices on the thread pool. Do not change them until the task ends.
    /// </summary>
    /// <param name="matrices">Contiguous matrices [A | B], each <c>order</c> x <c>(order + sideCount)</c>.</param>
    /// <param name="order">The number of unknowns in a system.</param>
    /// <param name="sideCount">The number of right-hand sides of a system.</param>
    /// <param name="options">The device, or null for the defaults.</param>
    /// <param name="progress">Receives the fraction that is done, which rises and ends at 1.</param>
    /// <param name="cancellationToken">Stops the call after the chunk of work in progress.</param>
    /// <returns>A task whose result is the solution and the status of each system.</returns>
    /// <exception cref="ArgumentException">A count is out of range, or the lengths do not fit the counts.</exception>
    /// <exception cref="OperationCanceledException">The call was cancelled.</exception>
    public static Task<Solutions<double>> SolveAugmentedAsync(
        ReadOnlyMemory<double> matrices,
        int order,
        int sideCount = 1,
        LinearOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        SolveBatchAsync(
            NativeAction.SolveAugmented,
            matrices,
            sides: default,
            order,
            sideCount,
            options,
            progress,
            cancellationToken);

    /// <inheritdoc cref="SolveAugmentedAsync(ReadOnlyMemory{double}, int, int, LinearOptions, IProgress{double},
    ///     CancellationToken)"/>
    public static Task<Solutions<float>> SolveAugmentedAsync(
        ReadOnlyMemory<float> matrices,
        int order,
        int sideCount = 1,
        LinearOptions? options = null,
        IProgress<double>? progress = null,
        CancellationToken cancellationToken = default) =>
        SolveBatchAsync(
            NativeAction.SolveAugmented,
            matrices,
            sides: default,
            order,
            sideCount,
            options,
            progress,
            cancellationToken);

    private static unsafe T[,] SolveColumns<T>(T[,] matrix, T[,] sides, LinearOptions? options)
        where T : unmanaged
    {
        int rows = Require.NotNull(sides, nameof(sides)).GetLength(0);
        int columns = sides.GetLength(1);
        var solution = new T[rows, columns];
        fixed (T* sidesStart = sides, solutionStart = solution)
        {
            SolveSquare(matrix, new ReadOnlySpan<T>(sidesStart, sides.Length), rows, columns, nameof(sides), options)
                .CopyTo(new Span<T>(solutionStart, solution.Length));
        }

        return solution;
    }

    private static T[] SolveSquare<T>(
        T[,] matrix, ReadOnlySpan<T> sides, int sideRows, int sideCount, string sidesParameter, LinearOptions? options)
        where T : unmanaged
    {
        int rows = Require.NotNull(matrix, nameof(matrix)).GetLength(0);
        int columns = matrix.GetLength(1);
        if (rows != columns || rows != sideRows || sides.IsEmpty)
        {
            throw new ArgumentException(
                $"The matrix is {rows} x {columns} and the right-hand side is {sideRows} x {sideCount}. The matrix "
                + "must be square, and the right-hand side must have as many rows and must not be empty.",
                rows != columns ? nameof(matrix) : sidesParameter);
        }

        return SolveOne(NativeAction.Solve, matrix, sides, sideCount, nameof(matrix), options);
    }

    private static T[] SolveLastColumn<T>(T[,] augmented, LinearOptions? options)
        where T : unmanaged
    {
        int rows = Require.NotNull(augmented, nameof(augmented)).GetLength(0);
        int columns = augmented.GetLength(1);
        if (columns != rows + 1)
        {
            throw new ArgumentException(
                $"The matrix is {rows} x {columns}. With its right-hand side as the last column, it must be "
                + $"{rows} x {rows + 1}.",
                nameof(augmented));
        }

        Require.InRange(rows, 1, int.MaxValue, nameof(augmented), "order");
        return SolveOne(NativeAction.SolveAugmented, augmented, default, sideCount: 1, nameof(augmented), options);
    }

    private static unsafe T[] SolveOne<T>(
        NativeAction action,
        T[,] matrix,
        ReadOnlySpan<T> sides,
        int sideCount,
        string parameter,
        LinearOptions? options)
        where T : unmanaged
    {
        fixed (T* start = matrix)
        {
            var values = new ReadOnlySpan<T>(start, matrix.Length);
            Solutions<T> solutions =
                SolveBatch(action, values, sides, matrix.GetLength(0), sideCount, options, parameter);
            solutions.ThrowIfUnsolved(0);
            return solutions.Values;
        }
    }

    private static Solutions<T> SolveBatch<T>(
        NativeAction action,
        ReadOnlySpan<T> matrices,
        ReadOnlySpan<T> sides,
        int order,
        int sideCount,
        LinearOptions? options,
        string orderParameter = "order",
        IntPtr progressState = default)
        where T : unmanaged
    {
        using var plan = new LinearPlan<T>(order, sideCount, options, NativeUsage.OneCall, orderParameter);
        bool isAugmented = action == NativeAction.SolveAugmented;
        int columns = isAugmented ? order + sideCount : order;
        int count = matrices.Length / (order * columns);
        bool hasWholeMatrices = count > 0 && matrices.Length == count * order * columns;
        if (!hasWholeMatrices || (!isAugmented && sides.Length != (long)count * order * sideCount))
        {
            string problem = isAugmented
                ? $", but there are {matrices.Length} values."
                : $" and as many right-hand sides of {order} x {sideCount}, "
                    + $"but there are {matrices.Length} and {sides.Length} values.";
            throw new ArgumentException(
                $"There must be whole matrices of {order} x {columns}{problem}",
                hasWholeMatrices ? nameof(sides) : nameof(matrices));
        }

        var solutions = new Solutions<T>(count, order * sideCount);
        plan.Run(
            action,
            matrices,
            sides,
            solutions.Values,
            solutions.Statuses,
            solutions.ReciprocalConditions,
            progressState);
        return solutions;
    }

    private static Task<Solutions<T>> SolveBatchAsync<T>(
        NativeAction action,
        ReadOnlyMemory<T> matrices,
        ReadOnlyMemory<T> sides,
        int order,
        int sideCount,
        LinearOptions? options,
        IProgress<double>? progress,
        CancellationToken cancellationToken)
        where T : unmanaged
    {
        Solutions<T> Work(LinearOptions? copy, IntPtr state) =>
            SolveBatch(action, matrices.Span, sides.Span, order, sideCount, copy, progressState: state);
        return AsyncCall.RunFunction(Work, options, [matrices.Pin, sides.Pin], progress, cancellationToken);
    }
}
