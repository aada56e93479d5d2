using System.Diagnostics;
using System.Numerics;
using System.Runtime.InteropServices;

namespace WarpFft.Benchmarks;

/// <summary>Systems of noise with one right-hand side. The error is our worst backward error.</summary>
internal sealed class SolveBenchmark(Device device, HostMemory host, Problem problem)
{
    private readonly int _order = (int)problem.Dimensions[0];

    public Result Run() => problem.IsDouble ? Run(LinearPlan.ForDouble) : Run(LinearPlan.ForSingle);

    private Result Run<T>(Func<int, int, LinearOptions, LinearPlan<T>> create)
        where T : unmanaged, IFloatingPointIeee754<T>
    {
        Span<T> noise = host.Noise<T, T>((long)problem.Batch * _order * (_order + 1));
        T[] sides = [.. noise[..(problem.Batch * _order)]];
        T[] matrices = [.. noise[sides.Length..]];
        T[] solutions = new T[sides.Length];
        var statuses = new SolveStatus[problem.Batch];
        if (problem.Memory == "array")
        {
            return HostBenchmarks.AgainstOurBest(problem, device, solutions, place =>
            {
                LinearPlan<T> plan = create(_order, 1, new() { Device = place });
                return (plan, () => plan.Solve(matrices, sides, solutions, statuses), () => plan.Reason);
            });
        }

        using var cuda = new Cuda();
        long start = Stopwatch.GetTimestamp();
        using LinearPlan<T> ours = create(_order, 1, new() { Device = device });
        double planSeconds = Stopwatch.GetElapsedTime(start).TotalSeconds;
        using DeviceBuffer<T> a = device.Allocate<T>(matrices.Length);
        using DeviceBuffer<T> b = device.Allocate<T>(sides.Length);
        using DeviceBuffer<T> x = device.Allocate<T>(sides.Length);
        using DeviceBuffer<SolveStatus> outcomes = device.Allocate<SolveStatus>(problem.Batch);
        using var floor = new MemoryFloor(device, MemoryMarshal.AsBytes(noise));
        a.CopyFrom(matrices);
        b.CopyFrom(sides);
        var peer = new NvidiaSolver<T>(cuda, matrices, sides, _order);
        double Clock(Action work) => device.Time(work).TotalSeconds;
        double[] seconds =
            Timing.OnDevice((() => ours.Solve(a, b, x, outcomes), Clock), (peer.Run, peer.Time), (floor.Copy, Clock));

        peer.Download(solutions);
        Check(matrices, sides, solutions, statuses, (1, _order));
        x.CopyTo(solutions);
        outcomes.CopyTo(statuses);
        double error = Check(matrices, sides, solutions, statuses, (_order, 1));
        long bytes = Buffer.ByteLength(matrices) + (2L * Buffer.ByteLength(sides));
        return new Result(
            problem.Text,
            seconds[0],
            peer.Name,
            seconds[1],
            MemoryFloor.Seconds(seconds[2], bytes),
            error,
            planSeconds,
            "");
    }

    /// <summary>A few among a million matrices of noise are singular in single precision.</summary>
    private double Check<T>(T[] matrices, T[] sides, T[] solutions, SolveStatus[] statuses, (int Row, int Column) pitch)
        where T : IFloatingPointIeee754<T>
    {
        double[] errors = [.. Enumerable.Range(0, problem.Batch).AsParallel().Select(system =>
        {
            double residual = 0;
            double norm = 0;
            double largest = 0;
            for (int row = 0, first = system * _order; row < _order; row++)
            {
                double sum = -double.CreateTruncating(sides[first + row]);
                double magnitudes = 0;
                for (int column = 0; column < _order; column++)
                {
                    double entry = double.CreateTruncating(
                        matrices[(first * _order) + (row * pitch.Row) + (column * pitch.Column)]);
                    sum += entry * double.CreateTruncating(solutions[first + column]);
                    magnitudes += Math.Abs(entry);
                }

                residual = Math.Max(residual, Math.Abs(sum));
                norm = Math.Max(norm, magnitudes);
                largest = Math.Max(largest, double.CreateTruncating(T.Abs(solutions[first + row])));
            }

            return statuses[system] == SolveStatus.Solved ? residual / norm / largest : double.NaN;
        }).Where(double.IsFinite)];
        double tolerance = _order * double.CreateTruncating(T.BitIncrement(T.One) - T.One);
        return errors.Length >= 0.9999 * problem.Batch && errors.Max() < tolerance
            ? errors.Max()
            : throw new InvalidDataException(
                $"{problem.Text}: {(pitch.Column == 1 ? "our" : "the peer's")} solutions are wrong.");
    }
}
