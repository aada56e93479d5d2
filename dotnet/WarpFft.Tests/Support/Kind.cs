namespace WarpFft.Tests.Support;

/// <summary>
/// A sample type. Tests hold data of every kind as an array of doubles, with two scalars for a complex value.
/// </summary>
public enum Kind
{
    Real32,
    Real64,
    Complex32,
    Complex64,
}

internal static class Kinds
{
    public static bool IsReal(this Kind kind) => kind is Kind.Real32 or Kind.Real64;

    public static bool IsDouble(this Kind kind) => kind is Kind.Real64 or Kind.Complex64;

    /// <summary>Returns the number of scalars in one row of bins or of samples.</summary>
    public static int ScalarCount(this Kind kind, int length, bool ofBins) =>
        !kind.IsReal() ? 2 * length : ofBins ? 2 * ((length / 2) + 1) : length;

    /// <summary>Returns seeded noise that is exact in the kind's precision.</summary>
    public static double[] Noise(this Kind kind, int count, int seed = 1)
    {
        var random = new Random(seed);
        double[] numbers = new double[count];
        foreach (ref double number in numbers.AsSpan())
        {
            // The sine fills all 53 bits, so that the first additions are not exact.
            number = Math.Sin(100 * random.NextDouble());
            number = kind.IsDouble() ? number : (float)number;
        }

        return numbers;
    }
}
