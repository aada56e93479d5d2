using System.Numerics;
using System.Runtime.InteropServices;
using WarpFft.Tool.Data;

namespace WarpFft.Tool.Commands;

/// <summary>Tells the half spectrum of a real signal from a full spectrum, by its symmetry.</summary>
internal static class SpectrumSymmetry
{
    /// <summary>Differences below this fraction of the RMS bin may be rounding errors of single precision.</summary>
    private const double Tolerance = 1e-5;

    /// <summary>
    /// In a half spectrum, the bins at frequency 0 of the last axis are Hermitian: for one axis, bin 0 is real. That
    /// also holds for the full spectrum of a real signal, which is recognised by being Hermitian throughout.
    /// </summary>
    public static bool LooksLikeHalfSpectrum(NumericArray spectrum, int dimensions)
    {
        ReadOnlySpan<Complex> bins = MemoryMarshal.Cast<double, Complex>(spectrum.Numbers);
        int length = spectrum.RowLength;
        int[] otherAxes = spectrum.Shape[^dimensions..^1];
        double tolerance = Tolerance * GetRootMeanSquare(bins);
        bool isHermitian = true;
        bool isEven = true;
        for (int row = 0; row < bins.Length / length; row++)
        {
            ReadOnlySpan<Complex> own = bins.Slice(row * length, length);
            ReadOnlySpan<Complex> mirror = bins.Slice(GetMirrorRow(row, otherAxes) * length, length);
            if ((own[0] - Complex.Conjugate(mirror[0])).Magnitude > tolerance)
            {
                return false;
            }

            for (int bin = 1; bin < length && isHermitian; bin++)
            {
                isHermitian = !((own[bin] - Complex.Conjugate(mirror[length - bin])).Magnitude > tolerance);
                isEven &= !((own[bin] - own[length - bin]).Magnitude > tolerance);
            }
        }

        // A spectrum that is even along the last axis, such as that of an impulse, is Hermitian whether full or half.
        return length > 1 && (!isHermitian || isEven);
    }

    /// <summary>
    /// The row at the negated frequencies of the other transformed axes, in the same item of the batch.
    /// </summary>
    private static int GetMirrorRow(int row, int[] axes)
    {
        int mirror = 0;
        int stride = 1;
        for (int axis = axes.Length - 1; axis >= 0; axis--)
        {
            (row, int index) = Math.DivRem(row, axes[axis]);
            mirror += (axes[axis] - index) % axes[axis] * stride;
            stride *= axes[axis];
        }

        return mirror + (row * stride);
    }

    /// <summary>The RMS magnitude of the finite bins, scaled so that their squares cannot overflow.</summary>
    private static double GetRootMeanSquare(ReadOnlySpan<Complex> bins)
    {
        ReadOnlySpan<double> numbers = MemoryMarshal.Cast<Complex, double>(bins);
        double largest = double.Epsilon;
        foreach (double number in numbers)
        {
            largest = double.IsFinite(number) ? Math.Max(largest, Math.Abs(number)) : largest;
        }

        double sum = 0;
        foreach (double number in numbers)
        {
            double scaled = double.IsFinite(number) ? number / largest : 0;
            sum += scaled * scaled;
        }

        return largest * Math.Sqrt(sum / bins.Length);
    }
}
