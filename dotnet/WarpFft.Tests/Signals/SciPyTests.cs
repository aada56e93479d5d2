using System.Collections.Concurrent;

namespace WarpFft.Tests.Signals;

/// <summary>Every operation against <c>scipy.signal</c>, to 1e-12 in double precision and 1e-5 in single.</summary>
public class SciPyTests
{
    private static readonly SciPyCase[] s_operations = [.. SciPyCase.All.Where(job => job.Operation != "window")];

    [Fact]
    public void EveryWindow() => Assert.All(
        SciPyCase.All.Where(job => job.Operation == "window"),
        job => job.Verify(job.Values, job.GetWindow()!.GetWeights(job.Length), 1e-13, "weights"));

    [Theory]
    [InlineData(Target.Cpu, true)]
    [InlineData(Target.Cpu, false)]
    [InlineData(Target.Gpu, true)]
    [InlineData(Target.Gpu, false)]
    public void EveryOperation(Target target, bool isDouble) =>
        Verify(target.GetDevice(), [.. s_operations.SelectMany(job => new[] { (job, isDouble, false), (job, isDouble, true) })]);

    /// <summary>The mock is slow, so the cases take turns at the precisions and the kinds of memory.</summary>
    [Fact]
    public void EveryOperationOnTheMock() => MockDriver.Run(_ => Verify(Device.Gpu(0), InTurns(s_operations)));

    [Fact]
    [Trait("Sanitize", "yes")]
    public void AFewOfEachOnAGpu() => Verify(Target.Gpu.GetDevice(), InTurns(s_operations.Where((job, index) => index % 5 == 0 && job.Length < 100_000)));

    [Fact]
    public void AFingerprintShowsOneWrongValue()
    {
        SciPyCase job = s_operations.First(job => job.Operation == "power");
        double[] values = new CaseRunner(job, isDouble: true, Device.Cpu).Run().Values;
        values[^7] *= 1 + 1e-8;
        Assert.NotNull(Record.Exception(() => job.Verify(job.Values, values, 1e-12, "")));
    }

    private static (SciPyCase, bool, bool)[] InTurns(IEnumerable<SciPyCase> jobs) => [.. jobs.Select((job, index) => (job, index % 2 == 0, index % 3 == 0))];

    private static void Verify(Device device, (SciPyCase Job, bool IsDouble, bool UsesBuffers)[] runs)
    {
        ConcurrentQueue<string> failures = [];
        Parallel.ForEach(Partitioner.Create(runs, loadBalance: true), run =>
        {
            try
            {
                SciPyCase job = run.Job;
                Outcome outcome = new CaseRunner(job, run.IsDouble, device) { UsesBuffers = run.UsesBuffers }.Run();
                job.Verify(job.Values, outcome.Values, run.IsDouble ? 1e-12 : 1e-5, "values");
                foreach ((double[]? expected, double[]? axis) in new[] { (job.Frequencies, outcome.Frequencies), (job.Times, outcome.Times) })
                {
                    if (expected is not null)
                    {
                        job.Verify(expected, axis!, 1e-14, "axis");
                    }
                }
            }
            catch (Exception failure)
            {
                failures.Enqueue($"{(run.IsDouble ? "f64" : "f32")}, {(run.UsesBuffers ? "buffers" : "spans")}: {failure.Message} ({run.Job.Operation} {run.Job.Length})");
            }
        });
        Assert.True(runs.Length > 0 && failures.IsEmpty, $"{failures.Count} of {runs.Length} failed:\n{string.Join('\n', failures.Take(30))}");
    }
}
