namespace WarpFft;

/// <summary>What became of one system. The solution of one that failed is all NaN.</summary>
public enum SolveStatus
{
    /// <summary>It has a solution.</summary>
    Solved = 0,

    /// <summary>A pivot was 0, or no more than the rounding error of the entry that it came from.</summary>
    Singular = 1,

    /// <summary>It holds a NaN or an infinity, or its solution overflows.</summary>
    NotFinite = 2,
}

/// <summary>A system that had to be solved is singular or not finite.</summary>
public sealed class UnsolvedSystemException : WarpFftException
{
    internal UnsolvedSystemException(string subject, int index, SolveStatus status)
        : base(status == SolveStatus.Singular
            ? $"{subject} is singular: it has no single solution. Look for an equation that follows from the others."
            : $"{subject} is not finite: it holds a NaN or an infinity, or its solution overflows.") => (Index, Status) = (index, status);

    /// <summary>Its place in the batch, from 0.</summary>
    public int Index { get; }

    /// <summary>Why it failed.</summary>
    public SolveStatus Status { get; }
}

/// <summary>The solution and the status of each system in a batch.</summary>
/// <typeparam name="T"><see cref="float"/> or <see cref="double"/>.</typeparam>
public sealed class Solutions<T>
{
    internal Solutions(int count, int each) => (Values, Statuses) = (new T[count * each], new SolveStatus[count]);

    /// <summary>One solution after another. Each has a row for each unknown and a column for each right-hand side.</summary>
    public T[] Values { get; }

    /// <summary>One for each system.</summary>
    public SolveStatus[] Statuses { get; }

    /// <summary>The indices of the systems that were not solved.</summary>
    public int[] GetFailures() => [.. Enumerable.Range(0, Statuses.Length).Where(index => Statuses[index] != SolveStatus.Solved)];

    /// <summary>The solution of a system, counted from 0.</summary>
    /// <exception cref="ArgumentOutOfRangeException">There is no such system.</exception>
    /// <exception cref="UnsolvedSystemException">It has none.</exception>
    public Span<T> GetSolution(int index)
    {
        Require.InRange(index, 0, Statuses.Length - 1, nameof(index));
        int each = Values.Length / Statuses.Length;
        return Statuses[index] == SolveStatus.Solved
            ? Values.AsSpan(index * each, each)
            : throw new UnsolvedSystemException(Statuses.Length == 1 ? "The system" : $"The system at index {index}", index, Statuses[index]);
    }
}
