using WarpFft.Tool.Data;

namespace WarpFft.Tool.Plots;

/// <summary>The unit that an axis is labelled in, and its size in the unit of the data.</summary>
internal readonly record struct Scale(double Size, string Unit);

/// <summary>The units and names that every kind of chart shares.</summary>
internal static class Chart
{
    /// <summary>A convenient unit for frequencies of about the given size.</summary>
    public static Scale GetFrequencyScale(TimeAxis time, double frequency) => Math.Abs(frequency) switch
    {
        _ when time.Unit != "s" => new(1, time.FrequencyUnit),
        >= 1e9 => new(1e9, "GHz"),
        >= 1e6 => new(1e6, "MHz"),
        >= 1e5 => new(1e3, "kHz"),
        _ => new(1, "Hz"),
    };

    /// <summary>A convenient unit for times of about the given size.</summary>
    public static Scale GetTimeScale(TimeAxis time, double duration) => Math.Abs(duration) switch
    {
        _ when time.Unit != "s" => new(1, $"{time.Unit}s"),
        < 1e-6 => new(1e-9, "ns"),
        < 1e-3 => new(1e-6, "µs"),
        < 1 => new(1e-3, "ms"),
        _ => new(1, "s"),
    };

    /// <summary>The unit of the samples, if all channels share one. FS is a recording's full scale.</summary>
    public static string GetUnit(SignalArray signal)
    {
        if (signal.Labels.Select(label => label.Unit).Distinct().ToArray() is [{ Length: > 0 } unit])
        {
            return UserText.Abbreviate(unit);
        }

        return signal is { HasChannels: true, IsTable: false } ? "FS" : "unit";
    }

    /// <summary>The unit of a Welch estimate or a spectrogram, such as V²/Hz.</summary>
    public static string GetSpectralUnit(SignalArray signal, SpectralOptions options)
    {
        static string Parenthesize(string unit) => unit.All(char.IsLetter) ? unit : $"({unit})";
        string unit = Parenthesize(GetUnit(signal));
        string frequency = Parenthesize((signal.Time ?? TimeAxis.PerSample).FrequencyUnit);
        return (options.Mode, options.Scaling) switch
        {
            (SpectrogramMode.Magnitude, SpectralScaling.Spectrum) => unit,
            (SpectrogramMode.Magnitude, _) => $"{unit}/√{frequency}",
            (_, SpectralScaling.Spectrum) => $"{unit}²",
            _ => $"{unit}²/{frequency}",
        };
    }

    /// <summary>The name of a channel for a legend or a heading: its label, or else its number.</summary>
    public static string NameOf(SignalArray signal, int row) =>
        signal.Labels.Count > row && signal.Labels[row].Name != ""
            ? UserText.Abbreviate(signal.Labels[row].ToString())
            : $"Channel {row + 1}";
}
