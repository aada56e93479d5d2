namespace WarpFft.Tool.Formats.Tables;

/// <summary>The differences between a column's neighbouring values.</summary>
internal sealed class Steps
{
    public Steps(ReadOnlySpan<double> values)
    {
        Mean = (values[^1] - values[0]) / (values.Length - 1);
        (double drift, double grain, int falls) = (0, Math.Pow(10, Math.Floor(Math.Log10(Mean / 4))), 0);
        (Worst, AreWhole) = (Mean, double.IsInteger(values[0]));
        for (int index = 1; index < values.Length; index++)
        {
            double step = values[index] - values[index - 1];
            if (Math.Abs(step - Mean) > Math.Abs(Worst - Mean))
            {
                (Worst, WorstRow) = (step, index);
            }

            drift = Math.Max(drift, Math.Abs(values[index] - values[0] - (index * Mean)));
            grain = Math.Abs(Math.IEEERemainder(step, grain)) < grain / 100 ? grain : 0;
            falls += step >= 0 ? 0 : 1;
            AreWhole &= double.IsInteger(step);
        }

        Rises = Mean > 0 && falls <= values.Length / 10;
        IsSteady = Math.Abs(Worst - Mean) < Mean / 2;
        IsEven = IsSteady && (Math.Abs(Worst - Mean) <= Mean / 100 || drift <= grain);
    }

    public double Mean { get; }

    /// <summary>The step that is furthest from the mean.</summary>
    public double Worst { get; }

    /// <summary>The value that it leads to.</summary>
    public int WorstRow { get; }

    /// <summary>Whether the values are whole numbers.</summary>
    public bool AreWhole { get; }

    /// <summary>Whether hardly any goes down.</summary>
    public bool Rises { get; }

    /// <summary>Whether they rise with no row missing or repeated, though perhaps with jitter.</summary>
    public bool IsSteady { get; }

    /// <summary>Whether they are equal to 1%, or to the rounding of their last digit.</summary>
    public bool IsEven { get; }

    public bool IsCount => AreWhole && Mean == 1 && Worst == 1;
}
