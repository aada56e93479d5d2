using System.Numerics;

namespace WarpFft;

/// <summary>Makes plans, for repeated work.</summary>
public static class FftPlan
{
    /// <summary>A plan for rows of real doubles, which have <c>length / 2 + 1</c> bins.</summary>
    /// <param name="length">Samples in a row, from 1 to 2^29.</param>
    /// <param name="batch">The most rows in one call.</param>
    /// <param name="options">The device, the scaling, the engine and the effort.</param>
    /// <exception cref="ArgumentException">A size is below 1 or too large, or the options contradict each other.</exception>
    /// <exception cref="DeviceUnavailableException">The options need a GPU that cannot be used.</exception>
    /// <exception cref="UnsupportedTransformException">The named engine or device cannot compute the transform.</exception>
    /// <exception cref="DeviceOutOfMemoryException">There is no room for the plan's tables and scratch.</exception>
    /// <exception cref="NativeLibraryException">cuFFT was asked for and is not installed.</exception>
    public static FftPlan<double, Complex> ForDouble(long length, long batch = 1, FftOptions? options = null) =>
        new(new Job(Family.Real, length), batch, options);

    /// <summary>A plan for rows of real floats, which have <c>length / 2 + 1</c> bins.</summary>
    /// <inheritdoc cref="ForDouble(long, long, FftOptions)"/>
    public static FftPlan<float, ComplexF> ForSingle(long length, long batch = 1, FftOptions? options = null) =>
        new(new Job(Family.Real, length), batch, options);

    /// <summary>A plan for rows of double-precision complex samples.</summary>
    /// <inheritdoc cref="ForDouble(long, long, FftOptions)"/>
    public static FftPlan<Complex, Complex> ForComplex(long length, long batch = 1, FftOptions? options = null) =>
        new(new Job(Family.Complex, length), batch, options);

    /// <summary>A plan for rows of single-precision complex samples.</summary>
    /// <inheritdoc cref="ForDouble(long, long, FftOptions)"/>
    public static FftPlan<ComplexF, ComplexF> ForComplexF(long length, long batch = 1, FftOptions? options = null) =>
        new(new Job(Family.Complex, length), batch, options);

    /// <summary>A plan for up to <paramref name="batch"/> arrays of real doubles.</summary>
    /// <inheritdoc cref="ForDouble(long, long, FftOptions)" path="/exception"/>
    public static FftPlan<double, Complex> ForDouble(FftShape shape, long batch = 1, FftOptions? options = null) =>
        new(new Job(Family.Real, shape), batch, options);

    /// <summary>A plan for up to <paramref name="batch"/> arrays of real floats.</summary>
    /// <inheritdoc cref="ForDouble(long, long, FftOptions)" path="/exception"/>
    public static FftPlan<float, ComplexF> ForSingle(FftShape shape, long batch = 1, FftOptions? options = null) =>
        new(new Job(Family.Real, shape), batch, options);

    /// <summary>A plan for up to <paramref name="batch"/> arrays of double-precision complex samples.</summary>
    /// <inheritdoc cref="ForDouble(long, long, FftOptions)" path="/exception"/>
    public static FftPlan<Complex, Complex> ForComplex(FftShape shape, long batch = 1, FftOptions? options = null) =>
        new(new Job(Family.Complex, shape), batch, options);

    /// <summary>A plan for up to <paramref name="batch"/> arrays of single-precision complex samples.</summary>
    /// <inheritdoc cref="ForDouble(long, long, FftOptions)" path="/exception"/>
    public static FftPlan<ComplexF, ComplexF> ForComplexF(FftShape shape, long batch = 1, FftOptions? options = null) =>
        new(new Job(Family.Complex, shape), batch, options);
}
