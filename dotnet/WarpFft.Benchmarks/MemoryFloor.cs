namespace WarpFft.Benchmarks;

/// <summary>
/// The time to read a job's input and write its output once, at the speed of a large copy on the GPU.
/// </summary>
internal sealed class MemoryFloor : IDisposable
{
    private const int CopyBytes = 512 << 20;

    private readonly DeviceBuffer<byte> _from;
    private readonly DeviceBuffer<byte> _to;

    public MemoryFloor(Device device, ReadOnlySpan<byte> noise)
    {
        _from = device.Allocate<byte>(CopyBytes);
        _to = device.Allocate<byte>(CopyBytes);
        _from.CopyFrom(noise[..Math.Min(noise.Length, CopyBytes)], 0);
    }

    public static double Seconds(double copySeconds, long bytes) => copySeconds * bytes / (2.0 * CopyBytes);

    public void Copy() => _from.CopyTo(_to);

    public void Dispose()
    {
        _from.Dispose();
        _to.Dispose();
    }
}
