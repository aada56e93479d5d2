using System.Globalization;

namespace WarpFft.Tool.Data;

/// <summary>Applies <c>--column</c> to an array whose last axis is time.</summary>
internal static class ChannelSelection
{
    private const int ScanValues = 1 << 16;

    /// <summary>Selects a channel by its number from 1 or its name. The default is the first that varies.</summary>
    public static SignalArray SelectOne(SignalArray array, string? column)
    {
        // A table's reader has selected the column itself.
        if (array.ChannelNumber is not null)
        {
            return array;
        }

        RequireChannelsBySamples(array);
        string noun = array switch
        {
            { HasChannels: true, IsTable: false } => "channel",
            { HasChannels: false, AxisMove: null, Shape.Length: 2 } => "row",
            _ => "column",
        };
        long row = column is null ? FindFirstVarying(array) : Find(array, column);
        if (row < 0 || row >= array.Rows)
        {
            throw new InvalidDataException(
                $"There is no {noun} '{UserText.Abbreviate(column!)}'. The file has {array.Rows}, numbered from 1.");
        }

        return array.Row(row) with
        {
            Source = $"{noun} {row + 1} of {array.Rows}{(array.Source.Length > 0 ? ", " : "")}{array.Source}",
            ChannelNumber = row + 1,
            Labels = array.Labels.Count > row ? [array.Labels[(int)row]] : [],
            ChannelMask = array.Rows == 1 ? array.ChannelMask : null,
            AxisMove = null,
        };
    }

    /// <summary>Selects every channel, as channels x samples.</summary>
    public static SignalArray SelectAll(SignalArray array)
    {
        RequireChannelsBySamples(array);
        return array;
    }

    private static void RequireChannelsBySamples(SignalArray array)
    {
        if (array.Shape.Length > 2)
        {
            long[] shape = array.AxisMove?.Undo(array.Shape) ?? array.Shape;
            throw new InvalidDataException(
                "Signals are taken from a 1-D or 2-D array, "
                + $"but the file has {SignalArray.Describe(shape, array.IsComplex)}.");
        }
    }

    /// <summary>The row that a number or a unique name selects, or -1.</summary>
    private static long Find(SignalArray array, string column)
    {
        if (long.TryParse(column, NumberStyles.Integer, CultureInfo.InvariantCulture, out long number))
        {
            return number - 1;
        }

        bool IsNamed(int row) => column.Equals(array.Labels[row].Name, StringComparison.OrdinalIgnoreCase)
            || column.Equals(array.Labels[row].ToString(), StringComparison.OrdinalIgnoreCase);
        return Enumerable.Range(0, array.Labels.Count).Where(IsNamed).ToArray() is [int only] ? only : -1;
    }

    /// <summary>The first row that is not constant, or 0 if all are. It reads the array at most once.</summary>
    private static long FindFirstVarying(SignalArray array)
    {
        // Only the rows before the first one seen to vary are still in question.
        int rows = (int)Math.Min(array.Rows, ScanValues / 2);
        int found = rows;
        int length = ScanValues / rows;
        int width = array.NumbersPerValue;
        double[] buffer = new double[ScanValues * width];
        for (long start = 0; start < array.Length - 1 && rows > 1 && found > 0; start += length - 1)
        {
            var tile = new Tile(0, found, start, (int)Math.Min(length, array.Length - start));
            array.Read(tile, buffer.AsSpan(0, tile.Rows * tile.Length * width));
            for (int row = 0; row < found; row++)
            {
                ReadOnlySpan<double> samples = buffer.AsSpan(row * tile.Length * width, tile.Length * width);
                if (!samples[width..].SequenceEqual(samples[..^width]))
                {
                    found = row;
                }
            }
        }

        return found < rows ? found : 0;
    }
}
