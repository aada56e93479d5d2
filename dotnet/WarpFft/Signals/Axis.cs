namespace WarpFft;

/// <summary>
/// The frequencies or times of a result. They are computed on first use, because that takes about as long as a short
/// transform.
/// </summary>
internal sealed class Axis(int length, Func<double[]> compute)
{
    private double[]? _values;

    public int Length => length;

    public double[] Values => LazyInitializer.EnsureInitialized(ref _values, compute)!;

    public Axis Copy() => FromValues([.. Values]);

    /// <summary>Returns a copy of this frequency axis in rising order.</summary>
    public Axis Centre() => FromValues(Centre(Values));

    /// <summary>
    /// Returns a copy of rows of bins on this frequency axis, each rotated so that its lowest frequency comes first.
    /// </summary>
    public T[] Centre<T>(T[] rows)
    {
        int lowest = Array.IndexOf(Values, Values.Min());
        var result = new T[rows.Length];
        Fft.RotateRows<T>(rows, length, length - lowest, result);
        return result;
    }

    private static Axis FromValues(double[] values) => new(values.Length, () => values);
}
