using System.Text;
using WarpFft.Interop;

namespace WarpFft;

/// <summary>Kernels on a GPU and the variables that they share, from <see cref="Device.Load"/>.</summary>
public sealed unsafe class KernelModule : IDisposable
{
    internal KernelModule(Device device, KernelCode code)
    {
        IntPtr module;
        fixed (byte* image = code.Image)
        {
            for (bool again = false; NativeMethods.warpfft_module_load(device.Id, (IntPtr)image, (ulong)code.Image.Length, out module).NeedsRetry(ref again);)
            {
            }
        }

        (Device, Handle) = (device, new NativeHandle(module, NativeMethods.warpfft_module_free, nameof(KernelModule)));
    }

    /// <summary>Where its kernels run.</summary>
    public Device Device { get; }

    internal NativeHandle Handle { get; }

    /// <summary>A kernel, by its name in the source, such as <c>physics::step</c> or <c>scale&lt;float&gt;</c>, or by its symbol.</summary>
    /// <exception cref="ArgumentException">There is none, or there are several. The message lists them.</exception>
    /// <exception cref="ObjectDisposedException">The module was disposed.</exception>
    public Kernel GetKernel(string name)
    {
        using NativeHandle.Lease module = Handle.Borrow();
        byte[] text = Encoding.UTF8.GetBytes(Require.NotNull(name, nameof(name)));
        fixed (byte* start = text)
        {
            NativeMethods.warpfft_module_kernel(module.Value, (IntPtr)start, (ulong)text.Length, out uint number, out uint threads).Check();
            return new Kernel(this, name, number, (int)threads);
        }
    }

    /// <summary>The memory of a <c>__device__</c> or <c>__constant__</c> variable outside any namespace.</summary>
    /// <exception cref="ArgumentException">There is none, or its size is not a multiple of the type's.</exception>
    /// <exception cref="ObjectDisposedException">The module was disposed.</exception>
    public DeviceBuffer<T> GetVariable<T>(string name)
        where T : unmanaged
    {
        using NativeHandle.Lease module = Handle.Borrow();
        byte[] text = Encoding.UTF8.GetBytes(Require.NotNull(name, nameof(name)));
        fixed (byte* start = text)
        {
            NativeMethods.warpfft_module_variable(module.Value, (IntPtr)start, (ulong)text.Length, out IntPtr buffer).Check();
            return new DeviceBuffer<T>(Device, buffer, hostBytes: 0);
        }
    }

    /// <summary>Frees the code, after its queued launches. A variable's buffer keeps it until that is disposed too.</summary>
    public void Dispose() => Handle.Dispose();
}
