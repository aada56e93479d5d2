using System.Globalization;
using System.Numerics;
using System.Runtime.InteropServices;

namespace WarpFft;

/// <summary>
/// A single-precision complex number, like <see cref="Complex"/>. It is two floats, with the real part first.
/// </summary>
/// <param name="real">The real part.</param>
/// <param name="imaginary">The imaginary part.</param>
[StructLayout(LayoutKind.Sequential)]
public readonly struct ComplexF(float real, float imaginary) : IEquatable<ComplexF>, IFormattable
{
    /// <summary>The number 0.</summary>
    public static ComplexF Zero => default;

    /// <summary>The number 1.</summary>
    public static ComplexF One => new(1, 0);

    /// <summary>The imaginary unit, i.</summary>
    public static ComplexF ImaginaryOne => new(0, 1);

    /// <summary>The real part.</summary>
    public float Real { get; } = real;

    /// <summary>The imaginary part.</summary>
    public float Imaginary { get; } = imaginary;

    /// <summary>The absolute value.</summary>
    public float Magnitude => (float)((Complex)this).Magnitude;

    /// <summary>The angle from the positive real axis, in radians from -pi to pi.</summary>
    public float Phase => (float)Math.Atan2(Imaginary, Real);

    /// <summary>Converts a real number.</summary>
    /// <param name="value">The real part.</param>
    /// <returns>The number with an imaginary part of 0.</returns>
    public static implicit operator ComplexF(float value) => new(value, 0);

    /// <summary>Converts to double precision.</summary>
    /// <param name="value">The number to convert.</param>
    /// <returns>Exactly the same number.</returns>
    public static implicit operator Complex(ComplexF value) => new(value.Real, value.Imaginary);

    /// <summary>Converts from double precision.</summary>
    /// <param name="value">The number to convert.</param>
    /// <returns>The number with each part rounded to the nearest float.</returns>
    public static explicit operator ComplexF(Complex value) => new((float)value.Real, (float)value.Imaginary);

    /// <summary>Negates a number.</summary>
    /// <param name="value">The operand.</param>
    /// <returns>The negation.</returns>
    public static ComplexF operator -(ComplexF value) => new(-value.Real, -value.Imaginary);

    /// <summary>Adds two numbers.</summary>
    /// <param name="left">The first operand.</param>
    /// <param name="right">The second operand.</param>
    /// <returns>The sum.</returns>
    public static ComplexF operator +(ComplexF left, ComplexF right) =>
        new(left.Real + right.Real, left.Imaginary + right.Imaginary);

    /// <summary>Subtracts one number from another.</summary>
    /// <param name="left">The first operand.</param>
    /// <param name="right">The second operand.</param>
    /// <returns>The difference.</returns>
    public static ComplexF operator -(ComplexF left, ComplexF right) =>
        new(left.Real - right.Real, left.Imaginary - right.Imaginary);

    /// <summary>Multiplies two numbers.</summary>
    /// <param name="left">The first operand.</param>
    /// <param name="right">The second operand.</param>
    /// <returns>The product.</returns>
    public static ComplexF operator *(ComplexF left, ComplexF right) => new(
        (left.Real * right.Real) - (left.Imaginary * right.Imaginary),
        (left.Real * right.Imaginary) + (left.Imaginary * right.Real));

    /// <summary>Divides one number by another.</summary>
    /// <param name="left">The first operand.</param>
    /// <param name="right">The second operand.</param>
    /// <returns>The quotient.</returns>
    public static ComplexF operator /(ComplexF left, ComplexF right) => (ComplexF)((Complex)left / (Complex)right);

    /// <summary>Tests two numbers for equality. A NaN equals nothing.</summary>
    /// <param name="left">The first operand.</param>
    /// <param name="right">The second operand.</param>
    /// <returns>Whether both parts are equal.</returns>
    public static bool operator ==(ComplexF left, ComplexF right) =>
        left.Real == right.Real && left.Imaginary == right.Imaginary;

    /// <summary>Tests two numbers for inequality.</summary>
    /// <param name="left">The first operand.</param>
    /// <param name="right">The second operand.</param>
    /// <returns>Whether either part differs.</returns>
    public static bool operator !=(ComplexF left, ComplexF right) => !(left == right);

    /// <summary>Computes the complex conjugate.</summary>
    /// <param name="value">The operand.</param>
    /// <returns>The number with its imaginary part negated.</returns>
    public static ComplexF Conjugate(ComplexF value) => new(value.Real, -value.Imaginary);

    /// <summary>Creates a number from its polar form.</summary>
    /// <param name="magnitude">The absolute value.</param>
    /// <param name="phase">The angle from the positive real axis, in radians.</param>
    /// <returns>The number.</returns>
    public static ComplexF FromPolarCoordinates(float magnitude, float phase) =>
        (ComplexF)Complex.FromPolarCoordinates(magnitude, phase);

    /// <inheritdoc/>
    public bool Equals(ComplexF other) => Real.Equals(other.Real) && Imaginary.Equals(other.Imaginary);

    /// <inheritdoc/>
    public override bool Equals(object? obj) => obj is ComplexF other && Equals(other);

    /// <inheritdoc/>
    public override int GetHashCode() => (Real, Imaginary).GetHashCode();

    /// <summary>Formats the number in the current culture.</summary>
    /// <returns>The parts as <c>&lt;real; imaginary&gt;</c>.</returns>
    public override string ToString() => ToString(null, CultureInfo.CurrentCulture);

    /// <inheritdoc/>
    public string ToString(string? format, IFormatProvider? formatProvider) =>
        $"<{Real.ToString(format, formatProvider)}; {Imaginary.ToString(format, formatProvider)}>";
}
