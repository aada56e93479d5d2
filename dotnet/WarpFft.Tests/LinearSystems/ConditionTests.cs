using MathNet.Numerics.LinearAlgebra;

namespace WarpFft.Tests.LinearSystems;

/// <summary>Which systems count as singular, and the condition estimate that decides it.</summary>
public class ConditionTests
{
    [Theory]
    [MemberData(nameof(TestDevices.All), MemberType = typeof(TestDevices))]
    public void ASystemWithNoSolutionIsSingular(TestDevice testDevice) => testDevice.Run(device =>
    {
        double[,] augmented = { { 3, 0, 0, 0 }, { -9, 1, 3, 0 }, { -3, 1, 3, 1 } };
        UnsolvedSystemException failure = Assert.Throws<UnsolvedSystemException>(() =>
            Linear.Solve(augmented, new() { Device = device }));
        Assert.Equal(SolveStatus.Singular, failure.Status);
        Assert.InRange(failure.ReciprocalCondition, 0, Math.ScaleB(1, -52));
    });

    [Theory]
    [MemberData(nameof(TestDevices.All), MemberType = typeof(TestDevices))]
    public void ExactlySingularIntegerSystemsAreAllFlagged(TestDevice testDevice) => testDevice.Run(device =>
    {
        foreach (int order in (int[])[3, 8, 20, 40])
        {
            int count = (testDevice == TestDevice.MockGpu ? 200 : 40_000) / order;
            var random = new Random(order);
            double[] matrices =
                [.. Enumerable.Range(0, count).SelectMany(index => Singular(order, index % 2 == 0, random))];
            double[] rightHandSides = Fingerprint.Noise(count * order, 1);
            var options = new LinearOptions { Device = device };
            Assert.All(Linear.Solve(matrices, rightHandSides, order, 1, options).Statuses, status =>
                Assert.Equal(SolveStatus.Singular, status));
            Assert.All(Linear.Solve(ToSingle(matrices), ToSingle(rightHandSides), order, 1, options).Statuses, status =>
                Assert.Equal(SolveStatus.Singular, status));
        }
    });

    [Theory]
    [MemberData(nameof(TestDevices.All), MemberType = typeof(TestDevices))]
    public void BadlyScaledRowsAndColumnsAreNotSingular(TestDevice testDevice) => testDevice.Run(device =>
    {
        var options = new LinearOptions { Device = device };
        foreach (float p in (float[])[1e8f, 1e-30f, 1e37f])
        {
            float[] solution =
                Linear.Solve(new float[,] { { 3 * p, 3 * p, 0, 6 * p }, { p, p, p, 3 * p }, { 0, 1, 0, 1 } }, options);
            Assert.All(solution, value => Assert.Equal(1, value, 1e-6));
        }

        // Scaling the rows first would make these singular. The order-36 matrix is block diagonal, with copies of the
        // order-3 one.
        foreach ((float p, int order) in ((float, int)[])[(1e7f, 3), (1e30f, 3), (1e9f, 36)])
        {
            float[] block = [p, 1, 0, p, 0, 1, 0, 1, 1];
            float Entry(int row, int column) => row / 3 == column / 3 ? block[(row % 3 * 3) + (column % 3)] : 0;
            float[] matrix = [.. Enumerable.Range(0, order * order).Select(i => Entry(i / order, i % order))];
            float[] solution = Linear.Solve(matrix, [.. Enumerable.Repeat(2f, order)], order, 1, options).Values;
            Assert.All(
                solution.Index(), unknown => Assert.Equal(1, unknown.Item * (unknown.Index % 3 == 0 ? p : 1), 1e-6));
        }

        Assert.Equal(
            [float.MaxValue, float.MinValue],
            Linear.Solve(new float[,] { { 1, 0 }, { 0, 1 } }, [float.MaxValue, float.MinValue], options));
        foreach (int order in (int[])[8, 40])
        {
            int RowExponent(int row) => (row * 37 % 801) - 400;
            int ColumnExponent(int column) => (column * 53 % 401) - 200;
            double[] matrix = Fingerprint.Noise(order * order, 1);
            double[] rightHandSide = Fingerprint.Noise(order, 2);
            double[] expected =
            [
                .. Matrix<double>.Build.DenseOfRowMajor(order, order, matrix)
                    .Solve(CreateVector.Dense(rightHandSide)),
            ];
            double[] scaled =
            [
                .. matrix.Select((entry, i) =>
                    Math.ScaleB(entry, RowExponent(i / order) + ColumnExponent(i % order))),
            ];
            double[] solution = Linear.Solve(
                scaled,
                [.. rightHandSide.Select((value, row) => Math.ScaleB(value, RowExponent(row)))],
                order,
                1,
                options).Values;
            Assert.InRange(
                Fixture.Distance(
                    expected, [.. solution.Select((value, column) => Math.ScaleB(value, ColumnExponent(column)))]),
                0,
                1e-10);
        }
    });

    /// <summary>The expected value is that of LAPACK's dgecon, through SciPy, for the scaled matrix.</summary>
    [Theory]
    [MemberData(nameof(TestDevices.All), MemberType = typeof(TestDevices))]
    public void TheHilbertMatrixOfOrderTenSolvesInDoublePrecisionOnly(TestDevice testDevice) =>
        testDevice.Run(device =>
        {
            double[] hilbert = [.. Enumerable.Range(0, 100).Select(i => 1.0 / ((i / 10) + (i % 10) + 1))];
            double[] sums = [.. hilbert.Chunk(10).Select(row => row.Sum())];
            Solutions<double> solutions = Linear.Solve(hilbert, sums, 10, 1, new() { Device = device });
            Assert.All(solutions.GetSolution(0).ToArray(), value => Assert.Equal(1, value, 2e-3));
            Assert.Equal(1, solutions.ReciprocalConditions[0] / 5.6907e-14, 1e-2);
            Assert.Equal(
                [SolveStatus.Singular],
                Linear.Solve(ToSingle(hilbert), ToSingle(sums), 10, 1, new() { Device = device }).Statuses);
        });

    /// <summary>The estimate of the inverse's norm is a lower bound, so the reciprocal is never too small.</summary>
    [Theory]
    [InlineData(2)]
    [InlineData(7)]
    [InlineData(32)]
    [InlineData(70)]
    public void TheEstimateIsNearTheTrueCondition(int order)
    {
        const int Count = 100;
        double[] matrices = [.. Fingerprint.Noise(Count * order * order, order).Select(entry => entry - 0.25)];
        double[] estimates = Linear.Solve(matrices, new double[Count * order], order, 1, new() { Device = Device.Cpu })
            .ReciprocalConditions;
        double[] ratios = [.. matrices.Chunk(order * order).Zip(estimates, (entries, estimate) =>
        {
            Matrix<double> rowScaled = Equilibrated(Matrix<double>.Build.DenseOfRowMajor(order, order, entries));
            Matrix<double> scaled = Equilibrated(rowScaled.Transpose()).Transpose();
            return estimate * scaled.L1Norm() * scaled.Inverse().L1Norm();
        })];
        Assert.All(ratios, ratio => Assert.InRange(ratio, 1 - 1e-9, 5));
        Assert.InRange(ratios.Count(ratio => ratio < 1.001), 0.6 * Count, Count);
    }

    [Theory]
    [MemberData(nameof(TestDevices.All), MemberType = typeof(TestDevices))]
    public void AnOverflowIsNotSingularAndAMatrixThatIsNotFiniteHasNoEstimate(TestDevice testDevice) =>
        testDevice.Run(device =>
        {
            float[] systems = [1e-30f, 1e30f, 0, 1, float.NaN, 1, 0, float.PositiveInfinity];
            Solutions<float> solutions = Linear.SolveAugmented(systems, 1, 1, new() { Device = device });
            Assert.Equal(
                [SolveStatus.NotFinite, SolveStatus.Singular, SolveStatus.NotFinite, SolveStatus.NotFinite],
                solutions.Statuses);
            Assert.Equal(
                [1, 0, float.NaN, 0], solutions.ReciprocalConditions.Select(estimate => MathF.Round(estimate, 5)));
        });

    /// <summary>Scales each row by the power of two that brings its largest entry into [1/2, 1).</summary>
    private static Matrix<double> Equilibrated(Matrix<double> matrix) =>
        Matrix<double>.Build.DenseOfRowVectors(
            matrix.EnumerateRows().Select(row => row * Math.ScaleB(0.5, -Math.ILogB(row.AbsoluteMaximum()))));

    /// <summary>
    /// Returns a matrix of small integers in which one row, or one column, is a linear combination of the others.
    /// </summary>
    private static IEnumerable<double> Singular(int order, bool isTransposed, Random random)
    {
        List<int[]> rows =
        [
            .. Enumerable.Range(1, order - 1)
                .Select(_ => Enumerable.Range(0, order).Select(_ => random.Next(-9, 10)).ToArray()),
        ];
        int[] weights = [.. rows.Select(_ => random.Next(-2, 3))];
        int[] dependent =
        [
            .. Enumerable.Range(0, order)
                .Select(column => rows.Zip(weights, (row, weight) => weight * row[column]).Sum()),
        ];
        rows.Insert(random.Next(order), dependent);
        return Enumerable.Range(0, order * order)
            .Select(i => (double)(isTransposed ? rows[i % order][i / order] : rows[i / order][i % order]));
    }

    private static float[] ToSingle(double[] values) => Array.ConvertAll(values, value => (float)value);
}
