namespace WarpFft.Tool.Formats.Tables;

/// <summary>Interpolates unevenly spaced samples onto an even grid of the same count and span.</summary>
/// <remarks>
/// The curve is a natural cubic spline, which keeps a tone's amplitude where straight lines would lower it. A spline
/// overshoots across a long gap, so it ends on each side of one, and the gap is bridged by a straight line.
/// </remarks>
internal static class SplineResampler
{
    /// <summary>The spline ends at a sample where one interval is over this many times the other.</summary>
    private const double MaxIntervalRatio = 2.5;

    /// <param name="times">The times of the samples, which never fall.</param>
    /// <param name="values">The samples, which are replaced by the interpolated ones.</param>
    public static void Resample(double[] times, Span<double> values)
    {
        double[] samples = values.ToArray();
        double[] curvature = SolveSecondDerivatives(times, samples);
        double interval = (times[^1] - times[0]) / (times.Length - 1);
        int left = 0;
        for (int index = 1; index < samples.Length - 1; index++)
        {
            double offset = index * interval;
            while (left + 2 < times.Length && times[left + 1] - times[0] < offset)
            {
                left++;
            }

            double width = times[left + 1] - times[left];
            double after = width > 0 ? (offset - (times[left] - times[0])) / width : 0;
            double before = 1 - after;
            double bend = ((1 + before) * curvature[left]) + ((1 + after) * curvature[left + 1]);
            values[index] = (before * samples[left]) + (after * samples[left + 1])
                - (before * after * bend * width * width / 6);
        }
    }

    /// <summary>Solves the spline's tridiagonal system by the Thomas algorithm.</summary>
    private static double[] SolveSecondDerivatives(double[] times, double[] samples)
    {
        double[] upper = new double[times.Length];
        double[] solution = new double[times.Length];
        for (int index = 1; index < times.Length - 1; index++)
        {
            double before = times[index] - times[index - 1];
            double after = times[index + 1] - times[index];
            if (Math.Max(before, after) >= MaxIntervalRatio * Math.Min(before, after))
            {
                continue;
            }

            double slopeBefore = (samples[index] - samples[index - 1]) / before;
            double slopeAfter = (samples[index + 1] - samples[index]) / after;
            double pivot = (2 * (before + after)) - (before * upper[index - 1]);
            upper[index] = after / pivot;
            solution[index] = ((6 * (slopeAfter - slopeBefore)) - (before * solution[index - 1])) / pivot;
        }

        for (int index = times.Length - 2; index > 0; index--)
        {
            solution[index] -= upper[index] * solution[index + 1];
        }

        return solution;
    }
}
