namespace WarpFft.Tool.Output;

/// <summary>Writes a result a tile at a time.</summary>
internal abstract class ArrayWriter
{
    /// <summary>Whether a tile should hold part of every row. If not, the values must come in order.</summary>
    public virtual bool TakesRowsTogether => false;

    public abstract void Write(Tile tile, ReadOnlySpan<double> numbers);
}

/// <summary>All that a writer must know before the values come.</summary>
internal sealed record ArrayForm(long[] Shape, bool IsComplex, bool IsSingle, Columns Columns)
{
    public int Parts => IsComplex ? 2 : 1;

    public long Rows => Shape[..^1].Aggregate(1L, (product, size) => product * size);

    /// <summary>With the fewest digits that read back exactly.</summary>
    public string Spell(double number) => IsSingle ? $"{(float)number}" : $"{number}";
}

/// <summary>The names of a table's columns. Positions count from 0 unless an axis gives them values.</summary>
internal sealed record Columns(string Position, string Value = "value", Func<long, string>? Axis = null)
{
    /// <summary>What the rows stand for, if not their numbers.</summary>
    public (string Name, Func<long, string> Axis)? Rows { get; init; }

    /// <summary>That of a result that is a signal.</summary>
    public Rate? Rate { get; init; }

    /// <summary>For a signal made from another. A table's keeps its name and its times, from that sample on.</summary>
    public static Columns Of(Signals input, long first = 0)
    {
        var plain = new Columns("sample", input.Label.Name.Length > 0 ? input.Label.ToString() : "value") { Rate = input.Rate };
        return input is { IsTable: true, Rate: Rate rate } ? plain with { Position = $"time ({rate.TimeUnit})", Axis = sample => $"{rate.TimeOf(first + sample)}" } : plain;
    }
}
