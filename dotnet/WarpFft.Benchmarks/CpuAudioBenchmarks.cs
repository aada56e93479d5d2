using System.Diagnostics;
using NWaves.FeatureExtractors;
using NWaves.FeatureExtractors.Options;
using NWaves.Filters.Base;
using NWaves.Filters.Polyphase;
using NWaves.Operations;
using NWaves.Signals;
using NWaves.Windows;

namespace WarpFft.Benchmarks;

/// <summary>Audio jobs on one CPU thread. The floor is a copy of the input.</summary>
internal static class CpuAudioBenchmarks
{
    private const string Peer = "NWaves";
    private const int Seconds = 30;

    public static Result Run(string name) => name switch
    {
        "cpu-mel" => Mel(name),
        "cpu-resample" => Resample(name),
        _ => Reverb(name),
    };

    /// <summary>
    /// Log-mel features at 16 kHz. NWaves transforms only powers of two, so both sides pad Whisper's frames to 512.
    /// </summary>
    private static Result Mel(string name)
    {
        const int Rate = 16_000;
        const int Segment = 400;
        const int Hop = 160;
        const int TransformLength = 512;
        const int Mels = 80;
        float[] samples = new PipelineData().Noise<float>(Seconds * Rate, 1, min: -1);
        MelOptions options = MelOptions.Kaldi(Rate);
        options.SampleScale = 1;
        options.Detrend = false;
        options.PreEmphasis = 0;
        options.Window = WarpFft.Window.Hann.Symmetric;
        options.Mels = Mels;
        options.MinFrequency = 0;
        options.Scale = MelScale.Slaney;
        options.HasUnitArea = true;
        options.Device = Device.Cpu;
        options.MaxThreads = 1;
        long start = Stopwatch.GetTimestamp();
        using MelPlan<float> plan = SignalPlan.ForSingle.MelSpectrogram(samples.Length, options);
        double planSeconds = Stopwatch.GetElapsedTime(start).TotalSeconds;

        var extractor = new FilterbankExtractor(new FilterbankOptions
        {
            SamplingRate = Rate,
            FrameSize = Segment,
            HopSize = Hop,
            FftSize = TransformLength,
            Window = WindowType.Hann,
            FilterBank = SlaneyFilters.Create(Mels, TransformLength, Rate),
            NonLinearity = NonLinearityType.LogE,
        });
        float[] ours = new float[plan.OutputLength];
        float[][] theirs = [.. Enumerable.Range(0, (int)plan.FrameCount).Select(_ => new float[Mels])];
        float[] copy = new float[samples.Length];
        (double seconds, double peerSeconds, double floorSeconds) = Timing.OnHost(
            () => plan.Run(samples, ours), () => extractor.ComputeFrom(samples, theirs), () => samples.CopyTo(copy, 0));
        double error = PipelineData.Check(name, ours, [.. theirs.SelectMany(frame => frame)], Peer);
        return new Result(name, seconds, Peer, peerSeconds, floorSeconds, error, planSeconds, plan.Recipe);
    }

    /// <summary>
    /// From 48 to 16 kHz. NWaves has the same taps in both of its decimators, and the faster one counts. They allocate
    /// their results, so our side is the one call, which does too.
    /// </summary>
    private static Result Resample(string name)
    {
        const int Rate = 48_000;
        const int Down = 3;
        const int HalfTaps = 10 * Down;
        float[] samples = new PipelineData().Noise<float>(Seconds * Rate, 1, min: -1);
        var options = new SignalOptions { Device = Device.Cpu, MaxThreads = 1 };
        double[] taps = FilterDesign.Fir(
            FilterBand.LowPass(Rate / 2.0 / Down, Rate), (2 * HalfTaps) + 1, WarpFft.Window.Kaiser(5));
        var signal = new DiscreteSignal(Rate, samples);
        var filter = new FirFilter(taps);
        var polyphase = new PolyphaseSystem(taps, Down);
        float[] ours = [];
        DiscreteSignal filtered = signal;
        DiscreteSignal summed = signal;
        float[] copy = new float[samples.Length];
        (double seconds, double filterSeconds, double polyphaseSeconds, double floorSeconds) = Timing.OnHost(
            () => ours = Signal.ResamplePoly(samples, 1, Down, options),
            // Given a filter, Decimate only picks the samples.
            () => filtered = new Resampler().Decimate(filter.ApplyTo(signal), Down, filter),
            () =>
            {
                polyphase.Reset();
                summed = polyphase.Decimate(signal);
            },
            () => samples.CopyTo(copy, 0));

        // NWaves leaves the filter's delay in its results.
        const int Delay = HalfTaps / Down;
        float[] compared = ours[..^Delay];
        double error = new[] { filtered, summed }
            .Max(peer => PipelineData.Check(name, compared, peer.Samples[Delay..ours.Length], Peer));
        return new Result(name, seconds, Peer, Math.Min(filterSeconds, polyphaseSeconds), floorSeconds, error, 0, "")
        {
            SecondsByPeer = new() { ["Resampler"] = filterSeconds, ["PolyphaseSystem"] = polyphaseSeconds },
        };
    }

    /// <summary>
    /// The 99th percentile of a stereo block's time, against the block's duration. The blocks come at their real pace,
    /// so the caches cool between them as they do in an audio callback.
    /// </summary>
    private static Result Reverb(string name)
    {
        const int Rate = 48_000;
        const int Taps = 10 * Rate;
        const int BlockLength = 256;
        const int Channels = 2;
        const int BlockValues = Channels * BlockLength;
        const int Blocks = 15 * Rate / BlockLength;
        const double BlockSeconds = (double)BlockLength / Rate;
        var data = new PipelineData();
        float[] response = data.Noise<float>(Taps, 1, min: -1);
        float[] samples = data.Noise<float>(Blocks * BlockValues, 1, min: -1);
        var options = new SignalOptions { Channels = Channels, IsInterleaved = true, MaxThreads = 1 };
        long start = Stopwatch.GetTimestamp();
        using StreamingFir<float> reverb =
            StreamingPlan.ForSingle.Fir(response, options, new StreamingOptions { BlockLength = BlockLength });
        double planSeconds = Stopwatch.GetElapsedTime(start).TotalSeconds;

        float[] ours = new float[samples.Length];
        double[] times = new double[Blocks];
        for (int block = 0; block < Blocks; block++)
        {
            Thread.Sleep(TimeSpan.FromSeconds(BlockSeconds));
            start = Stopwatch.GetTimestamp();
            reverb.Write(
                samples.AsSpan(block * BlockValues, BlockValues), ours.AsSpan(block * BlockValues, BlockValues));
            times[block] = Stopwatch.GetElapsedTime(start).TotalSeconds;
        }

        float[] whole = Signal.Convolve(
            samples, response, new ConvolutionOptions { Channels = Channels, IsInterleaved = true });
        double error = PipelineData.Check(name, ours, whole[..ours.Length], "one call");
        float[] copy = new float[BlockValues];
        double floorSeconds = Timing.OnHost(() => samples.AsSpan(0, BlockValues).CopyTo(copy))[0];
        Array.Sort(times);
        double seconds = times[Blocks * 99 / 100];
        return new Result(name, seconds, "real time", BlockSeconds, floorSeconds, error, planSeconds, reverb.Recipe);
    }
}
