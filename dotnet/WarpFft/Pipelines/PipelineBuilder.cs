using WarpFft.Interop;

namespace WarpFft;

/// <summary>
/// Describes a job as a graph of array operations on one item, and builds a <see cref="Pipeline"/> that runs it on any
/// number of items. On a GPU, the data stays there from the first step to the last.
/// </summary>
/// <example>
/// <code>
/// var builder = new PipelineBuilder();
/// ArrayNode line = builder.Input&lt;ushort&gt;(2048).Cast&lt;float&gt;() * builder.Constant(window);
/// ArrayNode level = line.ForwardReal().AbsSquared().Log10() * 20;
/// using Pipeline&lt;ushort, byte&gt; pipeline = builder.Build&lt;ushort, byte&gt;(level.Cast&lt;byte&gt;());
/// pipeline.Run(lines, pixels);
/// </code>
/// </example>
public sealed class PipelineBuilder
{
    private const int MaxNodes = 10_000;
    private const int MaxArrays = NativeMethods.WARPFFT_MAX_PIPELINE_ARRAYS;

    /// <summary>The most elements between two of an input's, so that no position overflows 64 bits.</summary>
    private const long MaxStride = 1L << 40;

    private readonly List<NativeNode> _nodes = [];

    /// <summary>The operands and the values of each node in turn.</summary>
    private readonly List<long> _words = [];

    private readonly List<ArrayNode> _inputs = [];

    /// <summary>For each constant and parameter, what gives a new pipeline its first value.</summary>
    private readonly List<Action<PipelineConstants>> _initialisers = [];

    /// <summary>Adds an array that each run passes. A run passes the inputs in the order of these calls.</summary>
    /// <typeparam name="T">A type that <see cref="ArrayNode.Cast"/> takes, or <c>bool</c>.</typeparam>
    /// <param name="dimensions">The dimensions of one item. With none, an item is one number.</param>
    /// <returns>The input's node.</returns>
    /// <exception cref="ArgumentException">The type or a dimension is not valid, or there are 16 inputs.</exception>
    public ArrayNode Input<T>(params long[] dimensions)
        where T : unmanaged => Input<T>(new FftLayout(), dimensions);

    /// <summary>
    /// Adds an input with row strides, interleaved channels or overlapping items. Its array may be longer than a run
    /// needs. If every input has such a layout, a run takes as many items as fit in the first.
    /// </summary>
    /// <typeparam name="T">A type that <see cref="ArrayNode.Cast"/> takes, or <c>bool</c>.</typeparam>
    /// <param name="layout">Where the items are in the array.</param>
    /// <param name="dimensions">The dimensions of one item. With none, an item is one number.</param>
    /// <returns>The input's node.</returns>
    /// <exception cref="ArgumentException">
    /// The type, the layout or a dimension is not valid, or there are 16 inputs.
    /// </exception>
    public ArrayNode Input<T>(FftLayout layout, params long[] dimensions)
        where T : unmanaged
    {
        NodeShapes.Check(dimensions, nameof(dimensions));
        long[] values = InputValues(Require.NotNull(layout, nameof(layout)), dimensions);
        lock (_nodes)
        {
            Require.InRange(_inputs.Count + 1, 1, MaxArrays, nameof(dimensions), "count of inputs");
            ArrayNode input =
                Add(NativeNodeKind.Input, NodeType.Of<T>(nameof(T)), [.. dimensions], [], values, nameof(dimensions));
            _inputs.Add(input);
            return input;
        }
    }

    /// <summary>Adds an array that all items share, such as a window or a filter.</summary>
    /// <typeparam name="T">A type that <see cref="ArrayNode.Cast"/> takes, or <c>bool</c>.</typeparam>
    /// <param name="values">The elements in row-major order. They are copied.</param>
    /// <param name="dimensions">The dimensions. With none, the constant has one dimension.</param>
    /// <returns>The constant's node.</returns>
    /// <exception cref="ArgumentException">The type is not valid, or the values do not fit the dimensions.</exception>
    public ConstantNode Constant<T>(ReadOnlySpan<T> values, params long[] dimensions)
        where T : unmanaged
    {
        bool hasDimensions = Require.NotNull(dimensions, nameof(dimensions)).Length > 0;
        long[] shape = hasDimensions ? [.. dimensions] : [values.Length];
        NodeShapes.Check(shape, hasDimensions ? nameof(dimensions) : nameof(values));
        Require.Length(values.Length, NodeShapes.Volume(shape), nameof(values), "constant");
        NodeType type = NodeType.Of<T>(nameof(values));
        T[] copy = values.ToArray();
        lock (_nodes)
        {
            int index = _initialisers.Count;
            int position = Append(NativeNodeKind.Constant, type, [], [index, .. shape], nameof(values));
            _initialisers.Add(constants => constants.Set<T>(index, copy));
            return new ConstantNode(this, position, type, shape, index);
        }
    }

    /// <inheritdoc cref="Constant{T}(ReadOnlySpan{T}, long[])"/>
    public ConstantNode Constant<T>(Span<T> values, params long[] dimensions)
        where T : unmanaged => Constant((ReadOnlySpan<T>)values, dimensions);

    /// <inheritdoc cref="Constant{T}(ReadOnlySpan{T}, long[])"/>
    public ConstantNode Constant<T>(T[] values, params long[] dimensions)
        where T : unmanaged => Constant(new ReadOnlySpan<T>(Require.NotNull(values, nameof(values))), dimensions);

    /// <summary>Adds a matrix or an image that all items share.</summary>
    /// <typeparam name="T">A type that <see cref="ArrayNode.Cast"/> takes, or <c>bool</c>.</typeparam>
    /// <param name="values">The elements. They are copied.</param>
    /// <param name="dimensions">The dimensions. With none, they are the array's.</param>
    /// <returns>The constant's node.</returns>
    /// <exception cref="ArgumentException">The type is not valid, or the values do not fit the dimensions.</exception>
    public unsafe ConstantNode Constant<T>(T[,] values, params long[] dimensions)
        where T : unmanaged
    {
        long[] own = [Require.NotNull(values, nameof(values)).GetLength(0), values.GetLength(1)];
        bool hasDimensions = Require.NotNull(dimensions, nameof(dimensions)).Length > 0;
        fixed (T* start = values)
        {
            return Constant(new ReadOnlySpan<T>(start, values.Length), hasDimensions ? dimensions : own);
        }
    }

    /// <summary>Adds a number that all items share, and that can change between runs at no cost.</summary>
    /// <typeparam name="T"><c>int</c>, <c>float</c>, <c>double</c> or a complex type.</typeparam>
    /// <param name="value">The first value.</param>
    /// <returns>The parameter's node.</returns>
    /// <exception cref="ArgumentException">The type is not one of those.</exception>
    public ScalarParameter Parameter<T>(T value)
        where T : unmanaged
    {
        NodeType type = NodeType.Of<T>(nameof(value));
        if (!type.IsIn(TypeGroups.Arithmetic))
        {
            throw new ArgumentException(
                $"A parameter must be {NodeType.Describe(TypeGroups.Arithmetic)}, but is {type}.", nameof(value));
        }

        lock (_nodes)
        {
            int index = _initialisers.Count;
            int position = Append(NativeNodeKind.Parameter, type, [], [index], nameof(value));
            _initialisers.Add(constants => constants.Set(index, value));
            return new ScalarParameter(this, position, type, index);
        }
    }

    /// <summary>Adds the integers 0, 1, 2 and so on.</summary>
    /// <param name="count">The number of integers.</param>
    /// <returns>A node of <c>int</c> with one dimension.</returns>
    /// <exception cref="ArgumentException">The count is out of range.</exception>
    public ArrayNode Range(long count) => Add(NativeNodeKind.Range, NodeType.Int, [count], [], [count], nameof(count));

    /// <summary>Builds a pipeline with one input and one output.</summary>
    /// <typeparam name="TInput">The type of the input's elements.</typeparam>
    /// <typeparam name="TOutput">The type of the output's elements.</typeparam>
    /// <param name="output">The node that a run writes.</param>
    /// <param name="options">Where and how the pipeline runs, or null for the defaults.</param>
    /// <returns>The pipeline, which the caller disposes.</returns>
    /// <exception cref="ArgumentException">The types are not those of the inputs and the output.</exception>
    /// <exception cref="DeviceUnavailableException">The options name a GPU that cannot be used.</exception>
    /// <exception cref="DeviceOutOfMemoryException">The device has too little memory.</exception>
    public Pipeline<TInput, TOutput> Build<TInput, TOutput>(ArrayNode output, ExecutionOptions? options = null)
        where TInput : unmanaged
        where TOutput : unmanaged =>
        new(CompileTyped([typeof(TInput), typeof(TOutput)], output, options));

    /// <summary>Builds a pipeline with two inputs and one output.</summary>
    /// <typeparam name="TFirst">The type of the first input's elements.</typeparam>
    /// <typeparam name="TSecond">The type of the second input's elements.</typeparam>
    /// <typeparam name="TOutput">The type of the output's elements.</typeparam>
    /// <inheritdoc cref="Build{TInput, TOutput}"/>
    public Pipeline<TFirst, TSecond, TOutput> Build<TFirst, TSecond, TOutput>(
        ArrayNode output, ExecutionOptions? options = null)
        where TFirst : unmanaged
        where TSecond : unmanaged
        where TOutput : unmanaged =>
        new(CompileTyped([typeof(TFirst), typeof(TSecond), typeof(TOutput)], output, options));

    /// <summary>Builds a pipeline with any inputs and outputs, which runs on <see cref="PipelineArrays"/>.</summary>
    /// <param name="outputs">From 1 to 16 nodes that a run writes. Any node of this builder may be among them.</param>
    /// <param name="options">Where and how the pipeline runs, or null for the defaults.</param>
    /// <returns>The pipeline, which the caller disposes.</returns>
    /// <exception cref="ArgumentException">There is no input or no output, or a node is another builder's.</exception>
    /// <exception cref="DeviceUnavailableException">The options name a GPU that cannot be used.</exception>
    /// <exception cref="DeviceOutOfMemoryException">The device has too little memory.</exception>
    public Pipeline Build(IReadOnlyList<ArrayNode> outputs, ExecutionOptions? options = null) =>
        new(Compile([.. Require.NotNull(outputs, nameof(outputs))], options, nameof(outputs)));

    /// <summary>Adds a node whose type has been checked. An error blames <paramref name="parameter"/>.</summary>
    internal ArrayNode Add(
        NativeNodeKind kind, NodeType type, long[] dimensions, ArrayNode[] operands, long[] values, string parameter)
    {
        NodeShapes.Check(dimensions, parameter);
        foreach (ArrayNode operand in operands)
        {
            RequireOwn(operand, parameter);
            if (operand.SumsItems)
            {
                throw new ArgumentException("The result of SumItems can only be an output.", parameter);
            }
        }

        return new ArrayNode(this, Append(kind, type, operands, values, parameter), type, dimensions);
    }

    internal void RequireOwn(ArrayNode node, string parameter)
    {
        if (Require.NotNull(node, parameter).Builder != this)
        {
            throw new ArgumentException($"The node of {node} does not belong to this graph's builder.", parameter);
        }
    }

    /// <summary>The offset, the distance, and each dimension's count and stride.</summary>
    private static long[] InputValues(FftLayout layout, long[] dimensions)
    {
        int rank = dimensions.Length;
        Require.Length(layout.Strides?.Count ?? rank, rank, nameof(layout), "list of strides");
        Require.InRange(layout.Offset, 0, MaxStride, nameof(layout), "offset");
        long[] values = new long[2 * (rank + 1)];
        long rowMajorStride = 1;
        long span = 1;
        for (int axis = rank - 1; axis >= 0; axis--)
        {
            long stride = layout.Strides?[axis] ?? rowMajorStride;
            Require.InRange(stride, 1, MaxStride / dimensions[axis], nameof(layout), "stride");
            values[2 * (axis + 1)] = dimensions[axis];
            values[(2 * (axis + 1)) + 1] = stride;
            rowMajorStride = stride * dimensions[axis];
            span = Math.Max(span, rowMajorStride);
        }

        values[0] = layout.Offset;
        values[1] = layout.Distance ?? span;
        Require.InRange(values[1], 1, MaxStride, nameof(layout), "distance");
        return values;
    }

    /// <summary>Encodes a node, and returns its position.</summary>
    private int Append(NativeNodeKind kind, NodeType type, ArrayNode[] operands, long[] values, string parameter)
    {
        lock (_nodes)
        {
            if (_nodes.Count == MaxNodes)
            {
                throw new ArgumentException(
                    $"A builder holds at most {MaxNodes} nodes. To iterate, run one pipeline repeatedly.", parameter);
            }

            _nodes.Add(new NativeNode
            {
                kind = kind,
                element = type.Native,
                operand_count = (uint)operands.Length,
                value_count = (uint)values.Length,
            });
            _words.AddRange(operands.Select(operand => (long)operand.Index).Concat(values));
            return _nodes.Count - 1;
        }
    }

    private PipelineParts CompileTyped(Type[] types, ArrayNode output, ExecutionOptions? options)
    {
        RequireOwn(output, nameof(output));
        lock (_nodes)
        {
            Type[] actual = [.. _inputs.Select(input => input.ElementType), output.ElementType];
            static string Describe(Type[] types) => string.Join(", ", types.Select(type => type.Name));
            if (!actual.SequenceEqual(types))
            {
                throw new ArgumentException(
                    $"The inputs and the output are {Describe(actual)}, but Build was given {Describe(types)}.",
                    nameof(output));
            }

            return Compile([output], options, nameof(output));
        }
    }

    private unsafe PipelineParts Compile(ArrayNode[] outputs, ExecutionOptions? options, string parameter)
    {
        Array.ForEach(outputs, output => RequireOwn(output, parameter));
        int* deviceIds = stackalloc int[NativeMethods.WARPFFT_MAX_DEVICES];
        NativeOptions nativeOptions = ExecutionOptions.ToNative(options, NativeUsage.Repeated, deviceIds);
        lock (_nodes)
        {
            var constants = new PipelineConstants(_initialisers.Count);
            _initialisers.ForEach(initialise => initialise(constants));
            long[] words = [.. _words, .. outputs.Select(output => output.Index)];
            fixed (void* nodesStart = _nodes.ToArray(), wordsStart = words)
            {
                var request = new PipelineRequest
                {
                    options = nativeOptions,
                    nodes = (IntPtr)nodesStart,
                    words = (IntPtr)wordsStart,
                    node_count = (uint)_nodes.Count,
                    word_count = (uint)words.Length,
                };
                NativePlan plan = NativePlan.Create(
                    NativeMethods.warpfft_pipeline_create, request, nativeOptions, nameof(Pipeline), new(parameter));
                return new PipelineParts(this, plan, constants, [.. _inputs], outputs);
            }
        }
    }
}
