namespace WarpFft.Tests.Support;

/// <summary>
/// Compares a result with a checksum of a Python library's result. <c>fingerprints.py</c> computes the checksums, and
/// explains the method.
/// </summary>
internal static class Fingerprint
{
    /// <summary>Returns the noise of <c>fingerprints.py</c>: from -0.25 to 0.75, and exact as floats.</summary>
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

    /// <summary>
    /// Asserts that the relative L2 error, as estimated from the fingerprint, is within the tolerance.
    /// </summary>
    public static void Verify(double[]? fingerprint, double[] numbers, double tolerance, string label)
    {
        Assert.NotNull(fingerprint);
        double size = fingerprint[0];
        double norm = fingerprint[1];
        double[] sums = fingerprint[2..];
        Assert.True(size == numbers.Length, $"{label}: expected {size} numbers, but got {numbers.Length}");
        double error = Math.Sqrt(sums.Select((sum, row) => Math.Pow(SignedSum(numbers, 10 + row) - sum, 2)).Average());
        Assert.True(error <= (tolerance * norm) + 1e-16, $"{label}: an error of {error / norm:G3}");
    }

    /// <summary>Sums the numbers under seeded random signs, with Kahan's compensation.</summary>
    private static double SignedSum(double[] numbers, int seed)
    {
        double sum = 0;
        double compensation = 0;
        foreach ((double number, double sign) in numbers.Zip(Noise(numbers.Length, seed)))
        {
            double term = (sign < 0.25 ? -number : number) - compensation;
            double next = sum + term;
            compensation = next - sum - term;
            sum = next;
        }

        return sum;
    }
}
