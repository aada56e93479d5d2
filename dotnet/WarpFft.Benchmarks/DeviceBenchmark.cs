using System.Diagnostics;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace WarpFft.Benchmarks;

/// <summary>
/// Times one FFT problem on the built-in kernels and on cuFFT, both through the public API, and times a copy of the
/// same bytes as the floor.
/// </summary>
internal sealed class DeviceBenchmark(Device device, PinnedPool host, Problem problem)
{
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
        FftOptions options = problem.Options(device);
        var shape = new FftShape(problem.Dimensions);
        device.Synchronize();
        long start = Stopwatch.GetTimestamp();
        using FftPlan<TSample, TBin> ours = create(shape, problem.Batch, options);
        double planSeconds = Stopwatch.GetElapsedTime(start).TotalSeconds;
        options.Engine = FftEngine.CuFft;
        using FftPlan<TSample, TBin> peer = create(shape, problem.Batch, options);

        long samples = ours.Length * ours.Batch;
        long bins = ours.BinCount * ours.Batch;
        (double seconds, double peerSeconds, double floorSeconds, double error) = problem.IsInverse
            ? Measure<T, TBin, TSample>(bins, samples, ours.Inverse, ours.Inverse, peer.Inverse)
            : Measure<T, TSample, TBin>(samples, bins, ours.Forward, ours.Forward, peer.Forward);
        return new Result(
            problem.Text, seconds, "cuFFT", peerSeconds, floorSeconds, error, planSeconds, ours.ToString());
    }

    /// <summary>Checks our result against the peer's, and times ours, the peer and the floor.</summary>
    private (double Seconds, double PeerSeconds, double FloorSeconds, double Error) Measure<T, TIn, TOut>(
        long inputLength,
        long outputLength,
        SpanTransform<TIn, TOut> oursOnHost,
        Action<DeviceBuffer<TIn>, DeviceBuffer<TOut>> oursOnDevice,
        Action<DeviceBuffer<TIn>, DeviceBuffer<TOut>> peerOnDevice)
        where T : unmanaged, INumber<T>
        where TIn : unmanaged
        where TOut : unmanaged
    {
        Span<TIn> Input() => host.Noise<T, TIn>(inputLength);
        Span<TOut> Output() => host.Buffer<TOut>("output", outputLength);
        Span<TOut> expected = host.Buffer<TOut>("expected", outputLength);
        using DeviceBuffer<TIn> x = device.Allocate<TIn>(inputLength);
        using DeviceBuffer<TOut> y = device.Allocate<TOut>(outputLength);

        void Upload() => x.CopyFrom(Input());
        void CopyTransformCopy(Action<DeviceBuffer<TIn>, DeviceBuffer<TOut>> transform, Span<TOut> destination)
        {
            Upload();
            transform(x, y);
            y.CopyTo(destination);
        }

        // Ours runs first, on a cleared output, so that it cannot pass with a result that the peer left there.
        if (problem.IsPinned)
        {
            Output().Clear();
            oursOnHost(Input(), Output());
        }
        else
        {
            CopyTransformCopy(oursOnDevice, Output());
        }

        CopyTransformCopy(peerOnDevice, expected);
        double error =
            problem.Check<T>(MemoryMarshal.Cast<TOut, T>(Output()), MemoryMarshal.Cast<TOut, T>(expected), "cuFFT");
        if (problem.IsPinned)
        {
            (double oursEndToEnd, double peerEndToEnd, double bothCopies) = Timing.OnHost(
                () => oursOnHost(Input(), Output()),
                () => CopyTransformCopy(peerOnDevice, Output()),
                () => Parallel.Invoke(Upload, () => y.CopyTo(Output())));
            return (oursEndToEnd, peerEndToEnd, bothCopies, error);
        }

        using var floor = new MemoryFloor(
            device, MemoryMarshal.AsBytes(Input()[..(int)Math.Min(inputLength, int.MaxValue / Unsafe.SizeOf<TIn>())]));
        (double ours, double peer, double copy) =
            Timing.OnDevice(device, () => oursOnDevice(x, y), () => peerOnDevice(x, y), floor.Copy);
        long bytes = (inputLength * Unsafe.SizeOf<TIn>()) + (outputLength * Unsafe.SizeOf<TOut>());
        return (ours, peer, MemoryFloor.Seconds(copy, bytes), error);
    }
}
