using System.Runtime.CompilerServices;
using WarpFft.Interop;

namespace WarpFft;

/// <summary>
/// Runs an <see cref="IirFilter"/> on blocks of any size, with the results of one call on the whole signal. It
/// allocates nothing for a block, holds no native memory, and waits for no other object.
/// </summary>
public sealed class StreamingIir
{
    private readonly IirFilter _filter;
    private readonly IirCall _call;
    private readonly double[] _states;

    internal StreamingIir(IirFilter filter, IirCall call)
    {
        _filter = filter;
        _call = call;
        _states = filter.CreateStates(call);
    }

    /// <summary>Filters a block.</summary>
    /// <param name="block">Any number of samples for each channel.</param>
    /// <param name="destination">
    /// Receives the output, with the same length and layout as the block. It may be the block, if it has its type.
    /// </param>
    /// <exception cref="ArgumentException">
    /// A length is wrong, or the block and the destination partly overlap. The block is not consumed.
    /// </exception>
    public void Write(ReadOnlySpan<double> block, Span<double> destination) =>
        Write(block, destination, isInPlace: block == destination);

    /// <inheritdoc cref="Write(ReadOnlySpan{double}, Span{double})"/>
    public void Write(ReadOnlySpan<float> block, Span<float> destination) =>
        Write(block, destination, isInPlace: block == destination);

    /// <inheritdoc cref="Write(ReadOnlySpan{double}, Span{double})"/>
    [OverloadResolutionPriority(-1)]
    public void Write(ReadOnlySpan<short> block, Span<float> destination) =>
        Write(block, destination, isInPlace: false);

    /// <summary>Forgets every sample that has been written, and with them any NaN.</summary>
    public void Reset()
    {
        lock (_states)
        {
            _states.AsSpan().Clear();
        }
    }

    private void Write<TInput, TOutput>(ReadOnlySpan<TInput> block, Span<TOutput> destination, bool isInPlace)
        where TInput : unmanaged
        where TOutput : unmanaged
    {
        Require.Length(destination.Length, block.Length, nameof(destination));
        if (!isInPlace)
        {
            Require.Disjoint(block, destination);
        }

        lock (_states)
        {
            _filter.Run(_call, block, destination, _states, nameof(block));
        }
    }
}
