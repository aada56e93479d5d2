using System.Diagnostics;
using System.Text;
using WarpFft.OwnKernel;
using WarpFft.Tests.Tool;

namespace WarpFft.Tests.Kernels;

/// <summary>
/// Compiles with each version of NVRTC that <c>WARPFFT_TEST_NVRTC</c> lists, from files in a folder with a Cyrillic
/// name.
/// </summary>
public class CompileTests : ToolTest
{
    private const string MixedKernels = """
        #include <stdint.h>
        #include <cmath>
        #include "given.h"
        struct Offset { char tag; double by; };
        namespace maths {
        __global__ void shift(int32_t* values, Offset offset, std::uint8_t times) {
            values[threadIdx.y] += offset.by * times + BIAS + GIVEN;
        }
        }
        template <typename T, int N> __global__ void fill(T* values) { values[0] = N; }
        __global__ void twin(int*) {}
        __global__ void twin(float* values) { values[0] = std::sqrt(M_PI); }
        extern "C" __global__ void reverse(int* values, int count) {
            extern __shared__ int tile[];
            for (int i = threadIdx.x; i < count; i += blockDim.x) tile[i] = values[i];
            __syncthreads();
            for (int i = threadIdx.x; i < count; i += blockDim.x) values[i] = tile[count - 1 - i];
        }
        """;

    /// <summary>
    /// A source file that is compiled twice, with NUMBER replaced. The two copies share static names, string literals,
    /// a weak template instance and the compiler's own tables.
    /// </summary>
    private const string LinkedSource = """
        #include <stdio.h>
        static __device__ int own[2] = {1, NUMBER};
        static __device__ __noinline__ double helper(int i) {
            if (i > 9) printf("part NUMBER");
            return own[i] + sin(1e9 * (i - 1));
        }
        template <typename T> __device__ __noinline__ T twice(T x) { return x + x; }
        __device__ double partNUMBER(int i) { return twice(helper(i)); }

        """;

    public static TheoryData<string> Compilers =>
        new((Environment.GetEnvironmentVariable("WARPFFT_TEST_NVRTC") ?? "").Split(Path.PathSeparator));

    [Theory]
    [MemberData(nameof(Compilers))]
    public void KernelsKeepTheirSourceNamesInPtxAndInCubins(string compiler)
    {
        KernelCode code = CompileMixed(compiler);
        string[] names = ["fill<unsigned int, 3>", "maths::shift", "reverse", "twin(float*)", "twin(int*)"];
        foreach (KernelCode compiled in new[] { code, Assemble(code, "sm_75"), Assemble(code, "sm_120") })
        {
            Assert.Equal(names, compiled.KernelNames.Order(StringComparer.Ordinal));
        }

        Assert.Throws<ArgumentException>(() =>
            KernelCode.FromBytes(Assemble(code, "sm_75").ToArray().AsSpan()[..^100]));
    }

    [Theory]
    [InlineData(false)]
    [InlineData(true)]
    [Trait("Sanitize", "yes")]
    public void CompiledKernelsRunWithStructsAndSharedMemory(bool isCubin)
    {
        Device gpu = Target.Gpu.GetDevice();
        KernelCode code = CompileMixed("");
        using KernelModule module = gpu.Load(isCubin
            ? Assemble(code, $"sm_{gpu.Info.ComputeCapability.Major}{gpu.Info.ComputeCapability.Minor}")
            : code);
        int count = (int)(gpu.Info.MaxSharedMemoryPerBlock / sizeof(int));
        using DeviceBuffer<int> values = gpu.Allocate<int>(count);
        module.GetKernel(isCubin ? "fill<unsigned int,3>" : "fill<unsigned, 1 + 2>").Launch(1, 1, [values]);
        module.GetKernel("maths::shift").Launch(1, new Dim3(1, 2), [values, new Offset(1, 10), (byte)2]);
        module.GetKernel("reverse").Launch(1, 256, [values, count], count * sizeof(int));
        int[] last = new int[3];
        values.CopyTo(count - 3, last);
        Assert.Equal([0, 1120, 1123], last);
        Assert.Contains(
            "Argument 2 of maths::shift must be 16 bytes",
            Assert.Throws<ArgumentException>(() =>
                module.GetKernel("maths::shift").Launch(1, 1, [values, 1.0, (byte)2])).Message);
        Assert.Contains("twin(float*)", Assert.Throws<ArgumentException>(() => module.GetKernel("twin")).Message);
        Assert.Contains(
            "sm_",
            Assert.Throws<KernelCompilationException>(() =>
                gpu.Load(Assemble(code, gpu.Info.ComputeCapability.Major == 7 ? "sm_90" : "sm_75"))).Message);
    }

    [Theory]
    [MemberData(nameof(Compilers))]
    public void FilesLinkIntoOnePlainModule(string compiler) =>
        Assert.Equal(
            ["both"], Assemble(KernelCode.CompileFiles(WriteLinkedSources(), Options(compiler)), "sm_90").KernelNames);

    [Fact]
    public void LinkedFilesKeepTheirOwnStatics()
    {
        Device gpu = Target.Gpu.GetDevice();
        using KernelModule module = gpu.Load(KernelCode.CompileFiles(WriteLinkedSources(), Options("")));
        using DeviceBuffer<double> result = gpu.Allocate<double>(1);
        module.GetKernel("both").Launch(1, 1, [result, 1]);
        double[] sum = [0];
        result.CopyTo(sum);
        Assert.Equal(604, sum[0]);
    }

    [Theory]
    [MemberData(nameof(Compilers))]
    public void TheToolCompilesTheSample(string compiler)
    {
        Options(compiler);
        (int exit, _, string messages) = Run(
        [
            "compile", .. Directory.GetFiles(CopySample(), "*.cu").Order(),
            "--instance", "low_pass<float2>", "--arch", "sm_86", "--nvrtc", compiler,
            "-D", "UNUSED", "--flag=--use_fast_math", "-o", TempPath("ядра.ptx"),
        ]);
        Assert.Equal((0, "Kernels: low_pass<float2>; step"), (exit, messages.Trim()));
        Assert.Contains(".target sm_86", File.ReadAllText(TempPath("ядра.ptx")));
        Assert.Equal(2, Assemble(KernelCode.FromFile(TempPath("ядра.ptx")), "sm_86").KernelNames.Count);
    }

    [Fact]
    [Trait("Sanitize", "yes")]
    public void TheSampleIsRightOnAGpu()
    {
        Device gpu = Target.Gpu.GetDevice();
        Assert.True(Sample.Run(Sample.Compile(CopySample()), gpu));
    }

    [Theory]
    [MemberData(nameof(Compilers))]
    public void CompileErrorsGiveTheirLocationAndCause(string compiler)
    {
        KernelCompilationException Failure(params string[] texts) => Assert.Throws<KernelCompilationException>(
            () => KernelCode.CompileFiles(
                texts.Select((text, index) => Write($"файл {index}.cu", text)), Options(compiler)));
        string header = Write("общий.h", "#pragma once\n\n__device__ int f() { return nowhere; }");
        KernelCompilationException error = Failure("#include \"общий.h\"");
        Assert.Equal((header, 3), (error.File, error.Line));
        Assert.Contains("identifier \"nowhere\" is undefined", error.Message);
        const string Caller = "__device__ float force(float); __global__ void k(float* x) { *x = force(*x); }";
        Assert.Contains("файл 0.cu uses force(float), which no source file defines", Failure(Caller).Message);
        Assert.Contains("force(float), which no", Failure(Caller, "__device__ float force(int) { return 1; }").Message);
        Assert.Contains("k() is defined twice", Failure("__global__ void k() {}", "__global__ void k() {}").Message);
        Assert.Contains("absent.h", Failure("#include \"absent.h\"").Message);
        Assert.Contains("#ifndef __CUDACC_RTC__", Failure("int main() { return 0; }").Message);
    }

    [Theory]
    [MemberData(nameof(Compilers))]
    public void TheTargetIsClampedToWhatTheCompilerSupports(string compiler)
    {
        CompileOptions options = Options(compiler);
        options.ComputeCapability = new Version(99, 0);
        Assert.Matches(
            @"\.target sm_\d{2,3}\b",
            Encoding.UTF8.GetString(KernelCode.Compile("__global__ void k() {}", options).ToArray()));
        options.ComputeCapability = new Version(3, 5);
        Assert.Contains(
            "not for sm_35", Assert.Throws<KernelCompilationException>(() => KernelCode.Compile("", options)).Message);
    }

    [Fact]
    public void AMissingCompilerSaysWhatToInstall()
    {
        var absent = new CompileOptions { CompilerPath = TempPath("nothing") };
        Assert.Contains(
            "Install the CUDA toolkit 12 or 13",
            Assert.Throws<NativeLibraryException>(() => KernelCode.Compile("", absent)).Message);
        Assert.Matches(@"NVRTC: (1\d\.\d+, from|not found.*Install)", RunOk("doctor"));
    }

    private static CompileOptions Options(string compiler)
    {
        Assert.SkipWhen(
            compiler == "" && Diagnostics.Report().Contains("NVRTC: not found", StringComparison.Ordinal),
            "NVRTC is not installed.");
        return new CompileOptions { CompilerPath = compiler };
    }

    private static KernelCode CompileMixed(string compiler)
    {
        CompileOptions options = Options(compiler);
        options.Defines["BIAS"] = "100";
        options.Headers["given.h"] = "#define GIVEN 1000";
        options.Instances.Add("fill<unsigned, 1 + 2>");
        return KernelCode.Compile(MixedKernels, options);
    }

    private string[] WriteLinkedSources() =>
    [
        Write(
            "a.cu",
            LinkedSource.Replace("NUMBER", "2")
                + "__device__ double part3(int); "
                + "__global__ void both(double* sum, int i) { *sum = part2(i) + 100 * part3(i); }"),
        Write("b.cu", LinkedSource.Replace("NUMBER", "3")),
    ];

    private string CopySample()
    {
        Array.ForEach(Directory.GetFiles(Path.Combine(AppContext.BaseDirectory, "OwnKernel")), path =>
            File.Copy(path, TempPath(Path.GetFileName(path))));
        return TempPath("");
    }

    private string Write(string name, string text)
    {
        File.WriteAllText(TempPath(name), text);
        return TempPath(name);
    }

    /// <summary>
    /// Assembles PTX to a cubin with ptxas. It may be older than NVRTC, so the PTX version is lowered first, as it is
    /// for an older driver.
    /// </summary>
    private KernelCode Assemble(KernelCode code, string architecture)
    {
        string text = System.Text.RegularExpressions.Regex.Replace(
            Encoding.UTF8.GetString(code.ToArray()), @"\.version \S+", ".version 8.8");
        var start = new ProcessStartInfo(
            Environment.GetEnvironmentVariable("WARPFFT_PTXAS") ?? "ptxas",
            ["--gpu-name", architecture, "k.ptx", "-o", "k.cubin"])
        {
            WorkingDirectory = Path.GetDirectoryName(Write("k.ptx", text)),
            RedirectStandardError = true,
        };
        using Process assembler = Process.Start(start)!;
        string errors = assembler.StandardError.ReadToEnd();
        assembler.WaitForExit();
        Assert.True(assembler.ExitCode == 0, errors);
        return KernelCode.FromFile(TempPath("k.cubin"));
    }

    private readonly record struct Offset(byte Tag, double By);
}
