namespace WarpFft.Tests;

/// <summary>FFT plans on spans, pinned memory and device buffers.</summary>
public class PlanTests
{
    public static MatrixTheoryData<Target, Kind, MemoryKind> MemoryKinds =>
        new(Enum.GetValues<Target>(), Enum.GetValues<Kind>(), Enum.GetValues<MemoryKind>());

    [Theory]
    [MemberData(nameof(MemoryKinds))]
    public void OnePlanTakesAnyRowCountUpToItsBatch(Target target, Kind kind, MemoryKind memory)
    {
        const int Length = 60;
        var oracle = new Oracle(Length);
        using var fixture = Fixture.Create(kind, Length, 37, target.Options());
        foreach ((int rows, bool isInverse) in
            new[] { (37, false), (1, true), (5, false), (36, true), (2, false), (37, true), (37, false) })
        {
            double[] input = kind.Noise(rows * kind.ScalarCount(Length, isInverse));
            Assert.InRange(
                oracle.Error(kind, isInverse, input, fixture.Run(isInverse, input, memory)),
                0,
                target.ErrorBound(kind, Length));
        }
    }

    /// <summary>
    /// The batch takes many chunks on a GPU and many tasks on the CPU, and the last of them is partial.
    /// </summary>
    [Theory]
    [MemberData(nameof(MemoryKinds))]
    public void ALargeBatchKeepsItsRowsInOrder(Target target, Kind kind, MemoryKind memory)
    {
        const int Length = 210;
        const int Rows = 4001;
        const int Patterns = 7;
        var oracle = new Oracle(Length);
        using var fixture = Fixture.Create(kind, Length, Rows, target.Options());
        foreach (bool isInverse in (bool[])[false, true])
        {
            double[] pattern = kind.Noise(Patterns * kind.ScalarCount(Length, isInverse));
            double[] input =
            [
                .. Enumerable.Range(0, Rows * kind.ScalarCount(Length, isInverse))
                    .Select(index => pattern[index % pattern.Length]),
            ];
            double[] output = fixture.Run(isInverse, input, memory);
            double[] first = output[..(Patterns * kind.ScalarCount(Length, !isInverse))];
            double bound = target.ErrorBound(kind, Length);
            Assert.InRange(oracle.Error(kind, isInverse, pattern, first), 0, bound);
            Assert.InRange(
                Fixture.Distance([.. output.Select((_, index) => first[index % first.Length])], output), 0, bound);
        }
    }

    /// <summary>
    /// These shapes take several passes, and run as many slices of the batch that overlap in time. Two threads share
    /// the plan.
    /// </summary>
    [Theory]
    [InlineData(false, new long[] { 40_000 }, 201)]
    [InlineData(true, new long[] { 65_539 }, 101)]
    [InlineData(true, new long[] { 300, 250 }, 203)]
    public void ABatchOfManySlicesAgreesWithTheCpu(bool isReal, long[] dimensions, int batch)
    {
        var problem = new ShapeCase(isReal ? Family.Real : Family.Complex, new FftShape(dimensions), batch);
        using Fixture gpu = Fixture.Create(problem, isDouble: false, Target.Gpu.Options());
        using Fixture cpu = Fixture.Create(problem, isDouble: false, Target.Cpu.Options());
        double[] samples = Kind.Real32.Noise(batch * (problem with { Batch = 1 }).ScalarCount(ofBins: false));
        double[] bins = cpu.Forward(samples);
        Parallel.Invoke(
            () => Assert.InRange(Fixture.Distance(bins, gpu.Forward(samples, MemoryKind.DeviceBuffers)), 0, 1e-6),
            () => Assert.InRange(Fixture.Distance(samples, gpu.Inverse(bins, MemoryKind.DeviceBuffers)), 0, 1e-6));
    }

    [Theory]
    [MemberData(nameof(Targets.All), MemberType = typeof(Targets))]
    public void AComplexPlanWorksInPlace(Target target)
    {
        foreach ((int length, int rows) in new[] { (8, 3), (1000, 301) })
        {
            using var plan = FftPlan.ForComplex(length, rows, target.Options());
            Complex[] original =
                [.. Kind.Complex64.Noise(2 * length * rows).Chunk(2).Select(pair => new Complex(pair[0], pair[1]))];
            Complex[] expected = new Complex[original.Length];
            Complex[] data = [.. original];
            plan.Forward(original, expected);
            plan.Forward(data, data);
            Assert.Equal(expected, data, (a, b) => (a - b).Magnitude < 1e-12);

            using DeviceBuffer<Complex> buffer = plan.Device.Allocate<Complex>(data.Length);
            buffer.CopyFrom(data);
            plan.Inverse(buffer, buffer);
            buffer.CopyTo(data);
            Assert.Equal(original, data, (a, b) => (a - b).Magnitude < 1e-14);
        }
    }

    [Theory]
    [MemberData(nameof(Targets.All), MemberType = typeof(Targets))]
    public void TransformingTheFirstRowsOfABufferLeavesTheRestUnchanged(Target target)
    {
        using var plan = FftPlan.ForDouble(2, 3, target.Options());
        using DeviceBuffer<double> samples = plan.Device.Allocate<double>(6);
        using DeviceBuffer<Complex> bins = plan.Device.Allocate<Complex>(6);
        samples.CopyFrom([1, 2, 3, 5, 8, 13]);
        plan.Forward(samples, 2, bins);
        var result = new Complex[6];
        bins.CopyTo(result);
        Assert.Equal([3, -1, 8, -2, 0, 0], result);

        samples.CopyFrom([9, 9, 9, 9, 9, 9]);
        plan.Inverse(bins, 1, samples);
        double[] back = new double[6];
        samples.CopyTo(back);
        Assert.Equal([1, 2, 9, 9, 9, 9], back);
    }

    /// <summary>After its first call on one short row, a plan takes a path that bypasses its own checks.</summary>
    [Fact]
    public void RepeatedCallsOnOneRowAreStillCheckedAndEndWithThePlan()
    {
        var plan = FftPlan.ForComplex(4, 2, Target.Cpu.Options());
        for (int call = 0; call < 3; call++)
        {
            Complex[] row = [5, 7, 9, 15];
            plan.Forward(row, row);
            Assert.Equal([36, new(-4, 8), -8, new(-4, -8)], row);
            plan.Inverse(row, row);
            Assert.Equal([5, 7, 9, 15], row);
        }

        var memory = new Complex[8];
        Assert.Throws<ArgumentException>(() => plan.Forward(memory.AsSpan(0, 4), memory.AsSpan(4, 3)));
        Assert.Throws<ArgumentException>(() => plan.Forward(memory.AsSpan(0, 4), memory.AsSpan(1, 4)));
        plan.Dispose();
        Assert.Throws<ObjectDisposedException>(() => plan.Forward(memory.AsSpan(0, 4), memory.AsSpan(4, 4)));
    }

    [Theory]
    [MemberData(nameof(Targets.All), MemberType = typeof(Targets))]
    public void RunningAllocatesNoManagedMemory(Target target)
    {
        FftOptions options = target.Options();
        using var plan = FftPlan.ForDouble(256, 4, options);
        using DeviceBuffer<double> x = plan.Device.Allocate<double>(1024);
        using DeviceBuffer<Complex> y = plan.Device.Allocate<Complex>(516);
        double[] samples = new double[1024];
        Complex[] bins = new Complex[516];
        long Allocated()
        {
            long before = GC.GetAllocatedBytesForCurrentThread();
            plan.Forward(samples, bins);
            plan.Inverse(bins, samples);
            x.CopyFrom(samples);
            plan.Forward(x, y);
            plan.Inverse(y, 2, x);
            y.CopyTo(bins);
            Fft.ForwardRealRows(samples, 256, bins, options);
            return GC.GetAllocatedBytesForCurrentThread() - before;
        }

        Allocated();
        Assert.Equal(0, Allocated());
    }

    [Theory]
    [InlineData(Kind.Real32, 2000)]
    [InlineData(Kind.Real64, 1001)]
    [InlineData(Kind.Complex32, 1920)]
    [InlineData(Kind.Complex64, 3072)]
    public void OurKernelsAgreeWithCuFft(Kind kind, int length)
    {
        using Fixture peer = Fixture.Create(kind, length, 100, Target.CuFft.Options(FftNorm.Ortho));
        using Fixture ours = Fixture.Create(kind, length, 100, Target.Gpu.Options(FftNorm.Ortho));
        foreach (bool isInverse in (bool[])[false, true])
        {
            double[] input = kind.Noise(100 * kind.ScalarCount(length, isInverse));
            Assert.InRange(
                Fixture.Distance(peer.Run(isInverse, input), ours.Run(isInverse, input)),
                0,
                Target.CuFft.ErrorBound(kind, length));
        }
    }
}
