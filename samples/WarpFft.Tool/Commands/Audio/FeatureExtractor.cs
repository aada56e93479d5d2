using WarpFft.Tool.Cli;
using WarpFft.Tool.Data;

namespace WarpFft.Tool.Commands;

/// <summary>Computes a preset's features of one channel, with memory that does not grow with its length.</summary>
internal sealed class FeatureExtractor
{
    private const int MaxBlockLength = 1 << 18;

    private readonly CommandRun _run;
    private readonly SignalArray _signal;
    private readonly MelOptions _options;
    private readonly bool _isCepstrum;

    /// <summary>The change to the preset's rate. With equal rates, it copies the samples.</summary>
    private readonly RateChange _rateChange;

    public FeatureExtractor(CommandRun run, SignalArray signal, MelOptions options, bool isCepstrum)
    {
        _run = run;
        _signal = signal;
        _options = options;
        _isCepstrum = isCepstrum;
        _rateChange = new RateChange(signal, signal.Time!, options.SampleRate);

        int segment = options.Segment ?? options.TransformLength!.Value;
        bool isPadded = options.Padding != MelPadding.None;
        if (!isPadded && signal.Length < segment)
        {
            throw new InvalidDataException($"A frame has {segment} samples, but the signal has only {signal.Length}.");
        }

        Hop = options.Hop ?? (segment / 2);
        FrameCount = options.ClipLength is int clipLength
            ? (_rateChange.Length + clipLength - 1) / clipLength * (clipLength / Hop)
            : ((signal.Length - (isPadded ? 0 : segment)) / Hop) + 1;
        FrameTimes = _rateChange.Time.StartingAt(isPadded ? 0 : segment / 2.0) with { Rate = options.SampleRate / Hop };
    }

    public int Hop { get; }

    public long FrameCount { get; }

    /// <summary>The times of the frames' middles.</summary>
    public TimeAxis FrameTimes { get; }

    /// <summary>Passes on the frames in order, some at a time, and returns the device that computed them.</summary>
    public Device Run(Action<ReadOnlySpan<double>> consume) => (_options.ClipLength, _run.IsSingle) switch
    {
        (null, true) => RunStream(StreamingPlan.ForSingle, consume),
        (null, false) => RunStream(StreamingPlan.ForDouble, consume),
        (_, true) => RunClips(SignalPlan.ForSingle, StreamingPlan.ForSingle, consume),
        (_, false) => RunClips(SignalPlan.ForDouble, StreamingPlan.ForDouble, consume),
    };

    /// <summary>Gathers resampled samples into Whisper's clips, each of which has its own highest level.</summary>
    private Device RunClips<T, TComplex>(
        SignalPlanner<T, T, TComplex> planner,
        StreamingPlanner<T, T, TComplex> streams,
        Action<ReadOnlySpan<double>> consume)
        where T : unmanaged
        where TComplex : unmanaged
    {
        var clip = new T[_options.ClipLength!.Value];
        _options.ExpectedCalls = int.CreateSaturating(FrameCount * Hop / clip.Length);
        using MelPlan<T> plan = planner.MelSpectrogram(clip.Length, _options);
        using StreamingResampler<T> resampler = _rateChange.CreateStream(_run, streams);
        var features = new PlanBuffer<T>(new double[plan.OutputLength]);
        int filled = 0;
        void CompleteClip()
        {
            clip.AsSpan(filled).Clear();
            plan.Run(clip, features.Elements);
            consume(features.ToNumbers());
            filled = 0;
        }

        _rateChange.Run(_run, resampler, (samples, length) =>
        {
            for (ReadOnlySpan<T> rest = samples.Elements[..length]; !rest.IsEmpty;)
            {
                int count = Math.Min(rest.Length, clip.Length - filled);
                rest[..count].CopyTo(clip.AsSpan(filled));
                rest = rest[count..];
                filled += count;
                if (filled == clip.Length)
                {
                    CompleteClip();
                }
            }
        });
        if (filled > 0)
        {
            CompleteClip();
        }

        return plan.Device;
    }

    private Device RunStream<T, TComplex>(
        StreamingPlanner<T, T, TComplex> planner, Action<ReadOnlySpan<double>> consume)
        where T : unmanaged
        where TComplex : unmanaged
    {
        // A stream leaves out the limit on the dynamic range. A first pass finds the floor that has the same effect.
        if (_isCepstrum && _options.DynamicRange is double decibels)
        {
            double highest = 0;
            RunPass<T>(planner.MelSpectrogram, powers =>
            {
                foreach (double power in powers)
                {
                    highest = double.MaxNumber(highest, power);
                }
            });
            _options.Floor = Math.Max(_options.Floor, highest * Math.Pow(10, -decibels / 10));
        }

        return RunPass<T>(_isCepstrum ? planner.Mfcc : planner.MelSpectrogram, consume);
    }

    private Device RunPass<T>(
        Func<MelOptions, StreamingOptions, StreamingMel<T>> createStream, Action<ReadOnlySpan<double>> consume)
        where T : unmanaged
    {
        long framesPerBlock = Math.Max(1, BlockReader.BlockValues / _options.Mels);
        int blockLength = (int)Math.Min(Math.Min(MaxBlockLength, Hop * framesPerBlock), _signal.Length);
        _options.ExpectedCalls = int.CreateSaturating(_signal.Length / blockLength);
        using StreamingMel<T> stream = createStream(_options, new StreamingOptions { BlockLength = blockLength });
        var features = new PlanBuffer<T>(new double[stream.GetMaxDestinationLength(blockLength)]);
        void Emit(int frames)
        {
            if (frames > 0)
            {
                consume(features.ToNumbers().AsSpan(0, frames * stream.FeatureCount));
            }
        }

        _signal.ForEachBlock<T>(blockLength, _run.ShowProgress, block => Emit(stream.Write(block, features.Elements)));
        Emit(stream.Flush(features.Elements));
        return stream.Device;
    }
}
