namespace WarpFft.Tests.Support;

/// <summary>A real number of about 100 bits: an unevaluated sum of two doubles.</summary>
internal readonly record struct DoubleDouble(double High, double Low = 0)
{
    public static DoubleDouble Pi => new(Math.PI, 1.2246467991473532e-16);

    public static DoubleDouble operator -(DoubleDouble a) => new(-a.High, -a.Low);

    public static DoubleDouble operator +(DoubleDouble a, DoubleDouble b)
    {
        double sum = a.High + b.High;
        double part = sum - a.High;
        return Normalise(sum, a.High - (sum - part) + (b.High - part) + a.Low + b.Low);
    }

    public static DoubleDouble operator *(DoubleDouble a, DoubleDouble b)
    {
        double product = a.High * b.High;
        return Normalise(
            product, Math.FusedMultiplyAdd(a.High, b.High, -product) + (a.High * b.Low) + (a.Low * b.High));
    }

    public static DoubleDouble operator /(DoubleDouble a, double divisor)
    {
        double quotient = a.High / divisor;
        return Normalise(quotient, (Math.FusedMultiplyAdd(-quotient, divisor, a.High) + a.Low) / divisor);
    }

    private static DoubleDouble Normalise(double high, double low)
    {
        double sum = high + low;
        return new DoubleDouble(sum, low - (sum - high));
    }
}

internal readonly record struct ComplexDoubleDouble(DoubleDouble Real, DoubleDouble Imaginary = default)
{
    public ComplexDoubleDouble Conjugate => new(Real, -Imaginary);

    public static ComplexDoubleDouble operator -(ComplexDoubleDouble a) => new(-a.Real, -a.Imaginary);

    public static ComplexDoubleDouble operator +(ComplexDoubleDouble a, ComplexDoubleDouble b) =>
        new(a.Real + b.Real, a.Imaginary + b.Imaginary);

    public static ComplexDoubleDouble operator *(ComplexDoubleDouble a, ComplexDoubleDouble b) =>
        new((a.Real * b.Real) + -(a.Imaginary * b.Imaginary), (a.Real * b.Imaginary) + (a.Imaginary * b.Real));

    /// <summary>
    /// Returns exp(-pi i k / n) for k below 2n, as powers of the value at k = 1, which comes from its Taylor series.
    /// </summary>
    public static ComplexDoubleDouble[] HalfStepRoots(int n)
    {
        ComplexDoubleDouble one = new(new DoubleDouble(1));
        ComplexDoubleDouble step = default;
        for (int term = 50; term > 0; term--)
        {
            step = one + (step * new ComplexDoubleDouble(default, -DoubleDouble.Pi / n / term));
        }

        var roots = new ComplexDoubleDouble[2 * n];
        for (int k = 0; k < roots.Length; k++)
        {
            roots[k] = k == 0 ? one : roots[k - 1] * step;
        }

        return roots;
    }
}
