using WarpFft;
using WarpFft.Benchmarks;

if (args is ["plot", string results])
{
    Console.WriteLine(Plot.ToSvg(File.ReadLines(results)));
    return 0;
}

bool json = args.Contains("--json");
string[] names = [.. args.Where(argument => argument != "--json")];
string? unknown = names.FirstOrDefault(name => !Suites.All.ContainsKey(name) && Problem.Parse(name) is null);
if (names.Length == 0 || unknown is not null)
{
    Console.Error.WriteLine("Usage: bench SUITE|PROBLEM... [--json], or bench plot RESULTS.json");
    Console.Error.WriteLine($"Suites: {string.Join(", ", Suites.All.Keys)}. Problems: [pinned:]c2c|r2c|c2r:f32|f64:LENGTH[xLENGTH...][@BATCH].");
    return 2;
}

try
{
    Device device = Device.Gpu(0);
    Console.Error.WriteLine($"{device.Info.Name}, CUDA {device.Info.DriverVersion} driver");
    using var host = new HostMemory(device);
    foreach (IGrouping<string, string> suite in names.GroupBy(name => Suites.All.ContainsKey(name) ? name : "custom"))
    {
        if (!json)
        {
            Console.WriteLine(Result.Heading);
        }

        List<double> speeds = [];
        foreach (string text in Suites.All.GetValueOrDefault(suite.Key) ?? [.. suite])
        {
            Result result = new Contest(device, host, Problem.Parse(text)!).Run();
            Console.WriteLine(json ? result.ToJson(suite.Key) : result.ToLine());
            speeds.Add(result.Speed);
        }

        (json ? Console.Error : Console.Out).WriteLine(
            $"{suite.Key}: {Math.Exp(speeds.Average(Math.Log)):F3} x cuFFT's speed (geometric mean of {speeds.Count}), least {speeds.Min():F3}");
    }

    return 0;
}
catch (Exception failure) when (failure is WarpFftException or ArgumentException or InvalidDataException or InvalidOperationException)
{
    Console.Error.WriteLine($"bench: {failure.Message}");
    return 1;
}
