using System.Diagnostics;
using System.Numerics;
using System.Runtime.InteropServices;

namespace WarpFft.Benchmarks;

/// <summary>
/// Five levels of db4. NVIDIA has no such transform, so the peer is the floor, and the error is against our CPU.
/// </summary>
internal sealed class WaveletBenchmark(Device device, HostMemory host, Problem problem)
{
    private const int Levels = 5;
    private const string Name = "db4";

    public Result Run() =>
        problem.IsDouble
            ? Run(WaveletPlan.ForDouble, WaveletPlan.ForDouble)
            : Run(WaveletPlan.ForSingle, WaveletPlan.ForSingle);

    private Result Run<T>(
        Func<int, Wavelet, WaveletOptions, WaveletPlan<T>> line,
        Func<int, int, Wavelet, WaveletOptions, WaveletPlan<T>> image)
        where T : unmanaged, INumber<T>
    {
        WaveletPlan<T> Create(Device place) => problem.Dimensions switch
        {
            [long length] => line((int)length, Name, new() { Device = place, Levels = Levels }),
            [long rows, long columns] =>
                image((int)rows, (int)columns, Name, new() { Device = place, Levels = Levels }),
            _ => throw new ArgumentException("A wavelet transform has one dimension or two."),
        };
        using WaveletPlan<T> cpu = Create(Device.Cpu);
        long samples = (long)cpu.Layout.Rows * cpu.Layout.Columns * problem.Batch;
        long coefficients = cpu.Layout.CoefficientCount * problem.Batch;
        bool isInverse = problem.Kind == "idwt";
        T[] input = [.. host.Noise<T, T>(isInverse ? coefficients : samples)];
        T[] expected = new T[problem.Kind == "dwt" ? coefficients : samples];
        Action OnHost(WaveletPlan<T> plan) => problem.Kind switch
        {
            "dwt" => () => plan.Forward(input, expected),
            "idwt" => () => plan.Inverse(input, expected),
            _ => () => plan.Denoise(input, expected),
        };
        if (problem.Memory == "array")
        {
            return HostBenchmarks.AgainstOurBest(problem, device, expected, place =>
            {
                WaveletPlan<T> plan = Create(place);
                return (plan, OnHost(plan), () => plan.Reason);
            });
        }

        device.Synchronize();
        long start = Stopwatch.GetTimestamp();
        using WaveletPlan<T> ours = Create(device);
        double planSeconds = Stopwatch.GetElapsedTime(start).TotalSeconds;
        using DeviceBuffer<T> x = device.Allocate<T>(input.Length);
        using DeviceBuffer<T> y = device.Allocate<T>(expected.Length);
        using var floor = new MemoryFloor(device, MemoryMarshal.AsBytes(input.AsSpan()));
        x.CopyFrom(input);
        double[] seconds = Timing.OnDevice(
            device,
            problem.Kind switch
            {
                "dwt" => () => ours.Forward(x, y),
                "idwt" => () => ours.Inverse(x, y),
                _ => () => ours.Denoise(x, y),
            },
            floor.Copy);
        Span<T> result = host.Zone<T>("output", expected.Length);
        y.CopyTo(result);
        OnHost(cpu)();
        double least = MemoryFloor.Seconds(seconds[1], (long)(input.Length + expected.Length) * Marshal.SizeOf<T>());
        return new Result(
            problem.Text,
            seconds[0],
            "floor",
            least,
            least,
            problem.Check<T>(result, expected, "our CPU"),
            planSeconds,
            "");
    }
}
