using System.Collections;
using System.Diagnostics.CodeAnalysis;
using WarpFft.Interop;

namespace WarpFft;

/// <summary>
/// The arguments of a launch, in order, such as <c>[buffer, count, 0.5f]</c>. To launch with no allocation, keep one
/// list, and clear and refill it when its values change. Any number of threads may launch with a list while none
/// changes it.
/// </summary>
[SuppressMessage("Design", "CA1010", Justification = "It is enumerable only to allow collection expressions.")]
[SuppressMessage("Naming", "CA1710", Justification = "It is enumerable only to allow collection expressions.")]
public sealed unsafe class KernelArguments : IEnumerable
{
    private readonly List<(NativeHandle Handle, Device Device)> _buffers = [];

    /// <summary>The arguments' values, each of which starts at a new 64-bit word.</summary>
    private ulong[] _words = new ulong[8];

    private ArgumentType[] _types = new ArgumentType[8];
    private int _wordCount;

    /// <summary>The number of arguments.</summary>
    public int Count { get; private set; }

    /// <summary>Adds a copy of a number, a pointer or a struct.</summary>
    /// <typeparam name="T">
    /// The argument's type. A struct must have the same layout as the kernel's C++ struct.
    /// </typeparam>
    /// <param name="value">The argument.</param>
    public void Add<T>(T value)
        where T : unmanaged
    {
        int end = _wordCount + ((sizeof(T) + sizeof(ulong) - 1) / sizeof(ulong));
        if (end > _words.Length)
        {
            Array.Resize(ref _words, 2 * end);
            Array.Resize(ref _types, 2 * end);
        }

        fixed (ulong* word = &_words[_wordCount])
        {
            *(T*)word = value;
        }

        NativeArgumentKind kind = ElementType.Domain<T>() == NativeDomain.Real ? NativeArgumentKind.Real
            : typeof(T).IsPrimitive ? NativeArgumentKind.Integer
            : NativeArgumentKind.Unknown;
        _types[Count++] = new ArgumentType { bytes = (uint)sizeof(T), kind = kind };
        _wordCount = end;
    }

    /// <summary>Adds a pointer to a buffer's first element.</summary>
    /// <typeparam name="T">The type of the buffer's elements.</typeparam>
    /// <param name="buffer">A buffer on the kernel's device.</param>
    /// <exception cref="ArgumentNullException">The buffer is null.</exception>
    /// <exception cref="ObjectDisposedException">The buffer was disposed.</exception>
    public void Add<T>(DeviceBuffer<T> buffer)
        where T : unmanaged
    {
        Add(Require.NotNull(buffer, nameof(buffer)).UnexposedAddress);
        _buffers.Add((buffer.Handle, buffer.Device));
    }

    /// <summary>Removes every argument, and keeps the list's capacity.</summary>
    public void Clear()
    {
        _buffers.Clear();
        _wordCount = 0;
        Count = 0;
    }

    /// <summary>Enumerates the size of each argument, in bytes.</summary>
    IEnumerator IEnumerable.GetEnumerator() => _types.Take(Count).Select(type => (int)type.bytes).GetEnumerator();

    /// <summary>
    /// Queues a launch. It recurses once for each buffer, so that it holds all their leases without allocating.
    /// </summary>
    internal static void Launch(
        KernelArguments arguments, Device device, IntPtr module, Launch launch, IntPtr stream, int nextBuffer = 0)
    {
        if (nextBuffer < arguments._buffers.Count)
        {
            (NativeHandle handle, Device bufferDevice) = arguments._buffers[nextBuffer];
            if (bufferDevice != device)
            {
                throw new ArgumentException(
                    $"The kernel runs on {device}, but a buffer is on {bufferDevice}.", nameof(arguments));
            }

            using NativeHandle.Lease lease = handle.Borrow();
            Launch(arguments, device, module, launch, stream, nextBuffer + 1);
            return;
        }

        fixed (void* values = arguments._words, types = arguments._types)
        {
            launch.values = (IntPtr)values;
            launch.value_bytes = (uint)(arguments._wordCount * sizeof(ulong));
            launch.types = (IntPtr)types;
            launch.count = (uint)arguments.Count;
            NativeMethods.warpfft_module_launch(module, launch, stream).Check();
        }
    }
}
