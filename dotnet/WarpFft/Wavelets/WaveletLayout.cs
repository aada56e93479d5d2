using WarpFft.Interop;

namespace WarpFft;

/// <summary>The three details at each level of an image, in PyWavelets' order.</summary>
public enum WaveletOrientation
{
    /// <summary><c>cH</c>: changes from row to row.</summary>
    Horizontal = 0,

    /// <summary><c>cV</c>: changes from column to column.</summary>
    Vertical = 1,

    /// <summary><c>cD</c>: both.</summary>
    Diagonal = 2,
}

/// <summary>The place of one band among a channel's coefficients.</summary>
public sealed class WaveletBand
{
    internal WaveletBand(long start, int rows, int columns) => (Start, Rows, Columns) = (start, rows, columns);

    /// <summary>The position of its first value.</summary>
    public long Start { get; }

    /// <summary>Its rows: 1 for a signal.</summary>
    public int Rows { get; }

    /// <summary>The values in each.</summary>
    public int Columns { get; }

    /// <summary>All its values.</summary>
    public long Length => (long)Rows * Columns;
}

/// <summary>
/// Where a channel's coefficients lie: end to end in <c>wavedec</c>'s order, the approximation first and then the details
/// from the coarsest level to the finest, which is level 1.
/// </summary>
public sealed class WaveletLayout
{
    private readonly List<WaveletBand> _bands = [];

    internal WaveletLayout(IntPtr plan, bool isImage)
    {
        List<(int Rows, int Columns)> shapes = [];
        do
        {
            NativeMethods.warpfft_wavelet_shape(plan, (uint)shapes.Count, out ulong rows, out ulong columns).Check();
            shapes.Add(((int)rows, (int)columns));
        }
        while (shapes[shapes.Count - 1].Columns > 0);

        (IsImage, Levels, (Rows, Columns)) = (isImage, shapes.Count - 2, shapes[0]);
        for (int band = 0; band <= Levels * Details; band++)
        {
            (int rows, int columns) = shapes[Levels - (Math.Max(0, band - 1) / Details)];
            _bands.Add(new WaveletBand(CoefficientCount, rows, columns));
            CoefficientCount += _bands[band].Length;
        }
    }

    /// <summary>Whether the transform has two dimensions.</summary>
    public bool IsImage { get; }

    /// <summary>The rows of a channel's samples: 1 for a signal.</summary>
    public int Rows { get; }

    /// <summary>The samples in each.</summary>
    public int Columns { get; }

    /// <summary>The count of levels.</summary>
    public int Levels { get; }

    /// <summary>The values in all of a channel's bands.</summary>
    public long CoefficientCount { get; }

    /// <summary>What is left after the last level.</summary>
    public WaveletBand Approximation => _bands[0];

    private int Details => IsImage ? 3 : 1;

    /// <summary>A detail at a level from 1. A signal has only the first orientation.</summary>
    /// <exception cref="ArgumentOutOfRangeException">There is no such level or orientation.</exception>
    public WaveletBand GetDetail(int level, WaveletOrientation orientation = WaveletOrientation.Horizontal)
    {
        Require.InRange(level, 1, Levels, nameof(level));
        Require.InRange((int)orientation, 0, Details - 1, nameof(orientation));
        return _bands[1 + ((Levels - level) * Details) + (int)orientation];
    }
}
