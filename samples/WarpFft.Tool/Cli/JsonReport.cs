using WarpFft.Tool.Data;
using WarpFft.Tool.Formats;

namespace WarpFft.Tool.Cli;

/// <summary>Starts an object with its "values" as nested arrays. A complex value is a pair, and one that is not finite is null.</summary>
internal sealed class JsonWriter(TextWriter text, ArrayHeader form) : ArrayWriter
{
    private readonly long[] _shape = form.IsComplex ? [.. form.Shape, 2] : form.Shape;
    private long _count;

    public override void Write(Tile tile, ReadOnlySpan<double> numbers)
    {
        foreach (double number in numbers)
        {
            text.Write(_count == 0 ? "{\"values\":" : ",");
            WriteBrackets('[');
            text.Write(double.IsFinite(number) ? form.IsSingle ? $"{(float)number}" : $"{number}" : "null");
            _count++;
            WriteBrackets(']');
        }
    }

    /// <summary>One for each axis that starts or ends here.</summary>
    private void WriteBrackets(char bracket)
    {
        for (long axis = _shape.Length - 1, rest = _count; axis >= 0 && rest % _shape[axis] == 0; rest /= _shape[axis--])
        {
            text.Write(bracket);
        }
    }
}
