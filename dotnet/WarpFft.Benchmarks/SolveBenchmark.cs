using System.Diagnostics;
using System.Numerics;
using System.Runtime.InteropServices;

namespace WarpFft.Benchmarks;

/// <summary>Times random linear systems with one right-hand side each. The error is our worst backward error.</summary>
internal sealed class SolveBenchmark(Device device, PinnedPool host, Problem problem)
{
    private readonly int _order = (int)problem.Dimensions[0];

    public Result Run() => problem.IsDouble ? Run(LinearPlan.ForDouble) : Run(LinearPlan.ForSingle);

    private Result Run<T>(Func<int, int, LinearOptions, LinearPlan<T>> create)
        where T : unmanaged, IFloatingPointIeee754<T>
    {
        Span<T> noise = host.Noise<T, T>((long)problem.Batch * _order * (_order + 1));
        T[] rightHandSides = [.. noise[..(problem.Batch * _order)]];
        T[] matrices = [.. noise[rightHandSides.Length..]];
        T[] solutions = new T[rightHandSides.Length];
        var statuses = new SolveStatus[problem.Batch];
        if (problem.Prefix == "array")
        {
            return HostBenchmarks.AutoAgainstFasterDevice(problem, device, solutions, target =>
            {
                LinearPlan<T> plan = create(_order, 1, new() { Device = target });
                return (plan, () => plan.Solve(matrices, rightHandSides, solutions, statuses), () => plan.Reason);
            });
        }

        using var cuda = new Cuda();
        long start = Stopwatch.GetTimestamp();
        using LinearPlan<T> ours = create(_order, 1, new() { Device = device });
        double planSeconds = Stopwatch.GetElapsedTime(start).TotalSeconds;
        using DeviceBuffer<T> a = device.Allocate<T>(matrices.Length);
        using DeviceBuffer<T> b = device.Allocate<T>(rightHandSides.Length);
        using DeviceBuffer<T> x = device.Allocate<T>(rightHandSides.Length);
        using DeviceBuffer<SolveStatus> deviceStatuses = device.Allocate<SolveStatus>(problem.Batch);
        using var floor = new MemoryFloor(device, MemoryMarshal.AsBytes(noise));
        a.CopyFrom(matrices);
        b.CopyFrom(rightHandSides);
        var peer = new NvidiaSolver<T>(cuda, matrices, rightHandSides, _order);
        double Time(Action work) => device.Time(work).TotalSeconds;
        (double seconds, double peerSeconds, double copySeconds) = Timing.OnDevice(
            (() => ours.Solve(a, b, x, deviceStatuses), Time), (peer.Run, peer.Time), (floor.Copy, Time));

        peer.Download(solutions);
        Check(matrices, rightHandSides, solutions, statuses, (1, _order));
        x.CopyTo(solutions);
        deviceStatuses.CopyTo(statuses);
        double error = Check(matrices, rightHandSides, solutions, statuses, (_order, 1));
        long bytes = Buffer.ByteLength(matrices) + (2L * Buffer.ByteLength(rightHandSides));
        return new Result(
            problem.Text,
            seconds,
            peer.Name,
            peerSeconds,
            MemoryFloor.Seconds(copySeconds, bytes),
            error,
            planSeconds,
            "");
    }

    /// <summary>
    /// Returns the worst backward error, and throws if it is too large. A few systems may be unsolved, since a few of a
    /// million random matrices are singular in single precision.
    /// </summary>
    private double Check<T>(
        T[] matrices, T[] rightHandSides, T[] solutions, SolveStatus[] statuses, (int Row, int Column) stride)
        where T : IFloatingPointIeee754<T>
    {
        double[] errors = [.. Enumerable.Range(0, problem.Batch).AsParallel().Select(system =>
        {
            double residual = 0;
            double norm = 0;
            double largest = 0;
            for (int row = 0, first = system * _order; row < _order; row++)
            {
                double sum = -double.CreateTruncating(rightHandSides[first + row]);
                double rowNorm = 0;
                for (int column = 0; column < _order; column++)
                {
                    double entry = double.CreateTruncating(
                        matrices[(first * _order) + (row * stride.Row) + (column * stride.Column)]);
                    sum += entry * double.CreateTruncating(solutions[first + column]);
                    rowNorm += Math.Abs(entry);
                }

                residual = Math.Max(residual, Math.Abs(sum));
                norm = Math.Max(norm, rowNorm);
                largest = Math.Max(largest, double.CreateTruncating(T.Abs(solutions[first + row])));
            }

            return statuses[system] == SolveStatus.Solved ? residual / norm / largest : double.NaN;
        }).Where(double.IsFinite)];
        double tolerance = _order * double.CreateTruncating(T.BitIncrement(T.One) - T.One);
        return errors.Length >= 0.9999 * problem.Batch && errors.Max() < tolerance
            ? errors.Max()
            : throw new InvalidDataException(
                $"{problem.Text}: {(stride.Column == 1 ? "our" : "the peer's")} solutions are wrong.");
    }
}
