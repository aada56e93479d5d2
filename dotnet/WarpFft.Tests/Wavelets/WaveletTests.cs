using System.Globalization;
using CsCheck;

namespace WarpFft.Tests.Wavelets;

/// <summary>
/// The wavelet filters against their definitions, and the one-call methods on values worked out by hand and on invalid
/// arguments.
/// </summary>
public class WaveletTests
{
    /// <summary>
    /// The responses of the low-pass and high-pass branches add up to twice a pure delay, and their aliasing cancels.
    /// </summary>
    [Fact]
    public void EveryFilterBankReconstructsPerfectly() => Assert.All(Wavelet.Names.Select(Wavelet.FromName), wavelet =>
    {
        int taps = wavelet.FilterLength;
        double[] response = new double[2 * taps];
        double[] alias = new double[2 * taps];
        for (int index = 0; index < taps * taps; index++)
        {
            (int first, int second) = Math.DivRem(index, taps);
            double term = (wavelet.DecompositionLow.Span[first] * wavelet.ReconstructionLow.Span[second])
                + (wavelet.DecompositionHigh.Span[first] * wavelet.ReconstructionHigh.Span[second]);
            response[first + second] += term;
            alias[first + second] += first % 2 == 0 ? term : -term;
        }

        response[taps - 1] -= 2;
        Assert.InRange(
            response.Concat(alias).Max(Math.Abs), 0, wavelet.Name[..2] is "db" or "ha" or "co" ? 1e-14 : 5e-11);
    });

    [Theory]
    [MemberData(nameof(TestDevices.All), MemberType = typeof(TestDevices))]
    public void InterleavedChannelsGiveWhatContiguousOnesDo(TestDevice testDevice) => testDevice.Run(device =>
    {
        const int Channels = 3;
        const int Length = 301;
        static double[] Interleave(double[] values) => values.Transpose(Channels);
        var random = new Random(1);
        double[] signals = [.. Enumerable.Range(0, Channels * Length).Select(n => (n / 50) + random.NextDouble())];
        var contiguous = new WaveletOptions { Device = device, Channels = Channels };
        var interleaved = new WaveletOptions { Device = device, Channels = Channels, IsInterleaved = true };

        Decomposition<double> expected = Wavelet.Decompose(signals, "db2", contiguous);
        Decomposition<double> actual = Wavelet.Decompose(Interleave(signals), "db2", interleaved);
        Assert.Equal(expected.Values, actual.Values);
        Assert.Equal(Interleave(expected.Reconstruct()), actual.Reconstruct());
        Assert.Equal(
            Interleave(Wavelet.Denoise(signals, "db2", options: contiguous)),
            Wavelet.Denoise(Interleave(signals), "db2", options: interleaved));

        using WaveletPlan<double> plan = WaveletPlan.ForDouble(Length, "db2", interleaved);
        plan.Threshold(actual.Values, actual.Values, Thresholding.Fixed(0));
        Assert.Equal(expected.Values, actual.Values);
    });

    [Fact]
    public void EveryWaveletHasItsVanishingMoments() => Assert.All(Wavelet.Names.Select(Wavelet.FromName), wavelet =>
    {
        int[] orders =
        [
            .. string.Concat(wavelet.Name.SkipWhile(char.IsLetter))
                .Split('.')
                .Select(order => order == "" ? 1 : int.Parse(order, CultureInfo.InvariantCulture)),
        ];

        // The names bior5.5 and rbio5.5 do not give their numbers of vanishing moments.
        orders = orders is [5, 5] ? [6, 4] : orders;
        (int decomposing, int reconstructing) = wavelet.Name[..2] switch
        {
            "co" => (2 * orders[0], 2 * orders[0]),
            "rb" => (orders[1], orders[0]),
            _ => (orders[0], orders[^1]),
        };
        foreach ((double[] high, int moments) in new[]
        {
            (wavelet.DecompositionHigh.ToArray(), decomposing),
            (wavelet.ReconstructionHigh.ToArray(), reconstructing),
        })
        {
            double Moment(int power)
            {
                double[] terms =
                    [.. high.Select((tap, index) => tap * Math.Pow(index + 0.25 - (high.Length / 2), power))];
                return Math.Abs(terms.Sum()) / terms.Sum(Math.Abs);
            }

            Assert.InRange(Enumerable.Range(0, moments).Max(Moment), 0, 1e-9);
            Assert.True(
                moments > 10 || Moment(moments) > 1e-5, "The wavelet has more vanishing moments than its name says.");
        }
    });

    [Theory]
    [MemberData(nameof(Targets.Devices), MemberType = typeof(Targets))]
    public void TheHaarTransformGivesItsKnownValues(Target target)
    {
        static double[] Round(Span<double> values, double scale = 1) =>
            [.. values.ToArray().Select(value => Math.Round(value * scale, 10))];
        Decomposition<double> signal = Wavelet.Decompose(
            [0.0, 0, 0, 0, 1, 3, 10, 20], " Haar", new() { Device = target.GetDevice(), Channels = 2 });
        Assert.Equal([17], Round(signal.GetApproximation(1)));
        Assert.Equal([-13], Round(signal.GetDetail(2, 1)));
        Assert.Equal([-2, -10], Round(signal.GetDetail(1, 1), Math.Sqrt(2)));
        signal.Threshold(Thresholding.Fixed(8, ThresholdMode.Hard));
        Assert.Equal([0, 0, 0, 0, 2, 2, 15, 15], Round(signal.Reconstruct()));

        ImageDecomposition<float> image = Wavelet.Decompose(
            new float[,] { { 1, 2, 2 }, { 5, 10, 10 } }, "haar", new() { Device = target.GetDevice() });
        Assert.Equal([9, 12, -6, -8, -3, 0, 2, 0], image.Values.Select(value => Math.Round(value, 4)));
        Assert.Equal(-3, image.GetDetail(1, WaveletOrientation.Vertical)[0], 1e-5);
        Assert.Equal([1, 2, 2, 5, 10, 10], image.Reconstruct().Cast<float>().Select(value => Math.Round(value, 4)));
        Assert.Equal(
            [3.5, 3.5, 3.5, 3.5],
            Round(Wavelet.Denoise(new double[,] { { 1, 2 }, { 5, 6 } }, "haar", Thresholding.Fixed(4))
                .Cast<double>()
                .ToArray()));
    }

    [Fact]
    public void SoftAndHardThresholdsGiveTheirKnownValues()
    {
        double[] values = [-3, -2, -1, 0, 2.5, double.NaN];
        Assert.Equal([-1, 0, 0, 0, 0.5, double.NaN], Wavelet.Threshold(values, 2));
        Assert.Equal([-3, -2, 0, 0, 2.5, double.NaN], Wavelet.Threshold(values, 2, ThresholdMode.Hard));
    }

    [Fact]
    public void AnyImageRoundTripsWithItsShape() =>
        Gen.Select(
            Gen.Int[2, 40],
            Gen.Int[2, 150],
            Gen.Int[0, Wavelet.Names.Count - 1].Select(index => Wavelet.Names[index]),
            Gen.Enum<WaveletMode>())
            .Sample(
                (rows, columns, name, mode) =>
                {
                    double[] pixels = Fingerprint.Noise(rows * columns, rows);
                    double[,] image = new double[rows, columns];
                    Buffer.BlockCopy(pixels, 0, image, 0, 8 * pixels.Length);
                    ImageDecomposition<double> bands =
                        Wavelet.Decompose(image, name, new() { Mode = mode, Levels = 1 });
                    double[,] back = bands.Reconstruct();
                    double tolerance = 1e-10 * Math.Max(1, bands.Values.Max(Math.Abs));
                    return back.GetLength(0) == rows && Fixture.Distance(pixels, [.. back.Cast<double>()]) < tolerance;
                },
                seed: "0000000000009",
                threads: 1);

    [Theory]
    [MemberData(nameof(TestDevices.All), MemberType = typeof(TestDevices))]
    public void ANaNStaysInItsChannelAndSilenceStaysSilent(TestDevice testDevice) => testDevice.Run(device =>
    {
        float[] signal = new float[2 * 300];
        signal[100] = float.NaN;
        float[] denoised = Wavelet.Denoise(signal, "db2", null, new() { Device = device, Channels = 2 });
        Assert.True(float.IsNaN(denoised[100]));
        Assert.Equal(new float[300], denoised[300..]);
    });

    /// <summary>
    /// The sizes are large enough for the CPU's threads to split one signal, and for a GPU to take the batch in several
    /// chunks.
    /// </summary>
    [Theory]
    [InlineData(1, 5_000_001, 5)]
    [InlineData(1500, 1301, 5)]
    public void LargeBatchesMatchOneThread(int rows, int columns, int channels)
    {
        double[] samples =
            Fingerprint.Noise((long)rows * columns * channels / (Device.Gpus.Count > 0 ? 1 : channels), 1);
        double[][] Results(WaveletOptions options)
        {
            using WaveletPlan<double> plan = rows > 1
                ? WaveletPlan.ForDouble(rows, columns, "db4", options)
                : WaveletPlan.ForDouble(columns, "db4", options);
            double[] bands = new double[samples.Length / rows / columns * plan.Layout.CoefficientCount];
            double[] denoised = new double[samples.Length];
            plan.Forward(samples, bands);
            plan.Denoise(samples, denoised);
            return [bands, denoised];
        }

        double[][] expected = Results(new() { Device = Device.Cpu, MaxThreads = 1 });
        Assert.All(Device.Gpus.Take(1).Append(Device.Cpu), device =>
            Assert.InRange(
                expected.Zip(Results(new() { Device = device, MemoryBudget = 600 << 20 }), Fixture.Distance).Max(),
                0,
                1e-13));
    }

    [Fact]
    public void InvalidArgumentsAreRejectedWithTheirCause()
    {
        double[] x = new double[64];
        using WaveletPlan<double> plan = WaveletPlan.ForDouble(32, "haar");
        (Action Call, string Cause)[] invalidCalls =
        [
            (() => Wavelet.FromName("db39"), "db38"),
            (() => Wavelet.FromName("har"), "haar"),
            (() => Wavelet.FromName("coiflet3"), "coif3"),
            (() => Wavelet.FromName("bior2,2"), "bior2.2"),
            (() => Wavelet.FromFilters([1, 1], [1], [1, 1], [1, 1]), "must hold 2 values"),
            (() => Wavelet.FromFilters([1, 1], [1, double.NaN], [1, 1], [1, 1]), "finite"),
            (() => Wavelet.FromFilters([], [], [], []), "128"),
            (() => Wavelet.Decompose(Array.Empty<double>(), "db2"), "but has 0"),
            (() => Wavelet.Decompose(x, "db2", new() { Channels = 3 }), "3 channels of equal length"),
            (() => Wavelet.Decompose(x, "db2", new() { Levels = 33 }), "32 levels at most"),
            (() => Wavelet.Decompose(x, "db2", new() { Mode = (WaveletMode)9 }), "mode"),
            (
                () => Wavelet.Decompose(x, "haar", new() { Levels = 7, Mode = WaveletMode.Reflect }),
                "level 7 would start from 1"),
            (() => Wavelet.Decompose(x, "haar").GetDetail(7), "level"),
            (() => Wavelet.Threshold(x, double.NaN), "0 or more"),
            (() => WaveletPlan.ForSingle(1 << 20, 1 << 20, "db2"), "1 to 536870912 samples"),
            (() => plan.Forward(x.AsSpan(1), new double[64]), "of 32 values, but holds 63"),
            (() => plan.Inverse(x, new double[32]), "must hold 64 values"),
            (() => plan.Denoise(x, x), "overlap"),
        ];
        Assert.All(invalidCalls, invalid =>
            Assert.Contains(invalid.Cause, Assert.ThrowsAny<ArgumentException>(invalid.Call).Message));
    }
}
