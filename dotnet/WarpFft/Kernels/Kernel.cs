using WarpFft.Interop;

namespace WarpFft;

/// <summary>
/// A custom CUDA kernel, from <see cref="KernelModule.GetKernel"/>. It can be launched until its module is disposed.
/// </summary>
/// <example>
/// <code>
/// module.GetKernel("step").LaunchFor(count, [particles, count, 0.01f]);
/// </code>
/// </example>
public sealed class Kernel
{
    private const int DefaultThreadsPerBlock = 256;

    private readonly KernelModule _module;
    private readonly uint _index;

    internal Kernel(KernelModule module, string name, uint index, int maxThreadsPerBlock)
    {
        _module = module;
        _index = index;
        Name = name;
        MaxThreadsPerBlock = maxThreadsPerBlock;
    }

    /// <summary>The name that the kernel was looked up by.</summary>
    public string Name { get; }

    /// <summary>
    /// The maximum number of threads in one of the kernel's blocks, which its use of registers may limit.
    /// </summary>
    public int MaxThreadsPerBlock { get; }

    /// <summary>
    /// Checks the number and sizes of the arguments, and queues a launch. It allocates no managed memory.
    /// </summary>
    /// <param name="grid">The number of blocks along each axis. With no blocks, nothing runs.</param>
    /// <param name="block">The number of threads along each axis of a block.</param>
    /// <param name="arguments">
    /// One for each of the kernel's parameters, such as <c>[buffer, count, 0.5f]</c>. They are read before the call
    /// returns.
    /// </param>
    /// <param name="sharedBytes">The dynamic shared memory of a block, in bytes.</param>
    /// <param name="stream">The stream to queue the launch on, or null for the default stream.</param>
    /// <exception cref="ArgumentException">
    /// An argument or the launch's size does not fit the kernel, or a buffer or the stream is on another device.
    /// </exception>
    /// <exception cref="DriverException">
    /// Earlier work has failed. A fault in this launch is reported by a later call that waits.
    /// </exception>
    /// <exception cref="ObjectDisposedException">The module, a buffer or the stream was disposed.</exception>
    public void Launch(
        Dim3 grid, Dim3 block, KernelArguments arguments, int sharedBytes = 0, DeviceStream? stream = null)
    {
        Require.NotNull(arguments, nameof(arguments));
        Require.InRange(sharedBytes, 0, int.MaxValue, nameof(sharedBytes));
        using NativeHandle.Lease module = _module.Handle.Borrow();
        using NativeHandle.Lease streamLease = DeviceStream.Borrow(stream);
        var launch = new Launch
        {
            kernel = _index,
            shared_bytes = (uint)sharedBytes,
            grid_x = (uint)grid.X,
            grid_y = (uint)grid.Y,
            grid_z = (uint)grid.Z,
            block_x = (uint)block.X,
            block_y = (uint)block.Y,
            block_z = (uint)block.Z,
        };
        KernelArguments.Launch(arguments, _module.Device, module.Value, launch, streamLease.Value);
    }

    /// <summary>Queues a one-dimensional launch, and chooses the size of its blocks.</summary>
    /// <param name="threads">The minimum number of threads. The kernel must leave any further threads idle.</param>
    /// <param name="arguments">One for each of the kernel's parameters. They are read before the call returns.</param>
    /// <param name="stream">The stream to queue the launch on, or null for the default stream.</param>
    /// <inheritdoc cref="Launch(Dim3, Dim3, KernelArguments, int, DeviceStream)" path="/exception"/>
    public void LaunchFor(long threads, KernelArguments arguments, DeviceStream? stream = null)
    {
        int block = Math.Min(DefaultThreadsPerBlock, MaxThreadsPerBlock);
        Require.InRange(threads, 0, (long)int.MaxValue * block, nameof(threads));
        Launch((int)((threads + block - 1) / block), block, arguments, sharedBytes: 0, stream);
    }
}
