namespace WarpFft;

/// <summary>Checks and arithmetic on the dimensions of a node.</summary>
internal static class NodeShapes
{
    public const long MaxCount = FftProblem.MaxLength;

    private const int MaxRank = 16;

    public static string Describe(long[] dimensions) =>
        dimensions.Length == 0 ? "one number" : string.Join(" x ", dimensions);

    /// <summary>The number of elements, for dimensions that have passed <see cref="Check"/>.</summary>
    public static long Volume(long[] dimensions) => dimensions.Aggregate(1L, (volume, count) => volume * count);

    /// <summary>Checks the limits of a node's dimensions.</summary>
    public static void Check(long[] dimensions, string parameter)
    {
        Require.InRange(Require.NotNull(dimensions, parameter).Length, 0, MaxRank, parameter, "count of dimensions");
        double volume = dimensions.Aggregate(1.0, (product, count) => product * count);
        if (dimensions.Any(count => count is < 1 or > MaxCount) || volume > int.MaxValue)
        {
            throw new ArgumentException(
                $"Each dimension of a node must be from 1 to {MaxCount}, and their product at most {int.MaxValue}, "
                + $"but they are {Describe(dimensions)}.",
                parameter);
        }
    }

    /// <summary>The dimensions that both broadcast to, or null if there are none.</summary>
    public static long[]? Broadcast(long[] first, long[] second)
    {
        long[] result = [.. first.Length > second.Length ? first : second];
        long[] shorter = first.Length > second.Length ? second : first;
        for (int fromEnd = 1; fromEnd <= shorter.Length; fromEnd++)
        {
            long count = shorter[shorter.Length - fromEnd];
            ref long common = ref result[result.Length - fromEnd];
            if (count != common && count != 1 && common != 1)
            {
                return null;
            }

            common = Math.Max(common, count);
        }

        return result;
    }

    /// <summary>A copy of the dimensions with another count along one axis.</summary>
    public static long[] With(long[] dimensions, int axis, long count)
    {
        long[] result = [.. dimensions];
        result[axis] = count;
        return result;
    }

    /// <summary>The dimensions without the last ones.</summary>
    public static long[] Leading(long[] dimensions, int dropped) => [.. dimensions.Take(dimensions.Length - dropped)];
}
