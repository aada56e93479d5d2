using System.Diagnostics;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace WarpFft.Benchmarks;

/// <summary>
/// Times one FFT problem through the public API, against direct calls of cuFFT on the same buffers and stream, and
/// times a copy of the same bytes as the floor.
/// </summary>
internal sealed class DeviceBenchmark(Device device, PinnedPool host, Problem problem)
{
    /// <summary>A small transform is repeated between two events, which resolve only about a microsecond.</summary>
    private const int MaxCallsPerSample = 200;

    private delegate void SpanTransform<TIn, TOut>(ReadOnlySpan<TIn> input, Span<TOut> destination);

    public Result Run() => (problem.IsReal, problem.IsDouble) switch
    {
        (true, true) => Run<double, double, Complex>(FftPlan.ForDouble),
        (true, false) => Run<float, float, ComplexF>(FftPlan.ForSingle),
        (false, true) => Run<double, Complex, Complex>(FftPlan.ForComplex),
        (false, false) => Run<float, ComplexF, ComplexF>(FftPlan.ForComplexF),
    };

    private Result Run<T, TSample, TBin>(Func<FftShape, long, FftOptions, FftPlan<TSample, TBin>> create)
        where T : unmanaged, INumber<T>
        where TSample : unmanaged
        where TBin : unmanaged
    {
        device.Synchronize();
        long start = Stopwatch.GetTimestamp();
        using FftPlan<TSample, TBin> plan =
            create(new FftShape(problem.Dimensions), problem.Batch, problem.Options(device));
        double planSeconds = Stopwatch.GetElapsedTime(start).TotalSeconds;

        Span<TSample> Samples() => host.Noise<T, TSample>(plan.Length * plan.Batch);
        Span<TBin> Bins() => host.Buffer<TBin>("bins", plan.BinCount * plan.Batch);
        if (problem.IsInverse)
        {
            // cuFFT's result is defined only for the spectrum of real samples.
            plan.Forward(Samples(), Bins());
        }

        (double seconds, double peerSeconds, double floorSeconds, double error) = problem.IsInverse
            ? Measure<T, TBin, TSample>(Bins, Samples().Length, plan.Inverse, plan.Inverse)
            : Measure<T, TSample, TBin>(Samples, plan.BinCount * plan.Batch, plan.Forward, plan.Forward);

        // A plan describes its forward transform, whose kernels differ from those of its inverse.
        string recipe = problem.IsInverse ? "" : plan.ToString();
        return new Result(problem.Text, seconds, "cuFFT", peerSeconds, floorSeconds, error, planSeconds, recipe);
    }

    /// <summary>Checks our result against the peer's, and times ours, the peer and the floor.</summary>
    private (double Seconds, double PeerSeconds, double FloorSeconds, double Error) Measure<T, TIn, TOut>(
        Func<Span<TIn>> input,
        long outputLength,
        SpanTransform<TIn, TOut> oursOnHost,
        Action<DeviceBuffer<TIn>, DeviceBuffer<TOut>> oursOnDevice)
        where T : unmanaged, INumber<T>
        where TIn : unmanaged
        where TOut : unmanaged
    {
        Span<TOut> Output() => host.Buffer<TOut>("output", outputLength);
        Span<TOut> expected = host.Buffer<TOut>("expected", outputLength);
        using DeviceBuffer<TIn> x = device.Allocate<TIn>(input().Length);
        using DeviceBuffer<TOut> y = device.Allocate<TOut>(outputLength);
        using var cuda = new Cuda();
        IntPtr stream = device.DefaultStream.Handle;
        CuFftTransform cuFft = cuda.Plan(problem.Kind, problem.IsDouble, problem.Dimensions, problem.Batch, stream);
        (IntPtr xAddress, IntPtr yAddress) = (x.Address, y.Address);

        void Ours() => oursOnDevice(x, y);
        void Peer() => cuFft(xAddress, yAddress, problem.IsInverse ? Cuda.Inverse : Cuda.Forward);
        void Upload() => x.CopyFrom(input());
        void CopyTransformCopy(Action transform, Span<TOut> destination)
        {
            Upload();
            transform();
            y.CopyTo(destination);
        }

        // Ours runs first, on a cleared output, so that it cannot pass with a result that the peer left there.
        if (problem.IsPinned)
        {
            Output().Clear();
            oursOnHost(input(), Output());
        }
        else
        {
            CopyTransformCopy(problem.IsCaptured ? cuda.Capture(stream, Ours) : Ours, Output());
        }

        CopyTransformCopy(Peer, expected);
        double error =
            problem.Check<T>(MemoryMarshal.Cast<TOut, T>(Output()), MemoryMarshal.Cast<TOut, T>(expected), "cuFFT");
        if (problem.IsPinned)
        {
            (double oursEndToEnd, double peerEndToEnd, double bothCopies) = Timing.OnHost(
                () => oursOnHost(input(), Output()),
                () => CopyTransformCopy(Peer, Output()),
                () => Parallel.Invoke(Upload, () => y.CopyTo(Output())));
            return (oursEndToEnd, peerEndToEnd, bothCopies, error);
        }

        long inputBytes = x.Length * Unsafe.SizeOf<TIn>();
        int calls = (int)Math.Clamp(Problem.DefaultInputBytes / inputBytes, 1, MaxCallsPerSample);
        Action Repeated(Action call)
        {
            void Calls()
            {
                for (int done = 0; done < calls; done++)
                {
                    call();
                }
            }

            return problem.IsCaptured ? cuda.Capture(stream, Calls) : Calls;
        }

        // cuFFT's real inverse may overwrite its input, so that is restored before each clock starts. The
        // later calls of a small problem's sample may read what the earlier ones left.
        using DeviceBuffer<TIn>? original = problem.IsInverse ? device.Allocate<TIn>(x.Length) : null;
        original?.CopyFrom(input());
        double Clock(Action work)
        {
            original?.CopyTo(x);
            return device.Time(work).TotalSeconds;
        }

        using var floor = new MemoryFloor(
            device, MemoryMarshal.AsBytes(input()[..(int)Math.Min(x.Length, int.MaxValue / Unsafe.SizeOf<TIn>())]));
        (double ours, double peer, double copy) =
            Timing.OnDevice((Repeated(Ours), Clock), (Repeated(Peer), Clock), (floor.Copy, Clock));
        long bytes = inputBytes + (outputLength * Unsafe.SizeOf<TOut>());
        return (ours / calls, peer / calls, MemoryFloor.Seconds(copy, bytes), error);
    }
}
