namespace WarpFft.Benchmarks;

/// <summary>
/// A lower bound on an operation's time: reading its input and writing its output once, at the bandwidth of a large
/// device-to-device copy.
/// </summary>
internal sealed class MemoryFloor : IDisposable
{
    private const int CopyBytes = 512 << 20;

    private readonly DeviceBuffer<byte> _source;
    private readonly DeviceBuffer<byte> _destination;

    public MemoryFloor(Device device, ReadOnlySpan<byte> noise)
    {
        _source = device.Allocate<byte>(CopyBytes);
        _destination = device.Allocate<byte>(CopyBytes);
        _source.CopyFrom(noise[..Math.Min(noise.Length, CopyBytes)], 0);
    }

    public static double Seconds(double copySeconds, long bytes) => copySeconds * bytes / (2.0 * CopyBytes);

    public void Copy() => _source.CopyTo(_destination);

    public void Dispose()
    {
        _source.Dispose();
        _destination.Dispose();
    }
}
