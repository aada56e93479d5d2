namespace WarpFft;

/// <summary>Makes plans for discrete sine transforms. Each can throw what <see cref="FftPlan.ForDouble(long, long, FftOptions)"/> does.</summary>
public static class DstPlan
{
    /// <summary>A plan for up to <paramref name="batch"/> rows of doubles, and a <paramref name="type"/> from 1 to 4.</summary>
    public static FftPlan<double, double> ForDouble(long length, long batch = 1, int type = 2, FftOptions? options = null) =>
        new(new Job(Family.Sine, length, type), batch, options);

    /// <summary>A plan for up to <paramref name="batch"/> arrays of doubles, and a <paramref name="type"/> from 1 to 4.</summary>
    public static FftPlan<double, double> ForDouble(FftShape shape, long batch = 1, int type = 2, FftOptions? options = null) =>
        new(new Job(Family.Sine, shape, type), batch, options);

    /// <summary>A plan for up to <paramref name="batch"/> rows of floats, and a <paramref name="type"/> from 1 to 4.</summary>
    public static FftPlan<float, float> ForSingle(long length, long batch = 1, int type = 2, FftOptions? options = null) =>
        new(new Job(Family.Sine, length, type), batch, options);

    /// <summary>A plan for up to <paramref name="batch"/> arrays of floats, and a <paramref name="type"/> from 1 to 4.</summary>
    public static FftPlan<float, float> ForSingle(FftShape shape, long batch = 1, int type = 2, FftOptions? options = null) =>
        new(new Job(Family.Sine, shape, type), batch, options);
}
