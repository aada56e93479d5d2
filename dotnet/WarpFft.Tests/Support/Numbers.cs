using System.Runtime.InteropServices;

namespace WarpFft.Tests.Support;

/// <summary>Converts between arrays of any sample type and the doubles that tests compare.</summary>
internal static class Numbers
{
    /// <summary>Returns real or complex samples, where a complex one takes two numbers.</summary>
    public static T[] As<T>(this double[] numbers)
        where T : unmanaged => IsSingle<T>()
            ? [.. MemoryMarshal.Cast<float, T>(Array.ConvertAll(numbers, number => (float)number).AsSpan())]
            : [.. MemoryMarshal.Cast<double, T>(numbers.AsSpan())];

    public static double[] ToDoubles<T>(this T[] samples)
        where T : unmanaged => IsSingle<T>()
            ? Array.ConvertAll(MemoryMarshal.Cast<T, float>(samples.AsSpan()).ToArray(), number => (double)number)
            : [.. MemoryMarshal.Cast<T, double>(samples.AsSpan())];

    /// <summary>Returns the transpose of a row-major matrix. That of channels x samples interleaves them.</summary>
    public static T[] Transpose<T>(this T[] matrix, int rows) =>
        [.. Enumerable.Range(0, matrix.Length).Select(
            at => matrix[(at % rows * (matrix.Length / rows)) + (at / rows)])];

    /// <summary>Copies values to a new buffer on the device.</summary>
    public static DeviceBuffer<T> Upload<T>(this Device device, T[] values)
        where T : unmanaged
    {
        DeviceBuffer<T> buffer = device.Allocate<T>(values.Length);
        buffer.CopyFrom(values);
        return buffer;
    }

    /// <summary>Allocates a buffer that is full of NaNs.</summary>
    public static DeviceBuffer<T> AllocateNans<T>(this Device device, long length)
        where T : unmanaged
    {
        var values = new T[length];
        MemoryMarshal.AsBytes(values.AsSpan()).Fill(0xFF);
        return device.Upload(values);
    }

    public static T[] Download<T>(this DeviceBuffer<T> buffer)
        where T : unmanaged
    {
        var values = new T[buffer.Length];
        buffer.CopyTo(values);
        return values;
    }

    private static bool IsSingle<T>() => typeof(T) == typeof(float) || typeof(T) == typeof(ComplexF);
}
