using WarpFft.Interop;

namespace WarpFft;

// Operations in which an element depends on others along an axis.
public partial class ArrayNode
{
    /// <summary>The pairwise sum along some axes.</summary>
    /// <param name="axes">The axes. They may be left out for a node with one dimension.</param>
    /// <returns>A node in which those axes have one element, so that it broadcasts against this one.</returns>
    /// <exception cref="ArgumentException">
    /// The type does not suit the reduction, or an axis is out of range or repeated.
    /// </exception>
    public ArrayNode Sum(params int[] axes) => Reduce(NativeReduction.Sum, TypeGroups.Arithmetic, axes);

    /// <summary>The mean along some axes.</summary>
    /// <inheritdoc cref="Sum"/>
    public ArrayNode Mean(params int[] axes) => Reduce(NativeReduction.Mean, TypeGroups.Floating, axes);

    /// <summary>The largest element along some axes, or NaN if there is one.</summary>
    /// <inheritdoc cref="Sum"/>
    public ArrayNode Max(params int[] axes) => Reduce(NativeReduction.Max, TypeGroups.Ordered, axes);

    /// <summary>The smallest element along some axes, or NaN if there is one.</summary>
    /// <inheritdoc cref="Sum"/>
    public ArrayNode Min(params int[] axes) => Reduce(NativeReduction.Min, TypeGroups.Ordered, axes);

    /// <summary>
    /// The <c>int</c> index, row-major over some axes, of the first NaN or else the first largest element.
    /// </summary>
    /// <inheritdoc cref="Sum"/>
    public ArrayNode ArgMax(params int[] axes) => Reduce(NativeReduction.ArgMax, TypeGroups.Ordered, axes);

    /// <summary>
    /// The <c>int</c> index, row-major over some axes, of the first NaN or else the first smallest element.
    /// </summary>
    /// <inheritdoc cref="Sum"/>
    public ArrayNode ArgMin(params int[] axes) => Reduce(NativeReduction.ArgMin, TypeGroups.Ordered, axes);

    /// <summary>The pairwise sum over all the items of a run. A run with such an output stays on one device.</summary>
    /// <returns>A node that can only be an output, whose destination holds one item.</returns>
    /// <exception cref="ArgumentException">The elements are not of a type that the operation takes.</exception>
    public ArrayNode SumItems()
    {
        RequireType(TypeGroups.Arithmetic, nameof(SumItems));
        ArrayNode sum = Derive(NativeNodeKind.SumItems, Type, _dimensions, []);
        sum.SumsItems = true;
        return sum;
    }

    /// <summary>Multiplies each line along the last axis by a matrix, as NumPy's <c>x @ matrix</c>.</summary>
    /// <param name="matrix">A node with two dimensions, of which the first is the length of a line.</param>
    /// <returns>A node whose last dimension is the matrix's second.</returns>
    /// <exception cref="ArgumentException">The types do not mix, or the matrix does not fit the lines.</exception>
    public ArrayNode MatMul(ArrayNode matrix)
    {
        PipelineBuilder builder = BuilderOf(nameof(matrix), this, matrix);
        RequireType(TypeGroups.Arithmetic, nameof(MatMul));
        if (Rank == 0 || matrix.Rank != 2 || matrix._dimensions[0] != _dimensions[Rank - 1])
        {
            throw new ArgumentException(
                $"The matrix must have one row for each element along the last axis of {this}, but is {matrix}.",
                nameof(matrix));
        }

        NodeType type = Unify(builder, [this, matrix], nameof(matrix));
        long[] dimensions = NodeShapes.With(_dimensions, Rank - 1, matrix._dimensions[1]);
        return builder.Add(NativeNodeKind.MatMul, type, dimensions, [this, matrix], [], nameof(matrix));
    }

    /// <summary>Picks elements along the last axis, as <c>take_along_axis</c>.</summary>
    /// <param name="indices">
    /// A node of <c>int</c>. An index outside the axis is clamped to it. The leading axes of both nodes broadcast.
    /// </param>
    /// <returns>One element for each index.</returns>
    /// <exception cref="ArgumentException">
    /// The indices are not <c>int</c>, or the leading axes do not broadcast.
    /// </exception>
    public ArrayNode Take(ArrayNode indices)
    {
        PipelineBuilder builder = BuilderOf(nameof(indices), this, indices);
        indices = indices.InBuilder(builder, NodeType.Int, nameof(indices));
        indices.RequireType(TypeGroups.Int, nameof(Take), nameof(indices));
        return Gather(NativeNodeKind.Take, indices, [], nameof(indices));
    }

    /// <summary>Interpolates linearly along the last axis.</summary>
    /// <param name="positions">
    /// Real numbers of this node's precision, counted in samples. The leading axes of both nodes broadcast.
    /// </param>
    /// <param name="outside">What lies beyond the ends of the axis.</param>
    /// <returns>One element for each position.</returns>
    /// <exception cref="ArgumentException">The types do not mix, or the leading axes do not broadcast.</exception>
    public ArrayNode Interpolate(ArrayNode positions, PadMode outside = PadMode.Edge)
    {
        PipelineBuilder builder = BuilderOf(nameof(positions), this, positions);
        RequireType(TypeGroups.Floating, nameof(Interpolate));
        ArrayNode[] operands = [this, positions];
        Unify(builder, operands, nameof(positions));
        operands[1].RequireType(TypeGroups.Real, nameof(Interpolate), nameof(positions));
        return Gather(NativeNodeKind.Interpolate, operands[1], [ToNative(outside, nameof(outside))], nameof(positions));
    }

    /// <summary>Adds up the frames along the last two axes. It is the adjoint of <see cref="Frames"/>.</summary>
    /// <param name="hop">The distance from the start of one frame to the next.</param>
    /// <returns>A node whose last axis has (frames - 1) x hop + length samples.</returns>
    /// <exception cref="ArgumentException">The node has fewer than two axes, or the hop is below 1.</exception>
    public ArrayNode OverlapAdd(long hop)
    {
        RequireType(TypeGroups.Arithmetic, nameof(OverlapAdd));
        RequireRank(2, nameof(OverlapAdd), nameof(hop));
        Require.InRange(hop, 1, NodeShapes.MaxCount, nameof(hop));
        long samples = ((_dimensions[Rank - 2] - 1) * hop) + _dimensions[Rank - 1];
        long[] dimensions = [.. NodeShapes.Leading(_dimensions, 2), samples];
        return Derive(NativeNodeKind.OverlapAdd, Type, dimensions, [hop], nameof(hop));
    }

    private ArrayNode Reduce(NativeReduction reduction, TypeGroups groups, int[] axes)
    {
        RequireType(groups, reduction.ToString());
        int[] indices = Axes(axes);
        long[] dimensions = indices.Aggregate(_dimensions, (reduced, axis) => NodeShapes.With(reduced, axis, 1));
        NodeType type = reduction is NativeReduction.ArgMax or NativeReduction.ArgMin ? NodeType.Int : Type;
        return Derive(NativeNodeKind.Reduce, type, dimensions, [(long)reduction, .. indices], nameof(axes));
    }

    /// <summary>Adds a node that reads this one at <paramref name="places"/> along the last axis.</summary>
    private ArrayNode Gather(NativeNodeKind kind, ArrayNode places, long[] values, string parameter)
    {
        RequireRank(1, kind.ToString(), parameter);
        long[] lines = NodeShapes.With(_dimensions, Rank - 1, 1);
        long[] dimensions = NodeShapes.Broadcast(lines, places._dimensions) ?? throw new ArgumentException(
            $"The leading axes of {this} and {places} do not broadcast.", parameter);
        return BuilderOf(parameter, this).Add(kind, Type, dimensions, [this, places], values, parameter);
    }
}
