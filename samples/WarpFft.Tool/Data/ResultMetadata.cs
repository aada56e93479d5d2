using System.Globalization;

namespace WarpFft.Tool.Data;

/// <summary>How a table labels the positions along one axis of a result.</summary>
/// <param name="Header">The column's name, such as "bin". Several columns' names are separated by commas.</param>
/// <param name="Format">The cell or cells for a position. Null means the position itself, counted from 0.</param>
internal sealed record Coordinate(string Header, Func<long, string>? Format = null)
{
    /// <summary>Labels positions by their times, as numbers.</summary>
    public static Coordinate ForTimes(string header, TimeAxis time) =>
        new(header, sample => time.TimeOf(sample).ToString(CultureInfo.InvariantCulture));

    /// <summary>Labels positions by counting up from a number, which may be negative.</summary>
    public static Coordinate CountingFrom(string header, long first) =>
        new(header, index => (first + index).ToString(CultureInfo.InvariantCulture));
}

/// <summary>The meaning of a result's axes and values. Each writer keeps what its format can hold.</summary>
/// <param name="LastAxis">The labels of the last axis, used when <see cref="Time"/> is null.</param>
/// <param name="ValueName">The name of the values, used when <see cref="Labels"/> gives none.</param>
internal sealed record ResultMetadata(Coordinate LastAxis, string ValueName = "value")
{
    /// <summary>The times along the last axis, when the result is a signal with a known rate.</summary>
    public TimeAxis? Time { get; init; }

    /// <summary>The times of the rows, when they are the frames of a spectrogram.</summary>
    public TimeAxis? RowTime { get; init; }

    /// <summary>The labels of other axes, by their distance from the last. An axis with none counts from 0.</summary>
    public Dictionary<int, Coordinate> LeadingAxes { get; init; } = [];

    /// <summary>The input's rate, for a WAV file of a result that is not a function of time, such as a DCT.</summary>
    public TimeAxis? InputTime { get; init; }

    /// <inheritdoc cref="SignalArray.HasChannels"/>
    public bool HasChannels { get; init; }

    /// <inheritdoc cref="SignalArray.Labels"/>
    public IReadOnlyList<Label> Labels { get; init; } = [];

    /// <inheritdoc cref="SignalArray.ChannelMask"/>
    public uint? ChannelMask { get; init; }

    /// <summary>The metadata of a signal computed from another, whose sample 0 is at the given input sample.</summary>
    public static ResultMetadata ForSignal(SignalArray input, long firstSample = 0) => new(new Coordinate("sample"))
    {
        Time = input.Time?.StartingAt(firstSample),
        HasChannels = input.HasChannels,
        Labels = input.Labels,
        ChannelMask = input.ChannelMask,
    };

    /// <summary>The metadata once the computed axes have been moved back. A signal's axis keeps its labels.</summary>
    public ResultMetadata AfterUndoing(AxisMove move)
    {
        Dictionary<int, Coordinate> axes =
            LeadingAxes.ToDictionary(axis => axis.Key + move.AxesAfter, axis => axis.Value);
        if (LastAxis.Header == "sample")
        {
            axes[move.AxesAfter] = Time is null ? LastAxis : Coordinate.ForTimes($"time ({Time.Unit})", Time);
        }

        return new ResultMetadata(new Coordinate("index")) { LeadingAxes = axes };
    }
}
