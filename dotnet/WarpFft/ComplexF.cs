using System.Globalization;
using System.Numerics;
using System.Runtime.InteropServices;

namespace WarpFft;

/// <summary>The single-precision twin of <see cref="Complex"/>: two floats, the real part first.</summary>
/// <param name="real">The real part.</param>
/// <param name="imaginary">The imaginary part.</param>
[StructLayout(LayoutKind.Sequential)]
public readonly struct ComplexF(float real, float imaginary) : IEquatable<ComplexF>, IFormattable
{
    /// <summary>0.</summary>
    public static ComplexF Zero => default;

    /// <summary>1.</summary>
    public static ComplexF One => new(1, 0);

    /// <summary>i.</summary>
    public static ComplexF ImaginaryOne => new(0, 1);

    /// <summary>The real part.</summary>
    public float Real { get; } = real;

    /// <summary>The imaginary part.</summary>
    public float Imaginary { get; } = imaginary;

    /// <summary>The distance from 0.</summary>
    public float Magnitude => (float)((Complex)this).Magnitude;

    /// <summary>The angle from the positive real axis, in radians from -pi to pi.</summary>
    public float Phase => (float)Math.Atan2(Imaginary, Real);

    /// <summary>A real number as a complex one.</summary>
    public static implicit operator ComplexF(float value) => new(value, 0);

    /// <summary>Widens exactly.</summary>
    public static implicit operator Complex(ComplexF value) => new(value.Real, value.Imaginary);

    /// <summary>Rounds both parts to the nearest float.</summary>
    public static explicit operator ComplexF(Complex value) => new((float)value.Real, (float)value.Imaginary);

    /// <summary>The negation.</summary>
    public static ComplexF operator -(ComplexF value) => new(-value.Real, -value.Imaginary);

    /// <summary>The sum.</summary>
    public static ComplexF operator +(ComplexF left, ComplexF right) =>
        new(left.Real + right.Real, left.Imaginary + right.Imaginary);

    /// <summary>The difference.</summary>
    public static ComplexF operator -(ComplexF left, ComplexF right) =>
        new(left.Real - right.Real, left.Imaginary - right.Imaginary);

    /// <summary>The product.</summary>
    public static ComplexF operator *(ComplexF left, ComplexF right) => new(
        (left.Real * right.Real) - (left.Imaginary * right.Imaginary),
        (left.Real * right.Imaginary) + (left.Imaginary * right.Real));

    /// <summary>The quotient.</summary>
    public static ComplexF operator /(ComplexF left, ComplexF right) => (ComplexF)((Complex)left / (Complex)right);

    /// <summary>Whether both parts are equal. A NaN equals nothing.</summary>
    public static bool operator ==(ComplexF left, ComplexF right) =>
        left.Real == right.Real && left.Imaginary == right.Imaginary;

    /// <summary>Whether either part differs.</summary>
    public static bool operator !=(ComplexF left, ComplexF right) => !(left == right);

    /// <summary>The number with the sign of its imaginary part changed.</summary>
    public static ComplexF Conjugate(ComplexF value) => new(value.Real, -value.Imaginary);

    /// <summary>The number with this magnitude and this phase, in radians.</summary>
    public static ComplexF FromPolarCoordinates(float magnitude, float phase) =>
        (ComplexF)Complex.FromPolarCoordinates(magnitude, phase);

    /// <inheritdoc/>
    public bool Equals(ComplexF other) => Real.Equals(other.Real) && Imaginary.Equals(other.Imaginary);

    /// <inheritdoc/>
    public override bool Equals(object? obj) => obj is ComplexF other && Equals(other);

    /// <inheritdoc/>
    public override int GetHashCode() => (Real, Imaginary).GetHashCode();

    /// <summary>The parts as <c>&lt;real; imaginary&gt;</c>, in the current culture.</summary>
    public override string ToString() => ToString(null, CultureInfo.CurrentCulture);

    /// <inheritdoc/>
    public string ToString(string? format, IFormatProvider? formatProvider) =>
        $"<{Real.ToString(format, formatProvider)}; {Imaginary.ToString(format, formatProvider)}>";
}
