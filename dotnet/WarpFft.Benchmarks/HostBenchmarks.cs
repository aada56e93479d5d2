using System.Numerics;

namespace WarpFft.Benchmarks;

/// <summary>Contests that start and end in host memory. The peer is the fastest of the rivals.</summary>
internal static class HostBenchmarks
{
    /// <summary>Our GPU engine against the driver's own copies round cuFFT.</summary>
    public static Result AgainstHandMade(Problem problem, Device gpu)
    {
        using var job = new HostJob(problem, gpu);
        using PinnedBuffer<byte> from = gpu.AllocatePinned<byte>(job.InputBytes);
        using PinnedBuffer<byte> to = gpu.AllocatePinned<byte>(job.OutputBytes);
        using DeviceBuffer<byte> x = gpu.Allocate<byte>(job.InputBytes);
        using DeviceBuffer<byte> y = gpu.Allocate<byte>(job.OutputBytes);
        void BothWays() => Parallel.Invoke(() => x.CopyFrom(from.Span), () => y.CopyTo(to.Span));
        return Race(job, job.Plan("WarpFft", problem.Options(gpu)), [HandMade.Plan(job)], BothWays);
    }

    /// <summary><see cref="Device.Auto"/>, once it has settled, against our CPU and our GPU.</summary>
    public static Result AgainstOurBest(Problem problem, Device gpu)
    {
        using var job = new HostJob(problem, gpu);
        Contestant[] all =
        [
            .. new[] { Device.Auto, Device.Cpu, gpu }.Select(device => job.Plan($"{device}", problem.Options(device))),
        ];
        Array.ForEach(all, contestant => Timing.WarmUp(contestant.Run));
        return Race(job, all[0], all[1..], () => Copy(job));
    }

    /// <summary>The same for any plan that writes <paramref name="output"/>. The floor is a copy of that.</summary>
    public static Result AgainstOurBest<T>(
        Problem problem,
        Device gpu,
        T[] output,
        Func<Device, (IDisposable Plan, Action Run, Func<string> Reason)> create)
        where T : INumber<T>
    {
        (IDisposable Plan, Action Run, Func<string> Reason)[] all =
            [create(Device.Auto), create(Device.Cpu), create(gpu)];
        T[][] results = Array.ConvertAll(all, contestant =>
        {
            Array.Clear(output);
            Timing.WarmUp(contestant.Run);
            return Array.ConvertAll(output, value => T.IsNaN(value) ? T.Zero : value);
        });
        double error =
            problem.Check<T>(results[0], results[1], "our CPU") + problem.Check<T>(results[2], results[1], "our CPU");
        double[] seconds =
            Timing.OnHost([.. all.Select(contestant => contestant.Run), () => output.CopyTo(results[0], 0)]);
        var result = new Result(
            problem.Text,
            seconds[0],
            $"{(seconds[1] < seconds[2] ? Device.Cpu : gpu)}",
            Math.Min(seconds[1], seconds[2]),
            seconds[3],
            error,
            0,
            all[0].Reason());
        Array.ForEach(all, contestant => contestant.Plan.Dispose());
        return result with { Rivals = new() { [$"{Device.Cpu}"] = seconds[1], [$"{gpu}"] = seconds[2] } };
    }

    public static Result OnOneThread(Problem problem, Func<HostJob, IEnumerable<Contestant>> rivals)
    {
        using var job = new HostJob(problem, Device.Cpu);
        return Race(
            job,
            job.Plan("WarpFft", new FftOptions { Device = Device.Cpu, MaxThreads = 1 }),
            [.. rivals(job)],
            () => Copy(job));
    }

    private static unsafe void Copy(HostJob job) =>
        Buffer.MemoryCopy(job.Input, job.Output, job.OutputBytes, Math.Min(job.InputBytes, job.OutputBytes));

    private static Result Race(HostJob job, Contestant ours, Contestant[] rivals, Action floor)
    {
        double[] errors = job.Check(ours, rivals);
        double[] seconds = Timing.OnHost([ours.Run, floor, .. rivals.Select(rival => rival.Run)]);
        int best = Enumerable.Range(0, rivals.Length).MinBy(index => seconds[2 + index]);
        return new Result(
            job.Problem.Text,
            seconds[0],
            rivals[best].Name,
            seconds[2 + best],
            seconds[1],
            errors[best],
            ours.PlanSeconds,
            ours.Describe())
        {
            Rivals = rivals.Zip(seconds[2..]).ToDictionary(pair => pair.First.Name, pair => pair.Second),
        };
    }
}
