namespace WarpFft.Tool.Data;

/// <summary>Views of a <see cref="SignalArray"/>. They read from it on demand, and copy nothing in advance.</summary>
internal static class ArrayViews
{
    /// <summary>The most values that a transposition holds at once.</summary>
    private const int TransposeValues = 1 << 18;

    /// <summary>The shape that <see cref="RotateAxes"/> gives.</summary>
    public static long[] RotateShape(long[] shape, int first, int middle) =>
        [.. shape[..first], .. shape[middle..], .. shape[first..middle]];

    /// <summary>
    /// Moves the axes from <paramref name="first"/> to just before <paramref name="middle"/> to the end.
    /// </summary>
    public static SignalArray RotateAxes(this SignalArray array, int first, int middle)
    {
        long[][] groups = [array.Shape[..first], array.Shape[first..middle], array.Shape[middle..]];
        long[] grouped = Array.ConvertAll(groups, group => (long)SignalArray.CountValues(group));
        return array.Reshape(grouped).Transpose().Reshape(RotateShape(array.Shape, first, middle));
    }

    /// <summary>One row of the array, as a 1-D array.</summary>
    public static SignalArray Row(this SignalArray array, long row) => array with
    {
        Shape = [array.Length],
        Read = (tile, destination) => array.Read(tile with { FirstRow = row }, destination),
    };

    /// <summary>A range of the last axis.</summary>
    public static SignalArray Slice(this SignalArray array, long start, long length) => array with
    {
        Shape = [.. array.Shape[..^1], length],
        Read = (tile, destination) => array.Read(tile with { Start = tile.Start + start }, destination),
        Time = array.Time?.StartingAt(start),
    };

    /// <summary>The same values as complex numbers, with imaginary parts of 0 if the array is real.</summary>
    public static SignalArray ToComplex(this SignalArray array)
    {
        void Read(Tile tile, Span<double> destination)
        {
            int count = tile.Rows * tile.Length;
            array.Read(tile, destination[..count]);
            for (int index = count - 1; index >= 0; index--)
            {
                destination[2 * index] = destination[index];
                destination[(2 * index) + 1] = 0;
            }
        }

        return array.IsComplex ? array : array with { IsComplex = true, Read = Read };
    }

    /// <summary>The same values, in the same row-major order, with another shape.</summary>
    private static SignalArray Reshape(this SignalArray array, long[] shape)
    {
        long length = shape[^1];
        void Read(Tile tile, Span<double> destination)
        {
            // Whole rows are one contiguous range.
            int ranges = tile.Length == length ? 1 : tile.Rows;
            int rangeNumbers = tile.Rows / ranges * tile.Length * array.NumbersPerValue;
            for (int range = 0; range < ranges; range++)
            {
                long first = ((tile.FirstRow + range) * length) + tile.Start;
                ReadRange(array, first, destination.Slice(range * rangeNumbers, rangeNumbers));
            }
        }

        return array with { Shape = shape, Read = length == array.Length ? array.Read : Read };
    }

    /// <summary>Fills the destination with consecutive values, from a row-major position on.</summary>
    private static void ReadRange(SignalArray array, long first, Span<double> destination)
    {
        while (!destination.IsEmpty)
        {
            (long row, long start) = Math.DivRem(first, array.Length);
            int remaining = destination.Length / array.NumbersPerValue;
            int length = (int)Math.Min(remaining, array.Length - start);
            int rows = length == array.Length ? remaining / length : 1;
            int numbers = rows * length * array.NumbersPerValue;
            array.Read(new Tile(row, rows, start, length), destination[..numbers]);
            destination = destination[numbers..];
            first += rows * length;
        }
    }

    /// <summary>Transposes each matrix of a 3-D array.</summary>
    private static SignalArray Transpose(this SignalArray array)
    {
        const int MaxColumns = 1 << 9;
        long sourceRows = array.Shape[1];
        long sourceColumns = array.Shape[2];
        int width = array.NumbersPerValue;
        double[] buffer = [];
        void Read(Tile tile, Span<double> destination)
        {
            // Each row of the tile is a column of one of the source's matrices.
            for (int row = 0; row < tile.Rows;)
            {
                (long matrix, long column) = Math.DivRem(tile.FirstRow + row, sourceColumns);
                int columns = (int)Math.Min(Math.Min(tile.Rows - row, sourceColumns - column), MaxColumns);
                int step = Math.Min(tile.Length, TransposeValues / columns);
                if (buffer.Length < step * columns * width)
                {
                    buffer = new double[step * columns * width];
                }

                for (int start = 0; start < tile.Length; start += step)
                {
                    long firstRow = (matrix * sourceRows) + tile.Start + start;
                    var source = new Tile(firstRow, Math.Min(step, tile.Length - start), column, columns);
                    array.Read(source, buffer.AsSpan(0, source.Rows * columns * width));
                    Span<double> corner = destination[(((row * tile.Length) + start) * width)..];
                    CopyTransposed(buffer, source, corner, tile.Length, width);
                }

                row += columns;
            }
        }

        return array with { Shape = [array.Shape[0], sourceColumns, sourceRows], Read = Read };
    }

    private static void CopyTransposed(double[] source, Tile size, Span<double> destination, int rowLength, int width)
    {
        for (int column = 0; column < size.Length; column++)
        {
            for (int row = 0; row < size.Rows; row++)
            {
                for (int part = 0; part < width; part++)
                {
                    destination[(((column * rowLength) + row) * width) + part] =
                        source[(((row * size.Length) + column) * width) + part];
                }
            }
        }
    }
}
