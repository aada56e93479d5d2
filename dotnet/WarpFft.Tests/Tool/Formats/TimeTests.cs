using WarpFft.Tool.Data;

namespace WarpFft.Tests.Tool.Formats;

/// <summary>The time column of a table: date formats, uneven spacing and order.</summary>
public class TimeTests : FormatTest
{
    private const string Header = "t (s),level\n";

    private static readonly DateTime s_start = new(2025, 3, 4, 23, 50, 0);

    [Theory]
    [InlineData("time,level", "{0:yyyy-MM-ddTHH:mm:ss},{1}")]
    [InlineData("time,level", "{0:yyyy/MM/dd HH:mm:ss},{1}")]
    [InlineData("time,level", "{0:dd/MM/yyyy HH:mm:ss},{1}")]
    [InlineData("time,level", "{0:M/d/yy h:mm:ss tt},{1}")]
    [InlineData("time;level", "{0:dd.MM.yyyy HH:mm:ss,fff};{1}")]
    [InlineData("time,level", "{0:dd-MMM-yyyy HH:mm:ss},{1}")]
    [InlineData("time,level", "\"{0:dddd, MMMM d, yyyy HH:mm:ss}\",{1}")]
    [InlineData("date,time,level", "{0:dd/MM/yyyy,HH:mm:ss},{1}")]
    [InlineData("date,time,level", "{0:yyyyMMdd,HH:mm:ss},{1}")]
    [InlineData("", "{0:dd MMM yyyy HH:mm:ss} {1}")]
    [InlineData("", "{0:yyyy-MM-dd hh:mm:ss tt} {1}")]
    public void EveryDateFormatGivesTheSameTimes(string header, string format)
    {
        string Line(int row) => string.Format(null, format, s_start.AddSeconds(20 * row), Sample(row));
        SignalArray signal = OpenText(Lines($"{header}\n", 64, Line), warn: Assert.Fail);
        Assert.Equal(Samples(64), Values(signal));
        Assert.Equal((0.05, s_start), (signal.Time!.Rate, signal.Time.DateOf(0)));
    }

    [Fact]
    public void ADatedFirstRowWithAWordIsNotTakenForTheHeader()
    {
        List<string> warnings = [];
        string text = Lines("date,load\n2025-02-28,OVER\n", 20, row => $"2025-03-{row + 1:00},{Sample(row)}");
        Assert.Equal("load", OpenText(text, warn: warnings.Add).Label.Name);
        Assert.Contains("Line 2 has 'OVER'", Assert.Single(warnings));
    }

    [Fact]
    public void AFirstValueInNonAsciiDigitsIsNotSkipped() => Assert.Contains(
        "Line 2", ReadError(Lines($"{Header}0,\uFF11\n", 20, row => $"{row + 1},{Sample(row)}")));

    [Fact]
    public void ATimeOfDayContinuesPastMidnight()
    {
        string text = Lines("time,level\n", 64, row => $"{s_start.AddSeconds(20 * row):HH:mm:ss},{Sample(row)}");
        Assert.Equal(0.05, OpenText(text).Time!.Rate);
    }

    [Fact]
    public void DatesThatAreEvenlySpacedBothDayFirstAndMonthFirstAreRejected()
    {
        string Table(int days) => Lines("date,level\n", days, row => $"01/{row + 1:00}/2025,{Sample(row)}");
        Assert.Contains("day first or month first", ReadError(Table(12)));
        Assert.Equal((1, "day"), (OpenText(Table(13)).Time!.Rate, OpenText(Table(13)).Time!.Unit));
    }

    [Theory]
    [InlineData("dd/MM/yyyy")]
    [InlineData("MM/dd/yyyy")]
    public void SeveralYearsOfMonthlyDatesDetermineTheDateOrder(string format)
    {
        string Line(int row) => $"{new DateTime(1990, 1, 1).AddMonths(row).ToString(format, null)},{Sample(row)}";
        Assert.Equal(12 / 365.25, OpenText(Lines("date,level\n", 120, Line), warn: Assert.Fail).Time!.Rate, 1e-5);
    }

    [Fact]
    public void SerialDatesUnderTheNameTimeAreAmbiguous() => Assert.Contains(
        "dates in days", ReadError(Lines("time,level\n", 48, row => $"{46082 + (row / 24.0):F8},{Sample(row)}")));

    [Theory]
    [InlineData(44_100, 1e-6, 0)]
    [InlineData(300, 1e-3, 0)]
    [InlineData(50, 0.015625, 0)]
    [InlineData(100, 0.015625, 0)]
    [InlineData(250, 1, 0)]
    [InlineData(128, 1e-6, 0.3)]
    [InlineData(1 / 0.003, 1e-3, 0)]
    public void ClockResolutionAndJitterDoNotCauseResampling(double rate, double tick, double jitterInSteps)
    {
        var random = new Random(3);
        double Time(int row) => 7.3 + ((row + (jitterInSteps * ((2 * random.NextDouble()) - 1))) / rate);
        string text = Lines(Header, 3000, row => $"{Math.Floor((Time(row) / tick) + 1e-6) * tick:F6},{Sample(row)}");
        SignalArray signal = OpenText(text, warn: Assert.Fail);
        Assert.Equal(Samples(3000), Values(signal));
        Assert.Equal(rate, signal.Time!.Rate);
    }

    /// <summary>Whichever rows are missing, the result is the sine on an evenly spaced grid.</summary>
    [Fact]
    public void UnevenSamplesOfASineGiveTheSameSine()
    {
        var random = new Random(16);
        for (int trial = 0; trial < 60; trial++)
        {
            int count = random.Next(50, 1500);
            double drift = trial % 2 * (0.05 + (0.3 * random.NextDouble()));
            int[] lost = [.. new int[1 + random.Next(count / 30)].Select(_ => 3 * random.Next(1, count / 3))];
            double Time(int row) => 4 + (row * (1 + (drift * row / count)) / 100);
            double[] times = [.. Enumerable.Range(0, count + 1).Except(lost).Select(Time)];
            static double Sine(double time) => double.SinPi(2 * 5 * time);

            List<string> warnings = [];
            SignalArray signal =
                OpenText(Lines(Header, times.Length, row => $"{times[row]},{Sine(times[row])}"), warn: warnings.Add);
            Assert.Contains("interpolated", Assert.Single(warnings));
            Assert.Equal((times.Length, times[0]), (signal.Length, signal.Time!.Start));
            Assert.Equal(times[^1], signal.Time.TimeOf(times.Length - 1), 1e-9);
            Assert.All(Values(signal), (value, index) => Assert.Equal(Sine(signal.Time.TimeOf(index)), value, 0.03));
        }
    }

    /// <summary>Expected values are from scipy.interpolate.CubicSpline with bc_type="natural".</summary>
    [Fact]
    public void InterpolationIsANaturalCubicSpline()
    {
        double[] times = [0, 1, 2, 3, 4, 5, 7, 9, 11, 13];
        double[] values = Values(OpenText(Lines(Header, times.Length, row => $"{times[row]},{Sample(row)}")));
        double[] expected =
        [
            -12.5, -0.5598456385, -5.6900959331, 6.1136329035, -16.2243907814,
            -4.9409213737, 10.5382034269, 5.3632070676, -2.1531740316, 4.5,
        ];
        Assert.All(values, (value, index) => Assert.Equal(expected[index], value, 1e-9));
    }

    [Fact]
    public void ALongGapIsBridgedWithoutOvershoot()
    {
        string text = Lines(Header, 2000, row => $"{(row < 1000 ? row : row + 150)},{double.SinPi(row / 2.5)}");
        Assert.All(Values(OpenText(text)), value => Assert.InRange(value, -1.01, 1.01));
    }

    [Theory]
    [InlineData("n,level\n", 1 << 20)]
    [InlineData("", 64)]
    public void RowsMissingFromACounterArePlacedByTheStatedRate(string header, int period)
    {
        int Count(int row) => row < 150 ? row : row + 2;
        string text = Lines($"Sample Rate: 100\n{header}", 300, row => $"{Count(row) % period},{Count(row) / 2.0}");
        SignalArray signal = OpenText(text);
        Assert.Equal(100 * 299 / 301.0, signal.Time!.Rate, 1e-9);
        Assert.All(Values(signal), (value, index) => Assert.Equal(50 * signal.Time.TimeOf(index), value, 1e-9));
    }

    [Fact]
    public void ATableWithDescendingTimesIsReversed()
    {
        SignalArray signal = OpenText(Lines(Header, 24, row => $"{5 - (row * 0.002):F3},{Sample(23 - row)}"));
        Assert.Equal(Samples(24), Values(signal));
        Assert.Equal((500, 4.954), (signal.Time!.Rate, signal.Time.Start));
    }

    [Theory]
    [InlineData("gap", "Gaps .* 17% .* line 52")]
    [InlineData("weekends", "Gaps .* 28% .* line [0-9]*[27]")]
    [InlineData("swap", "Line 53 is out of order")]
    [InlineData("restart", "Line 52 is out of order")]
    public void TimesThatCannotBeRepairedAreRejectedUnlessARateIsGiven(string fault, string pattern)
    {
        int Time(int row) => (fault, row) switch
        {
            ("gap", >= 50) => row + 20,
            ("weekends", _) => row + (row / 5 * 2),
            ("swap", 50 or 51) => 101 - row,
            ("restart", >= 50) => row - 50,
            _ => row,
        };
        string text = Lines(Header, 100, row => $"{Time(row) / 100.0},{Sample(row)}");
        Assert.Matches($"{pattern}.*--rate", ReadError(text));
        Assert.Equal(Samples(100), Values(OpenText(text, new() { Rate = 100 }, Assert.Fail)));
    }

    [Theory]
    [InlineData("xyz")]
    [InlineData("123")]
    public void ARowForEachSensorIsNotTakenForACoarseClock(string names) => Assert.Contains(
        "3 rows for each time",
        ReadError(Lines("t (s),sensor,level\n", 90, row => $"{row / 3},{names[row % 3]},{Sample(row)}")));

    [Theory]
    [InlineData(2)]
    [InlineData(4)]
    [InlineData(9)]
    public void RowsDroppedInAShortCycleAreNotTakenForRoundedTimes(int kept) => Assert.Matches(
        "twice as long.*--rate|Gaps .*--rate",
        ReadError(Lines(Header, 400, row => $"{(row + (row / kept)) / 100.0},{Sample(row)}")));

    [Theory]
    [InlineData("Time unit: ms\nTime,level\n", 2000)]
    [InlineData("Horizontal Units,us\nTime,level\n", 2e6)]
    [InlineData("Time,level\n", 2)]
    public void MetadataMayGiveTheTimeUnit(string header, double rate) =>
        Assert.Equal(rate, OpenText(Lines(header, 40, row => $"{row / 2.0},{Sample(row)}")).Time!.Rate);

    [Fact]
    public void UnixMillisecondsAreNotTakenForSeconds() => Assert.Contains(
        "'time (ms)'", ReadError(Lines("timestamp,level\n", 40, row => $"{1.7e12 + (row * 2.5)},{Sample(row)}")));

    [Theory]
    [InlineData("Sample Rate (kHz),48")]
    [InlineData("Sample Rate,48,kHz")]
    [InlineData("Sample Rate;48000;Channels;1")]
    public void MetadataAboveOneColumnGivesTheRate(string setting) =>
        Assert.Equal(48_000, OpenText(Lines($"{setting}\nlevel\n", 40, row => $"{Sample(row)}")).Time?.Rate);

    [Fact]
    public void AColumnThatNumbersCyclesIsNotTheSignal() => Assert.Equal(
        Samples(100),
        Values(OpenText(Lines("cycle,t (s),level\n", 100, row => $"{1 + (row / 20)},{row},{Sample(row)}"))));
}
