using WarpFft.Interop;

namespace WarpFft;

/// <summary>A user's own CUDA kernel, from <see cref="KernelModule.GetKernel"/>. It lasts as long as its module.</summary>
public sealed class Kernel
{
    private const int UsualThreads = 256;

    private readonly KernelModule _module;
    private readonly uint _number;

    internal Kernel(KernelModule module, string name, uint number, int threads) => (_module, Name, _number, MaxThreadsPerBlock) = (module, name, number, threads);

    /// <summary>The name that it was asked for by.</summary>
    public string Name { get; }

    /// <summary>The most threads in a block of it, which its registers may limit.</summary>
    public int MaxThreadsPerBlock { get; }

    /// <summary>Queues a launch, once the arguments' count and sizes have been checked. It allocates no managed memory.</summary>
    /// <param name="grid">The blocks. With none, nothing runs.</param>
    /// <param name="block">The threads of each.</param>
    /// <param name="arguments">One for each parameter, such as <c>[buffer, count, 0.5f]</c>. They are read before the call returns.</param>
    /// <param name="sharedBytes">The dynamic shared memory of a block, up to the GPU's largest.</param>
    /// <param name="stream">Where it is queued: the device's default stream unless given.</param>
    /// <exception cref="ArgumentException">An argument or the shape does not fit the kernel, or a buffer or the stream is on another device.</exception>
    /// <exception cref="DriverException">Earlier work has failed. A fault in this launch comes from a later call that waits.</exception>
    /// <exception cref="ObjectDisposedException">The module, a buffer or the stream was disposed.</exception>
    public void Launch(Dim3 grid, Dim3 block, KernelArguments arguments, int sharedBytes = 0, DeviceStream? stream = null)
    {
        Require.InRange(sharedBytes, 0, int.MaxValue, nameof(sharedBytes));
        using NativeHandle.Lease module = _module.Handle.Borrow(), queue = DeviceStream.Borrow(stream);
        var launch = new Launch { kernel = _number, shared_bytes = (uint)sharedBytes };
        (launch.grid_x, launch.grid_y, launch.grid_z) = ((uint)grid.X, (uint)grid.Y, (uint)grid.Z);
        (launch.block_x, launch.block_y, launch.block_z) = ((uint)block.X, (uint)block.Y, (uint)block.Z);
        Require.NotNull(arguments, nameof(arguments)).Launch(_module.Device, module.Value, launch, queue.Value);
    }

    /// <summary>Queues a row of at least <paramref name="threads"/> threads. The kernel must leave those past the end idle.</summary>
    /// <inheritdoc cref="Launch(Dim3, Dim3, KernelArguments, int, DeviceStream)" path="/exception"/>
    public void LaunchFor(long threads, KernelArguments arguments, DeviceStream? stream = null)
    {
        int block = Math.Min(UsualThreads, MaxThreadsPerBlock);
        Require.InRange(threads, 0, (long)int.MaxValue * block, nameof(threads));
        Launch((int)((threads + block - 1) / block), block, arguments, 0, stream);
    }
}
