using WarpFft;
using WarpFft.Benchmarks;

if (args is ["plot", string results])
{
    Console.WriteLine(Plot.ToSvg(File.ReadLines(results)));
    return 0;
}

bool json = args.Contains("--json");
string[] names =
[
    .. args.Where(argument => argument != "--json").SelectMany(name =>
        Suites.All.Keys
            .Where(suite => suite.StartsWith($"{name}-", StringComparison.Ordinal) && Suites.All.ContainsKey(name))
            .Prepend(name)),
];
string? unknown = names.FirstOrDefault(name => !Suites.All.ContainsKey(name) && Problem.Parse(name) is null);
if (names.Length == 0 || unknown is not null)
{
    Console.Error.WriteLine("Usage: bench SUITE|PROBLEM... [--json], or bench plot RESULTS.json");
    Console.Error.WriteLine($"Suites: {string.Join(", ", Suites.All.Keys)}. Problems: {Problem.Forms}.");
    return 2;
}

try
{
    Device device = names.All(name => name.StartsWith("cpu-", StringComparison.Ordinal)) ? Device.Cpu : Device.Gpu(0);
    Console.Error.WriteLine(
        device.IsGpu ? $"{device.Info.Name}, CUDA {device.Info.DriverVersion} driver" : device.Info.Name);
    using var host = new PinnedPool(device);
    foreach (IGrouping<string, string> suite in names.GroupBy(name => Suites.All.ContainsKey(name) ? name : "custom"))
    {
        if (!json)
        {
            Console.WriteLine(Result.Heading);
        }

        List<double> speeds = [];
        foreach (string text in Suites.All.GetValueOrDefault(suite.Key) ?? [.. suite])
        {
            Problem problem = Problem.Parse(text)!;
            Result result = suite.Key switch
            {
                "pipelines" => GpuPipelineBenchmark.Run(device, text),
                "cpu-pipelines" => new CpuPipelineBenchmark(text).Run(),
                "audio" when text == "mel" => GpuMelBenchmark.Run(device, text),
                "audio" or "cpu-audio" => CpuAudioBenchmarks.Run(text),
                "images" => ImageBenchmark.Run(device, text),
                "kernel" => text == "launch" ? KernelBenchmarks.Launch(device) : KernelBenchmarks.Copy(device, host),
                _ when problem.Kind == "solve" => new SolveBenchmark(device, host, problem).Run(),
                _ when problem.Kind is "dwt" or "idwt" or "denoise" =>
                    new WaveletBenchmark(device, host, problem).Run(),
                _ when problem.Kind is "dct" or "fir" => new FloorBenchmark(device, host, problem).Run(),
                _ when problem.Kind == "amplitude" => HostBenchmarks.OneCallAgainstPlan(problem),
                "auto" => HostBenchmarks.AutoAgainstFasterDevice(problem, device),
                "cpu-fftw" => HostBenchmarks.OnOneThread(problem, fixture => [Fftw.Plan(fixture)]),
                "cpu-mkl" => HostBenchmarks.OnOneThread(problem, fixture => [Mkl.Plan(fixture)]),
                "cpu-managed" or "cpu-managed-other" => HostBenchmarks.OnOneThread(problem, ManagedPeers.Plan),
                _ when problem.IsFused => new FusedBenchmark(device, host, problem).Run(),
                _ when problem.Prefix == "array" => HostBenchmarks.AgainstDirectCuFft(problem, device),
                _ => new DeviceBenchmark(device, host, problem).Run(),
            };
            Console.WriteLine(json ? result.ToJson(suite.Key) : result.ToLine());
            speeds.Add(result.Speed);
        }

        TextWriter summary = json ? Console.Error : Console.Out;
        summary.WriteLine(
            $"{suite.Key}: {Math.Exp(speeds.Average(Math.Log)):F3} x the peer's speed "
            + $"(geometric mean of {speeds.Count}), least {speeds.Min():F3}");
    }

    return 0;
}
catch (Exception failure)
    when (failure is WarpFftException or ArgumentException or InvalidDataException or InvalidOperationException)
{
    Console.Error.WriteLine($"bench: {failure.Message}");
    return 1;
}
