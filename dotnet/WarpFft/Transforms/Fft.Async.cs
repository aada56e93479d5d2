using System.Buffers;
using System.Numerics;
using WarpFft.Interop;

namespace WarpFft;

// Each of these also plans on the thread pool. Cancellation and progress are as for a plan's ForwardAsync.
public static partial class Fft
{
    /// <summary><see cref="Forward(ReadOnlySpan{Complex}, FftOptions)"/> on the thread pool.</summary>
    public static Task<Complex[]> ForwardAsync(
        ReadOnlyMemory<Complex> input, FftOptions? options = null, IProgress<double>? progress = null, CancellationToken cancellationToken = default) =>
        RunAsync<Complex, Complex>(Job.OfRow(Family.Complex, input.Length, nameof(input)), Direction.Forward, input, options, progress, cancellationToken);

    /// <summary><see cref="Forward(ReadOnlySpan{ComplexF}, FftOptions)"/> on the thread pool.</summary>
    public static Task<ComplexF[]> ForwardAsync(
        ReadOnlyMemory<ComplexF> input, FftOptions? options = null, IProgress<double>? progress = null, CancellationToken cancellationToken = default) =>
        RunAsync<ComplexF, ComplexF>(Job.OfRow(Family.Complex, input.Length, nameof(input)), Direction.Forward, input, options, progress, cancellationToken);

    /// <summary>
    /// <see cref="ForwardRows(ReadOnlySpan{Complex}, int, Span{Complex}, FftOptions)"/> on the thread pool.
    /// </summary>
    public static Task ForwardRowsAsync(
        ReadOnlyMemory<Complex> input, int length, Memory<Complex> destination, FftOptions? options = null,
        IProgress<double>? progress = null, CancellationToken cancellationToken = default) =>
        RunAsync(new Job(Family.Complex, length), Direction.Forward, input, destination, options, progress, cancellationToken);

    /// <summary>
    /// <see cref="ForwardRows(ReadOnlySpan{ComplexF}, int, Span{ComplexF}, FftOptions)"/> on the thread pool.
    /// </summary>
    public static Task ForwardRowsAsync(
        ReadOnlyMemory<ComplexF> input, int length, Memory<ComplexF> destination, FftOptions? options = null,
        IProgress<double>? progress = null, CancellationToken cancellationToken = default) =>
        RunAsync(new Job(Family.Complex, length), Direction.Forward, input, destination, options, progress, cancellationToken);

    /// <summary><see cref="Inverse(ReadOnlySpan{Complex}, FftOptions)"/> on the thread pool.</summary>
    public static Task<Complex[]> InverseAsync(
        ReadOnlyMemory<Complex> input, FftOptions? options = null, IProgress<double>? progress = null, CancellationToken cancellationToken = default) =>
        RunAsync<Complex, Complex>(Job.OfRow(Family.Complex, input.Length, nameof(input)), Direction.Inverse, input, options, progress, cancellationToken);

    /// <summary><see cref="Inverse(ReadOnlySpan{ComplexF}, FftOptions)"/> on the thread pool.</summary>
    public static Task<ComplexF[]> InverseAsync(
        ReadOnlyMemory<ComplexF> input, FftOptions? options = null, IProgress<double>? progress = null, CancellationToken cancellationToken = default) =>
        RunAsync<ComplexF, ComplexF>(Job.OfRow(Family.Complex, input.Length, nameof(input)), Direction.Inverse, input, options, progress, cancellationToken);

    /// <summary>
    /// <see cref="InverseRows(ReadOnlySpan{Complex}, int, Span{Complex}, FftOptions)"/> on the thread pool.
    /// </summary>
    public static Task InverseRowsAsync(
        ReadOnlyMemory<Complex> input, int length, Memory<Complex> destination, FftOptions? options = null,
        IProgress<double>? progress = null, CancellationToken cancellationToken = default) =>
        RunAsync(new Job(Family.Complex, length), Direction.Inverse, input, destination, options, progress, cancellationToken);

    /// <summary>
    /// <see cref="InverseRows(ReadOnlySpan{ComplexF}, int, Span{ComplexF}, FftOptions)"/> on the thread pool.
    /// </summary>
    public static Task InverseRowsAsync(
        ReadOnlyMemory<ComplexF> input, int length, Memory<ComplexF> destination, FftOptions? options = null,
        IProgress<double>? progress = null, CancellationToken cancellationToken = default) =>
        RunAsync(new Job(Family.Complex, length), Direction.Inverse, input, destination, options, progress, cancellationToken);

    /// <summary><see cref="ForwardReal(ReadOnlySpan{double}, FftOptions)"/> on the thread pool.</summary>
    public static Task<Complex[]> ForwardRealAsync(
        ReadOnlyMemory<double> input, FftOptions? options = null, IProgress<double>? progress = null, CancellationToken cancellationToken = default) =>
        RunAsync<double, Complex>(Job.OfRow(Family.Real, input.Length, nameof(input)), Direction.Forward, input, options, progress, cancellationToken);

    /// <summary><see cref="ForwardReal(ReadOnlySpan{float}, FftOptions)"/> on the thread pool.</summary>
    public static Task<ComplexF[]> ForwardRealAsync(
        ReadOnlyMemory<float> input, FftOptions? options = null, IProgress<double>? progress = null, CancellationToken cancellationToken = default) =>
        RunAsync<float, ComplexF>(Job.OfRow(Family.Real, input.Length, nameof(input)), Direction.Forward, input, options, progress, cancellationToken);

    /// <summary>
    /// <see cref="ForwardRealRows(ReadOnlySpan{double}, int, Span{Complex}, FftOptions)"/> on the thread pool.
    /// </summary>
    public static Task ForwardRealRowsAsync(
        ReadOnlyMemory<double> input, int length, Memory<Complex> destination, FftOptions? options = null,
        IProgress<double>? progress = null, CancellationToken cancellationToken = default) =>
        RunAsync(new Job(Family.Real, length), Direction.Forward, input, destination, options, progress, cancellationToken);

    /// <summary>
    /// <see cref="ForwardRealRows(ReadOnlySpan{float}, int, Span{ComplexF}, FftOptions)"/> on the thread pool.
    /// </summary>
    public static Task ForwardRealRowsAsync(
        ReadOnlyMemory<float> input, int length, Memory<ComplexF> destination, FftOptions? options = null,
        IProgress<double>? progress = null, CancellationToken cancellationToken = default) =>
        RunAsync(new Job(Family.Real, length), Direction.Forward, input, destination, options, progress, cancellationToken);

    /// <summary><see cref="InverseReal(ReadOnlySpan{Complex}, int, FftOptions)"/> on the thread pool.</summary>
    public static Task<double[]> InverseRealAsync(
        ReadOnlyMemory<Complex> input, int length, FftOptions? options = null, IProgress<double>? progress = null, CancellationToken cancellationToken = default) =>
        RunAsync<Complex, double>(new Job(Family.Real, length), Direction.Inverse, input, options, progress, cancellationToken);

    /// <summary><see cref="InverseReal(ReadOnlySpan{ComplexF}, int, FftOptions)"/> on the thread pool.</summary>
    public static Task<float[]> InverseRealAsync(
        ReadOnlyMemory<ComplexF> input, int length, FftOptions? options = null, IProgress<double>? progress = null, CancellationToken cancellationToken = default) =>
        RunAsync<ComplexF, float>(new Job(Family.Real, length), Direction.Inverse, input, options, progress, cancellationToken);

    /// <summary>
    /// <see cref="InverseRealRows(ReadOnlySpan{Complex}, int, Span{double}, FftOptions)"/> on the thread pool.
    /// </summary>
    public static Task InverseRealRowsAsync(
        ReadOnlyMemory<Complex> input, int length, Memory<double> destination, FftOptions? options = null,
        IProgress<double>? progress = null, CancellationToken cancellationToken = default) =>
        RunAsync(new Job(Family.Real, length), Direction.Inverse, input, destination, options, progress, cancellationToken);

    /// <summary>
    /// <see cref="InverseRealRows(ReadOnlySpan{ComplexF}, int, Span{float}, FftOptions)"/> on the thread pool.
    /// </summary>
    public static Task InverseRealRowsAsync(
        ReadOnlyMemory<ComplexF> input, int length, Memory<float> destination, FftOptions? options = null,
        IProgress<double>? progress = null, CancellationToken cancellationToken = default) =>
        RunAsync(new Job(Family.Real, length), Direction.Inverse, input, destination, options, progress, cancellationToken);

    private static async Task<TOut[]> RunAsync<TIn, TOut>(
        Job job, Direction direction, ReadOnlyMemory<TIn> input, FftOptions? options, IProgress<double>? progress, CancellationToken cancellation)
        where TIn : unmanaged
        where TOut : unmanaged
    {
        TOut[] result = [];
        options = options?.Copy();
        using MemoryHandle from = input.Pin();
        void Work(IntPtr progressState) => result = job.Run<TIn, TOut>(direction, from.Span<TIn>(input.Length), 1, options, progressState);
        await Background.Run(Work, progress, cancellation).ConfigureAwait(false);
        return result;
    }

    private static async Task RunAsync<TIn, TOut>(
        Job job, Direction direction, ReadOnlyMemory<TIn> input, Memory<TOut> destination, FftOptions? options, IProgress<double>? progress, CancellationToken cancellation)
        where TIn : unmanaged
        where TOut : unmanaged
    {
        options = options?.Copy();
        using MemoryHandle from = input.Pin(), to = destination.Pin();
        void Work(IntPtr progressState) => job.Run<TIn, TOut>(direction, from.Span<TIn>(input.Length), to.Span<TOut>(destination.Length), Job.AnyCount, options, progressState);
        await Background.Run(Work, progress, cancellation).ConfigureAwait(false);
    }
}
