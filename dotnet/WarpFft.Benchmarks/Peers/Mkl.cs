using System.Runtime.InteropServices;
using System.Runtime.Intrinsics.X86;

namespace WarpFft.Benchmarks;

/// <summary>
/// Intel's MKL on one thread, on the same arrays as ours. <c>WARPFFT_MKL</c> is the path of a library that exports its
/// <c>Dfti</c> functions, such as <c>libmkl_rt.so.2</c> or PyTorch's <c>libtorch_cpu.so</c>.
/// </summary>
internal static unsafe class Mkl
{
    // These are the values of DFTI_CONFIG_PARAM and DFTI_CONFIG_VALUE in mkl_dfti.h.
    private const int NumberOfTransforms = 7;
    private const int ConjugateEvenStorage = 10;
    private const int Placement = 11;
    private const int InputStrides = 12;
    private const int OutputStrides = 13;
    private const int InputDistance = 14;
    private const int OutputDistance = 15;
    private const int ThreadLimit = 27;
    private const int ComplexDomain = 32;
    private const int RealDomain = 33;
    private const int ComplexComplex = 39;
    private const int NotInPlace = 44;

    /// <summary>"Genu", with which the vendor's name starts on an Intel processor.</summary>
    private const int IntelVendorPrefix = 0x756e_6547;

    public static Candidate Plan(HostFixture fixture)
    {
        RefuseGenericPath();
        string name = Environment.GetEnvironmentVariable("WARPFFT_MKL") ?? "libmkl_rt.so.2";
        IntPtr library = NativeLibrary.TryLoad(name, out IntPtr loaded)
            ? loaded
            : throw new InvalidOperationException($"{name} did not load. Set WARPFFT_MKL.");
        void* Export(string function) => (void*)NativeLibrary.GetExport(library, $"Dfti{function}");

        Problem problem = fixture.Problem;
        long[] samples = problem.Dimensions;
        long[] bins = problem.IsReal ? [.. samples[..^1], (samples[^1] / 2) + 1] : samples;
        string create = problem.IsDouble ? "CreateDescriptor_d" : "CreateDescriptor_s";
        int domain = problem.IsReal ? RealDomain : ComplexDomain;
        nint created;
        fixed (long* lengths = samples)
        {
            Check(samples.Length == 1
                ? ((delegate* unmanaged<nint*, int, long, long>)Export($"{create}_1d"))(&created, domain, *lengths)
                : ((delegate* unmanaged<nint*, int, long, long*, long>)Export($"{create}_md"))(
                    &created, domain, samples.Length, lengths));
        }

        nint descriptor = created;
        fixture.OnDispose(() =>
        {
            nint handle = descriptor;
            Check(((delegate* unmanaged<nint*, long>)Export("FreeDescriptor"))(&handle));
        });

        void Set(int parameter, long value) =>
            Check(((delegate* unmanaged<nint, int, long, long>)Export("SetValue"))(descriptor, parameter, value));
        void SetLayout(int stridesParameter, int distanceParameter, long[] dimensions)
        {
            long Volume(int firstAxis) => dimensions[firstAxis..].Aggregate(1L, (volume, count) => volume * count);
            long[] offsetAndStrides = [0, .. Enumerable.Range(1, dimensions.Length).Select(Volume)];
            fixed (long* strides = offsetAndStrides)
            {
                Set(stridesParameter, (long)strides);
            }

            Set(distanceParameter, Volume(0));
        }

        Set(Placement, NotInPlace);
        Set(ThreadLimit, 1);
        Set(NumberOfTransforms, problem.Batch);
        SetLayout(InputStrides, InputDistance, problem.IsInverse ? bins : samples);
        SetLayout(OutputStrides, OutputDistance, problem.IsInverse ? samples : bins);
        if (problem.IsReal)
        {
            Set(ConjugateEvenStorage, ComplexComplex);
        }

        Check(((delegate* unmanaged<nint, long>)Export("CommitDescriptor"))(descriptor));
        var compute = (delegate* unmanaged<nint, void*, void*, long>)Export(
            problem.IsInverse ? "ComputeBackward" : "ComputeForward");
        return new Candidate("MKL", () => Check(compute(descriptor, fixture.Input, fixture.Output)), fixture.Result);
    }

    /// <summary>MKL has tuned code only for Intel's processors, and two variables can keep it from that code.</summary>
    private static void RefuseGenericPath()
    {
        if (X86Base.CpuId(0, 0).Ebx != IntelVendorPrefix || !Avx2.IsSupported)
        {
            throw new InvalidOperationException(
                "MKL takes its generic path on this processor. The suite needs an Intel processor with AVX2.");
        }

        if (Array.Find(["MKL_ENABLE_INSTRUCTIONS", "MKL_CBWR"], IsSet) is string variable)
        {
            throw new InvalidOperationException($"{variable} can keep MKL from its best path. Unset it.");
        }

        static bool IsSet(string variable) => Environment.GetEnvironmentVariable(variable) is not null;
    }

    private static void Check(long status)
    {
        if (status != 0)
        {
            throw new InvalidOperationException($"MKL failed with status {status}.");
        }
    }
}
