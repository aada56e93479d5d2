namespace WarpFft.Tests.Signals;

/// <summary>Every operation against <c>scipy.signal</c>, to 1e-12 in double precision and 1e-5 in single.</summary>
public class SciPyTests
{
    private static readonly SciPyCase[] s_operations = [.. SciPyCase.All.Where(job => job.Operation != "window")];

    [Fact]
    public void EveryWindow() => Assert.All(
        SciPyCase.All.Where(job => job.Operation == "window"),
        job => Fingerprint.Verify(job.Values, job.GetWindow()!.GetWeights(job.Length), 1e-13, "weights"));

    [Theory]
    [InlineData(Target.Cpu, true)]
    [InlineData(Target.Cpu, false)]
    [InlineData(Target.Gpu, true)]
    [InlineData(Target.Gpu, false)]
    public void EveryOperation(Target target, bool isDouble) =>
        Verify(
            target.GetDevice(),
            [.. s_operations.SelectMany(job => new[] { (job, isDouble, false), (job, isDouble, true) })]);

    /// <summary>The mock is slow, so the cases take turns at the precisions and the kinds of memory.</summary>
    [Fact]
    [Trait("Slow", "yes")]
    public void EveryOperationOnTheMock() => MockDriver.Run(_ => Verify(Device.Gpu(0), InTurns(s_operations)));

    [Fact]
    [Trait("Sanitize", "yes")]
    public void AFewOfEachOnAGpu() =>
        Verify(
            Target.Gpu.GetDevice(),
            InTurns(s_operations.Where((job, index) => index % 5 == 0 && job.Length < 100_000)));

    [Fact]
    public void AFingerprintShowsOneWrongValue()
    {
        SciPyCase job = s_operations.First(job => job.Operation == "power");
        double[] values = new CaseRunner(job, isDouble: true, Device.Cpu).Run().Values;
        values[^7] *= 1 + 1e-8;
        Assert.NotNull(Record.Exception(() => Fingerprint.Verify(job.Values, values, 1e-12, "")));
    }

    private static (SciPyCase, bool, bool)[] InTurns(IEnumerable<SciPyCase> jobs) =>
        [.. jobs.Select((job, index) => (job, index % 2 == 0, index % 3 == 0))];

    private static void Verify(Device device, (SciPyCase Job, bool IsDouble, bool UsesBuffers)[] runs) =>
        Sweep.Run(runs, run =>
        {
            SciPyCase job = run.Job;
            Outcome outcome = new CaseRunner(job, run.IsDouble, device) { UsesBuffers = run.UsesBuffers }.Run();
            Fingerprint.Verify(job.Values, outcome.Values, run.IsDouble ? 1e-12 : 1e-5, "values");
            foreach ((double[]? expected, double[]? axis) in
                new[] { (job.Frequencies, outcome.Frequencies), (job.Times, outcome.Times) })
            {
                if (expected is not null)
                {
                    Fingerprint.Verify(expected, axis!, 1e-14, "axis");
                }
            }
        });
}
