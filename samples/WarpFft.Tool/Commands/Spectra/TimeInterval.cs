using WarpFft.Tool.Data;

namespace WarpFft.Tool.Commands;

/// <summary>The times of <c>--from</c> and <c>--to</c>: on the file's own time axis, or after its first date.</summary>
internal sealed record TimeInterval(double? From, double? To)
{
    /// <summary>A time within this fraction of a step from a sample is taken to be that sample's.</summary>
    private const double Tolerance = 1e-3;

    /// <summary>The samples from <see cref="From"/> up to, but not including, <see cref="To"/>.</summary>
    public SignalArray Crop(SignalArray signal)
    {
        if (From is null && To is null)
        {
            return signal;
        }

        TimeAxis time = signal.Time
            ?? throw new InvalidDataException("--from and --to are times, and the signal has no rate. Give --rate.");
        TimeAxis clock = time.Epoch is null ? time : time with { Start = 0 };
        double FindSample(double instant) => Math.Ceiling(((instant - clock.Start) * clock.Rate) - Tolerance);
        double first = From is double from ? FindSample(from) : 0;
        double end = Math.Min(signal.Length, To is double to ? FindSample(to) : signal.Length);

        // A --from before the first sample was probably counted from that sample, so it is refused unless it is 0.
        bool startsTooEarly = first < 0 && From != 0;
        first = Math.Max(0, first);
        if (startsTooEarly || first >= end)
        {
            throw new InvalidDataException(
                $"--from and --to must select samples inside the record, which runs from {clock.TimeOf(0)} "
                + $"to {clock.TimeOf(signal.Length)} {time.Unit}.");
        }

        string span = $"from {clock.TimeOf(first)} to {clock.TimeOf(end)} {time.Unit}";
        return signal.Slice((long)first, (long)(end - first)) with
        {
            Source = signal.Source.Length > 0 ? $"{signal.Source}, {span}" : span,
        };
    }
}
