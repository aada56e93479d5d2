using System.Text;

namespace WarpFft.Benchmarks;

/// <summary>The overhead of WarpFft's kernel and buffer API over direct calls to the driver.</summary>
internal static unsafe class KernelBenchmarks
{
    private const int Launches = 1000;
    private const int CopyBytes = 256 << 20;

    private const string Ptx = """
        .version 6.3
        .target sm_50
        .address_size 64
        .visible .entry add(.param .u64 total, .param .u32 step, .param .f32 unused)
        {
            .reg .u64 %a;
            .reg .u32 %r;
            ld.param.u64 %a, [total];
            ld.param.u32 %r, [step];
            red.global.add.u32 [%a], %r;
            ret;
        }
        """;

    /// <summary>
    /// Times many single-thread launches and the wait for them. Our version rebuilds its arguments for each launch.
    /// </summary>
    public static Result Launch(Device gpu)
    {
        using var cuda = new Cuda();
        using KernelModule module = gpu.Load(KernelCode.FromPtx(Ptx));
        using DeviceBuffer<int> total = gpu.Allocate<int>(1);
        using DeviceStream stream = gpu.CreateStream();
        Kernel kernel = module.GetKernel("add");
        KernelArguments arguments = [];
        void Ours()
        {
            for (int iteration = 0; iteration < Launches; iteration++)
            {
                arguments.Clear();
                arguments.Add(total);
                arguments.Add(iteration);
                arguments.Add(0.5f);
                kernel.Launch(1, 1, arguments, 0, stream);
            }

            stream.Synchronize();
        }

        IntPtr function = cuda.Function(cuda.Load(Encoding.ASCII.GetBytes($"{Ptx}\0")), "add");
        IntPtr streamHandle = stream.Handle;
        IntPtr address = total.Address;
        var launch =
            (delegate* unmanaged<IntPtr, uint, uint, uint, uint, uint, uint, uint, IntPtr, void**, void**, int>)
            cuda.Export("cuLaunchKernel");
        void Direct()
        {
            IntPtr pointer = address;
            float unused = 0.5f;
            int iteration = 0;
            int status = 0;
            void** values = stackalloc void*[] { &pointer, &iteration, &unused };
            for (; iteration < Launches && status == 0; iteration++)
            {
                status = launch(function, 1, 1, 1, 1, 1, 1, 0, streamHandle, values, null);
            }

            cuda.Call("cuStreamSynchronize", streamHandle);
        }

        Ours();
        long before = GC.GetAllocatedBytesForCurrentThread();
        Ours();
        long allocated = GC.GetAllocatedBytesForCurrentThread() - before;
        Direct();
        int[] sum = [0];
        total.CopyTo(sum);
        Check(
            sum[0] == 3 * Launches * (Launches - 1) / 2 && allocated == 0,
            $"launch: the sum is {sum[0]}, and {allocated} bytes were allocated.");
        (double ours, double direct) = Timing.OnHost(Ours, Direct);
        return new Result(
            "launch", ours / Launches, "driver", direct / Launches, direct / Launches, 0, 0, "no managed allocation");
    }

    /// <summary>Times a device-to-device copy from one half of a buffer to the other.</summary>
    public static Result Copy(Device gpu, PinnedPool host)
    {
        using var cuda = new Cuda();
        using DeviceBuffer<byte> buffer = gpu.Allocate<byte>(2L * CopyBytes);
        Span<byte> sent = host.Noise<float, byte>(CopyBytes);
        Span<byte> received = host.Buffer<byte>("output", CopyBytes);
        void Ours() => buffer.CopyTo(0, buffer, CopyBytes, CopyBytes);
        buffer.CopyFrom(sent, 0);
        Ours();
        buffer.CopyTo(CopyBytes, received);
        Check(sent.SequenceEqual(received), "copy: the bytes differ.");
        IntPtr from = buffer.Address;
        IntPtr streamHandle = gpu.DefaultStream.Handle;
        (double ours, double direct) = Timing.OnDevice(
            gpu, Ours, () => cuda.Call("cuMemcpyDtoDAsync_v2", from + CopyBytes, from, CopyBytes, streamHandle));
        return new Result("copy", ours, "driver", direct, direct, 0, 0, "256 MiB");
    }

    private static void Check(bool condition, string message)
    {
        if (!condition)
        {
            throw new InvalidDataException(message);
        }
    }
}
