using System.Runtime.InteropServices;

namespace WarpFft.Benchmarks;

/// <summary>FFTW with a measured plan, on aligned arrays of its own. <c>WARPFFT_FFTW</c> names the library.</summary>
internal static unsafe class Fftw
{
    private const int Forward = -1;
    private const uint Measure = 0;

    public static Contestant Plan(HostJob job)
    {
        string name = Environment.GetEnvironmentVariable("WARPFFT_FFTW") ?? "libfftw3.so.3";
        IntPtr library = NativeLibrary.TryLoad(name, out IntPtr loaded)
            ? loaded
            : throw new InvalidOperationException($"{name} did not load. Set WARPFFT_FFTW.");
        void* Export(string function) => (void*)NativeLibrary.GetExport(library, $"fftw_{function}");

        void* input = NativeMemory.AlignedAlloc((nuint)job.InputBytes, 64);
        void* output = NativeMemory.AlignedAlloc((nuint)job.OutputBytes, 64);
        int length = (int)job.Problem.Dimensions.Single();
        IntPtr plan = job.Problem.IsReal
            ? ((delegate* unmanaged<int, void*, void*, uint, IntPtr>)Export("plan_dft_r2c_1d"))(
                length, input, output, Measure)
            : ((delegate* unmanaged<int, void*, void*, int, uint, IntPtr>)Export("plan_dft_1d"))(
                length, input, output, Forward, Measure);
        job.OnDispose(() =>
        {
            ((delegate* unmanaged<IntPtr, void>)Export("destroy_plan"))(plan);
            NativeMemory.AlignedFree(input);
            NativeMemory.AlignedFree(output);
        });

        // Measuring overwrote the input.
        NativeMemory.Copy(job.Input, input, (nuint)job.InputBytes);
        var execute = (delegate* unmanaged<IntPtr, void>)Export("execute");
        return new Contestant("FFTW", () => execute(plan), () => new ReadOnlySpan<byte>(output, job.OutputBytes));
    }
}
