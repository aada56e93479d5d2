namespace WarpFft.Tests;

public class ComplexFTests
{
    [Fact]
    public void ArithmeticMatchesSystemNumericsComplex()
    {
        ComplexF a = new(3, -4);
        ComplexF b = new(0.5f, 2);
        Complex x = a;
        Complex y = b;
        Complex[] expected =
        [
            x + y, x - y, x * y, x / y, -x, Complex.Conjugate(x), x.Magnitude, x.Phase,
            Complex.FromPolarCoordinates(2, 1),
        ];
        ComplexF[] actual =
        [
            a + b, a - b, a * b, a / b, -a, ComplexF.Conjugate(a), a.Magnitude, a.Phase,
            ComplexF.FromPolarCoordinates(2, 1),
        ];
        Assert.Equal(expected.Select(z => (ComplexF)z), actual);
        Assert.True(ComplexF.ImaginaryOne * ComplexF.ImaginaryOne + ComplexF.One == ComplexF.Zero);
        Assert.True(a != b);
        Assert.Equal("<3; -4>", a.ToString());
    }
}
