using System.Diagnostics;

namespace WarpFft.Benchmarks;

/// <summary>
/// Measures median times in seconds, one for each candidate. The candidates' runs are interleaved, so that a drift in
/// the machine's speed affects them equally.
/// </summary>
internal static class Timing
{
    private const int Repeats = 15;
    private const double MinSampleSeconds = 3e-3;

    /// <summary>
    /// Times work with events on the device's default stream. An untimed run is queued first, so that the device never
    /// waits for the launch.
    /// </summary>
    public static double[] OnDevice(Device device, params Action[] candidates) =>
        OnDevice(
            [
                .. candidates.Select(work =>
                    (work, new Func<Action, double>(timed => device.Time(timed).TotalSeconds))),
            ]);

    /// <summary>
    /// Times work that runs on different streams, each candidate with its own clock. An untimed run is queued first.
    /// </summary>
    public static double[] OnDevice(params (Action Work, Func<Action, double> Clock)[] candidates) =>
        Medians(candidates, candidate =>
        {
            candidate.Work();
            return candidate.Clock(candidate.Work);
        });

    /// <summary>
    /// Times our work, the floor, and each form of a peer that <paramref name="cuda"/> runs. The floor is a copy whose
    /// reads and writes add up to <paramref name="bytes"/>, the size of the job's inputs and outputs.
    /// </summary>
    public static (double Seconds, double FloorSeconds, double[] PeerSeconds) AgainstPeers(
        Device device, long bytes, Action ours, Cuda cuda, params IEnumerable<Action> peers)
    {
        using DeviceBuffer<byte> source = device.Allocate<byte>(bytes / 2);
        using DeviceBuffer<byte> copy = device.Allocate<byte>(source.Length);
        double Time(Action work) => device.Time(work).TotalSeconds;
        double[] times = OnDevice(
        [
            (ours, Time),
            (() => source.CopyTo(copy), Time),
            .. peers.Select(peer => (peer, new Func<Action, double>(cuda.Time))),
        ]);
        return (times[0], times[1], times[2..]);
    }

    /// <summary>Times calls that return when their result is in host memory, with the host's clock.</summary>
    /// <remarks>
    /// A short call is repeated many times, after an untimed run that undoes the previous candidate's effect on the
    /// caches.
    /// </remarks>
    public static double[] OnHost(params Action[] candidates) => Medians(candidates, work =>
    {
        long calls = 0;
        long start = Stopwatch.GetTimestamp();
        work();
        double seconds = Stopwatch.GetElapsedTime(start).TotalSeconds;
        if (seconds > 10 * MinSampleSeconds)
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
        while (seconds < MinSampleSeconds);

        return seconds / calls;
    });

    /// <summary>Repeats a call until its plan has had time to settle on a device and a transfer method.</summary>
    public static void WarmUp(Action work)
    {
        long start = Stopwatch.GetTimestamp();
        for (int calls = 0; calls < 10 || Stopwatch.GetElapsedTime(start).TotalSeconds < 0.5; calls++)
        {
            work();
        }
    }

    /// <summary>Lets a caller name the first two times.</summary>
    public static void Deconstruct(this double[] times, out double first, out double second)
    {
        first = times[0];
        second = times[1];
    }

    /// <summary>Lets a caller name the first three times.</summary>
    public static void Deconstruct(this double[] times, out double first, out double second, out double third)
    {
        (first, second) = times;
        third = times[2];
    }

    /// <summary>Lets a caller name the first four times.</summary>
    public static void Deconstruct(
        this double[] times, out double first, out double second, out double third, out double fourth)
    {
        (first, second, third) = times;
        fourth = times[3];
    }

    private static double[] Medians<T>(T[] candidates, Func<T, double> time)
    {
        double[][] rounds = [.. Enumerable.Range(0, Repeats).Select(_ => candidates.Select(time).ToArray())];
        return
        [
            .. candidates.Select((_, index) => rounds.Select(round => round[index]).Order().ElementAt(Repeats / 2)),
        ];
    }
}
