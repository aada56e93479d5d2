namespace WarpFft.Tests.Wavelets;

/// <summary>Denoising of difficult signals, against the signal without its noise.</summary>
public class DenoiseTests
{
    private const int Length = 2048;

    /// <summary>The standard deviation of the noise, which is uniform over a range of 1.</summary>
    private static readonly double s_deviation = Math.Sqrt(1.0 / 12);

    [Theory]
    [MemberData(nameof(TestDevices.All), MemberType = typeof(TestDevices))]
    public void AFlatOrSlopingStretchDoesNotHideTheNoise(TestDevice testDevice) => testDevice.Run(device =>
    {
        var options = new WaveletOptions { Device = device };
        const int NoiseStart = Length * 5 / 8;
        foreach ((string wavelet, double slope) in ((string, double)[])[("db4", 0), ("sym4", 0), ("db4", 1e-3)])
        {
            double[] clean = [.. Enumerable.Range(0, Length).Select(i => 37.3 + (slope * i))];
            double[] signal = [.. clean[..NoiseStart], .. Noisy(clean)[NoiseStart..]];
            Decomposition<double> bands = Wavelet.Decompose(signal, wavelet, options);
            bands.Threshold(Thresholding.Universal());
            double[][] results =
            [
                Wavelet.Denoise(signal, wavelet, null, options),
                [.. Wavelet.Denoise(ToSingle(signal), wavelet, null, options).Select(value => (double)value)],
                bands.Reconstruct(),
            ];
            Assert.All(
                results, result => Assert.InRange(ResidualNoise(clean[NoiseStart..], result[NoiseStart..]), 0, 0.3));
        }
    });

    [Theory]
    [MemberData(nameof(TestDevices.All), MemberType = typeof(TestDevices))]
    public void TheEdgesOfASignalWithNoNoiseAreNotTakenForNoise(TestDevice testDevice) =>
        testDevice.Run(device =>
        {
            var options = new WaveletOptions { Device = device };
            double[] steps = [.. Enumerable.Range(0, Length).Select(i => 37.3 + (10 * (i / 201 % 2)))];
            double[,] disc = new double[96, 96];
            for (int i = 0; i < disc.Length; i++)
            {
                disc[i / 96, i % 96] = double.Hypot((i / 96) - 48, (i % 96) - 48) < 30 ? 200.1 : 20.3;
            }

            foreach (string wavelet in (string[])["db4", "sym4"])
            {
                Assert.InRange(
                    Fixture.Distance(steps, Wavelet.Denoise(steps, wavelet, Thresholding.Universal(), options)),
                    0,
                    1e-10);
                double[] pixels = [.. Wavelet.Denoise(disc, wavelet, Thresholding.Universal(), options).Cast<double>()];
                Assert.InRange(Fixture.Distance([.. disc.Cast<double>()], pixels), 0, 1e-10);
            }
        });

    [Theory]
    [MemberData(nameof(TestDevices.All), MemberType = typeof(TestDevices))]
    public void ANaNInAFlatStretchDoesNotHideTheNoiseFromThresholding(TestDevice testDevice) =>
        testDevice.Run(device =>
        {
            const int NoiseStart = Length * 3 / 4;
            double[] clean = [.. Enumerable.Repeat(37.3, Length)];
            double[] signal = [.. clean[..NoiseStart], .. Noisy(clean)[NoiseStart..]];
            signal[NoiseStart / 2] = double.NaN;
            Decomposition<double> bands = Wavelet.Decompose(signal, "sym4", new() { Device = device });
            bands.Threshold(Thresholding.Universal());
            Assert.All(bands.GetDetail(1)[(NoiseStart / 2)..].ToArray(), detail => Assert.Equal(0, detail));
        });

    [Theory]
    [MemberData(nameof(TestDevices.All), MemberType = typeof(TestDevices))]
    [Trait("Sanitize", "yes")]
    public void OnlyTheMissingSamplesStayMissing(TestDevice testDevice) => testDevice.Run(device =>
    {
        double[] clean = Wave(Length);
        double[] signal = Noisy(clean);
        signal[700] = double.NaN;
        signal[1500] = double.PositiveInfinity;
        double[] result = Wavelet.Denoise(signal, "db4", null, new() { Device = device });
        Assert.Equal([700, 1500], Enumerable.Range(0, Length).Where(i => !double.IsFinite(result[i])));
        result[700] = clean[700];
        result[1500] = clean[1500];
        Assert.InRange(ResidualNoise(clean, result), 0, 0.35);
    });

    /// <summary>
    /// One level of a 2D transform can remove three quarters of the noise's power, which leaves half its standard
    /// deviation.
    /// </summary>
    [Theory]
    [MemberData(nameof(TestDevices.All), MemberType = typeof(TestDevices))]
    public void ANarrowImageIsDenoised(TestDevice testDevice) => testDevice.Run(device =>
    {
        foreach ((int rows, int columns, int? levels) in
            ((int, int, int?)[])[(12, 300, null), (1, 600, null), (600, 1, 3)])
        {
            double[] clean = [.. Enumerable.Repeat(5.0, rows * columns)];
            double[,] image = new double[rows, columns];
            Buffer.BlockCopy(Noisy(clean), 0, image, 0, clean.Length * sizeof(double));
            double[] result =
                [.. Wavelet.Denoise(image, "db4", null, new() { Device = device, Levels = levels }).Cast<double>()];
            Assert.InRange(ResidualNoise(clean, result), 0, 0.65);
        }
    });

    /// <summary>Scaling by a power of two is exact, so the result must scale with the signal.</summary>
    [Theory]
    [MemberData(nameof(TestDevices.All), MemberType = typeof(TestDevices))]
    public void DenoisingIsScaleInvariant(TestDevice testDevice) => testDevice.Run(device =>
    {
        var options = new WaveletOptions { Device = device, Levels = 3 };
        double[] signal = Noisy([.. Wave(512).Select((value, i) => value + (i / 50 % 2 * 3))]);
        double[] expected = Wavelet.Denoise(signal, "db2", null, options);
        Assert.InRange(Fixture.Distance(signal, expected), 0.01, 1);
        foreach (int exponent in (int[])[-76, 66])
        {
            float[] singles = Wavelet.Denoise(ToSingle(Scaled(signal, exponent)), "db2", null, options);
            Assert.InRange(
                Fixture.Distance(expected, Scaled([.. singles.Select(value => (double)value)], -exponent)), 0, 1e-5);
            double[] doubles = Wavelet.Denoise(Scaled(signal, 8 * exponent), "db2", null, options);
            Assert.InRange(Fixture.Distance(expected, Scaled(doubles, -8 * exponent)), 0, 1e-13);
        }
    });

    private static double[] Wave(int length) =>
        [.. Enumerable.Range(0, length).Select(i => 20 + Math.Sin(i / 100.0))];

    private static double[] Noisy(double[] clean) =>
        [.. clean.Zip(Fingerprint.Noise(clean.Length, 1), (value, noise) => value + noise - 0.25)];

    /// <summary>Returns the RMS error as a fraction of the noise's standard deviation.</summary>
    private static double ResidualNoise(double[] clean, double[] result) =>
        Math.Sqrt(clean.Zip(result, (exact, value) => Math.Pow(value - exact, 2)).Average()) / s_deviation;

    private static double[] Scaled(double[] values, int exponent) =>
        Array.ConvertAll(values, value => Math.ScaleB(value, exponent));

    private static float[] ToSingle(double[] values) => Array.ConvertAll(values, value => (float)value);
}
