using System.Diagnostics;

namespace WarpFft.Benchmarks;

/// <summary>Median times. The contestants take turns, so that a drift in the machine's speed meets them all.</summary>
internal static class Timing
{
    private const int Repeats = 15;
    private const double ShortestSample = 3e-3;

    /// <summary>By the device's events. An untimed run goes first, so the device never waits for the launch.</summary>
    public static double[] OnDevice(Device device, params Action[] contestants) =>
        OnDevice(
            [
                .. contestants.Select(work =>
                    (work, new Func<Action, double>(timed => device.Time(timed).TotalSeconds))),
            ]);

    /// <summary>The same, where each contestant has its own queue and so its own clock.</summary>
    public static double[] OnDevice(params (Action Work, Func<Action, double> Clock)[] contestants) =>
        Medians(contestants, contestant =>
        {
            contestant.Work();
            return contestant.Clock(contestant.Work);
        });

    /// <summary>By the host's clock, for calls that return when their result is in host memory.</summary>
    /// <remarks>
    /// A short call runs many times over, after an untimed run that undoes what the last contestant did to the caches.
    /// </remarks>
    public static double[] OnHost(params Action[] contestants) => Medians(contestants, work =>
    {
        long calls = 0;
        long start = Stopwatch.GetTimestamp();
        work();
        double seconds = Stopwatch.GetElapsedTime(start).TotalSeconds;
        if (seconds > 10 * ShortestSample)
        {
            return seconds;
        }

        start = Stopwatch.GetTimestamp();
        do
        {
            for (long goal = (2 * calls) + 1; calls < goal; calls++)
            {
                work();
            }

            seconds = Stopwatch.GetElapsedTime(start).TotalSeconds;
        }
        while (seconds < ShortestSample);

        return seconds / calls;
    });

    /// <summary>Repeats a call until a plan has had the time to settle on a device and a route.</summary>
    public static void WarmUp(Action work)
    {
        long start = Stopwatch.GetTimestamp();
        for (int calls = 0; calls < 10 || Stopwatch.GetElapsedTime(start).TotalSeconds < 0.5; calls++)
        {
            work();
        }
    }

    private static double[] Medians<T>(T[] contestants, Func<T, double> time)
    {
        double[][] rounds = [.. Enumerable.Range(0, Repeats).Select(_ => contestants.Select(time).ToArray())];
        return
        [
            .. contestants.Select((_, index) => rounds.Select(round => round[index]).Order().ElementAt(Repeats / 2)),
        ];
    }
}
