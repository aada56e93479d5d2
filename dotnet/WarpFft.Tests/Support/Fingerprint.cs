namespace WarpFft.Tests.Support;

/// <summary>The other half of <c>fingerprints.py</c>, which explains the method.</summary>
internal static class Fingerprint
{
    public static double[] Noise(long count, int seed)
    {
        double[] numbers = new double[count];
        for (int index = 0; index < count; index++)
        {
            ulong bits = ((ulong)index + ((ulong)seed << 32)) * 0x9E3779B97F4A7C15;
            bits = (bits ^ (bits >> 31)) * 0xBF58476D1CE4E5B9;
            bits = (bits ^ (bits >> 31)) * 0xBF58476D1CE4E5B9;
            numbers[index] = Math.ScaleB(bits >> 44, -20) - 0.25;
        }

        return numbers;
    }

    /// <summary>Fails unless the relative L2 error that the fingerprint shows is within the tolerance.</summary>
    public static void Verify(double[]? fingerprint, double[] numbers, double tolerance, string label)
    {
        Assert.True(
            fingerprint?[0] == numbers.Length, $"{label}: {numbers.Length} numbers in place of {fingerprint?[0]}");
        double[] sums = fingerprint![2..];
        double error = Math.Sqrt(sums.Select((sum, row) => Math.Pow(SignedSum(numbers, 10 + row) - sum, 2)).Average());
        Assert.True(error <= (tolerance * fingerprint[1]) + 1e-16, $"{label}: an error of {error / fingerprint[1]:G3}");
    }

    /// <summary>With Kahan's compensation.</summary>
    private static double SignedSum(double[] numbers, int seed)
    {
        double sum = 0;
        double lost = 0;
        foreach ((double number, double sign) in numbers.Zip(Noise(numbers.Length, seed)))
        {
            double term = (sign < 0.25 ? -number : number) - lost;
            double next = sum + term;
            lost = next - sum - term;
            sum = next;
        }

        return sum;
    }
}
