using System.Runtime.CompilerServices;
using Unity.Collections;

namespace WarpFft.Tests.Manual;

/// <summary>Runs the snippets of the READMEs, and of the pages on the API, conventions, host data and Unity.</summary>
public class TransformTests
{
    [Fact]
    public void TheFirstExampleGivesItsStatedBins()
    {
        Complex[] bins = Fft.ForwardReal(new double[] { 5, 7, 9, 15 });   // 36, -4 + 8i, -8
        System.Console.WriteLine(Diagnostics.Report());                   // the GPUs, or why there is none

        Assert.Equal([36, new(-4, 8), -8], bins);
    }

    [Fact]
    public void ABinGivesTheFrequencyAndAmplitudeOfASine()
    {
        double[] samples = [.. Enumerable.Range(0, 1000).Select(n => 3 * Math.Sin(2 * Math.PI * 50 * n / 1000))];
        Complex[] bins = Fft.ForwardReal(samples);
        double frequency = Fft.RealFftFreq(samples.Length, 1 / 1000.0)[50];   // 50 Hz
        double amplitude = 2 * bins[50].Magnitude / samples.Length;           // 3

        Assert.Equal((50, 3), (frequency, Math.Round(amplitude, 12)));
    }

    [Fact]
    public void APlanRunsOnPinnedBuffers()
    {
        Device device = Device.Gpus.Count > 0 ? Device.Gpus[0] : Device.Cpu;
        using var plan = FftPlan.ForDouble(4096, 256, new FftOptions { Device = device });
        using var input = device.AllocatePinned<double>(plan.Length * 256);
        using var output = device.AllocatePinned<Complex>(plan.BinCount * 256);
        plan.Forward(input.Span, output.Span);

        input.Span.Fill(1);
        plan.Forward(input.Span, output.Span);
        Assert.Equal(4096, output.Span[255 * 2049]);
    }

    [Fact]
    public void ARegionOfAnImageIsTransformedAlone()
    {
        double[] image = new double[1080 * 1920];
        image[(100 * 1920) + 199] = 5;
        image[(163 * 1920) + 263] = 7;

        // The 64 x 64 region at row 100, column 200 of a 1080 x 1920 image.
        var region =
            new FftShape(64, 64) { Samples = new FftLayout { Offset = (100 * 1920) + 200, Strides = [1920, 1] } };
        Complex[] bins = Fft.ForwardReal(image, region);

        Assert.Equal((64 * 33, 7), (bins.Length, bins[0]));
    }

    [Fact]
    public void ABatchRunsOnSeveralDevices() => MockDriver.Run(mock =>
    {
        mock["gpus"] = 2;
        double[] samples = [.. Enumerable.Repeat(1.0, 3 * 4096)];
        var bins = new Complex[3 * 2049];

        var options = new FftOptions { Devices = [Device.Gpu(0), Device.Gpu(1), Device.Cpu] };
        Fft.ForwardRealRows(samples, 4096, bins, options);

        Assert.All(bins.Chunk(2049), row => Assert.Equal(4096, row[0]));
    });

    [Fact]
    public async Task AnAsyncCallGivesTheKnownBins()
    {
        using var plan = FftPlan.ForDouble(4);
        double[] samples = [5, 7, 9, 15];
        var bins = new Complex[3];
        var bar = new StrongBox<int>();
        CancellationToken token = TestContext.Current.CancellationToken;

        await plan.ForwardAsync(samples, bins, new Progress<double>(share => bar.Value = (int)(100 * share)), token);

        Assert.Equal([36, new(-4, 8), -8], bins);
    }

    [Fact]
    public void APlanRunsOnUnityNativeArrays()
    {
        using var samples = new NativeArray<float>(2048, Allocator.Persistent);
        using var bins = new NativeArray<ComplexF>(1025, Allocator.Persistent);
        using var plan = FftPlan.ForSingle(2048);
        plan.Forward(samples.AsReadOnlySpan(), bins.AsSpan());

        samples.AsSpan().Fill(1);
        plan.Forward(samples.AsReadOnlySpan(), bins.AsSpan());
        Assert.Equal(2048, bins[0].Real);
    }
}
