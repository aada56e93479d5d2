using WarpFft.Tool.Data;
using WarpFft.Tool.Formats.Raw;

namespace WarpFft.Tests.Tool.Formats;

/// <summary>Samples in a file with no header.</summary>
public class RawTests : FormatTest
{
    [Theory]
    [InlineData("u8", "00c0", false, -1, 0.5)]
    [InlineData("CU8", "00c0", true, -1, 0.5)]
    [InlineData("cs8", "8040", true, -1, 0.5)]
    [InlineData("int16", "00800040", false, -1, 0.5)]
    [InlineData("cs16be", "80004000", true, -1, 0.5)]
    [InlineData("s24le", "000080000040", false, -1, 0.5)]
    [InlineData("complex64", "000040400000003f", true, 3, 0.5)]
    [InlineData("f64be", "40080000000000003fe0000000000000", false, 3, 0.5)]
    public void RawSamplesHaveTheStatedType(string type, string hex, bool isComplex, double first, double second)
    {
        NumericArray samples =
            Open(Convert.FromHexString(hex), new() { Raw = RawType.Parse(type) }, Assert.Fail).ToArray();
        Assert.Equal(isComplex, samples.IsComplex);
        Assert.Equal([first, second], samples.Numbers);
    }

    [Fact]
    public void RawChannelsAreInterleavedAndATrailingByteGetsAWarning()
    {
        (_, string results, string messages) =
            Pipe([64, 32, 192, 32, 1], "fft", "-", "--raw", "s8", "--channels", "2", "--column", "1");
        Assert.Equal("bin,real,imaginary\n0,0,0\n1,1,0\n", results.Replace(",-0\n", ",0\n"));
        Assert.Contains("last 1 bytes", messages);
        Assert.Equal((2, 2), (Run("fft", "-", "--raw", "f8").Exit, Run("fft", "-", "--channels", "2").Exit));
    }

    [Fact]
    public void ARawFileTypedByItsExtensionMayHaveChannels()
    {
        File.WriteAllBytes(TempPath("pair.cu8"), new byte[32]);
        Assert.Equal([2, 8], Numbers(Json("fft", TempPath("pair.cu8"), "--channels", "2")["shape"]));
    }
}
