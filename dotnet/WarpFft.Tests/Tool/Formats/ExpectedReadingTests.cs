using System.Globalization;
using System.Text.Json.Nodes;

namespace WarpFft.Tests.Tool.Formats;

/// <summary>The files in the shared folder small/, with the readings that its expected.tsv gives.</summary>
public class ExpectedReadingTests : FormatTest
{
    /// <summary>What each message must say, for the rows whose reading is a refusal or has a warning.</summary>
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
    public void EveryRowOfTheListHolds()
    {
        string[] lines = File.ReadAllLines(SharedData.File("small/expected.tsv"))[1..];
        Assert.NotEmpty(lines);
        Assert.All(lines, line => Check(line.Split('\t')));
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
        Results("fft", SharedData.File("small/burst.sigmf-meta"), "--json"),
        Results("fft", SharedData.File("small/burst.sigmf-data"), "--json"));

    private static void Check(string[] fields)
    {
        string name = fields[0];
        string[] flags = fields[1] == "-" ? [] : fields[1].Split(' ');
        (int exit, string results, string messages) =
            Run(["spectrum", SharedData.File($"small/{name}"), .. flags, "--json"]);
        if (s_messages.TryGetValue(name, out string? pattern))
        {
            Assert.Matches(pattern, messages);
        }
        else
        {
            Assert.DoesNotContain("warning", messages);
        }

        bool isRefusal = fields[2] == "-";
        Assert.True(exit == (isRefusal ? 1 : 0), messages);
        if (isRefusal)
        {
            return;
        }

        JsonNode json = JsonNode.Parse(results)!;
        Assert.True(fields[2] == "any" || fields[2] == $"{json["samples"]}", messages);
        Assert.True(fields[3] == "-" || Parse(fields[3]) == (double)json["rate"]!, messages);
        double binWidth = (double)json["rate"]! / (int)json["samples"]!;
        Assert.Equal(Parse(fields[4]), (double)json["peaks"]![0]!["frequency"]!, binWidth / 100);
    }

    private static double Parse(string text) => double.Parse(text, CultureInfo.InvariantCulture);
}
