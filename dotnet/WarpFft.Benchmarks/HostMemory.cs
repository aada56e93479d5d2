using System.Numerics;
using System.Runtime.InteropServices;

namespace WarpFft.Benchmarks;

/// <summary>
/// The pinned memory of a run. Pinning and filling it take longer than a contest, so contests share it.
/// </summary>
internal sealed class HostMemory(Device device) : IDisposable
{
    private readonly Dictionary<string, PinnedBuffer<Complex>> _zones = [];

    /// <summary>Seeded noise from -0.5 to 0.5, in numbers of type <typeparamref name="T"/>.</summary>
    public Span<TValue> Noise<T, TValue>(long length)
        where T : unmanaged, INumber<T>
        where TValue : unmanaged => Zone<TValue>(typeof(T).Name, length, zone =>
        {
            var random = new Random(1);
            foreach (ref T number in MemoryMarshal.Cast<Complex, T>(zone.Span))
            {
                number = T.CreateTruncating(random.NextDouble() - 0.5);
            }
        });

    /// <summary>The memory of this name, as its last user left it.</summary>
    public Span<TValue> Zone<TValue>(string name, long length, Action<PinnedBuffer<Complex>>? fill = null)
        where TValue : unmanaged
    {
        const long Step = 1 << 23;
        long needed = (length * Marshal.SizeOf<TValue>() / Marshal.SizeOf<Complex>()) + 1;
        if (!_zones.TryGetValue(name, out PinnedBuffer<Complex>? zone) || zone.Length < needed)
        {
            zone?.Dispose();
            _zones[name] = zone = device.AllocatePinned<Complex>(((needed / Step) + 1) * Step);
            fill?.Invoke(zone);
        }

        return MemoryMarshal.Cast<Complex, TValue>(zone.Span)[..checked((int)length)];
    }

    public void Dispose()
    {
        foreach (PinnedBuffer<Complex> zone in _zones.Values)
        {
            zone.Dispose();
        }
    }
}
