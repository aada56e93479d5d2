using WarpFft.Tool.Data;

namespace WarpFft.Tool.Commands;

/// <summary>The outcome of solving a batch of systems.</summary>
/// <param name="Solutions">The matrices X, contiguous.</param>
/// <param name="Statuses">The status of each system.</param>
/// <param name="ReciprocalConditions">The estimate of each system's reciprocal condition number.</param>
/// <param name="Device">Where the systems were solved.</param>
internal sealed record SolveResult(
    double[] Solutions, SolveStatus[] Statuses, double[] ReciprocalConditions, Device Device);

/// <summary>How well solutions satisfy their systems.</summary>
/// <param name="Residual">The largest entry of |A X - B|.</param>
/// <param name="BackwardError">The largest ratio of a system's residual to |A| max|X| + max|B|.</param>
internal readonly record struct SolveAccuracy(double Residual, double BackwardError);

/// <summary>A batch of contiguous, row-major linear systems A X = B.</summary>
/// <param name="Matrices">The matrices A.</param>
/// <param name="RightHandSides">The matrices B, or null if each row of B follows its row of A.</param>
/// <param name="Order">The number of rows of each A.</param>
/// <param name="RightHandSideCount">The number of columns of each B.</param>
internal sealed record LinearSystems(double[] Matrices, double[]? RightHandSides, int Order, int RightHandSideCount)
{
    private int RowStride => RightHandSides is null ? Order + RightHandSideCount : Order;

    /// <summary>Solves every system, and disposes of the plan.</summary>
    public SolveResult Solve<T>(LinearPlan<T> plan)
        where T : unmanaged
    {
        using (plan)
        {
            var statuses = new SolveStatus[Matrices.Length / RowStride / Order];
            Span<T> matrices = new PlanBuffer<T>(Matrices).ToElements();
            var solutions = new PlanBuffer<T>(new double[statuses.Length * Order * RightHandSideCount]);
            var conditions = new PlanBuffer<T>(new double[statuses.Length]);
            if (RightHandSides is null)
            {
                plan.SolveAugmented(matrices, solutions.Elements, statuses, conditions.Elements);
            }
            else
            {
                Span<T> rightHandSides = new PlanBuffer<T>(RightHandSides).ToElements();
                plan.Solve(matrices, rightHandSides, solutions.Elements, statuses, conditions.Elements);
            }

            return new SolveResult(solutions.ToNumbers(), statuses, conditions.ToNumbers(), plan.Device);
        }
    }

    /// <summary>Whether every entry of one system's A and B is finite.</summary>
    public bool IsFinite(int system) => Enumerable.Range(system * Order, Order).All(row =>
        double.IsFinite(MaxMagnitude(GetMatrixRow(row))) && double.IsFinite(MaxMagnitude(GetRightHandSideRow(row))));

    /// <summary>The worst accuracy among the systems that were solved.</summary>
    public SolveAccuracy MeasureAccuracy(SolveResult result)
    {
        var worst = new SolveAccuracy(0, 0);
        double[] residuals = new double[RightHandSideCount];
        int size = Order * RightHandSideCount;
        for (int system = 0; system < result.Statuses.Length; system++)
        {
            if (result.Statuses[system] == SolveStatus.Solved)
            {
                SolveAccuracy accuracy =
                    MeasureAccuracy(system, result.Solutions.AsSpan(system * size, size), residuals);
                worst = new SolveAccuracy(
                    Math.Max(worst.Residual, accuracy.Residual), Math.Max(worst.BackwardError, accuracy.BackwardError));
            }
        }

        return worst;
    }

    private static double MaxMagnitude(ReadOnlySpan<double> values)
    {
        double largest = 0;
        foreach (double value in values)
        {
            largest = Math.Max(largest, Math.Abs(value));
        }

        return largest;
    }

    private SolveAccuracy MeasureAccuracy(int system, ReadOnlySpan<double> solution, Span<double> residuals)
    {
        double residual = 0;
        double matrixNorm = 0;
        double rightHandSideNorm = 0;
        for (int row = system * Order; row < (system + 1) * Order; row++)
        {
            GetRightHandSideRow(row).CopyTo(residuals);
            rightHandSideNorm = Math.Max(rightHandSideNorm, MaxMagnitude(residuals));
            ReadOnlySpan<double> entries = GetMatrixRow(row);
            double rowSum = 0;
            for (int column = 0; column < Order; column++)
            {
                rowSum += Math.Abs(entries[column]);
                ReadOnlySpan<double> unknowns = solution.Slice(column * RightHandSideCount, RightHandSideCount);
                for (int index = 0; index < unknowns.Length; index++)
                {
                    residuals[index] = Math.FusedMultiplyAdd(-entries[column], unknowns[index], residuals[index]);
                }
            }

            residual = Math.Max(residual, MaxMagnitude(residuals));
            matrixNorm = Math.Max(matrixNorm, rowSum);
        }

        double scale = (matrixNorm * MaxMagnitude(solution)) + rightHandSideNorm;
        return new SolveAccuracy(residual, residual == 0 ? 0 : residual / scale);
    }

    private ReadOnlySpan<double> GetMatrixRow(int row) => Matrices.AsSpan(row * RowStride, Order);

    private ReadOnlySpan<double> GetRightHandSideRow(int row) => RightHandSides is null
        ? Matrices.AsSpan((row * RowStride) + Order, RightHandSideCount)
        : RightHandSides.AsSpan(row * RightHandSideCount, RightHandSideCount);
}
