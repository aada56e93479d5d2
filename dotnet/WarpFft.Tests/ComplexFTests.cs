namespace WarpFft.Tests;

public class ComplexFTests
{
    [Fact]
    public void ItsArithmeticIsThatOfComplex()
    {
        (ComplexF a, ComplexF b) = (new(3, -4), new(0.5f, 2));
        (Complex x, Complex y) = (a, b);
        Assert.Equal(
            new[] { x + y, x - y, x * y, x / y, -x, Complex.Conjugate(x), x.Magnitude, x.Phase, Complex.FromPolarCoordinates(2, 1) }.Select(z => (ComplexF)z),
            [a + b, a - b, a * b, a / b, -a, ComplexF.Conjugate(a), a.Magnitude, a.Phase, ComplexF.FromPolarCoordinates(2, 1)]);
        Assert.True(ComplexF.ImaginaryOne * ComplexF.ImaginaryOne + ComplexF.One == ComplexF.Zero);
        Assert.True(a != b);
        Assert.Equal("<3; -4>", a.ToString());
    }
}
