using System.Text;
using WarpFft.Tool.Data;

namespace WarpFft.Tests.Tool;

/// <summary>The readers, on public files with the readings that their sources give.</summary>
public class FileTests : ToolTest
{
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
    public void AWavIsScaledToFullScale(string name, double rate, int[] shape, int index, double sample)
    {
        SignalArray wav = Open(File.ReadAllBytes(SharedData.File(name)));
        Assert.Equal(shape, wav.ToArray().Shape);
        Assert.Equal((rate, sample), (wav.Time!.Rate, wav.ToArray().Numbers[index]));
    }

    [Fact]
    public void AFloatWavIsReadAsItIs()
    {
        NumericArray wav = Load(SharedData.File("wav/test-44100Hz-2ch-32bit-float-le.wav"));
        Assert.Equal(wav.Numbers.Select((_, n) => 0.8 * double.SinPi(2 * 440 * (n % 441) / 44100.0)), wav.Numbers, (a, b) => Math.Abs(a - b) < 1e-5);
    }

    [Fact]
    public void ATruncatedWavIsReadWithAWarning()
    {
        (int exit, _, string messages) = Run("spectrum", SharedData.File("wav/test-44100Hz-le-1ch-4bytes-early-eof.wav"));
        Assert.Equal(0, exit);
        Assert.Contains("promises 4410 frames and 236 are present", messages);
    }

    [Fact]
    public void NpyOrdersAndTypesGiveRowMajorValues()
    {
        Assert.Equal([0, 2, 4, 1, 3, 5], Load(SharedData.File("npy/data_float64_2x3_forder.npy")).Numbers);
        Assert.Equal(Enumerable.Range(0, 24).Select(v => (double)v), Load(SharedData.File("npy/example_f64_big_endian_standard.npy")).Numbers);
        Assert.Equal(Enumerable.Range(0, 24).SelectMany(v => new double[] { v, -v }), Load(SharedData.File("npy/example_c64_little_endian_fortran.npy")).Numbers);
        Assert.Equal([double.NaN, double.NegativeInfinity, 0, double.PositiveInfinity], Load(SharedData.File("npy/nans_inf.npy")).Numbers);
        double[] ecg = Load(SharedData.File("signals/ecg.npy")).Numbers;
        Assert.Equal((1024, -86, -77), (ecg.Length, ecg[0], ecg[^1]));
    }

    [Theory]
    [InlineData("wav/test-44100Hz-le-1ch-4bytes-incomplete-chunk.wav", "cut short")]
    [InlineData("npy/version3_unicode.npy", "record type")]
    [InlineData("npy/nans_inf.npy", "Sample 1 is NaN")]
    [InlineData("npy/example_f64_big_endian_standard.npy", "1-D or 2-D")]
    public void AFileThatCannotServeIsRefusedWithItsCause(string name, string cause)
    {
        (int exit, string results, string messages) = Run("spectrum", SharedData.File(name));
        Assert.Equal((1, ""), (exit, results));
        Assert.Contains(cause, messages);
    }

    [Theory]
    [InlineData("'<f8'", "(100000000,)", "promises 800000000 bytes")]
    [InlineData("'<f8'", "(4294967296, 4294967296)", "cut short")]
    [InlineData("'<f8'", "(0, 3)", "no samples")]
    [InlineData("'<f8'", "(-1,)", "damaged")]
    [InlineData("'<U3'", "(1,)", "U3")]
    [InlineData("'<c32'", "(1,)", "c32")]
    public void AnNpyHeaderIsCheckedBeforeAnythingIsAllocated(string type, string shape, string cause)
    {
        string header = $"{{'descr': {type}, 'fortran_order': False, 'shape': {shape}, }}";
        byte[] file = Encoding.Latin1.GetBytes($"\u0093NUMPY\u0001\0{(char)header.Length}\0{header}{new string('\0', 32)}");
        long before = GC.GetAllocatedBytesForCurrentThread();
        Assert.Contains(cause, Assert.Throws<InvalidDataException>(() => Open(file, warn: Assert.Fail)).Message);
        Assert.InRange(GC.GetAllocatedBytesForCurrentThread() - before, 0, 1 << 22);
    }

    [Theory]
    [InlineData("wav/test-8000Hz-le-3ch-5S-24bit-rf64.wav")]
    [InlineData("wav/test-44100Hz-le-1ch-4bytes-early-eof.wav")]
    [InlineData("npy/example_c64_little_endian_fortran.npy")]
    public void ADamagedFileIsReadOrRefusedAndNothingElse(string name)
    {
        byte[] original = File.ReadAllBytes(SharedData.File(name));
        var random = new Random(5);
        for (int attempt = 0; attempt < 3000; attempt++)
        {
            byte[] bytes = original[..(attempt % 4 == 0 ? random.Next(1, original.Length) : original.Length)];
            bytes.AsSpan(random.Next(Math.Min(bytes.Length, 128)))[0] = (byte)random.Next(256);
            bytes.AsSpan(random.Next(Math.Min(bytes.Length, 128)))[0] = (byte)(attempt % 2 * 255);
            Exception? failure = Record.Exception(() => Open(bytes).ToArray());
            Assert.True(failure is null or InvalidDataException, $"Attempt {attempt}: {failure}");
        }
    }

    /// <summary>The bytes are those of <c>numpy.save</c>.</summary>
    [Fact]
    public void AnNpyIsWrittenAsNumPyWritesIt()
    {
        string header = "\u0093NUMPY\u0001\0v\0{'descr': '<c16', 'fortran_order': False, 'shape': (1,), }".PadRight(127) + '\n';
        Assert.Equal([.. Encoding.Latin1.GetBytes(header), .. BitConverter.GetBytes(1.5), .. BitConverter.GetBytes(-2.0)], File.ReadAllBytes(Npy([1], [1.5, -2], true)));
    }
}
