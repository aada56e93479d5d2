using WarpFft.Tool.Data;

namespace WarpFft.Tool.Commands;

/// <summary>A polynomial trend. The value of each member is its number of terms.</summary>
internal enum Trend
{
    None = 0,
    Constant = 1,
    Linear = 2,
    Quadratic = 3,
}

internal static class Detrending
{
    /// <summary>Subtracts the least-squares trend in place, using the polynomials orthogonal on an even grid.</summary>
    public static void Remove(NumericArray signal, Trend trend)
    {
        for (int degree = 0; degree < Math.Min((int)trend, signal.Count); degree++)
        {
            for (int part = 0; part < signal.NumbersPerValue; part++)
            {
                RemoveTerm(signal.Numbers.AsSpan(part), signal.NumbersPerValue, signal.Count, degree);
            }
        }
    }

    private static void RemoveTerm(Span<double> numbers, int stride, int count, int degree)
    {
        double middle = (count - 1) / 2.0;
        double variance = (((double)count * count) - 1) / 12;
        double squaredNorm = count * degree switch
        {
            0 => 1,
            1 => variance,
            _ => variance * (((double)count * count) - 4) / 15,
        };
        double Basis(int sample) => degree switch
        {
            0 => 1,
            1 => sample - middle,
            _ => ((sample - middle) * (sample - middle)) - variance,
        };

        double coefficient = 0;
        for (int sample = 0; sample < count; sample++)
        {
            coefficient += numbers[sample * stride] * Basis(sample) / squaredNorm;
        }

        for (int sample = 0; sample < count; sample++)
        {
            numbers[sample * stride] -= coefficient * Basis(sample);
        }
    }
}
