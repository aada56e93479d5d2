using System.Diagnostics;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace WarpFft.Benchmarks;

/// <summary>
/// Runs one problem on our kernels and on cuFFT, through the public API, and times the floor beside them.
/// </summary>
internal sealed class DeviceBenchmark(Device device, HostMemory host, Problem problem)
{
    private delegate void OnSpans<TIn, TOut>(ReadOnlySpan<TIn> input, Span<TOut> destination);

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
        (double[] seconds, double error) = problem.IsInverse
            ? Race<T, TBin, TSample>(bins, samples, ours.Inverse, ours.Inverse, peer.Inverse)
            : Race<T, TSample, TBin>(samples, bins, ours.Forward, ours.Forward, peer.Forward);
        return new Result(
            problem.Text, seconds[0], "cuFFT", seconds[1], seconds[2], error, planSeconds, ours.ToString());
    }

    /// <summary>The seconds of ours, the peer's and the floor, and the distance between the two results.</summary>
    private (double[] Seconds, double Error) Race<T, TIn, TOut>(
        long inputLength,
        long outputLength,
        OnSpans<TIn, TOut> oursOnHost,
        Action<DeviceBuffer<TIn>, DeviceBuffer<TOut>> oursOnDevice,
        Action<DeviceBuffer<TIn>, DeviceBuffer<TOut>> peerOnDevice)
        where T : unmanaged, INumber<T>
        where TIn : unmanaged
        where TOut : unmanaged
    {
        Span<TIn> Input() => host.Noise<T, TIn>(inputLength);
        Span<TOut> Output() => host.Zone<TOut>("output", outputLength);
        Span<TOut> expected = host.Zone<TOut>("expected", outputLength);
        using DeviceBuffer<TIn> x = device.Allocate<TIn>(inputLength);
        using DeviceBuffer<TOut> y = device.Allocate<TOut>(outputLength);

        void Upload() => x.CopyFrom(Input());
        void CopyTransformCopy(Action<DeviceBuffer<TIn>, DeviceBuffer<TOut>> transform, Span<TOut> destination)
        {
            Upload();
            transform(x, y);
            y.CopyTo(destination);
        }

        // Ours goes first, onto zeros, so that it cannot inherit another's result.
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
            return (Timing.OnHost(
                () => oursOnHost(Input(), Output()),
                () => CopyTransformCopy(peerOnDevice, Output()),
                () => Parallel.Invoke(Upload, () => y.CopyTo(Output()))), error);
        }

        using var floor = new MemoryFloor(
            device, MemoryMarshal.AsBytes(Input()[..(int)Math.Min(inputLength, int.MaxValue / Unsafe.SizeOf<TIn>())]));
        double[] seconds = Timing.OnDevice(device, () => oursOnDevice(x, y), () => peerOnDevice(x, y), floor.Copy);
        seconds[2] = MemoryFloor.Seconds(
            seconds[2], (inputLength * Unsafe.SizeOf<TIn>()) + (outputLength * Unsafe.SizeOf<TOut>()));
        return (seconds, error);
    }
}
