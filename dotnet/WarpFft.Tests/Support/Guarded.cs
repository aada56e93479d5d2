using System.Runtime.InteropServices;

namespace WarpFft.Tests.Support;

/// <summary>
/// An array between guard zones, at an odd offset, in host memory or on a device. Disposing it checks the guards.
/// </summary>
internal sealed class Guarded<T> : IDisposable
    where T : unmanaged
{
    private const int Guard = 3;

    private readonly T[] _zone;
    private readonly DeviceBuffer<T>? _onDevice;

    /// <summary>With no device, it stays on the host.</summary>
    public Guarded(ReadOnlySpan<T> values, Device? device)
    {
        _zone = new T[values.Length + (2 * Guard)];
        MemoryMarshal.AsBytes(_zone.AsSpan()).Fill(0xFF);
        values.CopyTo(Span);
        _onDevice = device?.Allocate<T>(_zone.Length);
        _onDevice?.CopyFrom(_zone);
        Buffer = _onDevice?.Slice(Guard, values.Length);
    }

    public Span<T> Span => _zone.AsSpan()[Guard..^Guard];

    public DeviceBuffer<T>? Buffer { get; }

    public T[] Read()
    {
        _onDevice?.CopyTo(_zone);
        return [.. Span];
    }

    public void Dispose()
    {
        Read();
        Buffer?.Dispose();
        _onDevice?.Dispose();
        Assert.False(
            MemoryMarshal.AsBytes<T>([.. _zone[..Guard], .. _zone[^Guard..]]).ContainsAnyExcept((byte)0xFF),
            "A guard changed.");
    }
}
