using System.IO.Compression;
using System.Text;
using WarpFft.Tool.Data;
using WarpFft.Tool.Formats.Tables;

namespace WarpFft.Tests.Tool.Formats;

/// <summary>Format detection, the flags that apply to each format, and memory use.</summary>
public class InputFileTests : FormatTest
{
    [Theory]
    [InlineData("MATLAB 5.0 MAT-file, Platform: GLNXA64", "MATLAB.*writematrix")]
    [InlineData("\u0089HDF\r\n\u001a\n", "HDF5.*h5py")]
    [InlineData("TDSm\u000e\0\0\0", "TDMS.*CSV")]
    [InlineData("\u001f\u008b\u0008\0", "gzip.*Unpack")]
    [InlineData("{\"values\":[1,2,3,4]}", "JSON.*npy")]
    public void AKnownUnsupportedFormatIsNamedWithAWorkaround(string start, string pattern) =>
        Assert.Matches(pattern, ReadError(Encoding.Latin1.GetBytes(start)));

    [Fact]
    public void EdfFilesAndSpreadsheetsAreNamedAsUnsupported()
    {
        Assert.Matches("EDF.*CSV", ReadError($"{"0",-8}{"patient",-80}{"recording",-80}04.03.2523.50.00512"));
        using var file = new MemoryStream();
        using (var archive = new ZipArchive(file, ZipArchiveMode.Create))
        {
            archive.CreateEntry("xl/workbook.xml");
        }

        Assert.Matches("xlsx.*CSV", ReadError(file.ToArray()));
    }

    [Theory]
    [InlineData("--skip", "2")]
    [InlineData("--decimal", "comma")]
    [InlineData("--separator", "tab")]
    [InlineData("--encoding", "windows-1252")]
    [InlineData("--array", "x")]
    [InlineData("--raw", "s16")]
    public void AFlagForAnotherFormatIsRejected(string flag, string value)
    {
        Assert.Contains(
            $"{flag} does not apply, because the file is a FLAC", RunError("psd", DataFile("tone.flac"), flag, value));
        Assert.Contains(
            $"{flag} does not apply", RunError("convolve", DataFile("tone.flac"), Npy([1], [1]), flag, value));
    }

    [Fact]
    public void AFlagForTablesAppliesIfEitherFileIsATable()
    {
        string table = Text("1,5\n2,5\n");
        Assert.Equal([3, 5], Numbers(Json("convolve", Npy([1], [2]), table, "--decimal", "comma")["values"]));
        Assert.Equal([3, 5], Numbers(Json("convolve", table, Npy([1], [2]), "--decimal", "comma")["values"]));
    }

    [Fact]
    public void TwoChannelsOrColumnsAreIAndQ()
    {
        byte[][] files =
        [
            File.ReadAllBytes(Npy([3, 2], [1, 4, 2, 5, 3, 9])),
            File.ReadAllBytes(Npy([2, 3], [1, 2, 3, 4, 5, 9])),
            "t (s),a,b\n0,1,4\n1,2,5\n2,3,9\n"u8.ToArray(),
        ];
        Assert.All(files, file => Assert.Equal([1, 4, 2, 5, 3, 9], Values(Open(file, new() { IsIq = true }))));
        Assert.Contains("--iq needs two channels", RunError("psd", DataFile("tone.flac"), "--iq"));
        Assert.Equal(2, Run("psd", DataFile("stereo.ogg"), "--iq", "--column", "1").Exit);
    }

    [Theory]
    [InlineData("""{"global":{"core:datatype":"ci8"},"captures":[{"core:frequency":1},{}]}""", "differ")]
    [InlineData("""{"global":{"core:datatype":"ci8"},"captures":[{"core:header_bytes":4}]}""", "headers")]
    [InlineData("""{"global":{"core:datatype":"cq8"}}""", "no valid datatype")]
    [InlineData("""{"global":""", "damaged")]
    public void ASigMFRecordingThatIsNotOneSignalIsRejected(string metadata, string cause)
    {
        string path = Text(metadata, "take.sigmf-meta");
        Assert.Contains("take.sigmf-data is missing", RunError("fft", path));
        Text("abcdefgh", "take.sigmf-data");
        Assert.Contains(cause, RunError("fft", path));
    }

    [Fact]
    public void MatrixMarketsUnsignedIntegersAreRead() =>
        Assert.Equal(
            [1, 3, 2, 4], Values(OpenText("%%MatrixMarket matrix array unsigned-integer general\n2 2\n1\n2\n3\n4\n")));

    [Fact]
    public void ATablePastItsLimitIsRejectedBeforeItIsRead()
    {
        // 50,000 columns in the first rows, and as many further lines, are over 2^29 values.
        string row = string.Join(',', Enumerable.Repeat("1.5", 50_000));
        string wide = Text(Lines("", 6, _ => row) + Lines("", 50_000, _ => "1"));
        Assert.Contains($"the limit is {NumericArray.MaxValues}", RunError("fft", wide));

        Assert.SkipWhen(OperatingSystem.IsWindows(), "The test needs a sparse file.");
        string path = Text(Lines("", 300_000, _ => "1.5"));
        using (FileStream file = File.OpenWrite(path))
        {
            file.SetLength(TableText.MaxBytes + 1);
        }

        Assert.InRange(AllocatedBy(() => Assert.Contains("the limit for a table", RunError("fft", path))), 0, 1 << 24);
    }

    [Theory]
    [InlineData("t (s),level\n", "{0},{1}")]
    [InlineData("row,index,value\n", "0,{2},{1}")]
    public void MemoryGrowsNoFasterThanATable(string header, string format)
    {
        long Allocated(int rows)
        {
            // One missing time makes the reader interpolate.
            string Line(int row) => string.Format(null, format, row < rows / 2 ? row : row + 1, Sample(row), row);
            byte[] file = Encoding.UTF8.GetBytes(Lines(header, rows, Line));
            return AllocatedBy(() => Open(file));
        }

        Assert.InRange(Allocated(200_000), 0, 10 * Allocated(20_000));
    }
}
