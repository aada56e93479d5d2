using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace WarpFft.Tests.Signals;

/// <summary>The numbers of a result, and its axes where it has them.</summary>
internal sealed record Outcome(double[] Values, double[]? Frequencies = null, double[]? Times = null);

/// <summary>Runs a case through a plan: twice, onto poison, and with its input checked afterwards.</summary>
internal sealed class CaseRunner(SciPyCase job, bool isDouble, Device device)
{
    public bool UsesBuffers { get; init; }

    public long? MemoryBudget { get; init; }

    public int? MaxThreads { get; init; }

    public Outcome Run() => (job.Complex, isDouble) switch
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
        SpectralOptions options = Limit(new SpectralOptions
        {
            SampleRate = job.Rate,
            Window = job.GetWindow(),
            Segment = job.Segment,
            Overlap = job.Overlap,
            TransformLength = job.Transform,
            Detrend = job.Detrend,
            Scaling = job.Scaling is null ? null : Enum.Parse<SpectralScaling>(job.Scaling, ignoreCase: true),
            Mode = Enum.TryParse(job.Operation, ignoreCase: true, out SpectrogramMode mode) ? mode : default,
        });
        ConvolutionOptions kept =
            Limit(new ConvolutionOptions { Mode = Enum.Parse<ConvolutionMode>(job.Mode, ignoreCase: true) });
        TSample[] taps = Noise<TSample>(job.Filter.Aggregate(1, (product, count) => product * count), 3);
        var grid = new TSample[job.Filter.FirstOrDefault(1), job.Filter.Skip(1).FirstOrDefault(1)];
        taps.CopyTo(MemoryMarshal.CreateSpan(ref grid[0, 0], grid.Length));
        return (job.Operation, job.Rows) switch
        {
            ("stft", _) => Spectral(planner.Stft(job.Length, options)),
            ("istft", _) => Plain(planner.InverseStft(job.Length, options)),
            ("complex", _) => Spectral(planner.ComplexSpectrogram(job.Length, options)),
            ("welch", _) => Spectral(planner.Welch(job.Length, options)),
            ("periodogram", _) => Spectral(planner.Periodogram(job.Length, options)),
            ("amplitude", _) => Spectral(planner.AmplitudeSpectrum(job.Length, options)),
            ("csd", _) => Pair(planner.CrossSpectralDensity(job.Length, options)),
            ("coherence", _) => Pair(planner.Coherence(job.Length, options)),
            ("convolve", null) => Plain(planner.Convolve(job.Length, taps, kept)),
            ("correlate", null) => Plain(planner.Correlate(job.Length, taps, kept)),
            ("convolve", int rows) => Plain(planner.Convolve(rows, job.Length, grid, kept)),
            ("correlate", int rows) => Plain(planner.Correlate(rows, job.Length, grid, kept)),
            ("hilbert", _) => Plain(planner.Hilbert(job.Length, options)),
            ("resample", _) => Plain(planner.Resample(job.Length, job.Transform!.Value, options)),
            _ => Spectral(planner.Spectrogram(job.Length, options)),
        };
    }

    private T Limit<T>(T options)
        where T : SignalOptions
    {
        options.Device = device;
        options.MemoryBudget = MemoryBudget;
        options.MaxThreads = MaxThreads;
        return options;
    }

    private Outcome Spectral<TIn, TOut>(SpectralPlan<TIn, TOut> plan)
        where TIn : unmanaged
        where TOut : unmanaged => Plain(plan) with { Frequencies = plan.GetFrequencies(), Times = plan.GetTimes() };

    private Outcome Plain<TIn, TOut>(SignalPlan<TIn, TOut> plan)
        where TIn : unmanaged
        where TOut : unmanaged =>
        Twice<TIn, TOut>(plan, (x, _, result) => plan.Run(x, result), (x, _, result) => plan.Run(x, result));

    private Outcome Pair<TIn, TOut>(CrossSpectralPlan<TIn, TOut> plan)
        where TIn : unmanaged
        where TOut : unmanaged =>
        Twice<TIn, TOut>(plan, (x, y, result) => plan.Run(x, y, result), (x, y, result) => plan.Run(x, y, result)) with
        {
            Frequencies = plan.GetFrequencies(),
        };

    private Outcome Twice<TIn, TOut>(
        SignalPlan plan,
        Action<TIn[], TIn[], TOut[]> onHost,
        Action<DeviceBuffer<TIn>, DeviceBuffer<TIn>, DeviceBuffer<TOut>> onDevice)
        where TIn : unmanaged
        where TOut : unmanaged
    {
        using (plan)
        {
            TIn[] x = Noise<TIn>(plan.InputLength * job.Channels, 1);
            double[] original = Numbers(x);
            TIn[] y = Values<TIn>(
                [.. original.Zip(Fingerprint.Noise(original.Length, 2), (shared, own) => (0.5 * shared) + own)]);
            double[] Once()
            {
                var result = new TOut[plan.OutputLength * job.Channels];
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

                return Numbers(result);
            }

            double[] values = Once();
            Assert.True(values.AsSpan().SequenceEqual(Once()), $"A second run differs for {job.Text}");
            Assert.True(original.AsSpan().SequenceEqual(Numbers(x)), $"The input has changed for {job.Text}");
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
        where T : unmanaged => Values<T>(Fingerprint.Noise(count * Unsafe.SizeOf<T>() / (isDouble ? 8 : 4), seed));

    private T[] Values<T>(double[] numbers)
        where T : unmanaged => isDouble
            ? MemoryMarshal.Cast<double, T>(numbers).ToArray()
            : MemoryMarshal.Cast<float, T>(Array.ConvertAll(numbers, number => (float)number)).ToArray();

    private double[] Numbers<T>(T[] values)
        where T : unmanaged => isDouble
            ? MemoryMarshal.Cast<T, double>(values).ToArray()
            : Array.ConvertAll(MemoryMarshal.Cast<T, float>(values).ToArray(), number => (double)number);
}
