namespace WarpFft.Tests;

/// <summary>
/// <see cref="ArgumentException.ParamName"/> names the public method's parameter, whether C# or Rust finds the error.
/// </summary>
public class ParameterNameTests
{
    [Fact]
    public void AWrongArgumentIsNamed()
    {
        double[] x = new double[64];
        using SpectralPlan<double, double> welch = SignalPlan.ForDouble.Welch(64);
        using CrossSpectralPlan<double, double> cross = SignalPlan.ForDouble.Coherence(64);
        using LinearPlan<double> linear = LinearPlan.ForDouble(2);
        (string Parameter, Action Call)[] invalidCalls =
        [
            ("input", () => Fft.ForwardRows(new Complex[6], 4, new Complex[6])),
            ("destination", () => Fft.Forward(new Complex[4], new Complex[5])),
            ("destination", () => Fft.InverseReal(new Complex[1], Span<double>.Empty)),
            ("input", () => Fft.InverseReal(new Complex[3], 8)),
            ("input", () => Fft.Forward(new Complex[0, 4])),
            ("length", () => Fft.InverseReal(new Complex[2, 2], 0)),
            ("shape", () => Fft.Forward(new Complex[4], new FftShape(2, 2) { Axes = [2] })),
            ("shape", () => FftPlan.ForComplex(new FftShape(4, -4))),
            ("shape", () => FftPlan.ForComplex(new FftShape(4) { Samples = new() { Offset = -1 } })),
            ("batch", () => FftPlan.ForComplex(1 << 20, 1L << 44)),
            ("options", () => Fft.Forward(new Complex[2], new FftOptions { Norm = (FftNorm)7 })),
            ("input", () => Dct.Forward(new double[1], 1)),
            ("length", () => DctPlan.ForDouble(1, 1, 1)),
            ("type", () => Dst.Forward(x, 5)),
            ("value", () => _ = new FftOptions { MaxThreads = 0 }),
            ("value", () => _ = new LinearOptions { Devices = [] }),
            ("signal", () => Signal.Welch(Array.Empty<double>())),
            ("signal", () => Signal.Welch(x, new() { Channels = 3 })),
            ("options", () => Signal.Welch(x, new() { Segment = 8, Overlap = 8 })),
            ("options", () => Signal.Welch(x, new() { Window = Window.FromWeights([0, 0]) })),
            ("options", () => Signal.Welch(x, new() { Window = Window.FromWeights([1, 1]), Segment = 4 })),
            ("options", () => Signal.Welch(x, new() { Devices = [Device.Cpu, Device.Cpu] })),
            ("x", () => Signal.Coherence(Array.Empty<double>(), Array.Empty<double>())),
            ("y", () => Signal.Coherence(x, x.AsSpan(1))),
            ("filter", () => Signal.Convolve(x, [])),
            ("image", () => Signal.Convolve(new double[0, 2], new double[1, 1])),
            ("rows", () => SignalPlan.ForDouble.Convolve(0, 2, new double[1, 1])),
            ("columns", () => SignalPlan.ForDouble.Convolve(2, 0, new double[1, 1])),
            ("length", () => SignalPlan.ForDouble.Hilbert(0)),
            ("newLength", () => Signal.Resample(x, 0)),
            ("stft", () => Signal.InverseStftReal(new Complex[3], 64)),
            ("input", () => welch.Run(x.AsSpan(1), new double[33])),
            ("destination", () => welch.Run(x, new double[1])),
            ("x", () => cross.Run(x.AsSpan(1), x.AsSpan(1), new double[33])),
            ("filter", () => StreamingPlan.ForDouble.Fir([])),
            ("alpha", () => Window.Tukey(2)),
            ("beta", () => Window.Kaiser(-1)),
            ("deviation", () => Window.Gaussian(0)),
            ("weights", () => Window.FromWeights([double.NaN])),
            ("name", () => Wavelet.FromName("db39")),
            ("reconstructionLow", () => Wavelet.FromFilters([1], [1], [double.NaN], [1])),
            ("signal", () => Wavelet.Decompose(Array.Empty<double>(), "haar")),
            ("image", () => Wavelet.Denoise(new double[0, 4], "haar")),
            ("values", () => Wavelet.Threshold(Array.Empty<double>(), 1)),
            ("mode", () => Thresholding.Bayes((ThresholdMode)2)),
            ("options", () => Wavelet.Decompose(x, "haar", new() { Levels = 33 })),
            ("length", () => WaveletPlan.ForDouble(0, "haar")),
            ("rows", () => WaveletPlan.ForDouble(0, 4, "haar")),
            ("order", () => LinearPlan.ForDouble(int.MaxValue)),
            ("matrix", () => Linear.Solve(new double[2, 3], new double[2])),
            ("side", () => Linear.Solve(new double[2, 2], new double[3])),
            ("sides", () => Linear.Solve(x, new double[3], 2)),
            ("matrices", () => linear.Solve(new double[3], new double[2], new double[2], new SolveStatus[1])),
            ("sides", () => linear.Solve(new double[4], new double[3], new double[2], new SolveStatus[1])),
            ("statuses", () => linear.Solve(new double[4], new double[2], new double[2], new SolveStatus[2])),
            ("address", () => Device.Cpu.Wrap<int>(0, 1)),
            ("array", () => Device.Cpu.Pin(Array.Empty<int>())),
            ("handle", () => Device.Cpu.WrapStream(0)),
            ("y", () => _ = new Dim3(1, -1)),
            ("text", () => KernelCode.FromPtx("not PTX")),
            ("image", () => KernelCode.FromBytes([1, 2, 3])),
        ];
        Assert.All(invalidCalls, invalid =>
            Assert.Equal(invalid.Parameter, Assert.ThrowsAny<ArgumentException>(invalid.Call).ParamName));
    }
}
