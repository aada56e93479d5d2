using WarpFft.Interop;

namespace WarpFft;

// Fourier, cosine and sine transforms of any length.
public partial class ArrayNode
{
    /// <summary>The forward FFT, which is not scaled. Real elements count as complex ones.</summary>
    /// <param name="axes">The axes. They may be left out for a node with one dimension.</param>
    /// <returns>The complex result, with the same dimensions.</returns>
    /// <exception cref="ArgumentException">
    /// The type does not suit the transform, or an axis is out of range or repeated.
    /// </exception>
    public ArrayNode Forward(params int[] axes) => Fourier(isInverse: false, axes, nameof(Forward));

    /// <summary>The inverse FFT, which is divided by the number of points.</summary>
    /// <inheritdoc cref="Forward"/>
    public ArrayNode Inverse(params int[] axes) => Fourier(isInverse: true, axes, nameof(Inverse));

    /// <summary>The forward FFT of real samples, as <c>rfftn</c>.</summary>
    /// <param name="axes">The axes. They may be left out for a node with one dimension.</param>
    /// <returns>The bins, of which there are N/2 + 1 along the last axis listed.</returns>
    /// <exception cref="ArgumentException">
    /// The type does not suit the transform, or an axis is out of range or repeated.
    /// </exception>
    public ArrayNode ForwardReal(params int[] axes)
    {
        RequireType(TypeGroups.Real, nameof(ForwardReal));
        int[] indices = Axes(axes);
        int last = indices[indices.Length - 1];
        long[] dimensions = NodeShapes.With(_dimensions, last, (_dimensions[last] / 2) + 1);
        return Transform(NativeFamily.Real, variant: 1, isInverse: false, indices, Type.AsComplex, dimensions);
    }

    /// <summary>The inverse FFT with real results, as <c>irfftn</c>.</summary>
    /// <param name="length">
    /// The number of samples along the last axis listed. Missing bins count as zeros, and extra ones are ignored.
    /// </param>
    /// <param name="axes">The axes. They may be left out for a node with one dimension.</param>
    /// <returns>The real samples.</returns>
    /// <exception cref="ArgumentException">
    /// The type does not suit the transform, or an axis is out of range or repeated.
    /// </exception>
    public ArrayNode InverseReal(long length, params int[] axes)
    {
        RequireType(TypeGroups.Floating, nameof(InverseReal));
        Require.InRange(length, 1, NodeShapes.MaxCount, nameof(length));
        int[] indices = Axes(axes);
        long[] dimensions = NodeShapes.With(_dimensions, indices[indices.Length - 1], length);
        return Transform(NativeFamily.Real, variant: 1, isInverse: true, indices, Type.RealPart, dimensions);
    }

    /// <summary>The discrete cosine transform, as SciPy's <c>dctn</c>.</summary>
    /// <param name="type">The type of the transform, from 1 to 4.</param>
    /// <param name="axes">The axes. They may be left out for a node with one dimension.</param>
    /// <returns>The real result, with the same dimensions.</returns>
    /// <exception cref="ArgumentException">
    /// The type does not suit the transform, or an axis is out of range or repeated.
    /// </exception>
    public ArrayNode Dct(int type = 2, params int[] axes) =>
        Trigonometric(NativeFamily.Cosine, type, isInverse: false, axes, nameof(Dct));

    /// <summary>The inverse of <see cref="Dct"/>, as SciPy's <c>idctn</c>.</summary>
    /// <inheritdoc cref="Dct"/>
    public ArrayNode InverseDct(int type = 2, params int[] axes) =>
        Trigonometric(NativeFamily.Cosine, type, isInverse: true, axes, nameof(InverseDct));

    /// <summary>The discrete sine transform, as SciPy's <c>dstn</c>.</summary>
    /// <inheritdoc cref="Dct"/>
    public ArrayNode Dst(int type = 2, params int[] axes) =>
        Trigonometric(NativeFamily.Sine, type, isInverse: false, axes, nameof(Dst));

    /// <summary>The inverse of <see cref="Dst"/>, as SciPy's <c>idstn</c>.</summary>
    /// <inheritdoc cref="Dct"/>
    public ArrayNode InverseDst(int type = 2, params int[] axes) =>
        Trigonometric(NativeFamily.Sine, type, isInverse: true, axes, nameof(InverseDst));

    private ArrayNode Fourier(bool isInverse, int[] axes, string name)
    {
        RequireType(TypeGroups.Floating, name);
        return Transform(NativeFamily.Complex, variant: 1, isInverse, Axes(axes), Type.AsComplex, _dimensions);
    }

    private ArrayNode Trigonometric(NativeFamily family, int type, bool isInverse, int[] axes, string name)
    {
        RequireType(TypeGroups.Real, name);
        Require.InRange(type, 1, 4, nameof(type));
        int[] indices = Axes(axes);
        if (family == NativeFamily.Cosine && type == 1 && indices.Any(axis => _dimensions[axis] == 1))
        {
            throw new ArgumentException(
                $"A DCT of type 1 needs a length of at least 2, but was given {this}.", nameof(axes));
        }

        return Transform(family, type, isInverse, indices, Type, _dimensions);
    }

    private ArrayNode Transform(
        NativeFamily family, int variant, bool isInverse, int[] axes, NodeType type, long[] dimensions)
    {
        long lastLength = dimensions[axes[axes.Length - 1]];
        long[] values = [(long)family, variant - 1, isInverse ? 1 : 0, lastLength, .. axes];
        return Derive(NativeNodeKind.Transform, type, dimensions, values, nameof(axes));
    }
}
