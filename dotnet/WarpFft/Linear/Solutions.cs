using System.Globalization;

namespace WarpFft;

/// <summary>The outcome of solving one system. The solution of a system that failed is all NaN.</summary>
public enum SolveStatus
{
    /// <summary>The system was solved.</summary>
    Solved = 0,

    /// <summary>
    /// The reciprocal condition number is below the precision's epsilon, 2^-23 or 2^-52, so no digit of a solution
    /// could be trusted.
    /// </summary>
    Singular = 1,

    /// <summary>The system contains a NaN or an infinity, or its solution overflows.</summary>
    NotFinite = 2,
}

/// <summary>A system that had to be solved is singular or not finite.</summary>
public sealed class UnsolvedSystemException : WarpFftException
{
    /// <summary>Creates the exception with the runtime's default message.</summary>
    public UnsolvedSystemException()
    {
    }

    /// <summary>Creates the exception with a message.</summary>
    /// <param name="message">What failed, and what to do about it.</param>
    public UnsolvedSystemException(string? message)
        : base(message)
    {
    }

    /// <summary>Creates the exception with a message and the exception that caused it.</summary>
    /// <param name="message">What failed, and what to do about it.</param>
    /// <param name="innerException">The cause.</param>
    public UnsolvedSystemException(string? message, Exception? innerException)
        : base(message, innerException)
    {
    }

    internal UnsolvedSystemException(string subject, int index, SolveStatus status, double reciprocalCondition)
        : base(Describe(subject, status, reciprocalCondition))
    {
        Index = index;
        Status = status;
        ReciprocalCondition = reciprocalCondition;
    }

    /// <summary>The index of the system in its batch, from 0.</summary>
    public int Index { get; }

    /// <summary>Why the system was not solved.</summary>
    public SolveStatus Status { get; } = SolveStatus.Singular;

    /// <summary>The estimate of the reciprocal condition number, or NaN if the matrix is not finite.</summary>
    public double ReciprocalCondition { get; } = double.NaN;

    private static string Describe(string subject, SolveStatus status, double reciprocalCondition)
    {
        if (status != SolveStatus.Singular)
        {
            return $"{subject} is not finite: it holds a NaN or an infinity, or its solution overflows.";
        }

        string estimate = reciprocalCondition.ToString("G2", CultureInfo.InvariantCulture);
        return $"{subject} is singular to working precision: its reciprocal condition number is {estimate}. "
            + "Look for an equation that follows from the others.";
    }
}

/// <summary>The solution and the status of each system in a batch.</summary>
/// <typeparam name="T"><see cref="float"/> or <see cref="double"/>.</typeparam>
public sealed class Solutions<T>
{
    internal Solutions(int count, int solutionLength)
    {
        Values = new T[count * solutionLength];
        Statuses = new SolveStatus[count];
        ReciprocalConditions = new T[count];
    }

    /// <summary>
    /// The solutions, one after another. Each has a row for each unknown and a column for each right-hand side.
    /// </summary>
    public T[] Values { get; }

    /// <summary>The status of each system.</summary>
    public SolveStatus[] Statuses { get; }

    /// <summary>
    /// For each system, an estimate of the reciprocal condition number of its equilibrated matrix, in the 1-norm. At
    /// 1e-k, a solution may have lost k digits. It is NaN for a matrix that is not finite.
    /// </summary>
    public T[] ReciprocalConditions { get; }

    /// <summary>Finds the systems that were not solved.</summary>
    /// <returns>Their indices, in rising order.</returns>
    public int[] GetFailures() =>
        [.. Enumerable.Range(0, Statuses.Length).Where(index => Statuses[index] != SolveStatus.Solved)];

    /// <summary>Gets the solution of one system.</summary>
    /// <param name="index">The system's index, from 0.</param>
    /// <returns>A part of <see cref="Values"/>.</returns>
    /// <exception cref="ArgumentOutOfRangeException">There is no such system.</exception>
    /// <exception cref="UnsolvedSystemException">The system was not solved.</exception>
    public Span<T> GetSolution(int index)
    {
        Require.InRange(index, 0, Statuses.Length - 1, nameof(index));
        ThrowIfUnsolved(index);
        int solutionLength = Values.Length / Statuses.Length;
        return Values.AsSpan(index * solutionLength, solutionLength);
    }

    internal void ThrowIfUnsolved(int index)
    {
        if (Statuses[index] != SolveStatus.Solved)
        {
            string subject = Statuses.Length == 1 ? "The system" : $"The system at index {index}";
            double estimate = Convert.ToDouble(ReciprocalConditions[index], CultureInfo.InvariantCulture);
            throw new UnsolvedSystemException(subject, index, Statuses[index], estimate);
        }
    }
}
