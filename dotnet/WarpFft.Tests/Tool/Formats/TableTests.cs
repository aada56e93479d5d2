using System.Text;
using System.Text.Json.Nodes;
using System.Text.RegularExpressions;
using WarpFft.Tool.Data;
using WarpFft.Tool.Formats;

namespace WarpFft.Tests.Tool.Formats;

/// <summary>Text tables: public exports with known values, and synthetic ones in other layouts.</summary>
public class TableTests : FormatTest
{
    private const int Count = 24;

    /// <summary>The lines above the data, the template of a row, and the rate. See <see cref="Table"/>.</summary>
    public static TheoryData<string, string, double?> Layouts => new()
    {
        { "", "{v}", null },
        { "Signal of probe 3\n\n", "{v}", null },
        { "time (s),volts\n", "{s},{v}", 500 },
        { "\uFEFFTIME [S],Volts,\r\n", "{s},{v},\r", 500 },
        { "Zeit (ms);Kanal A\n", "{ms};{V}", 500 },
        { "Zeit;Kanal A\n(ms);(mV)\n\n", "{ms};{V}", 500 },
        { "sep=;\nt_ms;a;b\n", "{ms};{v};7", 500 },
        { "\"Time (s)\",\"X\"\n", "\"{S}\",\"{V}\"", 500 },
        { "time\tV(out)\n", "{s}\t{v}", 500 },
        { "Time (s)\tLevel (g)\n", "{S}\t{V}", 500 },
        { "# run 7\n# time(ms) level\n", "  {ms}    {v}", 500 },
        { "Time (ms)   Level (V)\n---------   ---------\n", "{ms}   {V}", 500 },
        { "Time (ms)|Level\n", "{ms}|{v}", 500 },
        { "level,time_ms\n", "{v},{ms}", 500 },
        { "index,level\n", "{i},{v}", null },
        { ",level\n", "{i},{v}", null },
        { "", "{i},{v}", null },
        { "time,level\n", "{i},{v}", null },
        { "Sample,Time (s),Level\n", "{i},{s},{v}", 500 },
        { "timestamp,level\n", "2026-03-01T12:00:{0s}Z,{v}", 500 },
        { "note,t (s),level\n", "\"a, b\",{s},{v}", 500 },
        { "#Digilent WaveLayouts\n#Sample rate: 500Hz\n#Samples: 24\n\n", "{v}", 500 },
        { "Sample Rate: 0.5 kHz\nindex,CH1\n", "{i},{v}", 500 },
        { "Model,MSO54\nHorizontal Units,s\nSample Interval,2e-03\nRecord Length,24\n,\nTIME,CH1\n", "{s},{v}", 500 },
        {
            "LECROYWR,12345,Waveform\nSegments,1,SegmentSize,24\nSegment,TrigTime,TimeSinceSegment1\n"
                + "#1,01-Mar-2026 12:00:00,0\nTime,Ampl\n",
            "{s},{v}",
            500
        },
        { "Record Length,Analog:24\nSample Interval,CH1:0.002\nScale,CH1:1.00\nSecond,Volt\n", "{s},{v}", 500 },
        {
            "LabVIEW Measurement\t\nWriter_Version\t2\n***End_of_Header***\t\n\nDelta_X\t0,002000\t\n"
                + "***End_of_Header***\t\t\nX_Value\tVoltage\tComment\n",
            "{S}\t{V}",
            500
        },
        { "Model,DLM\nBlockSize,24,24\nVUnit,V,V\nSampleRate,500,500\nHOffset,0,0\n", ",{v},7", 500 },
        { "Sample Rate: 500 Hz. Linear scale.\n\n", "{v}", 500 },
        { "'Elapsed time','MLII'\n'seconds','mV'\n", "{s},{v}", 500 },
        { "step\tload\n", "Cycle 1\t{v}", null },
        { "", "Run 12 of 30,{v}", null },
        { "", "01 Mar 2026;{ms} ms;{V}", 500 },
        { "day,t (s),level\n", "01 03 2026,{s},{v}", 500 },
        { "", "{S} {V}", null },
        { "t (s), level\n", "{s},\t{v}", 500 },
        { "t,level\n", "{ms}ms,{v} V", 500 },
        { "t level\n", "{ms} ms {v} V", 500 },
        { "t (s),dead,level\n", "{s},0,{v}", 500 },
        { "t (s),level,note\n", "{s},{v},\"first\nsecond, third\"", 500 },
        { "T (degC),t (s)\n", "{v},{s}", 500 },
        { "in s,C1 in V\n", "{s},{v}", 500 },
        { "X,CH1,Start,Increment,\nSequence,Volt,-1e-2,2e-3\n", "{i},{v},", 500 },
    };

    [Theory]
    [InlineData("csv/keysight_scope_13.csv", null, 1999, 2e8, 2.555276375962, 2)]
    [InlineData("csv/keysight_scope_13.csv", "3", 1999, 2e8, 5.015075344592, 2)]
    [InlineData("csv/phyphox_accelerometer.csv", "z", 2000, 100.679, 9.449848938, 35)]
    [InlineData("csv/rigol_DS1052E.csv", "3", 8192, 5e8, 9.92, 33)]
    [InlineData("csv/rigol_DS2072A-1.csv", null, 1400, 2e5, 0.024, 7)]
    [InlineData("csv/rigol_DS2072A-1.csv", "ch2", 1400, 2e5, 0.008, 7)]
    [InlineData("signals/sunspots.csv", null, 309, 1, 5, 28)]
    [InlineData("signals/co2-mm-mlo.csv", "3", 820, 12, 315.71, 1)]
    public void APublicExportGivesItsReferenceValues(
        string name, string? column, int samples, double rate, double first, int bin)
    {
        JsonNode json =
            Json(["spectrum", SharedData.File(name), .. column is null ? [] : new[] { "--column", column }]);
        Assert.Equal((samples, bin), ((int)json["samples"]!, (int)json["peaks"]![0]!["bin"]!));
        Assert.Equal(rate, (double)json["rate"]!, rate * 1e-4);
        Assert.Equal(
            first, Open(File.ReadAllBytes(SharedData.File(name)), new() { Column = column }).ToArray().Numbers[0]);
    }

    [Fact]
    public void WithoutItsTrendCarbonDioxideHasAYearlyCycle()
    {
        JsonNode json = Json("spectrum", SharedData.File("signals/co2-mm-mlo.csv"), "--detrend", "quadratic");
        Assert.Equal((68, "cycles/year"), ((int)json["peaks"]![0]!["bin"]!, (string?)json["unit"]));
        Assert.Equal(1, (double)json["peaks"]![0]!["frequency"]!, 0.005);
    }

    [Theory]
    [MemberData(nameof(Layouts))]
    public void EachLayoutGivesTheSamples(string header, string row, double? rate) => Assert.All(["", "\n\n"], end =>
    {
        SignalArray signal = Open(Encoding.UTF8.GetBytes(Table(header, row) + end), new(ReadMode.OneSignal));
        Assert.Equal(Samples(Count), signal.ToArray().Numbers);
        Assert.Equal(rate, signal.Time?.Rate);
    });

    [Fact]
    public void MetadataMayBeInColumnsBesideTheData()
    {
        string[] settings = ["Record Length,2.4e+01", "Sample Interval,2.0e-03", "Trigger Point,12", ",", "Source,CH1"];
        string text = Lines(
            "", Count, row => $"{settings.ElementAtOrDefault(row) ?? ","},,{(row - 12) * 0.002:F3},{Sample(row)},");
        SignalArray signal = Open(Encoding.UTF8.GetBytes(text));
        Assert.Equal(Samples(Count), signal.ToArray().Numbers);
        Assert.Equal(500, signal.Time?.Rate);
    }

    [Theory]
    [InlineData("{s},{v}", "0.020,", "has an empty cell in column 2")]
    [InlineData("{s},{v}", "0.020,n/a", "has 'n/a' in column 2")]
    [InlineData("{s},{v}", "0.020,NaN", "has 'NaN' in column 2")]
    [InlineData("{s},{v}", "0.020,1.5V", "has '1.5V' in column 2")]
    [InlineData("{s},{v}", "0.020,-9.9e37", "has '-9.9e37' in column 2 'level', which is an instrument's code")]
    [InlineData("{s},{v}", "0.020,9.91E+37", "has '9.91E+37'")]
    [InlineData("{s},{v} V", "0.020,1.5 A", "has '1.5 A' in column 2")]
    [InlineData("{s},{v},x", "0.020,1.5,\"x", "opens a quote")]
    [InlineData("{s},{v}", ",1.5", "has an empty cell in column 1")]
    [InlineData("{s},{v}", "0.020", "has 1 cell")]
    [InlineData("{s},{v}", "0.020,1,5", "has 3 cells")]
    [InlineData("{s},{v}", "time,level", "has 'time'")]
    [InlineData("{s},{v}", "0.020,\"1.5", "opens a quote")]
    [InlineData("{s} {v}", "0.020", "has 1 cell")]
    [InlineData("{S};{V}", "0,020;1.5", "has '1.5' in column 2")]
    [InlineData("{v}", "", "is empty")]
    [InlineData("{v}", "overload", "has 'overload'")]
    public void ABadCellIsRejectedWithItsLine(string row, string bad, string cause)
    {
        string header = Regex.Replace(Regex.Replace(row, "{[sS]}", "time"), "{[vV]}", "level");
        string[] lines = Table($"{header}\n", row).Split('\n');
        lines[11] = bad;
        Assert.Contains($"Line 12 {cause}", RunError("spectrum", Text(string.Join('\n', lines))));
    }

    [Theory]
    [InlineData("3,25\n1,5\n8,75\n", "--decimal comma")]
    [InlineData("a;b\n1;1.250\n2;3.500\n", "--decimal point")]
    [InlineData("Cycle 1,25\nCycle 1,31\nCycle 2,17\n", "--separator")]
    [InlineData("step load\nCycle 1 0.5\nCycle 1 0.2\nCycle 2 0.7\n", "--column")]
    [InlineData("NPTS= 9\n1 5 2\n4 3 8\n7\n", "states 9 samples")]
    [InlineData("time,level\n", "no column of numbers")]
    [InlineData("\0\x01\x02\x03", "--raw")]
    [InlineData("", "It is empty")]
    public void AnAmbiguousOrInvalidTableIsRejectedWithItsCause(string text, string cause) =>
        Assert.Contains(cause, RunError("fft", Text(text)));

    [Fact]
    public void OptionsResolveAnAmbiguousTable()
    {
        byte[] file = "3,25\n1,5\n8,75\n"u8.ToArray();
        Assert.Equal([3.25, 1.5, 8.75], Open(file, new() { DecimalMark = ',' }).ToArray().Numbers);
        Assert.Equal([25, 5, 75], Open(file, new() { DecimalMark = '.', Column = "2" }).ToArray().Numbers);
        Assert.Equal([1, 2], Open("7\nlevel\n1\n2\n"u8.ToArray(), new() { Skip = 1 }).ToArray().Numbers);
    }

    [Fact]
    public void AColumnIsChosenByNameOrNumberAndAWrongOneListsThem()
    {
        string path = Text(Table("Time (s),CH 1 (V),Current\n", "{s},{v},{i}"));
        Assert.All(["2", "CH 1", "ch1", "CH 1 (V)"], name => Assert.Equal(
            2, (int)Json("spectrum", path, "--column", name)["column"]!));
        Assert.Contains("column 3 'Current'", RunError("spectrum", path, "--column", "CH2"));
        Assert.Contains(
            "column 2 'CH 1 (V)' of 3, lines 2 to 25: 24 samples at 500 Hz", Run("spectrum", path).Messages);
        Assert.Equal(100, (double)Json("spectrum", path, "--rate", "100")["rate"]!);
    }

    [Fact]
    public void TheSeparatorCanBeStated()
    {
        string path = Text("a:b\n1.5:7\n0.5:9\n");
        Assert.Equal([16, 0, -2, 0], Numbers(Json("fft", path, "--separator", ":", "--column", "b")["values"]));
        Assert.Equal([25, 31], Values(OpenText("Cycle 1,25\nCycle 1,31\n", new() { Separator = ',' })));
        Assert.Equal((2, 2), (Run("fft", path, "--separator", "7").Exit, Run("fft", path, "--encoding", "none").Exit));
    }

    [Theory]
    [InlineData("t (s),level\n0,1.5 V\n1,250 mV\n2,-3000mV\n")]
    [InlineData("t (s),level,unit\n0,1.5,V\n1,250,mV\n2,-3000,mV\n")]
    public void ValuesWithDifferentPrefixesAreConverted(string text) =>
        Assert.Equal([1.5, 0.25, -3], Values(OpenText(text, warn: Assert.Fail)));

    [Fact]
    public void AllColumnsAreReadOverTheRowsThatTheyShare()
    {
        List<string> warnings = [];
        string text = "n,t (ms),a (V),note,b\n0,10,1,x,\n1,20,5,x,7\n2,30,2,x,9\n3,40,4,x,8\n";
        SignalArray signals = OpenText(text, new() { AllColumns = true }, warnings.Add);
        Assert.Equal([2, 3], signals.Shape);
        Assert.Equal([5, 2, 4, 7, 9, 8], Values(signals));
        Assert.Equal(["a (V)", "b"], signals.Labels.Select(label => label.ToString()));
        Assert.Equal((100, 0.02), (signals.Time!.Rate, signals.Time.Start));
        Assert.Contains("above line 3 were left out", Assert.Single(warnings));
    }

    [Theory]
    [InlineData("")]
    [InlineData("t (s),level\n")]
    public void MetadataLinesAreSkippedUpToALimitAndThenNeedAFlag(string header)
    {
        string WithMetadata(int lines) => Table(Lines("", lines, line => $"Gain{line},{line % 7}") + header, "{s},{v}");
        Assert.Equal(Samples(Count), Values(OpenText(WithMetadata(999))));
        Assert.Contains("--skip 100000", ReadError(WithMetadata(100_000)));
        Assert.Equal(Samples(Count), Values(OpenText(WithMetadata(100_000), new() { Skip = 100_000 })));
    }

    [Fact]
    public void WithNoRateFrequenciesAreInCyclesPerSample()
    {
        (_, string results, string messages) = Run("spectrum", Text(Table("n,level\n", "{i},{v}")));
        Assert.Contains("cycles per sample", messages);
        Assert.Contains("cycles/sample", results);
    }

    [Fact]
    public void ADamagedTableIsReadOrRejected()
    {
        var random = new Random(10);
        string[][] commands =
            [["spectrum"], ["psd"], ["fft", "--dims", "2"], ["solve"], ["denoise", "--column", "all"]];
        IEnumerable<byte[]> originals = Layouts
            .Select(layout => layout.Data)
            .Select(((string Header, string Row, double? Rate) layout) => Table(layout.Header, layout.Row))
            .Select(table => Encoding.UTF8.GetBytes(table))
            .Concat(Directory.GetFiles(DataFile("Released"), "*.csv").Order().Select(File.ReadAllBytes));
        foreach (byte[] damaged in originals.SelectMany(original => Mutations.Of(original, random, 50)))
        {
            string[] command = commands[random.Next(commands.Length)];
            Exception? failure = Record.Exception(
                () => Assert.DoesNotMatch(
                    Mutations.FrameworkErrors, Pipe(damaged, [.. command, "-", "--json"]).Messages));
            Assert.True(
                failure is null, $"{command[0]} of {Regex.Escape(Encoding.UTF8.GetString(damaged))}: {failure}");
        }
    }

    /// <summary>
    /// Fills a row's template: {i} is the index, {s} and {ms} the time, {0s} the seconds of a clock, and {v} the value.
    /// {S} and {V} have a decimal comma.
    /// </summary>
    private static string Table(string header, string template) => Lines(header, Count, row => template
        .Replace("{i}", $"{row}")
        .Replace("{ms}", $"{2 * row}")
        .Replace("{0s}", $"{row * 0.002:00.000}")
        .Replace("{s}", $"{row * 0.002:F3}")
        .Replace("{S}", $"{row * 0.002:F3}".Replace('.', ','))
        .Replace("{v}", $"{Sample(row):F2}")
        .Replace("{V}", $"{Sample(row):F2}".Replace('.', ',')));
}
