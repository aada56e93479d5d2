namespace WarpFft.Tool.Formats.Tables;

/// <summary>
/// Decides whether rising times are those of evenly spaced samples, and estimates their interval.
/// </summary>
/// <remarks>
/// A line is fitted to the times by least squares. A clock's ticks, rounding and jitter leave residuals that are no
/// larger than the scatter of the steps. Missing rows and a drifting rate leave larger ones, which last for many rows.
/// </remarks>
internal sealed class SampleTimes
{
    /// <summary>The most of a record that may be missing.</summary>
    public const double MaxGapShare = 0.1;

    /// <summary>A residual below this share of a step is always tolerated.</summary>
    private const double MinTolerance = 0.05;

    /// <summary>The steps on each side of a step that give the local interval.</summary>
    private const int NeighbourSteps = 7;

    private readonly double[] _times;

    /// <summary>With a coarse clock, a step above this one is a tick.</summary>
    private readonly double _tickThreshold;

    /// <summary>The median step or, with a coarse clock, the median tick.</summary>
    private readonly double _usualStep;

    /// <summary>The residual that ticks, rounding and jitter explain.</summary>
    private readonly double _tolerance;

    /// <param name="times">At least two finite times. The array is kept, and may be changed.</param>
    public SampleTimes(double[] times)
    {
        _times = times;
        var steps = new StepStatistics(times);
        double minShare = 2.5 / (times.Length - 1);
        bool isBatched =
            steps.Median < steps.Mean / 10 && steps.Share(step => step > steps.Mean) > Math.Max(0.03, minShare);
        IsCoarse = steps.Median <= 0 || isBatched || steps.Share(step => step == 0) > Math.Max(0.1, minShare);
        _tickThreshold = isBatched && steps.Median > 0 ? steps.Mean : 0;
        _usualStep = IsCoarse ? MedianTick() : steps.Median;
        _tolerance = IsCoarse ? 0.75 * _usualStep : FindTolerance(steps);
        TypicalStep = IsCoarse ? _usualStep * steps.Share(step => step > _tickThreshold) : _usualStep;

        double maxFall = IsCoarse ? 1.5 * _usualStep : _tolerance;
        FirstRowOutOfOrder = FindRow(row => StepTo(row) < -maxFall);
        if (FirstRowOutOfOrder is not null || FittedRows().Take(2).Count() < 2)
        {
            return;
        }

        HasInterval = true;
        IsEven = FitLine() && FindRow(IsJump) is null;
        if (!IsEven)
        {
            MakeIncreasing();
            MeasureGaps();
            Interval = (times[^1] - times[0]) / (times.Length - 1);
            RelativeError = 0;
        }

        // Times that were printed with 15 digits limit the precision of the interval.
        RelativeError += 1e-14 * Math.Max(Math.Abs(times[0]), Math.Abs(times[^1])) / (times[^1] - times[0]);
    }

    /// <summary>The times. If they are uneven, rows that share a stamp have been spread over their tick.</summary>
    public double[] Times => _times;

    /// <summary>Whether several rows share each stamp, because the clock is coarse or rows arrive in batches.</summary>
    public bool IsCoarse { get; }

    /// <summary>The first row whose time goes back by more than the clock explains.</summary>
    public int? FirstRowOutOfOrder { get; }

    /// <summary>False if the times are out of order, or if the clock ticks too seldom to give an interval.</summary>
    public bool HasInterval { get; }

    public bool IsEven { get; }

    /// <summary>
    /// The interval of the samples or, if they are uneven, of an even grid of the same count and span.
    /// </summary>
    public double Interval { get; private set; }

    /// <summary>The uncertainty of <see cref="Interval"/>, as a share of it.</summary>
    public double RelativeError { get; private set; }

    /// <summary>The usual time from one row to the next, which gaps do not affect.</summary>
    public double TypicalStep { get; }

    /// <summary>The share of the record that is missing.</summary>
    public double GapShare { get; private set; }

    /// <summary>The row that follows the longest gap, if there is a gap.</summary>
    public int? RowAfterLongestGap { get; private set; }

    /// <summary>
    /// The first double step and the steps in a cycle, if one step in a fixed cycle is twice as long as the others.
    /// Rows dropped in that cycle, and a clock whose tick is one step, give such times alike.
    /// </summary>
    public (int Row, int Cycle)? FindCycleOfDoubleSteps()
    {
        double shortest = Enumerable.Range(1, _times.Length - 1).Min(StepTo);
        bool Spans(int row, int steps) => Math.Abs(StepTo(row) - (steps * shortest)) < MinTolerance * shortest;

        int[] doubles = [.. Enumerable.Range(1, _times.Length - 1).Where(row => Spans(row, 2)).Take(3)];
        if (doubles is not [int first, int second, _])
        {
            return null;
        }

        int cycle = second - first;
        bool repeats = FindRow(row => !Spans(row, (row - first) % cycle == 0 ? 2 : 1)) is null;
        return repeats ? (first, cycle) : null;
    }

    private static double FindTolerance(StepStatistics steps)
    {
        double median = steps.Median;
        double[] deviations = [.. steps.SortedSteps.Select(step => Math.Abs(step - median)).Order()];
        double scatter = deviations[(int)(0.9 * (deviations.Length - 1))];

        // Steps that scatter by a whole step come from a clock that is barely finer than the samples.
        double jitter = scatter < 0.75 * median ? 1.5 * scatter : 0.6 * median;

        // Rounding to the last printed digit moves a time by half of that digit.
        double digit = Math.Pow(10, Math.Floor(Math.Log10(median / 2)));
        bool isRounded = steps.SortedSteps.All(step => Math.Abs(Math.IEEERemainder(step, digit)) < digit / 100);
        return Math.Max(Math.Max(jitter, isRounded ? 0.6 * digit : 0), MinTolerance * median);
    }

    private double StepTo(int row) => _times[row] - _times[row - 1];

    private int? FindRow(Func<int, bool> test)
    {
        int row = Enumerable.Range(1, _times.Length - 1).FirstOrDefault(test);
        return row > 0 ? row : null;
    }

    /// <summary>With a coarse clock, only the first row after each tick has an accurate time.</summary>
    private IEnumerable<int> FittedRows() => IsCoarse
        ? Enumerable.Range(1, _times.Length - 1).Where(row => StepTo(row) > _tickThreshold)
        : Enumerable.Range(0, _times.Length);

    private double MedianTick()
    {
        double[] ticks = [.. FittedRows().Take(1 << 16).Select(StepTo).Order()];
        return ticks.ElementAtOrDefault((ticks.Length - 1) / 2);
    }

    /// <summary>Sets the interval and its error, and returns whether the times follow the fitted line.</summary>
    private bool FitLine()
    {
        // The fit is to the deviations from the chord, which keeps its sums small and accurate.
        double chord = (_times[^1] - _times[0]) / (_times.Length - 1);
        double Deviation(int row) => _times[row] - _times[0] - (chord * row);

        IEnumerable<int> rows = FittedRows();
        double meanRow = rows.Average();
        double meanDeviation = rows.Average(Deviation);
        double spread = rows.Sum(row => (row - meanRow) * (row - meanRow));
        double slope = rows.Sum(row => (row - meanRow) * (Deviation(row) - meanDeviation)) / spread;
        double Residual(int row) => Deviation(row) - meanDeviation - (slope * (row - meanRow));

        Interval = chord + slope;
        double variance = rows.Sum(row => Residual(row) * Residual(row)) / Math.Max(1, rows.Count() - 2);
        RelativeError = 4 * Math.Sqrt(variance / spread) / Interval;

        // One or two late stamps are tolerated. Three outliers among five rows are a lasting deviation.
        uint recentOutliers = 0;
        foreach (int row in rows)
        {
            recentOutliers = ((recentOutliers << 1) | (Math.Abs(Residual(row)) > _tolerance ? 1u : 0u)) & 0b11111;
            if (uint.PopCount(recentOutliers) >= 3)
            {
                return false;
            }
        }

        return Interval > 0;
    }

    /// <summary>Whether the step to a row is too long, and the next step does not make up for it.</summary>
    private bool IsJump(int row)
    {
        double excess = StepTo(row) - _usualStep;
        double madeUp = row + 1 < _times.Length ? Math.Max(0, _usualStep - StepTo(row + 1)) : 0;
        return excess - madeUp > (0.5 * _usualStep) + _tolerance;
    }

    /// <summary>
    /// Removes the small falls that were tolerated, and spreads rows that share a stamp over their tick.
    /// </summary>
    private void MakeIncreasing()
    {
        for (int row = 1; row < _times.Length; row++)
        {
            _times[row] = Math.Max(_times[row], _times[row - 1]);
        }

        int[] ticks = IsCoarse ? [0, .. FittedRows(), _times.Length] : [];
        foreach ((int first, int end) in ticks.Zip(ticks.Skip(1)))
        {
            double duration = end < _times.Length ? Math.Min(_times[end] - _times[first], _usualStep) : _usualStep;
            double step = duration / (end - first);

            // The record starts and ends inside a tick, so those two runs keep the usual spacing.
            bool isPartial = first == 0 || end == _times.Length;
            step = isPartial ? Math.Min(step, TypicalStep) : step;
            double start = first == 0 ? _times[0] + duration - (step * end) : _times[first];
            for (int row = first; row < end; row++)
            {
                _times[row] = start + ((row - first) * step);
            }
        }
    }

    /// <summary>A gap is a step far longer than the steps on both sides of it. A change of rate is no gap.</summary>
    private void MeasureGaps()
    {
        double longest = 0;
        double total = 0;
        for (int row = 1; row < _times.Length; row++)
        {
            double local =
                Math.Max(MedianStep(row - NeighbourSteps, row), MedianStep(row + 1, row + 1 + NeighbourSteps));
            double missing = StepTo(row) > 1.6 * local && local > 0 ? StepTo(row) - local : 0;
            total += missing;
            if (missing > longest)
            {
                longest = missing;
                RowAfterLongestGap = row;
            }
        }

        GapShare = total / (_times[^1] - _times[0]);
    }

    /// <summary>The median of the steps to some rows, or 0 if none of those rows exists.</summary>
    private double MedianStep(int firstRow, int endRow)
    {
        Span<double> steps = stackalloc double[NeighbourSteps];
        int count = 0;
        for (int row = Math.Max(1, firstRow); row < Math.Min(endRow, _times.Length); row++)
        {
            steps[count++] = StepTo(row);
        }

        steps[..count].Sort();
        return count == 0 ? 0 : steps[(count - 1) / 2];
    }
}
