using WarpFft.Interop;

namespace WarpFft;

/// <summary>
/// Lets the plans and streams for <see cref="float"/> samples take 16-bit integers too. Each is divided by 32,768.
/// </summary>
/// <example>
/// <code>
/// using MelPlan&lt;float&gt; plan = SignalPlan.ForSingle.MelSpectrogram(pcm.Length, MelOptions.Whisper(16_000));
/// plan.Run(pcm, features);
/// </code>
/// </example>
public static class Int16Extensions
{
    /// <summary>Computes each channel's result.</summary>
    /// <typeparam name="TOutput">The type of the result's values.</typeparam>
    /// <param name="plan">The plan.</param>
    /// <param name="input">One or more whole channels.</param>
    /// <param name="destination">Receives the results, and must have exactly their length.</param>
    /// <exception cref="ArgumentException">A length is wrong, or the input and the destination overlap.</exception>
    /// <exception cref="ObjectDisposedException">The plan was disposed.</exception>
    public static void Run<TOutput>(
        this SignalPlan<float, TOutput> plan, ReadOnlySpan<short> input, Span<TOutput> destination)
        where TOutput : unmanaged =>
        Require.NotNull(plan, nameof(plan)).Native.Run(plan.CallFor<short>(), input, destination);

    /// <summary>Computes each channel's result on the buffers' device. On a GPU the work is queued.</summary>
    /// <typeparam name="TOutput">The type of the result's values.</typeparam>
    /// <param name="plan">The plan.</param>
    /// <param name="input">One or more whole channels.</param>
    /// <param name="destination">Receives the results, and must have exactly their length.</param>
    /// <param name="stream">The stream to queue the work on, or null for the default stream.</param>
    /// <exception cref="ArgumentException">
    /// A length is wrong, the buffers overlap, a buffer is null, or the devices differ.
    /// </exception>
    /// <exception cref="ObjectDisposedException">The plan, a buffer or the stream was disposed.</exception>
    public static void Run<TOutput>(
        this SignalPlan<float, TOutput> plan,
        DeviceBuffer<short> input,
        DeviceBuffer<TOutput> destination,
        DeviceStream? stream = null)
        where TOutput : unmanaged =>
        Require.NotNull(plan, nameof(plan)).Native.Run(
            plan.CallFor<short>(),
            stream,
            Require.Buffer(input, nameof(input)),
            Require.Buffer(destination, nameof(destination)));

    /// <summary>Computes the gain and the coherence of each response.</summary>
    /// <param name="plan">The plan.</param>
    /// <param name="reference">One channel.</param>
    /// <param name="responses">One or more whole channels.</param>
    /// <param name="gain">Receives the H1 estimates, and must have exactly their length.</param>
    /// <param name="coherence">Receives the coherences, and must have exactly their length.</param>
    /// <exception cref="ArgumentException">A length is wrong, or a result overlaps another array.</exception>
    /// <exception cref="ObjectDisposedException">The plan was disposed.</exception>
    public static void Run(
        this TransferFunctionPlan<float, float, ComplexF> plan,
        ReadOnlySpan<short> reference,
        ReadOnlySpan<short> responses,
        Span<ComplexF> gain,
        Span<float> coherence) =>
        Require.NotNull(plan, nameof(plan)).RunOn(reference, responses, gain, coherence, progressState: default);

    /// <summary>Computes each gain and coherence on the buffers' device. On a GPU the work is queued.</summary>
    /// <param name="plan">The plan.</param>
    /// <param name="reference">One channel.</param>
    /// <param name="responses">One or more whole channels.</param>
    /// <param name="gain">Receives the H1 estimates, and must have exactly their length.</param>
    /// <param name="coherence">Receives the coherences, and must have exactly their length.</param>
    /// <param name="stream">The stream to queue the work on, or null for the default stream.</param>
    /// <exception cref="ArgumentException">
    /// A length is wrong, a result overlaps another buffer, a buffer is null, or the devices differ.
    /// </exception>
    /// <exception cref="ObjectDisposedException">The plan, a buffer or the stream was disposed.</exception>
    public static void Run(
        this TransferFunctionPlan<float, float, ComplexF> plan,
        DeviceBuffer<short> reference,
        DeviceBuffer<short> responses,
        DeviceBuffer<ComplexF> gain,
        DeviceBuffer<float> coherence,
        DeviceStream? stream = null) =>
        Require.NotNull(plan, nameof(plan)).RunOn(reference, responses, gain, coherence, stream);

    /// <summary>Filters a block.</summary>
    /// <param name="filter">The stream.</param>
    /// <param name="block">Any number of samples for each channel.</param>
    /// <param name="destination">Receives the output, with the same length and layout as the block.</param>
    /// <exception cref="ArgumentException">
    /// A length is wrong, or the block and the destination overlap. The block is not consumed.
    /// </exception>
    /// <exception cref="ObjectDisposedException">The filter was disposed.</exception>
    public static void Write(this StreamingFir<float> filter, ReadOnlySpan<short> block, Span<float> destination)
    {
        Require.NotNull(filter, nameof(filter));
        Require.Length(destination.Length, block.Length, nameof(destination));
        Require.Disjoint(block, destination);
        Int16Samples.Convert(block, stride: 1, destination);
        filter.Write(destination, destination);
    }

    /// <summary>Consumes a block, and outputs the frames that it completes.</summary>
    /// <param name="stream">The stream.</param>
    /// <param name="block">Any number of samples for each channel.</param>
    /// <param name="destination">Receives the frames at its start.</param>
    /// <returns>The number of frames that were written for each channel.</returns>
    /// <exception cref="ArgumentException">
    /// The channels differ in length, or the destination is too short or overlaps the block. The block is not consumed.
    /// </exception>
    /// <exception cref="ObjectDisposedException">The stream was disposed.</exception>
    public static int Write(
        this DelayedStreamingPlan<float> stream, ReadOnlySpan<short> block, Span<float> destination) =>
        Require.NotNull(stream, nameof(stream)).Consume(block, destination, NativeSignalPart.Continuing);
}
