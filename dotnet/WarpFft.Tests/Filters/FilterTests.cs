using System.Numerics;
using System.Text.Json;

namespace WarpFft.Tests.Filters;

/// <summary>Filter design and IIR filtering, against SciPy's results and the filters' definitions.</summary>
public class FilterTests
{
    private const double Rate = 48_000;

    private static readonly FilterCase[] s_cases =
    [
        .. File.ReadLines(Path.Combine(AppContext.BaseDirectory, "Filters", "filter-cases.jsonl")).Skip(1)
            .Select(line => JsonSerializer.Deserialize<FilterCase>(line, JsonSerializerOptions.Web)! with
            {
                Text = line[..line.IndexOf("\"size\"", StringComparison.Ordinal)],
            }),
    ];

    private static readonly IirFilter s_voiceBand = FilterDesign.Butterworth(FilterBand.BandPass(300, 3400, Rate), 5);

    [Fact]
    public void FirTapsMatchSciPy() => Assert.All(CasesOf(isFir: true), each =>
    {
        Window? window = each.Window switch { "hann" => Window.Hann, "kaiser" => Window.Kaiser(8.6), _ => null };
        Fingerprint.Verify(each.Taps, FilterDesign.Fir(each.GetBand(), each.Size, window), 1e-12, each.Text);
    });

    [Fact]
    public void IirFiltersMatchSciPyInBothPrecisions() => Assert.All(CasesOf(isFir: false), each =>
    {
        IirFilter filter = each.Design == "notch"
            ? FilterDesign.Notch(each.Cutoffs[0], Rate, each.Size)
            : FilterDesign.Butterworth(each.GetBand(), each.Size);
        var options = new IirOptions { Channels = 3 };
        double[] samples = Fingerprint.Noise(3 * 700, seed: 1);
        float[] singles = Array.ConvertAll(samples, sample => (float)sample);
        string label = $"{each.Text} {each.Size}";
        Fingerprint.Verify(each.Causal, filter.Apply(samples, options), 1e-11, label);
        Fingerprint.Verify(each.ZeroPhase, filter.ApplyZeroPhase(samples, options), 1e-11, label);
        Fingerprint.Verify(each.Causal, Widen(filter.Apply(singles, options)), 1e-7, label);
        Fingerprint.Verify(each.ZeroPhase, Widen(filter.ApplyZeroPhase(singles, options)), 1e-7, label);
    });

    /// <summary>
    /// A Butterworth low-pass has a squared gain of 1 / (1 + (tan(pi f) / tan(pi cutoff))^(2 order)).
    /// </summary>
    [Fact]
    public void EveryOrderHasTheButterworthGain()
    {
        var random = new Random(1);
        for (int order = 1; order <= 32; order++)
        {
            double cutoff = 0.001 + (0.49 * random.NextDouble());
            double[,] sections = FilterDesign.Butterworth(FilterBand.LowPass(cutoff, 1), order).GetSections();
            foreach (double frequency in (double[])[0, cutoff, 0.45 * random.NextDouble()])
            {
                var delay = Complex.FromPolarCoordinates(1, -2 * Math.PI * frequency);
                Complex Polynomial(int row, int first) =>
                    sections[row, first] + (delay * (sections[row, first + 1] + (delay * sections[row, first + 2])));
                double gain = Enumerable.Range(0, sections.GetLength(0))
                    .Aggregate(1.0, (product, row) => product * (Polynomial(row, 0) / Polynomial(row, 3)).Magnitude);
                double ratio = double.TanPi(frequency) / double.TanPi(cutoff);
                Assert.Equal(1, gain * Math.Sqrt(1 + Math.Pow(ratio, 2 * order)), 1e-9);
            }
        }
    }

    /// <summary>With coefficients or state in single precision, this step response would stay below 0.1.</summary>
    [Fact]
    public void AVeryLowCutoffSettlesOnSinglePrecisionSamples()
    {
        float[] step = [.. Enumerable.Repeat(1f, 10 * (int)Rate)];
        Assert.Equal(1, FilterDesign.Butterworth(FilterBand.LowPass(1, Rate)).Apply(step)[^1], 1e-6);
    }

    [Theory]
    [InlineData(false)]
    [InlineData(true)]
    public void LayoutsThreadsAndIntegerSamplesGiveTheSameBits(bool isZeroPhase)
    {
        const int Channels = 5;
        const int Length = 20_001;
        short[] planar = [.. Fingerprint.Noise(Channels * Length, seed: 2).Select(value => (short)(40_000 * value))];
        float[] scaled = Array.ConvertAll(planar, sample => sample / 32768f);
        var alone = new IirOptions { Channels = Channels, MaxThreads = 1 };
        var shared = new IirOptions { Channels = Channels, IsInterleaved = true };
        short[] interleaved = Interleave(planar, Channels);
        Assert.Equal(
            Interleave(
                isZeroPhase ? s_voiceBand.ApplyZeroPhase(scaled, alone) : s_voiceBand.Apply(scaled, alone), Channels),
            isZeroPhase ? s_voiceBand.ApplyZeroPhase(interleaved, shared) : s_voiceBand.Apply(interleaved, shared));
    }

    [Fact]
    public void AStreamInPlaceGivesTheBitsOfOneCallAndAllocatesNothing()
    {
        var options = new IirOptions { Channels = 2, IsInterleaved = true };
        double[] samples = Fingerprint.Noise(2 * 3000, seed: 3);
        double[] expected = s_voiceBand.Apply(samples, options);
        StreamingIir stream = s_voiceBand.CreateStream(options);
        stream.Write([double.NaN, 1], new double[2]);
        stream.Reset();

        var random = new Random(1);
        long before = GC.GetAllocatedBytesForCurrentThread();
        for (Span<double> rest = samples; !rest.IsEmpty;)
        {
            Span<double> block = rest[..Math.Min(rest.Length, 2 * random.Next(400))];
            stream.Write(block, block);
            rest = rest[block.Length..];
        }

        Assert.Equal(before, GC.GetAllocatedBytesForCurrentThread());
        Assert.Equal(expected, samples);
    }

    [Fact]
    public void ANaNStaysInItsChannelAndSilenceEndsInZeros()
    {
        double[] samples = new double[2 * 100_000];
        samples[0] = 1;
        samples[3] = double.NaN;
        double[] result = s_voiceBand.Apply(samples, new IirOptions { Channels = 2, IsInterleaved = true });
        Assert.NotEqual(0, result[20]);
        Assert.Equal([0, double.NaN], result[^2..]);
        Assert.Empty(s_voiceBand.Apply(Array.Empty<float>()));
    }

    [Fact]
    public void SectionsFromElsewhereAreDividedByTheirA0()
    {
        var filter = new IirFilter(new double[,] { { 2, 0, 0, 2, -1, 0 } });
        Assert.Equal(new[,] { { 1, 0, 0, 1, -0.5, 0 } }, filter.GetSections());
        Assert.Equal([1, 0.5, 0.25], filter.Apply([1.0, 0, 0]));
    }

    [Fact]
    public void BadArgumentsAreRefusedWithTheAllowedValues()
    {
        var lowPass = FilterBand.LowPass(1000, Rate);
        var stereo = new IirOptions { Channels = 2 };
        float[] memory = new float[8];
        (string? Parameter, string Cause, Action Call)[] refusals =
        [
            ("cutoff", "below the Nyquist frequency of 24000, but is 24000", () => FilterBand.LowPass(24_000, Rate)),
            ("cutoff", "but is NaN", () => FilterBand.HighPass(double.NaN, Rate)),
            ("low", "above 0", () => FilterBand.BandPass(0, 100, Rate)),
            ("high", "The band is empty", () => FilterBand.BandStop(100, 100, Rate)),
            ("sampleRate", "above 0, but is 0", () => FilterBand.LowPass(100, 0)),
            ("sampleRate", "above 0, but is -1", () => FilterDesign.Notch(50, -1)),
            ("quality", "above 0.5", () => FilterDesign.Notch(12_000, Rate, 0.5)),
            ("quality", "some width", () => FilterDesign.Notch(50, Rate, double.PositiveInfinity)),
            ("order", "from 1 to 32", () => FilterDesign.Butterworth(lowPass, 33)),
            ("band", "stable", () => FilterDesign.Butterworth(FilterBand.LowPass(1e-9, Rate))),
            ("taps", "odd count of taps", () => FilterDesign.Fir(FilterBand.HighPass(100, Rate), 64)),
            ("taps", "from 1 to", () => FilterDesign.Fir(lowPass, 0)),
            ("taps", "pass nothing", () => FilterDesign.Fir(lowPass, 2, Window.Hann)),
            ("sections", "6 values", () => _ = new IirFilter(new double[1, 5])),
            ("sections", "a0 must not be 0", () => _ = new IirFilter(new double[1, 6])),
            ("signal", "at least 34, but has 33", () => s_voiceBand.ApplyZeroPhase(new float[33])),
            ("signal", "2 channels", () => s_voiceBand.Apply(new float[3], stereo)),
            (null, "stable", () => new IirFilter(new double[,] { { 1, 0, 0, 1, -1, 0 } }).ApplyZeroPhase(memory)),
            ("block", "2 channels", () => s_voiceBand.CreateStream(stereo).Write(new float[3], new float[3])),
            ("destination", "4 values", () => s_voiceBand.CreateStream().Write(new float[4], new float[3])),
            ("destination", "overlap", () => s_voiceBand.CreateStream().Write(memory.AsSpan(1), memory.AsSpan(0, 7))),
        ];
        Assert.All(refusals, refusal =>
        {
            ArgumentException failure = Assert.ThrowsAny<ArgumentException>(refusal.Call);
            Assert.Contains(refusal.Cause, failure.Message);
            Assert.Equal(refusal.Parameter, failure.ParamName);
        });
    }

    private static FilterCase[] CasesOf(bool isFir)
    {
        FilterCase[] cases = Array.FindAll(s_cases, each => each.Design == "fir" == isFir);
        Assert.NotEmpty(cases);
        return cases;
    }

    private static double[] Widen(float[] values) => Array.ConvertAll(values, value => (double)value);

    private static T[] Interleave<T>(T[] planar, int channels) =>
        [.. planar.Select((_, index) => planar[(index % channels * (planar.Length / channels)) + (index / channels)])];

    /// <summary>A line of <c>filter-cases.jsonl</c>. Its size is the order, the taps or the quality factor.</summary>
    private sealed record FilterCase(
        string Design,
        string? Band,
        double[] Cutoffs,
        int Size,
        string? Window,
        double[]? Taps,
        double[]? Causal,
        double[]? ZeroPhase)
    {
        public string Text { get; init; } = "";

        public FilterBand GetBand() => Band switch
        {
            "lowpass" => FilterBand.LowPass(Cutoffs[0], Rate),
            "highpass" => FilterBand.HighPass(Cutoffs[0], Rate),
            "bandpass" => FilterBand.BandPass(Cutoffs[0], Cutoffs[1], Rate),
            _ => FilterBand.BandStop(Cutoffs[0], Cutoffs[1], Rate),
        };
    }
}
