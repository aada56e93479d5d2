namespace WarpFft.Tests.Audio;

/// <summary>
/// Mel features, resampling, the zoom FFT and the transfer function against their reference libraries.
/// </summary>
public class ReferenceTests
{
    private static readonly AudioCase[] s_synthetic = [.. AudioCase.All.Where(testCase => !testCase.IsVoice)];

    [Theory]
    [MemberData(nameof(Targets.Devices), MemberType = typeof(Targets))]
    public void EveryJobMatchesItsReference(Target target) => Verify(target.GetDevice(), InEveryWay(s_synthetic));

    [Theory]
    [MemberData(nameof(Targets.Devices), MemberType = typeof(Targets))]
    public void EveryJobMatchesItsReferenceOnARecordedVoice(Target target)
    {
        AudioCase.ReadVoice();
        Verify(target.GetDevice(), InEveryWay(AudioCase.All.Where(testCase => testCase.IsVoice)));
    }

    /// <summary>The mock driver is slow, so each case runs in only one precision and one kind of memory.</summary>
    [Fact]
    [Trait("Slow", "yes")]
    public void EveryJobMatchesItsReferenceOnTheMock() =>
        MockDriver.Run(_ => Verify(Device.Gpu(0), RoundRobin(s_synthetic)));

    [Fact]
    [Trait("Sanitize", "yes")]
    public void ASampleOfJobsMatchesItsReferenceOnAGpu() =>
        Verify(Target.Gpu.GetDevice(), RoundRobin(s_synthetic.Where((_, index) => index % 5 == 1)));

    private static Way[] InEveryWay(IEnumerable<AudioCase> cases) =>
        [.. cases.SelectMany(each => Enumerable.Range(0, 4).Select(way => new Way(each, way < 2, way % 2 == 0)))];

    private static Way[] RoundRobin(IEnumerable<AudioCase> cases) =>
        [.. cases.Select((testCase, index) => new Way(testCase, index % 2 == 0, index % 3 == 0))];

    private static void Verify(Device device, Way[] ways) => Sweep.Run(ways, way =>
    {
        double[] values = (way.Case.Complex, way.IsDouble) switch
        {
            (false, true) => Run(SignalPlan.ForDouble, way, device),
            (false, false) => Run(SignalPlan.ForSingle, way, device),
            (true, true) => Run(SignalPlan.ForComplex, way, device),
            (true, false) => Run(SignalPlan.ForComplexF, way, device),
        };
        Fingerprint.Verify(way.Case.Values, values, way.Tolerance, "values");
    });

    private static double[] Run<TSample, TReal, TComplex>(
        SignalPlanner<TSample, TReal, TComplex> planner, Way way, Device device)
        where TSample : unmanaged
        where TReal : unmanaged
        where TComplex : unmanaged
    {
        AudioCase testCase = way.Case;
        double[] numbers = testCase.GetSamples();
        TSample[] samples = numbers.As<TSample>();
        int length = samples.Length / testCase.Channels;
        var options = new SpectralOptions { Device = device };

        double[] RunPlan<TOutput>(SignalPlan<TSample, TOutput> plan)
            where TOutput : unmanaged
        {
            using (plan)
            {
                using DeviceBuffer<TSample> input = device.Upload(samples);
                using DeviceBuffer<TOutput> output =
                    device.AllocateNans<TOutput>(testCase.Channels * plan.OutputLength);
                TOutput[] onHost = output.Download();
                if (way.UsesBuffers)
                {
                    plan.Run(input, output);
                    return output.Download().ToDoubles();
                }

                plan.Run(samples, onHost);
                return onHost.ToDoubles();
            }
        }

        switch (testCase.Operation)
        {
            case "resample":
                return RunPlan(planner.ResamplePoly(length, testCase.Up, testCase.Down, options));
            case "zoom":
                return RunPlan(
                    planner.ZoomFft(length, testCase.Low, testCase.High, testCase.Rate, testCase.Bins, options));
            case "highpass":
                IirFilter filter = FilterDesign.Butterworth(FilterBand.HighPass(testCase.Low, testCase.Rate));
                return way.IsDouble
                    ? filter.ApplyZeroPhase(numbers)
                    : filter.ApplyZeroPhase(numbers.As<float>()).ToDoubles();
            case "transfer":
                options.Segment = testCase.Segment;
                return RunTransfer(planner.TransferFunction(length, options), way, samples);
            case "mel" or "mfcc" when testCase.Values[0] == 0:
                Assert.Throws<ArgumentException>(() => planner.MelSpectrogram(length, testCase.GetMelOptions(device)));
                return Signal.Mfcc(numbers, testCase.GetMelOptions(device)).Values;
            case "mel":
                return RunPlan(planner.MelSpectrogram(length, testCase.GetMelOptions(device)));
            default:
                return RunPlan(planner.Mfcc(length, testCase.GetMelOptions(device)));
        }
    }

    /// <summary>
    /// Checks the coherence, and returns the gain. The reference is the first response plus the last reversed.
    /// </summary>
    private static double[] RunTransfer<TSample, TReal, TComplex>(
        TransferFunctionPlan<TSample, TReal, TComplex> plan, Way way, TSample[] responses)
        where TSample : unmanaged
        where TReal : unmanaged
        where TComplex : unmanaged
    {
        using (plan)
        {
            int length = (int)plan.InputLength;
            double[] reversed = responses[^length..].Reverse().ToArray().ToDoubles();
            TSample[] reference =
                responses[..length].ToDoubles().Zip(reversed, (a, b) => a + b).ToArray().As<TSample>();
            using DeviceBuffer<TComplex> gainBuffer =
                plan.Device.AllocateNans<TComplex>(way.Case.Channels * plan.OutputLength);
            using DeviceBuffer<TReal> coherenceBuffer = plan.Device.AllocateNans<TReal>(gainBuffer.Length);
            if (way.UsesBuffers)
            {
                using DeviceBuffer<TSample> referenceBuffer = plan.Device.Upload(reference);
                using DeviceBuffer<TSample> responseBuffer = plan.Device.Upload(responses);
                plan.Run(referenceBuffer, responseBuffer, gainBuffer, coherenceBuffer);
            }

            TComplex[] gain = gainBuffer.Download();
            TReal[] coherence = coherenceBuffer.Download();
            if (!way.UsesBuffers)
            {
                plan.Run(reference, responses, gain, coherence);
            }

            Fingerprint.Verify(way.Case.Coherence, coherence.ToDoubles(), way.Tolerance, "coherence");
            return gain.ToDoubles();
        }
    }

    private sealed record Way(AudioCase Case, bool IsDouble, bool UsesBuffers)
    {
        /// <summary>
        /// Kaldi computes in single precision, and the other libraries round their mel filters to that. SciPy's zoom
        /// FFT is itself 1.2e-11 from a sum in long double at 20,000 samples.
        /// </summary>
        public double Tolerance => Case switch
        {
            { Preset: "kaldi" } => 1e-4,
            _ when Case.Preset is not null || !IsDouble => 1e-5,
            { Operation: "zoom" } => 1e-10,
            _ => 1e-11,
        };
    }
}
