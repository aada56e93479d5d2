using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace WarpFft.Tests.Signals;

/// <summary>A result as a flat array of scalars, with its frequency and time axes if it has them.</summary>
internal sealed record Outcome(double[] Values, double[]? Frequencies = null, double[]? Times = null);

/// <summary>
/// Runs a case twice through one plan, into an output filled with NaNs, and checks that the runs agree and the input is
/// unchanged.
/// </summary>
internal sealed class CaseRunner(SciPyCase testCase, bool isDouble, Device device)
{
    public bool UsesBuffers { get; init; }

    public long? MemoryBudget { get; init; }

    public int? MaxThreads { get; init; }

    public Outcome Run() => (testCase.Complex, isDouble) switch
    {
        (false, true) => Run(SignalPlan.ForDouble),
        (false, false) => Run(SignalPlan.ForSingle),
        (true, true) => Run(SignalPlan.ForComplex),
        (true, false) => Run(SignalPlan.ForComplexF),
    };

    private Outcome Run<TSample, TReal, TComplex>(SignalPlanner<TSample, TReal, TComplex> planner)
        where TSample : unmanaged
        where TReal : unmanaged
        where TComplex : unmanaged
    {
        SpectralOptions options = WithExecutionOptions(new SpectralOptions
        {
            SampleRate = testCase.Rate,
            Window = testCase.GetWindow(),
            Segment = testCase.Segment,
            Overlap = testCase.Overlap,
            TransformLength = testCase.Transform,
            Detrend = testCase.Detrend,
            Scaling = testCase.Scaling is null ? null : Enum.Parse<SpectralScaling>(testCase.Scaling, ignoreCase: true),
            Mode = Enum.TryParse(testCase.Operation, ignoreCase: true, out SpectrogramMode mode) ? mode : default,
        });
        ConvolutionOptions convolution =
            WithExecutionOptions(
                new ConvolutionOptions { Mode = Enum.Parse<ConvolutionMode>(testCase.Mode, ignoreCase: true) });
        TSample[] taps = Noise<TSample>(testCase.Filter.Aggregate(1, (product, count) => product * count), 3);
        var grid = new TSample[testCase.Filter.FirstOrDefault(1), testCase.Filter.Skip(1).FirstOrDefault(1)];
        taps.CopyTo(MemoryMarshal.CreateSpan(ref grid[0, 0], grid.Length));
        return (testCase.Operation, testCase.Rows) switch
        {
            ("stft", _) => RunSpectral(planner.Stft(testCase.Length, options)),
            ("istft", _) => RunSingleInput(planner.InverseStft(testCase.Length, options)),
            ("complex", _) => RunSpectral(planner.ComplexSpectrogram(testCase.Length, options)),
            ("welch", _) => RunSpectral(planner.Welch(testCase.Length, options)),
            ("periodogram", _) => RunSpectral(planner.Periodogram(testCase.Length, options)),
            ("amplitude", _) => RunSpectral(planner.AmplitudeSpectrum(testCase.Length, options)),
            ("csd", _) => RunTwoInputs(planner.CrossSpectralDensity(testCase.Length, options)),
            ("coherence", _) => RunTwoInputs(planner.Coherence(testCase.Length, options)),
            ("convolve", null) => RunSingleInput(planner.Convolve(testCase.Length, taps, convolution)),
            ("correlate", null) => RunSingleInput(planner.Correlate(testCase.Length, taps, convolution)),
            ("convolve", int rows) => RunSingleInput(planner.Convolve(rows, testCase.Length, grid, convolution)),
            ("correlate", int rows) => RunSingleInput(planner.Correlate(rows, testCase.Length, grid, convolution)),
            ("hilbert", _) => RunSingleInput(planner.Hilbert(testCase.Length, options)),
            ("resample", _) => RunSingleInput(planner.Resample(testCase.Length, testCase.Transform!.Value, options)),
            _ => RunSpectral(planner.Spectrogram(testCase.Length, options)),
        };
    }

    private T WithExecutionOptions<T>(T options)
        where T : SignalOptions
    {
        options.Device = device;
        options.MemoryBudget = MemoryBudget;
        options.MaxThreads = MaxThreads;
        return options;
    }

    private Outcome RunSpectral<TIn, TOut>(SpectralPlan<TIn, TOut> plan)
        where TIn : unmanaged
        where TOut : unmanaged =>
        RunSingleInput(plan) with { Frequencies = plan.GetFrequencies(), Times = plan.GetTimes() };

    private Outcome RunSingleInput<TIn, TOut>(SignalPlan<TIn, TOut> plan)
        where TIn : unmanaged
        where TOut : unmanaged =>
        RunTwice<TIn, TOut>(plan, (x, _, result) => plan.Run(x, result), (x, _, result) => plan.Run(x, result));

    private Outcome RunTwoInputs<TIn, TOut>(CrossSpectralPlan<TIn, TOut> plan)
        where TIn : unmanaged
        where TOut : unmanaged
    {
        Outcome outcome = RunTwice<TIn, TOut>(
            plan, (x, y, result) => plan.Run(x, y, result), (x, y, result) => plan.Run(x, y, result));
        return outcome with { Frequencies = plan.GetFrequencies() };
    }

    private Outcome RunTwice<TIn, TOut>(
        SignalPlan plan,
        Action<TIn[], TIn[], TOut[]> onHost,
        Action<DeviceBuffer<TIn>, DeviceBuffer<TIn>, DeviceBuffer<TOut>> onDevice)
        where TIn : unmanaged
        where TOut : unmanaged
    {
        using (plan)
        {
            TIn[] x = Noise<TIn>(plan.InputLength * testCase.Channels, 1);
            double[] original = ToScalars(x);
            TIn[] y = FromScalars<TIn>(
                [.. original.Zip(Fingerprint.Noise(original.Length, 2), (shared, own) => (0.5 * shared) + own)]);
            double[] RunOnce()
            {
                var result = new TOut[plan.OutputLength * testCase.Channels];
                MemoryMarshal.AsBytes(result.AsSpan()).Fill(0xFF);
                if (UsesBuffers)
                {
                    using DeviceBuffer<TIn> first = Upload(x);
                    using DeviceBuffer<TIn> second = Upload(y);
                    using DeviceBuffer<TOut> destination = Upload(result);
                    onDevice(first, second, destination);
                    first.CopyTo(x);
                    destination.CopyTo(result);
                }
                else
                {
                    onHost(x, y, result);
                }

                return ToScalars(result);
            }

            double[] values = RunOnce();
            Assert.True(values.AsSpan().SequenceEqual(RunOnce()), $"A second run differs for {testCase.Text}");
            Assert.True(original.AsSpan().SequenceEqual(ToScalars(x)), $"The input has changed for {testCase.Text}");
            return new Outcome(values);
        }
    }

    private DeviceBuffer<T> Upload<T>(T[] values)
        where T : unmanaged
    {
        DeviceBuffer<T> buffer = device.Allocate<T>(values.Length);
        buffer.CopyFrom(values);
        return buffer;
    }

    private T[] Noise<T>(long count, int seed)
        where T : unmanaged => FromScalars<T>(Fingerprint.Noise(count * Unsafe.SizeOf<T>() / (isDouble ? 8 : 4), seed));

    private T[] FromScalars<T>(double[] scalars)
        where T : unmanaged => isDouble
            ? MemoryMarshal.Cast<double, T>(scalars).ToArray()
            : MemoryMarshal.Cast<float, T>(Array.ConvertAll(scalars, scalar => (float)scalar)).ToArray();

    private double[] ToScalars<T>(T[] values)
        where T : unmanaged => isDouble
            ? MemoryMarshal.Cast<T, double>(values).ToArray()
            : Array.ConvertAll(MemoryMarshal.Cast<T, float>(values).ToArray(), scalar => (double)scalar);
}
