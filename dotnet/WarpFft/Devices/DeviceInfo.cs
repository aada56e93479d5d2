using WarpFft.Interop;

namespace WarpFft;

/// <summary>
/// A GPU's properties, as its driver reports them. The CPU has a <see cref="Name"/> and a
/// <see cref="MultiprocessorCount"/>, and its other properties are zero or empty.
/// </summary>
public sealed class DeviceInfo
{
    private readonly Device _device;
    private readonly DeviceProperties _properties;

    internal DeviceInfo(Device device)
    {
        _device = device;
        NativeMethods.warpfft_device_properties(device.Id, out _properties).Check();
        Name = _properties.name.Consume();
        Uuid = _properties.uuid.Consume();
        PciBusId = _properties.pci_bus_id.Consume();
    }

    /// <summary>The product's name.</summary>
    public string Name { get; }

    /// <summary>The GPU's UUID, as <c>nvidia-smi -L</c> prints it.</summary>
    public string Uuid { get; }

    /// <summary>The GPU's PCI address, as <c>domain:bus:device.function</c>.</summary>
    public string PciBusId { get; }

    /// <summary>The GPU's CUDA compute capability.</summary>
    public Version ComputeCapability => new(_properties.capability_major, _properties.capability_minor);

    /// <summary>The newest CUDA version that the driver supports.</summary>
    public Version DriverVersion =>
        new((int)(_properties.driver_version / 1000), (int)(_properties.driver_version % 1000 / 10));

    /// <summary>The size of the GPU's memory, in bytes.</summary>
    public long TotalMemory => (long)_properties.total_memory;

    /// <summary>
    /// The GPU memory that is free now, in bytes. Unlike the other properties, reading it initialises the GPU.
    /// </summary>
    /// <exception cref="DeviceUnavailableException">The GPU is too old or fails to initialise.</exception>
    public long FreeMemory
    {
        get
        {
            NativeMethods.warpfft_device_free_memory(_device.Id, out ulong bytes).Check();
            return (long)bytes;
        }
    }

    /// <summary>The shared memory that any block can use, in bytes.</summary>
    public int SharedMemoryPerBlock => (int)_properties.shared_memory_per_block;

    /// <summary>
    /// The shared memory that a block can use if its kernel opts in, as WarpFft's kernels do, in bytes.
    /// </summary>
    public int MaxSharedMemoryPerBlock => (int)_properties.max_shared_memory_per_block;

    /// <summary>The shared memory of one multiprocessor, in bytes.</summary>
    public int SharedMemoryPerMultiprocessor => (int)_properties.shared_memory_per_multiprocessor;

    /// <summary>The number of 32-bit registers that a block can use.</summary>
    public int RegistersPerBlock => (int)_properties.registers_per_block;

    /// <summary>The number of threads in a warp.</summary>
    public int WarpSize => (int)_properties.warp_size;

    /// <summary>The maximum pitch of a 2-D copy, in bytes.</summary>
    public long MaxMemoryPitch => (long)_properties.max_pitch;

    /// <summary>The maximum number of threads in a block.</summary>
    public int MaxThreadsPerBlock => (int)_properties.max_threads_per_block;

    /// <summary>The maximum number of resident threads on a multiprocessor.</summary>
    public int MaxThreadsPerMultiprocessor => (int)_properties.max_threads_per_multiprocessor;

    /// <summary>The maximum number of threads along each axis of a block.</summary>
    public (int X, int Y, int Z) MaxBlockDimensions =>
        ((int)_properties.max_block_x, (int)_properties.max_block_y, (int)_properties.max_block_z);

    /// <summary>The maximum number of blocks along each axis of a grid.</summary>
    public (int X, int Y, int Z) MaxGridDimensions =>
        ((int)_properties.max_grid_x, (int)_properties.max_grid_y, (int)_properties.max_grid_z);

    /// <summary>The size of the constant memory, in bytes.</summary>
    public int ConstantMemory => (int)_properties.constant_memory;

    /// <summary>The multiprocessors' peak clock rate.</summary>
    public int ClockRateKilohertz => (int)_properties.clock_rate;

    /// <summary>The memory's peak clock rate.</summary>
    public int MemoryClockRateKilohertz => (int)_properties.memory_clock_rate;

    /// <summary>The width of the memory bus, in bits.</summary>
    public int MemoryBusWidth => (int)_properties.memory_bus_width;

    /// <summary>The alignment that a texture's address needs, in bytes.</summary>
    public int TextureAlignment => (int)_properties.texture_alignment;

    /// <summary>The number of multiprocessors or, for the CPU, of threads that a call can use.</summary>
    public int MultiprocessorCount => (int)_properties.multiprocessors;

    /// <summary>The size of the L2 cache, in bytes.</summary>
    public long L2CacheSize => (long)_properties.l2_cache_size;

    /// <summary>Returns the device's name.</summary>
    /// <returns><see cref="Name"/>.</returns>
    public override string ToString() => Name;
}
