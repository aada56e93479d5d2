using System.Globalization;
using System.Text.Json.Nodes;

namespace WarpFft.Tests.Tool;

/// <summary>The times and dates that results are labelled with.</summary>
public class TimeAxisTests : ToolTest
{
    public static MatrixTheoryData<string, int> Correlations => new(["full", "same", "valid", "circular"], [7, 8]);

    [Theory]
    [MemberData(nameof(Correlations))]
    public void ACorrelationPeaksWhereThePatternStarts(string mode, int taps)
    {
        double[] pattern = Fingerprint.Noise(taps, 5);
        double GetSample(int n) => n >= 8 && n < 8 + taps ? pattern[n - 8] : 0;
        string[] flags = [Npy([taps], pattern), "--correlate", "--mode", mode];
        string table = Csv("time (s),level", 30, n => $"{100 + (n / 2.0)},{GetSample(n)}");
        Assert.Equal("104", FindPeakLabel(RunOk(["convolve", table, .. flags])));

        string array = Npy([30], [.. Enumerable.Range(0, 30).Select(GetSample)]);
        Assert.Equal("8", FindPeakLabel(RunOk(["convolve", array, .. flags])));

        JsonNode json = Json(["convolve", table, .. flags]);
        double[] values = Numbers(json["values"]);
        Assert.Equal(104, (double)json["firstTime"]! + (Array.IndexOf(values, values.Max()) / 2.0));
    }

    [Theory]
    [MemberData(nameof(Correlations))]
    public void ACorrelationOfImagesPeaksAtThePatternsFirstPixel(string mode, int columns)
    {
        const int Rows = 4;
        const int Size = 20;
        double[] pattern = Fingerprint.Noise(Rows * columns, 5);
        double[] image = new double[Size * Size];
        for (int row = 0; row < Rows; row++)
        {
            pattern.AsSpan(row * columns, columns).CopyTo(image.AsSpan(((5 + row) * Size) + 9));
        }

        string[] flags = [Npy([Rows, columns], pattern), "--correlate", "--mode", mode];
        Assert.Equal("5,9", FindPeakLabel(RunOk(["convolve", Npy([Size, Size], image), .. flags])));
        string lastAxisOfOne = Npy([Size, Size, 1], image);
        Assert.Equal("5,9,0", FindPeakLabel(RunOk(["convolve", lastAxisOfOne, .. flags, "--axis", "1"])));
    }

    [Fact]
    public void SignalsAlongTheFirstAxisKeepTheirTimes()
    {
        double[] pattern = [5, 7, 9, 15];
        double[] samples = new double[12 * 20];
        for (int index = 0; index < pattern.Length; index++)
        {
            samples[((4 + index) * 20) + 1] = pattern[index];
        }

        string[] correlate = ["convolve", Npy([12, 20], samples), Npy([4], pattern), "--correlate", "--axis", "0"];
        Assert.Equal("4,1", FindPeakLabel(RunOk(correlate)));
        RunOk([.. correlate, "--rate", "2", "-o", TempPath("out.csv")]);
        Assert.Equal("2,1", FindPeakLabel(File.ReadAllText(TempPath("out.csv"))));

        // Read back, the array has the same shape and times, although its time axis is the shorter one.
        string again = RunOk("convolve", TempPath("out.csv"), Npy([1], [1]));
        Assert.Equal(GetLabels(File.ReadAllText(TempPath("out.csv"))), GetLabels(again));
        JsonNode spectrum = Json("spectrum", TempPath("out.csv"), "--column", "2");
        Assert.Equal((15, 2), ((int)spectrum["samples"]!, (double)spectrum["rate"]!));
        Assert.Equal(1, (double)Json("fft", TempPath("out.csv"), "--axis", "1")["rate"]!);
    }

    [Theory]
    [InlineData(1, 0)]
    [InlineData(3, 14)]
    [InlineData(1, -1)]
    public void MonthlyDatesAreKept(int months, int daysAfterTheFirst)
    {
        string GetDate(int n) =>
            $"{new DateTime(1990, 3, 1).AddMonths(n * months).AddDays(daysAfterTheFirst):yyyy-MM-dd}";
        string table = Csv("date,level", 60, n => $"{GetDate(n)},{n % 7}");
        string csv = RunOk("convolve", table, Npy([3], [1, 1, 1]), "--correlate");
        Assert.Equal(Enumerable.Range(-2, 62).Select(GetDate), GetLabels(csv).Skip(1));
    }

    [Fact]
    public void APatternLongerThanTheSignalStartsBeforeIt()
    {
        string pattern = Npy([6], [0, 0, 0, 1, 2, 0]);
        string csv = RunOk("convolve", Npy([2], [1, 2]), pattern, "--correlate", "--mode", "valid");
        Assert.Equal("-3", FindPeakLabel(csv));
    }

    [Fact]
    public void LagsBeforeMidnightAreWrittenAndReadBack()
    {
        string table = Csv("when,level", 64, n => $"00:00:{n / 4.0:00.00},{n % 3}");
        Json("convolve", table, Npy([3], [1, 1, 1]), "--correlate", "-o", TempPath("out.csv"));
        JsonNode json = Json("fft", TempPath("out.csv"));
        Assert.Equal((66, 4), ((int)json["samples"]!, (double)json["rate"]!));
    }

    /// <summary>The filter delays by one sample, and <c>--mode same</c> removes that delay.</summary>
    [Theory]
    [InlineData("full", "103")]
    [InlineData("valid", "103")]
    [InlineData("circular", "103")]
    [InlineData("same", "102.5")]
    public void AConvolutionKeepsTheInputsTimes(string mode, string peak)
    {
        string table = Csv("time (s),level", 12, n => $"{100 + (n / 2.0)},{(n == 5 ? 1 : 0)}");
        Assert.Equal(peak, FindPeakLabel(RunOk("convolve", table, Npy([3], [0, 1, 0]), "--mode", mode)));
    }

    [Fact]
    public void ASpectrogramKeepsTheStartTime()
    {
        string table = Csv("time (s),level", 64, n => $"{100 + (n / 8.0)},{n % 3}");
        string[] arguments = ["spectrogram", table, "--segment", "16", "--overlap", "0"];
        Assert.Equal(["time", "101", "103", "105", "107"], GetLabels(RunOk(arguments)).Distinct());
        JsonNode json = Json([.. arguments, "--plot", TempPath("plot.svg")]);
        Assert.Equal((101, 2), ((double)json["firstTime"]!, (double)json["timeStep"]!));
        Assert.Contains(">104<", File.ReadAllText(TempPath("plot.svg")));
    }

    [Fact]
    public void ResultsKeepTheDates()
    {
        var start = new DateTime(2026, 3, 1, 23, 59, 0);
        string table = Csv("when,level", 64, n => $"{start.AddSeconds(10 * n):yyyy-MM-dd HH:mm:ss},{n % 3}");
        DateTime GetFirstDate(params string[] arguments) =>
            DateTime.Parse(GetLabels(RunOk(arguments)).ElementAt(1), CultureInfo.InvariantCulture);
        Assert.Equal(start, GetFirstDate("denoise", table));
        Assert.Equal(start.AddSeconds(20), GetFirstDate("convolve", table, Npy([3], [1, 1, 1]), "--mode", "valid"));
        Assert.Equal(start.AddSeconds(-20), GetFirstDate("convolve", table, Npy([3], [1, 1, 1]), "--correlate"));
        Assert.Equal(start.AddSeconds(80), GetFirstDate("spectrogram", table, "--segment", "16"));
        JsonNode json = Json("spectrogram", table, "--segment", "16", "--from", "100");
        Assert.Equal(start.AddSeconds(180), (DateTime)json["firstDate"]!);
    }

    [Fact]
    public void AFilterAtAnotherRateIsRejected()
    {
        string Table(double rate, string name) => Csv("time (s),level", 400, n => $"{n / rate:F6},{n % 3}", name);
        string signal = Table(44100, "signal.csv");
        Assert.Matches("filter at 40000 Hz.*--rate", RunError("convolve", signal, Table(40000, "filter.csv")));

        // The rounding of the times makes the measured rate differ slightly from the given one.
        RunOk("convolve", signal, Table(44100, "filter.csv"), "--rate", "44100");
    }

    /// <summary>The first cell of each line of a CSV.</summary>
    private static IEnumerable<string> GetLabels(string csv) =>
        csv.TrimEnd().Split('\n').Select(line => line.Split(',')[0]);

    /// <summary>The cells before the largest value in a CSV whose last column has the values.</summary>
    private static string FindPeakLabel(string csv)
    {
        IEnumerable<string[]> lines = csv.TrimEnd().Split('\n').Skip(1).Select(line => line.Split(','));
        return string.Join(',', lines.MaxBy(cells => double.Parse(cells[^1], CultureInfo.InvariantCulture))![..^1]);
    }
}
