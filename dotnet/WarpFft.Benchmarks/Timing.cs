using System.Diagnostics;

namespace WarpFft.Benchmarks;

/// <summary>Median times. The contestants take turns, so that a drift in the machine's speed meets them all.</summary>
internal static class Timing
{
    private const int Repeats = 15;

    /// <summary>By the device's events. An untimed run goes first, so the device never waits for the launch.</summary>
    public static double[] OnDevice(Device device, params Action[] contestants) => Medians(contestants, work =>
    {
        work();
        return device.Time(work);
    });

    /// <summary>By the host's clock, for calls that return when their result is in host memory.</summary>
    public static double[] OnHost(params Action[] contestants) => Medians(contestants, work =>
    {
        long start = Stopwatch.GetTimestamp();
        work();
        return Stopwatch.GetElapsedTime(start);
    });

    private static double[] Medians(Action[] contestants, Func<Action, TimeSpan> time)
    {
        TimeSpan[][] rounds = [.. Enumerable.Range(0, Repeats).Select(_ => contestants.Select(time).ToArray())];
        return [.. contestants.Select((_, index) => rounds.Select(round => round[index]).Order().ElementAt(Repeats / 2).TotalSeconds)];
    }
}
