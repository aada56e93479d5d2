namespace WarpFft.Tool.Data;

/// <summary>Chooses the axes that a command works on, from <c>--axis</c> or from the array's shape.</summary>
internal static class AxisSelection
{
    /// <summary>A last axis of at most this length may hold channels rather than samples.</summary>
    private const int MaxChannels = 8;

    /// <summary>The last axis is doubtful only if the first is more than this many times as long.</summary>
    private const int MinLengthRatio = 100;

    /// <summary>Moves the time axis to the end. Without <c>--axis</c>, it is the longer axis of a 2-D array.</summary>
    public static SignalArray MoveTimeLast(SignalArray array, int? axis)
    {
        bool isTall = array is { HasChannels: false, Shape: [long rows, long columns] } && rows >= columns;
        return MoveLast(array, axis ?? array.TimeDimension ?? (isTall ? 0 : -1), dimensions: 1);
    }

    /// <summary>
    /// Moves to the end the given number of adjacent axes, of which <paramref name="axis"/> is the last. Without an
    /// axis they end at the file's time axis, or else are the last axes, unless the last seems to hold channels.
    /// </summary>
    public static SignalArray MoveLast(SignalArray array, int? axis, int dimensions)
    {
        int rank = array.Shape.Length;
        if (dimensions > rank)
        {
            throw new InvalidDataException(
                $"--dims {dimensions} needs as many dimensions, but the input has {array.Description}.");
        }

        if ((axis ?? array.TimeDimension) is not int given)
        {
            RequireUnambiguous(array, dimensions);
            return array;
        }

        if (given < -rank || given >= rank)
        {
            throw new InvalidDataException(
                $"There is no --axis {given} in {array.Description}. The axes are {-rank} to {rank - 1}.");
        }

        int index = given < 0 ? given + rank : given;
        if (index + 1 < dimensions)
        {
            throw new InvalidDataException(
                $"--axis names the last of the {dimensions} axes to work on, so it must be at least {dimensions - 1}.");
        }

        // The file's times do not apply to signals that run along another axis.
        bool losesTimes = array is { TimeDimension: int dimension, Time.Source: not "--rate" } && dimension != index;
        array = array with { Time = losesTimes ? null : array.Time, TimeDimension = null };

        // A table's columns run down its axis 0, and its reader has already turned them into rows.
        if (index == rank - 1 || array is { HasChannels: true, IsTable: true })
        {
            return array;
        }

        if (array.HasChannels)
        {
            throw new InvalidDataException(
                $"A recording is read as channels x samples, so --axis {given} would run across its {array.Rows} "
                + "channels. Leave --axis out to work along time.");
        }

        return new AxisMove(index, index + 1 - dimensions, rank - 1 - index).Apply(array);
    }

    private static void RequireUnambiguous(SignalArray array, int dimensions)
    {
        int rank = array.Shape.Length;
        bool mayBeChannelsLast = array.Length <= MaxChannels && array.Shape[0] > MinLengthRatio * array.Length;
        if (mayBeChannelsLast && rank > dimensions && !array.HasChannels)
        {
            throw new InvalidDataException(
                $"The array has {array.Description}, so its last axis may hold channels rather than samples. "
                + $"Give --axis {dimensions - 1} if it holds channels, or --axis -1 to work along it.");
        }
    }
}
