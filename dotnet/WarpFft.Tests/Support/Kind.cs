namespace WarpFft.Tests.Support;

/// <summary>A type of sample. Tests hold every kind as doubles, a complex value as two.</summary>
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

    /// <summary>The numbers in a row of bins or of samples.</summary>
    public static int Numbers(this Kind kind, int length, bool ofBins) =>
        !kind.IsReal() ? 2 * length : ofBins ? 2 * ((length / 2) + 1) : length;

    /// <summary>Seeded noise that the kind's precision holds exactly.</summary>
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
