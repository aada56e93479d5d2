using System.Text;
using WarpFft.Tool.Formats.Raw;

namespace WarpFft.Tool.Formats;

/// <summary>What a command needs from a table. Other kinds of file are always read whole.</summary>
internal enum ReadMode
{
    /// <summary>One column, or with <c>--column all</c> every signal column. A stored array is read whole.</summary>
    Signals,

    /// <summary>The same, for a command that analyses the frequencies of one signal.</summary>
    OneSignal,

    /// <summary>The whole table, as a matrix.</summary>
    Matrix,

    /// <summary>The right-hand sides of a linear system: a matrix that may have only one column.</summary>
    RightHandSides,

    /// <summary>A matrix if the table has nothing but numbers, and otherwise as <see cref="Signals"/>.</summary>
    SignalsOrMatrix,
}

/// <summary>What the user's flags say about an input file.</summary>
internal sealed record ReadOptions(ReadMode Mode = ReadMode.Signals)
{
    /// <summary>The value of <c>--column</c>, or null if it is absent or is <c>all</c>.</summary>
    public string? Column { get; init; }

    /// <summary>Whether <c>--column all</c> was given.</summary>
    public bool AllColumns { get; init; }

    /// <summary>The sample rate in Hz. It replaces the file's own, and a table's times are then ignored.</summary>
    public double? Rate { get; init; }

    /// <summary>Whether the file's two channels are the I and Q of one complex signal.</summary>
    public bool IsIq { get; init; }

    /// <summary>The sample type of a file with no header.</summary>
    public RawType? Raw { get; init; }

    /// <summary>The number of interleaved channels in a raw file.</summary>
    public int Channels { get; init; } = 1;

    /// <summary>The name of the array to read from an .npz archive.</summary>
    public string? ArrayName { get; init; }

    /// <summary>The number of lines to skip at the top of a table.</summary>
    public int Skip { get; init; }

    /// <summary>A table's decimal mark, or null to detect it.</summary>
    public char? DecimalMark { get; init; }

    /// <summary>The character between a table's cells, or null to detect it. A space means any white space.</summary>
    public char? Separator { get; init; }

    /// <summary>The encoding of a table that has no byte order mark, or null for UTF-8.</summary>
    public Encoding? Encoding { get; init; }

    /// <summary>
    /// Whether the command has another input that is, or may be, a table. The decimal mark, separator and encoding
    /// describe every table of a command, so they are then no error for a file of another format.
    /// </summary>
    public bool OtherFileMayBeTable { get; init; }
}
