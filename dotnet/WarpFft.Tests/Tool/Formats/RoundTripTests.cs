using System.Text.Json;
using System.Text.Json.Nodes;
using WarpFft.Tool.Data;
using WarpFft.Tool.Formats;
using WarpFft.Tool.Formats.Json;

namespace WarpFft.Tests.Tool.Formats;

/// <summary>What the tool writes, and what its first release wrote, reads back as the same array and times.</summary>
public class RoundTripTests : FormatTest
{
    private const int Trials = 400;

    [Theory]
    [InlineData(".npy")]
    [InlineData(".csv")]
    [InlineData(".wav")]
    public void RandomArraysReadBack(string extension)
    {
        var random = new Random(16);
        for (int trial = 0; trial < Trials; trial++)
        {
            ArrayHeader header = extension == ".wav" ? RandomRecording(random) : RandomHeader(random);
            double[] numbers = RandomNumbers(random, header);
            using var file = new MemoryStream();
            WriteInTiles(
                OutputFile.CreateWriter($"out{extension}", file, header, Assert.Fail), header, numbers, random);

            // Named columns are a table like the user's own, whose default is its first signal.
            var options = new ReadOptions { AllColumns = header.Metadata.Labels.Count > 1 };
            SignalArray array = Open(file.ToArray(), options, Assert.Fail);
            Assert.Equal(header.Shape, array.Shape);
            Assert.Equal(header.IsComplex, array.IsComplex);
            Assert.Equal(numbers, Values(array).Select(number => header.IsSingle ? (float)number : number));
            Assert.Equal(header.Metadata.ChannelMask, array.ChannelMask);
            if (extension != ".npy" && header.Shape[^1] > 1)
            {
                AssertSameTimes(header.Metadata.Time, array);
            }
        }
    }

    [Theory]
    [InlineData(0, double.NaN)]
    [InlineData(7, double.NaN)]
    [InlineData(2999, double.NegativeInfinity)]
    public void ASignalWithAMissingSampleReadsBackWhole(int position, double missing)
    {
        double[] signal = [.. Samples(3000)];
        signal[position] = missing;
        string input = Npy([signal.Length], signal);
        RunOk("denoise", input, "-o", TempPath("clean.csv"));
        RunOk("denoise", input, "-o", TempPath("clean.npy"));
        double[] actual = Load(TempPath("clean.csv")).Numbers;
        Assert.Equal(Load(TempPath("clean.npy")).Numbers, actual);
        Assert.Equal(position, Array.FindIndex(actual, number => !double.IsFinite(number)));
    }

    [Fact]
    public void RandomArraysAreNestedInJson()
    {
        static long[] ShapeOf(JsonNode node) => node is JsonArray items ? [items.Count, .. ShapeOf(items[^1]!)] : [];

        var random = new Random(16);
        for (int trial = 0; trial < Trials; trial++)
        {
            ArrayHeader header = RandomHeader(random);
            double[] numbers = RandomNumbers(random, header);
            using var file = new MemoryStream();
            using (var json = new Utf8JsonWriter(file))
            {
                json.WriteStartObject();
                WriteInTiles(new JsonArrayWriter(json, header), header, numbers, random);
                json.WriteEndObject();
            }

            JsonNode values = JsonNode.Parse(file.ToArray())!["values"]!;
            Assert.Equal(header.IsComplex ? [.. header.Shape, 2] : header.Shape, ShapeOf(values));
            Assert.Equal(numbers, Numbers(values).Select(number => header.IsSingle ? (float)number : number));
        }
    }

    /// <summary>Version 0.1.0 wrote each result in Files/Released twice, as CSV and as .npy.</summary>
    [Fact]
    public void EveryCsvOfTheFirstReleaseHoldsTheArrayOfItsNpy()
    {
        string[] paths = Directory.GetFiles(DataFile("Released"), "*.csv");
        Assert.Equal(13, paths.Length);
        Assert.All(paths, path => Assert.All([ReadMode.Signals, ReadMode.Matrix, ReadMode.SignalsOrMatrix], mode =>
        {
            NumericArray expected = Load(Path.ChangeExtension(path, ".npy"));
            NumericArray actual = Open(File.ReadAllBytes(path), new ReadOptions(mode), Assert.Fail).ToArray();
            Assert.Equal(expected.Shape, actual.Shape);
            Assert.Equal(expected.Numbers, actual.Numbers);
        }));
    }

    [Fact]
    public void TheFirstReleasesFilesKeepTheirTimes()
    {
        TimeAxis table = Open(File.ReadAllBytes(DataFile("Released/convolve-table.csv"))).Time!;
        SignalArray wav = Open(File.ReadAllBytes(DataFile("Released/convolve-stereo.wav")));
        Assert.Equal((500, 4, 8000), (table.Rate, table.Start, wav.Time!.Rate));
        Assert.Equal(
            [0.5, 0.5, -0.375, -0.25, -0.25, -0.125, 0.75, 0.375], Values(wav), (a, b) => Math.Abs(a - b) < 1e-7);
    }

    [Fact]
    public void TwoDimensionalTransformsOfACsvUndoEachOther()
    {
        double[] image = [.. Samples(12)];
        RunOk("dct", Npy([3, 4], image), "--dims", "2", "-o", TempPath("modes.csv"));
        double[] restored = Numbers(Json("dct", TempPath("modes.csv"), "--dims", "2", "--inverse")["values"]);
        AssertClose(image, restored, 1e-14);
    }

    [Fact]
    public void ARecordingWrittenAsCsvKeepsItsRateAndChannels()
    {
        RunOk("convolve", DataFile("stereo-24.flac"), Npy([1], [1]), "-o", TempPath("out.csv"));
        JsonNode json = Json("spectrum", TempPath("out.csv"), "--column", "2");
        Assert.Equal(8000, (double)json["rate"]!);
        Assert.Equal(880, (double)json["peaks"]![0]!["frequency"]!, 0.5);
    }

    [Theory]
    [InlineData(3)]
    [InlineData(6)]
    [InlineData(12)]
    public void AnArrayWithALineMissingIsRejected(int index)
    {
        List<string> lines = [.. File.ReadAllLines(DataFile("Released/dct-rows.csv"))];
        lines.RemoveAt(index);
        Assert.Contains("a line for each value", ReadError(string.Join('\n', lines)));
    }

    [Fact]
    public void AnArrayWithAColumnAddedIsNotReadAsOneSignal()
    {
        IEnumerable<string> lines = File.ReadLines(DataFile("Released/fft-rows.csv")).Select(line => $"{line},note");
        Assert.Contains("several rows of an array", ReadError(string.Join('\n', lines)));
    }

    [Theory]
    [InlineData("row,time (s),value", "{0},{0},{1}")]
    [InlineData("time,frequency,power", "{0}.5,{1},7")]
    public void AUsersTableWithTheSameNamesIsAnOrdinaryTable(string header, string format) => Assert.Equal(
        Samples(24), Values(OpenText(Lines($"{header}\n", 24, row => string.Format(null, format, row, Sample(row))))));

    private static void AssertSameTimes(TimeAxis? written, SignalArray array)
    {
        Assert.Equal(written?.Unit, array.Time?.Unit);
        foreach (long sample in written is null ? [] : new[] { 0, array.Length - 1 })
        {
            if (written!.DateOf(sample) is DateTime date)
            {
                Assert.Equal(date, array.Time!.DateOf(sample)!.Value, TimeSpan.FromMicroseconds(1));
                Assert.Equal(date.Kind, array.Time.Epoch!.Value.Kind);
            }
            else
            {
                Assert.Equal(written.TimeOf(sample), array.Time!.TimeOf(sample), 1e-6 / written.Rate);
            }
        }
    }

    private static T Choose<T>(Random random, params T[] items) => items[random.Next(items.Length)];

    private static ArrayHeader RandomRecording(Random random)
    {
        int channels = random.Next(1, 7);
        long frames = random.Next(1, 300);
        var metadata = new ResultMetadata(new Coordinate("sample"))
        {
            Time = new TimeAxis(random.Next(1, 400_000), "s", ""),
            ChannelMask = Choose<uint?>(random, null, (1u << channels) - 1),
        };
        return new ArrayHeader(
            channels == 1 ? [frames] : [channels, frames], IsComplex: false, IsSingle: true, metadata);
    }

    private static ArrayHeader RandomHeader(Random random)
    {
        long[] leading = [.. Enumerable.Range(0, Choose(random, 0, 0, 1, 1, 2, 3)).Select(_ => random.Next(1, 4))];
        long length = Choose(random, 1, 2, 3, random.Next(4, 200), random.Next(4, 200));
        bool isComplex = random.Next(3) == 0;
        var lags = new Coordinate("sample", position => $"{position - 5}");
        var metadata = new ResultMetadata(Choose(random, new("bin"), new("index"), new("sample"), lags));
        if (random.Next(2) == 0)
        {
            bool isNamed = leading is [] or [> 1] && !isComplex && random.Next(2) == 0;
            int names = isNamed ? (int)leading.FirstOrDefault(1) : 0;
            metadata = metadata with
            {
                Time = RandomTime(random),
                Labels = [.. Enumerable.Range(1, names).Select(number => new Label($"CH, {number}", "mV"))],
            };
        }

        return new ArrayHeader([.. leading, length], isComplex, IsSingle: random.Next(2) == 0, metadata);
    }

    private static TimeAxis RandomTime(Random random)
    {
        double rate = Choose(random, 44_100, 1 / 0.003, 0.05, 1 + (1000 * random.NextDouble()));
        var time = new TimeAxis(rate, "s", "") { Start = Choose(random, 0, -3 / rate, 1000 * random.NextDouble()) };
        var date = new DateTime(2025, 3, 4, 23, 59, 59, Choose(random, DateTimeKind.Utc, DateTimeKind.Unspecified));
        return Choose(
            random,
            time,
            time with { Rate = 2.5e9, Start = -1e-8 },
            time with { Epoch = date },
            time with { Epoch = DateTime.MinValue.AddHours(12) },
            new TimeAxis(1, "day", "") { Epoch = date.Date },
            new TimeAxis(12, "year", "") { Start = 1958.25 });
    }

    private static double[] RandomNumbers(Random random, ArrayHeader header)
    {
        bool areWhole = random.Next(4) == 0;
        double scale = Math.Pow(10, Choose(random, 0, random.Next(-30, 30)));
        double Next() => areWhole ? random.Next(-1000, 1000) : (random.NextDouble() - 0.5) * scale;

        int count = (int)(header.Rows * header.Shape[^1]) * header.NumbersPerValue;
        return [.. Enumerable.Range(0, count).Select(_ => header.IsSingle ? (float)Next() : Next())];
    }

    private static void WriteInTiles(ArrayWriter writer, ArrayHeader header, double[] numbers, Random random)
    {
        var source =
            SignalArray.From(new NumericArray([(int)header.Rows, (int)header.Shape[^1]], numbers, header.IsComplex));
        int rows = writer.AcceptsAllRows ? (int)header.Rows : 1;
        int length = random.Next(1, 100);
        for (int row = 0; row < header.Rows; row += rows)
        {
            for (int start = 0; start < source.Length; start += length)
            {
                var tile = new Tile(row, rows, start, (int)Math.Min(length, source.Length - start));
                double[] part = new double[rows * tile.Length * header.NumbersPerValue];
                source.Read(tile, part);
                writer.Write(tile, part);
            }
        }

        writer.Complete();
    }
}
