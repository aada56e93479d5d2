namespace WarpFft.Tests.Support;

internal static class Accuracy
{
    /// <summary>
    /// Checks the error bound on <paramref name="rows"/> rows of noise, with a plan made for a larger batch.
    /// </summary>
    public static void Check(
        Target target,
        Kind kind,
        int length,
        int rows,
        Oracle oracle,
        MemoryKind memory = MemoryKind.Spans,
        bool isForwardOnly = false)
    {
        using var fixture = Fixture.Create(kind, length, rows + 2, target.Options());
        foreach (bool isInverse in (bool[])(isForwardOnly ? [false] : [false, true]))
        {
            double[] input = kind.Noise(rows * kind.ScalarCount(length, isInverse), seed: length);
            double error = oracle.Error(kind, isInverse, input, fixture.Run(isInverse, input, memory));
            // Length 1 has a bound of 0, which the oracle's own rounding would exceed.
            double bound = target.ErrorBound(kind, length) + 1e-25;
            Assert.True(
                error <= bound,
                $"{kind} of length {length}, inverse: {isInverse}: the error {error:G3} is above {bound:G3}.");
        }
    }
}
