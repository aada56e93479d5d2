namespace WarpFft.Tests.Support;

/// <summary>A real number of about 100 bits: an unevaluated sum of two doubles.</summary>
internal readonly record struct Wide(double High, double Low = 0)
{
    public static Wide Pi => new(Math.PI, 1.2246467991473532e-16);

    public static Wide operator -(Wide a) => new(-a.High, -a.Low);

    public static Wide operator +(Wide a, Wide b)
    {
        double sum = a.High + b.High;
        double part = sum - a.High;
        return Normalise(sum, a.High - (sum - part) + (b.High - part) + a.Low + b.Low);
    }

    public static Wide operator *(Wide a, Wide b)
    {
        double product = a.High * b.High;
        return Normalise(
            product, Math.FusedMultiplyAdd(a.High, b.High, -product) + (a.High * b.Low) + (a.Low * b.High));
    }

    public static Wide operator /(Wide a, double divisor)
    {
        double quotient = a.High / divisor;
        return Normalise(quotient, (Math.FusedMultiplyAdd(-quotient, divisor, a.High) + a.Low) / divisor);
    }

    private static Wide Normalise(double high, double low)
    {
        double sum = high + low;
        return new Wide(sum, low - (sum - high));
    }
}

internal readonly record struct WideComplex(Wide Real, Wide Imaginary = default)
{
    public WideComplex Conjugate => new(Real, -Imaginary);

    public static WideComplex operator -(WideComplex a) => new(-a.Real, -a.Imaginary);

    public static WideComplex operator +(WideComplex a, WideComplex b) =>
        new(a.Real + b.Real, a.Imaginary + b.Imaginary);

    public static WideComplex operator *(WideComplex a, WideComplex b) =>
        new((a.Real * b.Real) + -(a.Imaginary * b.Imaginary), (a.Real * b.Imaginary) + (a.Imaginary * b.Real));

    /// <summary>exp(-pi i k / n) for k below 2n, as powers of the first, which comes from its series.</summary>
    public static WideComplex[] HalfStepRoots(int n)
    {
        WideComplex one = new(new Wide(1));
        WideComplex step = default;
        for (int term = 50; term > 0; term--)
        {
            step = one + (step * new WideComplex(default, -Wide.Pi / n / term));
        }

        var roots = new WideComplex[2 * n];
        for (int k = 0; k < roots.Length; k++)
        {
            roots[k] = k == 0 ? one : roots[k - 1] * step;
        }

        return roots;
    }
}
