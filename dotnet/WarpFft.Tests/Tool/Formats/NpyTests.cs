using System.Text;
using WarpFft.Tool.Data;

namespace WarpFft.Tests.Tool.Formats;

/// <summary>NumPy's .npy and .npz files.</summary>
public class NpyTests : FormatTest
{
    [Fact]
    public void EveryOrderAndTypeGivesRowMajorValues()
    {
        double[] Read(string name) => Load(SharedData.File(name)).Numbers;
        double[] counting = [.. Enumerable.Range(0, 24).Select(value => (double)value)];
        Assert.Equal([0, 2, 4, 1, 3, 5], Read("npy/data_float64_2x3_forder.npy"));
        Assert.Equal(counting, Read("npy/example_f64_big_endian_standard.npy"));
        Assert.Equal(
            counting.SelectMany(value => new[] { value, -value }), Read("npy/example_c64_little_endian_fortran.npy"));
        Assert.Equal([double.NaN, double.NegativeInfinity, 0, double.PositiveInfinity], Read("npy/nans_inf.npy"));
        double[] ecg = Read("signals/ecg.npy");
        Assert.Equal((1024, -86, -77), (ecg.Length, ecg[0], ecg[^1]));
    }

    [Theory]
    [InlineData("npy/version3_unicode.npy", "record type")]
    [InlineData("npy/nans_inf.npy", "Sample 1 is NaN")]
    [InlineData("npy/example_f64_big_endian_standard.npy", "1-D or 2-D")]
    public void AnArrayThatIsNotASignalIsRejectedWithItsCause(string name, string cause) =>
        Assert.Contains(cause, RunError("spectrum", SharedData.File(name)));

    [Theory]
    [InlineData("'<f8'", "(100000000,)", "promises 800000000 bytes")]
    [InlineData("'<f8'", "(4294967296, 4294967296)", "cut short")]
    [InlineData("'<f8'", "(0, 3)", "no samples")]
    [InlineData("'<f8'", "(-1,)", "damaged")]
    [InlineData("'<U3'", "(1,)", "U3")]
    [InlineData("'<c32'", "(1,)", "c32")]
    public void AHeaderIsCheckedBeforeAnythingIsAllocated(string type, string shape, string cause)
    {
        string header = $"{{'descr': {type}, 'fortran_order': False, 'shape': {shape}, }}";
        byte[] file =
            Encoding.Latin1.GetBytes($"\u0093NUMPY\u0001\0{(char)header.Length}\0{header}{new string('\0', 32)}");
        Assert.InRange(AllocatedBy(() => Assert.Contains(cause, ReadError(file))), 0, 1 << 22);
    }

    [Fact]
    public void ADamagedFileIsReadOrRejected()
    {
        AssertDamageIsHandled(File.ReadAllBytes(DataFile("two-arrays.npz")), 1000);
        AssertDamageIsHandled(File.ReadAllBytes(SharedData.File("small/one-array.npz")), 1000);
        AssertDamageIsHandled(File.ReadAllBytes(SharedData.File("npy/example_c64_little_endian_fortran.npy")), 3000);
    }

    /// <summary>The expected bytes are those of <c>numpy.save</c>.</summary>
    [Fact]
    public void AFileIsWrittenAsNumPyWritesIt()
    {
        string header =
            "\u0093NUMPY\u0001\0v\0{'descr': '<c16', 'fortran_order': False, 'shape': (1,), }".PadRight(127);
        Assert.Equal(
            [.. Encoding.Latin1.GetBytes($"{header}\n"), .. BitConverter.GetBytes(1.5), .. BitConverter.GetBytes(-2.0)],
            File.ReadAllBytes(Npy([1], [1.5, -2], isComplex: true)));
    }

    [Fact]
    public void OneOfSeveralArraysIsPickedByName()
    {
        byte[] file = File.ReadAllBytes(DataFile("two-arrays.npz"));
        NumericArray other = Open(file, new() { ArrayName = "other" }).ToArray();
        Assert.Equal([2, 2], other.Shape);
        Assert.Equal([1, 2, 3, 4], other.Numbers);
        Assert.Equal(4, (int)Json("spectrum", DataFile("two-arrays.npz"), "--array", "signal")["samples"]!);
        Assert.Matches("signal, other.*--array", ReadError(file));
        Assert.Contains("no array 'x'", ReadError(file, new() { ArrayName = "x" }));
    }

    [Fact]
    public void AChangedValueInAnArchiveFailsItsChecksum()
    {
        byte[] file = File.ReadAllBytes(DataFile("two-arrays.npz"));
        file[file.AsSpan().IndexOf(BitConverter.GetBytes(3.0))] = 1;
        Assert.Contains("checksum", ReadError(file, new() { ArrayName = "signal" }));
    }
}
