using System.CommandLine;
using System.Text.Json.Nodes;
using WarpFft.Tool.Cli;

namespace WarpFft.Tool.Commands;

internal sealed class DevicesCommand : ToolCommand
{
    private readonly Terminal _terminal;

    public DevicesCommand(Terminal terminal)
        : base("devices", "Every GPU's properties, and the CPU. Sizes are in bytes.", "--json")
    {
        _terminal = terminal;
        SetAction(Run);
    }

    private static JsonObject Describe(Device device, int index)
    {
        DeviceInfo info = device.Info;
        return new JsonObject
        {
            ["index"] = index,
            ["name"] = info.Name,
            ["uuid"] = info.Uuid,
            ["pciBusId"] = info.PciBusId,
            ["computeCapability"] = info.ComputeCapability.ToString(),
            ["driverVersion"] = info.DriverVersion.ToString(),
            ["totalMemory"] = info.TotalMemory,
            ["freeMemory"] = GetFreeMemory(info),
            ["multiprocessorCount"] = info.MultiprocessorCount,
            ["l2CacheSize"] = info.L2CacheSize,
            ["clockRateKilohertz"] = info.ClockRateKilohertz,
            ["memoryClockRateKilohertz"] = info.MemoryClockRateKilohertz,
            ["memoryBusWidth"] = info.MemoryBusWidth,
            ["sharedMemoryPerBlock"] = info.SharedMemoryPerBlock,
            ["maxSharedMemoryPerBlock"] = info.MaxSharedMemoryPerBlock,
            ["sharedMemoryPerMultiprocessor"] = info.SharedMemoryPerMultiprocessor,
            ["registersPerBlock"] = info.RegistersPerBlock,
            ["warpSize"] = info.WarpSize,
            ["maxThreadsPerBlock"] = info.MaxThreadsPerBlock,
            ["maxThreadsPerMultiprocessor"] = info.MaxThreadsPerMultiprocessor,
            ["maxBlockDimensions"] = ToArray(info.MaxBlockDimensions),
            ["maxGridDimensions"] = ToArray(info.MaxGridDimensions),
            ["maxMemoryPitch"] = info.MaxMemoryPitch,
            ["constantMemory"] = info.ConstantMemory,
            ["textureAlignment"] = info.TextureAlignment,
        };
    }

    /// <summary>The free memory in bytes, or null for a GPU that fails to start, which is still listed.</summary>
    private static long? GetFreeMemory(DeviceInfo info)
    {
        try
        {
            return info.FreeMemory;
        }
        catch (DeviceUnavailableException)
        {
            return null;
        }
    }

    private static JsonArray ToArray((int X, int Y, int Z) sizes) => new(sizes.X, sizes.Y, sizes.Z);

    private void Run(ParseResult parsed)
    {
        JsonObject[] gpus = [.. Device.Gpus.Select(Describe)];
        var cpu = new JsonObject { ["name"] = Device.Cpu.Info.Name, ["threads"] = Device.Cpu.Info.MultiprocessorCount };
        if (parsed.GetValue(Json))
        {
            using var report = new JsonReport(_terminal);
            report.Writer.WriteArray("gpus", gpus, gpu => gpu.WriteTo(report.Writer));
            report.Writer.WritePropertyName("cpu");
            cpu.WriteTo(report.Writer);
            report.Complete();
            return;
        }

        foreach ((Device device, JsonObject properties) in Device.Gpus.Zip(gpus).Append((Device.Cpu, cpu)))
        {
            _terminal.Output.WriteLine(device);
            foreach ((string name, JsonNode? value) in properties)
            {
                string? text = value is JsonArray sizes ? string.Join(" x ", sizes) : value?.ToString();
                _terminal.Output.WriteLine($"  {name,-31}{text}");
            }
        }

        if (gpus.Length == 0)
        {
            _terminal.WriteMessage("No GPU was found; warpfft doctor says why.");
        }
    }
}
