using System.Runtime.InteropServices;

namespace WarpFft.Tool.Data;

/// <summary>
/// Presents an array of doubles as the real or complex elements, of either precision, that a plan takes.
/// </summary>
internal sealed class PlanBuffer<T>(double[] numbers)
    where T : unmanaged
{
    private static readonly bool s_isSingle = typeof(T) == typeof(float) || typeof(T) == typeof(ComplexF);

    private readonly float[] _singles = new float[s_isSingle ? numbers.Length : 0];

    public double[] Numbers => numbers;

    /// <summary>The elements, as the destination of a plan.</summary>
    public Span<T> Elements => s_isSingle
        ? MemoryMarshal.Cast<float, T>(_singles.AsSpan())
        : MemoryMarshal.Cast<double, T>(numbers.AsSpan());

    /// <summary>Converts the doubles to elements, for a plan to read.</summary>
    public Span<T> ToElements()
    {
        for (int index = 0; index < _singles.Length; index++)
        {
            _singles[index] = (float)numbers[index];
            if (float.IsInfinity(_singles[index]) && double.IsFinite(numbers[index]))
            {
                throw new InvalidDataException(
                    $"The input value {numbers[index]} overflows single precision. Use --precision double.");
            }
        }

        return Elements;
    }

    /// <summary>Converts the elements that a plan has written to doubles.</summary>
    public double[] ToNumbers()
    {
        for (int index = 0; index < _singles.Length; index++)
        {
            numbers[index] = _singles[index];
        }

        return numbers;
    }
}
