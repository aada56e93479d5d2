using WarpFft.Interop;

namespace WarpFft;

// Operations on each element, and choices.
public partial class ArrayNode
{
    /// <summary>Adds. Integers wrap.</summary>
    /// <param name="left">A node or a number.</param>
    /// <param name="right">A node or a number.</param>
    /// <returns>The result for each pair of elements.</returns>
    /// <exception cref="ArgumentException">
    /// The types do not mix or suit the operation, or the dimensions do not broadcast.
    /// </exception>
    public static ArrayNode operator +(ArrayNode left, ArrayNode right) =>
        Combine(NativeBinary.Add, TypeGroups.Arithmetic, left, right, nameof(right), "+");

    /// <summary>Subtracts. Integers wrap.</summary>
    /// <inheritdoc cref="op_Addition"/>
    public static ArrayNode operator -(ArrayNode left, ArrayNode right) =>
        Combine(NativeBinary.Subtract, TypeGroups.Arithmetic, left, right, nameof(right), "-");

    /// <summary>Multiplies. Integers wrap.</summary>
    /// <inheritdoc cref="op_Addition"/>
    public static ArrayNode operator *(ArrayNode left, ArrayNode right) =>
        Combine(NativeBinary.Multiply, TypeGroups.Arithmetic, left, right, nameof(right), "*");

    /// <summary>
    /// Divides. A quotient of integers is rounded down, as NumPy's <c>//</c>, and is 0 for a divisor of 0.
    /// </summary>
    /// <inheritdoc cref="op_Addition"/>
    public static ArrayNode operator /(ArrayNode left, ArrayNode right) =>
        Combine(NativeBinary.Divide, TypeGroups.Arithmetic, left, right, nameof(right), "/");

    /// <summary>The remainder of integers, which has the sign of the divisor. It is 0 for a divisor of 0.</summary>
    /// <inheritdoc cref="op_Addition"/>
    public static ArrayNode operator %(ArrayNode left, ArrayNode right) =>
        Combine(NativeBinary.Remainder, TypeGroups.Int, left, right, nameof(right), "%");

    /// <summary>Whether the left element is less.</summary>
    /// <inheritdoc cref="op_Addition"/>
    public static ArrayNode operator <(ArrayNode left, ArrayNode right) =>
        Combine(NativeBinary.Less, TypeGroups.Ordered, left, right, nameof(right), "<");

    /// <summary>Whether the left element is greater.</summary>
    /// <inheritdoc cref="op_Addition"/>
    public static ArrayNode operator >(ArrayNode left, ArrayNode right) =>
        Combine(NativeBinary.Less, TypeGroups.Ordered, right, left, nameof(right), ">");

    /// <summary>Whether the left element is less or equal.</summary>
    /// <inheritdoc cref="op_Addition"/>
    public static ArrayNode operator <=(ArrayNode left, ArrayNode right) =>
        Combine(NativeBinary.LessOrEqual, TypeGroups.Ordered, left, right, nameof(right), "<=");

    /// <summary>Whether the left element is greater or equal.</summary>
    /// <inheritdoc cref="op_Addition"/>
    public static ArrayNode operator >=(ArrayNode left, ArrayNode right) =>
        Combine(NativeBinary.LessOrEqual, TypeGroups.Ordered, right, left, nameof(right), ">=");

    /// <summary>Whether both conditions hold.</summary>
    /// <inheritdoc cref="op_Addition"/>
    public static ArrayNode operator &(ArrayNode left, ArrayNode right) =>
        Combine(NativeBinary.And, TypeGroups.Bool, left, right, nameof(right), "&");

    /// <summary>Whether either condition holds.</summary>
    /// <inheritdoc cref="op_Addition"/>
    public static ArrayNode operator |(ArrayNode left, ArrayNode right) =>
        Combine(NativeBinary.Or, TypeGroups.Bool, left, right, nameof(right), "|");

    /// <summary>Negates.</summary>
    /// <param name="node">Integers, or floating-point numbers.</param>
    /// <returns>The negation of each element.</returns>
    /// <exception cref="ArgumentException">The elements are not of a type that the operation takes.</exception>
    public static ArrayNode operator -(ArrayNode node) =>
        Require.NotNull(node, nameof(node)).Apply(NativeUnary.Negate, TypeGroups.Arithmetic);

    /// <summary>Whether a condition does not hold.</summary>
    /// <param name="node">The result of a comparison.</param>
    /// <returns>The opposite of each element.</returns>
    /// <exception cref="ArgumentException">The elements are not of a type that the operation takes.</exception>
    public static ArrayNode operator !(ArrayNode node) =>
        Require.NotNull(node, nameof(node)).Apply(NativeUnary.Not, TypeGroups.Bool);

    /// <summary>The smaller of each pair of elements, or NaN if either is.</summary>
    /// <inheritdoc cref="op_Addition"/>
    public static ArrayNode Minimum(ArrayNode left, ArrayNode right) =>
        Combine(NativeBinary.Minimum, TypeGroups.Ordered, left, right, nameof(right));

    /// <summary>The larger of each pair of elements, or NaN if either is.</summary>
    /// <inheritdoc cref="op_Addition"/>
    public static ArrayNode Maximum(ArrayNode left, ArrayNode right) =>
        Combine(NativeBinary.Maximum, TypeGroups.Ordered, left, right, nameof(right));

    /// <summary>Makes complex numbers from their parts.</summary>
    /// <param name="real">The real parts.</param>
    /// <param name="imaginary">The imaginary parts.</param>
    /// <returns>Complex numbers of the same precision.</returns>
    /// <exception cref="ArgumentException">
    /// The types do not mix or suit the operation, or the dimensions do not broadcast.
    /// </exception>
    public static ArrayNode FromParts(ArrayNode real, ArrayNode imaginary) =>
        Combine(NativeBinary.FromParts, TypeGroups.Real, real, imaginary, nameof(imaginary));

    /// <summary>Makes complex numbers from their magnitudes and phases.</summary>
    /// <param name="magnitude">The magnitudes.</param>
    /// <param name="phase">The phases, in radians.</param>
    /// <returns>Complex numbers of the same precision.</returns>
    /// <exception cref="ArgumentException">
    /// The types do not mix or suit the operation, or the dimensions do not broadcast.
    /// </exception>
    public static ArrayNode Polar(ArrayNode magnitude, ArrayNode phase) =>
        Combine(NativeBinary.Polar, TypeGroups.Real, magnitude, phase, nameof(phase));

    /// <summary>Chooses between two elements.</summary>
    /// <param name="condition">The result of a comparison.</param>
    /// <param name="whenTrue">The elements where the condition holds.</param>
    /// <param name="whenFalse">The elements elsewhere.</param>
    /// <returns>The chosen elements. Two plain numbers give <c>double</c>.</returns>
    /// <exception cref="ArgumentException">
    /// The types do not mix or suit the operation, or the dimensions do not broadcast.
    /// </exception>
    public static ArrayNode Where(ArrayNode condition, ArrayNode whenTrue, ArrayNode whenFalse)
    {
        Require.NotNull(condition, nameof(condition)).RequireType(TypeGroups.Bool, nameof(Where), nameof(condition));
        PipelineBuilder builder = BuilderOf(nameof(whenFalse), condition, whenTrue, whenFalse);
        ArrayNode[] choices = [whenTrue, whenFalse];
        NodeType type = Unify(builder, choices, nameof(whenFalse));
        long[] dimensions = Broadcast(condition._dimensions, whenTrue._dimensions, nameof(whenTrue));
        dimensions = Broadcast(dimensions, whenFalse._dimensions, nameof(whenFalse));
        return builder.Add(NativeNodeKind.Where, type, dimensions, [condition, .. choices], [], nameof(whenFalse));
    }

    /// <summary>
    /// Whether elements are equal. NaN equals nothing. The operator <c>==</c> compares the nodes themselves.
    /// </summary>
    /// <param name="other">A node or a number.</param>
    /// <returns>A node of <c>bool</c>.</returns>
    /// <exception cref="ArgumentException">
    /// The types do not mix or suit the operation, or the dimensions do not broadcast.
    /// </exception>
    public ArrayNode EqualTo(ArrayNode other) =>
        Combine(NativeBinary.Equal, TypeGroups.Any, this, other, nameof(other));

    /// <summary>Raises each element to a power.</summary>
    /// <param name="exponent">A node or a number.</param>
    /// <returns>The powers. That of a negative real number is NaN unless its exponent is whole.</returns>
    /// <exception cref="ArgumentException">
    /// The types do not mix or suit the operation, or the dimensions do not broadcast.
    /// </exception>
    public ArrayNode Pow(ArrayNode exponent) =>
        Combine(NativeBinary.Pow, TypeGroups.Floating, this, exponent, nameof(exponent));

    /// <summary>Limits each element to a range, as <c>numpy.clip</c>. NaN stays NaN.</summary>
    /// <param name="low">The lower limit, as a node or a number.</param>
    /// <param name="high">The upper limit, as a node or a number.</param>
    /// <returns>The limited elements.</returns>
    /// <exception cref="ArgumentException">
    /// The types do not mix or suit the operation, or the dimensions do not broadcast.
    /// </exception>
    public ArrayNode Clamp(ArrayNode low, ArrayNode high)
    {
        ArrayNode raised = Combine(NativeBinary.Maximum, TypeGroups.Ordered, this, low, nameof(low), nameof(Clamp));
        return Combine(NativeBinary.Minimum, TypeGroups.Ordered, raised, high, nameof(high), nameof(Clamp));
    }

    /// <summary>The absolute value, which is real.</summary>
    /// <returns>The result for each element.</returns>
    /// <exception cref="ArgumentException">The elements are not of a type that the operation takes.</exception>
    public ArrayNode Abs() => Apply(NativeUnary.Abs, TypeGroups.Arithmetic);

    /// <summary>The square of the absolute value, which is real.</summary>
    /// <inheritdoc cref="Abs"/>
    public ArrayNode AbsSquared() => Apply(NativeUnary.AbsSquared, TypeGroups.Floating);

    /// <summary>The square root. That of a negative real number is NaN.</summary>
    /// <inheritdoc cref="Abs"/>
    public ArrayNode Sqrt() => Apply(NativeUnary.Sqrt, TypeGroups.Floating);

    /// <summary>The exponential.</summary>
    /// <inheritdoc cref="Abs"/>
    public ArrayNode Exp() => Apply(NativeUnary.Exp, TypeGroups.Floating);

    /// <summary>The natural logarithm. That of 0 is negative infinity.</summary>
    /// <inheritdoc cref="Abs"/>
    public ArrayNode Log() => Apply(NativeUnary.Log, TypeGroups.Floating);

    /// <summary>The decimal logarithm. That of 0 is negative infinity.</summary>
    /// <inheritdoc cref="Abs"/>
    public ArrayNode Log10() => Apply(NativeUnary.Log10, TypeGroups.Floating);

    /// <summary>The sine of an angle in radians.</summary>
    /// <inheritdoc cref="Abs"/>
    public ArrayNode Sin() => Apply(NativeUnary.Sin, TypeGroups.Floating);

    /// <summary>The cosine of an angle in radians.</summary>
    /// <inheritdoc cref="Abs"/>
    public ArrayNode Cos() => Apply(NativeUnary.Cos, TypeGroups.Floating);

    /// <summary>The largest whole number that is not above a real one.</summary>
    /// <inheritdoc cref="Abs"/>
    public ArrayNode Floor() => Apply(NativeUnary.Floor, TypeGroups.Real);

    /// <summary>The real part.</summary>
    /// <inheritdoc cref="Abs"/>
    public ArrayNode Real() => Apply(NativeUnary.Real, TypeGroups.Floating);

    /// <summary>The imaginary part.</summary>
    /// <inheritdoc cref="Abs"/>
    public ArrayNode Imaginary() => Apply(NativeUnary.Imaginary, TypeGroups.Floating);

    /// <summary>The angle in radians, from -π to π.</summary>
    /// <inheritdoc cref="Abs"/>
    public ArrayNode Phase() => Apply(NativeUnary.Phase, TypeGroups.Floating);

    /// <summary>The complex conjugate.</summary>
    /// <inheritdoc cref="Abs"/>
    public ArrayNode Conjugate() => Apply(NativeUnary.Conjugate, TypeGroups.Floating);

    private static ArrayNode Combine(
        NativeBinary operation, TypeGroups groups, ArrayNode a, ArrayNode b, string parameter, string? name = null)
    {
        PipelineBuilder builder = BuilderOf(parameter, a, b);
        ArrayNode[] operands = [a, b];
        NodeType common = Unify(builder, operands, parameter);
        Array.ForEach(operands, operand => operand.RequireType(groups, name ?? operation.ToString(), parameter));
        NodeType type = operation switch
        {
            NativeBinary.Less or NativeBinary.LessOrEqual or NativeBinary.Equal => NodeType.Bool,
            NativeBinary.FromParts or NativeBinary.Polar => common.AsComplex,
            _ => common,
        };
        long[] dimensions = Broadcast(a._dimensions, b._dimensions, parameter);
        return builder.Add(NativeNodeKind.Binary, type, dimensions, operands, [(long)operation], parameter);
    }

    private ArrayNode Apply(NativeUnary operation, TypeGroups groups)
    {
        RequireType(groups, operation.ToString());
        bool isReal = operation is NativeUnary.Abs or NativeUnary.AbsSquared or NativeUnary.Real
            or NativeUnary.Imaginary or NativeUnary.Phase;
        return Derive(NativeNodeKind.Unary, isReal ? Type.RealPart : Type, _dimensions, [(long)operation]);
    }
}
