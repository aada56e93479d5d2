using WarpFft.Interop;

namespace WarpFft;

/// <summary>
/// One-call discrete cosine transforms of types 1 to 4, with SciPy's definitions and norms. The inverse of a type
/// undoes its forward transform. For repeated work and for device buffers, see <see cref="DctPlan"/>.
/// </summary>
/// <example>
/// <code>
/// double[] coefficients = Dct.Forward(samples, type: 2);
/// double[] restored = Dct.Inverse(coefficients, type: 2);
/// </code>
/// </example>
public static partial class Dct
{
    /// <summary>Computes the DCT of one row, as SciPy's <c>dct</c>.</summary>
    /// <param name="input">The samples.</param>
    /// <param name="type">The type of the transform, from 1 to 4.</param>
    /// <param name="options">The device, the scaling and the engine, or null for the defaults.</param>
    /// <returns>The coefficients.</returns>
    /// <exception cref="ArgumentException">The type is not from 1 to 4, or a length does not fit.</exception>
    public static double[] Forward(ReadOnlySpan<double> input, int type = 2, FftOptions? options = null) =>
        FftProblem.Row(NativeFamily.Cosine, input.Length, nameof(input), type)
            .Run<double, double>(NativeAction.Forward, input, options);

    /// <inheritdoc cref="Forward(ReadOnlySpan{double}, int, FftOptions)"/>
    public static float[] Forward(ReadOnlySpan<float> input, int type = 2, FftOptions? options = null) =>
        FftProblem.Row(NativeFamily.Cosine, input.Length, nameof(input), type)
            .Run<float, float>(NativeAction.Forward, input, options);

    /// <summary>Computes the DCT of one row, as SciPy's <c>dct</c>.</summary>
    /// <param name="input">The samples.</param>
    /// <param name="destination">Receives the coefficients. It may be the input.</param>
    /// <param name="type">The type of the transform, from 1 to 4.</param>
    /// <param name="options">The device, the scaling and the engine, or null for the defaults.</param>
    /// <exception cref="ArgumentException">The type is not from 1 to 4, or a length does not fit.</exception>
    public static void Forward(
        ReadOnlySpan<double> input, Span<double> destination, int type = 2, FftOptions? options = null) =>
        FftProblem.Row(NativeFamily.Cosine, input.Length, nameof(input), type)
            .Run(NativeAction.Forward, input, destination, options);

    /// <inheritdoc cref="Forward(ReadOnlySpan{double}, Span{double}, int, FftOptions)"/>
    public static void Forward(
        ReadOnlySpan<float> input, Span<float> destination, int type = 2, FftOptions? options = null) =>
        FftProblem.Row(NativeFamily.Cosine, input.Length, nameof(input), type)
            .Run(NativeAction.Forward, input, destination, options);

    /// <summary>Computes the DCT of each array in the input, as SciPy's <c>dctn</c>.</summary>
    /// <param name="input">One or more whole arrays of samples.</param>
    /// <param name="shape">The dimensions of one array, and the axes to transform.</param>
    /// <param name="type">The type of the transform, from 1 to 4.</param>
    /// <param name="options">The device, the scaling and the engine, or null for the defaults.</param>
    /// <returns>The coefficients.</returns>
    /// <exception cref="ArgumentException">The type is not from 1 to 4, or a length does not fit.</exception>
    public static double[] Forward(
        ReadOnlySpan<double> input, FftShape shape, int type = 2, FftOptions? options = null) =>
        FftProblem.Arrays(NativeFamily.Cosine, shape, type).Run<double, double>(NativeAction.Forward, input, options);

    /// <inheritdoc cref="Forward(ReadOnlySpan{double}, FftShape, int, FftOptions)"/>
    public static float[] Forward(
        ReadOnlySpan<float> input, FftShape shape, int type = 2, FftOptions? options = null) =>
        FftProblem.Arrays(NativeFamily.Cosine, shape, type).Run<float, float>(NativeAction.Forward, input, options);

    /// <summary>Computes the DCT of each array in the input, as SciPy's <c>dctn</c>.</summary>
    /// <param name="input">One or more whole arrays of samples.</param>
    /// <param name="shape">The dimensions of one array, and the axes to transform.</param>
    /// <param name="destination">Receives the coefficients. It may be the input.</param>
    /// <param name="type">The type of the transform, from 1 to 4.</param>
    /// <param name="options">The device, the scaling and the engine, or null for the defaults.</param>
    /// <exception cref="ArgumentException">The type is not from 1 to 4, or a length does not fit.</exception>
    public static void Forward(
        ReadOnlySpan<double> input,
        FftShape shape,
        Span<double> destination,
        int type = 2,
        FftOptions? options = null) =>
        FftProblem.Arrays(NativeFamily.Cosine, shape, type).Run(NativeAction.Forward, input, destination, options);

    /// <inheritdoc cref="Forward(ReadOnlySpan{double}, FftShape, Span{double}, int, FftOptions)"/>
    public static void Forward(
        ReadOnlySpan<float> input, FftShape shape, Span<float> destination, int type = 2, FftOptions? options = null) =>
        FftProblem.Arrays(NativeFamily.Cosine, shape, type).Run(NativeAction.Forward, input, destination, options);

    /// <summary>Computes the DCT along both axes, as SciPy's <c>dctn</c>.</summary>
    /// <param name="input">The samples.</param>
    /// <param name="type">The type of the transform, from 1 to 4.</param>
    /// <param name="options">The device, the scaling and the engine, or null for the defaults.</param>
    /// <returns>The coefficients.</returns>
    /// <exception cref="ArgumentException">The type is not from 1 to 4, or a length does not fit.</exception>
    public static double[,] Forward(double[,] input, int type = 2, FftOptions? options = null) =>
        FftProblem.Matrix(NativeFamily.Cosine, input, type).Run<double, double>(NativeAction.Forward, input, options);

    /// <inheritdoc cref="Forward(double[,], int, FftOptions)"/>
    public static float[,] Forward(float[,] input, int type = 2, FftOptions? options = null) =>
        FftProblem.Matrix(NativeFamily.Cosine, input, type).Run<float, float>(NativeAction.Forward, input, options);

    /// <summary>Computes the inverse DCT of one row, as SciPy's <c>idct</c>.</summary>
    /// <param name="input">The coefficients.</param>
    /// <param name="type">The type of the transform, from 1 to 4.</param>
    /// <param name="options">The device, the scaling and the engine, or null for the defaults.</param>
    /// <returns>The samples.</returns>
    /// <exception cref="ArgumentException">The type is not from 1 to 4, or a length does not fit.</exception>
    public static double[] Inverse(ReadOnlySpan<double> input, int type = 2, FftOptions? options = null) =>
        FftProblem.Row(NativeFamily.Cosine, input.Length, nameof(input), type)
            .Run<double, double>(NativeAction.Inverse, input, options);

    /// <inheritdoc cref="Inverse(ReadOnlySpan{double}, int, FftOptions)"/>
    public static float[] Inverse(ReadOnlySpan<float> input, int type = 2, FftOptions? options = null) =>
        FftProblem.Row(NativeFamily.Cosine, input.Length, nameof(input), type)
            .Run<float, float>(NativeAction.Inverse, input, options);

    /// <summary>Computes the inverse DCT of one row, as SciPy's <c>idct</c>.</summary>
    /// <param name="input">The coefficients.</param>
    /// <param name="destination">Receives the samples. It may be the input.</param>
    /// <param name="type">The type of the transform, from 1 to 4.</param>
    /// <param name="options">The device, the scaling and the engine, or null for the defaults.</param>
    /// <exception cref="ArgumentException">The type is not from 1 to 4, or a length does not fit.</exception>
    public static void Inverse(
        ReadOnlySpan<double> input, Span<double> destination, int type = 2, FftOptions? options = null) =>
        FftProblem.Row(NativeFamily.Cosine, input.Length, nameof(input), type)
            .Run(NativeAction.Inverse, input, destination, options);

    /// <inheritdoc cref="Inverse(ReadOnlySpan{double}, Span{double}, int, FftOptions)"/>
    public static void Inverse(
        ReadOnlySpan<float> input, Span<float> destination, int type = 2, FftOptions? options = null) =>
        FftProblem.Row(NativeFamily.Cosine, input.Length, nameof(input), type)
            .Run(NativeAction.Inverse, input, destination, options);

    /// <summary>Computes the inverse DCT of each array in the input, as SciPy's <c>idctn</c>.</summary>
    /// <param name="input">One or more whole arrays of coefficients.</param>
    /// <param name="shape">The dimensions of one array, and the axes to transform.</param>
    /// <param name="type">The type of the transform, from 1 to 4.</param>
    /// <param name="options">The device, the scaling and the engine, or null for the defaults.</param>
    /// <returns>The samples.</returns>
    /// <exception cref="ArgumentException">The type is not from 1 to 4, or a length does not fit.</exception>
    public static double[] Inverse(
        ReadOnlySpan<double> input, FftShape shape, int type = 2, FftOptions? options = null) =>
        FftProblem.Arrays(NativeFamily.Cosine, shape, type).Run<double, double>(NativeAction.Inverse, input, options);

    /// <inheritdoc cref="Inverse(ReadOnlySpan{double}, FftShape, int, FftOptions)"/>
    public static float[] Inverse(
        ReadOnlySpan<float> input, FftShape shape, int type = 2, FftOptions? options = null) =>
        FftProblem.Arrays(NativeFamily.Cosine, shape, type).Run<float, float>(NativeAction.Inverse, input, options);

    /// <summary>Computes the inverse DCT of each array in the input, as SciPy's <c>idctn</c>.</summary>
    /// <param name="input">One or more whole arrays of coefficients.</param>
    /// <param name="shape">The dimensions of one array, and the axes to transform.</param>
    /// <param name="destination">Receives the samples. It may be the input.</param>
    /// <param name="type">The type of the transform, from 1 to 4.</param>
    /// <param name="options">The device, the scaling and the engine, or null for the defaults.</param>
    /// <exception cref="ArgumentException">The type is not from 1 to 4, or a length does not fit.</exception>
    public static void Inverse(
        ReadOnlySpan<double> input,
        FftShape shape,
        Span<double> destination,
        int type = 2,
        FftOptions? options = null) =>
        FftProblem.Arrays(NativeFamily.Cosine, shape, type).Run(NativeAction.Inverse, input, destination, options);

    /// <inheritdoc cref="Inverse(ReadOnlySpan{double}, FftShape, Span{double}, int, FftOptions)"/>
    public static void Inverse(
        ReadOnlySpan<float> input, FftShape shape, Span<float> destination, int type = 2, FftOptions? options = null) =>
        FftProblem.Arrays(NativeFamily.Cosine, shape, type).Run(NativeAction.Inverse, input, destination, options);

    /// <summary>Computes the inverse DCT along both axes, as SciPy's <c>idctn</c>.</summary>
    /// <param name="input">The coefficients.</param>
    /// <param name="type">The type of the transform, from 1 to 4.</param>
    /// <param name="options">The device, the scaling and the engine, or null for the defaults.</param>
    /// <returns>The samples.</returns>
    /// <exception cref="ArgumentException">The type is not from 1 to 4, or a length does not fit.</exception>
    public static double[,] Inverse(double[,] input, int type = 2, FftOptions? options = null) =>
        FftProblem.Matrix(NativeFamily.Cosine, input, type).Run<double, double>(NativeAction.Inverse, input, options);

    /// <inheritdoc cref="Inverse(double[,], int, FftOptions)"/>
    public static float[,] Inverse(float[,] input, int type = 2, FftOptions? options = null) =>
        FftProblem.Matrix(NativeFamily.Cosine, input, type).Run<float, float>(NativeAction.Inverse, input, options);
}
