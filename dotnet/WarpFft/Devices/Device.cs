using WarpFft.Interop;

namespace WarpFft;

/// <summary>Where transforms run and buffers live. There is one object for each device, safe on any thread.</summary>
public sealed class Device
{
    private static IReadOnlyList<Device>? s_gpus;
    private DeviceInfo? _info;
    private DeviceStream? _defaultStream;

    private Device(int id) => Id = id;

    /// <summary>The host's processors. Always present.</summary>
    public static Device Cpu { get; } = new(NativeMethods.WARPFFT_DEVICE_CPU);

    /// <summary>
    /// Sends each call to the CPU or a GPU, whichever is faster, and to the CPU if the GPU fails. So the last bits of a
    /// result can differ between calls. Its buffers and its <see cref="Info"/> are those of the first GPU that works,
    /// else the CPU's. The environment variable <c>WARPFFT_DEVICE</c> can name a device to stand in its place.
    /// </summary>
    public static Device Auto { get; } = new(NativeMethods.WARPFFT_DEVICE_AUTO);

    /// <summary>
    /// The NVIDIA GPUs, in the driver's order. Empty on a machine with no GPU or no driver;
    /// <see cref="Diagnostics.Report"/> says why. The first use starts the driver.
    /// </summary>
    public static IReadOnlyList<Device> Gpus => s_gpus ?? FindGpus();

    /// <summary>Whether this is one of <see cref="Gpus"/>.</summary>
    public bool IsGpu => Id >= 0;

    /// <summary>The device's properties.</summary>
    public DeviceInfo Info => _info ??= new DeviceInfo(Resolve());

    /// <summary>
    /// The stream that the device's work goes to unless it is given another. It keeps order with CUDA's null stream in both
    /// directions, so memory can be shared with libraries that use that one.
    /// </summary>
    public DeviceStream DefaultStream
    {
        get
        {
            Device device = Resolve();
            if (device._defaultStream is null)
            {
                NativeMethods.warpfft_stream_default(device.Id, out IntPtr stream).Check();
                Interlocked.CompareExchange(ref device._defaultStream, new DeviceStream(device, stream, isShared: true), null);
            }

            return device._defaultStream;
        }
    }

    /// <summary>The device as the native library numbers it.</summary>
    internal int Id { get; }

    /// <summary>The GPU at <paramref name="index"/> in <see cref="Gpus"/>.</summary>
    /// <exception cref="ArgumentOutOfRangeException">The index is negative.</exception>
    /// <exception cref="DeviceUnavailableException">There is no such GPU. The message says why.</exception>
    public static Device Gpu(int index)
    {
        Require.InRange(index, 0, int.MaxValue, nameof(index));
        return new Device(index).Resolve();
    }

    /// <summary>Allocates <paramref name="length"/> zeroed values on the device.</summary>
    /// <exception cref="ArgumentOutOfRangeException">The length is below 1, or its bytes overflow.</exception>
    /// <exception cref="DeviceOutOfMemoryException">The device has too little free memory.</exception>
    public DeviceBuffer<T> Allocate<T>(long length)
        where T : unmanaged
    {
        IntPtr buffer;
        (ulong bytes, Device device) = (Require.Bytes<T>(length), Resolve());
        for (bool again = false; NativeMethods.warpfft_buffer_allocate(device.Id, bytes, out buffer).NeedsRetry(ref again);)
        {
        }

        return new DeviceBuffer<T>(device, buffer, device.IsGpu ? 0 : (long)bytes);
    }

    /// <summary>
    /// A buffer of memory that another library has allocated on the device. Disposing of it waits for its queued work and
    /// frees nothing. The memory must last until it and its slices have been disposed.
    /// </summary>
    /// <exception cref="ArgumentException">The length is below 1, the address is null, or it is not this GPU's device memory.</exception>
    public DeviceBuffer<T> Wrap<T>(nint address, long length)
        where T : unmanaged
    {
        Device device = Resolve();
        NativeMethods.warpfft_buffer_wrap(device.Id, address, Require.Bytes<T>(length), out IntPtr buffer).Check();
        return new DeviceBuffer<T>(device, buffer, hostBytes: 0);
    }

    /// <summary>
    /// Allocates <paramref name="length"/> zeroed values in page-locked host memory, which a GPU reads and writes
    /// at the full speed of its link. For the CPU it is ordinary memory.
    /// </summary>
    /// <exception cref="ArgumentOutOfRangeException">The length is below 1, or its bytes overflow.</exception>
    /// <exception cref="DeviceOutOfMemoryException">The host has too little free memory.</exception>
    public PinnedBuffer<T> AllocatePinned<T>(long length)
        where T : unmanaged => new(Resolve(), length);

    /// <summary>
    /// Locks the pages of an array that exists, until the result is disposed. Spans of the array then cross the link with no
    /// staging. Locking takes longer than a copy, so it pays only for an array that is used again.
    /// </summary>
    /// <exception cref="ArgumentException">The memory is empty, or a part of it is pinned already.</exception>
    public PinnedBuffer<T> Pin<T>(Memory<T> memory)
        where T : unmanaged => new(Resolve(), memory);

    /// <inheritdoc cref="Pin{T}(Memory{T})"/>
    public PinnedBuffer<T> Pin<T>(T[] array)
        where T : unmanaged => Pin(Require.NotNull(array, nameof(array)).AsMemory());

    /// <summary>A new stream, which waits for no other unless it is told to.</summary>
    public DeviceStream CreateStream()
    {
        Device device = Resolve();
        NativeMethods.warpfft_stream_create(device.Id, out IntPtr stream).Check();
        return new DeviceStream(device, stream);
    }

    /// <summary>
    /// Another library's <c>CUstream</c> or <c>cudaStream_t</c> in the GPU's primary context, or zero for CUDA's null stream.
    /// It must last until the result has been disposed, which frees nothing.
    /// </summary>
    /// <exception cref="ArgumentException">The device is the CPU.</exception>
    public DeviceStream WrapStream(nint handle)
    {
        Device device = Resolve();
        NativeMethods.warpfft_stream_wrap(device.Id, handle, out IntPtr stream).Check();
        return new DeviceStream(device, stream);
    }

    /// <summary>Puts users' own kernels on the GPU.</summary>
    /// <exception cref="KernelCompilationException">The driver refuses the code, as it does a cubin for another GPU.</exception>
    /// <exception cref="UnsupportedTransformException">The device is the CPU.</exception>
    public KernelModule Load(KernelCode code) => new(Resolve(), Require.NotNull(code, nameof(code)));

    /// <summary>Waits for the work that is queued on the device, in every stream, other libraries' too.</summary>
    public void Synchronize() => NativeMethods.warpfft_device_synchronize(Resolve().Id).Check();

    /// <summary>
    /// Calls <paramref name="work"/>, waits for what it queued on the device, and returns how long that took by
    /// the device's own clock.
    /// </summary>
    public TimeSpan Time(Action work)
    {
        Require.NotNull(work, nameof(work));
        DeviceStream stream = DefaultStream;
        using DeviceEvent start = stream.Record();
        work();
        using DeviceEvent end = stream.Record();
        return end.Since(start);
    }

    /// <summary><c>auto</c>, <c>cpu</c> or <c>gpu:N</c>.</summary>
    public override string ToString() => IsGpu ? $"gpu:{Id}" : this == Cpu ? "cpu" : "auto";

    internal static Device FromId(int id) => id == Cpu.Id ? Cpu : Gpus[id];

    private static IReadOnlyList<Device> FindGpus()
    {
        NativeLoader.Ensure();
        NativeMethods.warpfft_gpu_count(out int count).Check();
        Device[] gpus = [.. Enumerable.Range(0, count).Select(index => new Device(index))];
        Interlocked.CompareExchange(ref s_gpus, Array.AsReadOnly(gpus), null);
        return s_gpus;
    }

    /// <summary>The CPU or the GPU that this stands for.</summary>
    private Device Resolve()
    {
        NativeLoader.Ensure();
        NativeMethods.warpfft_device_resolve(Id, out int actual).Check();
        return FromId(actual);
    }
}
