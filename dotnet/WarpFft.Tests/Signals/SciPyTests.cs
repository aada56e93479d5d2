namespace WarpFft.Tests.Signals;

/// <summary>Every operation against <c>scipy.signal</c>, to 1e-12 in double precision and 1e-5 in single.</summary>
public class SciPyTests
{
    private static readonly SciPyCase[] s_operations =
        [.. SciPyCase.All.Where(testCase => testCase.Operation != "window")];

    [Fact]
    public void EveryWindowMatchesSciPy() => Assert.All(
        SciPyCase.All.Where(testCase => testCase.Operation == "window"),
        testCase =>
            Fingerprint.Verify(testCase.Values, testCase.GetWindow()!.GetWeights(testCase.Length), 1e-13, "weights"));

    [Theory]
    [InlineData(Target.Cpu, true)]
    [InlineData(Target.Cpu, false)]
    [InlineData(Target.Gpu, true)]
    [InlineData(Target.Gpu, false)]
    public void EveryOperationMatchesSciPy(Target target, bool isDouble) =>
        Verify(
            target.GetDevice(),
            [
                .. s_operations.SelectMany(testCase =>
                    new[] { (testCase, isDouble, false), (testCase, isDouble, true) }),
            ]);

    /// <summary>The mock driver is slow, so each case runs in only one precision and one kind of memory.</summary>
    [Fact]
    [Trait("Slow", "yes")]
    public void EveryOperationMatchesSciPyOnTheMock() =>
        MockDriver.Run(_ => Verify(Device.Gpu(0), RoundRobin(s_operations)));

    [Fact]
    [Trait("Sanitize", "yes")]
    public void ASampleOfCasesMatchesSciPyOnAGpu() =>
        Verify(
            Target.Gpu.GetDevice(),
            RoundRobin(s_operations.Where((testCase, index) => index % 5 == 0 && testCase.Length < 100_000)));

    [Fact]
    public void AFingerprintDetectsOneWrongValue()
    {
        SciPyCase testCase = s_operations.First(testCase => testCase.Operation == "power");
        double[] values = new CaseRunner(testCase, isDouble: true, Device.Cpu).Run().Values;
        values[^7] *= 1 + 1e-8;
        Assert.NotNull(Record.Exception(() => Fingerprint.Verify(testCase.Values, values, 1e-12, "")));
    }

    private static (SciPyCase, bool, bool)[] RoundRobin(IEnumerable<SciPyCase> cases) =>
        [.. cases.Select((testCase, index) => (testCase, index % 2 == 0, index % 3 == 0))];

    private static void Verify(Device device, (SciPyCase Case, bool IsDouble, bool UsesBuffers)[] runs) =>
        Sweep.Run(runs, run =>
        {
            SciPyCase testCase = run.Case;
            Outcome outcome = new CaseRunner(testCase, run.IsDouble, device) { UsesBuffers = run.UsesBuffers }.Run();
            Fingerprint.Verify(testCase.Values, outcome.Values, run.IsDouble ? 1e-12 : 1e-5, "values");
            foreach ((double[]? expected, double[]? axis) in
                new[] { (testCase.Frequencies, outcome.Frequencies), (testCase.Times, outcome.Times) })
            {
                if (expected is not null)
                {
                    Fingerprint.Verify(expected, axis!, 1e-14, "axis");
                }
            }
        });
}
