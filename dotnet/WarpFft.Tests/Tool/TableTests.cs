using System.Text;
using System.Text.Json.Nodes;
using System.Text.RegularExpressions;
using WarpFft.Tool.Data;
using WarpFft.Tool.Formats;

namespace WarpFft.Tests.Tool;

/// <summary>Text tables: public exports with the readings that their sources give, and made-up ones in the manner of others.</summary>
public class TableTests : ToolTest
{
    private const int Count = 24;

    /// <summary>A file's top, the form of a row, and the rate that it states. See <see cref="Table"/>.</summary>
    public static TheoryData<string, string, double?> Forms => new()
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
        { "#Digilent WaveForms\n#Sample rate: 500Hz\n#Samples: 24\n\n", "{v}", 500 },
        { "Sample Rate: 0.5 kHz\nindex,CH1\n", "{i},{v}", 500 },
        { "Model,MSO54\nHorizontal Units,s\nSample Interval,2e-03\nRecord Length,24\n,\nTIME,CH1\n", "{s},{v}", 500 },
        { "LECROYWR,12345,Waveform\nSegments,1,SegmentSize,24\nSegment,TrigTime,TimeSinceSegment1\n#1,01-Mar-2026 12:00:00,0\nTime,Ampl\n", "{s},{v}", 500 },
        { "Record Length,Analog:24\nSample Interval,CH1:0.002\nVertical Scale,CH1:1.00\nSource,CH1\nSecond,Volt\n", "{s},{v}", 500 },
        { "LabVIEW Measurement\t\nWriter_Version\t2\n***End_of_Header***\t\n\nDelta_X\t0,002000\t\n***End_of_Header***\t\t\nX_Value\tVoltage\tComment\n", "{S}\t{V}", 500 },
        { "Model,DLM\nBlockSize,24,24\nVUnit,V,V\nSampleRate,500,500\nHOffset,0,0\n", ",{v},7", 500 },
        { "Sample Rate: 500 Hz. Linear scale.\n\n", "{v}", 500 },
        { "'Elapsed time','MLII'\n'seconds','mV'\n", "{s},{v}", 500 },
        { "t (s),level\n", "-{s},{v}", null },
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
    [InlineData("signals/co2-mm-mlo.csv", "3", 820, 11.999, 315.71, 1)]
    public void APublicExportGivesItsSourcesReading(string name, string? column, int samples, double rate, double first, int bin)
    {
        JsonNode json = Json(["spectrum", SharedData.File(name), .. column is null ? [] : new[] { "--column", column }]);
        Assert.Equal((samples, bin), ((int)json["samples"]!, (int)json["peaks"]![0]!["bin"]!));
        Assert.Equal(rate, (double)json["rate"]!, rate * 1e-5);
        Assert.Equal(first, Open(File.ReadAllBytes(SharedData.File(name)), new() { Column = column }).ToArray().Numbers[0]);
    }

    [Fact]
    public void WithoutItsTrendCarbonDioxideHasAYearlyCycle()
    {
        JsonNode json = Json("spectrum", SharedData.File("signals/co2-mm-mlo.csv"), "--detrend", "quadratic");
        Assert.Equal((68, "cycles/year"), ((int)json["peaks"]![0]!["bin"]!, (string?)json["unit"]));
        Assert.Equal(1, (double)json["peaks"]![0]!["frequency"]!, 0.005);
    }

    [Theory]
    [MemberData(nameof(Forms))]
    public void EveryFormGivesTheSameSamples(string top, string row, double? rate) => Assert.All(["", "\n\n"], end =>
    {
        SignalArray signal = Open(Encoding.UTF8.GetBytes(Table(top, row) + end), new(ReadMode.OneSignal));
        Assert.Equal(Enumerable.Range(0, Count).Select(Value), signal.ToArray().Numbers);
        Assert.Equal(rate, signal.Time?.Rate);
    });

    [Fact]
    public void SettingsMayStandBesideTheData()
    {
        string[] settings = ["Record Length,2.4e+01", "Sample Interval,2.0e-03", "Trigger Point,12", ",", "Source,CH1"];
        string text = string.Concat(Enumerable.Range(0, Count).Select(n => $"{settings.ElementAtOrDefault(n) ?? ","},,{(n - 12) * 0.002:F3},{Value(n)},\n"));
        SignalArray signal = Open(Encoding.UTF8.GetBytes(text));
        Assert.Equal(Enumerable.Range(0, Count).Select(Value), signal.ToArray().Numbers);
        Assert.Equal(500, signal.Time?.Rate);
    }

    [Theory]
    [InlineData("{s},{v}", "0.020,", "has an empty cell in column 2")]
    [InlineData("{s},{v}", "0.020,n/a", "has 'n/a' in column 2")]
    [InlineData("{s},{v}", "0.020,NaN", "has 'NaN' in column 2")]
    [InlineData("{s},{v}", "0.020,1.5V", "has '1.5V' in column 2")]
    [InlineData("{s},{v}", ",1.5", "has an empty cell in column 1")]
    [InlineData("{s},{v}", "0.020", "has 1 cell")]
    [InlineData("{s},{v}", "0.020,1,5", "has 3 cells")]
    [InlineData("{s},{v}", "time,level", "has 'time'")]
    [InlineData("{s},{v}", "0.020,\"1.5", "opens a quote")]
    [InlineData("{s} {v}", "0.020", "has 1 cell")]
    [InlineData("{S};{V}", "0,020;1.5", "has '1.5' in column 2")]
    [InlineData("{v}", "", "is empty")]
    [InlineData("{v}", "overload", "has 'overload'")]
    public void ABadCellIsRefusedWithItsLine(string row, string bad, string cause)
    {
        string[] lines = Table(row.Replace("{s}", "time").Replace("{S}", "time").Replace("{v}", "level").Replace("{V}", "level") + "\n", row).Split('\n');
        lines[11] = bad;
        Assert.Contains($"Line 12 {cause}", Refusal("spectrum", Text(string.Join('\n', lines))));
    }

    [Theory]
    [InlineData("3,25\n1,5\n8,75\n", "--decimal comma")]
    [InlineData("a;b\n1;1.250\n2;3.500\n", "--decimal point")]
    [InlineData("time,level\n", "no column of numbers")]
    [InlineData("\0\x01\x02\x03", "--raw")]
    [InlineData("", "It is empty")]
    public void WhatIsAmbiguousOrNoTableSaysSo(string text, string cause) => Assert.Contains(cause, Refusal("fft", Text(text)));

    [Fact]
    public void TheUserSettlesWhatIsAmbiguous()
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
        Assert.All(["2", "CH 1", "ch1", "CH 1 (V)"], name => Assert.Equal(2, (int)Json("spectrum", path, "--column", name)["column"]!));
        Assert.Contains("column 3 'Current'", Refusal("spectrum", path, "--column", "CH2"));
        Assert.Contains("column 2 'CH 1 (V)' of 3, lines 2 to 25: 24 samples at 500 Hz", Run("spectrum", path).Messages);
        Assert.Equal(100, (double)Json("spectrum", path, "--rate", "100")["rate"]!);
    }

    [Theory]
    [InlineData("0.0205,1", 500, "taken to be evenly spaced")]
    [InlineData("# lost", 1, "gives no rate")]
    public void AnUnevenTimeColumnGetsAWarning(string line, double rate, string warning)
    {
        string[] lines = Table("time (s),level\n", "{s},{v}").Split('\n');
        lines[11] = line;
        JsonNode json = Json("spectrum", Text(string.Join('\n', lines)));
        Assert.Equal(rate, (double)json["rate"]!);
        Assert.Matches($"uneven.*line 1[23] .*{warning}", (string?)json["warnings"]![0]);
    }

    [Fact]
    public void WithNoRateTheToolSaysSo()
    {
        (_, string results, string messages) = Run("spectrum", Text(Table("n,level\n", "{i},{v}")));
        Assert.Contains("cycles per sample", messages);
        Assert.Contains("cycles/sample", results);
    }

    [Fact]
    public void TheToolReadsItsOwnComplexTable()
    {
        string bins = Text(Results("fft", Text("5\n7\n9\n15\n")), "bins.csv");
        Assert.Equal([5, 7, 9, 15], Numbers(Json("ifft", bins, "--length", "4")["values"]));
    }

    [Fact]
    public void ADamagedTableIsReadOrRefusedAndNothingElse()
    {
        var random = new Random(10);
        foreach (byte[] damaged in Forms.SelectMany(form => Mutations.Of(Encoding.UTF8.GetBytes(Table(form.Data.Item1, form.Data.Item2)), random, 150)))
        {
            string[] command = random.GetItems<string[]>([["spectrum"], ["psd"], ["fft", "--dims", "2"], ["solve"], ["denoise", "--wavelet", "haar"]], 1)[0];
            Exception? failure = Record.Exception(() => Assert.DoesNotMatch(Mutations.Leaks, Pipe(damaged, [.. command, "-", "--json"]).Messages));
            Assert.True(failure is null, $"{command[0]} of {Regex.Escape(Encoding.UTF8.GetString(damaged))}: {failure}");
        }
    }

    private static double Value(int n) => ((n * n * 37 % 101) - 50) / 4.0;

    /// <summary>In a row, i is the index, s and ms the time, and v the value. Capitals have a decimal comma.</summary>
    private static string Table(string top, string row) => top + string.Concat(Enumerable.Range(0, Count).Select(n => row
        .Replace("{i}", $"{n}").Replace("{ms}", $"{2 * n}").Replace("{0s}", $"{n * 0.002:00.000}")
        .Replace("{s}", $"{n * 0.002:F3}").Replace("{S}", $"{n * 0.002:F3}".Replace('.', ','))
        .Replace("{v}", $"{Value(n):F2}").Replace("{V}", $"{Value(n):F2}".Replace('.', ',')) + "\n"));
}
