using WarpFft.Tool.Data;

namespace WarpFft.Tool.Plots;

/// <summary>The units and ranges that every kind of chart shares.</summary>
internal static class Chart
{
    public static (double Size, string Unit) FrequencyScale(TimeAxis rate, double frequency) => (rate.Unit == "s" ? Math.Abs(frequency) : 0) switch
    {
        >= 1e9 => (1e9, "GHz"),
        >= 1e6 => (1e6, "MHz"),
        >= 1e5 => (1e3, "kHz"),
        _ => (1, rate.FrequencyUnit),
    };

    public static (double Size, string Unit) TimeScale(TimeAxis rate, double time) => rate.Unit != "s" ? (1, $"{rate.Unit}s") : time switch
    {
        < 1e-6 => (1e-9, "ns"),
        < 1e-3 => (1e-6, "µs"),
        < 1 => (1e-3, "ms"),
        _ => (1, "s"),
    };

    /// <summary>That of the samples. FS is a recording's full scale.</summary>
    public static string UnitOf(SignalArray signal) => signal.Label.Unit.Length > 0 ? UserText.Abbreviate(signal.Label.Unit) : signal.HasChannels ? "FS" : "unit";

    public static string Grouped(string unit) => unit.All(char.IsLetter) ? unit : $"({unit})";

    /// <summary>The bins round frequency 0 that take in all above a floor, and a quarter more.</summary>
    public static (int First, int Count) Band(double[] frequencies, double[] values, double floor)
    {
        int zero = Math.Max(0, Array.IndexOf(frequencies, 0)), reach = Math.Max(zero - Array.FindIndex(values, value => value > floor), Array.FindLastIndex(values, value => value > floor) - zero);
        reach = Math.Max(16, reach + (reach / 4));
        int first = Math.Max(0, zero - reach);
        return (first, Math.Min(values.Length, zero + reach + 1) - first);
    }
}
