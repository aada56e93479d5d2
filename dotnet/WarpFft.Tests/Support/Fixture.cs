using System.Runtime.InteropServices;

namespace WarpFft.Tests.Support;

/// <summary>How data reaches a plan.</summary>
public enum Route
{
    Spans,
    Pinned,
    DeviceBuffers,
}

/// <summary>
/// A plan of any kind, on doubles. Every run happens twice, on poisoned output, between guard zones at an odd
/// offset, and fails if the runs differ or if the input or a guard changes.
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
        (Family family, FftShape shape, int batch, int type, options.Norm) = problem;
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

    /// <summary>The relative L2 distance. A NaN marks a gap, which both must have or the distance is NaN.</summary>
    public static double Distance(double[] expected, double[] actual)
    {
        Assert.Equal(expected.Length, actual.Length);
        double error = expected.Zip(actual, (a, b) => double.IsNaN(a) && double.IsNaN(b) ? 0 : (a - b) * (a - b)).Sum();
        return Math.Sqrt(error / expected.Sum(a => double.IsNaN(a) ? 0 : a * a));
    }

    /// <summary>The output has <paramref name="count"/> numbers, or else as many rows as the input.</summary>
    public abstract double[] Run(bool isInverse, double[] input, Route route = Route.Spans, int? count = null);

    public abstract void Dispose();

    private sealed class Typed<T, TSample, TBin>(FftPlan<TSample, TBin> plan, Device device) : Fixture
        where T : unmanaged, IFloatingPointIeee754<T>
        where TSample : unmanaged
        where TBin : unmanaged
    {
        private const int Guard = 3;

        private delegate void OnSpans<TIn, TOut>(ReadOnlySpan<TIn> input, Span<TOut> destination);

        public override double[] Run(bool isInverse, double[] input, Route route, int? count) => isInverse
            ? Run<TBin, TSample>(input, count, plan.BinCount, plan.Length, route, plan.Inverse, plan.Inverse)
            : Run<TSample, TBin>(input, count, plan.Length, plan.BinCount, route, plan.Forward, plan.Forward);

        public override void Dispose() => plan.Dispose();

        private static bool Same<TValue>(Span<TValue> a, Span<TValue> b)
            where TValue : unmanaged => MemoryMarshal.AsBytes(a).SequenceEqual(MemoryMarshal.AsBytes(b));

        private double[] Run<TIn, TOut>(
            double[] numbers,
            int? outputNumbers,
            long inputRow,
            long outputRow,
            Route route,
            OnSpans<TIn, TOut> onSpans,
            Action<DeviceBuffer<TIn>, DeviceBuffer<TOut>> onBuffers)
            where TIn : unmanaged
            where TOut : unmanaged
        {
            TIn[] input = [.. MemoryMarshal.Cast<T, TIn>(Array.ConvertAll(numbers, T.CreateTruncating).AsSpan())];
            int count = (outputNumbers * Marshal.SizeOf<T>() / Marshal.SizeOf<TOut>())
                ?? (int)(input.Length / inputRow * outputRow);
            var poison = new TOut[count + (2 * Guard)];
            MemoryMarshal.Cast<TOut, T>(poison.AsSpan()).Fill(T.NaN);

            TOut[] Once()
            {
                Device host = route == Route.Pinned ? device : Device.Cpu;
                using PinnedBuffer<TIn> source = host.AllocatePinned<TIn>(input.Length + Guard);
                using PinnedBuffer<TOut> zone = host.AllocatePinned<TOut>(poison.Length);
                Span<TIn> from = source.Span[Guard..];
                Span<TOut> to = zone.Slice(Guard, count);
                input.CopyTo(from);
                poison.CopyTo(zone.Span);
                if (route == Route.DeviceBuffers)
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

                Assert.True(Same(from, input.AsSpan()), "The input changed.");
                Assert.True(
                    Same(zone.Span[..Guard], poison.AsSpan(0, Guard))
                        && Same(zone.Span[^Guard..], poison.AsSpan(0, Guard)),
                    "A guard changed.");
                return [.. to];
            }

            TOut[] result = Once();
            Assert.True(Same(result.AsSpan(), Once().AsSpan()), "The second run differs.");
            return Array.ConvertAll(MemoryMarshal.Cast<TOut, T>(result.AsSpan()).ToArray(), double.CreateTruncating);
        }
    }
}
