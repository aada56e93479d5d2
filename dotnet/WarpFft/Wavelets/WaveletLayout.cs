namespace WarpFft;

/// <summary>The three details at each level of an image, in PyWavelets' order.</summary>
public enum WaveletOrientation
{
    /// <summary>PyWavelets' <c>cH</c>, which holds the changes from row to row.</summary>
    Horizontal = 0,

    /// <summary>PyWavelets' <c>cV</c>, which holds the changes from column to column.</summary>
    Vertical = 1,

    /// <summary>PyWavelets' <c>cD</c>, which holds the changes along both axes.</summary>
    Diagonal = 2,
}

/// <summary>The position and size of one band among a channel's coefficients.</summary>
public sealed class WaveletBand
{
    internal WaveletBand(long start, int rows, int columns)
    {
        Start = start;
        Rows = rows;
        Columns = columns;
    }

    /// <summary>The position of the band's first coefficient.</summary>
    public long Start { get; }

    /// <summary>The number of rows in the band, which is 1 for a signal.</summary>
    public int Rows { get; }

    /// <summary>The number of coefficients in each row.</summary>
    public int Columns { get; }

    /// <summary>The number of coefficients in the band.</summary>
    public long Length => (long)Rows * Columns;
}

/// <summary>
/// The positions of a channel's coefficients. The bands are contiguous and in <c>wavedec</c>'s order: the
/// approximation, and then the details from the coarsest level to the finest, which is level 1.
/// </summary>
public sealed class WaveletLayout
{
    private readonly List<WaveletBand> _bands = [];

    /// <summary>
    /// Reads a native plan's dimensions: the rows and columns of the signal, and then of a band at each level.
    /// </summary>
    internal WaveletLayout(long[] dimensions, bool isImage)
    {
        (int Rows, int Columns) ShapeAt(int level) => ((int)dimensions[2 * level], (int)dimensions[(2 * level) + 1]);
        IsImage = isImage;
        Levels = (dimensions.Length / 2) - 1;
        (Rows, Columns) = ShapeAt(0);
        for (int band = 0; band <= Levels * DetailsPerLevel; band++)
        {
            (int rows, int columns) = ShapeAt(Levels - (Math.Max(0, band - 1) / DetailsPerLevel));
            _bands.Add(new WaveletBand(CoefficientCount, rows, columns));
            CoefficientCount += _bands[band].Length;
        }
    }

    /// <summary>Whether the transform has two dimensions.</summary>
    public bool IsImage { get; }

    /// <summary>The number of rows in a channel's samples, which is 1 for a signal.</summary>
    public int Rows { get; }

    /// <summary>The number of samples in each row.</summary>
    public int Columns { get; }

    /// <summary>The number of levels.</summary>
    public int Levels { get; }

    /// <summary>The number of coefficients in all of a channel's bands.</summary>
    public long CoefficientCount { get; }

    /// <summary>The band of the approximation at the coarsest level.</summary>
    public WaveletBand Approximation => _bands[0];

    private int DetailsPerLevel => IsImage ? 3 : 1;

    /// <summary>Gets the band of one detail.</summary>
    /// <param name="level">The level, from 1 for the finest.</param>
    /// <param name="orientation">Which of an image's three details to get. A signal has only the first.</param>
    /// <returns>The band's position and size.</returns>
    /// <exception cref="ArgumentOutOfRangeException">There is no such level or orientation.</exception>
    public WaveletBand GetDetail(int level, WaveletOrientation orientation = WaveletOrientation.Horizontal)
    {
        Require.InRange(level, 1, Levels, nameof(level));
        Require.InRange((int)orientation, 0, DetailsPerLevel - 1, nameof(orientation));
        return _bands[1 + ((Levels - level) * DetailsPerLevel) + (int)orientation];
    }
}
