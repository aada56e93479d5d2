using System.Runtime.InteropServices;
using WarpFft.Tool.Data;
using WarpFft.Tool.Formats;

namespace WarpFft.Tool.Cli;

/// <summary>The order in which a command produces the tiles of its result.</summary>
internal enum TileOrder
{
    /// <summary>The values come in row-major order.</summary>
    RowMajor,

    /// <summary>Each tile spans all rows, and the tiles advance along the last axis.</summary>
    AllRows,

    /// <summary>The tiles come in any order.</summary>
    Any,
}

/// <summary>
/// Checks a result for overflow and passes it to the writer of its format. Tiles that come in another order than the
/// format needs are gathered in a temporary file, so that no command reads its input twice.
/// </summary>
/// <param name="writer">The format's writer, or null when the user wants only a plot.</param>
/// <param name="computed">The result as the command computes it, with the transformed axes last.</param>
/// <param name="axisMove">The move to undo before writing, if any.</param>
/// <param name="guard">The check for overflow.</param>
/// <param name="files">The source of the temporary file.</param>
internal sealed class ResultWriter(
    ArrayWriter? writer, ArrayHeader computed, AxisMove? axisMove, OverflowGuard guard, FileSet files)
{
    private const int TileValues = 1 << 18;

    private Stream? _spool;

    /// <summary>Writes the whole result, given in row-major order.</summary>
    public void Write(double[] numbers)
    {
        guard.Check(numbers);
        if (axisMove is null)
        {
            writer?.Write(new Tile(0, (int)computed.Rows, 0, (int)computed.Shape[^1]), numbers);
        }
        else
        {
            int[] shape = Array.ConvertAll(computed.Shape, length => (int)length);
            Copy(SignalArray.From(new NumericArray(shape, numbers, computed.IsComplex)));
        }
    }

    /// <summary>Writes one tile of the result. Every tile of a result is given with the same order.</summary>
    public void Write(Tile tile, ReadOnlySpan<double> numbers, TileOrder order)
    {
        guard.Check(numbers);
        if (writer is null)
        {
            return;
        }

        TileOrder wanted = writer.AcceptsAllRows ? TileOrder.AllRows : TileOrder.RowMajor;
        bool isSingleRowInOrder = computed.Rows == 1 && order != TileOrder.Any;
        if (axisMove is null && (order == wanted || writer.AcceptsAnyOrder || isSingleRowInOrder))
        {
            writer.Write(tile, numbers);
            return;
        }

        _spool ??= files.CreateTemporaryFile();
        int rowNumbers = tile.Length * computed.NumbersPerValue;
        for (int row = 0; row < tile.Rows; row++)
        {
            SeekSpool(tile, row).Write(MemoryMarshal.AsBytes(numbers.Slice(row * rowNumbers, rowNumbers)));
        }
    }

    /// <summary>Writes what was gathered or buffered. Called once, after the last tile.</summary>
    public void Complete()
    {
        if (_spool is not null)
        {
            Copy(new SignalArray(computed.Shape, computed.IsComplex, ReadSpool));
        }

        writer?.Complete();
    }

    private void ReadSpool(Tile tile, Span<double> destination)
    {
        int rowNumbers = tile.Length * computed.NumbersPerValue;
        for (int row = 0; row < tile.Rows; row++)
        {
            SeekSpool(tile, row).ReadExactly(MemoryMarshal.AsBytes(destination.Slice(row * rowNumbers, rowNumbers)));
        }
    }

    private Stream SeekSpool(Tile tile, int row)
    {
        long value = ((tile.FirstRow + row) * computed.Shape[^1]) + tile.Start;
        _spool!.Position = value * computed.NumbersPerValue * sizeof(double);
        return _spool;
    }

    /// <summary>Restores the order of the result's axes, and gives it to the writer in the writer's order.</summary>
    private void Copy(SignalArray result)
    {
        if (writer is null)
        {
            return;
        }

        result = axisMove?.Undo(result) ?? result;
        long totalRows = result.Rows;
        bool spansAllRows = writer.AcceptsAllRows && !writer.AcceptsAnyOrder;
        int rows = (int)(spansAllRows ? totalRows : Math.Clamp(TileValues / result.Length, 1, totalRows));
        int length = (int)Math.Clamp(TileValues / rows, 1, result.Length);
        double[] buffer = new double[rows * length * result.NumbersPerValue];
        for (long row = 0; row < totalRows; row += rows)
        {
            for (long start = 0; start < result.Length; start += length)
            {
                int tileRows = (int)Math.Min(rows, totalRows - row);
                var tile = new Tile(row, tileRows, start, (int)Math.Min(length, result.Length - start));
                Span<double> numbers = buffer.AsSpan(0, tile.Rows * tile.Length * result.NumbersPerValue);
                result.Read(tile, numbers);
                writer.Write(tile, numbers);
            }
        }
    }
}
