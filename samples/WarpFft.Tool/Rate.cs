using System.Globalization;

namespace WarpFft.Tool;

/// <summary>The samples in a unit of time, and what says so.</summary>
internal sealed record Rate(double Value, string TimeUnit, string Source)
{
    /// <summary>What stands in where there is none.</summary>
    public static Rate PerSample { get; } = new(1, "sample", "");

    /// <summary>The time of the first sample.</summary>
    public double Start { get; init; }

    public string FrequencyUnit => TimeUnit == "s" ? "Hz" : $"cycles/{TimeUnit}";

    /// <summary>Without the last digits of a division, so that steps of 5e-6 give 200000.</summary>
    public static Rate Measured(double value, string timeUnit, string source) => new(Tidy(value), timeUnit, source);

    public double TimeOf(long sample) => Tidy(Start + (sample / Value), "G15");

    public override string ToString() => $"{Value.ToString(Value < 1e15 ? "0.######" + (Value < 1 ? "######" : "") : "G9", null)} {(TimeUnit == "s" ? "Hz" : $"a {TimeUnit}")}";

    private static double Tidy(double value, string format = "G11") => double.Parse(value.ToString(format, CultureInfo.InvariantCulture), CultureInfo.InvariantCulture);
}
