using System.Runtime.InteropServices;

namespace WarpFft.Tool.Data;

/// <summary>The tool's doubles, as the real or complex values that a plan of either precision takes.</summary>
internal sealed class PlanBuffer<T>(double[] numbers)
    where T : unmanaged
{
    private static readonly bool s_isSingle = typeof(T) == typeof(float) || typeof(T) == typeof(ComplexF);

    private readonly float[] _singles = new float[s_isSingle ? numbers.Length : 0];

    public double[] Numbers => numbers;

    /// <summary>For a plan to write.</summary>
    public Span<T> Room => s_isSingle ? MemoryMarshal.Cast<float, T>(_singles.AsSpan()) : MemoryMarshal.Cast<double, T>(numbers.AsSpan());

    /// <summary>The numbers, for a plan to read.</summary>
    public Span<T> Load()
    {
        for (int index = 0; index < _singles.Length; index++)
        {
            _singles[index] = (float)numbers[index];
        }

        return Room;
    }

    /// <summary>What a plan has written.</summary>
    public double[] Unload()
    {
        for (int index = 0; index < _singles.Length; index++)
        {
            numbers[index] = _singles[index];
        }

        return numbers;
    }
}
