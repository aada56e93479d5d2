namespace WarpFft.Tool.Formats.Tables;

/// <summary>Describes the differences between consecutive values, to tell a column of times from a signal.</summary>
internal sealed class StepStatistics
{
    /// <summary>Quantiles are taken from at most this many steps, so their cost does not grow with the table.</summary>
    private const int MaxSampledSteps = 1 << 16;

    private readonly double[] _sortedSteps;

    public StepStatistics(ReadOnlySpan<double> values)
    {
        int steps = Math.Max(0, values.Length - 1);
        int rises = 0;
        int falls = 0;
        AreWhole = values.IsEmpty || double.IsInteger(values[0]);
        for (int index = 1; index < values.Length; index++)
        {
            rises += values[index] > values[index - 1] ? 1 : 0;
            falls += values[index] < values[index - 1] ? 1 : 0;
            AreWhole &= double.IsInteger(values[index]);
        }

        _sortedSteps = new double[Math.Min(steps, MaxSampledSteps)];
        for (int index = 0; index < _sortedSteps.Length; index++)
        {
            // A large prime scatters the picks, so that they do not follow a pattern that repeats in the steps.
            int position = (int)(index * 2_654_435_761L % steps);
            _sortedSteps[index] = values[position + 1] - values[position];
        }

        Array.Sort(_sortedSteps);
        Median = _sortedSteps.ElementAtOrDefault((_sortedSteps.Length - 1) / 2);
        Mean = steps == 0 ? 0 : (values[^1] - values[0]) / steps;
        IsFalling = falls > rises;
        ChangingShare = (double)(rises + falls) / Math.Max(1, steps);
        IsMonotonic = (IsFalling ? Mean < 0 : Mean > 0) && Math.Min(rises, falls) <= values.Length / 10;
        IsStrictlyMonotonic = steps > 0 && Math.Max(rises, falls) == steps;
    }

    /// <summary>The steps in ascending order, or a sample of them for a long column.</summary>
    public IReadOnlyList<double> SortedSteps => _sortedSteps;

    public double Median { get; }

    public double Mean { get; }

    /// <summary>Whether all values are whole numbers.</summary>
    public bool AreWhole { get; }

    /// <summary>Whether more steps go down than up.</summary>
    public bool IsFalling { get; }

    /// <summary>The share of the steps that are not 0. It is lower for a coarser clock.</summary>
    public double ChangingShare { get; }

    /// <summary>Whether the values move one way, with at most a tenth of the steps going back.</summary>
    public bool IsMonotonic { get; }

    public bool IsStrictlyMonotonic { get; }

    /// <summary>Whether the values move one way, mostly by about the same step.</summary>
    public bool IsRegular =>
        IsMonotonic && Mean / Median >= 0.5 && Share(step => Math.Abs((step / Median) - 1) < 0.5) > 0.8;

    /// <summary>Whether the values are whole numbers, and every step is 1.</summary>
    public bool IsCount => AreWhole && IsStrictlyMonotonic && Mean == 1;

    /// <summary>The share of the steps that pass a test.</summary>
    public double Share(Func<double, bool> test) => (double)_sortedSteps.Count(test) / _sortedSteps.Length;
}
