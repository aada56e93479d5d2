namespace WarpFft;

/// <summary>Checks of arguments. None allocates unless it fails.</summary>
internal static class Require
{
    public static T NotNull<T>(T? value, string name)
        where T : class => value ?? throw new ArgumentNullException(name);

    public static void InRange(long value, long least, long most, string name)
    {
        if (value < least || value > most)
        {
            throw new ArgumentOutOfRangeException(name, $"The {name} must be from {least} to {most}, but is {value}.");
        }
    }

    public static void Length(long actual, long expected, string name)
    {
        if (actual != expected)
        {
            throw new ArgumentException($"The {name} must hold {expected} values, but holds {actual}.", name);
        }
    }

    /// <summary>The bytes in <paramref name="length"/> values, which must be at least one and not overflow.</summary>
    public static unsafe ulong Bytes<T>(long length)
        where T : unmanaged
    {
        InRange(length, 1, long.MaxValue / sizeof(T), nameof(length));
        return (ulong)(length * sizeof(T));
    }
}
