using System.CommandLine;
using WarpFft.Tool.Cli;
using WarpFft.Tool.Data;
using static WarpFft.Tool.Cli.OptionFactory;

namespace WarpFft.Tool.Commands;

/// <summary>The base of the commands that cut a signal into overlapping frames and transform each.</summary>
internal abstract class FrameCommand : SpectralCommand
{
    private const int DefaultSegment = 256;

    private readonly Option<int?> _segment =
        Positive<int>("--segment", "N", $"The samples in a frame. [default: {DefaultSegment}]");

    private readonly Option<int?> _transformLength =
        Positive<int>("--nfft", "N", "Pad each frame with zeros to N samples.");

    private readonly Option<string> _scaling =
        Choice("--scaling", "Power per hertz, or the power of a tone.", "density", "spectrum");

    private readonly Option<string> _detrend = OptionalChoice(
        "--detrend",
        "Whether each frame loses its mean. [default: constant, or none for IQ recordings]",
        "constant",
        "none");

    private readonly Option<int?> _overlap;
    private readonly int _overlapDivisor;

    /// <summary>The default overlap is the segment divided by <paramref name="overlapDivisor"/>.</summary>
    protected FrameCommand(
        string name, string description, string example, string defaultWindow, int overlapDivisor, Terminal terminal)
        : base(name, description, example, defaultWindow, terminal)
    {
        _overlapDivisor = overlapDivisor;
        _overlap = Count(
            "--overlap",
            "samples",
            $"The samples that a frame shares with the next. [default: 1/{overlapDivisor} of it]");
        AddOptions(_segment, _overlap, _scaling, _detrend, _transformLength);
    }

    /// <summary>Streams the frames through a plan for one type of sample, and finishes the run.</summary>
    protected abstract void Analyze<TSample, TReal, TComplex>(
        CommandRun run, StreamingPlanner<TSample, TReal, TComplex> planner, FrameFeed feed)
        where TSample : unmanaged
        where TReal : unmanaged
        where TComplex : unmanaged;

    protected sealed override void Run(CommandRun run)
    {
        if (run.Get(_segment) is int given)
        {
            CheckFraming(run, given);
        }

        SignalArray signal = run.Guard.Watch(ReadSignal(run), run.Warn);
        int segment = run.Get(_segment) ?? (int)Math.Min(DefaultSegment, signal.Length);
        CheckFraming(run, segment);
        if (segment > signal.Length)
        {
            throw new InvalidDataException(
                $"A --segment of {segment} samples is longer than the signal's {signal.Length} samples.");
        }

        // The mean of an IQ recording is a carrier. A plain complex array keeps SciPy's default.
        bool isIq = signal.IsComplex && (signal.HasChannels || signal.IsTable || GetCenter(run) is not null);
        var options = new SpectralOptions
        {
            Device = run.Device,
            Channels = NumericArray.CheckCount(signal.Rows),
            Segment = segment,
            Overlap = run.Get(_overlap) ?? (segment / _overlapDivisor),
            TransformLength = run.Get(_transformLength) ?? segment,
            Window = GetWindow(run),
            Detrend = run.Get(_detrend) is string detrend ? detrend == "constant" : !isIq,
            Scaling = run.GetEnum<SpectralScaling>(_scaling),
            SampleRate = signal.Time?.Rate ?? 1,
        };
        var feed = new FrameFeed(run, signal, options, CreateFrequencyAxis(run, signal, options.TransformLength.Value));
        RequireMemory(run, feed);
        run.AddToReport(json =>
        {
            json.WriteNumber("frames", feed.FrameCount);
            json.WriteArray(
                "frequencies",
                Enumerable.Range(0, feed.Axis.Count),
                bin => json.WriteNumberValue(feed.GetFrequency(bin)));
        });
        Action analyze = (signal.IsComplex, run.IsSingle) switch
        {
            (false, false) => () => Analyze(run, StreamingPlan.ForDouble, feed),
            (false, true) => () => Analyze(run, StreamingPlan.ForSingle, feed),
            (true, false) => () => Analyze(run, StreamingPlan.ForComplex, feed),
            (true, true) => () => Analyze(run, StreamingPlan.ForComplexF, feed),
        };
        analyze();
    }

    private static void RequireMemory(CommandRun run, FrameFeed feed)
    {
        const int BuffersPerChannel = 4;
        SignalArray signal = feed.Signal;
        int length = feed.Axis.TransformLength;
        new MemoryEstimate(run)
            .AddFft(length, !signal.IsComplex, signal.Rows)
            .AddArray([signal.Rows, length], signal.IsComplex)
            .AddDoubles((double)BuffersPerChannel * signal.Rows * length * signal.NumbersPerValue)
            .Require($"A frame of {length} samples", "Give a shorter --segment or --nfft.");
    }

    private void CheckFraming(CommandRun run, int segment)
    {
        if (run.Get(_overlap) >= segment)
        {
            throw new InvalidDataException($"--overlap must be below the segment's {segment} samples.");
        }

        if (run.Get(_transformLength) < segment)
        {
            throw new InvalidDataException($"--nfft must not be shorter than the window's {segment} samples.");
        }
    }
}
