using System.Runtime.CompilerServices;
using WarpFft.Interop;

namespace WarpFft;

/// <summary>
/// Argument checks. None allocates unless it fails. In each, <c>parameter</c> is the public parameter's name.
/// </summary>
internal static class Require
{
    public static T NotNull<T>(T? value, string parameter)
        where T : class => value ?? throw new ArgumentNullException(parameter);

    /// <summary>Checks that a buffer is not null, and returns its handle.</summary>
    public static NativeHandle Buffer<T>(DeviceBuffer<T> buffer, string parameter)
        where T : unmanaged => NotNull(buffer, parameter).Handle;

    /// <summary>
    /// Checks a range. The message calls the value <paramref name="noun"/>, or else by the parameter's name.
    /// </summary>
    public static void InRange(long value, long min, long max, string parameter, string? noun = null)
    {
        if (value < min || value > max)
        {
            throw new ArgumentOutOfRangeException(
                parameter, $"The {noun ?? parameter} must be from {min} to {max}, but is {value}.");
        }
    }

    /// <summary>Checks the value in a property's setter, and returns it. Null is allowed.</summary>
    public static long? AtLeast(long? value, long min, [CallerMemberName] string property = "") => value < min
        ? throw new ArgumentOutOfRangeException(nameof(value), $"{property} must be at least {min}, but is {value}.")
        : value;

    /// <inheritdoc cref="AtLeast(long?, long, string)"/>
    public static int? AtLeast(int? value, int min, [CallerMemberName] string property = "") =>
        (int?)AtLeast((long?)value, min, property);

    /// <summary>Refuses a number, which the message calls <paramref name="noun"/>, unless finite and above 0.</summary>
    public static void Positive(double value, string parameter, string noun)
    {
        if (!(value > 0) || double.IsInfinity(value))
        {
            throw new ArgumentOutOfRangeException(parameter, $"The {noun} must be finite and above 0, but is {value}.");
        }
    }

    public static void Length(long actual, long expected, string parameter, string? noun = null)
    {
        if (actual != expected)
        {
            throw new ArgumentException(
                $"The {noun ?? parameter} must hold {expected} values, but holds {actual}.", parameter);
        }
    }

    /// <summary>Refuses a 2-D array that is null, or whose rows have another length.</summary>
    public static void Columns<T>(T[,] array, long expected, string parameter)
    {
        if (NotNull(array, parameter).GetLength(1) != expected)
        {
            throw new ArgumentException(
                $"The array must have rows of {expected} values, but is {array.GetLength(0)} x {array.GetLength(1)}.",
                parameter);
        }
    }

    public static void MinLength(int actual, double min, string parameter)
    {
        if (actual < min)
        {
            throw new ArgumentException(
                $"The {parameter} must hold at least {min} values, but holds {actual}.", parameter);
        }
    }

    /// <summary>Checks that an input divides into equal channels, and returns the length of one.</summary>
    public static int ChannelLength(int length, int channels, string parameter, string unit = "values")
    {
        if (length % channels != 0)
        {
            throw new ArgumentException(
                $"The {parameter} must hold {channels} channels of equal length, but holds {length} {unit}.",
                parameter);
        }

        return length / channels;
    }

    /// <summary>Checks that one array can hold the results of all items, and returns its length.</summary>
    public static int ResultLength(long itemLength, int items, string? parameter)
    {
        double length = (double)itemLength * items;
        if (length > int.MaxValue)
        {
            throw new ArgumentException(
                $"The result has {length} values, more than an array holds. Use a plan and device buffers.", parameter);
        }

        return (int)length;
    }

    public static unsafe void Disjoint<TInput, TOutput>(ReadOnlySpan<TInput> input, Span<TOutput> destination)
        where TInput : unmanaged
        where TOutput : unmanaged
    {
        fixed (TInput* inputStart = &input.Start())
        fixed (TOutput* destinationStart = destination)
        {
            void* inputEnd = inputStart + input.Length;
            void* destinationEnd = destinationStart + destination.Length;
            if (!input.IsEmpty && inputStart < destinationEnd && destinationStart < inputEnd)
            {
                throw new ArgumentException("The input and the destination overlap.", nameof(destination));
            }
        }
    }

    /// <summary>
    /// Checks that a buffer's length is at least 1 and does not overflow, and returns its size in bytes.
    /// </summary>
    public static unsafe ulong BufferBytes<T>(long length, string parameter)
        where T : unmanaged
    {
        InRange(length, 1, long.MaxValue / sizeof(T), parameter, "length");
        return (ulong)(length * sizeof(T));
    }
}
