namespace WarpFft;

/// <summary>
/// Dense linear systems A X = B in one call, by LU factorisation with partial pivoting. As in LAPACK's
/// <c>gesvx</c>, rows and columns are scaled first, and a matrix counts as singular by its condition number. Matrices
/// are row-major and are never changed. The CPU and a GPU give the same bits.
/// </summary>
public static unsafe class Linear
{
    /// <summary>Solves a square matrix for one right-hand side.</summary>
    /// <exception cref="ArgumentException">The shapes do not fit together. The message names both.</exception>
    /// <exception cref="UnsolvedSystemException">The system is singular or not finite.</exception>
    public static double[] Solve(double[,] matrix, ReadOnlySpan<double> side, LinearOptions? options = null) => One(matrix, side, (side.Length, 1), options);

    /// <inheritdoc cref="Solve(double[,], ReadOnlySpan{double}, LinearOptions)"/>
    public static float[] Solve(float[,] matrix, ReadOnlySpan<float> side, LinearOptions? options = null) => One(matrix, side, (side.Length, 1), options);

    /// <summary>Solves a square matrix for each column of <paramref name="sides"/>.</summary>
    /// <inheritdoc cref="Solve(double[,], ReadOnlySpan{double}, LinearOptions)" path="/exception"/>
    public static double[,] Solve(double[,] matrix, double[,] sides, LinearOptions? options = null) => Columns(matrix, sides, options);

    /// <inheritdoc cref="Solve(double[,], double[,], LinearOptions)"/>
    public static float[,] Solve(float[,] matrix, float[,] sides, LinearOptions? options = null) => Columns(matrix, sides, options);

    /// <summary>Solves an n x (n + 1) matrix whose last column is the right-hand side.</summary>
    /// <inheritdoc cref="Solve(double[,], ReadOnlySpan{double}, LinearOptions)" path="/exception"/>
    public static double[] Solve(double[,] augmented, LinearOptions? options = null) => Augmented(augmented, options);

    /// <inheritdoc cref="Solve(double[,], LinearOptions)"/>
    public static float[] Solve(float[,] augmented, LinearOptions? options = null) => Augmented(augmented, options);

    /// <summary>Solves a batch of systems that lie end to end. One that fails gets a status, and the others are solved.</summary>
    /// <param name="matrices">Each is order x order.</param>
    /// <param name="sides">Each is order x sideCount.</param>
    /// <param name="order">The unknowns in a system.</param>
    /// <param name="sideCount">Its right-hand sides.</param>
    /// <param name="options">Where to run.</param>
    /// <exception cref="ArgumentException">A count is out of range, or the lengths do not fit it.</exception>
    public static Solutions<double> Solve(ReadOnlySpan<double> matrices, ReadOnlySpan<double> sides, int order, int sideCount = 1, LinearOptions? options = null) =>
        Batch(matrices, sides, (order, sideCount), isAugmented: false, options);

    /// <inheritdoc cref="Solve(ReadOnlySpan{double}, ReadOnlySpan{double}, int, int, LinearOptions)"/>
    public static Solutions<float> Solve(ReadOnlySpan<float> matrices, ReadOnlySpan<float> sides, int order, int sideCount = 1, LinearOptions? options = null) =>
        Batch(matrices, sides, (order, sideCount), isAugmented: false, options);

    /// <summary>The same for a batch of matrices [A | B], each order x (order + sideCount).</summary>
    /// <inheritdoc cref="Solve(ReadOnlySpan{double}, ReadOnlySpan{double}, int, int, LinearOptions)" path="/exception"/>
    public static Solutions<double> SolveAugmented(ReadOnlySpan<double> matrices, int order, int sideCount = 1, LinearOptions? options = null) =>
        Batch(matrices, default, (order, sideCount), isAugmented: true, options);

    /// <inheritdoc cref="SolveAugmented(ReadOnlySpan{double}, int, int, LinearOptions)"/>
    public static Solutions<float> SolveAugmented(ReadOnlySpan<float> matrices, int order, int sideCount = 1, LinearOptions? options = null) =>
        Batch(matrices, default, (order, sideCount), isAugmented: true, options);

    private static T[,] Columns<T>(T[,] matrix, T[,] sides, LinearOptions? options)
        where T : unmanaged
    {
        var solution = new T[Require.NotNull(sides, nameof(sides)).GetLength(0), sides.GetLength(1)];
        fixed (T* from = sides, to = solution)
        {
            One(matrix, new ReadOnlySpan<T>(from, sides.Length), (sides.GetLength(0), sides.GetLength(1)), options).CopyTo(new Span<T>(to, solution.Length));
        }

        return solution;
    }

    private static T[] One<T>(T[,] matrix, ReadOnlySpan<T> sides, (int Rows, int Columns) shape, LinearOptions? options)
        where T : unmanaged
    {
        (int rows, int columns) = (Require.NotNull(matrix, nameof(matrix)).GetLength(0), matrix.GetLength(1));
        return rows == columns && rows == shape.Rows && !sides.IsEmpty
            ? Solved(matrix, sides, shape, options)
            : throw new ArgumentException(
                $"The matrix is {rows} x {columns} and the right-hand side is {shape.Rows} x {shape.Columns}. "
                + "The matrix must be square, and the right-hand side must have as many rows and must not be empty.");
    }

    private static T[] Augmented<T>(T[,] augmented, LinearOptions? options)
        where T : unmanaged
    {
        (int rows, int columns) = (Require.NotNull(augmented, nameof(augmented)).GetLength(0), augmented.GetLength(1));
        return columns == rows + 1
            ? Solved(augmented, default, (rows, 1), options)
            : throw new ArgumentException($"The matrix is {rows} x {columns}. With its right-hand side as the last column, it must be {rows} x {rows + 1}.", nameof(augmented));
    }

    private static T[] Solved<T>(T[,] matrix, ReadOnlySpan<T> sides, (int Order, int SideCount) shape, LinearOptions? options)
        where T : unmanaged
    {
        fixed (T* start = matrix)
        {
            Solutions<T> solutions = Batch(new ReadOnlySpan<T>(start, matrix.Length), sides, shape, sides.IsEmpty, options);
            _ = solutions.GetSolution(0);
            return solutions.Values;
        }
    }

    private static Solutions<T> Batch<T>(ReadOnlySpan<T> matrices, ReadOnlySpan<T> sides, (int Order, int SideCount) shape, bool isAugmented, LinearOptions? options)
        where T : unmanaged
    {
        (int order, int sideCount) = shape;
        using var plan = new LinearPlan<T>(order, sideCount, options, isCached: true);
        int columns = isAugmented ? order + sideCount : order, count = matrices.Length / (order * columns);
        if (count == 0 || matrices.Length != count * order * columns || (!isAugmented && sides.Length != (long)count * order * sideCount))
        {
            throw new ArgumentException(isAugmented
                ? $"There must be whole matrices of {order} x {columns}, but there are {matrices.Length} values."
                : $"There must be whole matrices of {order} x {order} and as many right-hand sides of {order} x {sideCount}, but there are {matrices.Length} and {sides.Length} values.");
        }

        var solutions = new Solutions<T>(count, order * sideCount);
        if (isAugmented)
        {
            plan.SolveAugmented(matrices, solutions.Values, solutions.Statuses, solutions.ReciprocalConditions);
        }
        else
        {
            plan.Solve(matrices, sides, solutions.Values, solutions.Statuses, solutions.ReciprocalConditions);
        }

        return solutions;
    }
}
