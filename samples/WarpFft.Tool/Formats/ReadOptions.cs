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

    public double? Rate { get; init; }

    public RawType? Raw { get; init; }

    /// <summary>Those of a raw file.</summary>
    public int Channels { get; init; } = 1;

    /// <summary>The lines at the top of a table that are not looked at.</summary>
    public int Skip { get; init; }

    public char? DecimalMark { get; init; }
}
