using WarpFft.Interop;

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

    /// <summary>The value of an option, which may be unset.</summary>
    public static long? AtLeast(long? value, long least, string name) =>
        value < least ? throw new ArgumentOutOfRangeException(name, $"The {name} must be at least {least}, but is {value}.") : value;

    public static unsafe void Apart<TIn, TOut>(ReadOnlySpan<TIn> input, Span<TOut> destination)
        where TIn : unmanaged
        where TOut : unmanaged
    {
        fixed (TIn* from = &input.Start())
        fixed (TOut* to = destination)
        {
            if (!input.IsEmpty && (void*)from < to + destination.Length && (void*)to < from + input.Length)
            {
                throw new ArgumentException("The input and the destination overlap.", nameof(destination));
            }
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
