using System.Runtime.InteropServices;

namespace WarpFft.Tests.Support;

/// <summary>
/// An array between guard elements, at an odd offset, in host memory or on a device. Disposing it asserts that the
/// guards are unchanged.
/// </summary>
internal sealed class Guarded<T> : IDisposable
    where T : unmanaged
{
    private const int Guard = 3;

    private readonly T[] _withGuards;
    private readonly DeviceBuffer<T>? _onDevice;

    /// <summary>Copies the values to <paramref name="device"/>, or keeps them in host memory if it is null.</summary>
    public Guarded(ReadOnlySpan<T> values, Device? device)
    {
        _withGuards = new T[values.Length + (2 * Guard)];
        MemoryMarshal.AsBytes(_withGuards.AsSpan()).Fill(0xFF);
        values.CopyTo(Span);
        _onDevice = device?.Allocate<T>(_withGuards.Length);
        _onDevice?.CopyFrom(_withGuards);
        Buffer = _onDevice?.Slice(Guard, values.Length);
    }

    public Span<T> Span => _withGuards.AsSpan()[Guard..^Guard];

    public DeviceBuffer<T>? Buffer { get; }

    public T[] Read()
    {
        _onDevice?.CopyTo(_withGuards);
        return [.. Span];
    }

    public void Dispose()
    {
        Read();
        Buffer?.Dispose();
        _onDevice?.Dispose();
        Assert.False(
            MemoryMarshal.AsBytes<T>([.. _withGuards[..Guard], .. _withGuards[^Guard..]]).ContainsAnyExcept((byte)0xFF),
            "A guard changed.");
    }
}
