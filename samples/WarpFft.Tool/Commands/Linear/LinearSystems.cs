using WarpFft.Tool.Data;

namespace WarpFft.Tool.Commands;

/// <summary>Linear systems, end to end. With no sides of their own, each row's follow it in its matrix.</summary>
internal sealed record Systems(double[] Matrices, double[]? Sides, int Order, int SideCount)
{
    private int Pitch => Sides is null ? Order + SideCount : Order;

    public (double[] Solutions, SolveStatus[] Statuses, Device Device) Solve<T>(LinearPlan<T> plan)
        where T : unmanaged
    {
        using (plan)
        {
            var statuses = new SolveStatus[Matrices.Length / Pitch / Order];
            PlanBuffer<T> matrices = new(Matrices), solutions = new(new double[statuses.Length * Order * SideCount]);
            if (Sides is null)
            {
                plan.SolveAugmented(matrices.Load(), solutions.Room, statuses);
            }
            else
            {
                plan.Solve(matrices.Load(), new PlanBuffer<T>(Sides).Load(), solutions.Room, statuses);
            }

            return (solutions.Unload(), statuses, plan.Device);
        }
    }

    /// <summary>Of those that were solved, the largest entry of A X - B, and the largest share that it is of |A| max|X| + max|B|.</summary>
    public (double Residual, double BackwardError) Check(double[] solutions, SolveStatus[] statuses)
    {
        (double worst, double worstShare, double[] sums) = (0, 0, new double[SideCount]);
        foreach (int system in Enumerable.Range(0, statuses.Length).Where(system => statuses[system] == SolveStatus.Solved))
        {
            (double residual, double norm, double side) = (0, 0, 0);
            Span<double> solution = solutions.AsSpan(system * Order * SideCount, Order * SideCount);
            for (int row = system * Order; row < (system + 1) * Order; row++)
            {
                (Sides is null ? Matrices.AsSpan((row * Pitch) + Order, SideCount) : Sides.AsSpan(row * SideCount, SideCount)).CopyTo(sums);
                (side, double magnitudes) = (Math.Max(side, Largest(sums)), 0);
                for (int column = 0; column < Order; column++)
                {
                    double entry = Matrices[(row * Pitch) + column];
                    magnitudes += Math.Abs(entry);
                    for (int at = 0; at < sums.Length; at++)
                    {
                        sums[at] = Math.FusedMultiplyAdd(-entry, solution[(column * SideCount) + at], sums[at]);
                    }
                }

                (residual, norm) = (Math.Max(residual, Largest(sums)), Math.Max(norm, magnitudes));
            }

            (worst, worstShare) = (Math.Max(worst, residual), Math.Max(worstShare, residual == 0 ? 0 : residual / ((norm * Largest(solution)) + side)));
        }

        return (worst, worstShare);
    }

    private static double Largest(ReadOnlySpan<double> values)
    {
        double largest = 0;
        foreach (double value in values)
        {
            largest = Math.Max(largest, Math.Abs(value));
        }

        return largest;
    }
}
