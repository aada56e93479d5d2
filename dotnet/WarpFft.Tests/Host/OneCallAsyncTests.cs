namespace WarpFft.Tests.Host;

/// <summary>
/// The async one-call functions of every operation but the FFT, on inputs whose results follow by definition.
/// </summary>
public class OneCallAsyncTests
{
    private static CancellationToken Token => TestContext.Current.CancellationToken;

    [Theory]
    [MemberData(nameof(TestDevices.All), MemberType = typeof(TestDevices))]
    public void EachFunctionGivesTheKnownResult(TestDevice testDevice) =>
        testDevice.Run(device => Assert.All(Cases(device, progress: null, Token), each =>
            Assert.InRange(Fixture.Distance(each.Expected, each.Call().GetAwaiter().GetResult()), 0, 1e-13)));

    [Fact]
    public async Task EachFunctionReportsItsEndAndHonoursACancelledToken()
    {
        double latest = 0;
        foreach ((_, Func<Task<double[]>> call) in Cases(Device.Cpu, new Reporter(value => latest = value), Token))
        {
            latest = 0;
            await call();
            Assert.Equal(1, latest);
        }

        foreach ((_, Func<Task<double[]>> call) in Cases(Device.Cpu, null, new CancellationToken(canceled: true)))
        {
            await Assert.ThrowsAnyAsync<OperationCanceledException>(call);
        }
    }

    [Fact]
    public void AFunctionCanBeCancelledMidway() => ChildProcess.Run(() =>
    {
        const int Channels = 4096;
        double[] signal = Fingerprint.Noise(Channels * 4096, 1);
        var spectral = new SpectralOptions { Device = Device.Cpu, MaxThreads = 1, Channels = Channels, Overlap = 250 };
        var wavelet = new WaveletOptions { Device = Device.Cpu, MaxThreads = 1, Channels = Channels };
        var linear = new LinearOptions { Device = Device.Cpu, MaxThreads = 1 };
        Func<IProgress<double>, CancellationToken, Task>[] calls =
        [
            (progress, token) => Signal.WelchAsync(signal, spectral, progress, token),
            (progress, token) => Wavelet.DenoiseAsync(signal, "db38", null, wavelet, progress, token),
            (progress, token) => Linear.SolveAsync(
                signal, signal.AsMemory(0, 256 * 256), 256, 1, linear, progress, token),
        ];
        Assert.All(calls, call =>
        {
            using var source = new CancellationTokenSource();
            Task task = call(new Reporter(_ => source.Cancel()), source.Token);
            Assert.ThrowsAny<OperationCanceledException>(task.GetAwaiter().GetResult);
        });
    });

    [Fact]
    public async Task OptionsAreReadWhenTheCallStarts()
    {
        double[] signal = [1, 2, 3];
        double[] filter = [1, 1];
        var options = new ConvolutionOptions { Mode = ConvolutionMode.Valid };
        Task<double[]> task = Signal.ConvolveAsync(signal, filter, options, null, Token);
        options.Mode = ConvolutionMode.Full;
        Assert.InRange(Fixture.Distance([3, 5], await task), 0, 1e-15);
    }

    [Fact]
    public async Task APlanEstimatesConditionsAsynchronously()
    {
        using LinearPlan<double> plan = LinearPlan.ForDouble(2);
        double[] identity = [1, 0, 0, 1];
        double[] side = [3, 4];
        double[] augmented = [1, 0, 5, 0, 1, 6];
        double[] x = new double[2];
        double[] conditions = new double[2];
        var statuses = new SolveStatus[1];
        await plan.SolveAsync(identity, side, x, statuses, conditions.AsMemory(0, 1), null, Token);
        Assert.Equal([3, 4], x);
        await plan.SolveAugmentedAsync(augmented, x, statuses, conditions.AsMemory(1), null, Token);
        Assert.Equal([5, 6, 1, 1], [.. x, .. conditions]);
    }

    private static (double[] Expected, Func<Task<double[]>> Call)[] Cases(
        Device device, IProgress<double>? progress, CancellationToken token)
    {
        // One period of a cosine of amplitude 2, whose mean square is 2. Its DFT is 4 at bins 1 and 3.
        double[] tone = [2, 0, -2, 0];
        double[] ramp = [1, 2, 3];
        double[] taps = [1, 10];
        double[] matrix = [2, 1, 1, 3];
        double[] side = [5, 10];
        double[] augmented = [2, 1, 5, 1, 3, 10];
        double[] impulse = [1, 0, 0, 0];

        // With zeros at both ends and no overlap, the tone's frames are (0, 0, 2, 0) and (-2, 0, 0, 0).
        Complex[] stft = [0.5, -0.5, 0.5, -0.5, -0.5, -0.5];
        Complex[] twoSidedStft = [0.5, -0.5, 0.5, -0.5, -0.5, -0.5, -0.5, -0.5];
        var frames = new SpectralOptions
        {
            Device = device,
            Window = Window.Rectangular,
            Segment = 4,
            Overlap = 0,
            Detrend = false,
            Scaling = SpectralScaling.Spectrum,
        };
        var filter = new ConvolutionOptions { Device = device };
        var haar = new WaveletOptions { Device = device, Levels = 1 };
        var linear = new LinearOptions { Device = device };
        Thresholding all = Thresholding.Fixed(100);
        double root = Math.Sqrt(2);

        // The DCT-I of (1, 2, 3) is (8, -2, 0), and the DST-I is (4 + 4√2, -4, 4√2 - 4).
        double[] cosines = [8, -2, 0];
        double[] sines = [4 + (4 * root), -4, (4 * root) - 4];
        var fft = new FftOptions { Device = device };
        var row = new FftShape(3);
        static async Task<double[]> Written(Func<double[], Task> write)
        {
            double[] destination = new double[3];
            await write(destination);
            return destination;
        }

        return
        [
            (cosines, () => Dct.ForwardAsync(ramp, 1, fft, progress, token)),
            (ramp, () => Dct.InverseAsync(cosines, 1, fft, progress, token)),
            (sines, () => Dst.ForwardAsync(ramp, 1, fft, progress, token)),
            (ramp, () => Dst.InverseAsync(sines, 1, fft, progress, token)),
            (cosines, () => Written(result => Dct.ForwardAsync(ramp, row, result, 1, fft, progress, token))),
            (ramp, () => Written(result => Dct.InverseAsync(cosines, row, result, 1, fft, progress, token))),
            (sines, () => Written(result => Dst.ForwardAsync(ramp, row, result, 1, fft, progress, token))),
            (ramp, () => Written(result => Dst.InverseAsync(sines, row, result, 1, fft, progress, token))),
            (Reals(stft), async () => Reals((await Signal.StftAsync(tone, frames, progress, token)).Values)),
            (tone, () => Signal.InverseStftRealAsync(stft, 4, frames, progress, token)),
            (tone, async () => Reals(await Signal.InverseStftAsync(twoSidedStft, 4, frames, progress, token))),
            ([0, 2, 0], async () => (await Signal.SpectrogramAsync(tone, frames, progress, token)).Values),
            (
                [0, 1, 0],
                async () => Reals((await Signal.ComplexSpectrogramAsync(tone, frames, progress, token)).Values)),
            ([0, 2, 0], async () => (await Signal.AmplitudeSpectrumAsync(tone, frames, progress, token)).Values),
            ([0, 2, 0], async () => (await Signal.PeriodogramAsync(tone, frames, progress, token)).Values),
            ([0, 2, 0], async () => (await Signal.WelchAsync(tone, frames, progress, token)).Values),
            (
                [0, 2, 0],
                async () => Reals(
                    (await Signal.CrossSpectralDensityAsync(tone, tone, frames, progress, token)).Values)),
            ([1, 1, 1], async () => (await Signal.CoherenceAsync(impulse, impulse, frames, progress, token)).Values),
            ([1, 12, 23, 30], () => Signal.ConvolveAsync(ramp, taps, filter, progress, token)),
            ([10, 21, 32, 3], () => Signal.CorrelateAsync(ramp, taps, filter, progress, token)),
            (
                [0, 2, 0, -2],
                async () => [.. (await Signal.HilbertAsync(tone, filter, progress, token)).Select(z => z.Imaginary)]),
            ([2, 1, -1, -2, -1, 1], () => Signal.ResampleAsync(tone, 6, filter, progress, token)),
            (
                [root, -root, root, -root],
                async () => (await Wavelet.DecomposeAsync(tone, "haar", haar, progress, token)).Values),
            (tone, () => Wavelet.Decompose(tone, "haar", haar).ReconstructAsync(progress, token)),
            ([1, 1, -1, -1], () => Wavelet.DenoiseAsync(tone, "haar", all, haar, progress, token)),
            ([1, 3], async () => (await Linear.SolveAsync(matrix, side, 2, 1, linear, progress, token)).Values),
            ([1, 3], async () => (await Linear.SolveAugmentedAsync(augmented, 2, 1, linear, progress, token)).Values),
        ];
    }

    private static double[] Reals(Complex[] values) => [.. values.Select(value => value.Real)];
}
