using System.Diagnostics;
using System.Runtime.InteropServices;

namespace WarpFft.Benchmarks;

/// <summary>The usual hand-made DLL: cuMemcpy, cuFFT, cuMemcpy, with the plan and the device memory made beforehand.</summary>
internal static unsafe class HandMade
{
    private const int Forward = -1;

    public static Contestant Plan(HostJob job)
    {
        // WarpFft knows where to find cuFFT.
        FftPlan.ForDouble(2, 1, new FftOptions { Engine = FftEngine.CuFft }).Dispose();
        using var process = Process.GetCurrentProcess();
        IntPtr cufft = NativeLibrary.Load(process.Modules.Cast<ProcessModule>().First(module => module.ModuleName.Contains("cufft", StringComparison.Ordinal)).FileName);
        IntPtr driver = NativeLibrary.Load(OperatingSystem.IsWindows() ? "nvcuda.dll" : "libcuda.so.1");
        void* Export(string name) => (void*)NativeLibrary.GetExport(name.StartsWith("cufft", StringComparison.Ordinal) ? cufft : driver, name);

        IntPtr context;
        Check(((delegate* unmanaged<IntPtr*, int, int>)Export("cuDevicePrimaryCtxRetain"))(&context, 0));
        Check(((delegate* unmanaged<IntPtr, int>)Export("cuCtxSetCurrent"))(context));
        IntPtr Allocate(int bytes)
        {
            IntPtr address;
            Check(((delegate* unmanaged<IntPtr*, nint, int>)Export("cuMemAlloc_v2"))(&address, bytes));
            IntPtr allocated = address;
            job.OnDispose(() => Check(((delegate* unmanaged<IntPtr, int>)Export("cuMemFree_v2"))(allocated)));
            return allocated;
        }

        (string kind, int type) = (job.Problem.Kind, job.Problem.IsDouble) switch
        {
            ("c2c", false) => ("C2C", 0x29),
            ("r2c", false) => ("R2C", 0x2a),
            ("c2c", true) => ("Z2Z", 0x69),
            ("r2c", true) => ("D2Z", 0x6a),
            _ => throw new ArgumentException("An array problem is c2c or r2c."),
        };
        int made;
        fixed (int* lengths = Array.ConvertAll(job.Problem.Dimensions, length => (int)length))
        {
            Check(((delegate* unmanaged<int*, int, int*, int*, int, int, int*, int, int, int, int, int>)Export("cufftPlanMany"))(
                &made, job.Problem.Dimensions.Length, lengths, null, 1, 0, null, 1, 0, type, job.Problem.Batch));
        }

        int plan = made;
        job.OnDispose(() => Check(((delegate* unmanaged<int, int>)Export("cufftDestroy"))(plan)));
        IntPtr input = Allocate(job.InputBytes), output = Allocate(job.OutputBytes);
        var upload = (delegate* unmanaged<IntPtr, void*, nint, int>)Export("cuMemcpyHtoD_v2");
        var download = (delegate* unmanaged<void*, IntPtr, nint, int>)Export("cuMemcpyDtoH_v2");

        // The real transforms take no direction, and on x64 a further argument is harmless.
        var transform = (delegate* unmanaged<int, IntPtr, IntPtr, int, int>)Export($"cufftExec{kind}");
        void Run()
        {
            Check(upload(input, job.Input, job.InputBytes));
            Check(transform(plan, input, output, Forward));
            Check(download(job.Output, output, job.OutputBytes));
        }

        return new Contestant("cuFFT", Run, job.Result);
    }

    private static void Check(int status)
    {
        if (status != 0)
        {
            throw new InvalidOperationException($"The driver or cuFFT returned {status}.");
        }
    }
}
