namespace WarpFft.Benchmarks;

/// <summary>Contests that start and end in host memory. The peer is the fastest of the rivals.</summary>
internal static class HostContests
{
    /// <summary>Our GPU engine against the driver's own copies round cuFFT.</summary>
    public static Result AgainstHandMade(Problem problem, Device gpu)
    {
        using var job = new HostJob(problem, gpu);
        using PinnedBuffer<byte> from = gpu.AllocatePinned<byte>(job.InputBytes), to = gpu.AllocatePinned<byte>(job.OutputBytes);
        using DeviceBuffer<byte> x = gpu.Allocate<byte>(job.InputBytes), y = gpu.Allocate<byte>(job.OutputBytes);
        void BothWays() => Parallel.Invoke(() => x.CopyFrom(from.Span), () => y.CopyTo(to.Span));
        return Race(job, job.Plan("WarpFft", problem.Options(gpu)), [HandMade.Plan(job)], BothWays);
    }

    /// <summary><see cref="Device.Auto"/>, once it has settled, against our CPU and our GPU.</summary>
    public static Result AgainstOurBest(Problem problem, Device gpu)
    {
        using var job = new HostJob(problem, gpu);
        Contestant[] all = [.. new[] { Device.Auto, Device.Cpu, gpu }.Select(device => job.Plan($"{device}", problem.Options(device)))];
        Array.ForEach(all, contestant => Timing.WarmUp(contestant.Run));
        return Race(job, all[0], all[1..], () => Copy(job));
    }

    public static Result OnOneThread(Problem problem, Func<HostJob, IEnumerable<Contestant>> rivals)
    {
        using var job = new HostJob(problem, Device.Cpu);
        return Race(job, job.Plan("WarpFft", new FftOptions { Device = Device.Cpu, MaxThreads = 1 }), [.. rivals(job)], () => Copy(job));
    }

    private static unsafe void Copy(HostJob job) => Buffer.MemoryCopy(job.Input, job.Output, job.OutputBytes, Math.Min(job.InputBytes, job.OutputBytes));

    private static Result Race(HostJob job, Contestant ours, Contestant[] rivals, Action floor)
    {
        double[] errors = job.Check(ours, rivals), seconds = Timing.OnHost([ours.Run, floor, .. rivals.Select(rival => rival.Run)]);
        int best = Enumerable.Range(0, rivals.Length).MinBy(index => seconds[2 + index]);
        return new Result(job.Problem.Text, seconds[0], rivals[best].Name, seconds[2 + best], seconds[1], errors[best], ours.PlanSeconds, ours.Describe())
        {
            Rivals = rivals.Zip(seconds[2..]).ToDictionary(pair => pair.First.Name, pair => pair.Second),
        };
    }
}
