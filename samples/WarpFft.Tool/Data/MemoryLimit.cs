namespace WarpFft.Tool.Data;

/// <summary>Refuses work that this machine's memory cannot hold, before anything is allocated for it.</summary>
internal static class MemoryLimit
{
    /// <summary>Throws if the estimate exceeds the memory available.</summary>
    /// <param name="bytes">The estimated peak memory of the work.</param>
    /// <param name="subject">What needs the memory, as the start of a sentence: "Decoding the image".</param>
    /// <param name="advice">A sentence that says what the user can do instead. May be empty.</param>
    public static void Require(double bytes, string subject, string advice = "")
    {
        long available = GC.GetGCMemoryInfo().TotalAvailableMemoryBytes;
        if (bytes > available)
        {
            throw new InvalidDataException(
                $"{subject} needs about {bytes / 1e9:G3} GB of memory, and {available / 1e9:G3} GB is available. {advice}");
        }
    }
}
