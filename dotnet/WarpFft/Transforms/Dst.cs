namespace WarpFft;

/// <summary>
/// Discrete sine transforms of types 1 to 4 in one call, with SciPy's definitions and norms. The inverse of a type
/// undoes its forward transform. The destination may be the input. For device buffers, see <see cref="DstPlan"/>.
/// </summary>
public static class Dst
{
    /// <summary>SciPy's <c>dst</c> of one row.</summary>
    /// <exception cref="ArgumentException">The type is not from 1 to 4, or a length does not fit.</exception>
    public static double[] Forward(ReadOnlySpan<double> input, int type = 2, FftOptions? options = null) =>
        Job.OfRow(Family.Sine, input.Length, nameof(input), type).Run<double, double>(Direction.Forward, input, 1, options);

    /// <inheritdoc cref="Forward(ReadOnlySpan{double}, int, FftOptions)"/>
    public static float[] Forward(ReadOnlySpan<float> input, int type = 2, FftOptions? options = null) =>
        Job.OfRow(Family.Sine, input.Length, nameof(input), type).Run<float, float>(Direction.Forward, input, 1, options);

    /// <summary>SciPy's <c>dst</c> of one row.</summary>
    /// <exception cref="ArgumentException">The type is not from 1 to 4, or a length does not fit.</exception>
    public static void Forward(ReadOnlySpan<double> input, Span<double> destination, int type = 2, FftOptions? options = null) =>
        Job.OfRow(Family.Sine, input.Length, nameof(input), type).Run(Direction.Forward, input, destination, 1, options);

    /// <inheritdoc cref="Forward(ReadOnlySpan{double}, Span{double}, int, FftOptions)"/>
    public static void Forward(ReadOnlySpan<float> input, Span<float> destination, int type = 2, FftOptions? options = null) =>
        Job.OfRow(Family.Sine, input.Length, nameof(input), type).Run(Direction.Forward, input, destination, 1, options);

    /// <summary>SciPy's <c>dstn</c> of each array in the input.</summary>
    /// <exception cref="ArgumentException">The type is not from 1 to 4, or a length does not fit.</exception>
    public static double[] Forward(ReadOnlySpan<double> input, FftShape shape, int type = 2, FftOptions? options = null) =>
        new Job(Family.Sine, shape, type).Run<double, double>(Direction.Forward, input, Job.AnyCount, options);

    /// <inheritdoc cref="Forward(ReadOnlySpan{double}, FftShape, int, FftOptions)"/>
    public static float[] Forward(ReadOnlySpan<float> input, FftShape shape, int type = 2, FftOptions? options = null) =>
        new Job(Family.Sine, shape, type).Run<float, float>(Direction.Forward, input, Job.AnyCount, options);

    /// <summary>SciPy's <c>dstn</c> of each array in the input.</summary>
    /// <exception cref="ArgumentException">The type is not from 1 to 4, or a length does not fit.</exception>
    public static void Forward(ReadOnlySpan<double> input, FftShape shape, Span<double> destination, int type = 2, FftOptions? options = null) =>
        new Job(Family.Sine, shape, type).Run(Direction.Forward, input, destination, Job.AnyCount, options);

    /// <inheritdoc cref="Forward(ReadOnlySpan{double}, FftShape, Span{double}, int, FftOptions)"/>
    public static void Forward(ReadOnlySpan<float> input, FftShape shape, Span<float> destination, int type = 2, FftOptions? options = null) =>
        new Job(Family.Sine, shape, type).Run(Direction.Forward, input, destination, Job.AnyCount, options);

    /// <summary>SciPy's <c>dstn</c> over both axes.</summary>
    /// <exception cref="ArgumentException">The type is not from 1 to 4, or a length does not fit.</exception>
    public static double[,] Forward(double[,] input, int type = 2, FftOptions? options = null) =>
        Job.OfGrid(Family.Sine, input, type).Run<double, double>(Direction.Forward, input, options);

    /// <inheritdoc cref="Forward(double[,], int, FftOptions)"/>
    public static float[,] Forward(float[,] input, int type = 2, FftOptions? options = null) =>
        Job.OfGrid(Family.Sine, input, type).Run<float, float>(Direction.Forward, input, options);

    /// <summary>SciPy's <c>idst</c> of one row.</summary>
    /// <exception cref="ArgumentException">The type is not from 1 to 4, or a length does not fit.</exception>
    public static double[] Inverse(ReadOnlySpan<double> input, int type = 2, FftOptions? options = null) =>
        Job.OfRow(Family.Sine, input.Length, nameof(input), type).Run<double, double>(Direction.Inverse, input, 1, options);

    /// <inheritdoc cref="Inverse(ReadOnlySpan{double}, int, FftOptions)"/>
    public static float[] Inverse(ReadOnlySpan<float> input, int type = 2, FftOptions? options = null) =>
        Job.OfRow(Family.Sine, input.Length, nameof(input), type).Run<float, float>(Direction.Inverse, input, 1, options);

    /// <summary>SciPy's <c>idst</c> of one row.</summary>
    /// <exception cref="ArgumentException">The type is not from 1 to 4, or a length does not fit.</exception>
    public static void Inverse(ReadOnlySpan<double> input, Span<double> destination, int type = 2, FftOptions? options = null) =>
        Job.OfRow(Family.Sine, input.Length, nameof(input), type).Run(Direction.Inverse, input, destination, 1, options);

    /// <inheritdoc cref="Inverse(ReadOnlySpan{double}, Span{double}, int, FftOptions)"/>
    public static void Inverse(ReadOnlySpan<float> input, Span<float> destination, int type = 2, FftOptions? options = null) =>
        Job.OfRow(Family.Sine, input.Length, nameof(input), type).Run(Direction.Inverse, input, destination, 1, options);

    /// <summary>SciPy's <c>idstn</c> of each array in the input.</summary>
    /// <exception cref="ArgumentException">The type is not from 1 to 4, or a length does not fit.</exception>
    public static double[] Inverse(ReadOnlySpan<double> input, FftShape shape, int type = 2, FftOptions? options = null) =>
        new Job(Family.Sine, shape, type).Run<double, double>(Direction.Inverse, input, Job.AnyCount, options);

    /// <inheritdoc cref="Inverse(ReadOnlySpan{double}, FftShape, int, FftOptions)"/>
    public static float[] Inverse(ReadOnlySpan<float> input, FftShape shape, int type = 2, FftOptions? options = null) =>
        new Job(Family.Sine, shape, type).Run<float, float>(Direction.Inverse, input, Job.AnyCount, options);

    /// <summary>SciPy's <c>idstn</c> of each array in the input.</summary>
    /// <exception cref="ArgumentException">The type is not from 1 to 4, or a length does not fit.</exception>
    public static void Inverse(ReadOnlySpan<double> input, FftShape shape, Span<double> destination, int type = 2, FftOptions? options = null) =>
        new Job(Family.Sine, shape, type).Run(Direction.Inverse, input, destination, Job.AnyCount, options);

    /// <inheritdoc cref="Inverse(ReadOnlySpan{double}, FftShape, Span{double}, int, FftOptions)"/>
    public static void Inverse(ReadOnlySpan<float> input, FftShape shape, Span<float> destination, int type = 2, FftOptions? options = null) =>
        new Job(Family.Sine, shape, type).Run(Direction.Inverse, input, destination, Job.AnyCount, options);

    /// <summary>SciPy's <c>idstn</c> over both axes.</summary>
    /// <exception cref="ArgumentException">The type is not from 1 to 4, or a length does not fit.</exception>
    public static double[,] Inverse(double[,] input, int type = 2, FftOptions? options = null) =>
        Job.OfGrid(Family.Sine, input, type).Run<double, double>(Direction.Inverse, input, options);

    /// <inheritdoc cref="Inverse(double[,], int, FftOptions)"/>
    public static float[,] Inverse(float[,] input, int type = 2, FftOptions? options = null) =>
        Job.OfGrid(Family.Sine, input, type).Run<float, float>(Direction.Inverse, input, options);
}
