using System.Collections;
using System.Diagnostics.CodeAnalysis;
using WarpFft.Interop;

namespace WarpFft;

/// <summary>
/// The arguments of a launch, in order: <c>[buffer, count, 0.5f]</c>. To launch with no allocation, keep one list, and clear
/// and refill it when its values change. Any number of threads may launch with a list that none is changing.
/// </summary>
[SuppressMessage("Design", "CA1010", Justification = "It is enumerable only so that C# can write it as a collection.")]
[SuppressMessage("Naming", "CA1710", Justification = "As above.")]
public sealed unsafe class KernelArguments : IEnumerable
{
    private const uint Integer = 1, Real = 2;

    private readonly List<(NativeHandle Handle, Device Device)> _buffers = [];
    private ulong[] _values = new ulong[8];
    private uint[] _types = new uint[8];
    private int _words;

    /// <summary>The arguments so far.</summary>
    public int Count { get; private set; }

    /// <summary>Adds a copy of a number, a pointer or a struct. A struct's fields must lie as those of its C++ twin do.</summary>
    public void Add<T>(T value)
        where T : unmanaged
    {
        int words = (sizeof(T) + 7) / 8;
        if (_words + words > _values.Length)
        {
            Array.Resize(ref _values, 2 * (_words + words));
            Array.Resize(ref _types, _values.Length);
        }

        fixed (ulong* place = &_values[_words])
        {
            *(T*)place = value;
        }

        _types[Count++] = (4 * (uint)sizeof(T)) + (typeof(T) == typeof(float) || typeof(T) == typeof(double) ? Real : typeof(T).IsPrimitive ? Integer : 0);
        _words += words;
    }

    /// <summary>Adds a pointer to a buffer's first value.</summary>
    /// <exception cref="ObjectDisposedException">The buffer was disposed.</exception>
    public void Add<T>(DeviceBuffer<T> buffer)
        where T : unmanaged
    {
        Add(Require.NotNull(buffer, nameof(buffer)).Address);
        _buffers.Add((buffer.Handle, buffer.Device));
    }

    /// <summary>Empties the list, and keeps its room.</summary>
    public void Clear()
    {
        _buffers.Clear();
        (Count, _words) = (0, 0);
    }

    /// <summary>Gives each argument's size in bytes.</summary>
    IEnumerator IEnumerable.GetEnumerator() => _types.Take(Count).Select(type => (int)type / 4).GetEnumerator();

    /// <summary>Holds each buffer from <paramref name="held"/> on while it launches.</summary>
    internal void Launch(Device device, IntPtr module, Launch launch, IntPtr stream, int held = 0)
    {
        if (held < _buffers.Count)
        {
            using NativeHandle.Lease alive = _buffers[held].Device == device
                ? _buffers[held].Handle.Borrow()
                : throw new ArgumentException($"The kernel runs on {device}, but a buffer is on {_buffers[held].Device}.");
            Launch(device, module, launch, stream, held + 1);
            return;
        }

        fixed (void* values = _values, types = _types)
        {
            (launch.values, launch.types, launch.count) = ((IntPtr)values, (IntPtr)types, (uint)Count);
            NativeMethods.warpfft_module_launch(module, launch, stream).Check();
        }
    }
}
