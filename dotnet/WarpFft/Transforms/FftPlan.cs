using System.Numerics;
using WarpFft.Interop;

namespace WarpFft;

/// <summary>Creates FFT plans, for repeated work and for data on a device. N real samples have N/2 + 1 bins.</summary>
/// <example>
/// <code>
/// using FftPlan&lt;float, ComplexF&gt; plan = FftPlan.ForSingle(length: 4096, batch: 100);
/// var bins = new ComplexF[100 * plan.BinCount];
/// plan.Forward(samples, bins);
/// </code>
/// </example>
public static class FftPlan
{
    /// <summary>Creates a plan for rows of real doubles.</summary>
    /// <param name="length">The number of samples in a row, from 1 to 2^29.</param>
    /// <param name="batch">The maximum number of rows in one call.</param>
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
    public static FftPlan<double, Complex> ForDouble(long length, long batch = 1, FftOptions? options = null) =>
        new(FftProblem.Rows(NativeFamily.Real, length), batch, options);

    /// <summary>Creates a plan for rows of real floats.</summary>
    /// <inheritdoc cref="ForDouble(long, long, FftOptions)"/>
    public static FftPlan<float, ComplexF> ForSingle(long length, long batch = 1, FftOptions? options = null) =>
        new(FftProblem.Rows(NativeFamily.Real, length), batch, options);

    /// <summary>Creates a plan for rows of double-precision complex samples.</summary>
    /// <inheritdoc cref="ForDouble(long, long, FftOptions)"/>
    public static FftPlan<Complex, Complex> ForComplex(long length, long batch = 1, FftOptions? options = null) =>
        new(FftProblem.Rows(NativeFamily.Complex, length), batch, options);

    /// <summary>Creates a plan for rows of single-precision complex samples.</summary>
    /// <inheritdoc cref="ForDouble(long, long, FftOptions)"/>
    public static FftPlan<ComplexF, ComplexF> ForComplexF(long length, long batch = 1, FftOptions? options = null) =>
        new(FftProblem.Rows(NativeFamily.Complex, length), batch, options);

    /// <summary>Creates a plan for arrays of real doubles.</summary>
    /// <param name="shape">The dimensions of one array of samples, and the axes to transform.</param>
    /// <param name="batch">The maximum number of arrays in one call.</param>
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
    public static FftPlan<double, Complex> ForDouble(FftShape shape, long batch = 1, FftOptions? options = null) =>
        new(FftProblem.Arrays(NativeFamily.Real, shape), batch, options);

    /// <summary>Creates a plan for arrays of real floats.</summary>
    /// <inheritdoc cref="ForDouble(FftShape, long, FftOptions)"/>
    public static FftPlan<float, ComplexF> ForSingle(FftShape shape, long batch = 1, FftOptions? options = null) =>
        new(FftProblem.Arrays(NativeFamily.Real, shape), batch, options);

    /// <summary>Creates a plan for arrays of double-precision complex samples.</summary>
    /// <inheritdoc cref="ForDouble(FftShape, long, FftOptions)"/>
    public static FftPlan<Complex, Complex> ForComplex(FftShape shape, long batch = 1, FftOptions? options = null) =>
        new(FftProblem.Arrays(NativeFamily.Complex, shape), batch, options);

    /// <summary>Creates a plan for arrays of single-precision complex samples.</summary>
    /// <inheritdoc cref="ForDouble(FftShape, long, FftOptions)"/>
    public static FftPlan<ComplexF, ComplexF> ForComplexF(FftShape shape, long batch = 1, FftOptions? options = null) =>
        new(FftProblem.Arrays(NativeFamily.Complex, shape), batch, options);
}
