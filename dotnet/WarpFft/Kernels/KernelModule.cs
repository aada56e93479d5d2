using System.Text;
using WarpFft.Interop;

namespace WarpFft;

/// <summary>
/// A CUDA module, from <see cref="Device.Load"/>: kernels on a GPU, and the variables that they share.
/// </summary>
/// <example>
/// <code>
/// using KernelModule module = gpu.Load(KernelCode.FromFile("kernels.ptx"));
/// Kernel step = module.GetKernel("step");
/// </code>
/// </example>
public sealed unsafe class KernelModule : IDisposable
{
    internal KernelModule(Device device, KernelCode code)
    {
        IntPtr module = default;
        fixed (byte* bytes = code.Bytes)
        {
            var start = (IntPtr)bytes;
            ulong length = (ulong)code.Bytes.Length;
            OutOfMemory.Retry(() => NativeMethods.warpfft_module_load(device.Id, start, length, out module)).Check();
        }

        Handle = new NativeHandle(module, NativeMethods.warpfft_module_free, nameof(KernelModule));
        Device = device;
    }

    /// <summary>The GPU that the module is loaded on.</summary>
    public Device Device { get; }

    internal NativeHandle Handle { get; }

    /// <summary>Looks up a kernel.</summary>
    /// <param name="name">
    /// The kernel's name in the source, such as <c>physics::step</c> or <c>scale&lt;float&gt;</c>, or its mangled
    /// symbol.
    /// </param>
    /// <returns>The kernel.</returns>
    /// <exception cref="ArgumentException">
    /// No kernel has that name, or several do. The message lists the candidates.
    /// </exception>
    /// <exception cref="ObjectDisposedException">The module was disposed.</exception>
    public Kernel GetKernel(string name)
    {
        using NativeHandle.Lease module = Handle.Borrow();
        byte[] utf8 = Encoding.UTF8.GetBytes(Require.NotNull(name, nameof(name)));
        fixed (byte* start = utf8)
        {
            Status status = NativeMethods.warpfft_module_kernel(
                module.Value, (IntPtr)start, (ulong)utf8.Length, out uint index, out uint maxThreads);
            status.Check(nameof(name));
            return new Kernel(this, name, index, (int)maxThreads);
        }
    }

    /// <summary>Looks up a <c>__device__</c> or <c>__constant__</c> variable that is outside any namespace.</summary>
    /// <typeparam name="T">The type of the variable, or of its elements.</typeparam>
    /// <param name="name">The variable's name.</param>
    /// <returns>A buffer of the variable's memory, which the caller disposes.</returns>
    /// <exception cref="ArgumentException">
    /// There is no such variable, or its size is not a multiple of the type's.
    /// </exception>
    /// <exception cref="ObjectDisposedException">The module was disposed.</exception>
    public DeviceBuffer<T> GetVariable<T>(string name)
        where T : unmanaged
    {
        using NativeHandle.Lease module = Handle.Borrow();
        byte[] utf8 = Encoding.UTF8.GetBytes(Require.NotNull(name, nameof(name)));
        fixed (byte* start = utf8)
        {
            NativeMethods.warpfft_module_variable(module.Value, (IntPtr)start, (ulong)utf8.Length, out IntPtr handle)
                .Check(nameof(name));
            var buffer = new DeviceBuffer<T>(Device, handle);
            if (buffer.ByteCount % (ulong)sizeof(T) != 0)
            {
                buffer.Dispose();
                throw new ArgumentException(
                    $"The variable has {buffer.ByteCount} bytes, which is not a multiple of the type's {sizeof(T)}.",
                    nameof(name));
            }

            return buffer;
        }
    }

    /// <summary>
    /// Unloads the module, once its queued launches have ended and the buffers of its variables have been disposed.
    /// </summary>
    public void Dispose() => Handle.Dispose();
}
