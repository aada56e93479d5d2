using System.Runtime.InteropServices;

namespace WarpFft;

/// <summary>
/// A displacement in pixels. A registration gives the one that moves a frame onto the reference, as scikit-image does.
/// For a frame with a pixel that is NaN or infinite, every value is NaN.
/// </summary>
[StructLayout(LayoutKind.Sequential)]
public readonly record struct ImageShift
{
    /// <summary>Creates the shift of an image.</summary>
    /// <param name="rows">The distance downwards.</param>
    /// <param name="columns">The distance to the right.</param>
    public ImageShift(double rows, double columns)
        : this(0, rows, columns)
    {
    }

    /// <summary>Creates the shift of a volume.</summary>
    /// <param name="planes">The distance towards later planes.</param>
    /// <param name="rows">The distance downwards.</param>
    /// <param name="columns">The distance to the right.</param>
    public ImageShift(double planes, double rows, double columns) => (Planes, Rows, Columns) = (planes, rows, columns);

    /// <summary>The distance towards later planes. It is 0 for an image.</summary>
    public double Planes { get; }

    /// <summary>The distance downwards.</summary>
    public double Rows { get; }

    /// <summary>The distance to the right.</summary>
    public double Columns { get; }

    /// <summary>
    /// The height of a registration's peak, from about 0 for unrelated images to 1 for an exact circular shift. Without
    /// whitening, it is the magnitude of the images' correlation coefficient.
    /// </summary>
    public double Confidence { get; }
}
