using WarpFft.Tool.Data;

namespace WarpFft.Tool.Formats;

/// <summary>Writes a result one tile at a time. A constructor refuses a result that its format cannot hold.</summary>
internal abstract class ArrayWriter
{
    /// <summary>
    /// True if each tile must span all rows, with the tiles in order along the last axis. False if the values must
    /// arrive in row-major order. One tile with the whole array satisfies both.
    /// </summary>
    public virtual bool AcceptsAllRows => false;

    /// <summary>True if tiles of any shape may arrive in any order, because the writer seeks to each.</summary>
    public virtual bool AcceptsAnyOrder => false;

    public abstract void Write(Tile tile, ReadOnlySpan<double> numbers);

    /// <summary>Writes whatever is still buffered. Called once, after the last tile.</summary>
    public virtual void Complete()
    {
    }
}
