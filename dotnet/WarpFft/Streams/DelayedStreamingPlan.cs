using WarpFft.Interop;

namespace WarpFft;

/// <summary>
/// A stream whose results depend on later samples too, and so come with a delay. Its output is a sequence of frames: a
/// row of features each for mel features, and one sample each for a resampler. What <c>Write</c> and <c>Flush</c> give
/// adds up to the result of one call on the whole signal, except where <see cref="StreamingMel{T}"/> says otherwise.
/// </summary>
/// <typeparam name="TSample">The type of a sample and of a result.</typeparam>
public abstract class DelayedStreamingPlan<TSample> : StreamingPlan
    where TSample : unmanaged
{
    private readonly SignalPlan _plan;
    private readonly SampleBuffer<TSample> _buffer;
    private readonly TSample[] _results;

    /// <summary>Whether the output is samples, in the blocks' layout.</summary>
    private readonly bool _outputsSamples;

    /// <summary>The position in the signal of the buffer's first sample.</summary>
    private long _firstSample;

    private protected DelayedStreamingPlan(
        SignalPlan plan, SignalOptions? options, StreamingOptions blocks, bool outputsSamples)
        : base(plan, options?.Channels ?? 1)
    {
        _plan = plan;
        _outputsSamples = outputsSamples;
        try
        {
            StreamSizes sizes = GetSizes(CallFor(blocks.BlockLength, NativeSignalPart.Continuing));
            FrameLength = (int)sizes.FrameLength;
            Delay = (int)sizes.LookAhead;
            _buffer = new SampleBuffer<TSample>((int)sizes.MaxHistory, options, blocks, canPack: true);
            _results = new TSample[GetMaxDestinationLength(blocks.BlockLength, nameof(blocks))];
        }
        catch
        {
            plan.Dispose();
            throw;
        }
    }

    /// <summary>
    /// The number of input samples that must follow a frame's position before the frame is output. The position of
    /// frame k is k hops for mel features, and k down / up samples for a resampler. The results themselves are not
    /// shifted.
    /// </summary>
    public int Delay { get; }

    /// <summary>The number of frames that each channel has output so far.</summary>
    public long FrameCount { get; private set; }

    /// <summary>The number of values in a frame.</summary>
    private protected int FrameLength { get; }

    /// <summary>
    /// Computes a length of destination that is enough for any block of one size, and for <see cref="Flush"/>.
    /// </summary>
    /// <param name="length">The number of samples in each channel of the block.</param>
    /// <returns>The number of values.</returns>
    /// <exception cref="ArgumentException">
    /// The length is negative, or an array cannot hold that many values.
    /// </exception>
    /// <exception cref="ObjectDisposedException">The stream was disposed.</exception>
    public int GetMaxDestinationLength(int length) => GetMaxDestinationLength(length, nameof(length));

    /// <summary>Consumes a block, and outputs the frames that it completes.</summary>
    /// <param name="block">Any number of samples for each channel.</param>
    /// <param name="destination">
    /// Receives the frames at its start. Mel features are channels x frames x features. Samples have the block's
    /// layout.
    /// </param>
    /// <returns>The number of frames that were written for each channel.</returns>
    /// <exception cref="ArgumentException">
    /// The channels differ in length, or the destination is too short or overlaps the block. The block is not consumed.
    /// </exception>
    /// <exception cref="ObjectDisposedException">The stream was disposed.</exception>
    public int Write(ReadOnlySpan<TSample> block, Span<TSample> destination) =>
        Consume(block, destination, NativeSignalPart.Continuing);

    /// <summary>Ends the signal, outputs its remaining frames, and resets the stream for another signal.</summary>
    /// <param name="destination">Receives the frames at its start, as in <c>Write</c>.</param>
    /// <returns>The number of frames that were written for each channel.</returns>
    /// <exception cref="ArgumentException">The destination is too short. The stream stays as it was.</exception>
    /// <exception cref="ObjectDisposedException">The stream was disposed.</exception>
    public int Flush(Span<TSample> destination)
    {
        lock (SyncRoot)
        {
            int frames = Consume<TSample>(default, destination, NativeSignalPart.Last);
            Reset();
            return frames;
        }
    }

    /// <inheritdoc/>
    public override void Reset()
    {
        lock (SyncRoot)
        {
            _buffer.Count = 0;
            _firstSample = 0;
            FrameCount = 0;
        }
    }

    /// <summary>Consumes a block of samples or of 16-bit integers, and returns the number of frames.</summary>
    internal int Consume<TInput>(ReadOnlySpan<TInput> block, Span<TSample> destination, NativeSignalPart part)
        where TInput : unmanaged
    {
        lock (SyncRoot)
        {
            int length = CheckBlock(block.Length);
            long samples = (long)_buffer.Count + length;
            long frames = samples == 0 ? 0 : GetSizes(CallFor(samples, part)).Frames;
            Require.MinLength(destination.Length, (double)frames * FrameLength * Channels, nameof(destination));
            Require.Disjoint(block, destination);

            Span<TSample> output = destination.Slice(0, (int)frames * FrameLength * Channels);
            long firstSample = _firstSample;
            long firstFrame = FrameCount;
            _buffer.Save(length);
            try
            {
                int position = 0;
                do
                {
                    position += _buffer.Append(block, position);
                    ProcessBuffer(part, output, (int)(FrameCount - firstFrame));
                }
                while (position < length);
            }
            catch
            {
                _buffer.Restore();
                _firstSample = firstSample;
                FrameCount = firstFrame;
                throw;
            }

            return (int)frames;
        }
    }

    /// <summary>
    /// Computes the frames that the buffered samples complete, into <paramref name="output"/> from frame
    /// <paramref name="firstFrame"/> on, and drops the samples that no later frame needs.
    /// </summary>
    private void ProcessBuffer(NativeSignalPart part, Span<TSample> output, int firstFrame)
    {
        if (_buffer.Count == 0)
        {
            return;
        }

        PlanCall call = CallFor(_buffer.Count, part);
        StreamSizes sizes = GetSizes(call);
        int values = (int)sizes.Frames * FrameLength;
        if (values > 0)
        {
            _plan.Native.Run<TSample, TSample>(
                call, _buffer.Pack(_buffer.Count), _results.AsSpan(0, Channels * values));
        }

        for (int channel = 0; channel < Channels; channel++)
        {
            Span<TSample> results = _results.AsSpan(channel * values, values);
            if (_outputsSamples)
            {
                _buffer.CopyToBlock(results, channel, output, firstFrame);
            }
            else
            {
                results.CopyTo(output.Slice((channel * (output.Length / Channels)) + (firstFrame * FrameLength)));
            }
        }

        int unneeded = (int)Math.Min(sizes.FirstNeededSample - _firstSample, _buffer.Count);
        _buffer.Drop(unneeded);
        _firstSample += unneeded;
        FrameCount += sizes.Frames;
    }

    private int GetMaxDestinationLength(int length, string parameter)
    {
        Require.InRange(length, 0, int.MaxValue, parameter, "length of a block");

        // No block gives more frames than a whole signal that is longer by the history at each end.
        PlanCall whole = CallFor(length + (2L * _buffer.History), NativeSignalPart.Last);
        long frames = GetSizes(whole with { first_sample = 0, first_frame = 0 }).Frames;
        return Require.ResultLength(frames * FrameLength, Channels, parameter);
    }

    /// <summary>Returns the call that continues the signal with <paramref name="samples"/> in the buffer.</summary>
    private PlanCall CallFor(long samples, NativeSignalPart part) => _plan.Call with
    {
        signal_length = (ulong)samples,
        first_sample = (ulong)_firstSample,
        first_frame = (ulong)FrameCount,
        signal_part = part,
    };

    private unsafe StreamSizes GetSizes(PlanCall call)
    {
        long* dimensions = stackalloc long[NativeMethods.WARPFFT_MAX_DIMENSIONS];
        _plan.Native.GetInfo(call, dimensions);
        return new StreamSizes(dimensions);
    }

    /// <summary>The dimensions that <c>warpfft_plan_info</c> gives for a stream's call.</summary>
    private readonly unsafe struct StreamSizes(long* dimensions)
    {
        public long Frames { get; } = dimensions[0];

        public long FrameLength { get; } = dimensions[1];

        public long FirstNeededSample { get; } = dimensions[2];

        public long MaxHistory { get; } = dimensions[3];

        public long LookAhead { get; } = dimensions[4];
    }
}
