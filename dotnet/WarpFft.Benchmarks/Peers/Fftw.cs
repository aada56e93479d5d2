using System.Runtime.InteropServices;

namespace WarpFft.Benchmarks;

/// <summary>
/// FFTW, planned with FFTW_MEASURE on its own aligned arrays. <c>WARPFFT_FFTW</c> is the library's path.
/// </summary>
internal static unsafe class Fftw
{
    private const int Forward = -1;
    private const uint Measure = 0;

    public static Candidate Plan(HostFixture fixture)
    {
        string name = Environment.GetEnvironmentVariable("WARPFFT_FFTW") ?? "libfftw3.so.3";
        IntPtr library = NativeLibrary.TryLoad(name, out IntPtr loaded)
            ? loaded
            : throw new InvalidOperationException($"{name} did not load. Set WARPFFT_FFTW.");
        void* Export(string function) => (void*)NativeLibrary.GetExport(library, $"fftw_{function}");

        void* input = NativeMemory.AlignedAlloc((nuint)fixture.InputBytes, 64);
        void* output = NativeMemory.AlignedAlloc((nuint)fixture.OutputBytes, 64);
        int length = (int)fixture.Problem.Dimensions.Single();
        IntPtr plan = fixture.Problem.IsReal
            ? ((delegate* unmanaged<int, void*, void*, uint, IntPtr>)Export("plan_dft_r2c_1d"))(
                length, input, output, Measure)
            : ((delegate* unmanaged<int, void*, void*, int, uint, IntPtr>)Export("plan_dft_1d"))(
                length, input, output, Forward, Measure);
        fixture.OnDispose(() =>
        {
            ((delegate* unmanaged<IntPtr, void>)Export("destroy_plan"))(plan);
            NativeMemory.AlignedFree(input);
            NativeMemory.AlignedFree(output);
        });

        // Planning with FFTW_MEASURE overwrites the input, so it is filled afterwards.
        NativeMemory.Copy(fixture.Input, input, (nuint)fixture.InputBytes);
        var execute = (delegate* unmanaged<IntPtr, void>)Export("execute");
        return new Candidate("FFTW", () => execute(plan), () => new ReadOnlySpan<byte>(output, fixture.OutputBytes));
    }
}
