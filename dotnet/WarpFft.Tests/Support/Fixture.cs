using System.Runtime.InteropServices;

namespace WarpFft.Tests.Support;

/// <summary>The kind of memory in which a plan gets its input and output.</summary>
public enum MemoryKind
{
    Spans,
    Pinned,
    DeviceBuffers,
}

/// <summary>
/// Wraps a plan of any sample type so that it takes and returns arrays of doubles. Each run executes twice, into an
/// output filled with NaNs between guard elements at an odd offset. It fails if the two results differ, or if the input
/// or a guard changes.
/// </summary>
internal abstract class Fixture : IDisposable
{
    public static Fixture Create(Kind kind, int length, int batch, FftOptions options) => kind switch
    {
        Kind.Real32 => new Typed<float, float, ComplexF>(FftPlan.ForSingle(length, batch, options), options.Device),
        Kind.Real64 => new Typed<double, double, Complex>(FftPlan.ForDouble(length, batch, options), options.Device),
        Kind.Complex32 =>
            new Typed<float, ComplexF, ComplexF>(FftPlan.ForComplexF(length, batch, options), options.Device),
        _ => new Typed<double, Complex, Complex>(FftPlan.ForComplex(length, batch, options), options.Device),
    };

    public static Fixture Create(ShapeCase problem, bool isDouble, FftOptions options)
    {
        (Family family, FftShape shape, int batch, int type, FftNorm norm) = problem;
        options.Norm = norm;
        return (family, isDouble) switch
        {
            (Family.Real, false) =>
                new Typed<float, float, ComplexF>(FftPlan.ForSingle(shape, batch, options), options.Device),
            (Family.Real, true) =>
                new Typed<double, double, Complex>(FftPlan.ForDouble(shape, batch, options), options.Device),
            (Family.Complex, false) =>
                new Typed<float, ComplexF, ComplexF>(FftPlan.ForComplexF(shape, batch, options), options.Device),
            (Family.Complex, true) =>
                new Typed<double, Complex, Complex>(FftPlan.ForComplex(shape, batch, options), options.Device),
            (Family.Cosine, false) =>
                new Typed<float, float, float>(DctPlan.ForSingle(shape, batch, type, options), options.Device),
            (Family.Cosine, true) =>
                new Typed<double, double, double>(DctPlan.ForDouble(shape, batch, type, options), options.Device),
            (_, false) =>
                new Typed<float, float, float>(DstPlan.ForSingle(shape, batch, type, options), options.Device),
            (_, true) =>
                new Typed<double, double, double>(DstPlan.ForDouble(shape, batch, type, options), options.Device),
        };
    }

    /// <summary>
    /// Returns the relative L2 error. A NaN marks an element that is not written; unless both arrays have it, the
    /// result is NaN.
    /// </summary>
    public static double Distance(double[] expected, double[] actual)
    {
        Assert.Equal(expected.Length, actual.Length);
        double error = expected.Zip(actual, (a, b) => double.IsNaN(a) && double.IsNaN(b) ? 0 : (a - b) * (a - b)).Sum();
        return Math.Sqrt(error / expected.Sum(a => double.IsNaN(a) ? 0 : a * a));
    }

    /// <summary>
    /// Runs the plan. The output has <paramref name="count"/> scalars or, by default, as many rows as the input.
    /// </summary>
    public abstract double[] Run(
        bool isInverse, double[] input, MemoryKind memory = MemoryKind.Spans, int? count = null);

    public double[] Forward(double[] samples, MemoryKind memory = MemoryKind.Spans) =>
        Run(isInverse: false, samples, memory);

    public double[] Inverse(double[] bins, MemoryKind memory = MemoryKind.Spans) => Run(isInverse: true, bins, memory);

    public abstract void Dispose();

    private sealed class Typed<T, TSample, TBin>(FftPlan<TSample, TBin> plan, Device device) : Fixture
        where T : unmanaged, IFloatingPointIeee754<T>
        where TSample : unmanaged
        where TBin : unmanaged
    {
        private const int Guard = 3;

        private delegate void SpanTransform<TIn, TOut>(ReadOnlySpan<TIn> input, Span<TOut> destination);

        public override double[] Run(bool isInverse, double[] input, MemoryKind memory, int? count) => isInverse
            ? Run<TBin, TSample>(input, count, plan.BinCount, plan.Length, memory, plan.Inverse, plan.Inverse)
            : Run<TSample, TBin>(input, count, plan.Length, plan.BinCount, memory, plan.Forward, plan.Forward);

        public override void Dispose() => plan.Dispose();

        private static bool SameBits<TValue>(Span<TValue> a, Span<TValue> b)
            where TValue : unmanaged => MemoryMarshal.AsBytes(a).SequenceEqual(MemoryMarshal.AsBytes(b));

        private double[] Run<TIn, TOut>(
            double[] scalars,
            int? outputScalars,
            long inputRow,
            long outputRow,
            MemoryKind memory,
            SpanTransform<TIn, TOut> onSpans,
            Action<DeviceBuffer<TIn>, DeviceBuffer<TOut>> onBuffers)
            where TIn : unmanaged
            where TOut : unmanaged
        {
            TIn[] input = [.. MemoryMarshal.Cast<T, TIn>(Array.ConvertAll(scalars, T.CreateTruncating).AsSpan())];
            int count = (outputScalars * Marshal.SizeOf<T>() / Marshal.SizeOf<TOut>())
                ?? (int)(input.Length / inputRow * outputRow);
            var poison = new TOut[count + (2 * Guard)];
            MemoryMarshal.Cast<TOut, T>(poison.AsSpan()).Fill(T.NaN);

            TOut[] RunOnce()
            {
                Device host = memory == MemoryKind.Pinned ? device : Device.Cpu;
                using PinnedBuffer<TIn> source = host.AllocatePinned<TIn>(input.Length + Guard);
                using PinnedBuffer<TOut> guarded = host.AllocatePinned<TOut>(poison.Length);
                Span<TIn> from = source.Span[Guard..];
                Span<TOut> to = guarded.Slice(Guard, count);
                input.CopyTo(from);
                poison.CopyTo(guarded.Span);
                if (memory == MemoryKind.DeviceBuffers)
                {
                    using DeviceBuffer<TIn> x = device.Allocate<TIn>(input.Length);
                    using DeviceBuffer<TOut> y = device.Allocate<TOut>(count);
                    x.CopyFrom(from);
                    y.CopyFrom(to);
                    onBuffers(x, y);
                    x.CopyTo(from);
                    y.CopyTo(to);
                }
                else
                {
                    onSpans(from, to);
                }

                Assert.True(SameBits(from, input.AsSpan()), "The input changed.");
                Assert.True(
                    SameBits(guarded.Span[..Guard], poison.AsSpan(0, Guard))
                        && SameBits(guarded.Span[^Guard..], poison.AsSpan(0, Guard)),
                    "A guard changed.");
                return [.. to];
            }

            TOut[] result = RunOnce();
            Assert.True(SameBits(result.AsSpan(), RunOnce().AsSpan()), "The second run differs.");
            return Array.ConvertAll(MemoryMarshal.Cast<TOut, T>(result.AsSpan()).ToArray(), double.CreateTruncating);
        }
    }
}
