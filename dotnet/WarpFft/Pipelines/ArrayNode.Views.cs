using WarpFft.Interop;

namespace WarpFft;

// Views, which move elements and compute nothing.
public partial class ArrayNode
{
    /// <summary>Joins nodes along an axis.</summary>
    /// <param name="axis">The axis. A negative one counts from the end.</param>
    /// <param name="nodes">One or more nodes, whose other dimensions are equal.</param>
    /// <returns>The nodes, one after another.</returns>
    /// <exception cref="ArgumentException">The types do not mix, or the other dimensions differ.</exception>
    public static ArrayNode Concatenate(int axis, params ArrayNode[] nodes)
    {
        PipelineBuilder builder = BuilderOf(nameof(nodes), Require.NotNull(nodes, nameof(nodes)));
        ArrayNode[] operands = [.. nodes];
        NodeType type = Unify(builder, operands, nameof(nodes));
        ArrayNode first = operands[0];
        int index = first.Axis(axis, nameof(axis));
        long[] others = NodeShapes.With(first._dimensions, index, 1);
        bool Differs(ArrayNode node) =>
            node.Rank != first.Rank || !NodeShapes.With(node._dimensions, index, 1).SequenceEqual(others);
        if (Array.Find(operands, Differs) is { } different)
        {
            throw new ArgumentException(
                $"The nodes may differ only along axis {axis}, but are {first} and {different}.", nameof(nodes));
        }

        long[] dimensions = NodeShapes.With(others, index, operands.Sum(node => node._dimensions[index]));
        return builder.Add(NativeNodeKind.Concatenate, type, dimensions, operands, [index], nameof(nodes));
    }

    /// <summary>Gives the elements, in row-major order, other dimensions.</summary>
    /// <param name="dimensions">The new dimensions. One of them may be -1, which stands for what is left.</param>
    /// <returns>The reshaped node.</returns>
    /// <exception cref="ArgumentException">The number of elements would change.</exception>
    public ArrayNode Reshape(params long[] dimensions)
    {
        long[] result = [.. Require.NotNull(dimensions, nameof(dimensions))];
        int inferred = Array.IndexOf(result, -1L);
        if (inferred >= 0)
        {
            result[inferred] = 1;
            NodeShapes.Check(result, nameof(dimensions));
            result[inferred] = Math.Max(1, Length / NodeShapes.Volume(result));
        }

        NodeShapes.Check(result, nameof(dimensions));
        return NodeShapes.Volume(result) == Length
            ? Derive(NativeNodeKind.Reshape, Type, result, result, nameof(dimensions))
            : throw new ArgumentException(
                $"A node of {this} cannot be reshaped to {NodeShapes.Describe(dimensions)}.", nameof(dimensions));
    }

    /// <summary>Reorders the axes.</summary>
    /// <param name="axes">Every axis once, in the new order.</param>
    /// <returns>The transposed node.</returns>
    /// <exception cref="ArgumentException">An axis is out of range, repeated or missing.</exception>
    public ArrayNode Transpose(params int[] axes)
    {
        int[] order = Axes(axes);
        if (order.Length != Rank)
        {
            throw new ArgumentException(
                $"Transpose needs all {Rank} axes of {this}, but was given {order.Length}.", nameof(axes));
        }

        long[] dimensions = [.. order.Select(axis => _dimensions[axis])];
        return Derive(NativeNodeKind.Transpose, Type, dimensions, [.. order], nameof(axes));
    }

    /// <summary>Takes evenly spaced elements along an axis, which stays even if one is left.</summary>
    /// <param name="axis">The axis. A negative one counts from the end.</param>
    /// <param name="start">The index of the first element, from 0.</param>
    /// <param name="count">The number of elements.</param>
    /// <param name="step">The distance from one element to the next. A negative step goes backwards.</param>
    /// <returns>The slice.</returns>
    /// <exception cref="ArgumentException">An element lies outside the axis.</exception>
    public ArrayNode Slice(int axis, long start, long count, long step = 1)
    {
        int index = Axis(axis, nameof(axis));
        long length = _dimensions[index];
        Require.InRange(start, 0, length - 1, nameof(start));
        double last = start + ((count - 1.0) * step);
        if (count < 1 || step == 0 || last < 0 || last >= length)
        {
            throw new ArgumentException(
                $"A slice of {count} elements from {start}, with a step of {step}, does not fit axis {axis} of {this}.",
                nameof(count));
        }

        long[] values = [index, start, count, count == 1 ? 1 : step];
        return Derive(NativeNodeKind.Slice, Type, NodeShapes.With(_dimensions, index, count), values, nameof(count));
    }

    /// <summary>Reverses the elements along some axes.</summary>
    /// <param name="axes">The axes. They may be left out for a node with one dimension.</param>
    /// <returns>The reversed node.</returns>
    /// <exception cref="ArgumentException">An axis is out of range or repeated.</exception>
    public ArrayNode Flip(params int[] axes) =>
        Axes(axes).Aggregate(this, (node, axis) => node.Slice(axis, _dimensions[axis] - 1, _dimensions[axis], -1));

    /// <summary>Extends an axis, as <c>numpy.pad</c>.</summary>
    /// <param name="axis">The axis. A negative one counts from the end.</param>
    /// <param name="before">The number of elements to add at the start.</param>
    /// <param name="after">The number of elements to add at the end.</param>
    /// <param name="mode">What the new elements are.</param>
    /// <returns>The longer node.</returns>
    /// <exception cref="ArgumentException">The axis or a count is out of range.</exception>
    public ArrayNode Pad(int axis, long before, long after, PadMode mode = PadMode.Zero)
    {
        int index = Axis(axis, nameof(axis));
        Require.InRange(before, 0, NodeShapes.MaxCount, nameof(before), "count before the start");
        Require.InRange(after, 0, NodeShapes.MaxCount, nameof(after), "count after the end");
        long count = before + _dimensions[index] + after;
        long[] values = [index, before, count, ToNative(mode, nameof(mode))];
        return Derive(NativeNodeKind.Pad, Type, NodeShapes.With(_dimensions, index, count), values, nameof(after));
    }

    /// <summary>Rotates the elements along an axis, as <c>numpy.roll</c>.</summary>
    /// <param name="axis">The axis. A negative one counts from the end.</param>
    /// <param name="count">How far each element moves towards the end. It may be negative.</param>
    /// <returns>The rotated node.</returns>
    /// <exception cref="ArgumentException">The axis is out of range.</exception>
    public ArrayNode Roll(int axis, long count)
    {
        int index = Axis(axis, nameof(axis));
        long length = _dimensions[index];
        long[] values = [index, ((count % length) + length) % length, length, (long)NativePadMode.Wrap];
        return Derive(NativeNodeKind.Pad, Type, _dimensions, values, nameof(count));
    }

    /// <summary>Moves frequency 0 to the middle of some axes, as <c>fftshift</c>.</summary>
    /// <param name="axes">The axes. They may be left out for a node with one dimension.</param>
    /// <returns>The rotated node.</returns>
    /// <exception cref="ArgumentException">An axis is out of range or repeated.</exception>
    public ArrayNode Shift(params int[] axes) =>
        Axes(axes).Aggregate(this, (node, axis) => node.Roll(axis, _dimensions[axis] / 2));

    /// <summary>Undoes <see cref="Shift"/>, as <c>ifftshift</c>.</summary>
    /// <inheritdoc cref="Shift"/>
    public ArrayNode InverseShift(params int[] axes) =>
        Axes(axes).Aggregate(this, (node, axis) => node.Roll(axis, -(_dimensions[axis] / 2)));

    /// <summary>Cuts the last axis into frames. Samples after the last whole frame are left out.</summary>
    /// <param name="length">The number of samples in a frame.</param>
    /// <param name="hop">The distance from the start of one frame to the next.</param>
    /// <returns>A node whose last two dimensions are the frames and their length.</returns>
    /// <exception cref="ArgumentException">A frame is longer than the axis, or the hop is below 1.</exception>
    public ArrayNode Frames(long length, long hop)
    {
        RequireRank(1, nameof(Frames), nameof(length));
        long samples = _dimensions[Rank - 1];
        Require.InRange(length, 1, samples, nameof(length));
        Require.InRange(hop, 1, NodeShapes.MaxCount, nameof(hop));
        long[] dimensions = [.. NodeShapes.Leading(_dimensions, 1), ((samples - length) / hop) + 1, length];
        return Derive(NativeNodeKind.Frames, Type, dimensions, [length, hop], nameof(length));
    }

    private static long ToNative(PadMode mode, string parameter)
    {
        Require.InRange((long)mode, (long)PadMode.Zero, (long)PadMode.Wrap, parameter, "mode");
        return (long)mode;
    }
}
