using System.Diagnostics;
using System.Runtime.InteropServices;

namespace WarpFft.Benchmarks;

/// <summary>
/// The driver and cuFFT on GPU 0, as a program without WarpFft would call them. It owns what it makes.
/// </summary>
internal sealed unsafe class Cuda : IDisposable
{
    public const int Forward = -1;
    public const int Inverse = 1;

    private readonly Stack<Action> _releases = new();
    private readonly IntPtr _driver = NativeLibrary.Load(OperatingSystem.IsWindows() ? "nvcuda.dll" : "libcuda.so.1");
    private readonly IntPtr _cufft;
    private readonly IntPtr[] _events;

    public Cuda()
    {
        // WarpFft knows where to find cuFFT.
        FftPlan.ForDouble(2, 1, new FftOptions { Engine = FftEngine.CuFft }).Dispose();
        using var process = Process.GetCurrentProcess();
        string path = process.Modules.Cast<ProcessModule>()
            .First(module => module.ModuleName.Contains("cufft", StringComparison.Ordinal))
            .FileName;
        _cufft = NativeLibrary.Load(path);
        Folder = Path.GetDirectoryName(path)!;
        Call(
            "cuCtxSetCurrent",
            Make("cuDevicePrimaryCtxRetain", "cuDevicePrimaryCtxRelease_v2", 0, isReleasedByDevice: true));
        _events = [Make("cuEventCreate", "cuEventDestroy_v2", 0), Make("cuEventCreate", "cuEventDestroy_v2", 0)];
    }

    /// <summary>Where NVIDIA's libraries are.</summary>
    public string Folder { get; }

    /// <summary>
    /// Calls a function whose parameters are all integers or pointers. On x64, further arguments are harmless.
    /// </summary>
    public static void Call(IntPtr library, string name, params ReadOnlySpan<nint> arguments)
    {
        Span<nint> all = stackalloc nint[11];
        arguments.CopyTo(all);
        var function = (delegate* unmanaged<nint, nint, nint, nint, nint, nint, nint, nint, nint, nint, nint, int>)
            NativeLibrary.GetExport(library, name);
        int status = function(all[0], all[1], all[2], all[3], all[4], all[5], all[6], all[7], all[8], all[9], all[10]);
        if (status != 0)
        {
            throw new InvalidOperationException($"{name} returned {status}.");
        }
    }

    public void Call(string name, params ReadOnlySpan<nint> arguments) =>
        Call(name.StartsWith("cufft", StringComparison.Ordinal) ? _cufft : _driver, name, arguments);

    /// <summary>Loads another library from cuFFT's folder, and makes its handle.</summary>
    public (IntPtr Library, IntPtr Handle) Open(string name, string maker, string releaser)
    {
        string path = Directory
            .EnumerateFiles(Folder, OperatingSystem.IsWindows() ? $"{name}64_*.dll" : $"lib{name}.so.*")
            .FirstOrDefault()
            ?? throw new InvalidOperationException($"There is no {name} in {Folder}.");
        IntPtr library = NativeLibrary.Load(path);
        IntPtr made;
        Call(library, maker, (nint)(&made));
        IntPtr handle = made;
        _releases.Push(() => Call(library, releaser, handle));
        return (library, handle);
    }

    public IntPtr Allocate(long bytes) => Make("cuMemAlloc_v2", "cuMemFree_v2", (nint)bytes);

    public IntPtr Upload<T>(ReadOnlySpan<T> values)
        where T : unmanaged
    {
        nint bytes = (nint)values.Length * sizeof(T);
        nint address = Allocate(bytes);
        fixed (T* start = values)
        {
            Call("cuMemcpyHtoD_v2", address, (nint)start, bytes);
        }

        return address;
    }

    public void Download<T>(IntPtr address, Span<T> values)
        where T : unmanaged
    {
        fixed (T* start = values)
        {
            Call("cuMemcpyDtoH_v2", (nint)start, address, (nint)values.Length * sizeof(T));
        }
    }

    /// <summary>A dense transform, which takes its input, its output and a direction.</summary>
    public Action<IntPtr, IntPtr, int> Plan(bool isReal, bool isDouble, long[] dimensions, int batch)
    {
        (string kind, int type) = (isReal, isDouble) switch
        {
            (false, false) => ("C2C", 0x29),
            (true, false) => ("R2C", 0x2a),
            (false, true) => ("Z2Z", 0x69),
            (true, true) => ("D2Z", 0x6a),
        };
        int made;
        fixed (int* lengths = Array.ConvertAll(dimensions, length => (int)length))
        {
            Call("cufftPlanMany", (nint)(&made), dimensions.Length, (nint)lengths, 0, 1, 0, 0, 1, 0, type, batch);
        }

        int plan = made;
        string name = $"cufftExec{kind}";
        _releases.Push(() => Call("cufftDestroy", plan));
        return (input, output, direction) => Call(name, plan, input, output, direction);
    }

    public IntPtr Load(byte[] image)
    {
        fixed (byte* start = image)
        {
            return Make("cuModuleLoadData", "cuModuleUnload", (nint)start);
        }
    }

    public IntPtr Export(string name) => NativeLibrary.GetExport(_driver, name);

    public IntPtr Function(IntPtr module, string name)
    {
        IntPtr found;
        fixed (byte* text = System.Text.Encoding.ASCII.GetBytes($"{name}\0"))
        {
            Call("cuModuleGetFunction", (nint)(&found), module, (nint)text);
        }

        return found;
    }

    /// <summary>One launch of a module's kernel.</summary>
    public Action Kernel(IntPtr module, string name, (long Blocks, int Threads) grid, params nint[] arguments)
    {
        IntPtr function = Function(module, name);
        return () =>
        {
            nint* pointers = stackalloc nint[arguments.Length];
            fixed (nint* values = arguments)
            {
                for (int index = 0; index < arguments.Length; index++)
                {
                    pointers[index] = (nint)(values + index);
                }

                Call("cuLaunchKernel", function, (nint)grid.Blocks, 1, 1, grid.Threads, 1, 1, 0, 0, (nint)pointers, 0);
            }
        };
    }

    /// <summary>The seconds that the GPU takes for some work, by events.</summary>
    public double Time(Action work)
    {
        float milliseconds;
        Call("cuEventRecord", _events[0], 0);
        work();
        Call("cuEventRecord", _events[1], 0);
        Call("cuEventSynchronize", _events[1]);
        Call("cuEventElapsedTime", (nint)(&milliseconds), _events[0], _events[1]);
        return milliseconds / 1e3;
    }

    public void Dispose()
    {
        while (_releases.TryPop(out Action? release))
        {
            release();
        }
    }

    private IntPtr Make(string maker, string releaser, nint argument, bool isReleasedByDevice = false)
    {
        IntPtr made;
        Call(maker, (nint)(&made), argument);
        IntPtr released = isReleasedByDevice ? argument : made;
        _releases.Push(() => Call(releaser, released));
        return made;
    }
}
