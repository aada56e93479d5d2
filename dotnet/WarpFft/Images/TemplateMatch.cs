using System.Runtime.InteropServices;

namespace WarpFft;

/// <summary>
/// The first place of a template's highest score, as the position of its first pixel in the image. For an image with a
/// pixel that is NaN or infinite, the score is NaN and each coordinate is -1.
/// </summary>
[StructLayout(LayoutKind.Sequential)]
public readonly record struct TemplateMatch
{
#pragma warning disable CS0649 // A pipeline writes the fields.
    private readonly double _plane;
    private readonly double _row;
    private readonly double _column;
    private readonly double _score;
#pragma warning restore CS0649

    /// <summary>The plane in a volume. It is 0 for an image.</summary>
    public int Plane => ToIndex(_plane);

    /// <summary>The row.</summary>
    public int Row => ToIndex(_row);

    /// <summary>The column.</summary>
    public int Column => ToIndex(_column);

    /// <summary>The correlation coefficient of the template and the pixels under it, from -1 to 1.</summary>
    public double Score => _score;

    private static int ToIndex(double coordinate) => double.IsNaN(coordinate) ? -1 : (int)coordinate;
}
