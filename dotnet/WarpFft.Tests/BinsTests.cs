namespace WarpFft.Tests;

/// <summary>The frequency, shift and fast-length helpers of <see cref="Fft"/>, against SciPy's values.</summary>
public class BinsTests
{
    [Fact]
    public void FrequenciesMatchSciPy()
    {
        Assert.Equal([0, 1.25, 2.5, 3.75, -5, -3.75, -2.5, -1.25], Fft.FftFreq(8, 0.1));
        Assert.Equal([0, 0.2, 0.4, -0.4, -0.2], Fft.FftFreq(5));
        Assert.Equal([0, 1.25, 2.5, 3.75, 5], Fft.RealFftFreq(8, 0.1));
        Assert.Equal([0, 0.2, 0.4], Fft.RealFftFreq(5));
        Assert.Equal([0], Fft.FftFreq(1));
    }

    [Theory]
    [InlineData(new[] { 0, 1, 2, -2, -1 }, new[] { -2, -1, 0, 1, 2 })]
    [InlineData(new[] { 0, 1, -2, -1 }, new[] { -2, -1, 0, 1 })]
    [InlineData(new[] { 0 }, new[] { 0 })]
    public void ShiftCentresBinZeroAndInverseShiftUndoesIt(int[] natural, int[] centred)
    {
        Assert.Equal(centred, Fft.Shift(natural));
        Assert.Equal(natural, Fft.InverseShift(centred));
        int[] data = [.. natural];
        Fft.Shift<int>(data, data);
        Assert.Equal(centred, data);
    }

    [Fact]
    public void AnImageIsShiftedAlongBothAxesAndRowsAlongOne()
    {
        int[,] natural = { { 0, 1, 2 }, { 3, 4, 5 }, { 6, 7, 8 }, { 9, 10, 11 } };
        int[,] centred = { { 8, 6, 7 }, { 11, 9, 10 }, { 2, 0, 1 }, { 5, 3, 4 } };
        Assert.Equal(centred, Fft.Shift(natural));
        Assert.Equal(natural, Fft.InverseShift(centred));
        Assert.Equal(new int[,] { { 1 }, { 2 }, { 0 } }, Fft.InverseShift(new int[,] { { 0 }, { 1 }, { 2 } }));

        int[] rows = [0, 1, 2, 3, 4, 5];
        Fft.ShiftRows<int>(rows, 3, rows);
        Assert.Equal([2, 0, 1, 5, 3, 4], rows);
        Fft.InverseShiftRows<int>(rows, 3, rows);
        Assert.Equal([0, 1, 2, 3, 4, 5], rows);
        Assert.Contains(
            "whole rows of 4", Assert.Throws<ArgumentException>(() => Fft.ShiftRows<int>(rows, 4, rows)).Message);
    }

    [Theory]
    [InlineData(1, 1, 1)]
    [InlineData(13, 14, 15)]
    [InlineData(97, 98, 100)]
    [InlineData(1021, 1024, 1024)]
    [InlineData(67257, 67375, 67500)]
    [InlineData(93059, 93170, 93312)]
    [InlineData((1 << 29) - 1, 1 << 29, 1 << 29)]
    public void NextFastLengthMatchesSciPy(int length, int complex, int real) =>
        Assert.Equal((complex, real), (Fft.NextFastLength(length), Fft.NextFastLength(length, real: true)));
}
