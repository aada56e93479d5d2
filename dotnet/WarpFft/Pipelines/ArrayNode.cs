using System.Numerics;
using WarpFft.Interop;

namespace WarpFft;

/// <summary>
/// An array in the graph of a <see cref="PipelineBuilder"/>. It has the dimensions of one item, and holds no data: each
/// method adds a step to the graph and returns its node. Results and broadcasting are NumPy's.
/// </summary>
/// <remarks>
/// A wrong shape, type or axis throws an <see cref="ArgumentException"/> from the method that was given it. Axes count
/// within one item, and negative ones count from the end. They may be left out only for a node with one dimension.
/// </remarks>
/// <example>
/// <code>
/// ArrayNode samples = builder.Input&lt;short&gt;(1024).Cast&lt;float&gt;();
/// ArrayNode level = (samples - samples.Mean()).ForwardReal().AbsSquared().Log10() * 10;
/// </code>
/// </example>
public partial class ArrayNode
{
    private readonly long[] _dimensions;

    /// <summary>The value of a number that was converted to a node. Such a node belongs to no builder.</summary>
    private readonly Complex _number;

    internal ArrayNode(PipelineBuilder builder, int index, NodeType type, long[] dimensions)
    {
        Builder = builder;
        Index = index;
        Type = type;
        _dimensions = dimensions;
        Length = NodeShapes.Volume(dimensions);
    }

    private ArrayNode(Complex number, NodeType type)
    {
        _number = number;
        Type = type;
        _dimensions = [];
    }

    /// <summary>A copy of the dimensions of one item, outermost first. A single number has none.</summary>
    public long[] Dimensions => [.. _dimensions];

    /// <summary>The type of the elements.</summary>
    public Type ElementType => Type.Type;

    internal PipelineBuilder? Builder { get; }

    /// <summary>The node's position in its builder.</summary>
    internal int Index { get; }

    internal NodeType Type { get; }

    internal long Length { get; } = 1;

    internal bool SumsItems { get; private set; }

    private int Rank => _dimensions.Length;

    /// <summary>Converts a number to a node, which takes the type of the node that it is combined with.</summary>
    /// <param name="value">The number. Beside integers, it must be one that their type can hold.</param>
    /// <returns>A node with no dimensions.</returns>
    public static implicit operator ArrayNode(double value) => new(value, NodeType.Double);

    /// <summary>Converts a number to a node, which takes the precision of the node that it is combined with.</summary>
    /// <param name="value">The number.</param>
    /// <returns>A node with no dimensions.</returns>
    public static implicit operator ArrayNode(Complex value) => new(value, NodeType.Complex);

    /// <summary>
    /// Converts the elements to another type. A conversion to an integer rounds to nearest, with ties to even. It
    /// saturates, and NaN gives 0.
    /// </summary>
    /// <typeparam name="T">
    /// <c>byte</c>, <c>sbyte</c>, <c>short</c>, <c>ushort</c>, <c>int</c>, <c>Half</c>, <c>float</c>, <c>double</c>,
    /// <see cref="ComplexF"/> or <see cref="Complex"/>.
    /// </typeparam>
    /// <returns>The converted elements.</returns>
    /// <exception cref="ArgumentException">The conversion would drop imaginary parts, or is to <c>bool</c>.</exception>
    public ArrayNode Cast<T>()
        where T : unmanaged
    {
        NodeType type = NodeType.Of<T>(nameof(T));
        string? remedy = type == NodeType.Bool && Type != type ? "Use a comparison."
            : Type.IsIn(TypeGroups.Complex) && !type.IsIn(TypeGroups.Complex) ? "Take Real or Abs first."
            : null;
        return remedy is null
            ? Derive(NativeNodeKind.Cast, type, _dimensions, [])
            : throw new ArgumentException($"A node of {Type} cannot be cast to {type}. {remedy}", nameof(T));
    }

    /// <summary>Describes the node, such as "float (256 x 4096)".</summary>
    /// <returns>The type and the dimensions.</returns>
    public override string ToString() => $"{Type} ({NodeShapes.Describe(_dimensions)})";

    /// <summary>The builder of the first node that is not a plain number.</summary>
    private static PipelineBuilder BuilderOf(string parameter, params ArrayNode[] nodes)
    {
        Array.ForEach(nodes, node => Require.NotNull(node, parameter));
        return Array.Find(nodes, node => node.Builder is not null)?.Builder ?? throw new ArgumentException(
            "The operation needs a node of a builder, and a plain number is not one. Use Parameter.", parameter);
    }

    /// <summary>
    /// Gives each plain number among the nodes the type of the others, and returns the type that they all combine to.
    /// </summary>
    private static NodeType Unify(PipelineBuilder builder, ArrayNode[] nodes, string parameter)
    {
        NodeType common = Array.Find(nodes, node => node.Builder is not null)?.Type ?? NodeType.Double;
        for (int index = 0; index < nodes.Length; index++)
        {
            ArrayNode node = nodes[index] = nodes[index].InBuilder(builder, common, parameter);
            if (node.Type.RealPart.Type != common.RealPart.Type)
            {
                throw new ArgumentException(
                    $"Nodes of {common} and {node.Type} do not mix. Cast one of them.", parameter);
            }

            common = node.Type.IsIn(TypeGroups.Complex) ? node.Type : common;
        }

        return common;
    }

    private static long[] Broadcast(long[] first, long[] second, string parameter) =>
        NodeShapes.Broadcast(first, second) ?? throw new ArgumentException(
            $"The dimensions {NodeShapes.Describe(first)} and {NodeShapes.Describe(second)} do not broadcast. Counted "
            + "from the end, each pair must be equal or have a 1.",
            parameter);

    /// <summary>This node or, for a plain number, a new one that suits <paramref name="beside"/>.</summary>
    private ArrayNode InBuilder(PipelineBuilder builder, NodeType beside, string parameter)
    {
        if (Builder is not null)
        {
            return this;
        }

        NodeType type = Type.IsIn(TypeGroups.Complex) ? beside.AsComplex : beside.RealPart;
        if (!type.CanHold(_number))
        {
            object number = Type.IsIn(TypeGroups.Complex) ? _number : (object)_number.Real;
            throw new ArgumentException($"The number {number} is not a value of {type}. Cast the node.", parameter);
        }

        long[] bits = [BitConverter.DoubleToInt64Bits(_number.Real), BitConverter.DoubleToInt64Bits(_number.Imaginary)];
        return builder.Add(NativeNodeKind.Literal, type, [], [], bits, parameter);
    }

    /// <summary>Adds a node whose only operand is this one.</summary>
    private ArrayNode Derive(
        NativeNodeKind kind, NodeType type, long[] dimensions, long[] values, string parameter = "node") =>
        BuilderOf(parameter, this).Add(kind, type, dimensions, [this], values, parameter);

    private void RequireType(TypeGroups groups, string operation, string parameter = "node")
    {
        if (!Type.IsIn(groups))
        {
            throw new ArgumentException(
                $"{operation} takes {NodeType.Describe(groups)}, but was given {this}.", parameter);
        }
    }

    private void RequireRank(int min, string operation, string parameter)
    {
        if (Rank < min)
        {
            throw new ArgumentException(
                $"{operation} needs at least {min} {(min == 1 ? "axis" : "axes")}, but was given {this}.", parameter);
        }
    }

    /// <summary>Checks an axis, and returns it counted from the start.</summary>
    private int Axis(int axis, string parameter) => axis >= -Rank && axis < Rank
        ? (axis + Rank) % Rank
        : throw new ArgumentOutOfRangeException(parameter, $"Axis {axis} is out of range for {this}.");

    /// <summary>Checks a list of axes, and returns them counted from the start.</summary>
    private int[] Axes(int[] axes)
    {
        if (Require.NotNull(axes, nameof(axes)).Length == 0)
        {
            return Rank == 1 ? [0] : throw new ArgumentException(
                $"The axes may be left out only for a node with one dimension, but this is {this}.", nameof(axes));
        }

        int[] checkedAxes = [.. axes.Select(axis => Axis(axis, nameof(axes)))];
        return checkedAxes.Distinct().Count() == axes.Length ? checkedAxes : throw new ArgumentException(
            $"The axes {string.Join(", ", axes)} repeat an axis of {this}. List each once.", nameof(axes));
    }
}

/// <summary>
/// An array that all items share, from <see cref="PipelineBuilder.Constant{T}(T[], long[])"/>. A pipeline's <c>Set</c>
/// replaces its values.
/// </summary>
public sealed class ConstantNode : ArrayNode
{
    internal ConstantNode(PipelineBuilder builder, int index, NodeType type, long[] dimensions, int constantIndex)
        : base(builder, index, type, dimensions) => ConstantIndex = constantIndex;

    internal int ConstantIndex { get; }
}

/// <summary>
/// A number that all items share, from <see cref="PipelineBuilder.Parameter"/>. A pipeline's <c>Set</c> replaces it.
/// </summary>
public sealed class ScalarParameter : ArrayNode
{
    internal ScalarParameter(PipelineBuilder builder, int index, NodeType type, int constantIndex)
        : base(builder, index, type, []) => ConstantIndex = constantIndex;

    internal int ConstantIndex { get; }
}
