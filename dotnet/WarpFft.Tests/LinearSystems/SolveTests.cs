using CsCheck;

namespace WarpFft.Tests.LinearSystems;

/// <summary>Solutions are judged by their backward error, |A X - B| / (|A| |X| + |B|) in the infinity norm.</summary>
public class SolveTests
{
    private const int VariantCount = 8;

    private static readonly (int Order, int RightHandSides, int Count)[] s_shapes =
    [
        (1, 1, 70), (2, 3, 131), (3, 1, 1), (5, 32, 9), (8, 1, 101), (13, 2, 7), (16, 1, 19), (17, 1, 5),
        (31, 4, 3), (32, 1, 6), (4, 33, 3), (33, 1, 2), (64, 40, 2), (100, 1, 1),
    ];

    /// <summary>How a solve is called. No flags means single precision, separate A and B, and host memory.</summary>
    [Flags]
    private enum Variant
    {
        DoublePrecision = 1,
        Augmented = 2,
        DeviceBuffers = 4,
    }

    public static MatrixTheoryData<Target, string> Matrices =>
        new([Target.Cpu, Target.Gpu], ["LFAT5", "nos4", "west0067"]);

    [Theory]
    [MemberData(nameof(TestDevices.All), MemberType = typeof(TestDevices))]
    [Trait("Sanitize", "yes")]
    public void EveryShapeMatchesTheCpuBitForBit(TestDevice testDevice) => testDevice.Run(device => Sweep.Run(
        from shape in s_shapes.Index()
        from variant in Enumerable.Range(0, VariantCount)
        where testDevice == TestDevice.Cpu
            || variant == shape.Index % VariantCount
            || VariantCount - 1 - variant == shape.Index % VariantCount
        select (Shape: shape.Item, Variant: (Variant)variant),
        run => Check(run.Shape, run.Variant, device)));

    [Theory]
    [InlineData(Target.Cpu, 530, 3, 2)]
    [InlineData(Target.Cpu, 8, 1, 20_000)]
    [InlineData(Target.Gpu, 128, 1, 3000)]
    [InlineData(Target.Gpu, 32, 1, 50_000)]
    [InlineData(Target.Gpu, 1025, 70, 3)]
    [InlineData(Target.Gpu, 4096, 1, 1)]
    [InlineData(Target.Gpu, 9001, 1, 1)]
    public void LargeSystemsAndBatchesAreSolved(Target target, int order, int rightHandSides, int count)
    {
        Check((order, rightHandSides, count), Variant.DoublePrecision, target.GetDevice());
        Check((order, rightHandSides, count), Variant.Augmented | Variant.DeviceBuffers, target.GetDevice());
    }

    [Fact]
    public void RandomShapesAreSolved() =>
        Gen.Select(Gen.Int[1, 140], Gen.Int[1, 20], Gen.Int[1, 3], Gen.Int[0, VariantCount - 1]).Sample(
            (order, rightHandSides, count, variant) =>
                Check((order, rightHandSides, count), (Variant)variant, Device.Cpu),
            seed: "0000000000009",
            threads: 1);

    [Theory]
    [MemberData(nameof(Matrices))]
    public void PublishedMatricesHaveASmallBackwardError(Target target, string name)
    {
        double[] matrix = Tool.ToolTest.Load(SharedData.File($"mtx/{name}.mtx")).Numbers;
        int order = (int)Math.Sqrt(matrix.Length);
        var options = new LinearOptions { Device = target.GetDevice() };
        double[] rhs = Fingerprint.Noise(order, 1);
        float[] single = Array.ConvertAll(matrix, value => (float)value);
        float[] singleRhs = Array.ConvertAll(rhs, value => (float)value);
        Assert.InRange(
            BackwardError<double>(matrix, rhs, Linear.Solve(matrix, rhs, order, 1, options).Values, order),
            0,
            order * Math.ScaleB(1, -53));
        Assert.InRange(
            BackwardError<float>(single, singleRhs, Linear.Solve(single, singleRhs, order, 1, options).Values, order),
            0,
            order * Math.ScaleB(1, -24));
    }

    [Theory]
    [MemberData(nameof(Targets.Devices), MemberType = typeof(Targets))]
    public void SmallSystemsHaveTheirKnownSolutions(Target target)
    {
        var options = new LinearOptions { Device = target.GetDevice() };
        Assert.Equal([3, 2], Linear.Solve(new double[,] { { 0, 2 }, { 4, 1 } }, [4, 14], options));
        Assert.Equal([3, 2], Linear.Solve(new float[,] { { 0, 2, 4 }, { 4, 1, 14 } }, options));
        Assert.Equal(
            new double[,] { { -0.125, 0.25 }, { 0.5, 0 } },
            Linear.Solve(new double[,] { { 0, 2 }, { 4, 1 } }, new double[,] { { 1, 0 }, { 0, 1 } }, options));
        Assert.Equal(
            [1, 1],
            Linear.Solve(new double[,] { { 1e-200, 0, 1e-200 }, { 0, 1e200, 1e200 } }, options)
                .Select(value => Math.Round(value, 12)));
        UnsolvedSystemException failure = Assert.Throws<UnsolvedSystemException>(() =>
            Linear.Solve(new double[,] { { 1, 2, 3 }, { 4, 5, 6 }, { 7, 8, 9 } }, [1, 1, 1], options));
        Assert.Equal(SolveStatus.Singular, failure.Status);
    }

    [Theory]
    [MemberData(nameof(TestDevices.All), MemberType = typeof(TestDevices))]
    public void AFailureIsReportedByItsIndexAndItsNeighboursAreSolved(TestDevice testDevice) =>
        testDevice.Run(device => Assert.All([3, 16, 40], order =>
        {
            int valuesPerSystem = order * order;
            double[] matrices = Fingerprint.Noise(8 * valuesPerSystem, 1);
            double[] rightHandSides = Fingerprint.Noise(8 * order, 2);
            double[] expected = Linear.Solve(matrices, rightHandSides, order, 1, new() { Device = Device.Cpu }).Values;
            Array.Copy(matrices, valuesPerSystem, matrices, (2 * valuesPerSystem) - order, order);
            matrices[(3 * valuesPerSystem) + 4] = double.NaN;
            matrices[5 * valuesPerSystem] = double.PositiveInfinity;
            rightHandSides[(7 * order) - 1] = double.NaN;

            Solutions<double> solutions = Linear.Solve(matrices, rightHandSides, order, 1, new() { Device = device });
            Assert.Equal([1, 3, 5, 6], solutions.GetFailures());
            Assert.Equal(
                [SolveStatus.Singular, SolveStatus.NotFinite, SolveStatus.NotFinite, SolveStatus.NotFinite],
                solutions.Statuses.Where(status => status != SolveStatus.Solved));
            Assert.Equal(
                expected.Select((value, index) => index / order is 1 or 3 or 5 or 6 ? double.NaN : value),
                solutions.Values);
            Assert.Contains(
                "index 3 is not finite",
                Assert.Throws<UnsolvedSystemException>(() => solutions.GetSolution(3)).Message);
        }));

    [Fact]
    public void AutoLeavesASmallSystemOnTheCpu() => MockDriver.Run(mock =>
    {
        using LinearPlan<double> plan = LinearPlan.ForDouble(2);
        plan.SolveAugmented([0, 2, 4, 4, 1, 14], new double[2], new SolveStatus[1]);
        Assert.Equal((Device.Cpu, 0), (plan.Device, mock["launch"]));
    });

    [Fact]
    public void InvalidArgumentsAreRejectedWithTheirCause()
    {
        double[] x = new double[8];
        using LinearPlan<double> plan = LinearPlan.ForDouble(2);
        (Action Call, string Cause)[] invalidCalls =
        [
            (() => Linear.Solve(new double[3, 4], new double[3]), "is 3 x 4 and the right-hand side is 3 x 1"),
            (() => Linear.Solve(new float[3, 3], new float[2, 5]), "is 3 x 3 and the right-hand side is 2 x 5"),
            (
                () => Linear.Solve(new double[3, 3]),
                "is 3 x 3. With its right-hand side as the last column, it must be 3 x 4"),
            (() => Linear.Solve(new double[0, 1]), "order"),
            (() => Linear.Solve(x, new double[3], 2), "there are 8 and 3 values"),
            (() => Linear.SolveAugmented(x, 2), "whole matrices of 2 x 3"),
            (() => LinearPlan.ForSingle(int.MaxValue), "can have 536870912 values"),
            (() => plan.Solve(x, new double[4], new double[4], new SolveStatus[1]), "statuses must hold 2 values"),
            (() => plan.Solve(x, new double[4], x.AsSpan(4), new SolveStatus[2]), "overlap"),
        ];
        Assert.All(invalidCalls, invalid =>
            Assert.Contains(invalid.Cause, Assert.ThrowsAny<ArgumentException>(invalid.Call).Message));
    }

    /// <summary>Solves random systems, and checks them against the CPU and by their backward error.</summary>
    private static void Check((int Order, int RightHandSides, int Count) shape, Variant variant, Device device)
    {
        if (variant.HasFlag(Variant.DoublePrecision))
        {
            Check(
                options => LinearPlan.ForDouble(shape.Order, shape.RightHandSides, options),
                shape.Count,
                variant,
                device);
        }
        else
        {
            Check(
                options => LinearPlan.ForSingle(shape.Order, shape.RightHandSides, options),
                shape.Count,
                variant,
                device);
        }
    }

    private static void Check<T>(Func<LinearOptions, LinearPlan<T>> create, int count, Variant variant, Device device)
        where T : unmanaged, IFloatingPointIeee754<T>
    {
        using LinearPlan<T> plan = create(new() { Device = device });
        using LinearPlan<T> reference = create(new() { Device = Device.Cpu, MaxThreads = device.IsGpu ? null : 1 });
        int order = plan.Order;
        int valuesPerSystem = plan.Order * plan.SideCount;
        bool isAugmented = variant.HasFlag(Variant.Augmented);
        Device? bufferDevice = variant.HasFlag(Variant.DeviceBuffers) ? device : null;
        T[] matrices = Array.ConvertAll(Fingerprint.Noise(count * order * order, 1), T.CreateTruncating);
        T[] rightHandSides = Array.ConvertAll(Fingerprint.Noise(count * valuesPerSystem, 2), T.CreateTruncating);
        T[] input = isAugmented
            ?
            [
                .. matrices.Chunk(order)
                    .Zip(rightHandSides.Chunk(plan.SideCount), Enumerable.Concat)
                    .SelectMany(row => row),
            ]
            : matrices;
        T[] expected = new T[rightHandSides.Length];
        using Guarded<T> a = new(input, bufferDevice);
        using Guarded<T> b = new(rightHandSides, bufferDevice);
        using Guarded<T> x = new(expected, bufferDevice);
        using Guarded<SolveStatus> statuses = new([.. Enumerable.Repeat((SolveStatus)9, count)], bufferDevice);
        T[] expectedConditions = new T[count];
        using Guarded<T> conditions = new(expectedConditions, bufferDevice);
        Action solve = (isAugmented, bufferDevice) switch
        {
            (false, null) => () => plan.Solve(a.Span, b.Span, x.Span, statuses.Span),
            (true, null) => () => plan.SolveAugmented(a.Span, x.Span, statuses.Span),
            (false, _) => () => plan.Solve(a.Buffer!, b.Buffer!, x.Buffer!, statuses.Buffer!, null),
            _ => () => plan.SolveAugmented(a.Buffer!, x.Buffer!, statuses.Buffer!),
        };
        Action solveAndEstimate = (isAugmented, bufferDevice) switch
        {
            (false, null) => () => plan.Solve(a.Span, b.Span, x.Span, statuses.Span, conditions.Span),
            (true, null) => () => plan.SolveAugmented(a.Span, x.Span, statuses.Span, conditions.Span),
            (false, _) => () => plan.Solve(a.Buffer!, b.Buffer!, x.Buffer!, statuses.Buffer!, conditions.Buffer!),
            _ => () => plan.SolveAugmented(a.Buffer!, x.Buffer!, statuses.Buffer!, conditions.Buffer!),
        };
        var expectedStatuses = new SolveStatus[count];
        reference.Solve(matrices, rightHandSides, expected, expectedStatuses, expectedConditions);
        solve();
        Assert.True(expected.AsSpan().SequenceEqual(x.Read()), "The solutions differ from the CPU's.");
        solveAndEstimate();
        Assert.True(
            expectedConditions.AsSpan().SequenceEqual(conditions.Read()), "The estimates differ from the CPU's.");
        Assert.True(
            input.AsSpan().SequenceEqual(a.Read()) && rightHandSides.AsSpan().SequenceEqual(b.Read()),
            "An input changed.");
        Assert.True(expected.AsSpan().SequenceEqual(x.Read()), "The solutions differ from the CPU's.");
        Assert.Equal(expectedStatuses, statuses.Read());

        // In single precision, about one random matrix in 10,000 is singular to working precision, and so is a very
        // large one.
        T epsilon = T.BitIncrement(T.One) - T.One;
        Assert.Equal(
            expectedConditions.Select(estimate => estimate < epsilon ? SolveStatus.Singular : SolveStatus.Solved),
            expectedStatuses);
        int[] solved = [.. Enumerable.Range(0, count).Where(index => expectedStatuses[index] == SolveStatus.Solved)];
        int maxSingular = typeof(T) == typeof(float) ? (count / 500) + (order / 4096) : 0;
        Assert.InRange(count - solved.Length, 0, maxSingular);
        Assert.All(solved, index => Assert.InRange(
            BackwardError<T>(
                matrices.AsSpan(index * order * order, order * order),
                rightHandSides.AsSpan(index * valuesPerSystem, valuesPerSystem),
                expected.AsSpan(index * valuesPerSystem, valuesPerSystem),
                order),
            0,
            order * double.CreateTruncating(epsilon)));
    }

    private static double BackwardError<T>(
        ReadOnlySpan<T> matrix, ReadOnlySpan<T> rightHandSides, ReadOnlySpan<T> solution, int order)
        where T : INumber<T>
    {
        int width = rightHandSides.Length / order;
        double residual = 0;
        double norm = 0;
        double largest = 0;
        double largestRhs = 0;
        for (int index = 0; index < rightHandSides.Length; index++)
        {
            (int row, int rhs) = Math.DivRem(index, width);
            double sum = -double.CreateTruncating(rightHandSides[index]);
            double rowNorm = 0;
            for (int column = 0; column < order; column++)
            {
                double entry = double.CreateTruncating(matrix[(row * order) + column]);
                sum = Math.FusedMultiplyAdd(entry, double.CreateTruncating(solution[(column * width) + rhs]), sum);
                rowNorm += Math.Abs(entry);
            }

            residual = Math.Max(residual, Math.Abs(sum));
            norm = Math.Max(norm, rowNorm);
            largest = Math.Max(largest, double.CreateTruncating(T.Abs(solution[index])));
            largestRhs = Math.Max(largestRhs, double.CreateTruncating(T.Abs(rightHandSides[index])));
        }

        return residual / ((norm * largest) + largestRhs);
    }
}
