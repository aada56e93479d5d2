using System.Text;

namespace WarpFft.Benchmarks;

/// <summary>What our layer costs over bare calls to the driver.</summary>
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
    /// A run of launches of one thread, and the wait for them. Ours fills its arguments anew each time.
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
            for (int turn = 0; turn < Launches; turn++)
            {
                arguments.Clear();
                arguments.Add(total);
                arguments.Add(turn);
                arguments.Add(0.5f);
                kernel.Launch(1, 1, arguments, 0, stream);
            }

            stream.Synchronize();
        }

        IntPtr function = cuda.Function(cuda.Load(Encoding.ASCII.GetBytes($"{Ptx}\0")), "add");
        IntPtr queue = stream.Handle;
        IntPtr address = total.Address;
        var launch =
            (delegate* unmanaged<IntPtr, uint, uint, uint, uint, uint, uint, uint, IntPtr, void**, void**, int>)
            cuda.Export("cuLaunchKernel");
        void Bare()
        {
            IntPtr pointer = address;
            float unused = 0.5f;
            int turn = 0;
            int status = 0;
            void** values = stackalloc void*[] { &pointer, &turn, &unused };
            for (; turn < Launches && status == 0; turn++)
            {
                status = launch(function, 1, 1, 1, 1, 1, 1, 0, queue, values, null);
            }

            cuda.Call("cuStreamSynchronize", queue);
        }

        Ours();
        long before = GC.GetAllocatedBytesForCurrentThread();
        Ours();
        long allocated = GC.GetAllocatedBytesForCurrentThread() - before;
        Bare();
        int[] sum = [0];
        total.CopyTo(sum);
        Check(
            sum[0] == 3 * Launches * (Launches - 1) / 2 && allocated == 0,
            $"launch: the sum is {sum[0]}, and {allocated} bytes were allocated.");
        double[] seconds = Timing.OnHost(Ours, Bare);
        return new Result(
            "launch",
            seconds[0] / Launches,
            "driver",
            seconds[1] / Launches,
            seconds[1] / Launches,
            0,
            0,
            "no managed allocation");
    }

    /// <summary>From one half of a buffer to the other.</summary>
    public static Result Copy(Device gpu, HostMemory host)
    {
        using var cuda = new Cuda();
        using DeviceBuffer<byte> buffer = gpu.Allocate<byte>(2L * CopyBytes);
        Span<byte> sent = host.Noise<float, byte>(CopyBytes);
        Span<byte> received = host.Zone<byte>("output", CopyBytes);
        void Ours() => buffer.CopyTo(0, buffer, CopyBytes, CopyBytes);
        buffer.CopyFrom(sent, 0);
        Ours();
        buffer.CopyTo(CopyBytes, received);
        Check(sent.SequenceEqual(received), "copy: the bytes differ.");
        IntPtr from = buffer.Address;
        IntPtr queue = gpu.DefaultStream.Handle;
        double[] seconds = Timing.OnDevice(
            gpu, Ours, () => cuda.Call("cuMemcpyDtoDAsync_v2", from + CopyBytes, from, CopyBytes, queue));
        return new Result("copy", seconds[0], "driver", seconds[1], seconds[1], 0, 0, "256 MiB");
    }

    private static void Check(bool holds, string failure)
    {
        if (!holds)
        {
            throw new InvalidDataException(failure);
        }
    }
}
