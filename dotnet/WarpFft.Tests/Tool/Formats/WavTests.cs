using System.Text;
using WarpFft.Tool.Data;
using WarpFft.Tool.Formats;
using WarpFft.Tool.Formats.Wav;

namespace WarpFft.Tests.Tool.Formats;

/// <summary>WAV files: public ones with known values, and ones that the tests build.</summary>
public class WavTests : FormatTest
{
    /// <summary>A fmt chunk for one channel of unsigned 8-bit samples at 8 kHz.</summary>
    private static readonly byte[] s_format = Chunk("fmt ", Convert.FromHexString("01000100401f0000401f000001000800"));

    private static readonly byte[] s_samples = [.. Enumerable.Range(0, 33).Select(index => (byte)(70 + (3 * index)))];

    public static TheoryData<byte[]> Trailers => new(
        [0, .. Chunk("LIST", new byte[6])],
        [.. Chunk("LIST", new byte[6])],
        [0, .. Chunk("abcd", new byte[4]), .. Chunk("efgh", [1, 2])],
        [0, .. "TAG"u8, .. Enumerable.Repeat((byte)' ', 125)],
        new byte[500]);

    [Theory]
    [InlineData("audio/voice-note.wav", 48000, new[] { 67257 }, 0, 2511 / 32768.0)]
    [InlineData("wav/test-44100Hz-le-1ch-4bytes.wav", 44100, new[] { 4410 }, 4409, -212242929 / 2147483648.0)]
    [InlineData("wav/test-44100Hz-be-1ch-4bytes.wav", 44100, new[] { 4410 }, 0, 9538171 / 2147483648.0)]
    [InlineData("wav/test-8000Hz-le-2ch-1byteu.wav", 8000, new[] { 2, 800 }, 799, (67 - 128) / 128.0)]
    [InlineData("wav/test-8000Hz-le-3ch-5S-24bit.wav", 8000, new[] { 3, 5 }, 6, -4194303 / 8388608.0)]
    [InlineData("wav/test-8000Hz-le-3ch-5S-24bit-rf64.wav", 8000, new[] { 3, 5 }, 14, 2 / 8388608.0)]
    [InlineData("wav/test-8000Hz-le-3ch-5S-36bit.wav", 8000, new[] { 3, 5 }, 1, -0.5)]
    [InlineData("wav/test-8000Hz-le-3ch-5S-64bit.wav", 8000, new[] { 3, 5 }, 3, 0.5)]
    [InlineData("wav/test-8000Hz-le-4ch-9S-12bit.wav", 8000, new[] { 4, 9 }, 10, 32752 / 32768.0)]
    public void IntegersAreScaledToFullScale(string name, double rate, int[] shape, int index, double sample)
    {
        SignalArray wav = Open(File.ReadAllBytes(SharedData.File(name)), warn: Assert.Fail);
        Assert.Equal(shape, wav.ToArray().Shape);
        Assert.Equal((rate, sample), (wav.Time!.Rate, Values(wav)[index]));
    }

    [Fact]
    public void FloatsAreNotScaled() => Assert.All(
        Load(SharedData.File("wav/test-44100Hz-2ch-32bit-float-le.wav")).Numbers,
        (sample, index) => Assert.Equal(0.8 * double.SinPi(2 * 440 * (index % 441) / 44100.0), sample, 1e-5));

    [Fact]
    public void TruncatedSamplesGiveAWarningAndATruncatedHeaderIsRejected()
    {
        (int exit, _, string messages) =
            Run("spectrum", SharedData.File("wav/test-44100Hz-le-1ch-4bytes-early-eof.wav"));
        Assert.Equal(0, exit);
        Assert.Contains("promises 4410 frames and 236 are present", messages);
        Assert.Contains(
            "cut short", RunError("fft", SharedData.File("wav/test-44100Hz-le-1ch-4bytes-incomplete-chunk.wav")));
    }

    [Theory]
    [MemberData(nameof(Trailers))]
    public void BytesAfterTheDataChunkAreNotReadAsSamples(byte[] trailer) => Assert.Equal(
        s_samples.Select(sample => (sample / 128.0) - 1),
        Values(Open([.. Wav(Chunk("data", s_samples)), .. trailer], warn: Assert.Fail)));

    [Fact]
    public void ConcatenatedFilesAreRejected()
    {
        byte[] file = Wav(Chunk("data", s_samples[..32]));
        Assert.Contains("several WAV files", ReadError([.. file, .. file]));
    }

    [Fact]
    public void ASizeThatWrappedAtFourGibibytesIsCorrected()
    {
        Assert.SkipWhen(OperatingSystem.IsWindows(), "The test needs a sparse file.");
        using FileStream file = File.Create(TempPath("long.wav"));
        file.Write([.. Wav(Chunk("data", s_samples[..32])), .. s_samples]);
        file.Position += (1L << 32) - s_samples.Length;
        file.Write(Chunk("LIST", new byte[6]));
        List<string> warnings = [];
        var source = new InputSource(file, null, warnings.Add, File.OpenRead, () => Stream.Null);
        Assert.Equal((1L << 32) + 32, InputFile.Read(source, new ReadOptions()).Length);
        Assert.Contains("states 32 frames", Assert.Single(warnings));
    }

    [Theory]
    [InlineData("wav/test-8000Hz-le-3ch-5S-24bit-rf64.wav")]
    [InlineData("wav/test-44100Hz-le-1ch-4bytes-early-eof.wav")]
    [InlineData("small/several-data-chunks.wav")]
    public void ADamagedFileIsReadOrRejected(string name) =>
        AssertDamageIsHandled(File.ReadAllBytes(SharedData.File(name)), 2000);

    /// <summary>The expected bytes are those of <c>scipy.io.wavfile.write</c>.</summary>
    [Fact]
    public void AWavIsWrittenAsSciPyWritesIt()
    {
        RunOk("convolve", Npy([2, 2], [1, 0.5, -1, 2]), Npy([1], [1]), "--rate", "8000", "-o", TempPath("out.wav"));
        Assert.Equal(
            "524946464200000057415645666d74201200000003000200401f000000fa0000080020000000"
            + "66616374040000000200000064617461100000000000803f000080bf0000003f00000040",
            Convert.ToHexStringLower(File.ReadAllBytes(TempPath("out.wav"))));
    }

    /// <summary>The expected bytes follow Microsoft's WAVEFORMATEXTENSIBLE, with the mask of 5.1 sound.</summary>
    [Fact]
    public void AChannelMaskIsKept()
    {
        RunOk("convolve", DataFile("six-channels.flac"), Npy([1], [1]), "-o", TempPath("first.wav"));
        RunOk("denoise", TempPath("first.wav"), "-o", TempPath("second.wav"));
        Assert.Equal(
            "28000000feff0600401f000000ee020018002000160020003f0000000300000000001000800000aa00389b71",
            Convert.ToHexStringLower(File.ReadAllBytes(TempPath("second.wav"))[16..60]));
    }

    [Theory]
    [InlineData(100.5, "s")]
    [InlineData(0.05, "s")]
    [InlineData(2e9, "s")]
    [InlineData(24, "day")]
    public void ARateThatTheHeaderCannotHoldIsRejectedBeforeAnythingIsWritten(double rate, string unit)
    {
        using var stream = new MemoryStream();
        var failure =
            Assert.Throws<InvalidDataException>(() => new WavWriter(stream, Header(new TimeAxis(rate, unit, ""))));
        Assert.Matches("whole number.*--rate", failure.Message);
        Assert.Equal(0, stream.Length);
    }

    [Fact]
    public void AValueThatOverflowsAFloatIsRejected()
    {
        var writer = new WavWriter(Stream.Null, Header(new TimeAxis(8000, "s", "")));
        var failure = Assert.Throws<InvalidDataException>(() => writer.Write(new Tile(0, 1, 0, 1), [1e39]));
        Assert.Contains("overflows", failure.Message);
    }

    private static ArrayHeader Header(TimeAxis time) =>
        new([1], IsComplex: false, IsSingle: false, new ResultMetadata(new Coordinate("sample")) { Time = time });

    private static byte[] Chunk(string tag, byte[] content) =>
        [.. Encoding.ASCII.GetBytes(tag), .. BitConverter.GetBytes(content.Length), .. content];

    private static byte[] Wav(byte[] chunks) => Chunk("RIFF", [.. "WAVE"u8, .. s_format, .. chunks]);
}
