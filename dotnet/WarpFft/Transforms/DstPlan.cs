using WarpFft.Interop;

namespace WarpFft;

/// <summary>Creates plans for discrete sine transforms, for repeated work and for data on a device.</summary>
/// <example>
/// <code>
/// using FftPlan&lt;float, float&gt; plan = DstPlan.ForSingle(new FftShape(8, 8), batch: 1000);
/// plan.Forward(blocks, coefficients);
/// </code>
/// </example>
public static class DstPlan
{
    /// <summary>Creates a plan for rows of doubles.</summary>
    /// <param name="length">The number of samples in a row, from 1 to 2^29.</param>
    /// <param name="batch">The maximum number of rows in one call.</param>
    /// <param name="type">The type of the transform, from 1 to 4.</param>
    /// <param name="options">The device, the scaling and the engine, or null for the defaults.</param>
    /// <returns>The plan, which the caller disposes.</returns>
    /// <exception cref="ArgumentException">
    /// A size is below 1 or too large, or the options contradict each other.
    /// </exception>
    /// <exception cref="DeviceUnavailableException">The options name a GPU that cannot be used.</exception>
    /// <exception cref="DeviceOutOfMemoryException">The device has too little free memory.</exception>
    /// <exception cref="UnsupportedTransformException">
    /// The named engine or device cannot compute the transform.
    /// </exception>
    /// <exception cref="NativeLibraryException">The options ask for cuFFT, which is not installed.</exception>
    public static FftPlan<double, double> ForDouble(
        long length, long batch = 1, int type = 2, FftOptions? options = null) =>
        new(FftProblem.Rows(NativeFamily.Sine, length, type), batch, options);

    /// <summary>Creates a plan for rows of floats.</summary>
    /// <inheritdoc cref="ForDouble(long, long, int, FftOptions)"/>
    public static FftPlan<float, float> ForSingle(
        long length, long batch = 1, int type = 2, FftOptions? options = null) =>
        new(FftProblem.Rows(NativeFamily.Sine, length, type), batch, options);

    /// <summary>Creates a plan for arrays of doubles.</summary>
    /// <param name="shape">The dimensions of one array of samples, and the axes to transform.</param>
    /// <param name="batch">The maximum number of arrays in one call.</param>
    /// <param name="type">The type of the transform, from 1 to 4.</param>
    /// <param name="options">The device, the scaling and the engine, or null for the defaults.</param>
    /// <returns>The plan, which the caller disposes.</returns>
    /// <exception cref="ArgumentException">
    /// A size is below 1 or too large, or the options contradict each other.
    /// </exception>
    /// <exception cref="DeviceUnavailableException">The options name a GPU that cannot be used.</exception>
    /// <exception cref="DeviceOutOfMemoryException">The device has too little free memory.</exception>
    /// <exception cref="UnsupportedTransformException">
    /// The named engine or device cannot compute the transform.
    /// </exception>
    /// <exception cref="NativeLibraryException">The options ask for cuFFT, which is not installed.</exception>
    public static FftPlan<double, double> ForDouble(
        FftShape shape, long batch = 1, int type = 2, FftOptions? options = null) =>
        new(FftProblem.Arrays(NativeFamily.Sine, shape, type), batch, options);

    /// <summary>Creates a plan for arrays of floats.</summary>
    /// <inheritdoc cref="ForDouble(FftShape, long, int, FftOptions)"/>
    public static FftPlan<float, float> ForSingle(
        FftShape shape, long batch = 1, int type = 2, FftOptions? options = null) =>
        new(FftProblem.Arrays(NativeFamily.Sine, shape, type), batch, options);
}
