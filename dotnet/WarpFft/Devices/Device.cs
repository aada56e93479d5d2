using WarpFft.Interop;

namespace WarpFft;

/// <summary>
/// The CPU or a GPU, on which operations run and buffers are allocated. There is one object for each device, and any
/// thread may use it.
/// </summary>
/// <example>
/// <code>
/// Device device = Device.Gpus.Count &gt; 0 ? Device.Gpus[0] : Device.Cpu;
/// using DeviceBuffer&lt;float&gt; buffer = device.Allocate&lt;float&gt;(samples.Length);
/// buffer.CopyFrom(samples);
/// </code>
/// </example>
public sealed class Device
{
    private static IReadOnlyList<Device>? s_gpus;
    private DeviceInfo? _info;
    private DeviceStream? _defaultStream;

    private Device(int id) => Id = id;

    /// <summary>The host's processors, which are always available.</summary>
    public static Device Cpu { get; } = new(NativeMethods.WARPFFT_DEVICE_CPU);

    /// <summary>
    /// Runs each call on the CPU or a GPU, whichever is faster, and on the CPU if the GPU fails. The last bits of a
    /// result can therefore differ between calls. Its buffers and its <see cref="Info"/> are those of the first GPU
    /// that works, or else the CPU's. The environment variable <c>WARPFFT_DEVICE</c> can name a device to use instead.
    /// </summary>
    public static Device Auto { get; } = new(NativeMethods.WARPFFT_DEVICE_AUTO);

    /// <summary>
    /// The NVIDIA GPUs, in the driver's order. The list is empty on a machine with no GPU or no driver, and
    /// <see cref="Diagnostics.Report"/> says why. Its first use initialises the driver.
    /// </summary>
    public static IReadOnlyList<Device> Gpus => s_gpus ?? FindGpus();

    /// <summary>Whether this is one of <see cref="Gpus"/>.</summary>
    public bool IsGpu => Id >= 0;

    /// <summary>The device's properties.</summary>
    public DeviceInfo Info => _info ??= new DeviceInfo(Resolve());

    /// <summary>
    /// The stream that the device's work is queued on when no other is given. It is ordered with CUDA's null stream in
    /// both directions, so memory can be shared with libraries that use the null stream.
    /// </summary>
    public DeviceStream DefaultStream
    {
        get
        {
            Device device = Resolve();
            if (device._defaultStream is null)
            {
                NativeMethods.warpfft_stream_default(device.Id, out IntPtr handle).Check();
                var stream = new DeviceStream(device, handle, isDefault: true);
                Interlocked.CompareExchange(ref device._defaultStream, stream, null);
            }

            return device._defaultStream;
        }
    }

    /// <summary>The device's ID in the native library.</summary>
    internal int Id { get; }

    /// <summary>Gets a GPU by its index.</summary>
    /// <param name="index">The GPU's position in <see cref="Gpus"/>.</param>
    /// <returns>The GPU.</returns>
    /// <exception cref="ArgumentOutOfRangeException">The index is negative.</exception>
    /// <exception cref="DeviceUnavailableException">There is no such GPU. The message says why.</exception>
    public static Device Gpu(int index)
    {
        Require.InRange(index, 0, int.MaxValue, nameof(index));
        return new Device(index).Resolve();
    }

    /// <summary>Allocates a buffer of zeros on the device.</summary>
    /// <typeparam name="T">The type of the elements.</typeparam>
    /// <param name="length">The number of elements.</param>
    /// <returns>The buffer, which the caller disposes.</returns>
    /// <exception cref="ArgumentOutOfRangeException">The length is below 1, or the size in bytes overflows.</exception>
    /// <exception cref="DeviceOutOfMemoryException">The device has too little free memory.</exception>
    public DeviceBuffer<T> Allocate<T>(long length)
        where T : unmanaged
    {
        ulong bytes = Require.BufferBytes<T>(length, nameof(length));
        Device device = Resolve();
        IntPtr buffer = default;
        OutOfMemory.Retry(() => NativeMethods.warpfft_buffer_allocate(device.Id, bytes, out buffer)).Check();
        return new DeviceBuffer<T>(device, buffer, ownedBytes: (long)bytes);
    }

    /// <summary>Wraps memory that another library has allocated on the device.</summary>
    /// <typeparam name="T">The type of the elements.</typeparam>
    /// <param name="address">
    /// The address of the first element. The memory must stay allocated until the buffer and its slices have been
    /// disposed.
    /// </param>
    /// <param name="length">The number of elements.</param>
    /// <returns>A buffer. Disposing it waits for its queued work, and does not free the memory.</returns>
    /// <exception cref="ArgumentException">
    /// The length is below 1, or the address is null or is not in this GPU's memory.
    /// </exception>
    public DeviceBuffer<T> Wrap<T>(nint address, long length)
        where T : unmanaged
    {
        Device device = Resolve();
        ulong bytes = Require.BufferBytes<T>(length, nameof(length));
        NativeMethods.warpfft_buffer_wrap(device.Id, address, bytes, out IntPtr buffer).Check();
        return new DeviceBuffer<T>(device, buffer);
    }

    /// <summary>
    /// Allocates zeros in pinned (page-locked) host memory, which a GPU reads and writes at the full speed of PCIe. For
    /// the CPU it is ordinary memory.
    /// </summary>
    /// <typeparam name="T">The type of the elements.</typeparam>
    /// <param name="length">The number of elements.</param>
    /// <returns>The buffer, which the caller disposes.</returns>
    /// <exception cref="ArgumentOutOfRangeException">The length is below 1, or the size in bytes overflows.</exception>
    /// <exception cref="DeviceOutOfMemoryException">The host has too little free memory.</exception>
    public PinnedBuffer<T> AllocatePinned<T>(long length)
        where T : unmanaged => new(Resolve(), length);

    /// <summary>
    /// Page-locks existing memory, so that spans of it move to and from the GPU with no staging. Locking takes longer
    /// than one copy, so it is worthwhile only for memory that is used repeatedly.
    /// </summary>
    /// <typeparam name="T">The type of the elements.</typeparam>
    /// <param name="memory">The memory to lock.</param>
    /// <returns>A buffer that unlocks the memory when it is disposed.</returns>
    /// <exception cref="ArgumentException">The memory is empty, or a part of it is already page-locked.</exception>
    public PinnedBuffer<T> Pin<T>(Memory<T> memory)
        where T : unmanaged => new(Resolve(), memory, nameof(memory));

    /// <summary>Page-locks an existing array, as <see cref="Pin{T}(Memory{T})"/> does.</summary>
    /// <typeparam name="T">The type of the elements.</typeparam>
    /// <param name="array">The array to lock.</param>
    /// <returns>A buffer that unlocks the array when it is disposed.</returns>
    /// <exception cref="ArgumentException">
    /// The array is null or empty, or a part of it is already page-locked.
    /// </exception>
    public PinnedBuffer<T> Pin<T>(T[] array)
        where T : unmanaged => new(Resolve(), Require.NotNull(array, nameof(array)).AsMemory(), nameof(array));

    /// <summary>Creates a stream, which is not ordered with any other unless it waits for an event.</summary>
    /// <returns>The stream, which the caller disposes.</returns>
    /// <exception cref="DeviceUnavailableException">The GPU cannot be used.</exception>
    public DeviceStream CreateStream()
    {
        Device device = Resolve();
        NativeMethods.warpfft_stream_create(device.Id, out IntPtr stream).Check();
        return new DeviceStream(device, stream);
    }

    /// <summary>Wraps another library's stream.</summary>
    /// <param name="handle">
    /// A <c>CUstream</c> or <c>cudaStream_t</c> in the GPU's primary context, or zero for CUDA's null stream. It must
    /// stay valid until the result has been disposed.
    /// </param>
    /// <returns>A stream. Disposing it does not destroy the other library's stream.</returns>
    /// <exception cref="ArgumentException">The device is the CPU.</exception>
    public DeviceStream WrapStream(nint handle)
    {
        Device device = Resolve();
        NativeMethods.warpfft_stream_wrap(device.Id, handle, out IntPtr stream).Check();
        return new DeviceStream(device, stream);
    }

    /// <summary>Loads custom kernels on the GPU.</summary>
    /// <param name="code">The kernels, as PTX or a cubin.</param>
    /// <returns>The module, which the caller disposes.</returns>
    /// <exception cref="ArgumentNullException">The code is null.</exception>
    /// <exception cref="KernelCompilationException">
    /// The driver rejects the code, such as a cubin for another GPU.
    /// </exception>
    /// <exception cref="UnsupportedTransformException">The device is the CPU.</exception>
    public KernelModule Load(KernelCode code) => new(Resolve(), Require.NotNull(code, nameof(code)));

    /// <summary>
    /// Waits for all the work that is queued on the device, on every stream, including other libraries' work.
    /// </summary>
    /// <exception cref="DriverException">Some of that work has failed.</exception>
    public void Synchronize() => NativeMethods.warpfft_device_synchronize(Resolve().Id).Check();

    /// <summary>Times work with two events on the <see cref="DefaultStream"/>, and waits for the work.</summary>
    /// <param name="work">Queues the work to time. It is called once.</param>
    /// <returns>The time between the events, by the device's clock.</returns>
    /// <exception cref="ArgumentNullException">The work is null.</exception>
    public TimeSpan Time(Action work)
    {
        Require.NotNull(work, nameof(work));
        DeviceStream stream = DefaultStream;
        using DeviceEvent start = stream.Record();
        work();
        using DeviceEvent end = stream.Record();
        return end.Since(start);
    }

    /// <summary>Names the device as <c>WARPFFT_DEVICE</c> does.</summary>
    /// <returns><c>auto</c>, <c>cpu</c> or <c>gpu:N</c>.</returns>
    public override string ToString() => IsGpu ? $"gpu:{Id}" : this == Cpu ? "cpu" : "auto";

    internal static Device FromId(int id) => id == Cpu.Id ? Cpu : Gpus[id];

    private static IReadOnlyList<Device> FindGpus()
    {
        NativeLoader.EnsureLoaded();
        NativeMethods.warpfft_gpu_count(out int count).Check();
        Device[] gpus = [.. Enumerable.Range(0, count).Select(index => new Device(index))];
        Interlocked.CompareExchange(ref s_gpus, Array.AsReadOnly(gpus), null);
        return s_gpus;
    }

    /// <summary>Returns the CPU or the GPU that this device stands for.</summary>
    private Device Resolve()
    {
        NativeLoader.EnsureLoaded();
        NativeMethods.warpfft_device_resolve(Id, out int actual).Check();
        return FromId(actual);
    }
}
