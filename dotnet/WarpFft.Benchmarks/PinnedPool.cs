using System.Numerics;
using System.Runtime.InteropServices;

namespace WarpFft.Benchmarks;

/// <summary>
/// Named pinned buffers that all benchmarks of a run share, because pinning and filling one takes longer than a
/// benchmark does.
/// </summary>
internal sealed class PinnedPool(Device device) : IDisposable
{
    private readonly Dictionary<string, PinnedBuffer<Complex>> _buffers = [];

    /// <summary>Returns seeded noise from -0.5 to 0.5, made of scalars of type <typeparamref name="T"/>.</summary>
    public Span<TValue> Noise<T, TValue>(long length)
        where T : unmanaged, INumber<T>
        where TValue : unmanaged => Buffer<TValue>(typeof(T).Name, length, buffer =>
        {
            var random = new Random(1);
            foreach (ref T scalar in MemoryMarshal.Cast<Complex, T>(buffer.Span))
            {
                scalar = T.CreateTruncating(random.NextDouble() - 0.5);
            }
        });

    /// <summary>Returns the buffer of this name, grown if need be. It holds whatever its last user wrote.</summary>
    public Span<TValue> Buffer<TValue>(string name, long length, Action<PinnedBuffer<Complex>>? fill = null)
        where TValue : unmanaged
    {
        const long Granularity = 1 << 23;
        long needed = (length * Marshal.SizeOf<TValue>() / Marshal.SizeOf<Complex>()) + 1;
        if (!_buffers.TryGetValue(name, out PinnedBuffer<Complex>? buffer) || buffer.Length < needed)
        {
            buffer?.Dispose();
            _buffers[name] = buffer = device.AllocatePinned<Complex>(((needed / Granularity) + 1) * Granularity);
            fill?.Invoke(buffer);
        }

        return MemoryMarshal.Cast<Complex, TValue>(buffer.Span)[..checked((int)length)];
    }

    public void Dispose()
    {
        foreach (PinnedBuffer<Complex> buffer in _buffers.Values)
        {
            buffer.Dispose();
        }
    }
}
