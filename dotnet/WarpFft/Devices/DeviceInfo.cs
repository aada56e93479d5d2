using WarpFft.Interop;

namespace WarpFft;

/// <summary>
/// What the driver says of a GPU. Sizes are in bytes. The CPU has a <see cref="Name"/> and a
/// <see cref="MultiprocessorCount"/>; its other properties are zero or empty.
/// </summary>
public sealed class DeviceInfo
{
    private readonly Device _device;
    private readonly DeviceProperties _properties;

    internal DeviceInfo(Device device)
    {
        _device = device;
        NativeMethods.warpfft_device_properties(device.Id, out _properties).Check();
        Name = _properties.name.Take();
        Uuid = _properties.uuid.Take();
        PciBusId = _properties.pci_bus_id.Take();
    }

    /// <summary>The product's name.</summary>
    public string Name { get; }

    /// <summary>The GPU's unique id, as <c>nvidia-smi -L</c> prints it.</summary>
    public string Uuid { get; }

    /// <summary>The GPU's place on the bus, as <c>domain:bus:device.function</c>.</summary>
    public string PciBusId { get; }

    /// <summary>The architecture's version.</summary>
    public Version ComputeCapability => new(_properties.capability_major, _properties.capability_minor);

    /// <summary>The newest CUDA version that the driver supports.</summary>
    public Version DriverVersion =>
        new((int)(_properties.driver_version / 1000), (int)(_properties.driver_version % 1000 / 10));

    /// <summary>The GPU's memory.</summary>
    public long TotalMemory => (long)_properties.total_memory;

    /// <summary>The memory that is free now. Unlike the other properties, reading it starts the GPU.</summary>
    /// <exception cref="DeviceUnavailableException">The GPU is too old or will not start.</exception>
    public long FreeMemory
    {
        get
        {
            NativeMethods.warpfft_device_free_memory(_device.Id, out ulong bytes).Check();
            return (long)bytes;
        }
    }

    /// <summary>The shared memory that any block can have.</summary>
    public int SharedMemoryPerBlock => (int)_properties.shared_memory_per_block;

    /// <summary>The shared memory that a block can have if its kernel opts in, as WarpFft's do.</summary>
    public int MaxSharedMemoryPerBlock => (int)_properties.max_shared_memory_per_block;

    /// <summary>The shared memory of a multiprocessor.</summary>
    public int SharedMemoryPerMultiprocessor => (int)_properties.shared_memory_per_multiprocessor;

    /// <summary>The 32-bit registers that a block can have.</summary>
    public int RegistersPerBlock => (int)_properties.registers_per_block;

    /// <summary>The threads in a warp.</summary>
    public int WarpSize => (int)_properties.warp_size;

    /// <summary>The largest pitch of a 2-D copy.</summary>
    public long MaxMemoryPitch => (long)_properties.max_pitch;

    /// <summary>The most threads in a block.</summary>
    public int MaxThreadsPerBlock => (int)_properties.max_threads_per_block;

    /// <summary>The most threads resident on a multiprocessor.</summary>
    public int MaxThreadsPerMultiprocessor => (int)_properties.max_threads_per_multiprocessor;

    /// <summary>The most threads along each axis of a block.</summary>
    public (int X, int Y, int Z) MaxBlockDimensions =>
        ((int)_properties.max_block_x, (int)_properties.max_block_y, (int)_properties.max_block_z);

    /// <summary>The most blocks along each axis of a grid.</summary>
    public (int X, int Y, int Z) MaxGridDimensions =>
        ((int)_properties.max_grid_x, (int)_properties.max_grid_y, (int)_properties.max_grid_z);

    /// <summary>The constant memory.</summary>
    public int ConstantMemory => (int)_properties.constant_memory;

    /// <summary>The multiprocessors' peak clock rate.</summary>
    public int ClockRateKilohertz => (int)_properties.clock_rate;

    /// <summary>The memory's peak clock rate.</summary>
    public int MemoryClockRateKilohertz => (int)_properties.memory_clock_rate;

    /// <summary>The width of the memory bus, in bits.</summary>
    public int MemoryBusWidth => (int)_properties.memory_bus_width;

    /// <summary>The alignment that a texture's address needs.</summary>
    public int TextureAlignment => (int)_properties.texture_alignment;

    /// <summary>The multiprocessors; for the CPU, the threads that rows are spread over.</summary>
    public int MultiprocessorCount => (int)_properties.multiprocessors;

    /// <summary>The second-level cache.</summary>
    public long L2CacheSize => (long)_properties.l2_cache_size;

    /// <summary>The name.</summary>
    public override string ToString() => Name;
}
