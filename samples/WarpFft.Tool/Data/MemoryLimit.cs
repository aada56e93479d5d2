using System.Globalization;

namespace WarpFft.Tool.Data;

/// <summary>Refuses work that this machine's memory cannot hold, before anything is allocated for it.</summary>
internal static class MemoryLimit
{
    /// <summary>Work below this size is not worth a query to the operating system.</summary>
    private const double SmallBytes = 1 << 24;

    /// <summary>Throws if the estimate exceeds the memory available.</summary>
    /// <param name="bytes">The estimated peak memory of the work.</param>
    /// <param name="subject">What needs the memory, as the start of a sentence: "Decoding the image".</param>
    /// <param name="advice">A sentence that says what the user can do instead. May be empty.</param>
    public static void Require(double bytes, string subject, string advice = "")
    {
        if (bytes < SmallBytes)
        {
            return;
        }

        double available = GetAvailableBytes();
        if (bytes > available)
        {
            string shortage =
                $"needs about {bytes / 1e9:0.##} GB of memory, and {available / 1e9:0.##} GB is available";
            throw new InvalidDataException($"{subject} {shortage}. {advice}".TrimEnd());
        }
    }

    /// <summary>The runtime knows the limit of the machine or container, and Linux what other programs leave.</summary>
    private static double GetAvailableBytes()
    {
        const string MemoryInfo = "/proc/meminfo";
        double limit = GC.GetGCMemoryInfo().TotalAvailableMemoryBytes - GC.GetTotalMemory(forceFullCollection: false);
        string[] lines = OperatingSystem.IsLinux() && File.Exists(MemoryInfo) ? File.ReadAllLines(MemoryInfo) : [];
        string? line = Array.Find(lines, each => each.StartsWith("MemAvailable:", StringComparison.Ordinal));
        return line?.Split(' ', StringSplitOptions.RemoveEmptyEntries) is [_, string kilobytes, "kB"]
            ? Math.Min(limit, 1024 * double.Parse(kilobytes, CultureInfo.InvariantCulture))
            : limit;
    }
}
