using CsCheck;

namespace WarpFft.Tests.Signals;

/// <summary>Convolutions of signals with NaNs and infinities, against the direct sum.</summary>
public class MissingSampleTests
{
    [Fact]
    public void RandomShapesAndModesMatchTheDirectSum() =>
        Gen.Select(Gen.Int[1, 9], Gen.Int[1, 40], Gen.Int[1, 9], Gen.Int[1, 50], Gen.Enum<ConvolutionMode>(), Gen.Bool)
            .Sample(
                (rows, columns, filterRows, filterColumns, mode, isCorrelation) =>
                {
                    bool isInvalid = mode == ConvolutionMode.Valid
                        && (rows - filterRows) * (columns - filterColumns) < 0;
                    CheckImage(
                        Device.Cpu,
                        new(rows, columns),
                        new(filterRows, filterColumns),
                        isInvalid ? ConvolutionMode.Full : mode,
                        isCorrelation);
                },
                seed: "0000000000015",
                iter: 300,
                threads: 1);

    [Theory]
    [MemberData(nameof(TestDevices.All), MemberType = typeof(TestDevices))]
    [Trait("Sanitize", "yes")]
    public void ImagesMatchTheDirectSum(TestDevice testDevice) => testDevice.Run(device =>
    {
        CheckImage(device, new(20, 30), new(3, 3), ConvolutionMode.Same, isCorrelation: false);
        CheckImage(device, new(90, 12), new(35, 2), ConvolutionMode.Full, isCorrelation: true);
        CheckImage(device, new(6, 100), new(7, 40), ConvolutionMode.Circular, isCorrelation: false);
        CheckImage(device, new(1, 30), new(2, 4), ConvolutionMode.Full, isCorrelation: false);
        CheckImage(device, new(3, 4), new(9, 11), ConvolutionMode.Valid, isCorrelation: true);
    });

    /// <summary>
    /// The cases cover overlap-save blocks and whole-signal transforms. They take one to three launches to mark the
    /// outputs that a non-finite sample affects.
    /// </summary>
    [Theory]
    [MemberData(nameof(TestDevices.All), MemberType = typeof(TestDevices))]
    [Trait("Sanitize", "yes")]
    public void SignalsMatchTheDirectSum(TestDevice testDevice) => testDevice.Run(device =>
    {
        CheckSignals(device, 5000, 2, ConvolutionMode.Full);
        CheckSignals(device, 5000, 33, ConvolutionMode.Valid);
        CheckSignals(device, 12_000, 1100, ConvolutionMode.Same);
        CheckSignals(device, 200, 9, ConvolutionMode.Circular);
        CheckSignals(device, 100, 1, ConvolutionMode.Same);
    });

    /// <summary>The budget splits each channel into chunks, so some NaNs affect outputs in the next chunk.</summary>
    [Theory]
    [MemberData(nameof(TestDevices.All), MemberType = typeof(TestDevices))]
    public void NaNsPropagateAcrossChunksOfALongSignal(TestDevice testDevice) => testDevice.Run(device =>
    {
        const int Length = 300_000;
        const int Taps = 300;
        const int Period = 401;
        float[] signal = [.. Enumerable.Range(0, Length).Select(i => i % Period == 0 ? float.NaN : 1)];
        var options = new ConvolutionOptions { Device = device, MemoryBudget = 2 << 20 };
        float[] result = Signal.Convolve(signal, [.. Enumerable.Repeat(1f, Taps)], options);
        double[] expected = [.. Enumerable.Range(0, Length).Select(i => i % Period < Taps ? double.NaN : Taps)];
        AssertCloseOrBothNonFinite(expected, [.. result[..Length].Select(value => (double)value)], 1e-2);
    });

    [Theory]
    [MemberData(nameof(TestDevices.All), MemberType = typeof(TestDevices))]
    public void ANonFiniteSampleAffectsAStreamingFilterOnlyForTheLengthOfItsTaps(TestDevice testDevice) =>
        testDevice.Run(device =>
        {
            double[] signal = [.. Enumerable.Repeat(1.0, 3000)];
            signal[904] = double.NaN;
            signal[1023] = double.NegativeInfinity;
            using StreamingFir<double> filter = StreamingPlan.ForDouble.Fir([1, 1], new() { Device = device });
            filter.Write(signal.AsSpan(0, 1024), signal.AsSpan(0, 1024));
            filter.Write(signal.AsSpan(1024), signal.AsSpan(1024));
            double[] expected =
            [
                .. Enumerable.Range(0, 3000)
                    .Select(i => i is 904 or 905 or 1023 or 1024 ? double.NaN : Math.Min(i + 1, 2)),
            ];
            AssertCloseOrBothNonFinite(expected, signal, 1e-13);
        });

    /// <summary>
    /// Convolves three channels, of which only the middle one is all finite: as real samples in host memory, and as
    /// complex samples in device buffers.
    /// </summary>
    private static void CheckSignals(Device device, int length, int taps, ConvolutionMode mode)
    {
        double[] filter = Fingerprint.Noise(taps, 2);
        double[][] channels =
            [NoiseWithNonFiniteSamples(length, 1), Fingerprint.Noise(length, 3), NoiseWithNonFiniteSamples(length, 4)];
        double[] expected =
            [.. channels.SelectMany(channel => DirectSum(channel, new(1, length), filter, new(1, taps), mode, false))];
        double[] signal = [.. channels.SelectMany(channel => channel)];
        var options = new ConvolutionOptions { Device = device, Mode = mode, Channels = 3 };
        AssertCloseOrBothNonFinite(expected, Signal.Convolve(signal, filter, options), 1e-10);

        using var plan =
            SignalPlan.ForComplex.Convolve(length, [.. filter.Select(tap => new Complex(tap, 0))], options);
        using Guarded<Complex> input = new([.. signal.Select(sample => new Complex(0, sample))], device);
        using Guarded<Complex> output = new(new Complex[expected.Length], device);
        plan.Run(input.Buffer!, output.Buffer!);
        AssertCloseOrBothNonFinite(expected, [.. output.Read().Select(value => value.Imaginary)], 1e-10);
    }

    private static void CheckImage(Device device, Size image, Size taps, ConvolutionMode mode, bool isCorrelation)
    {
        double[][] channels = [NoiseWithNonFiniteSamples(image.Count, 1), NoiseWithNonFiniteSamples(image.Count, 5)];
        double[] filter = Fingerprint.Noise(taps.Count, 2);
        double[] expected =
            [.. channels.SelectMany(channel => DirectSum(channel, image, filter, taps, mode, isCorrelation))];
        double[,] pixels = ToImage([.. channels[0], .. channels[1]], image.Columns);
        double[,] kernel = ToImage(filter, taps.Columns);
        var options = new ConvolutionOptions { Device = device, Mode = mode, Channels = 2 };
        double[,] result = isCorrelation
            ? Signal.Correlate(pixels, kernel, options)
            : Signal.Convolve(pixels, kernel, options);
        AssertCloseOrBothNonFinite(expected, [.. result.Cast<double>()], 1e-10);
    }

    /// <summary>Returns noise with a NaN at one end, and an infinity at an index that depends on the seed.</summary>
    private static double[] NoiseWithNonFiniteSamples(int length, int seed)
    {
        double[] samples = Fingerprint.Noise(length, seed);
        samples[seed == 1 ? 0 : length - 1] = double.NaN;
        samples[length * (2 + seed) / 11] = double.PositiveInfinity;
        return samples;
    }

    private static IEnumerable<double> DirectSum(
        double[] samples, Size size, double[] filter, Size taps, ConvolutionMode mode, bool isCorrelation)
    {
        // Kept gives the indices of the full convolution that the mode keeps. Source wraps a sample's index in circular
        // mode.
        IEnumerable<int> Kept(int length, int count) => mode switch
        {
            ConvolutionMode.Full => Enumerable.Range(0, length + count - 1),
            ConvolutionMode.Same => Enumerable.Range((count - 1) / 2, length),
            ConvolutionMode.Valid => Enumerable.Range(Math.Min(length, count) - 1, Math.Abs(length - count) + 1),
            _ => Enumerable.Range(isCorrelation ? count - 1 : 0, length),
        };
        int Source(int index, int length) =>
            mode == ConvolutionMode.Circular ? ((index % length) + length) % length : index;
        double Sum(int row, int column)
        {
            double sum = 0;
            for (int tap = 0; tap < taps.Count; tap++)
            {
                int y = Source(row - (tap / taps.Columns), size.Rows);
                int x = Source(column - (tap % taps.Columns), size.Columns);
                bool isInside = y >= 0 && y < size.Rows && x >= 0 && x < size.Columns;
                sum += isInside
                    ? samples[(y * size.Columns) + x] * filter[isCorrelation ? taps.Count - 1 - tap : tap]
                    : 0;
            }

            return sum;
        }

        return from row in Kept(size.Rows, taps.Rows)
               from column in Kept(size.Columns, taps.Columns)
               select Sum(row, column);
    }

    private static void AssertCloseOrBothNonFinite(double[] expected, double[] actual, double tolerance)
    {
        Assert.Equal(expected.Length, actual.Length);
        for (int i = 0; i < expected.Length; i++)
        {
            bool agrees = double.IsFinite(expected[i])
                ? Math.Abs(expected[i] - actual[i]) <= tolerance
                : !double.IsFinite(actual[i]);
            if (!agrees)
            {
                Assert.Fail($"Output {i} of {expected.Length} is {actual[i]}, and the direct sum is {expected[i]}.");
            }
        }
    }

    private static double[,] ToImage(double[] values, int columns)
    {
        double[,] image = new double[values.Length / columns, columns];
        Buffer.BlockCopy(values, 0, image, 0, values.Length * sizeof(double));
        return image;
    }

    private readonly record struct Size(int Rows, int Columns)
    {
        public int Count => Rows * Columns;
    }
}
