namespace WarpFft.Tests.Manual;

/// <summary>Runs the snippets of the pages on signals, wavelets and linear systems.</summary>
public class SignalTests
{
    [Fact]
    public void SpectraAndConvolutionGiveTheExpectedValues()
    {
        float[] samples = [.. Enumerable.Range(0, 4096).Select(n => float.SinPi(n / 8f))];
        float[] taps = [0, 2, 0];

        var options = new SpectralOptions { SampleRate = 48_000, Segment = 1024, Overlap = 768, Window = Window.Hann };
        Spectrum<float> psd = Signal.Welch(samples, options);               // Frequencies, Values
        Spectrogram<float> levels = Signal.Spectrogram(samples, options);   // Frequencies, Times, Values
        float[] smooth = Signal.Convolve(samples, taps, new ConvolutionOptions { Mode = ConvolutionMode.Same });

        Assert.Equal(3000, psd.Frequencies[Array.IndexOf(psd.Values, psd.Values.Max())]);
        Assert.Equal(13, levels.Times.Length);
        Assert.Equal(2, smooth[4], 1e-5);
    }

    [Fact]
    public void AHighPassRemovesAnOffsetAndANotchRemovesHum()
    {
        float[] samples = [.. Enumerable.Repeat(1f, 48_000)];
        float[] block = [.. Enumerable.Range(0, 2 * 96_000).Select(n => float.SinPi(n / 2 % 960 / 480f))];

        IirFilter rumble = FilterDesign.Butterworth(FilterBand.HighPass(80, sampleRate: 48_000), order: 4);
        float[] clean = rumble.Apply(samples);
        float[] undelayed = rumble.ApplyZeroPhase(samples);
        double[] taps = FilterDesign.Fir(FilterBand.BandPass(300, 3400, sampleRate: 48_000), taps: 501);

        IirFilter hum = FilterDesign.Notch(50, sampleRate: 48_000);
        StreamingIir stream = hum.CreateStream(new IirOptions { Channels = 2, IsInterleaved = true });
        stream.Write(block, block);

        Assert.Equal(0, clean[^1], 1e-6);
        Assert.Equal(0, undelayed[0], 1e-6);
        Assert.Equal(0, taps.Sum(), 0.01);
        Assert.Equal(0, block[^2000..].Max(), 1e-3);
    }

    [Theory]
    [MemberData(nameof(TestDevices.Gpus), MemberType = typeof(TestDevices))]
    public void ASignalPlanRunsOnDeviceBuffers(TestDevice testDevice) => testDevice.Run(_ =>
    {
        int length = 2048;
        int channels = 2;

        Device gpu = Device.Gpu(0);
        using var plan = SignalPlan.ForSingle.Spectrogram(length, new SpectralOptions { Device = gpu, Segment = 1024 });
        using var input = gpu.Allocate<float>(channels * plan.InputLength);
        using var output = gpu.Allocate<float>(channels * plan.OutputLength);
        plan.Run(input, output);

        input.Fill(0);
        output.Fill(1);
        plan.Run(input, output);
        float[] powers = new float[output.Length];
        output.CopyTo(powers);
        Assert.Equal(new float[2 * 2 * 513], powers);
    });

    [Fact]
    public void AStreamingFilterWorksInPlace()
    {
        float[] taps = [0, 1];
        float[] block = [1, 2, 3, 4];

        using var filter = StreamingPlan.ForSingle.Fir(
            taps, new SignalOptions { Channels = 2, IsInterleaved = true }, new StreamingOptions { BlockLength = 256 });
        filter.Write(block, block);

        Assert.Equal([0, 0, 1, 2], block.Select(sample => MathF.Round(sample, 4)));
    }

    [Fact]
    public void RemovingABandAndDenoisingSmoothASignal()
    {
        double[] samples = [.. Enumerable.Range(0, 1001).Select(n => 5 + (n % 2 * 0.2) - 0.1)];

        Decomposition<double> bands = Wavelet.Decompose(samples, "db4", new WaveletOptions { Levels = 3 });
        bands.GetDetail(level: 1).Clear();               // the finest band
        double[] smooth = bands.Reconstruct();           // as long as the samples
        double[] clean = Wavelet.Denoise(samples, "sym8");

        Assert.Equal((1001, 5, 5), (smooth.Length, Math.Round(smooth[500], 9), Math.Round(clean[500], 2)));
    }

    [Theory]
    [MemberData(nameof(TestDevices.Gpus), MemberType = typeof(TestDevices))]
    public void AWaveletPlanRoundTripsOnDeviceBuffers(TestDevice testDevice) => testDevice.Run(gpu =>
    {
        int rows = 21;
        int columns = 30;
        int count = 2;
        using DeviceBuffer<float> images = gpu.Allocate<float>(count * rows * columns);
        float[] pixels = [.. Enumerable.Range(0, count * rows * columns).Select(n => n % 7f)];
        float[] back = new float[pixels.Length];
        images.CopyFrom(pixels);

        using WaveletPlan<float> plan =
            WaveletPlan.ForSingle(rows, columns, "bior2.2", new WaveletOptions { Device = gpu });
        using DeviceBuffer<float> coefficients = gpu.Allocate<float>(count * plan.Layout.CoefficientCount);
        plan.Forward(images, coefficients);
        plan.Inverse(coefficients, images);

        images.CopyTo(back);
        coefficients.CopyTo(0, pixels.AsSpan(0, 1));
        Assert.NotEqual(0, pixels[0]);
        Assert.Equal(back.Select((_, n) => n % 7f), back.Select(pixel => MathF.Round(pixel, 3)));
    });

    [Fact]
    public void OneSystemIsSolvedInBothForms()
    {
        double[] x = Linear.Solve(new double[,] { { 0, 2 }, { 4, 1 } }, [4, 14]);     // 3, 2
        double[] same = Linear.Solve(new double[,] { { 0, 2, 4 }, { 4, 1, 14 } });    // the augmented matrix

        Assert.Equal([3, 2, 3, 2], x.Concat(same));
    }

    [Fact]
    public void ABatchReportsItsSingularSystem()
    {
        float[] matrices = [0, 2, 4, 1, 1, 2, 2, 4];
        float[] sides = [4, 14, 1, 1];
        using var log = new StringWriter();

        Solutions<float> solutions = Linear.Solve(matrices, sides, order: 2);
        foreach (int index in solutions.GetFailures())
        {
            log.WriteLine($"System {index}: {solutions.Statuses[index]}");
        }

        Assert.Equal("System 1: Singular", log.ToString().Trim());
    }
}
