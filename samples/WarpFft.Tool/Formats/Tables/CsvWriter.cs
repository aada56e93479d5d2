using System.Globalization;
using CsvHelper;
using WarpFft.Tool.Data;

namespace WarpFft.Tool.Formats.Tables;

/// <summary>
/// Writes a result as CSV. The long form has a line for each value, after a cell for each of its coordinates.
/// Signals from several named columns are written in the wide form, with a column for each.
/// </summary>
internal sealed class CsvWriter : ArrayWriter
{
    private readonly TextWriter _text;
    private readonly ArrayHeader _header;
    private readonly Coordinate _positions;

    /// <summary>The coordinates of all axes but the last.</summary>
    private readonly Coordinate[] _rowCoordinates;

    public CsvWriter(TextWriter text, ArrayHeader header)
    {
        ResultMetadata metadata = header.Metadata;
        _text = text;
        _header = header;
        _positions = metadata.Time is TimeAxis time ? TimeCoordinate(time, $"time ({time.Unit})") : metadata.LastAxis;
        AcceptsAllRows = header is { Shape: [> 1, _], IsComplex: false }
            && (metadata.Time is not null || metadata.LastAxis.Header == "sample")
            && metadata.Labels.Count == header.Rows
            && metadata.Labels.Any(label => label.Name.Length > 0);

        Coordinate rows = metadata.RowTime is TimeAxis frames ? TimeCoordinate(frames, "time") : new Coordinate("row");
        int lastAxis = header.Shape.Length - 1;
        Coordinate GetCoordinate(int axis) => metadata.LeadingAxes.GetValueOrDefault(lastAxis - axis)
            ?? (axis == lastAxis - 1 ? rows : new Coordinate($"axis {axis}"));
        _rowCoordinates = [.. Enumerable.Range(0, lastAxis).Select(GetCoordinate)];
    }

    /// <summary>True for the wide form.</summary>
    public override bool AcceptsAllRows { get; }

    public override void Write(Tile tile, ReadOnlySpan<double> numbers)
    {
        if (tile is { FirstRow: 0, Start: 0 })
        {
            _text.Write($"{string.Join(',', GetColumnNames())}\n");
        }

        if (AcceptsAllRows)
        {
            WriteWide(tile, numbers);
        }
        else
        {
            WriteLong(tile, numbers);
        }
    }

    public override void Complete() => _text.Flush();

    private static Coordinate TimeCoordinate(TimeAxis time, string name) => time.Epoch is null
        ? Coordinate.ForTimes(name, time)
        : new Coordinate("time", TimestampFormat.For(time));

    private static string Format(Coordinate coordinate, long position) =>
        coordinate.Format?.Invoke(position) ?? position.ToString(CultureInfo.InvariantCulture);

    /// <summary>
    /// Quotes a user's name so that a spreadsheet takes it for text, at whichever separator it splits.
    /// </summary>
    private static string Escape(string name)
    {
        using var cell = new StringWriter();
        using var writer = CsvHelper.CsvWriter.Create(cell, new CsvWriterOptions { Injection = CsvInjection.Escape });
        writer.WriteField(UserText.Escape(name), name.Contains(';') ? CsvQuoting.Always : CsvQuoting.WhenNeeded);
        writer.Flush();
        return cell.ToString();
    }

    private IEnumerable<string> GetColumnNames()
    {
        ResultMetadata metadata = _header.Metadata;
        string NameOf(Label label) => Escape(label.Name.Length > 0 ? label.ToString() : metadata.ValueName);

        if (AcceptsAllRows)
        {
            return [_positions.Header, .. metadata.Labels.Select(NameOf)];
        }

        string values = _header.IsComplex
            ? "real,imaginary"
            : NameOf(metadata.Labels is [Label only] ? only : Label.None);
        return [.. _rowCoordinates.Select(coordinate => coordinate.Header), _positions.Header, values];
    }

    private void WriteWide(Tile tile, ReadOnlySpan<double> numbers)
    {
        for (int index = 0; index < tile.Length; index++)
        {
            _text.Write(Format(_positions, tile.Start + index));
            for (int row = 0; row < tile.Rows; row++)
            {
                WriteCell(numbers[(row * tile.Length) + index]);
            }

            _text.Write('\n');
        }
    }

    private void WriteLong(Tile tile, ReadOnlySpan<double> numbers)
    {
        int width = _header.NumbersPerValue;
        for (int row = 0; row < tile.Rows; row++)
        {
            string prefix = FormatRow(tile.FirstRow + row);
            for (int index = 0; index < tile.Length; index++)
            {
                _text.Write(prefix);
                _text.Write(Format(_positions, tile.Start + index));
                foreach (double number in numbers.Slice(((row * tile.Length) + index) * width, width))
                {
                    WriteCell(number);
                }

                _text.Write('\n');
            }
        }
    }

    /// <summary>The cells, each followed by a comma, that say which row of the array a line belongs to.</summary>
    private string FormatRow(long row)
    {
        string cells = "";
        for (int axis = _rowCoordinates.Length - 1; axis >= 0; axis--)
        {
            cells = $"{Format(_rowCoordinates[axis], row % _header.Shape[axis])},{cells}";
            row /= _header.Shape[axis];
        }

        return cells;
    }

    /// <summary>Writes a comma, and the fewest digits that read back as the same number.</summary>
    private void WriteCell(double number)
    {
        _text.Write(',');
        _text.Write(_header.IsSingle
            ? ((float)number).ToString(CultureInfo.InvariantCulture)
            : number.ToString(CultureInfo.InvariantCulture));
    }
}
