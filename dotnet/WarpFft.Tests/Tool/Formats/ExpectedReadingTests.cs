using System.Globalization;
using System.Text.Json.Nodes;

namespace WarpFft.Tests.Tool.Formats;

/// <summary>The public test files in <c>small/</c>, against the results in its <c>expected.tsv</c>.</summary>
public class ExpectedReadingTests : FormatTest
{
    /// <summary>The pattern that the message must match, for each file that gives an error or a warning.</summary>
    private static readonly Dictionary<string, string> s_messages = new()
    {
        ["decibel-samples.txt"] = "in dB.*Export linear values",
        ["already-a-spectrum.txt"] = "a spectrum already",
        ["padded-24-bit.wav"] = "24-bit samples in 4 bytes",
        ["overload-code.csv"] = "Line 32 .*overload",
        ["size-zero.wav"] = "warning.*All 256 were read",
        ["stale-size.wav"] = "warning.*All 256 were read",
        ["bad-first-cell.csv"] = "warning.*'OVER' in column 2 'load'.*left out",
        ["rows-missing.csv"] = "warning.*interpolated",
        ["rate-halves.csv"] = "warning.*interpolated",
    };

    [Fact]
    public void EveryFileGivesItsExpectedResult()
    {
        string[] lines = File.ReadAllLines(SharedData.File("small/expected.tsv"))[1..];
        Assert.NotEmpty(lines);
        Assert.All(lines, line => Check(Expectation.Parse(line)));
    }

    [Fact]
    public void SerialDatesGiveCyclesPerDay() =>
        Assert.Equal("cycles/day", (string?)Json("spectrum", SharedData.File("small/serial-dates.csv"))["unit"]);

    [Fact]
    public void TextThatIsNotUtf8StillGivesItsNumbers()
    {
        JsonNode json = Json("spectrum", SharedData.File("small/windows-1252.csv"));
        Assert.Equal(64, (int)json["samples"]!);
        Assert.Matches("not UTF-8.*--encoding", (string?)json["warnings"]![0]);
    }

    [Fact]
    public void TheDataFileOpensASigMFRecordingToo() => Assert.Equal(
        RunOk("fft", SharedData.File("small/burst.sigmf-meta"), "--json"),
        RunOk("fft", SharedData.File("small/burst.sigmf-data"), "--json"));

    private static void Check(Expectation expected)
    {
        string[] flags = expected.Flags == "-" ? [] : expected.Flags.Split(' ');
        (int exit, string results, string messages) =
            Run(["spectrum", SharedData.File($"small/{expected.Name}"), .. flags, "--json"]);
        if (s_messages.TryGetValue(expected.Name, out string? pattern))
        {
            Assert.Matches(pattern, messages);
        }
        else
        {
            Assert.DoesNotContain("warning", messages);
        }

        bool isRejected = expected.Samples == "-";
        Assert.True(exit == (isRejected ? 1 : 0), messages);
        if (isRejected)
        {
            return;
        }

        JsonNode json = JsonNode.Parse(results)!;
        Assert.True(expected.Samples == "any" || expected.Samples == $"{json["samples"]}", messages);
        Assert.True(expected.Rate == "-" || Parse(expected.Rate) == (double)json["rate"]!, messages);
        double binWidth = (double)json["rate"]! / (int)json["samples"]!;
        Assert.Equal(Parse(expected.Peak), (double)json["peaks"]![0]!["frequency"]!, binWidth / 100);
    }

    private static double Parse(string text) => double.Parse(text, CultureInfo.InvariantCulture);

    /// <summary>A line of <c>expected.tsv</c>. A field that does not apply is "-".</summary>
    private sealed record Expectation(string Name, string Flags, string Samples, string Rate, string Peak)
    {
        public static Expectation Parse(string line) =>
            line.Split('\t') is [string name, string flags, string samples, string rate, string peak, ..]
                ? new Expectation(name, flags, samples, rate, peak)
                : throw new InvalidDataException($"Too few fields in: {line}");
    }
}
