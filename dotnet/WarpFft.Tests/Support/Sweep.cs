using System.Collections.Concurrent;

namespace WarpFft.Tests.Support;

internal static class Sweep
{
    /// <summary>Checks the cases in parallel, and lists those that fail.</summary>
    public static void Run<T>(IEnumerable<T> cases, Action<T> check)
    {
        T[] all = [.. cases];
        ConcurrentQueue<string> failures = [];
        Parallel.ForEach(
            Partitioner.Create(all, loadBalance: true),
            new ParallelOptions { MaxDegreeOfParallelism = Environment.ProcessorCount },
            testCase =>
            {
                if (Record.Exception(() => check(testCase)) is Exception failure)
                {
                    failures.Enqueue($"{testCase}: {failure.Message}");
                }
            });
        Assert.True(
            all.Length > 0 && failures.IsEmpty,
            $"{failures.Count} of {all.Length} failed:\n{string.Join('\n', failures.Take(30))}");
    }
}
