using System.Text.Json;
using WarpFft.Tool.Data;

namespace WarpFft.Tool.Formats.Json;

/// <summary>
/// Writes a result as nested arrays in the property "values" of an open JSON object. A complex value is a pair, and a
/// number that is not finite is null.
/// </summary>
internal sealed class JsonArrayWriter(Utf8JsonWriter json, ArrayHeader header) : ArrayWriter
{
    private const int FlushBytes = 1 << 16;

    private readonly long[] _shape = header.IsComplex ? [.. header.Shape, 2] : header.Shape;
    private long _written;

    public override void Write(Tile tile, ReadOnlySpan<double> numbers)
    {
        if (_written == 0)
        {
            json.WritePropertyName("values");
        }

        foreach (double number in numbers)
        {
            for (int axes = CountAxesAtBoundary(); axes > 0; axes--)
            {
                json.WriteStartArray();
            }

            WriteNumber(number);
            _written++;
            for (int axes = CountAxesAtBoundary(); axes > 0; axes--)
            {
                json.WriteEndArray();
            }

            if (json.BytesPending >= FlushBytes)
            {
                json.Flush();
            }
        }
    }

    private void WriteNumber(double number)
    {
        if (!double.IsFinite(number))
        {
            json.WriteNullValue();
        }
        else if (header.IsSingle)
        {
            json.WriteNumberValue((float)number);
        }
        else
        {
            json.WriteNumberValue(number);
        }
    }

    /// <summary>The number of axes, from the last, whose index is 0 at the current position.</summary>
    private int CountAxesAtBoundary()
    {
        int count = 0;
        long position = _written;
        while (count < _shape.Length && position % _shape[^(count + 1)] == 0)
        {
            count++;
            position /= _shape[^count];
        }

        return count;
    }
}
