using System.Numerics;

namespace WarpFft.Benchmarks;

/// <summary>Benchmarks whose input and output are in host memory. Of several peers, the fastest is reported.</summary>
internal static class HostBenchmarks
{
    /// <summary>
    /// Times our GPU engine against <see cref="DirectCuFft"/>. The floor is an upload and a download of pinned memory
    /// at the same time.
    /// </summary>
    public static Result AgainstDirectCuFft(Problem problem, Device gpu)
    {
        using var fixture = new HostFixture(problem, gpu);
        using PinnedBuffer<byte> from = gpu.AllocatePinned<byte>(fixture.InputBytes);
        using PinnedBuffer<byte> to = gpu.AllocatePinned<byte>(fixture.OutputBytes);
        using DeviceBuffer<byte> x = gpu.Allocate<byte>(fixture.InputBytes);
        using DeviceBuffer<byte> y = gpu.Allocate<byte>(fixture.OutputBytes);
        void CopyBothWays() => Parallel.Invoke(() => x.CopyFrom(from.Span), () => y.CopyTo(to.Span));
        return Measure(
            fixture, fixture.Plan("WarpFft", problem.Options(gpu)), [DirectCuFft.Plan(fixture)], CopyBothWays);
    }

    /// <summary>
    /// Times an FFT on <see cref="Device.Auto"/>, after a warm-up, against the same FFT on the CPU and on the GPU.
    /// </summary>
    public static Result AutoAgainstFasterDevice(Problem problem, Device gpu)
    {
        using var fixture = new HostFixture(problem, gpu);
        Candidate PlanOn(Device device) => fixture.Plan($"{device}", problem.Options(device));
        Candidate auto = PlanOn(Device.Auto);
        Candidate[] peers = [PlanOn(Device.Cpu), PlanOn(gpu)];
        Array.ForEach([auto, .. peers], candidate => Timing.WarmUp(candidate.Run));
        return Measure(fixture, auto, peers, () => Copy(fixture));
    }

    /// <summary>
    /// Times any plan on <see cref="Device.Auto"/>, after a warm-up, against the same plan on the CPU and on the GPU.
    /// The plan writes <paramref name="output"/>, and the floor is a copy of that array.
    /// </summary>
    public static Result AutoAgainstFasterDevice<T>(
        Problem problem,
        Device gpu,
        T[] output,
        Func<Device, (IDisposable Plan, Action Run, Func<string> Reason)> create)
        where T : INumber<T>
    {
        (IDisposable Plan, Action Run, Func<string> Reason) onAuto = create(Device.Auto);
        (IDisposable Plan, Action Run, Func<string> Reason) onCpu = create(Device.Cpu);
        (IDisposable Plan, Action Run, Func<string> Reason) onGpu = create(gpu);
        T[] WarmUpAndRead(Action run)
        {
            Array.Clear(output);
            Timing.WarmUp(run);
            return Array.ConvertAll(output, value => T.IsNaN(value) ? T.Zero : value);
        }

        T[] autoOutput = WarmUpAndRead(onAuto.Run);
        T[] cpuOutput = WarmUpAndRead(onCpu.Run);
        T[] gpuOutput = WarmUpAndRead(onGpu.Run);
        double error =
            problem.Check<T>(autoOutput, cpuOutput, "our CPU") + problem.Check<T>(gpuOutput, cpuOutput, "our CPU");
        (double autoSeconds, double cpuSeconds, double gpuSeconds, double floorSeconds) =
            Timing.OnHost(onAuto.Run, onCpu.Run, onGpu.Run, () => output.CopyTo(autoOutput, 0));
        string faster = $"{(cpuSeconds < gpuSeconds ? Device.Cpu : gpu)}";
        var result = new Result(
            problem.Text,
            autoSeconds,
            faster,
            Math.Min(cpuSeconds, gpuSeconds),
            floorSeconds,
            error,
            0,
            onAuto.Reason());
        Array.ForEach([onAuto, onCpu, onGpu], candidate => candidate.Plan.Dispose());
        return result with { SecondsByPeer = new() { [$"{Device.Cpu}"] = cpuSeconds, [$"{gpu}"] = gpuSeconds } };
    }

    public static Result OnOneThread(Problem problem, Func<HostFixture, IEnumerable<Candidate>> peers)
    {
        using var fixture = new HostFixture(problem, Device.Cpu);
        FftOptions options = problem.Options(Device.Cpu);
        options.MaxThreads = 1;
        return Measure(fixture, fixture.Plan("WarpFft", options), [.. peers(fixture)], () => Copy(fixture));
    }

    /// <summary>
    /// Times a repeated one-call amplitude spectrum against a plan that writes into an existing array.
    /// </summary>
    public static Result OneCallAgainstPlan(Problem problem) => problem.IsDouble
        ? OneCallAgainstPlan(problem, SignalPlan.ForDouble, samples => Signal.AmplitudeSpectrum(samples))
        : OneCallAgainstPlan(problem, SignalPlan.ForSingle, samples => Signal.AmplitudeSpectrum(samples));

    private static Result OneCallAgainstPlan<T, TComplex>(
        Problem problem, SignalPlanner<T, T, TComplex> planner, Func<T[], Spectrum<T>> oneCall)
        where T : unmanaged, INumber<T>
        where TComplex : unmanaged
    {
        var random = new Random(1);
        T[] samples =
            [.. Enumerable.Range(0, (int)problem.Dimensions[0]).Select(_ => T.CreateChecked(random.NextDouble()))];
        using SpectralPlan<T, T> plan = planner.AmplitudeSpectrum(samples.Length);
        var amplitudes = new T[plan.OutputLength];
        var copy = new T[samples.Length];
        Action[] candidates =
            [() => oneCall(samples), () => plan.Run(samples, amplitudes), () => samples.CopyTo(copy, 0)];
        Array.ForEach(candidates, Timing.WarmUp);
        double error = problem.Check<T>(oneCall(samples).Values, amplitudes, "our plan");
        (double seconds, double planSeconds, double floorSeconds) = Timing.OnHost(candidates);
        return new Result(problem.Text, seconds, "our plan", planSeconds, floorSeconds, error, 0, plan.Recipe);
    }

    private static unsafe void Copy(HostFixture fixture) =>
        Buffer.MemoryCopy(
            fixture.Input, fixture.Output, fixture.OutputBytes, Math.Min(fixture.InputBytes, fixture.OutputBytes));

    private static Result Measure(HostFixture fixture, Candidate ours, Candidate[] peers, Action floor)
    {
        double[] errors = fixture.Check(ours, peers);
        double[] seconds = Timing.OnHost([ours.Run, floor, .. peers.Select(peer => peer.Run)]);
        (double ourSeconds, double floorSeconds) = seconds;
        double[] peerSeconds = seconds[2..];
        int best = Enumerable.Range(0, peers.Length).MinBy(index => peerSeconds[index]);
        return new Result(
            fixture.Problem.Text,
            ourSeconds,
            peers[best].Name,
            peerSeconds[best],
            floorSeconds,
            errors[best],
            ours.PlanSeconds,
            ours.Describe())
        {
            SecondsByPeer = peers.Zip(peerSeconds).ToDictionary(pair => pair.First.Name, pair => pair.Second),
        };
    }
}
