using System.Buffers.Binary;
using WarpFft.Tool.Data;

namespace WarpFft.Tests.Tool.Formats;

/// <summary>Compressed audio and images, which other libraries wrote from the formulas in make_files.py.</summary>
public class CodecTests : FormatTest
{
    private const int Rows = 20;
    private const int Columns = 35;

    /// <summary>The weights of red, green and blue in scikit-image's rgb2gray.</summary>
    private static readonly double[] s_weights = [0.2125, 0.7154, 0.0721];

    /// <summary>For a lossless format, the limit on the RMS error is one quantisation step.</summary>
    [Theory]
    [InlineData("tone.flac", 1, 9000, 1.0 / (1 << 15))]
    [InlineData("stereo-24.flac", 2, 500, 1.0 / (1 << 23))]
    [InlineData("six-channels.flac", 6, 100, 1.0 / (1 << 15))]
    [InlineData("stereo-32.aiff", 2, 100, 1.0 / (1L << 31))]
    [InlineData("float.aiff", 1, 100, 1e-14)]
    [InlineData("stereo.ogg", 2, 40000, 0.02)]
    [InlineData("stereo.mp3", 2, 9000, 0.02)]
    public void AudioHasItsRateLengthAndFullDepth(string name, int channels, int frames, double limit)
    {
        SignalArray audio = Open(Bytes(name), warn: Assert.Fail);
        Assert.Equal((channels, frames, 8000), (audio.Rows, audio.Length, audio.Time!.Rate));
        double Expected(int index) => 0.5 * double.SinPi(2 * 440.0 * (index % frames) * ((index / frames) + 1) / 8000);
        double meanSquare = Values(audio).Select((sample, index) => Math.Pow(sample - Expected(index), 2)).Average();
        Assert.InRange(Math.Sqrt(meanSquare), 0, limit);
    }

    [Theory]
    [InlineData("grey-16.png", 1, 65536, 1, 0)]
    [InlineData("grey-2.png", 1, 4, 1, 0)]
    [InlineData("palette.png", 1, 16, 1, 0)]
    [InlineData("stack.tif", 5, 65536, 1, 0)]
    [InlineData("tiled-signed.tif", 1, 65536, 1, -32768)]
    [InlineData("float-big.tif", 1, 65536, 0.125, 0)]
    [InlineData("bands.tif", 2, 256, 1, 0)]
    [InlineData("min-is-white.tif", 1, 256, 1, 0)]
    [InlineData("imagej.tif", 3, 65536, 1, 0)]
    [InlineData("one-directory.tif", 6, 256, 1, 0)]
    [InlineData("palette.tif", 1, 256, 1, 0)]
    [InlineData("imagej-palette.tif", 1, 256, 1, 0)]
    [InlineData("thumbnail.tif", 1, 256, 1, 0)]
    public void GreyPixelsKeepTheirStoredValuesOnEveryPage(
        string name, int pages, int modulus, double scale, int offset)
    {
        NumericArray image = Load(DataFile(name));
        Assert.Equal(pages == 1 ? [Rows, Columns] : [pages, Rows, Columns], image.Shape);
        Assert.Equal(image.Numbers.Select((_, index) => (Pixel(index, modulus) * scale) + offset), image.Numbers);
    }

    [Theory]
    [InlineData("rgba-16.png", 65536)]
    [InlineData("planar.tif", 256)]
    public void ColourIsReadAsLuminance(string name, int modulus)
    {
        NumericArray image = Load(DataFile(name));
        Assert.Equal([Rows, Columns], image.Shape);
        double Expected(int index) =>
            s_weights.Select((weight, band) => weight * Pixel(index + (band * Rows * Columns), modulus)).Sum();
        Assert.All(image.Numbers, (grey, index) => Assert.Equal(Expected(index), grey, 1e-9));
    }

    [Fact]
    public void AJpegIsWithinTwoLevelsOfItsOriginal()
    {
        static int Ramp(int index) => (3 * (index / Columns)) + (4 * (index % Columns));
        static double Luminance(int ramp) => s_weights.Zip([ramp, 255 - ramp, ramp / 2], (a, b) => a * b).Sum();

        Assert.Equal([Rows, Columns], Load(DataFile("grey.jpg")).Shape);
        Assert.All(Load(DataFile("grey.jpg")).Numbers, (grey, index) => Assert.Equal(Ramp(index), grey, 2.0));
        Assert.All(
            Load(DataFile("progressive.jpg")).Numbers,
            (grey, index) => Assert.Equal(Luminance(Ramp(index)), grey, 2.0));
    }

    [Fact]
    public void AnImageCanBeTransformedFromAPipe()
    {
        (int exit, string results, _) = Pipe(Bytes("grey-2.png"), "fft", "-", "--dims", "2");
        int sum = Enumerable.Range(0, Rows * Columns).Sum(index => Pixel(index, 4));
        Assert.Equal(0, exit);
        Assert.StartsWith($"row,bin,real,imaginary\n0,0,{sum},", results);
    }

    [Fact]
    public void PagesOfUnequalSizeAreRejected() =>
        Assert.Contains("page 2 is 5 x 5", ReadError(Bytes("unequal-pages.tif")));

    [Theory]
    [InlineData("tone.flac")]
    [InlineData("stereo-32.aiff")]
    [InlineData("stereo.ogg")]
    [InlineData("stereo.mp3")]
    [InlineData("grey-16.png")]
    [InlineData("grey.jpg")]
    [InlineData("progressive.jpg")]
    [InlineData("stack.tif")]
    [InlineData("imagej.tif")]
    public void ATruncatedFileIsRejected(string name)
    {
        byte[] file = Bytes(name);
        Assert.All([0.5, 0.7, 0.8], fraction => Assert.Contains(
            "cannot be decoded", ReadError(file[..(int)(fraction * file.Length)])));
    }

    /// <summary>Decoders made for playback skip damaged frames, which shifts every later sample.</summary>
    [Theory]
    [InlineData("tone.flac")]
    [InlineData("stereo.ogg")]
    [InlineData("stereo.mp3")]
    [InlineData("grey-16.png")]
    public void AFileWithAZeroedRangeIsRejected(string name)
    {
        byte[] file = Bytes(name);
        file.AsSpan(file.Length / 2, file.Length / 8).Clear();
        Assert.Contains("cannot be decoded", ReadError(file));
    }

    [Fact]
    public void AFlacWithNoLengthOrChecksumIsStillCheckedForMissingFrames()
    {
        byte[] file = Bytes("tone.flac");
        file.AsSpan(22..42).Clear();
        Assert.Equal(9000, Open(file).Length);
        file.AsSpan(file.Length / 2, 100).Clear();
        Assert.Contains("damaged after sample 4096", ReadError(file));
    }

    [Fact]
    public void TagsAroundAnMp3AreSkipped()
    {
        byte[] front = [.. "ID3"u8, 3, 0, 0, 0, 0, 1, 0, .. new byte[128]];
        byte[] back = [.. "TAG"u8, .. new byte[125]];
        Assert.Equal(Load(DataFile("stereo.mp3")).Numbers, Values(Open([.. front, .. Bytes("stereo.mp3"), .. back])));
    }

    [Theory]
    [InlineData(60_000, "the limit is 536870912")]
    [InlineData(20_000, "cannot hold")]
    public void AWrongSizeInAJpegHeaderIsRejected(ushort side, string cause)
    {
        byte[] file = Bytes("grey.jpg");
        Span<byte> size = file.AsSpan(file.AsSpan().IndexOf((byte[])[0xFF, 0xC0]) + 5);
        BinaryPrimitives.WriteUInt16BigEndian(size, side);
        BinaryPrimitives.WriteUInt16BigEndian(size[2..], side);
        Assert.Contains(cause, ReadError(file));
    }

    [Fact]
    public void AWrongLengthInAFlacHeaderIsRejected()
    {
        // The count of samples is the last 36 bits before the checksum in STREAMINFO.
        byte[] file = Bytes("tone.flac");
        file[22] = 1;
        Assert.Contains("cut short after sample", ReadError(file));
        file[21] |= 0x0F;
        Assert.Contains("the limit is 4294967296", ReadError(file));
    }

    [Theory]
    [InlineData("stereo-24.flac")]
    [InlineData("float.aiff")]
    [InlineData("stereo.mp3")]
    [InlineData("stereo.ogg")]
    [InlineData("palette.png")]
    [InlineData("progressive.jpg")]
    [InlineData("palette.tif")]
    [InlineData("stack.tif")]
    [InlineData("tiled-signed.tif")]
    public void ADamagedFileIsReadOrRejected(string name) => AssertDamageIsHandled(Bytes(name), 200);

    private static byte[] Bytes(string name) => File.ReadAllBytes(DataFile(name));

    /// <summary>The pixel at an index into pages x rows x columns.</summary>
    private static int Pixel(int index, int modulus) =>
        ((4099 * (index / Columns % Rows)) + (257 * (index % Columns)) + (31 * (index / Columns / Rows))) % modulus;
}
