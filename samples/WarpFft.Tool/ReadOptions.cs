namespace WarpFft.Tool;

/// <summary>What a command wants of a file.</summary>
internal enum Reading
{
    /// <summary>A whole array or recording, or one column of a table.</summary>
    Rows,

    /// <summary>One column or channel.</summary>
    Series,

    /// <summary>A whole table too.</summary>
    Matrix,

    /// <summary>A matrix that may have one column.</summary>
    Sides,

    /// <summary>Rows or, from a table of nothing but numbers, a matrix.</summary>
    Filter,
}

/// <summary>What the user has said about a file.</summary>
internal sealed record ReadOptions(Reading Reading = Reading.Rows)
{
    public string? Column { get; init; }

    public double? Rate { get; init; }

    public Files.RawType? Raw { get; init; }

    /// <summary>Those of a raw file.</summary>
    public int Channels { get; init; } = 1;

    /// <summary>The lines at the top of a table that are not looked at.</summary>
    public int Skip { get; init; }

    public char? DecimalMark { get; init; }
}
